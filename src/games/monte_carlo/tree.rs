//! The tree of a Monte Carlo search.
//!
//! An [`Edge`] is a move with its statistics, and a position's edges lie side by side. The position
//! after a move gets a [`Node`] only when it is expanded or found to be over. Neither holds a
//! state, since a descent plays its way down.
//!
//! A new root is found by its signature, and nothing is moved for it. What is no longer below the
//! root stays until a [`compaction`](super::compaction) pays.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use crate::control::Meter;
use crate::games::parts::chance::Interval;
use crate::model::Player;
use crate::util::{Memory, OutOfMemory, allocated_bytes, estimated_heap_bytes};

pub const DEFAULT_TREE_SIZE: usize = 256 << 20;

/// Edges lie in chunks, each as large as all before it up to this, so that growing copies none.
const MAX_CHUNK_BYTES: usize = 512 << 10;

/// Moves that own memory are dropped a chunk at a time, which a short call has to afford.
const MAX_OWNING_CHUNK_BYTES: usize = 16 << 10;

pub type NodeId = u32;
pub const NO_NODE: NodeId = NodeId::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EdgeId {
    chunk: u32,
    place: u32,
}

impl EdgeId {
    #[inline(always)]
    pub fn sibling(self, offset: usize) -> Self {
        Self { place: self.place + offset as u32, ..self }
    }
}

#[derive(Clone)]
pub struct Edge<Move> {
    pub mv: Move,
    /// The mean of the results through it.
    pub value: f64,
    pub visits: u32,
    /// What speaks for it apart from its own visits: the odds of an outcome, a policy's prior, or
    /// the sum of its RAVE results.
    pub prior: f64,
    /// A number that the selection rule keeps for its own use.
    pub tally: f32,
    pub node: NodeId,
    /// Whether it is proved that no more visits are needed.
    pub is_closed: bool,
}

impl<Move> Edge<Move> {
    #[inline(always)]
    pub fn new(mv: Move, prior: f64) -> Self {
        Self { mv, value: 0.0, visits: 0, prior, tally: 0.0, node: NO_NODE, is_closed: false }
    }

    #[inline(always)]
    pub fn add_result(&mut self, result: f64) {
        self.visits = self.visits.saturating_add(1);
        self.value += (result - self.value) / f64::from(self.visits);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    Of(Player),
    Chance,
    Over,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub turn: Turn,
    pub first: EdgeId,
    pub count: u32,
    /// Where the value under best play is proved to lie.
    pub bounds: Interval,
    /// If that says who wins: within how many plies.
    pub plies: u32,
    /// What a network made of the position itself.
    pub estimate: f64,
    /// The edge that leads here.
    pub edge: EdgeId,
    pub signature: u64,
    pub(super) next_in_bucket: NodeId,
}

impl Node {
    /// The plies of a win that only a pay-off range proves.
    pub const UNSHOWN: u32 = 1 << 30;

    pub fn new(turn: Turn, bounds: Interval, signature: u64) -> Self {
        let plies = if turn == Turn::Over { 0 } else { Self::UNSHOWN };
        let nowhere = EdgeId::default();
        Self {
            turn,
            first: nowhere,
            count: 0,
            bounds,
            plies,
            estimate: 0.0,
            edge: nowhere,
            signature,
            next_in_bucket: NO_NODE,
        }
    }

    /// Whether a child with these bounds can narrow its own.
    #[inline(always)]
    pub fn may_learn_from(&self, child: Interval) -> bool {
        self.turn == Turn::Chance
            || child.is_point()
            || self.bounds.narrowed_by(child) != self.bounds
    }

    pub fn children(&self) -> impl Iterator<Item = EdgeId> + Clone + use<> {
        let first = self.first;
        (0..self.count as usize).map(move |offset| first.sibling(offset))
    }
}

/// The edges and nodes. The tree has two, so that it can copy from one to the other.
pub struct Store<Move> {
    pub chunks: Vec<Vec<Edge<Move>>>,
    pub nodes: Vec<Node>,
}

pub struct SearchTree<Move> {
    pub(super) store: Store<Move>,
    /// Buffers that an earlier compaction emptied. Their edges are dropped when they are used
    /// again.
    pub(super) spare: Store<Move>,
    /// For each few signatures, the latest node. One that does not fit its bucket is from before
    /// the last compaction, so this never has to be cleared.
    buckets: Vec<NodeId>,
    /// The edge that leads to the root. Its move means nothing.
    pub root: EdgeId,
    /// The edges of the next node.
    pub listed: Vec<Edge<Move>>,
    /// The simulations that have gone into the store, whether they are below the root or not.
    pub simulations: u64,
    /// The tree is only a cache, so it has a budget of its own, and stops growing at that.
    pub(super) budget: Memory,
    /// A quarter of that is left for compactions.
    pub(super) growth_limit: usize,
    pub is_full: bool,
}

impl<Move> SearchTree<Move> {
    pub fn new() -> Self {
        let store = || Store { chunks: Vec::new(), nodes: Vec::new() };
        Self {
            store: store(),
            spare: store(),
            buckets: Vec::new(),
            root: EdgeId::default(),
            listed: Vec::new(),
            simulations: 0,
            budget: Memory::new(0),
            growth_limit: 0,
            is_full: false,
        }
    }

