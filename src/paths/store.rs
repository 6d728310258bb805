//! Every node that a search keeps, with the cheapest known node for each state.
//!
//! A node never moves and never changes its parent, so a parent's id is below its child's. A
//! cheaper way to a known state is a new node, which supersedes the old one.

use super::chunks::Chunks;
use super::index::{Index, Place, Tag};
use crate::control::{Halt, Memory, Meter, allocated_bytes};
use crate::{Cost, Problem, StopReason};

pub(super) type NodeId = u32;

#[derive(Clone)]
pub(super) struct Node<S, C> {
    pub(super) state: S,
    /// `INFINITY` once the node is superseded.
    pub(super) so_far: C,
    /// The start is its own parent.
    pub(super) parent: NodeId,
}

pub(super) struct Store<P: Problem> {
    nodes: Chunks<Node<P::State, P::Cost>>,
    /// The actions of the last so many nodes: of all but the start, or of none. They are kept
    /// apart so that a small action does not pad every node.
    actions: Chunks<P::Action>,
    index: Index,
}

impl<P: Problem> Store<P> {
    pub(super) const fn new() -> Self {
        Self { nodes: Chunks::new(), actions: Chunks::new(), index: Index::new() }
    }

    /// The id that the next node will get.
    #[inline]
    pub(super) fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    #[inline(always)]
    pub(super) fn node(&self, id: NodeId) -> &Node<P::State, P::Cost> {
        &self.nodes[id as usize]
    }

    /// The action that leads to the node.
    pub(super) fn action(&self, id: NodeId) -> Option<&P::Action> {
        let index = (id as usize + self.actions.len()).checked_sub(self.nodes.len())?;
        Some(&self.actions[index])
    }

    #[inline]
    pub(super) fn is_superseded(&self, id: NodeId) -> bool {
        self.node(id).so_far >= P::Cost::INFINITY
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, tag: Tag) {
        self.index.prefetch(tag);
    }

    /// The place for `state`, unless it is already known at a cost of `so_far` or less.
    #[inline(always)]
    pub(super) fn place_if_cheaper(
        &mut self,
        (state, tag): (&P::State, Tag),
        so_far: P::Cost,
        memory: &mut Memory,
    ) -> Result<Option<Place>, Halt> {
        let nodes = &self.nodes;
        let place = self.index.look_up(tag, |id| nodes[id as usize].state == *state, memory)?;
        let is_duplicate = place.known.is_some_and(|id| self.node(id).so_far <= so_far.tie_limit());
        Ok((!is_duplicate).then_some(place))
    }

    /// Makes a node the one for its state, unless another is as cheap. For nodes that were pushed
    /// without being [`register`](Self::register)ed.
    #[inline(always)]
    pub(super) fn register_if_cheapest(
        &mut self,
        id: NodeId,
        memory: &mut Memory,
    ) -> Result<bool, Halt> {
        let nodes = &self.nodes;
        let Node { state, so_far, .. } = &nodes[id as usize];
        let place =
            self.index.look_up(Tag::of(state), |id| nodes[id as usize].state == *state, memory)?;
        match place.known {
            Some(known) if self.node(known).so_far <= so_far.tie_limit() => Ok(known == id),
            _ => {
                self.register(place, id);
                Ok(true)
            }
        }
    }

    #[inline(always)]
    pub(super) fn register(&mut self, place: Place, id: NodeId) {
        if let Some(dearer) = place.known {
            self.supersede(dearer);
        }
        self.index.set(place, id);
    }

    #[inline(always)]
    pub(super) fn supersede(&mut self, id: NodeId) {
        self.nodes[id as usize].so_far = P::Cost::INFINITY;
    }

    /// Makes sure that the next [`push`](Self::push) needs no memory.
    #[inline(always)]
    pub(super) fn make_room(&mut self, memory: &mut Memory) -> Result<(), Halt> {
        if self.next_id() == NodeId::MAX {
            return Err(Halt::Stopped(StopReason::Memory));
        }
        self.nodes.make_room(memory)?;
        self.actions.make_room(memory)
    }

    #[inline(always)]
    pub(super) fn push(
        &mut self,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
    ) -> NodeId {
        let id = self.next_id();
        self.nodes.push(node);
        if let Some(action) = action {
            self.actions.push(action);
        }
        id
    }

    /// Pushes and registers `node`, unless its state is already known at no more cost.
    pub(super) fn insert_if_cheaper(
        &mut self,
        problem: &P,
        node: Node<P::State, P::Cost>,
        action: Option<P::Action>,
        memory: &mut Memory,
    ) -> Result<Option<NodeId>, Halt> {
        let tagged = (&node.state, Tag::of(&node.state));
        let Some(place) = self.place_if_cheaper(tagged, node.so_far, memory)? else {
            return Ok(None);
        };
        self.make_room(memory)?;
        memory.claim(allocated_bytes(problem.heap_bytes(&node.state)))?;
        let id = self.push(node, action);
        self.register(place, id);
        Ok(Some(id))
    }

    /// Frees every node, as far as the limits allow. After a halt the store is fit only to be
    /// cleared again.
    pub(super) fn clear(&mut self, problem: &P, meter: &mut Meter<'_>) -> Result<(), Halt> {
        self.index.clear(meter)?;
        self.actions.clear(meter, |_| 0)?;
        self.nodes.clear(meter, |node| allocated_bytes(problem.heap_bytes(&node.state)))
    }

    /// Like [`clear`](Self::clear), for what an earlier call left: nothing of it stays, so that
    /// each call counts its memory from zero.
    pub(super) fn discard(&mut self, problem: &P, meter: &mut Meter<'_>) -> Result<(), Halt> {
        self.clear(problem, meter)?;
        *self = Self::new();
        Ok(())
    }
}
