//! Search with a policy and a value, as callers see it. The algorithm is in [`batch`].

mod batch;
mod leaf;
mod noise;

use std::fmt;

use self::batch::{Batches, Kept};
pub use self::leaf::PuctLeaf;
use super::choice::{Stance, conclude};
use super::playout::MAX_PLIES_WITHOUT_LIMIT;
use super::proofs::turn_in;
use super::tree::{DEFAULT_TREE_SIZE, Edge, SearchTree, Turn};
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress, require};
use crate::games::parts::rules::ply_bytes;
use crate::games::parts::table::signature;
use crate::games::results::{Expectation, WonPositions};
use crate::model::Game;
use crate::util::OutOfMemory;
use crate::util::stack::with_stack_room;

/// AlphaZero's search: a tree that is guided by *priors* for the moves and a *value* for each
/// position, as a neural network gives them, and makes no playouts.
///
/// Your closure gets from one [leaf](PuctLeaf) up to a whole [batch](Self::with_batch_size), all
/// different. It is not asked again about a position that the tree holds. Like
/// [`Mcts`](crate::Mcts), the engine takes extra turns, chance and values of any scale, proves wins
/// and losses, and keeps its subtree from move to move: [`clear`](Self::clear) it when the network
/// has changed.
///
/// ```
/// use spielbaum::tictactoe::{Board, Cell, OpenLines, TicTacToe};
/// use spielbaum::{Heuristic, Limits, Puct, PuctLeaf};
///
/// let network = |leaves: &mut [PuctLeaf<Board, Cell>]| {
///     for leaf in leaves {
///         leaf.set_value(f64::from(OpenLines.estimate(leaf.state())) / 8.0);
///         for index in 0..leaf.moves().len() {
///             leaf.set_prior(index, if leaf.moves()[index].number() % 2 == 1 { 2.0 } else { 1.0 });
///         }
///     }
/// };
/// let mut engine = Puct::new(TicTacToe, network).with_batch_size(4);
/// let expectation = engine.search(&"X........".parse()?, &Limits::none().with_nodes(400))?;
/// assert_eq!(expectation.best_move().map(|cell| cell.number()), Some(5));
/// println!("to learn from: {:?}", expectation.policy());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Limits::with_nodes`] counts simulations. A memory limit stops only the growth of the tree. A
/// clone has the same options, and an empty tree.
#[doc(alias = "alphazero", alias = "neural network")]
pub struct Puct<G: Game, F> {
    game: G,
    judge: F,
    options: Options,
    kept: Kept<G>,
    /// Whether the tree's root is expanded, and is the position of the last call.
    has_root: bool,
    won: WonPositions,
}

#[derive(Clone, Copy, Debug)]
struct Options {
    batch_size: usize,
    exploration: f64,
    noise_alpha: f64,
    noise_share: f64,
    seed: u64,
    tree_size: usize,
}

impl Options {
    fn validate(self) -> Result<(), Error> {
        let Self { batch_size, exploration, noise_alpha: alpha, noise_share: share, .. } = self;
        require(batch_size > 0, "with_batch_size", || "needs 1 or more, not 0".to_owned())?;
        require((0.0..f64::INFINITY).contains(&exploration), "with_exploration", || {
            format!("needs a finite number of 0 or more, not {exploration}")
        })?;
        require(
            alpha > 0.0 && alpha.is_finite() && (0.0..=1.0).contains(&share),
            "with_root_noise",
            || {
                format!(
                    "needs a finite alpha above 0 and a share from 0 to 1, not {alpha} and {share}"
                )
            },
        )
    }
}

impl<G: Game, F: FnMut(&mut [PuctLeaf<G::State, G::Move>])> Puct<G, F> {
    /// An engine for `game`, which has `judge` set the value and the priors of each leaf.
    pub fn new(game: G, judge: F) -> Self {
        let options = Options {
            batch_size: 1,
            exploration: 0.75,
            noise_alpha: 1.0,
            noise_share: 0.0,
            seed: 0,
            tree_size: DEFAULT_TREE_SIZE,
        };
        Self {
            game,
            judge,
            options,
            kept: Kept::new(0),
            has_root: false,
            won: WonPositions::default(),
        }
    }

    /// Gives the closure up to so many leaves at once; the default is 1. A network judges a batch
    /// far faster than its leaves one by one, but each is then chosen with less knowledge. Keep it
    /// well below the simulations of a call. 0 is an error when the engine is called.
    #[must_use]
    pub fn with_batch_size(mut self, leaves: usize) -> Self {
        self.options.batch_size = leaves;
        self
    }

    /// Makes Dirichlet noise this `share` of the root's priors, anew in each call, so that
    /// self-play explores. AlphaZero has a share of 0.25, and an `alpha` of about 10 over the
    /// number of moves. The default is none.
    #[must_use]
    pub fn with_root_noise(mut self, alpha: f64, share: f64) -> Self {
        self.options.noise_alpha = alpha;
        self.options.noise_share = share;
        self
    }

    /// How much it goes by the priors and not by the values: the constant of the PUCT rule, for
    /// values that are scaled to lie one apart at most. The default is 0.75.
    #[must_use]
    pub fn with_exploration(mut self, constant: f64) -> Self {
        self.options.exploration = constant;
        self
    }