    /// Takes up to `tree_size` bytes out of the meter's limit, until [`end_call`](Self::end_call).
    pub fn begin_call(&mut self, tree_size: usize, meter: &mut Meter) {
        // The rest is for the playouts.
        let max_bytes = tree_size.min(meter.memory.available() / 8 * 7);
        if self.budget.used() > max_bytes {
            *self = Self::new();
        }
        let held = std::mem::replace(&mut self.budget, Memory::new(max_bytes)).used();
        self.budget.inherit(held);
        self.growth_limit = max_bytes / 4 * 3;
        self.is_full = false;
        self.listed.clear();
        meter.memory.lend(max_bytes);
    }

    pub fn end_call(&self, meter: &mut Meter) {
        meter.memory.take_back(std::iter::once(&self.budget));
    }

    pub fn node_count(&self) -> usize {
        self.store.nodes.len()
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.store.nodes[id as usize]
    }

    #[inline(always)]
    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.store.nodes[id as usize]
    }

    #[inline(always)]
    pub fn node_after(&self, edge: &Edge<Move>) -> Option<&Node> {
        self.store.nodes.get(edge.node as usize)
    }

    #[inline(always)]
    pub fn edges(&self, node: &Node) -> &[Edge<Move>] {
        &self.store.chunks[node.first.chunk as usize][node.first.place as usize..]
            [..node.count as usize]
    }

    #[inline(always)]
    pub fn edges_mut(&mut self, node: NodeId) -> &mut [Edge<Move>] {
        let Node { first, count, .. } = self.store.nodes[node as usize];
        &mut self.store.chunks[first.chunk as usize][first.place as usize..][..count as usize]
    }

    #[inline(always)]
    pub fn bounds(&self, edge: &Edge<Move>) -> Interval {
        self.node_after(edge).map_or(Interval::ANY, |node| node.bounds)
    }

    /// The mean, within what is proved. `None` if nothing is known.
    #[inline(always)]
    pub fn value(&self, edge: &Edge<Move>) -> Option<f64> {
        let bounds = self.bounds(edge);
        (edge.visits > 0 || bounds.is_point()).then(|| bounds.clamp(edge.value))
    }

    #[inline(always)]
    fn bucket_of(&self, signature: u64) -> usize {
        signature as usize & self.buckets.len().wrapping_sub(1)
    }

    /// The latest of the nodes before `end` that has been put in `bucket`.
    #[inline(always)]
    fn head_of(&self, bucket: usize, end: usize) -> NodeId {
        let is_current = |&&id: &&NodeId| {
            (id as usize) < end && self.bucket_of(self.node(id).signature) == bucket
        };
        self.buckets.get(bucket).filter(is_current).copied().unwrap_or(NO_NODE)
    }

    /// The expanded nodes of the position with this `signature`, the latest first.
    #[inline(always)]
    pub fn nodes_with(&self, signature: u64) -> impl Iterator<Item = NodeId> {
        let some = |id: NodeId| (id != NO_NODE).then_some(id);
        let head = some(self.head_of(self.bucket_of(signature), self.store.nodes.len()));
        std::iter::successors(head, move |&id| some(self.node(id).next_in_bucket))
            .filter(move |&id| self.node(id).signature == signature && self.node(id).count > 0)
    }

    #[inline(always)]
    fn link(&mut self, id: usize) {
        let bucket = self.bucket_of(self.store.nodes[id].signature);
        self.store.nodes[id].next_in_bucket = self.head_of(bucket, id);
        self.buckets[bucket] = id as NodeId;
    }

    pub(super) fn link_all(&mut self) {
        (0..self.store.nodes.len()).for_each(|id| self.link(id));
    }
}

impl<Move: Hash> SearchTree<Move> {
    /// Makes the root a position that the tree does not have. `some_move` is only a filler.
    pub fn plant_root(&mut self, some_move: Move) -> Result<(), OutOfMemory> {
        self.listed.clear();
        self.list(Edge::new(some_move, 1.0))?;
        self.root = self.place_listed(self.growth_limit)?;
        Ok(())
    }

    /// Forgets everything, at no cost, and keeps the buffers.
    pub fn clear(&mut self) {
        self.spare.chunks.extend(self.store.chunks.drain(..).rev());
        self.store.nodes.clear();
        self.simulations = 0;
        self.is_full = false;
    }

    #[inline(always)]
    pub fn list(&mut self, edge: Edge<Move>) -> Result<(), OutOfMemory> {
        self.budget.push(&mut self.listed, edge)
    }

    /// Adds `node`, with the edges that are listed, as the position after `edge` if there is one.
    /// If there is no room, the tree is full.
    #[inline]
    pub fn add_node(&mut self, edge: Option<EdgeId>, node: Node) -> Option<NodeId> {
        let added = self.try_add_node(Node { edge: edge.unwrap_or_default(), ..node }).ok();
        self.listed.clear();
        self.is_full |= added.is_none();
        let id = added?;
        edge.into_iter().for_each(|edge| self[edge].node = id);
        Some(id)
    }

