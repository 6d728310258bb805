//! What the table holds of a position: both bounds, and the move to try first.
//!
//! Wins are stored with their distance from the position, not from the root, so an entry is right
//! wherever the position comes up again.

use super::move_picker::{MoveIndex, Node};
use super::value::{Value, Window};
use crate::model::{Player, Score, Sided};

/// The depth of a bound that holds at every depth.
const PROVEN: u32 = (1 << 16) - 1;
const NO_MOVE: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Bound {
    score: Score,
    depth: u32,
}

impl Bound {
    /// Whether it rests on how the game can end, and not just on estimates.
    #[inline(always)]
    fn is_proof(self) -> bool {
        self.depth == PROVEN || self.score.winner().is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    lower: Bound,
    upper: Bound,
    /// A [`MoveIndex`], with whether it is noisy in the lowest bit.
    table_move: u16,
    epoch: u16,
    /// The plies of a win that it held under another history, or 0. It is not stored.
    old_win_plies: u32,
}

impl Entry {
    pub const UNKNOWN: Self = Self {
        lower: Bound { score: Score::LOWEST, depth: 0 },
        upper: Bound { score: Score::HIGHEST, depth: 0 },
        table_move: NO_MOVE,
        epoch: 0,
        old_win_plies: 0,
    };

    #[inline(always)]
    pub fn unpack([lower, upper, rest]: [u64; 3]) -> Self {
        Self {
            lower: Bound { score: Score::from_bits(lower), depth: rest as u32 & PROVEN },
            upper: Bound { score: Score::from_bits(upper), depth: rest as u32 >> 16 },
            table_move: (rest >> 32) as u16,
            epoch: (rest >> 48) as u16,
            old_win_plies: 0,
        }
    }

    #[inline(always)]
    pub fn pack(self) -> [u64; 3] {
        let Self { lower, upper, table_move, epoch, .. } = self;
        let depths = u64::from(lower.depth | upper.depth << 16);
        let rest = depths | u64::from(table_move) << 32 | u64::from(epoch) << 48;
        [lower.score.to_bits(), upper.score.to_bits(), rest]
    }

    /// What is left of it under the history of `epoch`. Under another, other positions were draws,
    /// so its move and its estimates are still a good guide, but its proofs are void.
    #[inline(always)]
    pub fn in_epoch(self, epoch: u16) -> Self {
        if self.epoch == epoch {
            return self;
        }
        let lower = if self.lower.is_proof() { Self::UNKNOWN.lower } else { self.lower };
        let upper = if self.upper.is_proof() { Self::UNKNOWN.upper } else { self.upper };
        Self {
            lower,
            upper,
            epoch,
            old_win_plies: self.win().and_then(Score::plies).unwrap_or(0),
            ..self
        }
    }

    #[inline(always)]
    pub fn table_move(self) -> Option<MoveIndex> {
        let place =
            MoveIndex { index: (self.table_move >> 1).into(), is_noisy: self.table_move & 1 == 1 };
        (self.table_move != NO_MOVE).then_some(place)
    }

    pub fn is_of(self, epoch: u16) -> bool {
        self.epoch == epoch
    }

    /// The win that its move was found to force.
    #[inline(always)]
    pub fn win(self) -> Option<Score> {
        Some(self.lower.score).filter(|score| score.winner() == Some(Player::Max))
    }

    /// A win for the side to move, or else for the other, as that side sees it.
    pub fn win_for(self, is_mover: bool) -> Option<Score> {
        let bound = if is_mover { self.lower.score } else { self.upper.score.negated() };
        Some(bound).filter(|score| score.winner() == Some(Player::Max))
    }

    /// The score and its depth, if both bounds are from one search that proved nothing.
    pub fn estimated_score(self) -> Option<(Score, u32)> {
        let Self { lower, upper, .. } = self;
        let is_known =
            lower.score == upper.score && lower.depth == upper.depth && !lower.is_proof();
        is_known.then_some((lower.score, lower.depth))
    }

