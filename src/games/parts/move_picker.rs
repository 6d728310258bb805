//! The move picker: the order in which a position's moves are searched. The sooner the best comes,
//! the more of the others are cut.
//!
//! First comes the table move, or else, among many moves, the *killer*: the one that last made a
//! cut at this ply. If that does not settle the position, the rest follow by their static scores.

use crate::control::{Halt, Meter};
use crate::model::Score;
use crate::util::{Memory, OutOfMemory};

/// Among few moves the game's own order and the estimate know better: there killers doubled the
/// nodes of Connect Four and of Kalah, while they halve those of chess and of 6×6 tic-tac-toe.
const KILLER_MOVES: usize = 12;

/// Deeper plies share the killers of shallower ones.
const KILLER_PLIES: usize = 64;

#[derive(Clone)]
pub struct Pick<Move> {
    pub mv: Move,
    /// Its place among the game's moves.
    pub index: u32,
    /// For the side that moves, once the move has been ranked.
    pub static_score: Option<Score>,
}

/// One position's moves, as places in the picker.
pub struct MoveList {
    first: usize,
    next: usize,
    /// Moves from here on were postponed.
    end: usize,
    /// The moves from here on are in no useful order until they are ranked.
    unranked: usize,
}

impl MoveList {
    pub fn is_empty(&self) -> bool {
        self.first == self.end
    }

    /// Whether the move that was last picked is the first.
    #[inline(always)]
    pub fn is_at_first(&self) -> bool {
        self.next == self.first + 1
    }

    /// Whether the move that was last picked may wait for the others. Each may do so once.
    #[inline(always)]
    pub fn may_postpone(&self) -> bool {
        !self.is_at_first() && self.next <= self.end
    }

    /// Whether the next pick is among several moves that are not yet ranked.
    #[inline(always)]
    pub fn needs_ranking(&self) -> bool {
        self.next == self.unranked && self.next + 1 < self.end
    }
}

pub struct MovePicker<Move> {
    /// The moves of every position on the search path, each position's after its parent's.
    moves: Vec<Pick<Move>>,
    killers: Vec<Option<Move>>,
}

impl<Move: Clone + Eq> MovePicker<Move> {
    pub fn new() -> Self {
        Self { moves: Vec::new(), killers: Vec::new() }
    }

    /// Takes in a position's `moves`, until [`close`](Self::close).
    #[inline(always)]
    pub fn open(
        &mut self,
        moves: impl IntoIterator<Item = Move>,
        table_move: Option<usize>,
        ply: u32,
        meter: &mut Meter,
    ) -> Result<MoveList, Halt> {
        let first = self.moves.len();
        for (mv, index) in moves.into_iter().zip(0..) {
            meter.step()?;
            meter.memory.push(&mut self.moves, Pick { mv, index, static_score: None })?;
        }
        let listed = &mut self.moves[first..];
        let favourite = table_move.filter(|&index| index < listed.len()).or_else(|| {
            let killer = self.killers.get(ply as usize % KILLER_PLIES)?.as_ref()?;
            listed.iter().position(|pick| listed.len() >= KILLER_MOVES && pick.mv == *killer)
        });
        for index in (0..favourite.unwrap_or(0)).rev() {
            listed.swap(index, index + 1);
        }
        let unranked = first + usize::from(favourite.is_some());
        Ok(MoveList { first, next: first, end: self.moves.len(), unranked })
    }

    /// Sorts the moves that are left by `static_score`, the best first.
    #[inline(always)]
    pub fn rank(
        &mut self,
        list: &MoveList,
        mut static_score: impl FnMut(&Move) -> Result<Score, Halt>,
    ) -> Result<(), Halt> {
        let rest = &mut self.moves[list.next..];
        for pick in &mut *rest {
            pick.static_score = Some(static_score(&pick.mv)?);
        }
        rest.sort_unstable_by(|a, b| (b.static_score, a.index).cmp(&(a.static_score, b.index)));
        Ok(())
    }

    pub fn next(&self, list: &mut MoveList) -> Option<Pick<Move>> {
        list.next += 1;
        self.moves.get(list.next - 1).cloned()
    }

    /// Makes a move that was picked come again after all the others.
    pub fn postpone(&mut self, pick: Pick<Move>, memory: &mut Memory) -> Result<(), OutOfMemory> {
        memory.push(&mut self.moves, pick)
    }

    /// Learns that `mv` made a cut.
    #[inline(always)]
    pub fn note_cut(&mut self, list: &MoveList, mv: Move, ply: u32, memory: &mut Memory) {
        if list.end - list.first >= KILLER_MOVES
            && memory.reserve_total(&mut self.killers, KILLER_PLIES).is_ok()
        {
            self.killers.resize_with(KILLER_PLIES, || None);
        }
        if let Some(killer) = self.killers.get_mut(ply as usize % KILLER_PLIES) {
            *killer = Some(mv);
        }
    }

    pub fn close(&mut self, list: MoveList) {
        self.moves.truncate(list.first);
    }
}
