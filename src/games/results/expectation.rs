use std::fmt;
use std::ops::RangeInclusive;

use crate::control::{Error, Progress, Stats, StopReason};
use crate::games::parts::chance::{Interval, Odds};
use crate::games::parts::rules::payoff_of_root;
use crate::model::Game;
use crate::util::SeededRng;

/// What [`Expectimax`](crate::Expectimax) or a Monte Carlo search expects of a position, and the
/// move that it chose. Values are expected pay-offs, from Max's side; but from
/// [`MultiplayerMcts`](crate::multiplayer::MultiplayerMcts), those of the player to move.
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
    pub(in crate::games) moves: Vec<MoveValue<Move>>,
    /// A place in `moves`.
    pub(in crate::games) best: Option<usize>,
    pub(in crate::games) value: f64,
    pub(in crate::games) range: (f64, f64),
    pub(in crate::games) is_exact: bool,
    pub(in crate::games) depth: u32,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
    #[cfg_attr(feature = "serde", serde(skip, default = "Line::default"))]
    pub(in crate::games) line: Line<Move>,
}

/// It is no part of the stored form, and so none of equality.
#[derive(Clone, Debug)]
pub(in crate::games) struct Line<Move>(pub Vec<Move>);

impl<Move> Default for Line<Move> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Move> PartialEq for Line<Move> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<Move> Expectation<Move> {
    /// The move to play. It is `None` only when the game is over or chance is to move, even on a
    /// budget of zero.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.moves.get(self.best?).map(MoveValue::mv)
    }

    /// The play that `Mcts` or `Puct` expects, from the best move up to a move of chance. In a game
    /// of one player, `Mcts` gives the best line that any playout has met, to the end of the game.
    /// From the other engines, and once it has been stored, this is the best move alone.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        match self.best_move() {
            Some(best) if self.line.0.is_empty() => std::slice::from_ref(best),
            _ => &self.line.0,
        }
    }

    /// For each of [`moves`](Self::moves), its share of the visits: what a network learns as its
    /// priors. A proof overrules them: a move that it has put behind the best gets nothing, and in
    /// a position that is solved, or has no visits, the best move gets all.
    #[must_use]
    pub fn policy(&self) -> Vec<f64> {
        let best = self.best.and_then(|best| self.moves.get(best));
        let best_visits = best.map_or(u64::MAX, |best| best.visits);
        let weight =
            |(mv, place): (&MoveValue<Move>, usize)| match self.is_exact || best_visits == 0 {
                true => f64::from(Some(place) == self.best),
                false if mv.visits > best_visits => 0.0,
                false => mv.visits as f64,
            };
        let weights: Vec<f64> = self.moves.iter().zip(0..).map(weight).collect();
        let total = weights.iter().sum::<f64>().max(1.0);
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// A move drawn from the [`policy`](Self::policy), for varied games in self-play. At a
    /// `temperature` of 1 the shares are the odds; at 0 or below it is always the best move.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Limits, Mcts, SeededRng};
    ///
    /// let expectation = Mcts::new(TicTacToe).search(&Board::default(), &Limits::none().with_nodes(200))?;
    /// let mut rng = SeededRng::new(1);
    /// assert_eq!(expectation.sample_move(0.0, &mut rng), expectation.best_move());
    /// assert!((0..20).any(|_| expectation.sample_move(1.0, &mut rng) != expectation.best_move()));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    pub fn sample_move(&self, temperature: f64, rng: &mut SeededRng) -> Option<&Move> {
        let policy = self.policy();
        let largest = *policy.get(self.best?)?;
        let odds = |&place: &usize| {
            if policy[place] > 0.0 {
                (policy[place] / largest).powf(temperature.recip())
            } else {
                0.0
            }
        };
        let drawn =
            (temperature > 0.0).then(|| Odds::OF_CHANCE.draw(0..policy.len(), odds, rng, 0).ok());
        drawn.flatten().map(|place| &self.moves[place].mv).or(self.best_move())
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

    pub(in crate::games) fn interval(&self) -> Interval {
        Interval { lower: self.range.0, upper: self.range.1 }
    }

    /// What can be said with no search: the pay-off, or else the moves, and `estimate` for all.
    pub(in crate::games) fn unsearched<G: Game<Move = Move>>(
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
            line: Line::default(),
        };
        if let Some(payoff) = payoff_of_root(game, state)?.map(f64::from) {
            return Ok(settled(payoff, (payoff, payoff)));
        }
        let (lowest, highest) = game.payoff_range(state).into_inner();
        let range = (f64::from(lowest), f64::from(highest));
        let estimate = estimate();
        if lowest > highest {
            return Err(Error::WrongPayoffRange);
        } else if estimate.is_nan() {
            return Err(Error::NanEstimate);
        }
        let value = estimate.clamp(range.0, range.1);
        let is_chance = game.is_chance(state);
        let mut moves = Vec::new();
        let mut odds = Odds::OF_CHANCE;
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
    pub(in crate::games) mv: Move,
    pub(in crate::games) value: f64,
    pub(in crate::games) visits: u64,
    pub(in crate::games) is_exact: bool,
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

    /// The play that it expects now.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        self.so_far.line()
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
