//! The state registry: every node that a search keeps, and all the logic of duplicates.
//!
//! An engine asks it three things: may this child come in ([`admit`](Registry::admit)), keep it
//! ([`insert`](Registry::insert)), and is this open node still the one for its state
//! ([`confirm`](Registry::confirm)). How states are found and compared stays in here: by their
//! hashes ([`hashing`]), by their numbers ([`direct`]), or by their keys ([`dominance`]).
//!
//! A node never moves and never changes its parent, so a parent's id is below its child's. A
//! cheaper way to a known state is a new node, which supersedes the old one and so *reopens* the
//! state. That keeps the search optimal with an estimate that is admissible but not consistent.

mod chunked_vec;
mod direct;
mod dominance;
mod hash_index;
mod hashing;

pub use self::chunked_vec::ChunkedVec;
use self::direct::{DirectIndex, Known};
pub use self::dominance::covers;
pub use self::hash_index::Tag;
use self::hash_index::{HashIndex, Spot};

use super::incumbent::{Ancestor, Ancestors};
use super::leftovers::{Leftovers, Pile};
use crate::control::{Halt, Meter};
use crate::model::{Cost, Problem};
use crate::paths::report::{Solution, SolutionOf};
use crate::util::{Memory, OutOfMemory, allocated_bytes};

pub type NodeId = u32;
const NONE: NodeId = NodeId::MAX;

/// So many nodes no longer fit the cache.
pub const LARGE: NodeId = 1 << 16;

#[derive(Clone)]
pub struct Node<S, C> {
    pub state: S,
    /// `INFINITY` once the node is superseded.
    pub g: C,
    /// A root is its own parent.
    pub parent: NodeId,
}

/// Permission to insert a state. It holds until the registry is next changed.
#[derive(Clone, Copy)]
pub struct Admission {
    /// A known node for the state, which the new one will supersede.
    pub dearer: Option<NodeId>,
    home: Home,
}

/// Where a new node is to be found.
#[derive(Clone, Copy)]
enum Home {
    Hashed(Spot),
    Recent(usize),
    Indexed(usize),
    Keyed(Spot),
}

pub struct Registry<P: Problem> {
    nodes: ChunkedVec<Node<P::State, P::Cost>>,
    /// The actions of the last so many nodes: of all but the roots, or of none. They are kept
    /// apart so that a small action does not pad every node.
    actions: ChunkedVec<P::Action>,
    index: HashIndex,
    /// For each of a few tags, the latest node's state, `g` and id: small enough to stay in the
    /// cache.
    recent: Vec<(P::State, P::Cost, NodeId)>,
    /// The duplicates that it has found.
    recent_hits: u64,
    /// Nodes from this one on may be missing from `index`.
    delayed_from: NodeId,
    direct: DirectIndex<P::Cost>,
    /// The home of the last state that had an index and no page. Kept here, it slows no other.
    place_without_page: Option<Home>,
    pub uses_keys: bool,
    next_of_key: ChunkedVec<NodeId>,
    /// How many nodes are superseded.
    pub superseded: usize,
}

impl<P: Problem> Registry<P> {
    pub fn new() -> Self {
        Self {
            nodes: ChunkedVec::new(),
            actions: ChunkedVec::new(),
            index: HashIndex::new(),
            recent: Vec::new(),
            recent_hits: 0,
            delayed_from: NONE,
            direct: DirectIndex::new(),
            place_without_page: None,
            uses_keys: true,
            next_of_key: ChunkedVec::new(),
            superseded: 0,
        }
    }

    /// For states that are to be told apart by `Eq`, whatever keys and indices they have.
    pub fn by_hash_alone() -> Self {
        Self { uses_keys: false, direct: DirectIndex::full(), ..Self::new() }
    }

    pub fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub fn node(&self, id: NodeId) -> &Node<P::State, P::Cost> {
        &self.nodes[id as usize]
    }

    /// The action that leads to the node.
    pub fn action(&self, id: NodeId) -> Option<&P::Action> {
        let index = (id as usize + self.actions.len()).checked_sub(self.nodes.len())?;
        Some(&self.actions[index])
    }

