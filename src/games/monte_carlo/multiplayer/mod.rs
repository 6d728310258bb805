//! Search for games of many players and with hidden information, as callers see it. One simulation
//! is in [`ismcts`].

mod ismcts;

use std::fmt;

use self::ismcts::{Buffers, Ismcts, Root, add_node, edges_of, player_to_move, view_signature};
use super::playout::Playouts;
use super::scale::Scale;
use super::tree::{DEFAULT_TREE_SIZE, Edge, SearchTree};
use crate::control::{
    Error, Halt, Helpers, Limits, Listener, Meter, Progress, Stats, Threads, require,
};
use crate::games::parts::chance::Interval;
use crate::games::parts::table::signature;
use crate::games::results::{Expectation, Line, MoveValue};
use crate::model::MultiplayerGame;
use crate::util::stack::{size_of_result, with_stack_room};
use crate::util::{OutOfMemory, SeededRng};

/// Monte Carlo tree search over information sets: a bot for card games, for three or more players,
/// and for simultaneous moves. It needs only the rules.
///
/// Each simulation starts from a [`redeal`](MultiplayerGame::redeal), and each player in it goes by
/// their own [`view`](MultiplayerGame::view) and wants their own pay-off high. **It never peeks:**
/// the position that you give is asked only what its mover can see, and to be dealt anew. So the
/// tree is kept only for a call about the same decision; at any other it might tell what another
/// player knew.
///
/// ```
/// use spielbaum::Limits;
/// use spielbaum::multiplayer::{MultiplayerGame, MultiplayerMcts};
///
/// /// Three players take one or two stones in turn. Whoever takes the last one wins.
/// struct Stones;
///
/// impl MultiplayerGame for Stones {
///     type State = (u32, usize); // the stones, and the moves made
///     type Move = u32;
///
///     fn players(&self) -> usize { 3 }
///     fn to_move(&self, &(_, made): &(u32, usize)) -> usize { made % 3 }
///     fn moves(&self, &(left, _): &(u32, usize)) -> impl IntoIterator<Item = u32> { 1..=left.min(2) }
///     fn play(&self, &(left, made): &(u32, usize), taken: &u32) -> (u32, usize) { (left - taken, made + 1) }
///     fn is_over(&self, &(left, _): &(u32, usize)) -> bool { left == 0 }
///     fn payoff(&self, &(_, made): &(u32, usize), player: usize) -> i32 { i32::from((made - 1) % 3 == player) }
/// }
///
/// let expectation = MultiplayerMcts::new(Stones).search(&(2, 0), &Limits::none().with_nodes(100))?;
/// assert_eq!((expectation.best_move(), expectation.value()), (Some(&2), 1.0));
/// # Ok::<(), spielbaum::Error>(())
/// ```
///
/// Values are **from the side of the player to move**, and nothing is claimed as proved.
/// [`Limits::with_nodes`] counts playouts. A memory limit stops only the growth of the tree. A
/// clone has the same options, and an empty tree.
#[doc(alias = "ismcts", alias = "information set", alias = "determinisation", alias = "max-n")]
pub struct MultiplayerMcts<G: MultiplayerGame> {
    config: Config<G>,
    threads: Threads<Config<G>, Worker<G>>,
    /// One for each thread, the caller's first.
    workers: Vec<Worker<G>>,
    seed: u64,
    tree_size: usize,
}

#[derive(Clone)]
struct Config<G> {
    game: G,
    exploration: f64,
    playout_plies: Option<u32>,
}

/// Threads share nothing but the limits: each grows a tree of its own.
struct Worker<G: MultiplayerGame> {
    tree: SearchTree<G::Move>,
    rng: SeededRng,
    /// The [`Job::decision`] that the tree is of.
    decision: Option<u64>,
    depth: u32,
    job: Option<Box<Job<G>>>,
}

struct Job<G: MultiplayerGame> {
    state: G::State,
    root: Root<G::Move>,
    /// A signature of all that the player to move knows.
    decision: u64,
    tree_size: usize,
}

type OnPoll<'a, Move> = &'a mut dyn FnMut(&SearchTree<Move>, u32, &mut Meter);

impl<G: MultiplayerGame> Worker<G> {
    fn run(
        &mut self,
        config: &Config<G>,
        meter: &mut Meter,
        on_poll: OnPoll<'_, G::Move>,
    ) -> Result<(), Halt> {
        let job = self.job.take().ok_or(Halt::Done)?;
        self.tree.begin_call(job.tree_size, meter);
        let end = with_stack_room(ply_bytes(&config.game, &job.state), || {
            self.search(&job, config, meter, on_poll)
        });
        self.tree.end_call(meter);
        end
    }

