//! The state registry: every node that a search keeps, and all the logic of duplicates.
//!
//! An engine asks it three things: may this child come in ([`admit`](Registry::admit)), keep it
//! ([`insert`](Registry::insert)), and is this open node still the one for its state
//! ([`confirm`](Registry::confirm)). How states are found and compared stays in here.
//!
//! A node never moves and never changes its parent, so a parent's id is below its child's. A
//! cheaper way to a known state is a new node, which supersedes the old one and so *reopens* the
//! state. That keeps the search optimal with an estimate that is admissible but not consistent.

mod table;

pub(crate) use self::table::Table;
use super::findings::Ancestors;
use crate::control::{Halt, Meter};
use crate::model::{Cost, Problem};
use crate::util::platform::prefetch;
use crate::util::{ChunkedVec, HashIndex, Memory, OutOfMemory, Place, Tag, allocated_bytes};

pub type NodeId = u32;

/// Up to this many nodes, looking every child up costs next to nothing.
const NODES_IN_CACHE: NodeId = 1 << 13;
const RECENT: usize = 1 << 15;

#[derive(Clone)]
pub struct Node<S, C> {
    pub state: S,
    /// `INFINITY` once the node is superseded.
    pub g: C,
    /// The root is its own parent.
    pub parent: NodeId,
}

/// Permission to insert a state. It holds until the registry is next changed.
#[derive(Clone, Copy)]
pub struct Admission {
    /// A known node for the state, which the new one will supersede.
    pub dearer: Option<NodeId>,
    /// Just the tag, if the look-up is delayed.
    place: Result<Place, Tag>,
}

pub struct Registry<P: Problem> {
    nodes: ChunkedVec<Node<P::State, P::Cost>>,
    /// The actions of the last so many nodes: of all but the root, or of none. They are kept
    /// apart so that a small action does not pad every node.
    actions: ChunkedVec<P::Action>,
    index: HashIndex,
    /// The latest node for each of a few tags: small enough to stay in the cache.
    recent: Vec<(Tag, NodeId)>,
    /// Nodes from this one on may be missing from `index`.
    delayed_from: NodeId,
}

impl<P: Problem> Registry<P> {
    /// A registry that looks every state up at once.
    pub fn new() -> Self {
        let (nodes, actions, index) = (ChunkedVec::new(), ChunkedVec::new(), HashIndex::new());
        Self { nodes, actions, index, recent: Vec::new(), delayed_from: NodeId::MAX }
    }

    /// A registry with *delayed duplicate detection*, for an engine that confirms each node before
    /// expanding it.
    ///
    /// In a large search a look-up misses the cache. So a small child is only compared with the
    /// `recent` nodes, which finds most duplicates, and the real look-up waits for `confirm`:
    /// many nodes never get there, and for the others it can be started in advance. A large child
    /// is looked up at once, since a duplicate of it would waste more memory.
    pub fn delaying() -> Self {
        let is_small = size_of::<P::State>() <= 32;
        Self { delayed_from: if is_small { NODES_IN_CACHE } else { NodeId::MAX }, ..Self::new() }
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
        ids.map(|id| (u64::from(id), self.action(id), &self.node(id).state))
    }

    pub fn is_superseded(&self, id: NodeId) -> bool {
        self.node(id).g >= P::Cost::INFINITY
    }

    fn is_as_cheap(&self, id: NodeId, g: P::Cost) -> bool {
        self.node(id).g <= g.tie_limit()
    }

    /// `None` for a duplicate: a state that is known at a cost of `g` or less.
    #[inline(always)]
    pub fn admit(
        &mut self,
        (state, g): (&P::State, P::Cost),
        (problem, memory): (&P, &mut Memory),
    ) -> Result<Option<Admission>, OutOfMemory> {
        let (tag, nodes) = (Tag::of(state), &self.nodes);
        let is_match = |id| nodes[id as usize].state == *state;
        let (dearer, place) = if self.next_id() < self.delayed_from || problem.heap_bytes(state) > 0
        {
            let place = self.index.look_up(tag, is_match, memory)?;
            (place.known, Ok(place))
        } else {
            if self.recent.is_empty() {
                self.recent = memory.allocate(RECENT)?;
                self.recent.resize(RECENT, (Tag(0), 0));
            }
            let (its_tag, id) = self.recent[tag.0 as usize % RECENT];
            ((its_tag == tag && is_match(id)).then_some(id), Err(tag))
        };
        Ok(dearer.is_none_or(|id| !self.is_as_cheap(id, g)).then_some(Admission { dearer, place }))
    }

