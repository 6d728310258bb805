//! AlphaZero's search: selection by priors, and leaves that are judged a batch at a time.
//!
//! While a leaf waits for its batch, each edge above it counts a *virtual loss* in its tally, which
//! sends the next descents elsewhere.

use std::ops::Range;

use super::leaf::PuctLeaf;
use crate::control::{Error, Halt, Meter, StopReason};
use crate::games::monte_carlo::choice::Movers;
use crate::games::monte_carlo::playout::{Playouts, Policy};
use crate::games::monte_carlo::scale::Scale;
use crate::games::monte_carlo::tree::{Edge, EdgeId, NO_NODE, Node, SearchTree, Turn};
use crate::games::parts::chance::Interval;
use crate::games::parts::sample::StateSample;
use crate::model::{Game, Player, Sided};
use crate::util::{SeededRng, allocated_bytes};

/// In parts of the spread of the values: how much worse than its position an untried move is taken
/// to be (*first-play urgency*), and how much worse than its mean a virtual loss is.
const UNTRIED_PENALTY: f64 = 0.1;
const VIRTUAL_LOSS: f64 = 0.03;

/// A batch goes as it is after so many descents for each of its places.
const DESCENTS_PER_PLACE: usize = 3;

impl<G: Game> Batches<'_, G> {
    /// The algorithm: descend until the batch is full, have `judge` value its leaves, and expand
    /// and back up each.
    pub fn simulate(
        &mut self,
        root: &G::State,
        judge: &mut impl FnMut(&mut [PuctLeaf<G::State, G::Move>]),
    ) -> Result<(), Halt> {
        let mut end = Ok(());
        for _ in 0..DESCENTS_PER_PLACE.saturating_mul(self.batch_size) {
            end = self.descend(root);
            let tree = &self.kept.tree;
            if end.is_err()
                || self.waiting.len() == self.batch_size
                || tree[tree.root].node == NO_NODE
                || tree.is_solved()
            {
                break;
            }
        }
        self.kept.take_back_virtual_losses();
        // The simulations that a limit on nodes has allowed are still made.
        let is_allowed = matches!(end, Ok(()) | Err(Halt::Stopped(StopReason::Nodes)));
        if is_allowed && !self.waiting.is_empty() {
            end = self.meter.step().and_then(|()| self.judge_leaves(judge)).and(end);
        }
        self.waiting.clear();
        self.kept.paths.clear();
        end
    }

    /// Selects a way down to a leaf. If its value is known, that is backed up at once; else it
    /// waits.
    #[inline(always)]
    fn descend(&mut self, root: &G::State) -> Result<(), Halt> {
        let game = self.game;
        let first = self.kept.paths.len();
        let mut state = root.clone();
        let mut edge = self.kept.tree.root;
        loop {
            self.meter.memory.push(&mut self.kept.paths, edge)?;
            let node = match self.kept.tree.node_after(&self.kept.tree[edge]).copied() {
                Some(node) if node.bounds.is_point() => {
                    return self.finish(first, node.bounds.lower);
                }
                Some(node) => node,
                None if game.payoff(&state).is_none()
                    && game.is_chance(&state)
                    && self.expand_chance(first, &state)? =>
                {
                    self.kept.paths.pop();
                    continue;
                }
                None => return self.reach_leaf(first, state),
            };
            let Kept { tree, rng, .. } = &mut *self.kept;
            edge = match node.turn {
                Turn::Of(mover) => {
                    let noise = if edge == tree.root { &self.root_priors[..] } else { &[] };
                    node.first.sibling(select(
                        &tree[edge],
                        tree.edges(&node),
                        noise,
                        mover,
                        self.exploration,
                        self.scale,
                    ))
                }
                _ => tree.draw_outcome(&node, rng),
            };
            self.meter.generate()?;
            game.play_in_place(&mut state, &tree[edge].mv);
        }
    }

    fn expand_chance(&mut self, first: usize, state: &G::State) -> Result<bool, Halt> {
        let Kept { tree, sample, paths, .. } = &mut *self.kept;
        if tree.is_full
            || !tree.list_moves(self.game, state, (paths.len() - first - 1) as u32, self.meter)?
        {
            return Ok(false);
        }
        let signature = sample.signature_of(self.game, state, self.meter)?;
        let node = Node::new(Turn::Chance, Interval::of(self.game, state, self.meter)?, signature);
        Ok(tree.add_node(paths.last().copied(), node).is_some())
    }

    /// For a descent that has left the tree at `state`, by the edges from `first` on.
    #[inline(always)]
    fn reach_leaf(&mut self, first: usize, mut state: G::State) -> Result<(), Halt> {
        let game = self.game;
        let ply = (self.kept.paths.len() - first - 1) as u32;
        let mut edge = self.kept.paths.last().copied();
        loop {
            if let Some(payoff) = game.payoff(&state) {
                edge.into_iter().for_each(|edge| self.kept.tree.add_ending(edge, payoff));
                return self.finish(first, payoff.into());
            } else if !game.is_chance(&state) {
                break;
            }
            // The tree has no room for it.
            let policy = Policy { game, weights: None, rng: &mut self.kept.rng };
            let outcome = Playouts::new(None).draw(policy, &state, ply, self.meter)?;
            game.play_in_place(&mut state, &outcome);
            edge = None;
        }
        let Kept { sample, has_moved, .. } = &mut *self.kept;
        let signature = sample.signature_of(game, &state, self.meter)?;
        let mut node = Node::new(
            Turn::Of(game.to_move(&state)),
            Interval::of(game, &state, self.meter)?,
            signature,
        );
        has_moved.note(node.turn);
        if self.waiting.iter().any(|other| other.node.signature == signature) {
            // Its virtual loss stays, but it is no simulation.
            self.kept.add_virtual_loss(first);
            return Ok(());
        }
        self.fill_leaf(state, ply)?;

        // Another way has led to the same position, and it has been judged.
        let tree = &mut self.kept.tree;
        let leaf = &mut self.leaves[self.waiting.len()];
        let is_twin = |twin: &&Node| {
            twin.turn == node.turn && tree.edges(twin).iter().map(|edge| &edge.mv).eq(&leaf.moves)
        };
        let twin = tree.nodes_with(signature).map(|id| tree.node(id)).find(is_twin).copied();
        if let Some(twin) = twin {
            node.estimate = twin.estimate;
            let priors = tree.edges(&twin).iter().map(|edge| edge.prior as f32);
            leaf.priors.iter_mut().zip(priors).for_each(|(own, known)| *own = known);
            self.count_simulation()?;
            add_leaf(&mut self.kept.tree, edge, node, &mut self.leaves[self.waiting.len()], 1.0);
            self.back_up(first..self.kept.paths.len(), node.estimate);
            self.kept.paths.truncate(first);
            return Ok(());
        }
        self.count_simulation()?;
        let path = first..self.kept.paths.len();
        self.meter.memory.push(&mut self.waiting, Waiting { path, edge, node, total: 0.0 })?;
        if self.waiting.len() < self.batch_size {
            self.kept.add_virtual_loss(first);
        }
        Ok(())
    }

    /// Makes `state` the next leaf of the batch, in the buffers of an earlier one if there is one.
    #[inline(always)]
    fn fill_leaf(&mut self, state: G::State, ply: u32) -> Result<(), Halt> {
        let memory = &mut self.meter.memory;
        if let Some(leaf) = self.leaves.get_mut(self.waiting.len()) {
            leaf.state = state;
        } else {
            memory.claim(allocated_bytes(self.game.heap_bytes(&state)))?;
            memory.push(
                &mut self.leaves,
                PuctLeaf {
                    state,
                    moves: Vec::new(),
                    priors: Vec::new(),
                    value: 0.0,
                    wrong_index: None,
                },
            )?;
        }
        let PuctLeaf { state, moves, priors, value, .. } = &mut self.leaves[self.waiting.len()];
        moves.clear();
        self.game.moves(state).into_iter().try_for_each(|mv| memory.push(moves, mv))?;
        priors.clear();
        memory.reserve(priors, moves.len())?;
        priors.resize(moves.len(), 1.0);
        *value = 0.0;
        // Code that sees a cancel may list too few moves.
        self.meter.step()?;
        if moves.is_empty() { Err(self.meter.fail(Error::NoMoves { ply })) } else { Ok(()) }
    }

    /// Nothing of a batch is used unless all of it is sound.
    #[inline(always)]
    fn judge_leaves(
        &mut self,
        judge: &mut impl FnMut(&mut [PuctLeaf<G::State, G::Move>]),
    ) -> Result<(), Halt> {
        let count = self.waiting.len();
        self.addresses.clear();
        self.addresses.extend(self.leaves[..count].iter().map(|leaf| leaf.priors.as_ptr().addr()));
        judge(&mut self.leaves[..count]);
        if !self
            .leaves
            .iter()
            .zip(&self.addresses)
            .all(|(leaf, &address)| leaf.priors.as_ptr().addr() == address)
        {
            let error = Error::invalid_answer(
                "Puct::new",
                "has a closure that moved the leaves; keep each in its place",
            );
            return Err(self.meter.fail(error));
        }
        for (waiting, leaf) in self.waiting.iter_mut().zip(&self.leaves) {
            waiting.total = leaf.checked_total().map_err(|error| self.meter.fail(error))?;
        }
        for place in 0..count {
            let Waiting { ref path, edge, mut node, total } = self.waiting[place];
            node.estimate = node.bounds.clamp(self.leaves[place].value);
            add_leaf(&mut self.kept.tree, edge, node, &mut self.leaves[place], total);
            self.back_up(path.clone(), node.estimate);
        }
        Ok(())
    }

    /// Ends a descent whose `result` needs no judging.
    fn finish(&mut self, first: usize, result: f64) -> Result<(), Halt> {
        self.count_simulation()?;
        self.back_up(first..self.kept.paths.len(), result);
        self.kept.paths.truncate(first);
        Ok(())
    }

    #[inline(always)]
    fn count_simulation(&mut self) -> Result<(), Halt> {
        self.has_polled |= self.meter.expand()?;
        Ok(())
    }

    #[inline(always)]
    fn back_up(&mut self, path: Range<usize>, result: f64) {
        self.scale.note(result);
        self.depth = self.depth.max(path.len() as u32 - 1);
        self.kept.tree.back_up(&self.kept.paths[path], result);
    }
}

