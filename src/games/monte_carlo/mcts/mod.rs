//! Monte Carlo tree search, as callers see it. One simulation is in [`uct`].

mod best_line;
mod rave;
mod uct;
mod worker;

use std::fmt;
use std::sync::Arc;

use self::uct::Config;
use self::worker::{Job, Worker, answer};
use super::tree::{DEFAULT_TREE_SIZE, SearchTree};
use crate::control::{Error, Helpers, Limits, Listener, Meter, Progress, Threads, require};
use crate::games::parts::rules::ply_bytes;
use crate::games::results::{Expectation, WonPositions};
use crate::model::{Game, Heuristic, Zero};
use crate::util::SeededRng;
use crate::util::stack::with_stack_room;

/// Monte Carlo tree search (UCT): judges moves by random games, and so needs only the rules.
///
/// It takes pay-offs of any scale, extra turns and chance. Where it reaches the end of the game it
/// proves bounds on the value, and stops once they meet. Against an opponent it brings a proved win
/// home, and in a game of one player it never loses the best [line](Expectation::line) that it has
/// met. [`Game::random_move`] and [`Game::play_in_place`] make its playouts quicker.
///
/// Keep one engine for a whole game: it finds the new position in its tree, and keeps what is
/// below.
///
/// ```
/// use spielbaum::tictactoe::{Board, TicTacToe};
/// use spielbaum::{Limits, Mcts};
///
/// let board: Board = "X...O...X".parse()?;
/// let expectation = Mcts::new(TicTacToe).search(&board, &Limits::none().with_nodes(10_000))?;
/// assert!(expectation.best_move().is_some_and(|cell| cell.number() % 2 == 0));
/// assert_eq!(expectation.to_string(), "+0.000, exact");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Limits::with_nodes`] and [`Stats::expanded`](crate::Stats::expanded) count playouts. A memory
/// limit stops only the growth of the tree. A clone has the same options, and an empty tree.
#[doc(alias = "uct", alias = "monte carlo")]
pub struct Mcts<G: Game, H = Zero> {
    config: Config<G, H>,
    threads: Threads<Config<G, H>, Worker<G>>,
    /// One for each thread, the caller's first. Each call adds those that are missing.
    workers: Vec<Worker<G>>,
    seed: u64,
    tree_size: usize,
    won: WonPositions,
}

impl<G: Game> Mcts<G> {
    /// An engine for `game`. Pass `&game` to keep it.
    pub fn new(game: G) -> Self {
        Self::with_heuristic(game, Zero)
    }
}

