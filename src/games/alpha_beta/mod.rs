//! The engine to play with, as callers see it. [`deepening`] chooses the passes, and the
//! recursion that makes each, principal-variation search, is in [`pvs`].

mod analyse;
mod decide;
mod deepening;
mod entry;
mod move_history;
mod move_picker;
mod options;
mod pass;
mod pvs;
mod quiescence;
mod recall;
mod repetition;
mod selective;
mod value;

use std::fmt;

use self::decide::Thinking;
use self::deepening::Deepening;
use self::move_history::HistoryPool;
use self::pass::{AlphaBetaPasses, Config};
use self::repetition::{drawn_keys, repetition_key};
use crate::control::{Error, Limits, Listener, Meter, Progress, require};
use crate::games::parts::passes::Shared;
use crate::games::parts::rules::ply_bytes;
use crate::games::results::{Analysis, Decision};
use crate::model::{Game, Heuristic};
use crate::util::stack::with_stack_room;

const DEFAULT_TABLE_SIZE: usize = 64 << 20;

/// The engine to play with: alpha-beta with iterative deepening, a transposition table,
/// principal-variation search and move ordering.
///
/// Stop it at any time, and it has the best move so far; [`resume`](Self::resume) goes on. At a
/// fixed depth, a fresh one gives the score of [`Minimax`](crate::Minimax) in any game whose
/// positions each lie at one depth; otherwise its table may let it see further. For a stronger
/// player, turn on [selective search](Self::with_selective_search).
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
#[doc(alias = "negamax", alias = "pvs", alias = "negascout", alias = "iterative deepening")]
pub struct AlphaBeta<G: Game, H> {
    passes: AlphaBetaPasses<G, H>,
    depth: Option<u32>,
    /// The repetition keys of the positions that were played, if repetitions are draws.
    history: Option<Vec<u64>>,
    repetition_limit: u32,
    /// Boxed, so that an engine is small whatever the size of a position.
    last: Option<Box<Thinking<G>>>,
}

impl<G: Game, H: Heuristic<G::State, i32>> AlphaBeta<G, H> {
    /// An engine for `game`, which asks `heuristic` where it has to stop short of the end.
    pub fn new(game: G, heuristic: H) -> Self {
        let config = Config {
            game,
            heuristic,
            quiescence: 0,
            is_selective: false,
            futility_margin: None,
            drawn: None,
            epoch: 0,
            histories: HistoryPool::default(),
        };
        let passes = AlphaBetaPasses::new(config, DEFAULT_TABLE_SIZE);
        Self { passes, depth: None, history: None, repetition_limit: 2, last: None }
    }

