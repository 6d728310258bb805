//! The order in which a position's moves are searched. The sooner the best comes, the more of the
//! others are cut.
//!
//! First comes the move that the table recalls, or else, among many moves, the *killer*: the one
//! that last made a cut at this ply. If that does not settle the position, the rest follow by their estimates.

use crate::Score;
use crate::control::{Halt, Meter};

pub(super) struct Candidate<Move> {
    pub(super) mv: Move,
    /// Its place among the game's moves.
    pub(super) index: u32,
    /// The score at a glance, for the side that moves, once the move has been ranked.
    pub(super) glance: Option<Score>,
}

/// The moves of every position on the search path, each position's after its parent's.
pub(super) struct Candidates<Move> {
    pub(super) stack: Vec<Candidate<Move>>,
    killers: [Option<Move>; KILLER_PLIES],
}

/// Among few moves the game's own order and the estimate know better: there killers doubled the
/// nodes of Connect Four and of Kalah, while they halve those of chess and of 6×6 tic-tac-toe.
const KILLER_MOVES: usize = 12;

/// Deeper plies share the killers of shallower ones.
const KILLER_PLIES: usize = 64;

impl<Move: Clone + Eq> Candidates<Move> {
    pub(super) fn new() -> Self {
        Self { stack: Vec::new(), killers: [const { None }; KILLER_PLIES] }
    }

    /// Pushes `moves`, and says whether one was put first as the likely best.
    #[inline(always)]
    pub(super) fn list(
        &mut self,
        moves: impl IntoIterator<Item = Move>,
        hint: Option<usize>,
        ply: u32,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Halt> {
        let first = self.stack.len();
        for (mv, index) in moves.into_iter().zip(0..) {
            meter.memory.push(&mut self.stack, Candidate { mv, index, glance: None })?;
            if index % 1024 == 1023 {
                meter.long_step()?;
            }
        }
        let listed = &mut self.stack[first..];
        let favourite = hint.filter(|&index| index < listed.len()).or_else(|| {
            let killer = self.killers[ply as usize % KILLER_PLIES]
                .as_ref()
                .filter(|_| listed.len() >= KILLER_MOVES)?;
            listed.iter().position(|candidate| candidate.mv == *killer)
        });
        for index in (0..favourite.unwrap_or(0)).rev() {
            listed.swap(index, index + 1);
        }
        Ok(favourite.is_some())
    }

    /// Sorts the ranked moves from `first` on, the best first.
    #[inline]
    pub(super) fn sort_from(&mut self, first: usize) {
        self.stack[first..].sort_unstable_by(|a, b| (b.glance, a.index).cmp(&(a.glance, b.index)));
    }

    #[inline(always)]
    pub(super) fn note_cut(&mut self, mv: Move, ply: u32) {
        self.killers[ply as usize % KILLER_PLIES] = Some(mv);
    }
}
