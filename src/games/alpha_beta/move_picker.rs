//! The move picker: the order in which a position's moves are searched. The sooner the best comes,
//! the more of the others are cut.
//!
//! It works in [`Stage`]s, and begins each only when the one before has made no cut.

use std::cmp::Reverse;

use super::move_history::{MAX_HISTORY, MoveHistory};
use crate::control::{Halt, Meter};
use crate::games::parts::move_key::MoveKey;
use crate::model::{Game, Player, Score};
use crate::util::{Memory, OutOfMemory};

/// Among fewer moves the game's own order and the estimate know better than what was learnt: there
/// it doubles the time of Connect Four.
const MANY_MOVES: usize = 12;

/// The least depths at which estimating each quiet move pays: among few moves, and among many.
const ESTIMATING_DEPTHS: [u32; 2] = [3, 6];

/// Most nodes end after a few moves, so those are selected one by one before the rest is sorted.
const SELECTED: u32 = 6;

/// A position that is not over.
pub struct Node<'a, State> {
    pub state: &'a State,
    pub mover: Player,
    pub ply: u32,
    /// The plies left to the horizon.
    pub depth: u32,
    /// The move that led here.
    pub previous: MoveKey,
}

/// A move as its place among the game's noisy moves, or else among all its moves. So a clash of
/// signatures can never make the table name an illegal move.
#[derive(Clone, Copy)]
pub struct MoveIndex {
    pub index: u32,
    pub is_noisy: bool,
}

impl MoveIndex {
    #[inline(always)]
    pub fn find<G: Game>(self, game: &G, state: &G::State) -> Option<(G::Move, Self)> {
        let mv = match self.is_noisy {
            true => game.noisy_moves(state).into_iter().nth(self.index as usize),
            false => game.moves(state).into_iter().nth(self.index as usize),
        };
        mv.map(|mv| (mv, self))
    }
}

#[derive(Clone)]
pub struct Pick<Move> {
    pub mv: Move,
    pub index: MoveIndex,
    /// How many moves were picked before it.
    pub number: u32,
    /// The higher, the sooner.
    rank: i64,
}

impl<Move> Pick<Move> {
    fn order(&self) -> (Reverse<i64>, u32) {
        (Reverse(self.rank), self.index.index)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The best move of an earlier search.
    TableMove,
    /// In the game's own order.
    Noisy,
    Killers,
    /// The other quiet moves, by their history and by the estimate of where they lead.
    Quiet,
    /// Those that another thread was searching when their turn came.
    Postponed,
}

/// One position's moves, as places in the picker.
pub struct MoveList {
    stage: Stage,
    first: usize,
    next: usize,
    stage_end: usize,
    /// The end of all that is listed, but for what was postponed.
    end: usize,
    /// How many more picks it takes until the rest is in order.
    unsorted: u32,
    pub skips_quiet_moves: bool,
}

impl MoveList {
    /// Whether the move that was just picked may wait for the others. Each may do so once.
    #[inline(always)]
    pub fn may_postpone(&self) -> bool {
        self.next > self.first + 1 && matches!(self.stage, Stage::Killers | Stage::Quiet)
    }

    #[inline(always)]
    fn has_many(&self) -> bool {
        self.end - self.first >= MANY_MOVES
    }
}

pub struct MovePicker<G: Game> {
    /// The moves of every position on the search path, each position's after its parent's.
    moves: Vec<Pick<G::Move>>,
    pub history: Option<MoveHistory>,
    /// Whether the last full list had many moves, which stands in for one that is not yet made.
    expects_many: bool,
}

impl<G: Game> MovePicker<G> {
    pub fn new(history: Option<MoveHistory>) -> Self {
        Self { moves: Vec::new(), history, expects_many: false }
    }

    /// Begins a position's list, which lasts until [`close`](Self::close).
    #[inline(always)]
    pub fn open(
        &mut self,
        table_move: Option<(G::Move, MoveIndex)>,
        memory: &mut Memory,
    ) -> Result<MoveList, OutOfMemory> {
        let first = self.moves.len();
        if let Some((mv, index)) = table_move {
            memory.push(&mut self.moves, Pick { mv, index, number: 0, rank: 0 })?;
        }
        let stage = Stage::TableMove;
        let end = self.moves.len();
        Ok(MoveList {
            stage,
            first,
            next: first,
            stage_end: end,
            end,
            unsorted: 0,
            skips_quiet_moves: false,
        })
    }

    /// Makes `moves`, in their order, the whole of a list that was opened empty.
    pub fn restrict(
        &mut self,
        list: &mut MoveList,
        moves: &[G::Move],
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        list.stage_end = self.list(list, &mut moves.iter().cloned(), false, meter)?;
        list.stage = Stage::Quiet;
        Ok(())
    }

    /// The next move. `static_score` is what a move looks to be worth to the side that makes it.
    #[inline(always)]
    pub fn next(
        &mut self,
        list: &mut MoveList,
        game: &G,
        node: &Node<G::State>,
        mut static_score: impl FnMut(&G::Move, &mut Meter) -> Result<Score, Halt>,
        meter: &mut Meter,
    ) -> Result<Option<Pick<G::Move>>, Halt> {
        while list.next == list.stage_end {
            (list.stage, list.stage_end) = match list.stage {
                Stage::TableMove => {
                    let noisy = &mut game.noisy_moves(node.state).into_iter();
                    (Stage::Noisy, self.list(list, noisy, true, meter)?)
                }
                Stage::Noisy if !list.skips_quiet_moves => {
                    self.list(list, &mut game.moves(node.state).into_iter(), false, meter)?;
                    self.expects_many = list.has_many();
                    (Stage::Killers, self.bring_killers_forward(list, node))
                }
                Stage::Killers => (Stage::Quiet, self.rank(list, node, &mut static_score, meter)?),
                Stage::Quiet => (Stage::Postponed, self.moves.len()),
                Stage::Noisy | Stage::Postponed => return Ok(None),
            };
        }
        if list.unsorted > 0 {
            self.select_best(list);
        }
        let pick = &mut self.moves[list.next];
        if list.stage != Stage::Postponed {
            pick.number = (list.next - list.first) as u32;
        }
        list.next += 1;
        Ok(Some(pick.clone()))
    }