    /// A table cut-off: a bound from a search of at least `depth` plies that puts the position
    /// outside `window`.
    #[inline(always)]
    pub fn cut_off(self, window: Window, depth: u32, ply: u32) -> Option<Value> {
        let Self { lower, upper, .. } = self;
        let depth = depth.min(PROVEN);
        if lower.depth >= depth {
            let score = lower.score.delayed(ply.into());
            if score >= window.beta {
                return Some(Value::at_least(score, lower.depth == PROVEN));
            }
        }
        if upper.depth >= depth {
            let score = upper.score.delayed(ply.into());
            if score <= window.alpha {
                return Some(Value::at_most(score, upper.depth == PROVEN));
            }
        }
        None
    }

    /// Adds what the search of `node` with `window` has found, and says whether that is to be
    /// stored.
    ///
    /// It `holds_anywhere` unless the search met a draw by repeating a position above this one,
    /// which depends on the way here. Such a draw can still be no part of a lower bound above a
    /// draw, or of an upper bound below one.
    #[inline(always)]
    pub fn update<State>(
        &mut self,
        &Node { depth, ply, .. }: &Node<State>,
        value: Value,
        best_move: Option<MoveIndex>,
        window: Window,
        holds_anywhere: bool,
    ) -> bool {
        let score = value.score.delayed(-i64::from(ply));
        // A search that is too shallow to see a forced result must not make it forgotten.
        if depth < self.old_win_plies && score.winner().is_none() {
            return false;
        } else if (score < self.lower.score && self.lower.score.winner() == Some(Player::Max))
            || (score > self.upper.score && self.upper.score.winner() == Some(Player::Min))
        {
            return true;
        }
        if let Some(MoveIndex { index, is_noisy }) = best_move {
            self.table_move =
                u16::try_from(2 * u64::from(index) + u64::from(is_noisy)).unwrap_or(NO_MOVE);
        }
        let bound = |is_proven| Bound {
            score,
            depth: if is_proven { PROVEN } else { depth.min(PROVEN - 1) },
        };
        if value.score > window.alpha && (holds_anywhere || score > Score::DRAW) {
            self.lower = bound(value.is_proven_lower());
            if self.upper.score < score {
                self.upper = Self::UNKNOWN.upper;
            }
        }
        if value.score < window.beta && (holds_anywhere || score < Score::DRAW) {
            self.upper = bound(value.is_proven_upper());
            if self.lower.score > score {
                self.lower = Self::UNKNOWN.lower;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(
        entry: &mut Entry,
        score: i32,
        window: Window,
        holds_anywhere: bool,
    ) -> [Option<i32>; 2] {
        let node =
            Node { state: &(), mover: Player::Max, ply: 0, depth: 5, previous: Default::default() };
        assert!(entry.update(
            &node,
            Value::estimated(score, Player::Max),
            None,
            window,
            holds_anywhere
        ));
        [entry.lower, entry.upper].map(|bound| (bound.depth > 0).then(|| bound.score.value()))
    }

    #[test]
    fn a_repetition_leaves_only_the_bound_that_its_draw_can_be_no_part_of() {
        let kept =
            [-1, 0, 1].map(|score| store(&mut { Entry::UNKNOWN }, score, Window::FULL, false));
        assert_eq!(kept, [[None, Some(-1)], [None, None], [Some(1), None]]);
    }

    #[test]
    fn a_new_bound_drops_only_an_old_one_that_it_contradicts() {
        let mut entry = Entry::UNKNOWN;
        let above = |alpha| Window::null(Score::from_estimate(alpha));
        assert_eq!(store(&mut entry, 3, above(5), true), [None, Some(3)]);
        assert_eq!(store(&mut entry, 1, above(0), true), [Some(1), Some(3)]);
        assert_eq!(store(&mut entry, 3, above(0), true), [Some(3), Some(3)]);
        assert_eq!(store(&mut entry, 4, above(0), true), [Some(4), None]);
        assert_eq!(store(&mut entry, 6, above(9), true), [Some(4), Some(6)]);
        assert_eq!(store(&mut entry, 2, above(9), true), [None, Some(2)]);
    }
}
