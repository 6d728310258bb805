//! The state registry: every node that a search keeps, and all the logic of duplicates.
//!
//! An engine asks it three things: may this child come in ([`admit`](Registry::admit)), keep it
//! ([`insert`](Registry::insert)), and is this open node still the one for its state
//! ([`confirm`](Registry::confirm)). How states are found and compared stays in here.
//!
//! A node never moves and never changes its parent, so a parent's id is below its child's. A
//! cheaper way to a known state is a new node, which supersedes the old one and so *reopens* the
//! state. That keeps the search optimal with an estimate that is admissible but not consistent.

mod recent;
mod table;

use self::recent::Recent;
pub(crate) use self::table::Table;
use super::tracing::Ancestors;
use crate::control::{Halt, Meter};
use crate::model::{Cost, Problem};
use crate::util::platform::prefetch;
use crate::util::{ChunkedVec, HashIndex, Memory, OutOfMemory, Place, Tag, allocated_bytes};

pub(crate) type NodeId = u32;

/// Up to this many nodes, looking every child up costs next to nothing.
const NODES_IN_CACHE: NodeId = 1 << 13;

#[derive(Clone)]
pub(crate) struct Node<S, C> {
    pub(crate) state: S,
    /// `INFINITY` once the node is superseded.
    pub(crate) g: C,
    /// The root is its own parent.
    pub(crate) parent: NodeId,
}

/// Leave for a state to be inserted. It holds until the registry is next changed.
#[derive(Clone, Copy)]
pub(crate) enum Admission {
    Indexed(Place),
    /// To be looked up when it is confirmed; with a dearer node for its state, if one is known.
    Delayed(Tag, Option<NodeId>),
}

impl Admission {
    /// Whether a dearer node for the state is known.
    pub(crate) fn supersedes(self) -> bool {
        matches!(self, Self::Indexed(Place { known: Some(_), .. }) | Self::Delayed(_, Some(_)))
    }
}

pub(crate) struct Registry<P: Problem> {
    nodes: ChunkedVec<Node<P::State, P::Cost>>,
    /// The actions of the last so many nodes: of all but the root, or of none. They are kept
    /// apart so that a small action does not pad every node.
    actions: ChunkedVec<P::Action>,
    index: HashIndex,
    recent: Recent,
    /// Nodes from this one on may be missing from `index`.
    delayed_from: NodeId,
}

impl<P: Problem> Registry<P> {
    /// A registry that looks every state up at once.
    pub(crate) fn new() -> Self {
        let (nodes, actions, index) = (ChunkedVec::new(), ChunkedVec::new(), HashIndex::new());
        Self { nodes, actions, index, recent: Recent::new(), delayed_from: NodeId::MAX }
    }

    /// A registry with *delayed duplicate detection*, for an engine that confirms each node before
    /// expanding it.
    ///
    /// In a large search a look-up misses the cache. So a small child is only compared with the
    /// [`Recent`] nodes, which finds most duplicates, and the real look-up waits for `confirm`:
    /// many nodes never get there, and for the others it can be started in advance. A large child
    /// is looked up at once, since a duplicate of it would waste more memory.
    pub(crate) fn delaying() -> Self {
        let is_small = size_of::<P::State>() <= 32;
        Self { delayed_from: if is_small { NODES_IN_CACHE } else { NodeId::MAX }, ..Self::new() }
    }

    #[inline(always)]
    pub(crate) fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    #[inline(always)]
    pub(crate) fn node(&self, id: NodeId) -> &Node<P::State, P::Cost> {
        &self.nodes[id as usize]
    }

    /// The action that leads to the node.
    pub(crate) fn action(&self, id: NodeId) -> Option<&P::Action> {
        let index = (id as usize + self.actions.len()).checked_sub(self.nodes.len())?;
        Some(&self.actions[index])
    }

