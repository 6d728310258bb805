//! Expectimax, as callers see it. [`deepening`] chooses the passes, and the recursion is in
//! [`star1`].

mod deepening;
mod entry;
mod star1;
mod value;

use std::fmt;

use self::deepening::Deepening;
use self::star1::{Config, Star1Passes};
use crate::control::{Error, Limits, Listener, Meter, Progress, require};

use crate::games::parts::passes::Passes;
use crate::games::parts::rules::ply_bytes;
use crate::games::parts::table::Table;
use crate::games::results::{Expectation, WonPositions};
use crate::model::{Game, Heuristic};
use crate::util::stack::with_stack_room;

const DEFAULT_TABLE_SIZE: usize = 64 << 20;

/// The engine for games with chance: minimax, in which a chance position is worth the average of
/// its outcomes, by their odds. A game of one player just never has Min to move.
///
/// It deepens until a limit stops it, keeps a table, and cuts at chance positions too, as far as
/// [`Game::payoff_range`] allows (*Star1*). At any depth it gives the plain algorithm's value for
/// every move. The estimate predicts the pay-off, and each position's value is clamped to its
/// range.
///
/// ```
/// use spielbaum::{Expectimax, Game, Limits, Player, Zero};
///
/// /// Roll a die, and keep it or roll once more.
/// struct Die;
///
/// #[derive(Clone, Copy, PartialEq, Eq, Hash)]
/// enum Turn { First, Showing(i32), Second, Kept(i32) }
///
/// impl Game for Die {
///     type State = Turn;
///     type Move = Turn;
///
///     fn to_move(&self, _: &Turn) -> Player { Player::Max }
///     fn is_chance(&self, turn: &Turn) -> bool { !matches!(turn, Turn::Showing(_)) }
///     fn moves(&self, turn: &Turn) -> impl IntoIterator<Item = Turn> {
///         match *turn {
///             Turn::First => (1..=6).map(Turn::Showing).collect(),
///             Turn::Showing(pips) => vec![Turn::Kept(pips), Turn::Second],
///             _ => (1..=6).map(Turn::Kept).collect(),
///         }
///     }
///     fn play(&self, _: &Turn, next: &Turn) -> Turn { *next }
///     fn payoff(&self, turn: &Turn) -> Option<i32> {
///         if let Turn::Kept(pips) = *turn { Some(pips) } else { None }
///     }
/// }
///
/// let mut engine = Expectimax::new(Die, Zero);
/// assert_eq!(engine.search(&Turn::First, &Limits::none())?.to_string(), "+4.250, exact");
/// assert!(engine.search(&Turn::Showing(3), &Limits::none())?.best_move() == Some(&Turn::Second));
/// # Ok::<(), spielbaum::Error>(())
/// ```
///
/// A clone has the same game, heuristic and options, and an empty table.
#[doc(alias = "expectiminimax", alias = "star1", alias = "dice")]
pub struct Expectimax<G: Game, H> {
    passes: Star1Passes<G, H>,
    depth: Option<u32>,
    /// The last position and its answer, from which a call about the same one goes on.
    last: Option<Box<(G::State, Expectation<G::Move>)>>,
    won: WonPositions,
}

impl<G: Game, H: Heuristic<G::State, f64>> Expectimax<G, H> {
    /// An engine for `game`, which asks `heuristic` where it has to stop short of the end.
    pub fn new(game: G, heuristic: H) -> Self {
        let passes =
            Passes::new(Config { game, heuristic, min_probability: 0.0 }, DEFAULT_TABLE_SIZE);
        Self { passes, depth: None, last: None, won: WonPositions::default() }
    }

    /// Looks at most `plies` moves ahead, those of chance included. Without this it deepens until
    /// the value is exact or a limit is reached, which in a game that can go on for ever may be
    /// never. In a small game with cycles, it ends once the values have stopped changing.
    #[must_use]
    pub fn with_depth(self, plies: u32) -> Self {
        Self { depth: Some(plies), ..self }
    }

