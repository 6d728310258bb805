//! What a search learns of quiet moves, by their hashes. A move that made a cut in one position is
//! likely to make one in its relatives.
//!
//! - The *killers* are the two that last did so at a ply.
//! - The *history* of a move is how it has fared anywhere, and its *continuation history* how it
//!   has fared as the answer to one other move.

use std::sync::{Mutex, PoisonError};

use crate::games::parts::move_key::MoveKey;
use crate::util::Memory;

/// Deeper plies share the killers of shallower ones.
const KILLER_PLIES: usize = 64;
const HISTORY_BITS: u32 = 13;
const CONTINUATION_BITS: u32 = 14;
const SCORES: usize = (1 << HISTORY_BITS) + (1 << CONTINUATION_BITS);

/// Scores approach this, in either direction, and never pass it.
pub const MAX_HISTORY: i32 = 1 << 14;

pub struct MoveHistory {
    killers: [[MoveKey; 2]; KILLER_PLIES],
    /// The histories, and then the continuation histories.
    scores: Box<[i16; SCORES]>,
}

impl MoveHistory {
    #[inline(always)]
    pub fn killers(&self, ply: u32) -> [MoveKey; 2] {
        self.killers[ply as usize % KILLER_PLIES]
    }

    #[inline(always)]
    pub fn note_killer(&mut self, ply: u32, key: MoveKey) {
        let killers = &mut self.killers[ply as usize % KILLER_PLIES];
        if killers[0] != key {
            *killers = [key, killers[0]];
        }
    }

    #[inline(always)]
    pub fn score(&self, previous: MoveKey, key: MoveKey) -> i32 {
        places(previous, key).map(|place| i32::from(self.scores[place])).iter().sum()
    }

    /// The nearer a score is to its limit, the less it moves that way, so old lessons fade.
    #[inline(always)]
    pub fn reward(&mut self, previous: MoveKey, key: MoveKey, bonus: i32) {
        for place in places(previous, key) {
            let score = &mut self.scores[place];
            *score += (bonus - i32::from(*score) * bonus.abs() / MAX_HISTORY) as i16;
        }
    }
}

#[inline(always)]
fn places(previous: MoveKey, key: MoveKey) -> [usize; 2] {
    let pair = previous.0.rotate_left(16) ^ key.0;
    let paired = (1 << HISTORY_BITS) + (pair >> (32 - CONTINUATION_BITS));
    [(key.0 >> (32 - HISTORY_BITS)) as usize, paired as usize]
}

/// Keeps the histories from pass to pass and from call to call. Each thread borrows one of its
/// own, since all of them writing to one would fight over its cache lines.
#[derive(Default)]
pub struct HistoryPool(Mutex<Vec<MoveHistory>>);

impl HistoryPool {
    const BYTES: usize = size_of::<[i16; SCORES]>();

    /// `None` where memory is too short to spend on it.
    pub fn borrow(&self, memory: &mut Memory) -> Option<MoveHistory> {
        if memory.available() < 8 * Self::BYTES {
            return None;
        }
        if let Some(kept) = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            memory.adopt(Self::BYTES);
            return Some(kept);
        }
        let mut scores = memory.allocate(SCORES).ok()?;
        scores.resize(SCORES, 0);
        let killers = [[MoveKey::NONE; 2]; KILLER_PLIES];
        Some(MoveHistory { killers, scores: scores.try_into().ok()? })
    }

    pub fn give_back(&self, history: Option<MoveHistory>, memory: &mut Memory) {
        if let Some(history) = history {
            memory.release(Self::BYTES);
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(history);
        }
    }
}

/// A clone has learnt nothing.
impl Clone for HistoryPool {
    fn clone(&self) -> Self {
        Self::default()
    }
}
