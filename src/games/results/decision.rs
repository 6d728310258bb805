use std::fmt;

use crate::control::{Error, Halt, Meter, Progress, Stats, StopReason};
use crate::games::parts::rules::payoff_of_root;
use crate::model::{Game, Score};

/// The move that a game search chose, and why.
///
/// Which of several equally good moves comes back may change between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decision<Move> {
    pub(in crate::games) line: Vec<Move>,
    pub(in crate::games) score: Score,
    pub(in crate::games) depth: u32,
    pub(in crate::games) is_exact: bool,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
}

impl<Move> Decision<Move> {
    /// The move to play. It is `None` only when the game is over, even on a budget of zero.
    ///
    /// If a limit stopped a depth after that had found a better move, it is that one.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.line.first()
    }

    /// What the position is worth to Max, as seen from [`depth`](Self::depth).
    #[must_use]
    pub fn score(&self) -> Score {
        self.score
    }

    /// The play that the search expects of both sides, starting with the best move.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        &self.line
    }

    /// The plies of the deepest search that was completed. At 0 the score is only the estimate,
    /// or a win that an earlier call found.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Whether it is proved that more depth could not change the score.
    #[must_use]
    pub fn is_exact(&self) -> bool {
        self.is_exact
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

    /// What can be said with no search: the pay-off, or else the first move and `estimate`.
    pub(in crate::games) fn unsearched<G: Game<Move = Move>>(
        game: &G,
        state: &G::State,
        estimate: impl FnOnce() -> i32,
    ) -> Result<Self, Error> {
        let (line, score) = match payoff_of_root(game, state)? {
            Some(payoff) => (Vec::new(), Score::from_payoff(payoff, 0)),
            None if game.is_chance(state) => return Err(Error::ChancePosition),
            None => {
                let first =
                    game.moves(state).into_iter().next().ok_or(Error::NoMoves { ply: 0 })?;
                (vec![first], Score::from_estimate(estimate()))
            }
        };
        let is_exact = line.is_empty();
        Ok(Self { line, score, depth: 0, is_exact, stopped: None, stats: Stats::default() })
    }

    pub(in crate::games) fn concluded(
        self,
        end: Result<(), Halt>,
        meter: &mut Meter,
    ) -> Result<Self, Error> {
        Ok(Self { stopped: meter.stop_reason(end)?, stats: meter.stats(), ..self })
    }
}

/// The score and how far it can be trusted, as in `+3 at depth 8, stopped (out of time)`.
impl<Move> fmt::Display for Decision<Move> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_exact {
            true => write!(f, "{}, exact", self.score)?,
            false => write!(f, "{} at depth {}", self.score, self.depth)?,
        }
        self.stopped.map_or(Ok(()), |reason| write!(f, ", stopped ({reason})"))
    }
}

impl<Move> Progress<Decision<Move>> {
    /// The move that the search would return if it were stopped now.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.so_far.best_move()
    }

    /// The score at [`depth`](Self::depth).
    #[must_use]
    pub fn score(&self) -> Score {
        self.so_far.score()
    }

    /// The expected play, starting with the best move.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        self.so_far.line()
    }

    /// The plies of the deepest search completed so far.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.so_far.depth()
    }
}