    /// Adds those of `moves` that no earlier stage had, and gives the end of the list.
    #[inline(always)]
    fn list(
        &mut self,
        list: &mut MoveList,
        moves: &mut impl Iterator<Item = G::Move>,
        is_noisy: bool,
        meter: &mut Meter,
    ) -> Result<usize, Halt> {
        let earlier = list.first..list.end;
        let mut unmatched = earlier.len();
        for (mv, index) in moves.zip(0..) {
            meter.step()?;
            if unmatched > 0 && self.moves[earlier.clone()].iter().any(|pick| pick.mv == mv) {
                unmatched -= 1;
            } else {
                let index = MoveIndex { index, is_noisy };
                meter.memory.push(&mut self.moves, Pick { mv, index, number: 0, rank: 0 })?;
            }
        }
        list.end = self.moves.len();
        Ok(list.end)
    }

    /// Gives the end of the killers, and leaves each move's history as its rank.
    #[inline(always)]
    fn bring_killers_forward(&mut self, list: &MoveList, node: &Node<G::State>) -> usize {
        let Some(history) = self.history.as_ref().filter(|_| list.has_many()) else {
            return list.next;
        };
        let quiet = &mut self.moves[list.next..];
        let killers = history.killers(node.ply);
        let mut count = 0;
        for at in 0..quiet.len() {
            let key = MoveKey::of(&quiet[at].mv, node.mover);
            quiet[at].rank = history.score(node.previous, key).into();
            if killers.contains(&key) {
                quiet.swap(count, at);
                quiet.swap(if key == killers[0] { 0 } else { count }, count);
                count += 1;
            }
        }
        list.next + count
    }

    /// Ranks the moves that are left, and gives their end.
    #[inline(always)]
    fn rank(
        &mut self,
        list: &mut MoveList,
        node: &Node<G::State>,
        static_score: &mut impl FnMut(&G::Move, &mut Meter) -> Result<Score, Halt>,
        meter: &mut Meter,
    ) -> Result<usize, Halt> {
        let has_history = self.history.is_some() && list.has_many();
        let rest = &mut self.moves[list.next..list.end];
        if rest.len() > 1 && node.depth >= ESTIMATING_DEPTHS[usize::from(has_history)] {
            for pick in &mut *rest {
                pick.rank = static_score(&pick.mv, meter)?.to_bits() as i64;
            }
            rest.sort_unstable_by_key(Pick::order);
            // An estimate has no known scale, so its order is what is added to the history.
            if let Some(history) = self.history.as_ref().filter(|_| has_history) {
                for (pick, place) in rest.iter_mut().zip(2..) {
                    let learnt = history.score(node.previous, MoveKey::of(&pick.mv, node.mover));
                    pick.rank = (learnt + 4 * MAX_HISTORY / place).into();
                }
            }
        }
        list.unsorted = if has_history { SELECTED.min(rest.len() as u32) } else { 0 };
        Ok(list.end)
    }

    #[inline(always)]
    fn select_best(&mut self, list: &mut MoveList) {
        let rest = &mut self.moves[list.next..list.end];
        list.unsorted -= 1;
        if list.unsorted == 0 {
            rest.sort_unstable_by_key(Pick::order);
        } else if let Some(best) = (0..rest.len()).min_by_key(|&at| -rest[at].rank) {
            rest.swap(0, best);
        }
    }

    /// How a quiet move has fared, up to twice [`MAX_HISTORY`] either way.
    #[inline(always)]
    pub fn history_of(&self, list: &MoveList, node: &Node<G::State>, key: MoveKey) -> i32 {
        let history = self.history.as_ref().filter(|_| list.has_many());
        history.map_or(0, |history| history.score(node.previous, key))
    }

    /// Makes a move that was picked come again after all the others.
    pub fn postpone(
        &mut self,
        pick: Pick<G::Move>,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        memory.push(&mut self.moves, pick)
    }

    /// Learns that `cut` made a cut, where the moves before it did not.
    #[inline(always)]
    pub fn note_cut(&mut self, list: &MoveList, node: &Node<G::State>, cut: &Pick<G::Move>) {
        let has_many = list.has_many() || (list.stage == Stage::TableMove && self.expects_many);
        let is_lesson = has_many && !cut.index.is_noisy;
        let Some(history) = self.history.as_mut().filter(|_| is_lesson) else { return };
        let key = MoveKey::of(&cut.mv, node.mover);
        let bonus = 300 * node.depth.min(8) as i32;
        history.note_killer(node.ply, key);
        history.reward(node.previous, key, bonus);
        for tried in &self.moves[list.first..list.end.min(list.next - 1)] {
            if !tried.index.is_noisy {
                history.reward(node.previous, MoveKey::of(&tried.mv, node.mover), -bonus);
            }
        }
    }

    pub fn close(&mut self, list: MoveList) {
        self.moves.truncate(list.first);
    }
}
