//! What lets IDA* be a plain recursion, which is much faster than a loop over a stack.
//!
//! Nearly all nodes lie close to the threshold, with little below them. There a cycle runs into
//! the threshold within a few laps, and a look-up in a table costs more than it can save. So a
//! *dive* recurses through those nodes unchecked, and their path is just the chain of [`Frame`]s.
//!
//! Any other node is *deferred* to the worker's stack, where it is checked and may be donated to
//! another thread. So is one that would make the recursion too deep. All that is left of the dive
//! is deferred behind it, which keeps the order of the search.

use crate::control::Halt;
use crate::model::{Cost, Problem};
use crate::paths::parts::path::{Path, Step};
use crate::paths::parts::search::Search;
use crate::paths::parts::stack::{OpenNode, Stack};
use crate::paths::parts::tracing::{Ancestor, Ancestors, Successor};
use crate::paths::parts::worker::Worker;

/// About the most that a dive's frames and states take. It is too little to count as memory.
const DIVE_BYTES: usize = 32 << 10;

/// A node of a dive.
pub(super) struct Frame<'a, P: Problem> {
    pub(super) state: &'a P::State,
    /// The parent's state. The start is its own parent.
    pub(super) previous: &'a P::State,
    /// The parent and the action from it, unless this is the top of the dive.
    above: Option<(&'a Self, &'a P::Action)>,
    /// The steps from the top of the dive.
    depth: usize,
    /// The expansions before its own.
    expanded: u64,
}

impl<'a, P: Problem> Frame<'a, P> {
    #[inline(always)]
    pub(super) fn below<H>(&'a self, child: &'a Successor<P>, search: &Search<'_, P, H>) -> Self {
        let (above, depth) = (Some((self, &child.action)), self.depth + 1);
        let expanded = search.meter.expanded();
        Self { state: &child.state, previous: self.state, above, depth, expanded }
    }

    /// This frame and those above it, without the top one, which is on the worker's path.
    #[inline(always)]
    fn chain(&'a self, stamp_offset: u64) -> impl Iterator<Item = Ancestor<'a, P>> + Clone {
        let frames = std::iter::successors(Some(self), |frame| Some(frame.above?.0));
        frames.map_while(move |frame| {
            Some((stamp_offset + frame.expanded, Some(frame.above?.1), frame.state))
        })
    }
}

pub(super) struct Dive<'w, P: Problem> {
    pub(super) threshold: P::Cost,
    /// The children of a frame this deep are deferred. It is 0 once any node has been.
    max_depth: usize,
    is_alone: bool,
    stack: &'w mut Stack<P>,
    /// The way to the top of the dive.
    path: &'w Path<P>,
    stamp_offset: u64,
    /// The way on from there to the first node that was deferred, the last step first.
    deferred_path: Option<Vec<Step<P>>>,
}

impl<'w, P: Problem> Dive<'w, P> {
    /// Runs `search_below` on the node at the end of the worker's path.
    #[inline(always)]
    pub(super) fn run<'s, H>(
        search: &mut Search<'s, P, H>,
        worker: &mut Worker<P>,
        checks: &Checks,
        search_below: impl FnOnce(
            &mut Search<'s, P, H>,
            &mut Dive<'_, P>,
            &Frame<'_, P>,
        ) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (first_deferred, (state, previous)) = (worker.stack.len(), worker.path.last_two());
        let frame_bytes = 256 + 2 * search.model.node_bytes() + search.heap_bytes(state);
        let mut dive = Dive {
            threshold: worker.threshold.unwrap_or(P::Cost::INFINITY).tie_limit(),
            max_depth: if checks.are_for_all(search) { 0 } else { DIVE_BYTES / frame_bytes },
            is_alone: worker.is_alone(),
            stamp_offset: worker.stamp_offset(),
            stack: &mut worker.stack,
            path: &worker.path,
            deferred_path: None,
        };
        search_below(
            search,
            &mut dive,
            &Frame { state, previous, above: None, depth: 0, expanded: 0 },
        )?;

        for step in dive.deferred_path.into_iter().flatten().rev() {
            worker.path.push(step, search)?;
        }
        worker.stack.keep_order(first_deferred);
        Ok(())
    }

    /// Call before listing a state's actions.
    #[inline(always)]
    pub(super) fn expand<H>(&mut self, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        // Threads talk only between dives. One thread does not end a dive here, since polls come
        // by the clock, and its counts must be the same on every run.
        if search.expand()? && !self.is_alone {
            self.max_depth = 0;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn ancestors<'a>(&self, node: &'a Frame<'a, P>) -> impl Ancestors<'a, P> + use<'a, P>
    where
        'w: 'a,
    {
        let path: &'a Path<P> = self.path;
        node.chain(self.stamp_offset).chain(path.ancestors(path.len()))
    }

    /// Whether a child of `parent`, with this `priority` after this `step`, goes on the stack.
    ///
    /// It stays in the dive only if four more such steps would pass the threshold, so a cycle is
    /// gone round at most four times. Under a high enough threshold every node is checked, and so
    /// the search ends on a finite graph. A free step is always checked.
    #[inline(always)]
    pub(super) fn must_defer(
        &self,
        parent: &Frame<'_, P>,
        step: P::Cost,
        priority: P::Cost,
    ) -> bool {
        let twice = |cost: P::Cost| cost.checked_add(cost);
        let reach = twice(step).and_then(twice).and_then(|steps| priority.checked_add(steps));
        parent.depth >= self.max_depth || reach.is_none_or(|reach| reach <= self.threshold)
    }

    #[inline(never)]
    pub(super) fn defer<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
        parent: &Frame<'_, P>,
        child: Successor<P>,
        h: P::Cost,
    ) -> Result<(), Halt> {
        self.max_depth = 0;
        self.deferred_path.get_or_insert_with(|| {
            let copy = |(stamp, action, state): Ancestor<'_, P>| Step {
                state: state.clone(),
                action: action.cloned(),
                stamp,
            };
            parent.chain(self.stamp_offset).map(copy).collect()
        });
        self.stack.push(OpenNode::child(child, h, self.path.len() + parent.depth), search)
    }
}

/// Decides whether every node is checked. That pays where cycles or transpositions are common, as
/// on a map, so it is tried at the start of a pass and now and then, and kept up while it pays.
#[derive(Default)]
pub(super) struct Checks {
    checked: u32,
    duplicates: u32,
    /// The expansions until which dives go unchecked.
    paused_until: u64,
}

impl Checks {
    const SAMPLE: u32 = 512;
    const PAUSE: u64 = 1 << 17;

    fn are_for_all<P: Problem, H>(&self, search: &Search<'_, P, H>) -> bool {
        search.meter.expanded() >= self.paused_until
    }

    /// Counts a node that was checked, and gives back whether it `is_new`.
    #[inline(always)]
    pub(super) fn count<P: Problem, H>(&mut self, is_new: bool, search: &Search<'_, P, H>) -> bool {
        if self.are_for_all(search) {
            self.checked += 1;
            self.duplicates += u32::from(!is_new);
            if self.checked == Self::SAMPLE {
                let pause = if self.duplicates < Self::SAMPLE / 8 { Self::PAUSE } else { 0 };
                *self = Self { paused_until: search.meter.expanded() + pause, ..Self::default() };
            }
        }
        is_new
    }
}
