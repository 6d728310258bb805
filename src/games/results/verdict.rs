use std::fmt;
use std::ops::RangeInclusive;

use crate::control::{Progress, Stats, StopReason};
use crate::model::Player;

/// How a game ends, leaving the margin aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outcome {
    /// This side wins.
    Win(Player),
    /// The pay-off is zero.
    Draw,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Win(player) => f.pad(&format!("{player} wins")),
            Self::Draw => f.pad("a draw"),
        }
    }
}

/// What [`Solver`](crate::Solver) has proved about a position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Verdict<Move> {
    pub(in crate::games) lowest: i32,
    pub(in crate::games) highest: i32,
    pub(in crate::games) best_move: Option<Move>,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
}

impl<Move> Verdict<Move> {
    /// The pay-off that best play reaches, from Max's side. It is `None` when the search was
    /// stopped, or was asked only for the outcome and left the margin open.
    #[must_use]
    pub fn payoff(&self) -> Option<i32> {
        (self.stopped.is_none() && self.lowest == self.highest).then_some(self.lowest)
    }

    /// Who wins with best play, if [`range`](Self::range) settles that.
    #[must_use]
    pub fn outcome(&self) -> Option<Outcome> {
        match (self.lowest, self.highest) {
            (1.., _) => Some(Outcome::Win(Player::Max)),
            (_, ..0) => Some(Outcome::Win(Player::Min)),
            (0, 0) => Some(Outcome::Draw),
            _ => None,
        }
    }

    /// A move that keeps the pay-off, or the outcome if only that was asked for; when stopped,
    /// the best known. It is `None` only when the game is over.
    ///
    /// It need not be the quickest way to win. For that, let the pay-off reward haste, or use
    /// [`AlphaBeta`](crate::AlphaBeta).
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.best_move.as_ref()
    }

    /// The range that the pay-off is proved to lie in.
    #[must_use]
    pub fn range(&self) -> RangeInclusive<i32> {
        self.lowest..=self.highest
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

/// What was proved, as in `pay-off 2` or `pay-off at least 1, stopped (out of time)`.
impl<Move> fmt::Display for Verdict<Move> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lowest, self.highest) {
            (lowest, highest) if lowest == highest => write!(f, "pay-off {lowest}")?,
            (i32::MIN, i32::MAX) => write!(f, "pay-off unknown")?,
            (i32::MIN, highest) => write!(f, "pay-off at most {highest}")?,
            (lowest, i32::MAX) => write!(f, "pay-off at least {lowest}")?,
            (lowest, highest) => write!(f, "pay-off from {lowest} to {highest}")?,
        }
        self.stopped.map_or(Ok(()), |reason| write!(f, ", stopped ({reason})"))
    }
}

impl<Move> Progress<Verdict<Move>> {
    /// The best move known so far.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.so_far.best_move()
    }

    /// The range that the pay-off is proved to lie in so far.
    #[must_use]
    pub fn range(&self) -> RangeInclusive<i32> {
        self.so_far.range()
    }
}