    /// Ends a line in the estimate, as if its depth had run out, once its chance moves together are
    /// less likely than `probability`. Where outcomes are many, that gains a ply or two at next to
    /// no cost: try 0.0001. The default is 0, and anything outside 0 to 1 is an error when the
    /// engine is called.
    ///
    /// Proofs stay true. An estimate in the table may serve a line that is less likely than the one
    /// it was found on, or up to four times as likely. Deepening ends once nothing but this ends
    /// lines.
    #[must_use]
    pub fn with_min_probability(mut self, probability: f64) -> Self {
        self.passes.shared.config.min_probability = probability;
        self.clear();
        self
    }

    /// Lets the table grow to at most `bytes`; the default is 64 MiB. It starts at 16 KiB and
    /// grows with the work. With less than that there is no table.
    #[must_use]
    pub fn with_table_size(mut self, bytes: usize) -> Self {
        self.passes.shared.table = Table::new(bytes);
        self
    }

    /// [`with_depth`](Self::with_depth) between calls; `None` takes the limit away.
    pub fn set_depth(&mut self, plies: Option<u32>) {
        self.depth = plies;
    }

    /// Forgets all that earlier calls found out.
    pub fn clear(&mut self) {
        self.passes.shared.table.clear();
        self.last = None;
        self.won = WonPositions::default();
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.passes.shared.config.game
    }

    /// The heuristic, to change it between calls. The engine then forgets all that it has found
    /// out.
    pub fn heuristic_mut(&mut self) -> &mut H {
        self.clear();
        &mut self.passes.shared.config.heuristic
    }

    /// Finds what `state` and each of its moves are worth, and chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`], [`Error::BadOdds`], [`Error::NanEstimate`],
    /// [`Error::HashDiffersFromEq`], [`Error::WrongPayoffRange`] for an empty range, or an invalid
    /// option.
    pub fn search(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Expectation<G::Move>, Error> {
        self.search_with(state, limits, |_| {})
    }

    /// [`search`](Self::search), telling `progress` of each completed depth.
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn search_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Expectation<G::Move>>),
    ) -> Result<Expectation<G::Move>, Error> {
        let mut meter = Meter::with_hard_time_only(limits);
        let Self { passes, depth, last, won } = self;
        let least = passes.shared.config.min_probability;
        require((0.0..=1.0).contains(&least), "with_min_probability", || {
            format!("needs a number from 0 to 1, not {least}")
        })?;
        passes.sample.require_sound()?;
        with_stack_room(ply_bytes(&passes.shared.config.game, state), || {
            let earlier = last.take().filter(|last| last.0 == *state).map(|last| last.1);
            passes.shared.table.begin_call(earlier.is_some(), &mut meter);
            let Config { game, heuristic, .. } = &passes.shared.config;
            let so_far = match earlier
                .filter(|found| found.depth > 0 && depth.is_none_or(|depth| found.depth <= depth))
            {
                Some(found) => found,
                None => Expectation::unsearched(game, state, || heuristic.estimate(state))?,
            };
            let listener = Listener::new(&mut progress);
            let progress = Progress::new(so_far);
            let mut call = Deepening {
                passes,
                root: state,
                max_depth: *depth,
                limits,
                meter,
                listener,
                progress,
            };
            let end = call.deepen();
            let stopped = call.meter.stop_reason(end)?;
            let mut found =
                Expectation { stopped, stats: call.meter.stats(), ..call.progress.so_far };
            *last = Some(Box::new((state.clone(), found.clone())));
            won.vary(&passes.shared.config.game, state, &mut found);
            Ok(found)
        })
    }
}

impl<G: Game + Clone, H: Clone> Clone for Expectimax<G, H> {
    fn clone(&self) -> Self {
        Self {
            passes: self.passes.emptied(),
            depth: self.depth,
            last: None,
            won: WonPositions::default(),
        }
    }
}

impl<G: Game, H> fmt::Debug for Expectimax<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Expectimax").field("depth", &self.depth))
            .field("min_probability", &self.passes.shared.config.min_probability)
            .field("table_size", &self.passes.shared.table.max_bytes())
            .finish_non_exhaustive()
    }
}
