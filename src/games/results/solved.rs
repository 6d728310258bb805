//! What the solver gives beyond a [`Verdict`].

use super::verdict::Verdict;
use crate::control::{Stats, StopReason};

/// A position's pay-off, and a line of best play from it.
/// [`Solver::solve_line`](crate::Solver::solve_line) makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Variation<Move> {
    pub(in crate::games) verdict: Verdict<Move>,
    pub(in crate::games) line: Vec<Move>,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
}

impl<Move> Variation<Move> {
    /// What was proved of the position itself.
    pub fn verdict(&self) -> &Verdict<Move> {
        &self.verdict
    }

    /// Moves of both sides, each of which keeps the pay-off. They lead to the end of the game,
    /// unless the search was stopped.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        &self.line
    }

    /// The limit that ended the search, if one did.
    #[must_use]
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }

    /// The work that the whole search did.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// The exact pay-off of every move. [`Solver::analyse`](crate::Solver::analyse) makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Payoffs<Move> {
    pub(in crate::games) moves: Vec<(Move, i32)>,
    /// A place in `moves`.
    pub(in crate::games) best: Option<usize>,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
}

impl<Move> Payoffs<Move> {
    /// The legal moves in the game's own order, each with the pay-off that best play reaches after
    /// it, from Max's side. If the search was stopped, they are those that it got through.
    #[must_use]
    pub fn moves(&self) -> &[(Move, i32)] {
        &self.moves
    }

    /// The first of [`moves`](Self::moves) that is best for the side to move. `None` if there are
    /// none, and for a result that version 0.1 stored, which does not say whose turn it was.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.moves.get(self.best?).map(|(mv, _)| mv)
    }

    /// The limit that ended the search, if one did.
    #[must_use]
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }

    /// The work that the search did.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}
