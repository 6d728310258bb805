//! The depth-first stack: the open nodes, the next on top, and the path to the latest.
//!
//! It lies on the heap, so depth cannot overflow the thread's stack, a halt has nothing to unwind,
//! and a subtree is handed to another thread by taking its root off.

use std::cmp::Ordering::Equal;

use super::lesser;
use super::path::{Path, Step};
use super::search::Search;
use crate::control::Halt;
use crate::model::{Cost, Problem, is_nearer, sum_at_least};

#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "mpi", serde(bound = "P: crate::paths::cluster::Portable"))]
pub struct OpenNode<P: Problem> {
    pub step: Step<P>,
    pub g: P::Cost,
    pub h: P::Cost,
    /// No node from here to the bottom of the stack has a lower `f`.
    lowest_f: P::Cost,
    /// The steps from the start. They never fall from the bottom of the stack to its top.
    // No struct may end in a `P::Cost`: with a `FnProblem`, rustc crashes on its debug info.
    pub depth: u32,
}

impl<P: Problem> OpenNode<P> {
    pub fn new(step: Step<P>, (g, h): (P::Cost, P::Cost), depth: usize) -> Self {
        Self { step, g, h, depth: depth as u32, lowest_f: P::Cost::LEAST }
    }

    pub fn f(&self) -> P::Cost {
        sum_at_least(self.g, self.h)
    }
}

/// A self-contained piece of a pass: some siblings, and the path from their parent to the start.
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "mpi", serde(bound = "P: crate::paths::cluster::Portable"))]
pub struct Task<P: Problem> {
    pub lowest_f: P::Cost,
    ancestors: Vec<Step<P>>,
    nodes: Vec<OpenNode<P>>,
}

#[cfg(feature = "mpi")]
impl<P: Problem> Task<P> {
    pub fn depth(&self) -> usize {
        self.ancestors.len()
    }
}

pub struct OpenNodes<P: Problem>(Vec<OpenNode<P>>);

impl<P: Problem> OpenNodes<P> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push<H>(&mut self, node: OpenNode<P>, search: &mut Search<P, H>) -> Result<(), Halt> {
        search.meter.memory.claim(search.heap_bytes(&node.step.0))?;
        Ok(search.meter.memory.push(&mut self.0, node)?)
    }

    /// Makes the nodes from `first` on come off in the order in which they were pushed.
    pub fn keep_order(&mut self, first: usize) {
        self.0[first..].reverse();
    }

    /// Makes the nodes from `first` on come off by their `f`, and then by their `h`.
    #[inline(always)]
    pub fn sort_best_first(&mut self, first: usize) {
        self.keep_order(first);
        self.0[first..].sort_unstable_by(|a, b| {
            let by_h = || is_nearer(a.h, b.h).cmp(&is_nearer(b.h, a.h));
            b.f().partial_cmp(&a.f()).unwrap_or(Equal).then_with(by_h)
        });
        note_lowest_f(&mut self.0, first);
    }
}

pub struct Stack<P: Problem> {
    pub open: OpenNodes<P>,
    pub path: Path<P>,
    /// No solution in what is left, the latest node included, costs less.
    pub lowest_f: P::Cost,
    /// The steps, last first, that a recursion took beyond `path` to the nodes that it pushed.
    pub detour: Vec<Step<P>>,
}

impl<P: Problem> Stack<P> {
    pub fn new() -> Self {
        let (open, path) = (OpenNodes(Vec::new()), Path::new());
        Self { open, path, detour: Vec::new(), lowest_f: P::Cost::INFINITY }
    }

    #[inline(always)]
    pub fn pop<H>(&mut self, search: &mut Search<P, H>) -> Option<OpenNode<P>> {
        let node = self.open.0.pop();
        self.lowest_f = node.as_ref().map_or(P::Cost::INFINITY, |node| node.lowest_f);
        node.inspect(|node| search.meter.memory.release(search.heap_bytes(&node.step.0)))
    }

    /// Parts with half of the next subtrees in line that are likely to be large: siblings of a node
    /// that has been on the path for a `parts`th of the time. The very largest would be the last
    /// in line, and are often never needed.
    pub fn split_off<H>(&mut self, parts: u64, search: &mut Search<P, H>) -> Task<P> {
        let shallower = |depth| self.open.0.partition_point(|node| (node.depth as usize) < depth);
        let next = shallower(self.path.lasting_steps(parts, &search.meter)).max(1) - 1;
        let depth = self.open.0[next].depth as usize;
        let (first, end) = (shallower(depth), shallower(depth + 1));
        // The `lowest_f` of the nodes that stay may now be lower than need be, and so is still
        // true.
        let mut nodes: Vec<_> = self.open.0.drain(first.midpoint(end)..end).collect();
        let lowest_f = note_lowest_f(&mut nodes, 0);
        search.meter.memory.release(nodes.iter().map(|node| search.heap_bytes(&node.step.0)).sum());
        let steps =
            self.path.ancestors(depth).map(|(_, action, state)| (state.clone(), action.cloned()));
        Task { ancestors: steps.collect(), nodes, lowest_f }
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
        let root = OpenNode::new((start.clone(), None), (P::Cost::ZERO, h), 0);
        self.open.push(OpenNode { lowest_f: h, ..root }, search)
    }

    /// Drops all that it holds, and takes `task` instead.
    pub fn take_on<H>(&mut self, task: Task<P>, search: &mut Search<P, H>) -> Result<(), Halt> {
        while self.pop(search).is_some() {}
        self.lowest_f = task.lowest_f;
        self.path.truncate(0, search);
        self.detour.clear();
        for step in task.ancestors.into_iter().rev() {
            self.path.push(step, search)?;
        }
        task.nodes.into_iter().try_for_each(|node| self.open.push(node, search))
    }
}

/// Sets `lowest_f` in the nodes from `first` on, and gives the last.
#[inline(always)]
fn note_lowest_f<P: Problem>(nodes: &mut [OpenNode<P>], first: usize) -> P::Cost {
    let mut lowest_f = nodes[..first].last().map_or(P::Cost::INFINITY, |node| node.lowest_f);
    for node in &mut nodes[first..] {
        lowest_f = lesser(lowest_f, node.f());
        node.lowest_f = lowest_f;
    }
    lowest_f
}