impl<G: Game, H: Heuristic<G::State, f64>> Mcts<G, H> {
    /// An engine whose playouts, where they are [cut short](Self::with_playout_plies), end in what
    /// `heuristic` predicts of the pay-off.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
    /// use spielbaum::{Heuristic, Limits, Mcts};
    ///
    /// let estimate = |board: &Board| f64::from(OpenLines.estimate(board)) / 8.0;
    /// let mut engine = Mcts::with_heuristic(TicTacToe, estimate).with_playout_plies(0);
    /// let expectation = engine.search(&Board::default(), &Limits::none().with_nodes(50))?;
    /// assert_eq!(expectation.best_move().map(|cell| cell.number()), Some(5));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    pub fn with_heuristic(game: G, heuristic: H) -> Self {
        let config = Config {
            game,
            heuristic,
            has_rave: false,
            exploration: None,
            playout_plies: None,
            playout_weights: None,
        };
        Self {
            config,
            won: WonPositions::default(),
            threads: Threads::ONE,
            workers: Vec::new(),
            seed: 0,
            tree_size: DEFAULT_TREE_SIZE,
        }
    }

    /// On one thread, the same seed and the same calls under limits on nodes give the same results.
    /// The default is 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, workers: Vec::new(), ..self }
    }

    /// Also judges a move by the playouts in which it came later (*RAVE*). That is far stronger
    /// where a move is worth much the same whenever it is made, as in Hex or Go, and weaker
    /// elsewhere. Moves are known by their `Hash`. The default is off.
    #[must_use]
    pub fn with_rave(mut self, has_rave: bool) -> Self {
        self.config.has_rave = has_rave;
        self.clear();
        self
    }

    /// How much it favours moves that it has tried little: the constant of UCB1, for results that
    /// are scaled to lie one apart at most. The default is 0.5, and 0.02 with RAVE.
    #[must_use]
    pub fn with_exploration(mut self, constant: f64) -> Self {
        self.config.exploration = Some(constant);
        self
    }

    /// Cuts a playout short after so many plies. Its result is then the
    /// [estimate](Self::with_heuristic), or else 0, clamped to the position's `payoff_range`.
    ///
    /// By default that is after 1,000, or later if the game turns out to end later: now and then a
    /// playout goes on to see.
    #[must_use]
    pub fn with_playout_plies(mut self, plies: u32) -> Self {
        self.config.playout_plies = Some(plies);
        self
    }

    /// Guides the playouts: they draw each move by its `weight`, and no longer all alike. The tree
    /// still tries every move. Where a player is to move, this takes precedence over
    /// [`Game::random_move`]. The closure may own what it needs: write it with `move`.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Game, Limits, Mcts};
    ///
    /// let mut engine = Mcts::new(TicTacToe).with_playout_weights(|game, board, cell| {
    ///     if game.payoff(&game.play(board, cell)).is_some() { 100.0 } else { 1.0 }
    /// });
    /// assert!(engine.search(&Board::default(), &Limits::none().with_nodes(100))?.best_move().is_some());
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    #[must_use]
    pub fn with_playout_weights(
        mut self,
        weight: impl Fn(&G, &G::State, &G::Move) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.config.playout_weights = Some(Arc::new(weight));
        self
    }

    /// Lets the tree grow to at most `bytes`; the default is 256 MiB. The playouts go on when it is
    /// full.
    #[must_use]
    pub fn with_tree_size(self, bytes: usize) -> Self {
        Self { tree_size: bytes, ..self }
    }

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// Each grows a tree of its own, in a share of the memory, and the answer adds them up.
    /// Progress and pictures show that of the calling thread.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self
    where
        G: Game<State: Send, Move: Send> + Sync,
        H: Sync,
    {
        Self { threads: Threads::new(threads), workers: Vec::new(), ..self }
    }

    /// Forgets all that earlier calls found out, and starts again from the seed.
    pub fn clear(&mut self) {
        self.workers.clear();
        self.won = WonPositions::default();
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.config.game
    }

    /// The heuristic, to change it between calls. The engine then forgets all that it has found
    /// out.
    pub fn heuristic_mut(&mut self) -> &mut H {
        self.clear();
        &mut self.config.heuristic
    }

    /// Judges `state` and each of its moves, and chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NeedsLimit`] if only a proof could end the search, and there is none by the time
    /// that the tree is full or 2²⁶ moves are played. Also [`Error::NoMoves`], [`Error::BadOdds`],
    /// [`Error::NanEstimate`], [`Error::HashDiffersFromEq`], [`Error::WrongPayoffRange`] for an
    /// empty range, or an invalid option.
    pub fn search(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Expectation<G::Move>, Error> {
        self.search_with(state, limits, |_| {})
    }

    /// [`search`](Self::search), telling `progress` how it goes.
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
        let mut meter = Meter::new(limits);
        let mut listener = Listener::new(&mut progress);
        let Self { config, threads, workers, won, .. } = self;
        let constant = config.exploration();
        require((0.0..f64::INFINITY).contains(&constant), "with_exploration", || {
            format!("needs a finite number of 0 or more, not {constant}")
        })?;
        let mut seeds = SeededRng::new(self.seed);
        workers.resize_with(threads.count(), || Worker::new(seeds.bits()));
        workers.iter_mut().try_for_each(|worker| {
            worker.depth = 0;
            worker.kept.sample.require_sound()
        })?;
        with_stack_room(ply_bytes(&config.game, state), || {
            let mut progress = Progress::new(Expectation::unsearched(&config.game, state, || {
                config.heuristic.estimate(state)
            })?);
            if progress.moves().is_empty() {
                return Ok(progress.so_far);
            }
            for worker in &mut *workers {
                worker.job = Some(Box::new(Job {
                    root: state.clone(),
                    moves: progress.moves().iter().map(|mv| mv.mv.clone()).collect(),
                    tree_size: self.tree_size / threads.count(),
                    has_limit: limits.can_end(),
                }));
            }
            let (lead, others) = workers.split_at_mut(1);
            let lead = |meter: &mut Meter| {
                lead[0].run(config, meter, &mut |kept, depth, meter| {
                    listener.poll_after(
                        |so_far| answer([(kept, depth)].into_iter(), so_far),
                        &mut progress,
                        meter,
                    )
                })
            };
            let help = |config: &_, worker: &mut Worker<G>, meter: &mut _| {
                worker.run(config, meter, &mut |_, _, _| {})
            };
            let end =
                threads.run(&mut meter, lead, Helpers { shared: config, workers: others, help });

            let stopped = meter.stop_reason(end)?;
            let started = workers.iter().filter(|worker| worker.job.is_none());
            answer(started.map(|worker| (&worker.kept, worker.depth)), &mut progress.so_far);
            won.vary(&config.game, state, &mut progress.so_far);
            listener.improved(&mut progress, &mut meter);
            let stopped = stopped.filter(|_| !progress.so_far.is_exact);
            Ok(Expectation { stopped, stats: meter.stats(), ..progress.so_far })
        })
    }

    /// The calling thread's tree, if the last call came to its root.
    pub(crate) fn tree(&self) -> Option<&SearchTree<G::Move>> {
        self.workers.first().filter(|lead| lead.depth > 0).map(|lead| &lead.kept.tree)
    }
}

impl<G: Game + Clone, H: Clone> Clone for Mcts<G, H> {
    fn clone(&self) -> Self {
        Self {
            config: self.config.clone(),
            workers: Vec::new(),
            won: WonPositions::default(),
            ..*self
        }
    }
}

impl<G: Game, H> fmt::Debug for Mcts<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Mcts").field("seed", &self.seed))
            .field("has_rave", &self.config.has_rave)
            .field("exploration", &self.config.exploration())
            .field("playout_plies", &self.config.playout_plies)
            .field("tree_size", &self.tree_size)
            .field("threads", &self.threads.count())
            .finish_non_exhaustive()
    }
}
