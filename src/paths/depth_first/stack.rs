//! The depth-first stack: the open nodes, the next on top, and the path to the latest.
//!
//! It lies on the heap, so depth cannot overflow the thread's stack, a halt has nothing to unwind,
//! and a subtree is handed to another thread by taking its root off.

use std::cmp::Ordering::Equal;

use super::move_pruning::History;
use super::path::{Path, Step};
use crate::control::Halt;
use crate::model::{Cost, Problem, is_nearer, sum_at_least};
use crate::paths::parts::{Parent, Search, Successor, lesser};

#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "mpi", serde(bound = "P: crate::model::Portable"))]
pub struct StackNode<P: Problem> {
    /// `None` until a lazy child is built. Till then `g` and `h` are its parent's.
    pub state: Option<P::State>,
    /// The start has none.
    pub action: Option<P::Action>,
    pub g: P::Cost,
    pub h: P::Cost,
    pub f: P::Cost,
    /// No node from here to the bottom of the stack has a lower `f`.
    pub lowest_f: P::Cost,
    /// It means something only to the automaton that gave it.
    #[cfg_attr(feature = "mpi", serde(skip))]
    pub history: Option<History>,
    /// The steps from the start. They never fall from the bottom of the stack to its top.
    // No struct may end in a `P::Cost`: with a `FnProblem`, rustc crashes on its debug info.
    pub depth: u32,
}

impl<P: Problem> StackNode<P> {
    #[inline(always)]
    pub fn new(Successor { g, state, action }: Successor<P>, h: P::Cost, depth: usize) -> Self {
        Self { action: Some(action), depth: depth as u32, ..Self::at(state, g, h) }
    }

    /// A lazy child, through which no solution costs less than `f`.
    pub fn unbuilt(&Parent { g, h, .. }: &Parent<P>, action: P::Action, f: P::Cost) -> Self {
        Self { state: None, action: Some(action), g, h, f, lowest_f: f, history: None, depth: 0 }
    }

    #[inline(always)]
    fn at(state: P::State, g: P::Cost, h: P::Cost) -> Self {
        let f = sum_at_least(g, h);
        let lowest_f = P::Cost::LEAST;
        Self { state: Some(state), action: None, g, h, f, lowest_f, history: None, depth: 0 }
    }

    fn heap_bytes<H>(&self, search: &Search<P, H>) -> usize {
        self.state.as_ref().map_or(0, |state| search.heap_bytes(state))
    }
}

/// A self-contained piece of a pass: some siblings, and the path from their parent to the start.
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "mpi", serde(bound = "P: crate::model::Portable"))]
pub struct Task<P: Problem> {
    pub lowest_f: P::Cost,
    pub ancestors: Vec<Step<P>>,
    pub nodes: Vec<StackNode<P>>,
}

pub struct StackNodes<P: Problem>(pub Vec<StackNode<P>>);

impl<P: Problem> StackNodes<P> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push<H>(&mut self, node: StackNode<P>, search: &mut Search<P, H>) -> Result<(), Halt> {
        search.meter.memory.claim(node.heap_bytes(search))?;
        Ok(search.meter.memory.push(&mut self.0, node)?)
    }

    /// Makes the nodes from `first` on come off in the order in which they were pushed.
    pub fn keep_order(&mut self, first: usize) {
        self.0[first..].reverse();
        note_lowest_f(&mut self.0, first);
    }

    /// Makes the nodes from `first` on come off by their `f`, and then by their `h`.
    #[inline(always)]
    pub fn sort_best_first(&mut self, first: usize) {
        self.0[first..].reverse();
        self.0[first..].sort_unstable_by(|a, b| {
            let by_h = || is_nearer(a.h, b.h).cmp(&is_nearer(b.h, a.h));
            b.f.partial_cmp(&a.f).unwrap_or(Equal).then_with(by_h)
        });
        note_lowest_f(&mut self.0, first);
    }
}

pub struct Stack<P: Problem> {
    pub open: StackNodes<P>,
    pub path: Path<P>,
    /// No solution in what is left, the latest node included, costs less.
    pub lowest_f: P::Cost,
}

impl<P: Problem> Stack<P> {
    pub fn new() -> Self {
        Self { open: StackNodes(Vec::new()), path: Path::new(), lowest_f: P::Cost::INFINITY }
    }

    #[inline(always)]
    pub fn pop<H>(&mut self, search: &mut Search<P, H>) -> Option<StackNode<P>> {
        let node = self.open.0.pop();
        self.lowest_f = node.as_ref().map_or(P::Cost::INFINITY, |node| node.lowest_f);
        node.inspect(|node| search.meter.memory.release(node.heap_bytes(search)))
    }

    /// Parts with half of the next subtrees in line that are likely to be large: siblings of a node
    /// that has been on the path for a `parts`th of the time. The very largest would be the last
    /// in line, and are often never needed.
    pub fn split_off<H>(&mut self, parts: u64, search: &mut Search<P, H>) -> Task<P> {
        let shallower = |depth| self.open.0.partition_point(|node| (node.depth as usize) < depth);
        let next = shallower(self.path.lasting_steps(parts, &search.meter)).max(1) - 1;
        let depth = self.open.0[next].depth as usize;
        let given = shallower(depth).midpoint(shallower(depth + 1))..shallower(depth + 1);
        // The `lowest_f` of the nodes that stay may now be lower than need be, and so is still
        // true.
        let mut nodes: Vec<_> = self.open.0.drain(given).collect();
        let lowest_f = note_lowest_f(&mut nodes, 0);
        search.meter.memory.release(nodes.iter().map(|node| node.heap_bytes(search)).sum());
        Task { ancestors: self.path.ancestors(depth).map(Step::of).collect(), nodes, lowest_f }
    }

    /// Takes on the whole tree below a start and its estimate, or nothing.
    pub fn restart<H>(
        &mut self,
        root: Option<(&P::State, P::Cost)>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let lowest_f = root.map_or(P::Cost::INFINITY, |(_, h)| h);
        self.take_on(Task { lowest_f, ancestors: Vec::new(), nodes: Vec::new() }, search)?;
        let Some((start, h)) = root else { return Ok(()) };
        self.open
            .push(StackNode { lowest_f, ..StackNode::at(start.clone(), P::Cost::ZERO, h) }, search)
    }

    /// Drops all that it holds, and takes `task` instead.
    pub fn take_on<H>(&mut self, task: Task<P>, search: &mut Search<P, H>) -> Result<(), Halt> {
        while self.pop(search).is_some() {}
        self.lowest_f = task.lowest_f;
        self.path.truncate(0, search);
        for step in task.ancestors.into_iter().rev() {
            self.path.push(step, search)?;
        }
        task.nodes.into_iter().try_for_each(|node| self.open.push(node, search))
    }
}

/// Sets `lowest_f` in the nodes from `first` on, and gives the last.
#[inline(always)]
fn note_lowest_f<P: Problem>(nodes: &mut [StackNode<P>], first: usize) -> P::Cost {
    let mut lowest_f = nodes[..first].last().map_or(P::Cost::INFINITY, |node| node.lowest_f);
    for node in &mut nodes[first..] {
        lowest_f = lesser(lowest_f, node.f);
        node.lowest_f = lowest_f;
    }
    lowest_f
}