    fn search(
        &mut self,
        job: &Job<G>,
        config: &Config<G>,
        meter: &mut Meter,
        on_poll: OnPoll<'_, G::Move>,
    ) -> Result<(), Halt> {
        let Self { tree, rng, decision, depth, .. } = self;
        let Job { state, root, .. } = job;
        let has_root = edges_of(tree, root.signature).iter().map(|edge| &edge.mv).eq(&root.moves);
        if decision.replace(job.decision) != Some(job.decision) || !has_root {
            tree.clear();
            add_node(tree, root.signature, &root.moves).ok_or(OutOfMemory)?;
        }
        *depth = 1;
        let mut search = Ismcts {
            game: &config.game,
            root,
            tree,
            rng,
            exploration: config.exploration,
            playouts: Playouts::new(config.playout_plies),
            scales: meter.filled(config.game.players(), |_| Scale::UNKNOWN)?,
            meter,
            depth: 1,
            buffers: Buffers::new(),
        };
        loop {
            if search.meter.expand()? {
                on_poll(search.tree, *depth, search.meter);
            }
            search.simulate(state)?;
            *depth = search.depth;
        }
    }
}

fn ply_bytes<G: MultiplayerGame>(game: &G, state: &G::State) -> usize {
    size_of::<(G::State, G::Move)>() + size_of_result(&|| game.moves(state).into_iter())
}

