//! The positions that are draws if they come up again: some that were played, and all on the
//! search path.
//!
//! They are a stack, chained into a hash table. The last to come is the first to go, so leaving a
//! position just puts back the head of its chain.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::games::parts::table::signature;
use crate::model::Game;
use crate::util::{Memory, OutOfMemory};

const NONE: u32 = u32::MAX;

#[inline(always)]
pub fn repetition_key<G: Game>(game: &G, state: &G::State) -> u64 {
    game.repetition_key(state).map_or_else(|| signature(state), |key| signature(&key))
}

/// The keys of the positions that one more visit would make a draw, in a fixed order.
pub fn drawn_keys(history: &[u64], limit: u32) -> Vec<u64> {
    let mut counts = HashMap::<_, u32, _>::with_hasher(FixedState::default());
    let is_drawn = |key: &u64| {
        let count = counts.entry(*key).or_default();
        *count += 1;
        *count + 1 == limit
    };
    history.iter().copied().filter(is_drawn).collect()
}

#[derive(Default)]
pub struct Repetitions {
    /// Each key, and the place of the one before it in its chain.
    stack: Vec<(u64, u32)>,
    heads: Vec<u32>,
    /// So many at the bottom of the stack are on every path.
    played: u32,
    /// The lowest place above those that was repeated below the position being searched.
    earliest: u32,
}

impl Repetitions {
    pub fn after(played: &[u64], memory: &mut Memory) -> Result<Self, OutOfMemory> {
        let mut repetitions = Self { played: played.len() as u32, ..Self::default() };
        played.iter().try_for_each(|&key| repetitions.enter(key, memory).map(drop))?;
        Ok(repetitions)
    }

    fn slot(&self, key: u64) -> usize {
        key as usize & self.heads.len().wrapping_sub(1)
    }

    #[inline]
    pub fn is_repeated(&mut self, key: u64) -> bool {
        let mut place = self.heads.get(self.slot(key)).copied().unwrap_or(NONE);
        while let Some(&(known, before)) = self.stack.get(place as usize) {
            if known == key {
                self.earliest = self.earliest.min(if place < self.played { NONE } else { place });
                return true;
            }
            place = before;
        }
        false
    }

    /// Gives what [`leave`](Self::leave) needs.
    #[inline]
    pub fn enter(&mut self, key: u64, memory: &mut Memory) -> Result<u32, OutOfMemory> {
        if 2 * self.stack.len() >= self.heads.len() {
            self.grow(memory)?;
        }
        let slot = self.slot(key);
        memory.push(&mut self.stack, (key, self.heads[slot]))?;
        self.heads[slot] = self.stack.len() as u32 - 1;
        Ok(std::mem::replace(&mut self.earliest, NONE))
    }

    #[cold]
    fn grow(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        let slots = (2 * self.heads.len()).max(1024);
        memory.reserve_total(&mut self.heads, slots)?;
        self.heads.clear();
        self.heads.resize(slots, NONE);
        for (place, (key, before)) in (0..).zip(&mut self.stack) {
            *before = std::mem::replace(&mut self.heads[*key as usize & (slots - 1)], place);
        }
        Ok(())
    }

    /// Whether the search of the position met no repetition of one above it.
    #[inline]
    pub fn leave(&mut self, earliest_outside: u32) -> bool {
        if let Some((key, before)) = self.stack.pop() {
            let slot = self.slot(key);
            self.heads[slot] = before;
        }
        let is_self_contained = self.earliest as usize >= self.stack.len();
        self.earliest = self.earliest.min(earliest_outside);
        is_self_contained
    }
}
