//! The positions that are draws if they come up again.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::FixedState;

use super::value::Value;
use crate::games::table::signature;

#[derive(Clone, Default)]
pub(super) struct Repetitions {
    /// For each signature, the ply at which the search passed it. A position that was played
    /// before the search is a draw on every path, and so has [`Value::NO_REPETITION`].
    plies: HashMap<u64, u32, FixedState>,
    history: u64,
}

impl Repetitions {
    pub(super) fn after<'a, State: Hash + 'a>(history: impl IntoIterator<Item = &'a State>) -> Self {
        let played = history.into_iter().map(|state| (signature(state), Value::NO_REPETITION));
        let plies: HashMap<_, _, _> = played.collect();
        Self { history: plies.keys().fold(1, |sum, played| played.wrapping_add(sum)), plies }
    }

    /// What to mix into table keys: a score holds only for the history that it was found under.
    pub(super) fn salt(&self) -> u64 {
        self.history.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline]
    pub(super) fn find(&self, signature: u64) -> Option<u32> {
        self.plies.get(&signature).copied()
    }

    /// Whether the position is new, so that the caller must [`leave`](Self::leave) it again.
    pub(super) fn enter(&mut self, signature: u64, ply: u32) -> bool {
        *self.plies.entry(signature).or_insert(ply) == ply
    }

    pub(super) fn leave(&mut self, signature: u64) {
        self.plies.remove(&signature);
    }
}
