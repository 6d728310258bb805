//! Knowing a move by its hash, to learn how it fares across positions.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::model::Player;

/// Stands for a move by one side. Two may clash, which costs only time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MoveKey(pub u32);

impl MoveKey {
    /// Where no move came before, or it does not matter which.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of(mv: &impl Hash, mover: Player) -> Self {
        let hash = FixedState::default().hash_one(mv) ^ mover as u64;
        Self((hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 | 1)
    }

    #[inline(always)]
    pub fn place_among(self, slots: usize) -> usize {
        ((u64::from(self.0) * slots as u64) >> 32) as usize
    }
}
