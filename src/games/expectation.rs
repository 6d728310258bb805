use std::fmt;
use std::ops::RangeInclusive;

use super::parts::chance::Odds;
use crate::control::{Error, Progress, Stats, StopReason};
use crate::model::Game;

/// What [`Expectimax`](crate::Expectimax) or [`Mcts`](crate::Mcts) expects of a position, and the
/// move that it chose. Values are expected pay-offs, from Max's side.
///
/// ```
/// use spielbaum::tictactoe::{Board, TicTacToe};
/// use spielbaum::{Limits, Mcts};
///
/// let expectation = Mcts::new(TicTacToe).search(&Board::default(), &Limits::none().with_nodes(1000))?;
/// for cell in expectation.moves() {
///     println!("{}: {:+.2} after {} playouts", cell.mv(), cell.value(), cell.visits());
/// }
/// assert_eq!(expectation.moves().iter().map(|cell| cell.visits()).sum::<u64>(), 1000);
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Expectation<Move> {
    pub(super) moves: Vec<MoveValue<Move>>,
    /// A place in `moves`.
    pub(super) best: Option<usize>,
    pub(super) value: f64,
    pub(super) range: (f64, f64),
    pub(super) is_exact: bool,
    pub(super) depth: u32,
    pub(super) stopped: Option<StopReason>,
    pub(super) stats: Stats,
}

impl<Move> Expectation<Move> {
    /// The move to play. It is `None` only when the game is over or chance is to move, even on a
    /// budget of zero.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.moves.get(self.best?).map(MoveValue::mv)
    }

    /// The pay-off to expect.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Every legal move, or every outcome that can happen, in the game's order.
    #[must_use]
    pub fn moves(&self) -> &[MoveValue<Move>] {
        &self.moves
    }

    /// Where the value under best play is proved to lie.
    #[must_use]
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.0..=self.range.1
    }

    /// Whether it is proved that more search could not change the value, and the move keeps it.
    #[must_use]
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The plies of the deepest search that was completed, or of the longest way through the tree.
    /// Chance moves count.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.depth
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

    /// What can be said with no search: the pay-off, or else the moves, and `estimate` for all.
    pub(super) fn unsearched<G: Game<Move = Move>>(
        game: &G,
        state: &G::State,
        estimate: impl FnOnce() -> f64,
    ) -> Result<Self, Error> {
        let settled = |value, range| Self {
            moves: Vec::new(),
            best: None,
            value,
            range,
            is_exact: true,
            depth: 0,
            stopped: None,
            stats: Stats::default(),
        };
        if let Some(payoff) = game.payoff(state).map(f64::from) {
            return Ok(settled(payoff, (payoff, payoff)));
        }
        let (lowest, highest) = game.payoff_range(state).into_inner();
        let (range, estimate) = ((f64::from(lowest), f64::from(highest)), estimate());
        if lowest > highest {
            return Err(Error::WrongPayoffRange);
        } else if estimate.is_nan() {
            return Err(Error::NanEstimate);
        }
        let (value, is_chance) = (estimate.clamp(range.0, range.1), game.is_chance(state));
        let (mut moves, mut odds) = (Vec::new(), Odds::OF_CHANCE);
        for mv in game.moves(state) {
            if odds.add(if is_chance { game.odds(state, &mv) } else { 1.0 })? {
                moves.push(MoveValue { mv, value, visits: 0, is_exact: false });
            }
        }
        odds.total(0).map(|_| Self {
            moves,
            best: (!is_chance).then_some(0),
            is_exact: false,
            ..settled(value, range)
        })
    }
}

/// The value and how far it can be trusted, as in `+0.250 at depth 8, stopped (out of time)`.
impl<Move> fmt::Display for Expectation<Move> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_exact() {
            true => write!(f, "{:+.3}, exact", self.value)?,
            false => write!(f, "{:+.3} at depth {}", self.value, self.depth)?,
        }
        self.stopped.map_or(Ok(()), |reason| write!(f, ", stopped ({reason})"))
    }
}

/// One move of an [`Expectation`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MoveValue<Move> {
    pub(super) mv: Move,
    pub(super) value: f64,
    pub(super) visits: u64,
    pub(super) is_exact: bool,
}

impl<Move> MoveValue<Move> {
    /// The move.
    #[must_use]
    pub fn mv(&self) -> &Move {
        &self.mv
    }

    /// The pay-off to expect after it. One that has not been searched has that of the position.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The playouts through it, those of earlier calls included; 0 from `Expectimax`.
    #[must_use]
    pub fn visits(&self) -> u64 {
        self.visits
    }

    /// Whether it is proved that more search could not change its value.
    #[must_use]
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}

impl<Move> Progress<Expectation<Move>> {
    /// The move that the search would return if it were stopped now.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.so_far.best_move()
    }

    /// The pay-off that it expects now.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.so_far.value()
    }

    /// The moves, with their values now.
    #[must_use]
    pub fn moves(&self) -> &[MoveValue<Move>] {
        self.so_far.moves()
    }

    /// The plies that it has reached.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.so_far.depth()
    }
}