    /// The node and all above it.
    #[inline(always)]
    pub fn ancestors(&self, id: NodeId) -> impl Ancestors<'_, P> {
        let parent_of = |&id: &NodeId| Some(self.node(id).parent).filter(|&parent| parent != id);
        let ids = std::iter::successors(Some(id), parent_of);
        ids.map(|id| Ancestor {
            stamp: id.into(),
            action: self.action(id),
            state: &self.node(id).state,
        })
    }

    /// The way from a root to the node.
    pub fn way_to(&self, id: NodeId) -> SolutionOf<P> {
        let mut states: Vec<_> = self.ancestors(id).map(|node| node.state.clone()).collect();
        let mut actions: Vec<_> =
            self.ancestors(id).filter_map(|node| node.action.cloned()).collect();
        states.reverse();
        actions.reverse();
        Solution { actions, states, cost: self.node(id).g }
    }

    pub fn is_superseded(&self, id: NodeId) -> bool {
        self.node(id).g >= P::Cost::INFINITY
    }

    fn is_as_cheap(&self, id: NodeId, g: P::Cost) -> bool {
        self.node(id).g <= g.tie_limit()
    }

    /// The cheapest node for `state`, in a registry that neither delays nor uses keys.
    #[inline]
    pub fn find(&self, problem: &P, state: &P::State) -> Option<NodeId> {
        match problem.state_index(state).and_then(|index| self.direct.get(index)) {
            Some(known) => known,
            None => self.index.get(Tag::of(state), |id| self.node(id).state == *state),
        }
    }

    /// Whether it has `state`, in a registry that does not delay. Of each key it sees only the
    /// newest.
    pub fn has(&self, problem: &P, state: &P::State) -> bool {
        match problem.state_key(state).filter(|_| self.uses_keys) {
            Some(key) => {
                self.index.get(Tag::of(&key), |id| self.node(id).state == *state).is_some()
            }
            None => self.find(problem, state).is_some(),
        }
    }

    /// Whether it has `state` or one that dominates it, once every node has been confirmed.
    pub fn knows(
        &mut self,
        state: &P::State,
        problem: &P,
        memory: &mut Memory,
    ) -> Result<bool, OutOfMemory> {
        match self.uses_keys && problem.state_key(state).is_some() {
            true => Ok(self.admit(state, P::Cost::INFINITY, problem, memory)?.is_none()),
            false => Ok(self.find(problem, state).is_some()),
        }
    }

    /// `None` for a duplicate: a state that is known, or dominated, at a cost of `g` or less.
    #[inline(always)]
    pub fn admit(
        &mut self,
        state: &P::State,
        g: P::Cost,
        problem: &P,
        memory: &mut Memory,
    ) -> Result<Option<Admission>, OutOfMemory> {
        if let Some(key) = problem.state_key(state).filter(|_| self.uses_keys) {
            let place = self.place_if_not_dominated(Tag::of(&key), state, g, problem, memory)?;
            return Ok(place.map(|place| Admission { dearer: None, home: Home::Keyed(place) }));
        }
        let Some(index) = problem.state_index(state) else {
            return self.admit_by_hash(state, g, memory);
        };
        let dearer = match self.direct.compare(index, g) {
            Some(Known::AsCheap) => return Ok(None),
            Some(Known::Dearer(id)) => Some(id),
            Some(Known::Not) => None,
            None if self.direct.add_page(index, self.nodes.len(), memory) => None,
            None => match self.admit_without_page(state.clone(), g, memory)? {
                Some(dearer) => dearer,
                None => return Ok(None),
            },
        };
        Ok(Some(Admission { dearer, home: Home::Indexed(index) }))
    }

    #[cold]
    #[inline(never)]
    fn admit_without_page(
        &mut self,
        state: P::State,
        g: P::Cost,
        memory: &mut Memory,
    ) -> Result<Option<Option<NodeId>>, OutOfMemory> {
        let admission = self.admit_by_hash(&state, g, memory)?;
        self.place_without_page = admission.map(|admission| admission.home);
        Ok(admission.map(|admission| admission.dearer))
    }

    /// Keeps `node`, if there is memory for it and for what is `also_needed`. If not, nothing has
    /// changed.
    #[inline(always)]
    pub fn insert(
        &mut self,
        admission: Admission,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
        problem: &P,
        memory: &mut Memory,
        also_needed: impl FnOnce(NodeId, &mut Memory) -> Result<(), OutOfMemory>,
    ) -> Result<NodeId, OutOfMemory> {
        let id = Some(self.next_id()).filter(|&id| id < NONE).ok_or(OutOfMemory)?;
        let heap_bytes = allocated_bytes(problem.heap_bytes(&node.state));
        self.nodes.make_room(memory)?;
        self.actions.make_room(memory)?;
        memory.claim(heap_bytes)?;
        also_needed(id, memory).inspect_err(|_| memory.release(heap_bytes))?;

        let g = node.g;
        if let Home::Recent(slot) = admission.home {
            self.note_recent(slot, &node, id);
        }
        self.nodes.push(node);
        action.into_iter().for_each(|action| self.actions.push(action));
        self.supersede(admission.dearer);
        match admission.home {
            Home::Hashed(place) => self.index.set(place, id),
            Home::Recent(_) => {}
            Home::Indexed(index) => {
                if !self.direct.set(index, id, g)
                    && let Some(Home::Hashed(place)) = self.place_without_page
                {
                    self.index.set(place, id);
                }
            }
            Home::Keyed(place) => self.join_pareto_set(place, id, problem),
        }
        Ok(id)
    }

    /// Admits and inserts. `None` for a duplicate.
    pub fn insert_if_cheaper(
        &mut self,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
        problem: &P,
        memory: &mut Memory,
    ) -> Result<Option<NodeId>, OutOfMemory> {
        let admitted = self.admit(&node.state, node.g, problem, memory)?;
        let insert = |at| self.insert(at, node, action, problem, memory, |_, _| Ok(()));
        admitted.map(insert).transpose()
    }

    #[inline(always)]
    fn supersede(&mut self, dearer: Option<NodeId>) {
        if let Some(id) = dearer {
            self.nodes[id as usize].g = P::Cost::INFINITY;
            self.superseded += 1;
        }
    }

    /// Whether a call with this `memory` had better clear it than begin a new one: that takes no
    /// time to speak of, and its buffers take little of the memory.
    pub fn is_worth_reusing(&self, memory: &Memory) -> bool {
        let has_drops = std::mem::needs_drop::<(P::State, P::Action)>();
        (!has_drops || self.nodes.len() <= Leftovers::<Self>::FEW_ITEMS)
            && self.kept_bytes() <= Leftovers::<Self>::FEW_BYTES.min(memory.available() / 4)
    }

    /// What is left after [`clear`](Self::clear), for a new call to count.
    pub fn kept_bytes(&self) -> usize {
        self.nodes.bytes()
            + self.actions.bytes()
            + self.next_of_key.bytes()
            + self.direct.bytes()
            + self.index.bytes()
    }

    /// Drops every node, as far as the limits allow. After a halt the registry is fit only to be
    /// cleared again.
    pub fn clear(&mut self, problem: &P, meter: &mut Meter) -> Result<(), Halt> {
        self.direct.clear();
        self.delayed_from = NONE;
        self.recent = Vec::new();
        self.recent_hits = 0;

        let heap_bytes = |node: &Node<_, _>| allocated_bytes(problem.heap_bytes(&node.state));
        while self.index.empty_segment(&mut meter.memory) {
            meter.step()?;
        }
        while self.actions.empty_chunk(&mut meter.memory, |_| 0)
            || self.next_of_key.empty_chunk(&mut meter.memory, |_| 0)
            || self.nodes.empty_chunk(&mut meter.memory, heap_bytes)
        {
            meter.step()?;
        }
        self.superseded = 0;
        Ok(())
    }
}

impl<P: Problem> Pile for Registry<P> {
    fn len(&self) -> usize {
        self.nodes.len()
    }

    fn shrink(&mut self, count: usize) {
        self.nodes.shrink(count);
        self.actions.shrink(count);
        self.next_of_key.shrink(count);
    }

    fn free_buffer(&mut self) -> bool {
        self.index.free_segment(&mut Memory::new(0))
            || self.direct.free_page()
            || self.nodes.free_chunk()
            || self.actions.free_chunk()
            || self.next_of_key.free_chunk()
    }
}