/// Selection by the PUCT rule: the move with the best mean plus a bonus for having a high prior and
/// few visits. At the root, `noisy` priors stand in for its own.
#[inline(always)]
fn select<Move>(
    position: &Edge<Move>,
    moves: &[Edge<Move>],
    noisy: &[f64],
    mover: Player,
    exploration: f64,
    scale: Scale,
) -> usize {
    let sign = 1.0.seen_by(mover);
    let spread = scale.spread();
    let bonus = exploration * spread * f64::from((position.visits as f32 + position.tally).sqrt());
    let untried = sign * position.value - UNTRIED_PENALTY * spread;
    let mut best = 0;
    let mut highest = f64::MIN;
    for (place, edge) in moves.iter().enumerate().filter(|(_, edge)| !edge.is_closed) {
        let mean = if edge.visits > 0 { sign * edge.value } else { untried };
        let prior = noisy.get(place).copied().unwrap_or(edge.prior);
        let pending = f64::from(edge.tally);
        let urgency = mean
            + (bonus * prior - VIRTUAL_LOSS * spread * pending)
                / (1.0 + f64::from(edge.visits) + pending);
        if urgency > highest {
            best = place;
            highest = urgency;
        }
    }
    best
}

/// Expands the position after `edge`, if there is room. Its priors add up to `total`.
#[inline(always)]
fn add_leaf<State, Move: std::hash::Hash>(
    tree: &mut SearchTree<Move>,
    edge: Option<EdgeId>,
    node: Node,
    leaf: &mut PuctLeaf<State, Move>,
    total: f64,
) {
    let (scale, even) =
        if total > 0.0 { (total.recip(), 0.0) } else { (0.0, (leaf.moves.len() as f64).recip()) };
    let mut edges = leaf
        .moves
        .drain(..)
        .zip(&leaf.priors)
        .map(|(mv, &prior)| Edge::new(mv, f64::from(prior) * scale + even));
    if edge.is_some() && !tree.is_full && edges.try_for_each(|edge| tree.list(edge)).is_ok() {
        tree.add_node(edge, node);
    } else {
        tree.listed.clear();
        tree.is_full = true;
    }
}

