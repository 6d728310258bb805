//! What the search of a position gives back, and the window that it is asked about.

use crate::model::{Player, Score, Sided};

/// The scores that matter lie strictly between these two, seen by the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub alpha: Score,
    pub beta: Score,
}

impl Window {
    pub const FULL: Self = Self { alpha: Score::LOWEST, beta: Score::HIGHEST };

    /// The null window, which asks only whether a score is above `alpha`.
    #[inline(always)]
    pub fn null(alpha: Score) -> Self {
        Self { alpha, beta: alpha.successor() }
    }

    /// Whether no score can lie inside.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.alpha.successor() >= self.beta
    }

    /// Whether either side already has a win in hand.
    #[inline(always)]
    pub fn is_about_wins(self) -> bool {
        self.alpha.max(self.beta.negated()).winner() == Some(Player::Max)
    }

    #[inline(always)]
    pub fn contains(self, score: Score) -> bool {
        self.alpha < score && score < self.beta
    }

    /// The alpha that lets `score` in, and nothing lower.
    pub fn just_below(score: Score) -> Score {
        score.negated().successor().negated()
    }
}

impl Sided for Window {
    #[inline(always)]
    fn negated(self) -> Self {
        Self { alpha: self.beta.negated(), beta: self.alpha.negated() }
    }
}

/// A score for the side to move. Inside the window it is the position's score; at or below it, an
/// upper bound; at or above it, a lower bound.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub score: Score,
    /// [`PROVEN_LOWER`] and [`PROVEN_UPPER`]. In one word, a value is passed and negated without a
    /// stall.
    proofs: u64,
}

/// No depth could make the score lower.
const PROVEN_LOWER: u64 = 1;
/// No depth could make the score higher.
const PROVEN_UPPER: u64 = 1 << 32;

impl Value {
    /// Before the first move: any move is better, and none has yet left the upper bound unproven.
    pub const NO_MOVE: Self = Self::proven(Score::LOWEST);

    #[inline(always)]
    pub const fn proven(score: Score) -> Self {
        Self { score, proofs: PROVEN_LOWER | PROVEN_UPPER }
    }

    #[inline(always)]
    pub fn estimated(estimate: i32, mover: Player) -> Self {
        Self { score: Score::from_estimate(estimate).seen_by(mover), proofs: 0 }
    }

    #[inline(always)]
    pub fn at_least(score: Score, is_proven: bool) -> Self {
        Self { score, proofs: PROVEN_LOWER * u64::from(is_proven) }
    }

    #[inline(always)]
    pub fn at_most(score: Score, is_proven: bool) -> Self {
        Self { score, proofs: PROVEN_UPPER * u64::from(is_proven) }
    }

    #[inline(always)]
    pub fn is_proven_lower(self) -> bool {
        self.proofs & PROVEN_LOWER != 0
    }

    #[inline(always)]
    pub fn is_proven_upper(self) -> bool {
        self.proofs & PROVEN_UPPER != 0
    }

    #[inline(always)]
    pub fn is_safer_tie_with(self, other: Self) -> bool {
        self.score == other.score && self.is_proven_lower() && !other.is_proven_lower()
    }

    pub fn is_exact(self) -> bool {
        self.is_proven_lower() && self.is_proven_upper()
    }

    /// The value of having the choice between both. One child's lower bound proves a lower bound;
    /// an upper bound needs every child.
    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        let score = self.score.max(other.score);
        let lower = |value: Self| value.proofs & u64::from(value.score == score);
        Self {
            score,
            proofs: lower(self) | lower(other) | (self.proofs & other.proofs & PROVEN_UPPER),
        }
    }

    /// The value of a position in which this move made a cut. The others go unseen, so no upper
    /// bound is proven.
    #[inline(always)]
    pub fn after_cut(self) -> Self {
        Self { proofs: self.proofs & PROVEN_LOWER, ..self }
    }
}

impl Sided for Value {
    #[inline(always)]
    fn negated(self) -> Self {
        Self { score: self.score.negated(), proofs: self.proofs.rotate_left(32) }
    }
}
