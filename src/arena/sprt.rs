use super::Results;
use crate::Error;
use crate::control::require;

/// A sequential probability ratio test, which ends a [`Match`](super::Match) as soon as its games
/// tell two differences in Elo apart. It counts pairs of games, as fastchess does.
///
/// ```
/// use spielbaum::arena::{self, Hypothesis, Match, Sprt};
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, Game, Limits};
///
/// let mut engine = AlphaBeta::new(TicTacToe, OpenLines);
/// let sprt = Sprt::new(0.0, 50.0);
/// let results = Match::new(TicTacToe, arena::openings(TicTacToe, &Board::default(), 2, 72, 1))
///     .with_sprt(sprt)
///     .play(
///         ("search", |board, _| engine.search(board, &Limits::none())),
///         ("first free cell", |board, _| TicTacToe.legal_moves(board)[0]),
///     )?;
/// assert_eq!(sprt.decide(&results), Some(Hypothesis::Upper));
/// assert!(results.wins() + results.draws() + results.losses() < 2 * 72);
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sprt {
    lower_elo: f64,
    upper_elo: f64,
    alpha: f64,
    beta: f64,
}

/// Which of its two bounds an [`Sprt`] has accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hypothesis {
    /// H0: the first bot is ahead by the lower bound or less, rather than by the upper one.
    Lower,
    /// H1: it is ahead by the upper bound or more, rather than by the lower one.
    Upper,
}

impl Sprt {
    /// Whether the first bot is ahead by `upper_elo` or only by `lower_elo`. Bounds half as far
    /// apart take four times the games.
    pub const fn new(lower_elo: f64, upper_elo: f64) -> Self {
        Self { lower_elo, upper_elo, alpha: 0.05, beta: 0.05 }
    }

    /// How often it may accept the upper bound when the lower one is true, and the other way round.
    /// Both are 0.05 by default.
    pub const fn with_error_rates(self, alpha: f64, beta: f64) -> Self {
        Self { alpha, beta, ..self }
    }

    /// The logarithm of how much likelier the `results` are under the upper bound than the lower.
    #[must_use]
    pub fn log_likelihood_ratio(&self, results: &Results) -> f64 {
        self.ratio_if(results, 0.0)
    }

    /// The bound that the `results` are enough to accept, if any. Unfinished games must allow it,
    /// however they would have ended.
    #[must_use]
    pub fn decide(&self, results: &Results) -> Option<Hypothesis> {
        let doubt = results.unfinished_share();
        if self.ratio_if(results, -doubt) >= ((1.0 - self.beta) / self.alpha).ln() {
            Some(Hypothesis::Upper)
        } else if self.ratio_if(results, doubt) <= (self.beta / (1.0 - self.alpha)).ln() {
            Some(Hypothesis::Lower)
        } else {
            None
        }
    }

    /// The generalised test for a normal mean of unknown variance, with the mean moved by `shift`.
    fn ratio_if(&self, results: &Results, shift: f64) -> f64 {
        let pairs = results.pair_statistics();
        let square = |elo: f64| pairs.variance + (pairs.mean + shift - share_at(elo)).powi(2);
        pairs.count / 2.0 * (square(self.lower_elo) / square(self.upper_elo)).ln()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let Self { lower_elo, upper_elo, alpha, beta } = *self;
        require(lower_elo < upper_elo && (upper_elo - lower_elo).is_finite(), "Sprt::new", || {
            format!("needs two finite bounds, the lower one first, not {lower_elo} and {upper_elo}")
        })?;
        require(alpha > 0.0 && beta > 0.0 && alpha + beta < 1.0, "with_error_rates", || {
            format!("needs rates above 0 whose sum is below 1, not {alpha} and {beta}")
        })
    }
}

fn share_at(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}