/// A leaf of the present batch.
struct Waiting {
    /// Its part of [`Kept::paths`].
    path: Range<usize>,
    /// The last of those, unless the leaf lies beyond it.
    edge: Option<EdgeId>,
    node: Node,
    /// The sum of its priors.
    total: f64,
}

/// What the engine keeps from call to call.
pub struct Kept<G: Game> {
    pub tree: SearchTree<G::Move>,
    pub rng: SeededRng,
    pub sample: StateSample<G::State>,
    pub has_moved: Movers,
    /// The edges of the descents of the present batch, one after the other. They are here so that
    /// not even a panic leaves a virtual loss behind.
    paths: Vec<EdgeId>,
}

impl<G: Game> Kept<G> {
    pub fn new(seed: u64) -> Self {
        Self {
            tree: SearchTree::new(),
            rng: SeededRng::new(seed),
            sample: StateSample::new(),
            has_moved: Movers::default(),
            paths: Vec::new(),
        }
    }

    fn add_virtual_loss(&mut self, first: usize) {
        self.paths[first..].iter().for_each(|&edge| self.tree[edge].tally += 1.0);
    }

    #[inline(always)]
    fn take_back_virtual_losses(&mut self) {
        if self.tree[self.tree.root].tally > 0.0 {
            self.paths.iter().for_each(|&edge| self.tree[edge].tally = 0.0);
        }
    }

