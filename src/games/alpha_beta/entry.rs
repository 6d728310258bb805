//! What the table holds of a position: both bounds, and the move to try first.
//!
//! Wins are stored with their distance from the position, not from the root, so an entry is right
//! wherever the position comes up again.

use super::value::{Value, Window};
use crate::Score;

/// The depth of a bound that holds at every depth.
const PROVED: u32 = (1 << 24) - 1;
const NO_HINT: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Bound {
    score: Score,
    depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    lower: Bound,
    upper: Bound,
    /// A place in the list of moves. So a clash of signatures can never name an illegal move.
    hint: u16,
}

impl Entry {
    pub(super) const UNKNOWN: Self = Self {
        lower: Bound { score: Score::LOWEST, depth: 0 },
        upper: Bound { score: Score::HIGHEST, depth: 0 },
        hint: NO_HINT,
    };

    #[inline(always)]
    pub(super) fn unpack([lower, upper, rest]: [u64; 3]) -> Self {
        Self {
            lower: Bound { score: Score::from_bits(lower), depth: rest as u32 & PROVED },
            upper: Bound { score: Score::from_bits(upper), depth: (rest >> 24) as u32 & PROVED },
            hint: (rest >> 48) as u16,
        }
    }

    #[inline(always)]
    pub(super) fn pack(self) -> [u64; 3] {
        let Self { lower, upper, hint } = self;
        let rest = u64::from(lower.depth) | u64::from(upper.depth) << 24 | u64::from(hint) << 48;
        [lower.score.to_bits(), upper.score.to_bits(), rest]
    }

    #[inline(always)]
    pub(super) fn hint(self) -> Option<usize> {
        (self.hint != NO_HINT).then_some(self.hint.into())
    }

    #[inline(always)]
    pub(super) fn set_hint(&mut self, index: usize) {
        self.hint = index.try_into().unwrap_or(NO_HINT);
    }

    /// A bound from a search of at least `depth` plies that puts the position outside `window`.
    #[inline(always)]
    pub(super) fn settles(self, window: Window, depth: u32, ply: u32) -> Option<Value> {
        let Self { lower, upper, .. } = self;
        let depth = depth.min(PROVED);
        if lower.depth >= depth {
            let score = lower.score.delayed(ply.into());
            if score >= window.beta {
                return Some(Value::at_least(score, lower.depth == PROVED));
            }
        }
        if upper.depth >= depth {
            let score = upper.score.delayed(ply.into());
            if score <= window.alpha {
                return Some(Value::at_most(score, upper.depth == PROVED));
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
    pub(super) fn learn(
        &mut self,
        value: Value,
        window: Window,
        (depth, ply): (u32, u32),
        holds_anywhere: bool,
    ) {
        let score = value.score.delayed(-i64::from(ply));
        let bound = |is_proved| Bound {
            score,
            depth: if is_proved { PROVED } else { depth.min(PROVED - 1) },
        };
        if value.score > window.alpha && (holds_anywhere || score > Score::DRAW) {
            self.lower = bound(value.is_floor());
            if self.upper.score < score {
                self.upper = Self::UNKNOWN.upper;
            }
        }
        if value.score < window.beta && (holds_anywhere || score < Score::DRAW) {
            self.upper = bound(value.is_ceiling());
            if self.lower.score > score {
                self.lower = Self::UNKNOWN.lower;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learn(
        entry: &mut Entry,
        score: i32,
        window: Window,
        holds_anywhere: bool,
    ) -> [Option<i32>; 2] {
        entry.learn(Value::guessed(Score::from_estimate(score)), window, (5, 0), holds_anywhere);
        [entry.lower, entry.upper].map(|bound| (bound.depth > 0).then(|| bound.score.value()))
    }

    #[test]
    fn a_repetition_leaves_only_the_bound_that_its_draw_can_be_no_part_of() {
        let kept =
            [-1, 0, 1].map(|score| learn(&mut { Entry::UNKNOWN }, score, Window::FULL, false));
        assert_eq!(kept, [[None, Some(-1)], [None, None], [Some(1), None]]);
    }

    #[test]
    fn a_new_bound_drops_only_an_old_one_that_it_contradicts() {
        let (mut entry, above) =
            (Entry::UNKNOWN, |alpha| Window::above(Score::from_estimate(alpha)));
        assert_eq!(learn(&mut entry, 3, above(5), true), [None, Some(3)]);
        assert_eq!(learn(&mut entry, 1, above(0), true), [Some(1), Some(3)]);
        assert_eq!(learn(&mut entry, 3, above(0), true), [Some(3), Some(3)]);
        assert_eq!(learn(&mut entry, 4, above(0), true), [Some(4), None]);
        assert_eq!(learn(&mut entry, 6, above(9), true), [Some(4), Some(6)]);
        assert_eq!(learn(&mut entry, 2, above(9), true), [None, Some(2)]);
    }
}
