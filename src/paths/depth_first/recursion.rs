//! What lets a depth-first search be a plain recursion, which is much faster than a loop over a
//! stack.
//!
//! Nearly all nodes have little below them. There a cycle cannot go far, and a look-up in a table
//! costs more than it can save. So the recursion goes through those nodes unchecked, and their path
//! is just the chain of [`Frame`]s.
//!
//! Any other node is *deferred* to the worker's stack, where it is checked and may be donated to
//! another thread. So is one that would make the recursion too deep. All that is left of the
//! recursion is deferred behind it, which keeps the order of the search.

use super::move_pruning::{History, Transitions};
use super::path::{Path, Step};
use super::stack::{Stack, StackNode, StackNodes};
use super::worker::Worker;
use crate::control::Halt;
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::parts::{Ancestor, Ancestors, Parent, Search, Successor, UNSTAMPED};
use crate::util::platform::IS_WASM;
use crate::util::stack::stack_pointer;

/// About the most that a recursion's frames and states take. It is too little to count as memory.
/// In WebAssembly the larger part of a frame is on the browser's stack, and goes unmeasured.
const MAX_BYTES: usize = if IS_WASM { 8 << 10 } else { 32 << 10 };

/// A node of the recursion.
pub struct Frame<'a, P: Problem> {
    pub state: &'a P::State,
    /// The state before it. The start comes after itself.
    pub previous: &'a P::State,
    /// Its parent, and the action from there. The top, which is on the worker's path, has none.
    pub above: Option<(&'a Self, &'a P::Action)>,
}

impl<'a, P: Problem> Frame<'a, P> {
    #[inline(always)]
    pub fn below(&'a self, action: &'a P::Action, state: &'a P::State) -> Self {
        Self { state, previous: self.state, above: Some((self, action)) }
    }

    /// This frame and those above it, without the top one.
    fn chain(&'a self) -> impl Ancestors<'a, P> {
        let frames = std::iter::successors(Some(self), |frame| Some(frame.above?.0));
        frames.filter_map(|Frame { state, above, .. }| {
            Some(Ancestor { stamp: UNSTAMPED, action: Some((*above)?.1), state: *state })
        })
    }
}

/// The node that a recursion begins at.
pub struct Top<'a, P: Problem> {
    pub g: P::Cost,
    pub h: P::Cost,
    pub frame: Frame<'a, P>,
    pub history: History,
}

/// One thread's whole pass. Each node comes off the stack to be checked for a cycle or a
/// transposition, and then `recurse` searches below it.
#[inline(always)]
pub fn for_each_subtree<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    worker: &mut Worker<P, H>,
    mut recurse: impl FnMut(&mut Search<P, H>, &mut Recursion<P>, Top<P>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut sampler = Sampler::default();
    let mut skipped = Vec::new();
    while let Some(node) = worker.pop(search)? {
        // The incumbent may have improved since the node was deferred.
        if search.bounds.prunes(node.f) {
            continue;
        }
        let Some(node) = built(node, &worker.space.stack.path, search)? else { continue };
        let StackNode { g, h, history, .. } = node;
        let is_new = worker.enter(node, search)?;
        let has_table = worker.space.table.is_on();
        // With no threshold, nothing ends a cycle or limits what a look-up can save.
        sampler.is_certain |= !search.bounds.has_threshold && (has_table || !is_new);
        let checks_all = sampler.count(is_new, search.meter.expanded());
        if !is_new {
            continue;
        }
        let Stack { path, open, .. } = &mut worker.space.stack;
        let (state, previous) = path.last_two();
        let history =
            history.unwrap_or_else(|| worker.automaton.history_of(path, search.problem()));
        let room = MAX_BYTES / (1 + search.heap_bytes(state) / 128);
        let first_deferred = open.len();
        let mut recursion = Recursion {
            automaton: worker.automaton.transitions(),
            path,
            skipped: &mut skipped,
            has_deferred: false,
            open,
            stack_end: if checks_all { usize::MAX } else { stack_pointer().saturating_sub(room) },
            is_alone: worker.handle.is_none(),
            has_table,
        };
        let frame = Frame { state, previous, above: None };
        recurse(search, &mut recursion, Top { g, h, frame, history })?;
        while let Some(step) = skipped.pop() {
            sampler.is_certain |= path.push(step, search)? && !search.bounds.has_threshold;
        }
        open.keep_order(first_deferred);
    }
    Ok(())
}

