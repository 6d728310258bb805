//! What the search of a position gives back, and the window that it is asked about.

use crate::{Player, Score};

/// The scores that matter lie strictly between these two, seen by the side to move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) alpha: Score,
    pub(super) beta: Score,
}

impl Window {
    pub(super) const FULL: Self = Self { alpha: Score::LOWEST, beta: Score::HIGHEST };

    /// The window that asks only whether a score is above `alpha`.
    #[inline(always)]
    pub(super) fn above(alpha: Score) -> Self {
        Self { alpha, beta: alpha.successor() }
    }

    /// Whether a score can lie inside, so that the search is on the principal variation.
    #[inline(always)]
    pub(super) fn is_open(self) -> bool {
        self.alpha.successor() < self.beta
    }

    /// Whether either side already has a win in hand.
    #[inline(always)]
    pub(super) fn is_about_wins(self) -> bool {
        self.alpha.max(self.beta.negated()).winner() == Some(Player::Max)
    }

    #[inline(always)]
    pub(super) fn contains(self, score: Score) -> bool {
        self.alpha < score && score < self.beta
    }

    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        Self { alpha: self.beta.negated(), beta: self.alpha.negated() }
    }
}

/// A score for the side to move. Inside the window it is the position's score; at or below it, an
/// upper bound; at or above it, a lower bound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub(super) score: Score,
    /// [`FLOOR`] and [`CEILING`]. In one word, a value is passed and negated without a stall.
    proofs: u64,
}

/// No depth could make the score lower.
const FLOOR: u64 = 1;
/// No depth could make the score higher.
const CEILING: u64 = 1 << 32;

impl Value {
    /// Before the first move: any move betters it, and no move has yet put a ceiling in doubt.
    pub(super) const NO_MOVE: Self = Self::certain(Score::LOWEST);

    #[inline(always)]
    pub(super) const fn certain(score: Score) -> Self {
        Self { score, proofs: FLOOR | CEILING }
    }

    #[inline(always)]
    pub(super) fn guessed(score: Score) -> Self {
        Self { score, proofs: 0 }
    }

    #[inline(always)]
    pub(super) fn at_least(score: Score, is_proved: bool) -> Self {
        Self { score, proofs: FLOOR * u64::from(is_proved) }
    }

    #[inline(always)]
    pub(super) fn at_most(score: Score, is_proved: bool) -> Self {
        Self { score, proofs: CEILING * u64::from(is_proved) }
    }

    #[inline(always)]
    pub(super) fn is_floor(self) -> bool {
        self.proofs & FLOOR != 0
    }

    #[inline(always)]
    pub(super) fn is_ceiling(self) -> bool {
        self.proofs & CEILING != 0
    }

    #[inline(always)]
    pub(super) fn is_safer_tie_with(self, other: Self) -> bool {
        self.score == other.score && self.is_floor() && !other.is_floor()
    }

    pub(super) fn is_exact(self) -> bool {
        self.is_floor() && self.is_ceiling()
    }

    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        Self { score: self.score.negated(), proofs: self.proofs.rotate_left(32) }
    }

    /// The value of having the choice between both. One move makes a floor; a ceiling takes all.
    #[inline(always)]
    pub(super) fn or(self, other: Self) -> Self {
        let score = self.score.max(other.score);
        let floor = |value: Self| value.proofs & u64::from(value.score == score);
        Self { score, proofs: floor(self) | floor(other) | (self.proofs & other.proofs & CEILING) }
    }

    /// The value of a position in which this move made the others needless.
    #[inline(always)]
    pub(super) fn cut_off(self) -> Self {
        Self { proofs: self.proofs & FLOOR, ..self }
    }
}
