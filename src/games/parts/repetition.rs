//! The positions that are draws if they come up again.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::FixedState;

use super::table::signature;
use crate::util::{Memory, OutOfMemory};

/// The ply of a position that was played before the search. It is a draw on every path.
const PLAYED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Repetitions {
    /// For each signature, the ply at which the search passed it.
    plies: HashMap<u64, u32, FixedState>,
    /// The earliest ply that was repeated below the position being searched.
    earliest: u32,
    /// What growing `plies` has added to the meter's count.
    bytes_claimed: usize,
}

impl Repetitions {
    pub fn after<'a, State: Hash + 'a>(history: impl IntoIterator<Item = &'a State>) -> Self {
        let plies = history.into_iter().map(|state| (signature(state), PLAYED)).collect();
        Self { plies, earliest: PLAYED, bytes_claimed: 0 }
    }

    /// What to mix into table keys: a score holds only for the history that it was found under.
    pub fn salt(&self) -> u64 {
        self.plies.keys().fold(0, |sum, played| played.rotate_left(17).wrapping_add(sum))
    }

    pub fn is_repeated(&mut self, signature: u64) -> bool {
        self.plies.get(&signature).inspect(|&&ply| self.earliest = self.earliest.min(ply)).is_some()
    }

    /// Gives what [`leave`](Self::leave) needs.
    pub fn enter(
        &mut self,
        signature: u64,
        ply: u32,
        memory: &mut Memory,
    ) -> Result<u32, OutOfMemory> {
        if self.plies.len() == self.plies.capacity() {
            self.grow(memory)?;
        }
        self.plies.entry(signature).or_insert(ply);
        Ok(std::mem::replace(&mut self.earliest, PLAYED))
    }

    #[cold]
    fn grow(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        // Twice the entries, each with its share of vacant slots and of control bytes.
        let bytes = 2 * self.plies.len() * (size_of::<(u64, u32)>() + 4);
        memory.claim(bytes)?;
        memory.release(std::mem::replace(&mut self.bytes_claimed, bytes));
        self.plies.try_reserve(1).map_err(|_| OutOfMemory)
    }

    /// Whether the search of the position met no repetition of one above it.
    pub fn leave(&mut self, signature: u64, ply: u32, earliest_outside: u32) -> bool {
        if self.plies.get(&signature) == Some(&ply) {
            self.plies.remove(&signature);
        }
        let is_self_contained = self.earliest >= ply;
        self.earliest = self.earliest.min(earliest_outside);
        is_self_contained
    }
}
