//! The exact solver. A [`call`] narrows the range of the pay-off by one [`null_window`] search at a
//! time, and [`root`] chooses what each of them asks.

mod bounds;
mod call;
mod children;
mod null_window;
mod root;
mod table_use;

use std::fmt;

use self::call::{Call, SolverPasses};
use self::root::{Question, Root};
use crate::control::{Error, Limits, Listener, Meter, Progress};
use crate::games::parts::passes::Passes;
use crate::games::parts::rules::ply_bytes;
use crate::games::parts::table::{Table, signature};
use crate::games::results::{Payoffs, Variation, Verdict};
use crate::model::Game;
use crate::util::stack::with_stack_room;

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
    passes: SolverPasses<G>,
    last_root: Option<Root>,
    /// The signature of the position that the last call was about.
    last_asked: Option<u64>,
}

impl<G: Game> Solver<G> {
    /// A solver for `game`. Pass `&game` to keep it.
    pub fn new(game: G) -> Self {
        Self { passes: Passes::new(game, DEFAULT_TABLE_SIZE), last_root: None, last_asked: None }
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
        &self.passes.shared.config
    }

    /// Finds the pay-off that best play reaches from `state`.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`], [`Error::EndlessGame`], [`Error::WrongPayoffRange`],
    /// [`Error::HashDiffersFromEq`] and [`Error::ChancePosition`].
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
        self.call(state, limits, &mut progress, |call| call.narrow(Question::Payoff(None), state))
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
        self.call(state, limits, &mut progress, |call| call.narrow(Question::Outcome, state))
    }

    /// [`solve`](Self::solve), beginning at `guess`. A good one, such as the pay-off of the move
    /// before or the score of a short search, can halve the work. A poor one costs only time.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Limits, Solver};
    ///
    /// let board: Board = "XO.......".parse()?;
    /// assert_eq!(Solver::new(TicTacToe).solve_near(&board, 1, &Limits::none())?.payoff(), Some(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    #[doc(alias = "first guess", alias = "mtd(f)")]
    pub fn solve_near(
        &mut self,
        state: &G::State,
        guess: i32,
        limits: &Limits,
    ) -> Result<Verdict<G::Move>, Error> {
        self.solve_near_with(state, guess, limits, |_| {})
    }

    /// [`solve_near`](Self::solve_near), telling `progress` each time that the range narrows.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_near_with(
        &mut self,
        state: &G::State,
        guess: i32,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Verdict<G::Move>, Error> {
        self.call(state, limits, &mut progress, |call| {
            call.narrow(Question::Payoff(Some(guess)), state)
        })
    }

    /// Finds the pay-off, and a line of best play to the end of the game.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Limits, Solver};
    ///
    /// let variation = Solver::new(TicTacToe).solve_line(&Board::default(), &Limits::none())?;
    /// assert_eq!((variation.verdict().payoff(), variation.line().len()), (Some(0), 9));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    #[doc(alias = "principal variation")]
    pub fn solve_line(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Variation<G::Move>, Error> {
        self.solve_line_with(state, limits, |_| {})
    }

    /// [`solve_line`](Self::solve_line), telling `progress` of each position on the line in turn.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_line_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Variation<G::Move>, Error> {
        self.call(state, limits, &mut progress, |call| call.follow_line(state))
    }

    /// Finds the pay-off of every legal move.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Limits, Solver};
    ///
    /// let payoffs = Solver::new(TicTacToe).analyse(&"X........".parse()?, &Limits::none())?;
    /// assert_eq!(payoffs.best_move().map(|cell| cell.number()), Some(5));
    /// let draws = payoffs.moves().iter().filter(|(_, payoff)| *payoff == 0);
    /// assert_eq!(draws.map(|(cell, _)| cell.number()).collect::<Vec<_>>(), [5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn analyse(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Payoffs<G::Move>, Error> {
        self.analyse_with(state, limits, |_| {})
    }

    /// [`analyse`](Self::analyse), telling `progress` of the position after each move in turn.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn analyse_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Payoffs<G::Move>, Error> {
        self.call(state, limits, &mut progress, |call| call.solve_each_move(state))
    }

    fn call<'a, T>(
        &'a mut self,
        state: &G::State,
        limits: &Limits,
        progress: &'a mut impl FnMut(&Progress<Verdict<G::Move>>),
        question: impl FnOnce(&mut Call<'a, G>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { passes, last_root, last_asked } = self;
        passes.sample.require_sound()?;
        let mut meter = Meter::new(limits);
        let asked = signature(state);
        passes.shared.table.begin_call(last_asked.replace(asked) == Some(asked), &mut meter);
        let ply_bytes = ply_bytes(&passes.shared.config, state);
        let mut call = Call { passes, last_root, meter, listener: Listener::new(progress) };
        with_stack_room(ply_bytes, || question(&mut call))
    }
}

/// A clone has the same game and options, and an empty table.
impl<G: Game + Clone> Clone for Solver<G> {
    fn clone(&self) -> Self {
        Self { passes: self.passes.emptied(), last_root: None, last_asked: None }
    }
}

impl<G: Game> fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Solver").field("table_size", &self.passes.shared.table.max_bytes()))
            .field("threads", &self.passes.threads())
            .finish_non_exhaustive()
    }
}