    /// Chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`] for a position with no moves and no pay-off, [`Error::ChancePosition`],
    /// [`Error::HashDiffersFromEq`], or an invalid option.
    pub fn search(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Decision<G::Move>, Error> {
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
        mut progress: impl FnMut(&Progress<Decision<G::Move>>),
    ) -> Result<Decision<G::Move>, Error> {
        self.call(state, limits, |call, last| call.decide(None, last, Listener::new(&mut progress)))
    }

    /// Carries on the last [`search`](Self::search) where it was stopped, with the depth and the
    /// history that it began with, so that a bot can think a little in each frame.
    ///
    /// The answer is never shallower than the one before, and its statistics are this call's. What
    /// was finished is found again in the table, so slices of some thousand nodes add only about a
    /// tenth to the work, and slices of a few hundred up to a half.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{AlphaBeta, Limits};
    ///
    /// let (mut bot, one_frame) = (AlphaBeta::new(TicTacToe, OpenLines), Limits::none().with_nodes(200));
    /// let mut decision = bot.search(&Board::default(), &one_frame)?;
    /// while decision.stopped().is_some() {
    ///     decision = bot.resume(&one_frame)?;
    /// }
    /// assert_eq!(decision.to_string(), "0, exact");
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NothingToResume`] unless the last call chose a move and was stopped, and those of
    /// [`search`](Self::search).
    pub fn resume(&mut self, limits: &Limits) -> Result<Decision<G::Move>, Error> {
        self.resume_with(limits, |_| {})
    }

    /// [`resume`](Self::resume), telling `progress` of each completed depth.
    ///
    /// # Errors
    ///
    /// Those of [`resume`](Self::resume).
    pub fn resume_with(
        &mut self,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Decision<G::Move>>),
    ) -> Result<Decision<G::Move>, Error> {
        let mut meter = Meter::with_hard_time_only(limits);
        let Self { passes, last, .. } = self;
        let root =
            &last.as_ref().filter(|last| last.can_resume).ok_or(Error::NothingToResume)?.root;
        with_stack_room(ply_bytes(&passes.shared.config.game, root), || {
            let thinking = last.take().ok_or(Error::NothingToResume)?;
            passes.shared.table.begin_call(true, &mut meter);
            let root = &thinking.root.clone();
            let mut call = Deepening { passes, root, max_depth: thinking.max_depth, limits, meter };
            call.think(*thinking, last, Listener::new(&mut progress))
        })
    }

    /// [`search`](Self::search), choosing only among `moves`.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{AlphaBeta, Game, Limits, Player};
    ///
    /// let board: Board = "X........".parse()?;
    /// let mut moves = TicTacToe.legal_moves(&board);
    /// moves.retain(|cell| cell.number() != 5);
    /// let decision = AlphaBeta::new(TicTacToe, OpenLines).search_among(&board, &moves, &Limits::none())?;
    /// assert_eq!(decision.score().winner(), Some(Player::Max));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if the game is not over and `moves` is empty or has an illegal
    /// move, and those of [`search`](Self::search).
    #[doc(alias = "searchmoves")]
    pub fn search_among(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        limits: &Limits,
    ) -> Result<Decision<G::Move>, Error> {
        self.search_among_with(state, moves, limits, |_| {})
    }

    /// [`search_among`](Self::search_among), telling `progress` of each completed depth.
    ///
    /// # Errors
    ///
    /// Those of [`search_among`](Self::search_among).
    pub fn search_among_with(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Decision<G::Move>>),
    ) -> Result<Decision<G::Move>, Error> {
        self.call(state, limits, |call, last| {
            call.decide(Some(moves), last, Listener::new(&mut progress))
        })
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
        self.analyse_with(state, limits, |_| {})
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
        self.call(state, limits, |call, _| call.analyse(None, None, Listener::new(&mut progress)))
    }

    /// Scores the `count` best moves, and gives them best first. For a few, that costs far less
    /// than [`analyse`](Self::analyse). It chooses among `moves`, or among all if that is `None`.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{AlphaBeta, Limits};
    ///
    /// let mut engine = AlphaBeta::new(TicTacToe, OpenLines).with_depth(2);
    /// let analysis = engine.analyse_best(&Board::default(), 2, None, &Limits::none())?;
    /// let values: Vec<i32> = analysis.moves().iter().map(|scored| scored.score().value()).collect();
    /// assert_eq!(values, [1, -1]);
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if `count` is 0, and those of [`search_among`](Self::search_among).
    #[doc(alias = "multipv")]
    pub fn analyse_best(
        &mut self,
        state: &G::State,
        count: usize,
        moves: Option<&[G::Move]>,
        limits: &Limits,
    ) -> Result<Analysis<G::Move>, Error> {
        self.analyse_best_with(state, count, moves, limits, |_| {})
    }

    /// [`analyse_best`](Self::analyse_best), telling `progress` of each completed depth.
    ///
    /// # Errors
    ///
    /// Those of [`analyse_best`](Self::analyse_best).
    pub fn analyse_best_with(
        &mut self,
        state: &G::State,
        count: usize,
        moves: Option<&[G::Move]>,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Analysis<G::Move>>),
    ) -> Result<Analysis<G::Move>, Error> {
        require(count >= 1, "analyse_best", || "needs a count of 1 or more, not 0".to_owned())?;
        self.call(state, limits, |call, _| {
            call.analyse(moves, Some(count), Listener::new(&mut progress))
        })
    }

    fn call<T>(
        &mut self,
        root: &G::State,
        limits: &Limits,
        question: impl FnOnce(
            &mut Deepening<'_, G, H>,
            &mut Option<Box<Thinking<G>>>,
        ) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut meter = Meter::with_hard_time_only(limits);
        let limit = self.repetition_limit;
        let margin = self.passes.shared.config.futility_margin.unwrap_or(0);
        require(limit >= 2, "with_repetition_limit", || format!("needs 2 or more, not {limit}"))?;
        require(margin >= 0, "with_futility_margin", || format!("needs 0 or more, not {margin}"))?;
        self.passes.sample.require_sound()?;
        self.note_history(root);
        let was_stopped = self
            .last
            .as_mut()
            .is_some_and(|last| std::mem::take(&mut last.can_resume) && last.root == *root);
        self.passes.shared.table.begin_call(was_stopped, &mut meter);
        let ply_bytes = ply_bytes(self.game(), root);
        let mut call =
            Deepening { passes: &mut self.passes, root, max_depth: self.depth, limits, meter };
        with_stack_room(ply_bytes, || question(&mut call, &mut self.last))
    }

    /// Begins a new epoch if other positions are now draws. Every line passes the root, so that is
    /// one of them, whether the history ends in it or not.
    fn note_history(&mut self, root: &G::State) {
        let drawn = self.history.as_ref().map(|history| {
            let root = repetition_key(self.game(), root);
            let mut keys = drawn_keys(history, self.repetition_limit);
            keys.retain(|&key| key != root);
            keys.push(root);
            keys
        });
        let Shared { config, table, .. } = &mut self.passes.shared;
        if drawn != config.drawn {
            config.drawn = drawn;
            config.epoch = config.epoch.wrapping_add(1);
            if config.epoch == 0 {
                table.clear();
            }
        }
    }
}

impl<G: Game + Clone, H: Clone> Clone for AlphaBeta<G, H> {
    fn clone(&self) -> Self {
        Self { passes: self.passes.emptied(), history: self.history.clone(), last: None, ..*self }
    }
}

impl<G: Game, H> fmt::Debug for AlphaBeta<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("AlphaBeta").field("depth", &self.depth))
            .field("quiescence", &self.passes.shared.config.quiescence)
            .field("is_selective", &self.passes.shared.config.is_selective)
            .field("futility_margin", &self.passes.shared.config.futility_margin)
            .field("repetition_limit", &self.history.as_ref().map(|_| self.repetition_limit))
            .field("table_size", &self.passes.shared.table.max_bytes())
            .field("threads", &self.passes.threads())
            .finish_non_exhaustive()
    }
}
