//! Monte Carlo tree search, as callers see it. One simulation is in [`uct`].

mod rave;
mod tree;
mod uct;
mod worker;

use std::fmt;

pub(crate) use self::tree::SearchTree;
use self::worker::{Job, Worker, conclude};
use super::Expectation;
use super::parts::ply_bytes;
use crate::control::{Error, Limits, Listener, Meter, Progress, Threads, require, with_stack_room};
use crate::model::{Game, Heuristic, Zero};
use crate::util::Random;

const DEFAULT_TREE_SIZE: usize = 256 << 20;

/// Monte Carlo tree search (UCT): judges moves by random games, and so needs only the rules.
///
/// It takes pay-offs of any scale, extra turns and chance. Where it reaches the end of the game it
/// proves bounds on the value, and stops once they meet. Against an opponent, it plays nothing that
/// could be worse than a win in one.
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
    rules: Rules<G, H>,
    threads: Threads<Rules<G, H>, Worker<G>>,
    /// One for each thread, the caller's first. Each call adds those that are missing.
    workers: Vec<Worker<G>>,
    seed: u64,
    tree_size: usize,
}

/// All that decides how a simulation goes.
#[derive(Clone)]
pub(super) struct Rules<G: Game, H> {
    game: G,
    heuristic: H,
    has_rave: bool,
    exploration: Option<f64>,
    playout_plies: u32,
    playout_weights: Option<fn(&G, &G::State, &G::Move) -> f64>,
}

impl<G: Game, H> Rules<G, H> {
    fn exploration(&self) -> f64 {
        self.exploration.unwrap_or(if self.has_rave { 0.05 } else { 0.5 })
    }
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
        let rules = Rules {
            game,
            heuristic,
            has_rave: false,
            exploration: None,
            playout_plies: 1000,
            playout_weights: None,
        };
        Self {
            rules,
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
        self.rules.has_rave = has_rave;
        self
    }

    /// How much it favours moves that it has tried little: the constant of UCB1, for results that
    /// are scaled to lie one apart at most. The default is 0.5, and 0.05 with RAVE.
    #[must_use]
    pub fn with_exploration(mut self, constant: f64) -> Self {
        self.rules.exploration = Some(constant);
        self
    }

    /// Cuts a playout short after so many plies; the default is 1,000. Its result is then the
    /// [estimate](Self::with_heuristic), or else 0, clamped to the position's `payoff_range`.
    #[must_use]
    pub fn with_playout_plies(mut self, plies: u32) -> Self {
        self.rules.playout_plies = plies;
        self
    }

    /// Guides the playouts: they draw each move by its `weight`, and no longer all alike. The tree
    /// still tries every move.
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
    pub fn with_playout_weights(mut self, weight: fn(&G, &G::State, &G::Move) -> f64) -> Self {
        self.rules.playout_weights = Some(weight);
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
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.rules.game
    }

    /// Judges `state` and each of its moves, and chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::NeedsLimit`] if only a proof could end the search, and there is none by the time
    /// that the tree is full or 2²⁶ moves are played. Also [`Error::NoMoves`], [`Error::BadOdds`],
    /// [`Error::NanEstimate`], [`Error::WrongPayoffRange`] for an empty range, or an invalid
    /// option.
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
        let (mut meter, mut listener) = (Meter::new(limits), Listener::new(&mut progress));
        let (rules, threads, workers) = (&self.rules, &self.threads, &mut self.workers);
        let constant = rules.exploration();
        require((0.0..f64::INFINITY).contains(&constant), "with_exploration", || {
            format!("needs a finite number of 0 or more, not {constant}")
        })?;
        let unsearched =
            || Expectation::unsearched(&rules.game, state, || rules.heuristic.estimate(state));
        let mut progress =
            Progress::new(with_stack_room(ply_bytes(&rules.game, state), unsearched)?);
        let Some(some_move) = progress.so_far.moves.first().map(|first| first.mv.clone()) else {
            return Ok(progress.so_far);
        };

        let mut seeds = Random::new(self.seed);
        workers.resize_with(threads.count(), || Worker::new(seeds.bits()));
        let (tree_size, has_limit) = (self.tree_size / threads.count(), limits.can_end());
        for worker in &mut *workers {
            worker.job = Some(Job {
                root: state.clone(),
                some_move: some_move.clone(),
                tree_size,
                has_limit,
            });
        }
        let (lead, helpers) = workers.split_at_mut(1);
        let lead = |meter: &mut Meter| {
            lead[0].run(rules, meter, &mut |view, meter| {
                listener.poll_after(|so_far| conclude(&[view], so_far), &mut progress, meter)
            })
        };
        let end = threads.run(
            (&mut meter, lead),
            (rules, helpers, |rules, worker, meter| worker.run(rules, meter, &mut |_, _| {})),
        );

        let stopped = meter.stop_reason(end)?;
        conclude(
            &Vec::from_iter(workers.iter().filter(|worker| worker.job.is_none()).map(Worker::view)),
            &mut progress.so_far,
        );
        listener.improved(&mut progress, &mut meter);
        let stopped = stopped.filter(|_| !progress.so_far.is_exact);
        Ok(Expectation { stopped, stats: meter.stats(), ..progress.so_far })
    }

    /// The calling thread's tree, if it is that of `state`.
    pub(crate) fn tree_of(&self, state: &G::State) -> Option<&SearchTree<G>> {
        self.workers
            .first()
            .map(|worker| &worker.tree)
            .filter(|tree| tree.root.as_ref() == Some(state))
    }
}

impl<G: Game + Clone, H: Clone> Clone for Mcts<G, H> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), workers: Vec::new(), ..*self }
    }
}

impl<G: Game, H> fmt::Debug for Mcts<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Mcts").field("seed", &self.seed))
            .field("has_rave", &self.rules.has_rave)
            .field("exploration", &self.rules.exploration())
            .field("playout_plies", &self.rules.playout_plies)
            .field("tree_size", &self.tree_size)
            .field("threads", &self.threads.count())
            .finish_non_exhaustive()
    }
}
