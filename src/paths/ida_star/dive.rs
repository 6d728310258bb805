//! What lets IDA* be a plain recursion, which is much faster than a loop over a stack.
//!
//! Nearly all nodes lie close to the threshold, with little below them. There a cycle runs into
//! the threshold within a few laps, and a look-up in a table costs more than it can save. So a
//! *dive* recurses through those nodes unchecked, and their path is just the chain of [`Frame`]s.
//!
//! Any other node is *deferred* to the worker's stack, where it is checked and may be donated to
//! another thread. So is one that would make the recursion too deep. All that is left of the dive
//! is deferred behind it, which keeps the order of the search.

use crate::control::{Halt, stack_pointer};
use crate::model::{Cost, Problem};
use crate::paths::parts::path::Path;
use crate::paths::parts::search::Search;
use crate::paths::parts::stack::{OpenNode, Stack};
use crate::paths::parts::tracing::{Ancestor, Ancestors, UNSTAMPED};
use crate::paths::parts::worker::Worker;

/// About the most that a dive's frames and states take. It is too little to count as memory.
const DIVE_BYTES: usize = 32 << 10;

/// A node of a dive.
pub(super) struct Frame<'a, P: Problem> {
    /// The parent, and this node as its child, unless this is the top of the dive.
    child: Option<(&'a Self, &'a P::State, &'a P::Action)>,
}

impl<'a, P: Problem> Frame<'a, P> {
    #[inline(always)]
    pub(super) fn below(&'a self, state: &'a P::State, action: &'a P::Action) -> Self {
        Self { child: Some((self, state, action)) }
    }

    /// This frame and those above it, without the top one, which is on the worker's path.
    #[inline(always)]
    fn chain(&'a self) -> impl Ancestors<'a, P> {
        let links = std::iter::successors(self.child, |(parent, ..)| parent.child);
        links.map(|(_, state, action)| (UNSTAMPED, Some(action), state))
    }
}

pub(super) struct Dive<'w, P: Problem> {
    /// Frames below this address defer their children. Once any has, all do.
    stack_end: usize,
    is_alone: bool,
    has_table: bool,
    stack: &'w mut Stack<P>,
    /// The way to the top of the dive.
    path: &'w Path<P>,
    /// The way on from there to the first node that was deferred, the last step first.
    deferred_path: Option<Vec<(P::State, Option<P::Action>)>>,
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
            (&P::State, &P::State),
        ) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (first_deferred, (state, previous)) = (worker.stack.len(), worker.path.last_two());
        let room = DIVE_BYTES / (1 + search.heap_bytes(state) / 128);
        let mut dive = Dive {
            stack_end: if checks.are_for_all(search) {
                usize::MAX
            } else {
                stack_pointer().saturating_sub(room)
            },
            has_table: worker.table.is_on(),
            is_alone: worker.is_alone(),
            stack: &mut worker.stack,
            path: &worker.path,
            deferred_path: None,
        };
        search_below(search, &mut dive, &Frame { child: None }, (state, previous))?;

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
            self.stack_end = usize::MAX;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn ancestors<'a>(&self, node: &'a Frame<'a, P>) -> impl Ancestors<'a, P> + use<'a, P>
    where
        'w: 'a,
    {
        let path: &'a Path<P> = self.path;
        node.chain().chain(path.ancestors(path.len()))
    }

    /// Whether a child of `parent`, with this `priority` after this `step`, goes on the stack.
    ///
    /// It stays in the dive only if a few more such steps would pass the threshold: four if there
    /// is a table to look it up in, and else eight. So a cycle is gone round at most so often, and
    /// a free step is always checked. Under a high enough threshold every node is, which ends the
    /// search on a finite graph.
    #[inline(always)]
    pub(super) fn must_defer(&self, step: P::Cost, priority: P::Cost, threshold: P::Cost) -> bool {
        let has_room_for = |doublings| {
            let steps = (0..doublings).try_fold(step, |steps, _| steps.checked_add(steps));
            steps.and_then(|steps| priority.checked_add(steps)).is_none_or(|sum| sum <= threshold)
        };
        (has_room_for(2) && (self.has_table || has_room_for(3))) || stack_pointer() < self.stack_end
    }

    #[inline(never)]
    pub(super) fn defer<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
        parent: &Frame<'_, P>,
        child: Option<(P::State, P::Action)>,
        costs: (P::Cost, P::Cost),
    ) -> Result<(), Halt> {
        let Some(child) = child else { return Ok(()) };
        self.stack_end = usize::MAX;
        let copy = |(_, action, state): Ancestor<'_, P>| (state.clone(), action.cloned());
        self.deferred_path.get_or_insert_with(|| parent.chain().map(copy).collect());
        self.stack
            .push(OpenNode::child(child, costs, self.path.len() + parent.chain().count()), search)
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
