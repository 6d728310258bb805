//! The exact solver. It narrows the range of the pay-off by one [`null_window`] search at a time,
//! and [`root`] chooses what each of them asks.

mod bounds;
mod null_window;
mod root;
mod table_use;

use std::fmt;

use self::bounds::Bounds;
use self::null_window::{Probe, search_probe};
use self::root::{Question, Root};
use super::Verdict;
use super::parts::passes::{Passes, Shared};
use super::parts::ply_bytes;
use super::parts::table::{Table, signature};
use crate::control::{Error, Limits, Listener, Meter, Progress, Stats, with_stack_room};
use crate::model::Game;

const DEFAULT_TABLE_SIZE: usize = 256 << 20;

/// Finds the exact pay-off of a game that always ends, and a move that keeps it.
///
/// It asks "is the pay-off at least *t*?" until the range has closed, since that question allows
/// the most cuts. [`Game::candidate_moves`] and [`Game::payoff_range`] are what make it fast.
///
/// When a limit stops it, the next call carries on from its table.
///
/// ```
/// use spielbaum::tictactoe::{Board, TicTacToe};
/// use spielbaum::{Limits, Solver};
///
/// let mut solver = Solver::new(TicTacToe);
/// let a_little = Limits::none().with_nodes(100);
/// let mut verdict = solver.solve(&Board::default(), &a_little)?;
/// while verdict.stopped().is_some() {
///     println!("somewhere in {:?}", verdict.range());
///     verdict = solver.solve(&Board::default(), &a_little)?;
/// }
/// assert_eq!(verdict.payoff(), Some(0));
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[doc(alias = "mtd", alias = "null window")]
pub struct Solver<G: Game> {
    passes: Passes<G, Probe<G::State>, (i32, usize), 1>,
    last_root: Option<Root>,
}

impl<G: Game> Solver<G> {
    /// A solver for `game`. Pass `&game` to keep it.
    pub fn new(game: G) -> Self {
        Self { passes: Passes::new(game, DEFAULT_TABLE_SIZE), last_root: None }
    }

    /// Lets the table grow to at most `bytes`; the default is 256 MiB. It starts at 16 KiB and
    /// grows with the work. With less than that there is no table.
    #[must_use]
    pub fn with_table_size(mut self, bytes: usize) -> Self {
        self.passes.shared.table = Table::new(bytes);
        self
    }

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// The pay-off is the same as on one thread. The counts, and which of several equally good
    /// moves comes back, vary from run to run.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self
    where
        G: Game<State: Send + Sync, Move: Send + Sync> + Sync,
    {
        self.passes.set_threads(threads);
        self
    }

    /// Forgets all that earlier calls found out.
    pub fn clear(&mut self) {
        self.passes.shared.table.clear();
        self.last_root = None;
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.passes.shared.rules
    }

    /// Finds the pay-off that best play reaches from `state`.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`], [`Error::EndlessGame`] and [`Error::WrongPayoffRange`].
    pub fn solve(&mut self, state: &G::State, limits: &Limits) -> Result<Verdict<G::Move>, Error> {
        self.solve_with(state, limits, |_| {})
    }

    /// [`solve`](Self::solve), telling `progress` each time that the range narrows.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Payoff, state, limits, Listener::new(&mut progress))
    }

    /// Finds only who wins, which is cheaper than by how much: see [`Verdict::outcome`].
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_outcome(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Verdict<G::Move>, Error> {
        self.solve_outcome_with(state, limits, |_| {})
    }

    /// [`solve_outcome`](Self::solve_outcome), telling `progress` each time that the range narrows.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_outcome_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Outcome, state, limits, Listener::new(&mut progress))
    }

    fn answer(
        &mut self,
        question: Question,
        state: &G::State,
        limits: &Limits,
        listener: Listener<'_, Verdict<G::Move>>,
    ) -> Result<Verdict<G::Move>, Error> {
        let meter = Meter::new(limits);
        if let Some(payoff) = self.passes.shared.rules.payoff(state) {
            let (lowest, highest, stats) = (payoff, payoff, meter.stats());
            return Ok(Verdict { lowest, highest, best_move: None, stopped: None, stats });
        }
        let ply_bytes = ply_bytes(&self.passes.shared.rules, state);
        with_stack_room(ply_bytes, || self.narrow(question, state, meter, listener))
    }

    /// The algorithm: ask "is the pay-off at least *t*?" until `question` is answered.
    fn narrow(
        &mut self,
        question: Question,
        state: &G::State,
        mut meter: Meter,
        mut listener: Listener<'_, Verdict<G::Move>>,
    ) -> Result<Verdict<G::Move>, Error> {
        let moves: Vec<_> = self.passes.shared.rules.candidate_moves(state).into_iter().collect();
        let first_move = moves.first().ok_or(Error::NoMoves { ply: 0 })?;
        let verdict = |root: &Root| Verdict {
            lowest: root.bounds.lower,
            highest: root.bounds.upper,
            best_move: Some(moves.get(root.best_move).unwrap_or(first_move).clone()),
            stopped: None,
            stats: Stats::default(),
        };
        self.passes.shared.table.begin_call(&mut meter);
        let mut root = self.recall(state, &mut meter);
        let mut progress = Progress::new(verdict(&root));

        let end = loop {
            if root.bounds.lower > root.bounds.upper {
                self.clear();
                return Err(Error::WrongPayoffRange);
            }
            let Some(threshold) = root.next_threshold(question) else { break Ok(()) };
            let on_poll = &mut |meter: &mut Meter| listener.poll(&mut progress, meter);
            let probe = Probe { root: state.clone(), threshold };
            match self.passes.run(search_probe, &probe, &mut meter, on_poll) {
                Ok((bound, best_move)) => root.learn(threshold, bound, best_move),
                Err(halt) => break Err(halt),
            }
            progress.so_far = verdict(&root);
            listener.improved(&mut progress, &mut meter);
        };
        self.last_root = Some(root);
        Ok(Verdict { stopped: meter.stop_reason(end)?, stats: meter.stats(), ..progress.so_far })
    }

    /// What is known of `state` before any search.
    fn recall(&self, state: &G::State, meter: &mut Meter) -> Root {
        let (Shared { rules: game, table, .. }, signature) =
            (&self.passes.shared, signature(state));
        self.last_root.filter(|root| root.signature == signature).unwrap_or_else(|| {
            let bounds = Bounds::of(game.payoff_range(state)).narrowed(table.get(signature));
            Root::new(
                signature,
                game.to_move(state),
                bounds,
                has_narrowing_range(game, state, meter),
            )
        })
    }
}

/// Whether the pay-off range changes within the first few plies of the likeliest line.
fn has_narrowing_range<G: Game>(game: &G, root: &G::State, meter: &mut Meter) -> bool {
    let mut next = |state: &G::State| {
        meter.step().ok()?;
        let child = game.play(state, &game.moves(state).into_iter().next()?);
        game.payoff(&child).is_none().then_some(child)
    };
    let range = game.payoff_range(root);
    std::iter::successors(next(root), next).take(3).any(|state| game.payoff_range(&state) != range)
}

/// A clone has the same game and options, and an empty table.
impl<G: Game + Clone> Clone for Solver<G> {
    fn clone(&self) -> Self {
        Self { passes: self.passes.clone(), last_root: None }
    }
}

impl<G: Game> fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Solver").field("table_size", &self.passes.shared.table.max_bytes()))
            .field("threads", &self.passes.threads())
            .finish_non_exhaustive()
    }
}
