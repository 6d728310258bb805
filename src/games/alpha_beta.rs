//! The engine to play with, as callers see it. [`deepening`] chooses the passes, and the
//! recursion that makes each, principal-variation search, is in [`pvs`].

mod deepening;
mod entry;
mod horizon;
mod pass;
mod pvs;
mod value;

use std::fmt;

use self::deepening::Deepening;
use self::pass::{AlphaBetaPasses, Rules};
use super::parts::ply_bytes;
use super::parts::repetition::Repetitions;
use super::parts::table::Table;
use super::{Analysis, Decision};
use crate::control::{Error, Limits, Listener, Meter, Progress, with_stack_room};
use crate::model::{Game, Heuristic};

const DEFAULT_TABLE_SIZE: usize = 64 << 20;

/// The engine to play with: alpha-beta with iterative deepening, a transposition table,
/// principal-variation search and move ordering.
///
/// Stop it at any time, and it has the move of the deepest search that it completed. At a fixed
/// depth, a fresh one gives the score of [`Minimax`](crate::Minimax) in any game whose positions
/// each lie at one depth; otherwise its table may let it see further. It uses no unsound shortcut.
///
/// Keep one engine for a whole game: its table stays right from call to call, also after a stop.
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, Limits, Player};
/// use std::time::Duration;
///
/// let board: Board = "..O.O.XX.".parse()?;
/// let mut bot = AlphaBeta::new(TicTacToe, OpenLines);
/// let decision = bot.search(&board, &Limits::none().with_time(Duration::from_secs(1)))?;
/// assert_eq!(decision.best_move().map(|cell| cell.number()), Some(9));
/// assert_eq!(decision.score().winner(), Some(Player::Max));
/// assert!(decision.is_exact());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A clone has the same game, heuristic, options and history, and an empty table.
#[derive(Clone)]
#[doc(alias = "negamax", alias = "pvs", alias = "negascout", alias = "iterative deepening")]
pub struct AlphaBeta<G: Game, H> {
    passes: AlphaBetaPasses<G, H>,
    depth: Option<u32>,
}

impl<G: Game, H: Heuristic<G::State, i32>> AlphaBeta<G, H> {
    /// An engine for `game`, which asks `heuristic` where it has to stop short of the end.
    pub fn new(game: G, heuristic: H) -> Self {
        let rules = Rules { game, heuristic, quiescence: 0, repetitions: None };
        Self { passes: AlphaBetaPasses::new(rules, DEFAULT_TABLE_SIZE), depth: None }
    }

    /// Looks at most `plies` moves ahead. Without this it deepens until the score is exact or a
    /// limit is reached, which in a game that can go on for ever may be never.
    #[must_use]
    pub fn with_depth(self, plies: u32) -> Self {
        Self { depth: Some(plies), ..self }
    }

    /// Follows [`Game::noisy_moves`] for up to `plies` beyond the depth, so as not to trust an
    /// estimate in the middle of an exchange. The side to move there may always settle for the
    /// estimate instead. The default is 0.
    #[must_use]
    pub fn with_quiescence(mut self, plies: u32) -> Self {
        self.passes.shared.rules.quiescence = plies;
        self.clear();
        self
    }

    /// Scores a position that comes up for the second time as a draw, since the side that is
    /// content to repeat it once can repeat it for ever. Give the positions that the game has
    /// already been through to [`set_history`](Self::set_history).
    ///
    /// A score that rests on a repetition holds only for that way of getting there, so it is kept
    /// out of the table.
    #[must_use]
    pub fn with_repetition_draws(mut self, is_draw: bool) -> Self {
        self.passes.shared.rules.repetitions = is_draw.then(|| {
            self.passes.shared.rules.repetitions.take().unwrap_or(Repetitions::after::<()>([]))
        });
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

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// An exact score is the same as on one thread. The counts, and which of several equally
    /// good moves comes back, vary from run to run.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self
    where
        G: Game<State: Send + Sync, Move: Send + Sync> + Sync,
        H: Sync,
    {
        self.passes.set_threads(threads);
        self
    }

    /// Names the positions that the game has been through, in place of any named before, and so
    /// turns on [`with_repetition_draws`](Self::with_repetition_draws). The position to be
    /// searched may be among them.
    pub fn set_history<'a>(&mut self, positions: impl IntoIterator<Item = &'a G::State>)
    where
        G::State: 'a,
    {
        self.passes.shared.rules.repetitions = Some(Repetitions::after(positions));
    }

    /// Forgets all that earlier calls found out. The options and the history stay.
    pub fn clear(&mut self) {
        self.passes.shared.table.clear();
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.passes.shared.rules.game
    }

    /// Chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`] for a position with no moves and no pay-off.
    pub fn search(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Decision<G::Move>, Error> {
        self.call(state, limits, |call| call.decide(Listener::none()))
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
        mut progress: impl FnMut(&Progress<Decision<G::Move>>),
    ) -> Result<Decision<G::Move>, Error> {
        self.call(state, limits, |call| call.decide(Listener::new(&mut progress)))
    }

    /// Scores every legal move. That takes longer than [`search`](Self::search), which needs to
    /// know of the other moves only that they are no better.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{AlphaBeta, Limits};
    ///
    /// let mut engine = AlphaBeta::new(TicTacToe, OpenLines).with_depth(2);
    /// let analysis = engine.analyse(&Board::default(), &Limits::none())?;
    /// let values: Vec<i32> = analysis.moves().iter().map(|scored| scored.score().value()).collect();
    /// assert_eq!(values, [-1, -2, -1, -2, 1, -2, -1, -2, -1]);
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn analyse(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Analysis<G::Move>, Error> {
        self.call(state, limits, |call| call.analyse(Listener::none()))
    }

    /// [`analyse`](Self::analyse), telling `progress` of each completed depth.
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn analyse_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Analysis<G::Move>>),
    ) -> Result<Analysis<G::Move>, Error> {
        self.call(state, limits, |call| call.analyse(Listener::new(&mut progress)))
    }

    fn call<T>(
        &mut self,
        root: &G::State,
        limits: &Limits,
        question: impl FnOnce(Deepening<'_, G, H>) -> T,
    ) -> T {
        let (Self { passes, depth }, mut meter) = (self, Meter::new(limits));
        passes.shared.table.begin_call(&mut meter);
        passes.shared.table.forget_work();
        let ply_bytes = ply_bytes(&passes.shared.rules.game, root);
        with_stack_room(ply_bytes, || {
            question(Deepening { passes, root, max_depth: *depth, meter })
        })
    }
}

impl<G: Game, H> fmt::Debug for AlphaBeta<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("AlphaBeta").field("depth", &self.depth))
            .field("quiescence", &self.passes.shared.rules.quiescence)
            .field("repetition_draws", &self.passes.shared.rules.repetitions.is_some())
            .field("table_size", &self.passes.shared.table.max_bytes())
            .field("threads", &self.passes.threads())
            .finish_non_exhaustive()
    }
}
