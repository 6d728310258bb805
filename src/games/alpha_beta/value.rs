//! What the search of a position gives back, and the window that it is asked about.

use crate::Score;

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
    /// No depth could make the score lower.
    pub(super) is_floor: bool,
    /// No depth could make the score higher.
    pub(super) is_ceiling: bool,
    /// The earliest ply whose repetition the score rests on, or [`Value::NO_REPETITION`].
    pub(super) repeats: u32,
}

impl Value {
    pub(super) const NO_REPETITION: u32 = u32::MAX;

    /// Before the first move: any move betters it, and no move has yet put a ceiling in doubt.
    pub(super) const NO_MOVE: Self = Self::certain(Score::LOWEST);

    #[inline(always)]
    pub(super) const fn certain(score: Score) -> Self {
        Self { score, is_floor: true, is_ceiling: true, repeats: Self::NO_REPETITION }
    }

    #[inline(always)]
    pub(super) fn guessed(score: Score) -> Self {
        Self { is_floor: false, is_ceiling: false, ..Self::certain(score) }
    }

    pub(super) fn is_exact(self) -> bool {
        self.is_floor && self.is_ceiling
    }

    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        let score = self.score.negated();
        Self { score, is_floor: self.is_ceiling, is_ceiling: self.is_floor, ..self }
    }

    /// The value of having the choice between both. One move makes a floor; a ceiling takes all.
    #[inline(always)]
    pub(super) fn or(self, other: Self) -> Self {
        let score = self.score.max(other.score);
        Self {
            score,
            is_floor: (self.is_floor & (self.score == score)) | (other.is_floor & (other.score == score)),
            is_ceiling: self.is_ceiling & other.is_ceiling,
            repeats: self.repeats.min(other.repeats),
        }
    }

    /// The value of a position in which this move made the others needless.
    #[inline(always)]
    pub(super) fn cut_off(self) -> Self {
        Self { is_ceiling: false, ..self }
    }
}
