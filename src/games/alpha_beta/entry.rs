//! What the table holds of a position: both bounds, and the move to try first.
//!
//! Wins are stored with their distance from the position, not from the root, so an entry is right
//! wherever the position comes up again.

use super::value::{Value, Window};
use crate::model::Score;

/// The depth of a bound that holds at every depth.
const PROVEN: u32 = (1 << 24) - 1;
const NO_MOVE: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Bound {
    score: Score,
    depth: u32,
}

#[derive(Clone, Copy)]
pub struct Entry {
    lower: Bound,
    upper: Bound,
    /// A place in the list of moves. So a clash of signatures can never name an illegal move.
    table_move: u16,
}

impl Entry {
    pub const UNKNOWN: Self = Self {
        lower: Bound { score: Score::LOWEST, depth: 0 },
        upper: Bound { score: Score::HIGHEST, depth: 0 },
        table_move: NO_MOVE,
    };

    #[inline(always)]
    pub fn unpack([lower, upper, rest]: [u64; 3]) -> Self {
        Self {
            lower: Bound { score: Score::from_bits(lower), depth: rest as u32 & PROVEN },
            upper: Bound { score: Score::from_bits(upper), depth: (rest >> 24) as u32 & PROVEN },
            table_move: (rest >> 48) as u16,
        }
    }

    #[inline(always)]
    pub fn pack(self) -> [u64; 3] {
        let Self { lower, upper, table_move } = self;
        let rest =
            u64::from(lower.depth) | u64::from(upper.depth) << 24 | u64::from(table_move) << 48;
        [lower.score.to_bits(), upper.score.to_bits(), rest]
    }

    #[inline(always)]
    pub fn table_move(self) -> Option<usize> {
        (self.table_move != NO_MOVE).then_some(self.table_move.into())
    }

    #[inline(always)]
    pub fn set_table_move(&mut self, index: u32) {
        self.table_move = index.try_into().unwrap_or(NO_MOVE);
    }

    /// A table cut-off: a bound from a search of at least `depth` plies that puts the position outside `window`.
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

    /// Adds what a search of `depth` plies with `window` has found.
    ///
    /// It `holds_anywhere` unless the search met a draw by repeating a position above this one,
    /// which depends on the way here. Such a draw can still be no part of a lower bound above a
    /// draw, or of an upper bound below one.
    #[inline(always)]
    pub fn store(
        &mut self,
        value: Value,
        window: Window,
        (depth, ply): (u32, u32),
        holds_anywhere: bool,
    ) {
        let score = value.score.delayed(-i64::from(ply));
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Player;

    fn store(
        entry: &mut Entry,
        score: i32,
        window: Window,
        holds_anywhere: bool,
    ) -> [Option<i32>; 2] {
        entry.store(Value::estimated(score, Player::Max), window, (5, 0), holds_anywhere);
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
        let (mut entry, above) =
            (Entry::UNKNOWN, |alpha| Window::null(Score::from_estimate(alpha)));
        assert_eq!(store(&mut entry, 3, above(5), true), [None, Some(3)]);
        assert_eq!(store(&mut entry, 1, above(0), true), [Some(1), Some(3)]);
        assert_eq!(store(&mut entry, 3, above(0), true), [Some(3), Some(3)]);
        assert_eq!(store(&mut entry, 4, above(0), true), [Some(4), None]);
        assert_eq!(store(&mut entry, 6, above(9), true), [Some(4), Some(6)]);
        assert_eq!(store(&mut entry, 2, above(9), true), [None, Some(2)]);
    }
}