/// `node` with its state, which a lazy child gets only now; `None` if it needs no expanding.
#[inline(always)]
fn built<P: Problem, H: Heuristic<P::State, P::Cost>>(
    node: StackNode<P>,
    path: &Path<P>,
    search: &mut Search<P, H>,
) -> Result<Option<StackNode<P>>, Halt> {
    let StackNode { state: None, action: Some(action), g, h, .. } = node else {
        return Ok(Some(node));
    };
    let (state, previous) = path.last_two();
    let parent = Parent { state, g, h };
    search.meter.step()?;
    let applied = search.problem().apply(state, &action);
    let Some(child) = search.child(&parent, &action, &applied, Some(previous))? else {
        return Ok(None);
    };
    let g = child.g;
    let open = search.evaluate(&parent, &child, || path.ancestors(path.len()))?;
    let child = Successor { g, state: applied.0, action };
    Ok(open.map(|open| StackNode::new(child, open.h, path.len())))
}

pub struct Recursion<'w, P: Problem> {
    pub automaton: Transitions<'w>,
    /// The way to the top.
    path: &'w Path<P>,
    /// The steps, last first, from the top to the parent of the first node that was deferred. They
    /// join the path when the recursion has ended.
    skipped: &'w mut Vec<Step<P>>,
    has_deferred: bool,
    open: &'w mut StackNodes<P>,
    /// Frames below this address defer their children. Once any has, all do.
    stack_end: usize,
    is_alone: bool,
    has_table: bool,
}

impl<P: Problem> Recursion<'_, P> {
    /// Call before listing a state's actions.
    #[inline(always)]
    pub fn expand<H>(&mut self, search: &mut Search<P, H>) -> Result<(), Halt> {
        // Threads talk, and samples begin, only between recursions. The counts of a single thread
        // must not depend on the clock.
        if search.expand()? && (!self.is_alone || search.meter.is_fixed_poll()) {
            self.stack_end = usize::MAX;
        }
        Ok(())
    }

    pub fn ancestors<'a>(&'a self, node: &'a Frame<'a, P>) -> impl Ancestors<'a, P> {
        node.chain().chain(self.path.ancestors(self.path.len()))
    }

    /// Whether every child goes on the stack from here on.
    #[inline(always)]
    pub fn is_ending(&self) -> bool {
        stack_pointer() < self.stack_end
    }

    /// Whether a child with this `priority`, after this `step`, goes on the stack.
    ///
    /// It stays in the recursion only if a few more such steps would pass the threshold: four if
    /// there is a table to look it up in, and else eight. So a cycle is gone round at most so
    /// often, and a free step is always checked. Under a high enough threshold every node is, which
    /// ends the search on a finite graph. Costs that are no plain numbers are always checked.
    #[inline(always)]
    pub fn must_defer(&self, step: P::Cost, priority: P::Cost, threshold: P::Cost) -> bool {
        let has_room_for = |doublings| {
            let steps = (0..doublings).try_fold(step, |steps, _| steps.checked_add(steps));
            steps.and_then(|steps| priority.checked_add(steps)).is_none_or(|sum| sum <= threshold)
        };
        step.to_f64().is_none()
            || if self.has_table { has_room_for(2) } else { has_room_for(3) }
            || self.is_ending()
    }

    /// Puts a child of `parent` on the stack, and works out its depth.
    #[inline(never)]
    pub fn defer<H>(
        &mut self,
        search: &mut Search<P, H>,
        parent: &Frame<P>,
        child: StackNode<P>,
    ) -> Result<(), Halt> {
        self.stack_end = usize::MAX;
        if !std::mem::replace(&mut self.has_deferred, true) {
            self.skipped.extend(parent.chain().map(Step::of));
        }
        let depth = (self.path.len() + parent.chain().count()) as u32;
        self.open.push(StackNode { depth, ..child }, search)
    }
}

/// Decides when every node is deferred, and so checked. That pays where cycles or transpositions
/// are common, as on a map. So it is tried now and then, and kept up while it pays.
#[derive(Default)]
struct Sampler {
    /// Whether it is known to pay.
    is_certain: bool,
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
    fn count(&mut self, is_new: bool, expanded: u64) -> bool {
        if expanded >= self.paused_until {
            self.checked += 1;
            self.duplicates += u32::from(!is_new);
        }
        if self.checked == Self::SAMPLE {
            let pause = if self.duplicates < Self::SAMPLE / 8 { Self::PAUSE } else { 0 };
            *self = Self { paused_until: expanded + pause, checked: 0, duplicates: 0, ..*self };
        }
        self.is_certain || expanded >= self.paused_until
    }
}
