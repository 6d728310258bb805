//! The options of the engine, and what can be changed between its calls.

use super::AlphaBeta;
use super::move_history::HistoryPool;
use super::repetition::repetition_key;
use crate::games::parts::table::Table;
use crate::model::{Game, Heuristic};

impl<G: Game, H: Heuristic<G::State, i32>> AlphaBeta<G, H> {
    /// Looks at most `plies` moves ahead. Without this it deepens until the score is exact or a
    /// limit is reached, which in a game that can go on for ever may be never. In a small game with
    /// cycles, it ends once it is far deeper than the game has positions.
    #[must_use]
    pub fn with_depth(self, plies: u32) -> Self {
        Self { depth: Some(plies), ..self }
    }

    /// Follows [`Game::noisy_moves`] for up to `plies` beyond the depth, so as not to trust an
    /// estimate in the middle of an exchange. The side to move there may settle for the estimate
    /// instead, unless it [is threatened](Game::is_threatened). The default is 0.
    #[must_use]
    pub fn with_quiescence(mut self, plies: u32) -> Self {
        self.passes.shared.config.quiescence = plies;
        self.clear();
        self
    }

    /// Searches what looks hopeless less deeply, and what is forced more. In the same time that
    /// plays far better; the [guide](crate::guide::games) has the hints that help it. The default
    /// is off.
    ///
    /// A depth is then only nominal, and an estimate may be misjudged. But an announced win is
    /// forced, and an exact score is exact, whatever the game's hints say.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{AlphaBeta, Limits};
    ///
    /// let mut bot = AlphaBeta::new(TicTacToe, OpenLines).with_selective_search(true);
    /// let decision = bot.search(&Board::default(), &Limits::none())?;
    /// assert_eq!(decision.to_string(), "0, exact");
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    #[doc(alias = "late move reductions", alias = "aspiration window")]
    #[must_use]
    pub fn with_selective_search(mut self, is_selective: bool) -> Self {
        self.passes.shared.config.is_selective = is_selective;
        self.clear();
        self
    }

    /// Says how far one quiet ply can plausibly move the estimate: in chess, a little less than a
    /// pawn. Near its horizon, the search then drops what could not catch up, with or without
    /// [selective search](Self::with_selective_search), and at the same price. A margin below zero
    /// is an error when the engine is called.
    #[must_use]
    pub fn with_futility_margin(mut self, margin: i32) -> Self {
        self.passes.shared.config.futility_margin = Some(margin);
        self.clear();
        self
    }

    /// Scores a position that comes up for the second time as a draw, since the side that is
    /// content to repeat it once can repeat it for ever. Give the positions that the game has
    /// already been through to [`set_history`](Self::set_history).
    ///
    /// Positions are compared by [`Game::repetition_key`], or else as a whole.
    #[must_use]
    pub fn with_repetition_draws(mut self, is_draw: bool) -> Self {
        self.history = is_draw.then(|| self.history.take().unwrap_or_default());
        self.clear();
        self
    }

    /// Turns on draws by repetition, for a game that is drawn only when a position occurs `times`
    /// times: 3 in chess. So the engine does not take a position for a draw just because it was
    /// played once. One that comes twice within the search, the root included, is still a draw.
    ///
    /// The default is 2. Less is an error when the engine is called.
    #[must_use]
    pub fn with_repetition_limit(self, times: u32) -> Self {
        Self { repetition_limit: times, ..self }.with_repetition_draws(true)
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

    /// [`with_depth`](Self::with_depth) between calls; `None` takes the limit away.
    pub fn set_depth(&mut self, plies: Option<u32>) {
        self.depth = plies;
    }

    /// Names the positions that the game has been through, in place of any named before, and so
    /// turns on [`with_repetition_draws`](Self::with_repetition_draws). The position to be
    /// searched may be the last of them.
    ///
    /// The table stays. What it holds still guides the search, but counts as proof under a new
    /// history only once it has been searched again.
    pub fn set_history<'a>(&mut self, positions: impl IntoIterator<Item = &'a G::State>)
    where
        G::State: 'a,
    {
        self.history =
            Some(positions.into_iter().map(|state| repetition_key(self.game(), state)).collect());
    }

    /// Forgets all that earlier calls found out. The options and the history stay.
    pub fn clear(&mut self) {
        self.passes.shared.table.clear();
        self.passes.shared.config.histories = HistoryPool::default();
        self.last = None;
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
}