    /// Seeds the noise and the dice. The default is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self.kept = Kept::new(seed);
        self
    }

    /// Lets the tree grow to at most `bytes`; the default is 256 MiB. The simulations go on when it
    /// is full.
    #[must_use]
    pub fn with_tree_size(mut self, bytes: usize) -> Self {
        self.options.tree_size = bytes;
        self
    }

    /// Forgets all that earlier calls found out, and starts again from the seed.
    pub fn clear(&mut self) {
        let mut tree = std::mem::replace(&mut self.kept, Kept::new(self.options.seed)).tree;
        // The next game will need as much again.
        tree.clear();
        self.kept.tree = tree;
        self.has_root = false;
        self.won = WonPositions::default();
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Judges `state` and each of its moves, and chooses a move.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidAnswer`] for a NaN, a negative weight or an index out of range, which leaves
    /// the tree as it was before that batch; and those of [`Mcts::search`](crate::Mcts::search).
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
        self.options.validate()?;
        self.kept.sample.require_sound()?;
        self.kept.forget_last_batch();
        self.has_root = false;
        with_stack_room(ply_bytes(&self.game, state), || {
            let mut progress = Progress::new(Expectation::unsearched(&self.game, state, || 0.0)?);
            if progress.moves().is_empty() {
                return Ok(progress.so_far);
            }
            self.kept.tree.begin_call(self.options.tree_size, &mut meter);
            let end = self.grow(state, limits.can_end(), &mut progress, &mut listener, &mut meter);
            self.kept.tree.end_call(&mut meter);
            let stopped = meter.stop_reason(end)?;
            if self.has_root {
                answer(&self.kept, &mut progress.so_far);
            }
            self.won.vary(&self.game, state, &mut progress.so_far);
            listener.improved(&mut progress, &mut meter);
            let stopped = stopped.filter(|_| !progress.so_far.is_exact);
            Ok(Expectation { stopped, stats: meter.stats(), ..progress.so_far })
        })
    }

    /// Simulates until the root is solved or a limit is reached.
    fn grow(
        &mut self,
        root: &G::State,
        has_limit: bool,
        progress: &mut Progress<Expectation<G::Move>>,
        listener: &mut Listener<Expectation<G::Move>>,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let Self { game, judge, options, kept, has_root, .. } = self;
        let moves: Vec<_> = progress.moves().iter().map(|mv| mv.mv.clone()).collect();
        kept.tree.move_root(signature(root), turn_in(game, root), &moves)?;
        let mut search = Batches::new(game, kept, meter, options.batch_size, options.exploration);
        let root_node = |tree: &SearchTree<_>| tree.node_after(&tree[tree.root]).copied();
        if root_node(&search.kept.tree).is_none() {
            let end = search.simulate(root, judge);
            *has_root = root_node(&search.kept.tree).is_some();
            end?;
        }
        let Kept { tree, rng, .. } = &mut *search.kept;
        let node = root_node(tree).ok_or(OutOfMemory)?;
        *has_root = true;
        progress.so_far.depth = 1;
        tree.prepare_root(game, root, search.meter)?;
        if options.noise_share > 0.0 && node.turn != Turn::Chance {
            let noise = noise::dirichlet(options.noise_alpha, moves.len(), rng);
            let mixed = |(edge, noise): (&Edge<_>, f64)| {
                edge.prior + options.noise_share * (noise - edge.prior)
            };
            search.root_priors = tree.edges(&node).iter().zip(noise).map(mixed).collect();
        }
        while !search.kept.tree.is_solved() {
            let is_hopeless =
                search.kept.tree.is_full || search.meter.generated() > MAX_PLIES_WITHOUT_LIMIT;
            if !has_limit
                && is_hopeless
                && search.meter.expanded() > search.kept.tree.simulations / 4
            {
                return Err(search.meter.fail(Error::NeedsLimit));
            }
            let end = search.simulate(root, judge);
            progress.so_far.depth = search.depth.max(1);
            end?;
            search.kept.tree.tidy(search.meter.expanded(), search.meter)?;
            if std::mem::take(&mut search.has_polled) {
                listener.poll_after(|so_far| answer(search.kept, so_far), progress, search.meter);
            }
        }
        Ok(())
    }

    /// The tree, if the last call came to its root.
    pub(crate) fn tree(&self) -> Option<&SearchTree<G::Move>> {
        self.has_root.then_some(&self.kept.tree)
    }
}

fn answer<G: Game>(kept: &Kept<G>, found: &mut Expectation<G::Move>) {
    conclude(&[&kept.tree], Stance { has_rival: kept.has_moved.both(), has_priors: true }, found);
}

impl<G: Game + Clone, F: Clone> Clone for Puct<G, F> {
    fn clone(&self) -> Self {
        let game = self.game.clone();
        let judge = self.judge.clone();
        let kept = Kept::new(self.options.seed);
        Self {
            game,
            judge,
            options: self.options,
            kept,
            has_root: false,
            won: WonPositions::default(),
        }
    }
}

impl<G: Game, F> fmt::Debug for Puct<G, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Puct").field("options", &self.options).finish_non_exhaustive()
    }
}
