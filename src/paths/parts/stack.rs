//! The depth-first stack: the open nodes, the next on top.
//!
//! It lies on the heap, so depth cannot overflow the thread's stack, a halt has nothing to unwind,
//! and a subtree is handed to another thread by taking its root off.

use std::cmp::Ordering;

use super::lesser;
use super::search::Search;
use crate::control::Halt;
use crate::model::{Cost, Problem};

pub(crate) struct OpenNode<P: Problem> {
    pub(crate) state: P::State,
    pub(crate) action: Option<P::Action>,
    pub(crate) g: P::Cost,
    pub(crate) h: P::Cost,
    /// The steps from the start. They never fall from the bottom of the stack to its top.
    pub(crate) depth: u32,
    /// No node from here to the bottom of the stack has a lower `f`.
    pub(crate) lowest_f: P::Cost,
}

impl<P: Problem> OpenNode<P> {
    pub(crate) fn root(state: P::State, h: P::Cost) -> Self {
        Self { state, action: None, g: P::Cost::ZERO, h, depth: 0, lowest_f: P::Cost::ZERO }
    }

    #[inline(always)]
    pub(crate) fn child(
        step: (P::State, P::Action),
        (g, h): (P::Cost, P::Cost),
        depth: usize,
    ) -> Self {
        Self { action: Some(step.1), g, depth: depth as u32, ..Self::root(step.0, h) }
    }

    #[inline(always)]
    pub(crate) fn f(&self) -> P::Cost {
        self.g.checked_add(self.h).unwrap_or(P::Cost::INFINITY)
    }
}

pub(crate) struct Stack<P: Problem>(Vec<OpenNode<P>>);

impl<P: Problem> Stack<P> {
    pub(crate) const fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(crate) fn push<H>(
        &mut self,
        node: OpenNode<P>,
        search: &mut Search<'_, P, H>,
    ) -> Result<(), Halt> {
        search.meter.memory.claim(search.heap_bytes(&node.state))?;
        Ok(search.meter.memory.push(&mut self.0, node)?)
    }

    #[inline(always)]
    pub(crate) fn pop<H>(&mut self, search: &mut Search<'_, P, H>) -> Option<OpenNode<P>> {
        self.0.pop().inspect(|node| search.meter.memory.release(search.heap_bytes(&node.state)))
    }

    /// Makes the nodes from `first` on come off in the order in which they were pushed.
    #[inline(always)]
    pub(crate) fn keep_order(&mut self, first: usize) {
        self.0[first..].reverse();
    }

    /// Makes the nodes from `first` on come off by their `f`, and then by their `h`.
    #[inline(always)]
    pub(crate) fn sort_best_first(&mut self, first: usize) {
        let key = |node: &OpenNode<P>| (node.f(), node.h);
        self.keep_order(first);
        self.0[first..]
            .sort_unstable_by(|a, b| key(b).partial_cmp(&key(a)).unwrap_or(Ordering::Equal));
        self.note_lowest_f(first);
    }

    #[inline(always)]
    pub(crate) fn note_lowest_f(&mut self, first: usize) {
        let (below, new) = self.0.split_at_mut(first);
        let mut lowest_f = below.last().map_or(P::Cost::INFINITY, |node| node.lowest_f);
        for node in new {
            lowest_f = lesser(lowest_f, node.f());
            node.lowest_f = lowest_f;
        }
    }

    /// Takes off half of the siblings that are next in line among those less than `depth` deep.
    /// The `lowest_f` of the nodes that stay may then be lower than need be, and so is still true.
    pub(crate) fn split_off<H>(
        &mut self,
        depth: usize,
        search: &mut Search<'_, P, H>,
    ) -> Vec<OpenNode<P>> {
        let shallower = |depth| self.0.partition_point(|node| (node.depth as usize) < depth);
        let depth = self.0[shallower(depth).max(1) - 1].depth as usize;
        let (first, end) = (shallower(depth), shallower(depth + 1));
        let nodes: Vec<_> = self.0.drain(first.midpoint(end)..end).collect();
        search.meter.memory.release(nodes.iter().map(|node| search.heap_bytes(&node.state)).sum());
        nodes
    }
}