    pub fn forget_last_batch(&mut self) {
        std::mem::take(&mut self.paths).into_iter().for_each(|edge| self.tree[edge].tally = 0.0);
    }
}

/// One call.
pub struct Batches<'a, G: Game> {
    game: &'a G,
    pub kept: &'a mut Kept<G>,
    pub meter: &'a mut Meter,
    batch_size: usize,
    exploration: f64,
    /// With noise; else none.
    pub root_priors: Vec<f64>,
    pub scale: Scale,
    /// The longest way down the tree.
    pub depth: u32,
    pub has_polled: bool,
    /// The first of these are the batch.
    leaves: Vec<PuctLeaf<G::State, G::Move>>,
    waiting: Vec<Waiting>,
    /// Those of the leaves' buffers, by which they can be told apart afterwards.
    addresses: Vec<usize>,
}

impl<'a, G: Game> Batches<'a, G> {
    pub fn new(
        game: &'a G,
        kept: &'a mut Kept<G>,
        meter: &'a mut Meter,
        batch_size: usize,
        exploration: f64,
    ) -> Self {
        Self {
            game,
            kept,
            meter,
            batch_size,
            exploration,
            root_priors: Vec::new(),
            scale: Scale::UNKNOWN,
            depth: 0,
            has_polled: false,
            leaves: Vec::new(),
            waiting: Vec::new(),
            addresses: Vec::new(),
        }
    }
}