impl<G: MultiplayerGame> MultiplayerMcts<G> {
    /// An engine for `game`. Pass `&game` to keep it.
    pub fn new(game: G) -> Self {
        let config = Config { game, exploration: 0.7, playout_plies: None };
        Self {
            config,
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

    /// How much it favours moves that it has tried little: the constant of UCB1, for pay-offs that
    /// are scaled to lie one apart at most. The default is 0.7.
    #[must_use]
    pub fn with_exploration(mut self, constant: f64) -> Self {
        self.config.exploration = constant;
        self
    }

    /// Cuts a playout short after so many plies, and counts it as 0 for everyone. The default is
    /// that of [`Mcts`](crate::Mcts::with_playout_plies).
    #[must_use]
    pub fn with_playout_plies(mut self, plies: u32) -> Self {
        self.config.playout_plies = Some(plies);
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
        G: MultiplayerGame<State: Send, Move: Send> + Sync,
    {
        Self { threads: Threads::new(threads), workers: Vec::new(), ..self }
    }

    /// Forgets all that earlier calls found out, and starts again from the seed.
    pub fn clear(&mut self) {
        self.workers.clear();
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.config.game
    }

    /// Judges each move of the player to move, and chooses one. If the game is over there are none,
    /// and the value is 0, since nobody's is meant.
    ///
    /// # Errors
    ///
    /// [`Error::NeedsLimit`] with no limit that could end it; [`Error::InvalidAnswer`] for a
    /// player's number out of range, or a `redeal` that changes the mover, their view or their
    /// moves; [`Error::NoMoves`]; [`Error::BadOdds`]; and [`Error::InvalidOption`], also if chance
    /// is to move.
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
        let Self { config, threads, workers, .. } = self;
        let game = &config.game;
        let constant = config.exploration;
        require((0.0..f64::INFINITY).contains(&constant), "with_exploration", || {
            format!("needs a finite number of 0 or more, not {constant}")
        })?;
        if game.is_over(state) {
            return Ok(unsearched(&[]));
        }
        let mut seeds = SeededRng::new(self.seed);
        workers.resize_with(threads.count(), || Worker {
            tree: SearchTree::new(),
            rng: SeededRng::new(seeds.bits()),
            decision: None,
            depth: 0,
            job: None,
        });
        let root = with_stack_room(ply_bytes(game, state), || {
            let root = root_of(game, state)?;
            // With the same dice, this shows all that the mover knows, and nothing else.
            let decision = signature(&game.redeal(state, &mut SeededRng::new(0)));
            for worker in &mut *workers {
                let tree_size = self.tree_size / threads.count();
                worker.job = Some(Box::new(Job {
                    state: state.clone(),
                    root: root.clone(),
                    decision,
                    tree_size,
                }));
                worker.depth = 0;
            }
            Ok(root)
        })?;
        if !limits.can_end() {
            return Err(Error::NeedsLimit);
        }

        let mut progress = Progress::new(unsearched(&root.moves));
        let (lead, others) = workers.split_at_mut(1);
        let lead = |meter: &mut Meter| {
            lead[0].run(config, meter, &mut |tree, depth, meter| {
                let update =
                    |so_far: &mut _| conclude(&[(edges_of(tree, root.signature), depth)], so_far);
                listener.poll_after(update, &mut progress, meter)
            })
        };
        let help = |config: &_, worker: &mut Worker<G>, meter: &mut _| {
            worker.run(config, meter, &mut |_, _, _| {})
        };
        let end = threads.run(&mut meter, lead, Helpers { shared: config, workers: others, help });
        let stopped = meter.stop_reason(end)?;
        let searched = workers.iter().filter(|worker| worker.depth > 0);
        let trees: Vec<_> =
            searched.map(|worker| (edges_of(&worker.tree, root.signature), worker.depth)).collect();
        conclude(&trees, &mut progress.so_far);
        listener.improved(&mut progress, &mut meter);
        Ok(Expectation { stopped, stats: meter.stats(), ..progress.so_far })
    }

    /// The moves that the calling thread has tried where `state` looks as it does to its mover,
    /// each with its visits and its mean.
    pub(crate) fn tried_moves(
        &self,
        state: &G::State,
    ) -> impl Iterator<Item = (&G::Move, u64, f64)> {
        let signature = view_signature(self.game(), state, self.game().to_move(state));
        let edges = self
            .workers
            .iter()
            .take(1)
            .filter(|lead| lead.depth > 0)
            .flat_map(move |lead| edges_of(&lead.tree, signature));
        edges.filter(|edge| edge.visits > 0).map(|edge| (&edge.mv, edge.visits.into(), edge.value))
    }
}

fn root_of<G: MultiplayerGame>(game: &G, state: &G::State) -> Result<Root<G::Move>, Error> {
    require(!game.is_chance(state), "search", || {
        "was given a position where chance is to move, and so nobody's view is meant; play that move first".to_owned()
    })?;
    let player = player_to_move(game, state)?;
    let moves = Vec::from_iter(game.moves(state));
    if moves.is_empty() {
        return Err(Error::NoMoves { ply: 0 });
    }
    Ok(Root { player, signature: view_signature(game, state, player), moves })
}

fn unsearched<Move: Clone>(moves: &[Move]) -> Expectation<Move> {
    Expectation {
        moves: moves
            .iter()
            .map(|mv| MoveValue { mv: mv.clone(), value: 0.0, visits: 0, is_exact: false })
            .collect(),
        best: (!moves.is_empty()).then_some(0),
        value: 0.0,
        range: (Interval::ANY.lower, Interval::ANY.upper),
        is_exact: false,
        depth: 0,
        stopped: None,
        stats: Stats::default(),
        line: Line::default(),
    }
}

/// Adds up the root's edges in each tree, which come with its depth, and chooses the best of the
/// moves that have had a fair share of the visits. One that is ahead with fewer is only catching
/// up.
fn conclude<Move>(trees: &[(&[Edge<Move>], u32)], found: &mut Expectation<Move>) {
    for (place, mv) in found.moves.iter_mut().enumerate() {
        let edges = trees.iter().map(|(edges, _)| &edges[place]);
        mv.visits = edges.clone().map(|edge| u64::from(edge.visits)).sum();
        mv.value =
            edges.map(|edge| f64::from(edge.visits) / mv.visits.max(1) as f64 * edge.value).sum();
    }
    let most = found.moves.iter().map(|mv| mv.visits).max().unwrap_or(0);
    let rank = |place: usize| (16 * found.moves[place].visits >= most, found.moves[place].value);
    let best = (0..found.moves.len()).fold(0, |a, b| if rank(b) > rank(a) { b } else { a });
    found.best = Some(best);
    found.value = found.moves[best].value;
    found.depth = trees.iter().map(|&(_, depth)| depth).max().unwrap_or(0);
    found.moves.iter_mut().filter(|mv| mv.visits == 0).for_each(|mv| mv.value = found.value);
}

impl<G: MultiplayerGame + Clone> Clone for MultiplayerMcts<G> {
    fn clone(&self) -> Self {
        Self { config: self.config.clone(), workers: Vec::new(), ..*self }
    }
}

impl<G: MultiplayerGame> fmt::Debug for MultiplayerMcts<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("MultiplayerMcts").field("seed", &self.seed))
            .field("exploration", &self.config.exploration)
            .field("playout_plies", &self.config.playout_plies)
            .field("tree_size", &self.tree_size)
            .field("threads", &self.threads.count())
            .finish_non_exhaustive()
    }
}
