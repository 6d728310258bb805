//! Expectimax, as callers see it, and its iterative deepening. The recursion is in [`star1`].

mod entry;
mod star1;

use std::cmp::Reverse;
use std::fmt;

use self::star1::{Pass, Rules, Value, search_pass};
use super::Expectation;
use super::parts::passes::Passes;
use super::parts::ply_bytes;
use super::parts::table::Table;
use crate::control::{
    Error, Halt, Limits, Listener, Meter, Progress, Schedule, StopReason, with_stack_room,
};
use crate::model::{Game, Heuristic, Player};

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
#[derive(Clone)]
#[doc(alias = "expectiminimax", alias = "star1", alias = "dice")]
pub struct Expectimax<G: Game, H> {
    passes: Passes<Rules<G, H>, Pass<G::State>, Value, 3>,
    depth: Option<u32>,
}

impl<G: Game, H: Heuristic<G::State, f64>> Expectimax<G, H> {
    /// An engine for `game`, which asks `heuristic` where it has to stop short of the end.
    pub fn new(game: G, heuristic: H) -> Self {
        Self { passes: Passes::new(Rules { game, heuristic }, DEFAULT_TABLE_SIZE), depth: None }
    }

    /// Looks at most `plies` moves ahead, those of chance included. Without this it deepens until
    /// the value is exact or a limit is reached, which in a game that can go on for ever may be
    /// never.
    #[must_use]
    pub fn with_depth(self, plies: u32) -> Self {
        Self { depth: Some(plies), ..self }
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
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.passes.shared.rules.game
    }

    /// Finds what `state` and each of its moves are worth, and chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`], [`Error::BadOdds`], [`Error::NanEstimate`], and
    /// [`Error::WrongPayoffRange`] for an empty range.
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
        let (mut meter, mut listener) =
            (Meter::with_hard_time_only(limits), Listener::new(&mut progress));
        self.passes.shared.table.begin_call(&mut meter);
        with_stack_room(ply_bytes(self.game(), state), || {
            let Rules { game, heuristic } = &self.passes.shared.rules;
            let mut progress =
                Progress::new(Expectation::unsearched(game, state, || heuristic.estimate(state))?);
            let (mut schedule, target) = (Schedule::default(), self.depth.unwrap_or(u32::MAX));
            let end = loop {
                let so_far = &progress.so_far;
                // Towards a given depth it goes on, for the sake of the other moves.
                let is_settled = so_far.moves.iter().all(|mv| mv.is_exact)
                    || (so_far.is_exact && self.depth.is_none());
                if is_settled || so_far.depth == target {
                    break Ok(());
                } else if limits.is_too_late_to_deepen(
                    meter.elapsed(),
                    so_far.depth > 0 && so_far.moves.len() == 1,
                ) {
                    break Err(Halt::Stopped(StopReason::Time));
                }
                let depth =
                    so_far.depth.saturating_add(1 << schedule.doublings().min(30)).min(target);
                let search = |meter: &mut Meter| {
                    self.value_moves((state, depth), (&mut progress, &mut listener), meter)
                };
                match schedule.run(&mut meter, search) {
                    Ok(Some(values)) => self.back_up(&mut progress.so_far, (state, depth), &values),
                    Ok(None) => continue,
                    Err(halt) => break Err(halt),
                }
                listener.improved(&mut progress, &mut meter);
            };
            Ok(Expectation {
                stopped: meter.stop_reason(end)?,
                stats: meter.stats(),
                ..progress.so_far
            })
        })
    }

    /// The value of each move of `root`, in a search of `depth`.
    fn value_moves(
        &mut self,
        (root, depth): (&G::State, u32),
        (progress, listener): (
            &mut Progress<Expectation<G::Move>>,
            &mut Listener<Expectation<G::Move>>,
        ),
        meter: &mut Meter,
    ) -> Result<Vec<Value>, Halt> {
        meter.expand()?;
        let count = progress.so_far.moves.len();
        let value_of = |place: usize| {
            meter.generate()?;
            let pass = Pass {
                state: self.game().play(root, &progress.so_far.moves[place].mv),
                depth: depth - 1,
            };
            self.passes.run(search_pass, &pass, meter, &mut |meter| listener.poll(progress, meter))
        };
        (0..count).map(value_of).collect()
    }

    /// Takes in the `values` of the moves of `root`.
    fn back_up(
        &self,
        found: &mut Expectation<G::Move>,
        (root, depth): (&G::State, u32),
        values: &[Value],
    ) {
        let (game, (lowest, highest)) = (self.game(), self.game().payoff_range(root).into_inner());
        for (mv, value) in found.moves.iter_mut().zip(values) {
            (mv.value, mv.is_exact) = (value.number, value.is_final());
        }
        let mut is_exact = found.moves.iter().all(|mv| mv.is_exact);
        let value = if let Some(before) = found.best {
            // The shorter proof wins a tie, and then the move that was best before, so that a win is
            // not put off for ever.
            let (sign, most) =
                if game.to_move(root) == Player::Max { (1.0, highest) } else { (-1.0, lowest) };
            let rank = |place: usize| {
                let Value { number, height } = values[place];
                (sign * number.clamp(lowest.into(), highest.into()), Reverse(height))
            };
            let better = |a: usize, b: usize| if rank(b) > rank(a) { b } else { a };
            let best = (0..values.len()).fold(before, better);
            is_exact |=
                values[best].is_final() && sign * values[best].number >= sign * f64::from(most);
            found.best = Some(best);
            values[best].number
        } else {
            let odds = || found.moves.iter().map(|mv| game.odds(root, &mv.mv));
            let largest = odds().fold(0.0, f64::max);
            let sum: f64 =
                odds().zip(values).map(|(odds, value)| odds / largest * value.number).sum();
            sum / odds().map(|odds| odds / largest).sum::<f64>()
        };
        (found.value, found.depth) = (value.clamp(lowest.into(), highest.into()), depth);
        if is_exact {
            (found.range, found.is_exact) = ((found.value, found.value), true);
        }
    }
}

impl<G: Game, H> fmt::Debug for Expectimax<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Expectimax").field("depth", &self.depth))
            .field("table_size", &self.passes.shared.table.max_bytes())
            .finish_non_exhaustive()
    }
}
