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
use crate::paths::parts::{
    Ancestor, Ancestors, OpenNode, OpenNodes, Path, Search, Stack, Step, UNSTAMPED, Worker,
};
use crate::util::platform::IS_WASM;

/// About the most that a dive's frames and states take. It is too little to count as memory. In
/// WebAssembly the larger part of a frame is on the browser's stack, and goes unmeasured.
const DIVE_BYTES: usize = if IS_WASM { 8 << 10 } else { 32 << 10 };

/// A node of a dive: its parent, its state and the action that leads to it. The top has none.
pub struct Frame<'a, P: Problem>(pub Option<(&'a Self, &'a P::State, &'a P::Action)>);

impl<'a, P: Problem> Frame<'a, P> {
    /// This frame and those above it, without the top one, which is on the worker's path.
    fn chain(&'a self) -> impl Ancestors<'a, P> {
        let links = std::iter::successors(self.0, |(parent, ..)| parent.0);
        links.map(|(_, state, action)| (UNSTAMPED, Some(action), state))
    }
}

pub struct Dive<'w, P: Problem> {
    /// The way to the top of the dive.
    pub path: &'w Path<P>,
    detour: &'w mut Vec<Step<P>>,
    has_deferred: bool,
    open: &'w mut OpenNodes<P>,
    /// Frames below this address defer their children. Once any has, all do.
    stack_end: usize,
    is_alone: bool,
    has_table: bool,
}

impl<'w, P: Problem> Dive<'w, P> {
    /// A dive from the end of the worker's path.
    #[inline(always)]
    pub fn new<H>(worker: &'w mut Worker<P>, defers_all: bool, search: &Search<P, H>) -> Self {
        let (is_alone, has_table) = (worker.seat.is_none(), worker.table.is_on());
        let Stack { path, open, detour, .. } = &mut worker.stack;
        let room = DIVE_BYTES / (1 + search.heap_bytes(path.last_two().0) / 128);
        let stack_end = if defers_all { usize::MAX } else { stack_pointer().saturating_sub(room) };
        Self { path, detour, has_deferred: false, open, stack_end, is_alone, has_table }
    }

    /// Call before listing a state's actions.
    #[inline(always)]
    pub fn expand<H>(&mut self, search: &mut Search<P, H>) -> Result<(), Halt> {
        // Threads talk, and samples begin, only between dives. The counts of a single thread must
        // not depend on the clock.
        if search.expand()? && (!self.is_alone || search.meter.is_fixed_poll()) {
            self.stack_end = usize::MAX;
        }
        Ok(())
    }

    pub fn ancestors<'a>(&'a self, node: &'a Frame<'a, P>) -> impl Ancestors<'a, P> {
        node.chain().chain(self.path.ancestors(self.path.len()))
    }

    /// Whether a child with this `priority`, after this `step`, goes on the stack.
    ///
    /// It stays in the dive only if a few more such steps would pass the threshold: four if there
    /// is a table to look it up in, and else eight. So a cycle is gone round at most so often, and
    /// a free step is always checked. Under a high enough threshold every node is, which ends the
    /// search on a finite graph. Costs that are no plain numbers are always checked.
    #[inline(always)]
    pub fn must_defer(&self, step: P::Cost, priority: P::Cost, threshold: P::Cost) -> bool {
        let has_room_for = |doublings| {
            let steps = (0..doublings).try_fold(step, |steps, _| steps.checked_add(steps));
            steps.and_then(|steps| priority.checked_add(steps)).is_none_or(|sum| sum <= threshold)
        };
        step.to_f64().is_none()
            || (has_room_for(2) && (self.has_table || has_room_for(3)))
            || stack_pointer() < self.stack_end
    }

    #[inline(never)]
    pub fn defer<H>(
        &mut self,
        search: &mut Search<P, H>,
        parent: &Frame<P>,
        child: Option<Step<P>>,
        costs: (P::Cost, P::Cost),
    ) -> Result<(), Halt> {
        self.stack_end = usize::MAX;
        let copy = |(_, action, state): Ancestor<P>| (state.clone(), action.cloned());
        if !std::mem::replace(&mut self.has_deferred, true) {
            self.detour.extend(parent.chain().map(copy));
        }
        let depth = self.path.len() + parent.chain().count();
        child.map_or(Ok(()), |child| self.open.push(OpenNode::new(child, costs, depth), search))
    }
}

/// Decides when every node is deferred, and so checked. That pays where cycles or transpositions
/// are common, as on a map. So it is tried now and then, and kept up while it pays.
#[derive(Default)]
pub struct Sampler {
    checked: u32,
    duplicates: u32,
    /// The expansions at which the next sample begins.
    paused_until: u64,
}

impl Sampler {
    const SAMPLE: u32 = 512;
    const PAUSE: u64 = 1 << 17;

    /// Counts a node that was checked after so many expansions, and says whether to check all.
    #[inline]
    pub fn count(&mut self, is_new: bool, expanded: u64) -> bool {
        if expanded >= self.paused_until {
            (self.checked, self.duplicates) =
                (self.checked + 1, self.duplicates + u32::from(!is_new));
        }
        if self.checked == Self::SAMPLE {
            let pause = if self.duplicates < Self::SAMPLE / 8 { Self::PAUSE } else { 0 };
            *self = Self { paused_until: expanded + pause, ..Self::default() };
        }
        expanded >= self.paused_until
    }
}