    /// Keeps `node`, if there is memory for it and for what is `also_needed`. If not, nothing has
    /// changed.
    #[inline(always)]
    pub fn insert(
        &mut self,
        (admission, node, action): (Admission, Node<P::State, P::Cost>, Option<P::Action>),
        (problem, memory): (&P, &mut Memory),
        also_needed: impl FnOnce(NodeId, &mut Memory) -> Result<(), OutOfMemory>,
    ) -> Result<NodeId, OutOfMemory> {
        let id = Some(self.next_id()).filter(|&id| id < NodeId::MAX).ok_or(OutOfMemory)?;
        let heap_bytes = allocated_bytes(problem.heap_bytes(&node.state));
        self.nodes.make_room(memory)?;
        self.actions.make_room(memory)?;
        memory.claim(heap_bytes)?;
        also_needed(id, memory).inspect_err(|_| memory.release(heap_bytes))?;

        self.nodes.push(node);
        action.into_iter().for_each(|action| self.actions.push(action));
        self.supersede(admission.dearer);
        match admission.place {
            Ok(place) => self.index.set(place, id),
            Err(tag) => self.recent[tag.0 as usize % RECENT] = (tag, id),
        }
        Ok(id)
    }

    /// Admits and inserts. `None` for a duplicate.
    pub fn insert_if_cheaper(
        &mut self,
        (node, action): (Node<P::State, P::Cost>, Option<P::Action>),
        (problem, memory): (&P, &mut Memory),
    ) -> Result<Option<NodeId>, OutOfMemory> {
        let admitted = self.admit((&node.state, node.g), (problem, memory))?;
        let insert = |at| self.insert((at, node, action), (problem, memory), |_, _| Ok(()));
        admitted.map(insert).transpose()
    }

    /// Whether an open node is the cheapest for its state. Asking again gives the same answer.
    #[inline(always)]
    pub fn confirm(&mut self, id: NodeId, memory: &mut Memory) -> Result<bool, OutOfMemory> {
        if self.is_superseded(id) || id < self.delayed_from {
            return Ok(!self.is_superseded(id));
        }
        let (nodes, Node { state, g, .. }) = (&self.nodes, &self.nodes[id as usize]);
        let is_match = |id| nodes[id as usize].state == *state;
        let place = self.index.look_up(Tag::of(state), is_match, memory)?;
        if let Some(known) = place.known.filter(|&known| self.is_as_cheap(known, *g)) {
            return Ok(known == id);
        }
        self.supersede(place.known);
        self.index.set(place, id);
        Ok(true)
    }

    #[inline(always)]
    fn supersede(&mut self, dearer: Option<NodeId>) {
        if let Some(id) = dearer {
            self.nodes[id as usize].g = P::Cost::INFINITY;
        }
    }

    /// Frees every node, as far as the limits allow. After a halt the registry is fit only to be
    /// cleared again.
    pub fn clear(&mut self, problem: &P, meter: &mut Meter) -> Result<(), Halt> {
        let heap_bytes = |node: &Node<_, _>| allocated_bytes(problem.heap_bytes(&node.state));
        while self.index.free_segment(&mut meter.memory)
            || self.actions.free_chunk(&mut meter.memory, |_| 0)
            || self.nodes.free_chunk(&mut meter.memory, heap_bytes)
        {
            meter.step()?;
        }
        Ok(())
    }

    /// Confirming and expanding a node takes loads that miss the cache, the second found through
    /// the first. This starts the second for a node that comes `soon`, and the first for one `later`.
    #[inline(always)]
    pub fn prefetch(&self, soon: NodeId, later: NodeId) {
        prefetch(self.node(later));
        let soon = self.node(soon);
        prefetch(self.node(soon.parent));
        self.index.prefetch(Tag::of(&soon.state));
    }
}