    #[inline(always)]
    fn try_add_node(&mut self, mut node: Node) -> Result<NodeId, OutOfMemory> {
        let id = self.store.nodes.len();
        if id == self.store.nodes.capacity() || id >= 2 * self.buckets.len() {
            self.make_room_for_nodes()?;
        }
        node.count = u32::try_from(self.listed.len()).map_err(|_| OutOfMemory)?;
        if node.count > 0 {
            node.first = self.place_listed(self.growth_limit)?;
        } else {
            // Nobody looks for it, but it should not crowd one bucket.
            node.signature = id as u64;
        }
        self.store.nodes.push(node);
        self.link(id);
        Ok(id as NodeId)
    }

    #[cold]
    fn make_room_for_nodes(&mut self) -> Result<(), OutOfMemory> {
        let count = self.store.nodes.len();
        if count == self.store.nodes.capacity() {
            let room = self.growth_limit.saturating_sub(self.budget.used()) / size_of::<Node>();
            // The edges need several times as much.
            let more = count.max(16).min(room.div_ceil(4));
            if more <= count / 16 || count + more >= NO_NODE as usize {
                return Err(OutOfMemory);
            }
            self.budget.extend_exactly(&mut self.store.nodes, more)?;
        }
        if count >= 2 * self.buckets.len() {
            let length = (4 * self.buckets.len()).max(16);
            let larger = self.budget.allocate(length)?;
            self.budget.free(std::mem::replace(&mut self.buckets, larger));
            self.buckets.resize(length, NO_NODE);
            self.link_all();
        }
        Ok(())
    }

    /// Moves the listed edges into the store, which may take memory up to `limit` for them.
    #[inline(always)]
    pub(super) fn place_listed(&mut self, limit: usize) -> Result<EdgeId, OutOfMemory> {
        let count = self.listed.len();
        if self.store.chunks.last().is_none_or(|chunk| chunk.capacity() - chunk.len() < count) {
            self.add_chunk(count, limit)?;
        }
        let owned = owned_bytes(&self.listed);
        if owned > 0 && self.budget.used() + owned > limit {
            return Err(OutOfMemory);
        }
        self.budget.adopt(owned);
        let number = self.store.chunks.len() - 1;
        let chunk = &mut self.store.chunks[number];
        let first = EdgeId { chunk: number as u32, place: chunk.len() as u32 };
        chunk.append(&mut self.listed);
        Ok(first)
    }

    #[cold]
    fn add_chunk(&mut self, count: usize, limit: usize) -> Result<(), OutOfMemory> {
        while let Some(mut chunk) = self.spare.chunks.pop() {
            self.budget.release(owned_bytes(&chunk));
            chunk.clear();
            if chunk.capacity() >= count {
                self.store.chunks.push(chunk);
                return Ok(());
            }
            self.budget.free(chunk);
        }
        let used = self.budget.used();
        let room = limit.saturating_sub(used);
        let most =
            if std::mem::needs_drop::<Move>() { MAX_OWNING_CHUNK_BYTES } else { MAX_CHUNK_BYTES };
        let length = count.max(used.clamp(512, most).min(room / 2) / size_of::<Edge<Move>>());
        if length.saturating_mul(size_of::<Edge<Move>>()) > room {
            return Err(OutOfMemory);
        }
        self.store.chunks.push(self.budget.allocate(length)?);
        Ok(())
    }

    /// Gives `node` the listed edges in place of its own, for a position whose moves vary.
    pub fn replace_edges(&mut self, node: NodeId) -> Result<(), OutOfMemory> {
        let count = self.listed.len() as u32;
        let first = self.place_listed(self.growth_limit).inspect_err(|_| self.listed.clear())?;
        *self.node_mut(node) = Node { first, count, ..*self.node(node) };
        Ok(())
    }
}

#[inline(always)]
fn owned_bytes<Move: Hash>(edges: &[Edge<Move>]) -> usize {
    edges.iter().map(|edge| allocated_bytes(estimated_heap_bytes(&edge.mv))).sum()
}

impl<Move> Index<EdgeId> for Store<Move> {
    type Output = Edge<Move>;

    #[inline(always)]
    fn index(&self, id: EdgeId) -> &Edge<Move> {
        &self.chunks[id.chunk as usize][id.place as usize]
    }
}

impl<Move> Index<EdgeId> for SearchTree<Move> {
    type Output = Edge<Move>;

    #[inline(always)]
    fn index(&self, id: EdgeId) -> &Edge<Move> {
        &self.store[id]
    }
}

impl<Move> IndexMut<EdgeId> for SearchTree<Move> {
    #[inline(always)]
    fn index_mut(&mut self, id: EdgeId) -> &mut Edge<Move> {
        &mut self.store.chunks[id.chunk as usize][id.place as usize]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_edge_with_a_small_move_takes_32_bytes() {
        assert_eq!(size_of::<super::Edge<u16>>(), 32);
    }
}