    /// The node and all above it.
    #[inline(always)]
    pub(crate) fn ancestors(&self, id: NodeId) -> impl Ancestors<'_, P> {
        let parent_of = |&id: &NodeId| Some(self.node(id).parent).filter(|&parent| parent != id);
        let ids = std::iter::successors(Some(id), parent_of);
        ids.map(|id| (u64::from(id), self.action(id), &self.node(id).state))
    }

    #[inline(always)]
    pub(crate) fn is_superseded(&self, id: NodeId) -> bool {
        self.node(id).g >= P::Cost::INFINITY
    }

    #[inline(always)]
    fn is_as_cheap(&self, id: NodeId, g: P::Cost) -> bool {
        self.node(id).g <= g.tie_limit()
    }

    /// `None` for a duplicate: a state that is known at a cost of `g` or less.
    #[inline(always)]
    pub(crate) fn admit(
        &mut self,
        problem: &P,
        (state, g): (&P::State, P::Cost),
        memory: &mut Memory,
    ) -> Result<Option<Admission>, OutOfMemory> {
        let (tag, nodes) = (Tag::of(state), &self.nodes);
        let is_match = |id| nodes[id as usize].state == *state;
        let (known, admission) =
            if self.next_id() < self.delayed_from || problem.heap_bytes(state) > 0 {
                let place = self.index.look_up(tag, is_match, memory)?;
                (place.known, Admission::Indexed(place))
            } else {
                let known = self.recent.look_up(tag, memory)?.filter(|&id| is_match(id));
                (known, Admission::Delayed(tag, known))
            };
        Ok(known.is_none_or(|id| !self.is_as_cheap(id, g)).then_some(admission))
    }

    /// Makes sure that the next [`insert`](Self::insert), of `state`, needs no memory, and then
    /// runs `also_needed`. If either fails, nothing has changed.
    #[inline(always)]
    pub(crate) fn make_room(
        &mut self,
        (problem, state): (&P, &P::State),
        memory: &mut Memory,
        also_needed: impl FnOnce(&mut Memory) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        if self.next_id() == NodeId::MAX {
            return Err(OutOfMemory);
        }
        self.nodes.make_room(memory)?;
        self.actions.make_room(memory)?;
        let heap_bytes = allocated_bytes(problem.heap_bytes(state));
        memory.claim(heap_bytes)?;
        also_needed(memory).inspect_err(|_| memory.release(heap_bytes))
    }

    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        admission: Admission,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
    ) -> NodeId {
        let id = self.next_id();
        self.nodes.push(node);
        if let Some(action) = action {
            self.actions.push(action);
        }
        match admission {
            Admission::Indexed(place) => self.put_in_index(place, id),
            Admission::Delayed(tag, dearer) => {
                self.recent.insert(tag, id);
                self.supersede(dearer);
            }
        }
        id
    }

    /// All three steps in one. `None` for a duplicate.
    pub(crate) fn insert_if_cheaper(
        &mut self,
        problem: &P,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
        memory: &mut Memory,
    ) -> Result<Option<NodeId>, OutOfMemory> {
        let Some(admission) = self.admit(problem, (&node.state, node.g), memory)? else {
            return Ok(None);
        };
        self.make_room((problem, &node.state), memory, |_| Ok(()))?;
        Ok(Some(self.insert(admission, node, action)))
    }

    /// Whether an open node is the cheapest for its state. Asking again gives the same answer.
    #[inline(always)]
    pub(crate) fn confirm(&mut self, id: NodeId, memory: &mut Memory) -> Result<bool, OutOfMemory> {
        if self.is_superseded(id) || id < self.delayed_from {
            return Ok(!self.is_superseded(id));
        }
        let (nodes, Node { state, g, .. }) = (&self.nodes, &self.nodes[id as usize]);
        let is_match = |id| nodes[id as usize].state == *state;
        let place = self.index.look_up(Tag::of(state), is_match, memory)?;
        if let Some(known) = place.known.filter(|&known| self.is_as_cheap(known, *g)) {
            return Ok(known == id);
        }
        self.put_in_index(place, id);
        Ok(true)
    }

    #[inline(always)]
    fn put_in_index(&mut self, place: Place, id: NodeId) {
        self.supersede(place.known);
        self.index.set(place, id);
    }

    #[inline(always)]
    fn supersede(&mut self, dearer: Option<NodeId>) {
        if let Some(id) = dearer {
            self.nodes[id as usize].g = P::Cost::INFINITY;
        }
    }

    /// Frees every node, as far as the limits allow. After a halt the registry is fit only to be
    /// cleared again.
    pub(crate) fn clear(&mut self, problem: &P, meter: &mut Meter) -> Result<(), Halt> {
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
    pub(crate) fn prefetch(&self, soon: NodeId, later: NodeId) {
        prefetch(self.node(later));
        let soon = self.node(soon);
        prefetch(self.node(soon.parent));
        self.index.prefetch(Tag::of(&soon.state));
    }
}
