//! Best-first search, a step at a time: [`select`](BestFirst::select) a node, and then
//! [`expand`](BestFirst::expand) or [`discard`](BestFirst::discard) it.
//!
//! A halt can come at any `?`, and the search must be resumable from there. So the selected node
//! stays selected until it is closed, and a child is stored only when nothing more can fail.

use std::collections::VecDeque;

use super::observer::{Fate, PathObserver};
use super::open_list::{Entry, OpenList};
use super::registry::{Node, Registry};
use super::search::Search;
use super::successors::Parent;
use crate::control::{Halt, Meter};
use crate::model::{Cost, Heuristic, Problem};

/// So many nodes no longer fit the cache.
const LOOK_AHEAD_FROM: u32 = 1 << 16;
const LOOK_AHEAD: usize = 6;

pub(crate) struct BestFirst<P: Problem> {
    pub(crate) registry: Registry<P>,
    open: OpenList<P::Cost>,
    /// Open nodes of one priority, which come before all others of it.
    ahead: VecDeque<Entry<P::Cost>>,
    selected: Option<Entry<P::Cost>>,
    /// How many actions of the selected node were done when its expansion was halted.
    halted_after: Option<usize>,
}

impl<P: Problem> BestFirst<P> {
    pub(crate) fn new() -> Self {
        let (registry, open) = (Registry::delaying(), OpenList::new());
        Self { registry, open, ahead: VecDeque::new(), selected: None, halted_after: None }
    }

    /// Frees the last search, as far as the limits allow, and begins one at a root with estimate `h`.
    pub(crate) fn restart<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
        root: &P::State,
        h: P::Cost,
    ) -> Result<(), Halt> {
        let (problem, g) = (&search.model.problem, P::Cost::ZERO);
        self.registry.clear(problem, &mut search.meter)?;
        *self = Self::new();
        let node = Node { state: root.clone(), g, parent: 0 };
        self.registry.insert_if_cheaper(problem, node, None, &mut search.meter.memory)?;
        self.selected =
            Some(Entry { priority: search.bounds.tolerance.priority(g, h, h), h, id: 0 });
        Ok(())
    }

    /// The open node of the lowest priority.
    #[inline(always)]
    pub(crate) fn select<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
    ) -> Result<Option<Entry<P::Cost>>, Halt> {
        if self.selected.is_none() {
            self.selected = match self.registry.next_id() < LOOK_AHEAD_FROM {
                true => self.open.pop(None, &mut search.meter)?,
                false => self.pop_with_look_ahead(&mut search.meter)?,
            };
        }
        Ok(self.selected)
    }

    /// A large search mostly waits for memory, and a node's own child, which so often comes next,
    /// cannot be fetched in advance. So nodes that tie are taken a few turns early, and queue up.
    #[inline(always)]
    fn pop_with_look_ahead(&mut self, meter: &mut Meter) -> Result<Option<Entry<P::Cost>>, Halt> {
        while self.ahead.len() < LOOK_AHEAD {
            let max = self.ahead.front().map(|first| first.priority);
            let Some(node) = self.open.pop(max, meter)? else { break };
            if max.is_some_and(|max| node.priority < max) {
                return Ok(Some(node));
            }
            self.ahead.push_back(node);
            self.registry.prefetch(self.ahead[self.ahead.len().saturating_sub(3)].id, node.id);
        }
        Ok(self.ahead.pop_front())
    }

    /// Whether the selected node's expansion was halted, and must be finished before all else.
    #[inline(always)]
    pub(crate) fn is_half_expanded(&self) -> bool {
        self.halted_after.is_some()
    }

    #[inline(always)]
    pub(crate) fn f(&self, node: Entry<P::Cost>) -> P::Cost {
        self.registry.node(node.id).g.checked_add(node.h).unwrap_or(P::Cost::INFINITY)
    }

    /// Closes the selected node unexpanded.
    #[inline(always)]
    pub(crate) fn discard<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
        (node, fate): (Entry<P::Cost>, Fate),
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        self.selected = None;
        observer.closed(node.id, fate);
        search.meter.step()
    }

    /// Opens the children of the selected node, and closes it.
    #[inline(always)]
    pub(crate) fn expand<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, P, H>,
        node: Entry<P::Cost>,
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        if !self.is_half_expanded() {
            search.meter.step()?;
            search.expand()?;
            observer.closed(node.id, Fate::Expanded(search.meter.expanded()));
        }
        let mut done = self.halted_after.take().unwrap_or(0);
        let end = self.open_children(search, node, &mut done, observer);
        match end {
            Ok(()) => self.selected = None,
            Err(_) => self.halted_after = Some(done),
        }
        end
    }

    #[inline(always)]
    fn open_children<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, P, H>,
        node: Entry<P::Cost>,
        done: &mut usize,
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        // Copied, since its children go into the same registry.
        let Node { state, g, parent: grandparent } = self.registry.node(node.id).clone();
        let parent = Parent { state: &state, g, h: node.h };
        let mut actions = search.model.problem.actions(&state).into_iter();
        if let Some(last_done) = done.checked_sub(1) {
            actions.nth(last_done);
        }
        for action in actions {
            let grandparent = &self.registry.node(grandparent).state;
            if let Some((state, g)) = search.generate(&parent, &action, grandparent)? {
                // A child that finds no room is made again when the search resumes.
                self.open_child(search, (node, &parent), (state, action, g), observer)
                    .inspect_err(|_| search.meter.uncount_child())?;
            }
            *done += 1;
        }
        // Code that sees a cancel may list too few actions, and then the node is not closed.
        search.meter.step()
    }

    #[inline(always)]
    fn open_child<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, P, H>,
        (node, parent): (Entry<P::Cost>, &Parent<'_, P>),
        (state, action, g): (P::State, P::Action, P::Cost),
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        let (Self { registry, open, .. }, problem) = (self, &search.model.problem);
        let mut tell = |outcome| {
            observer.generated(node.id, (&action, &state, g), outcome);
            Ok(())
        };
        let memory = &mut search.meter.memory;
        let Some(admission) = registry.admit(problem, (&state, g), memory)? else {
            return tell(Err(Fate::Duplicate));
        };
        let (h, mut priority) =
            match search.evaluate(parent, (&state, &action, g), || registry.ancestors(node.id))? {
                Ok(open) => (open.h, open.priority),
                Err(fate) => return tell(Err(fate)),
            };
        // A child that ties with its parent but for rounding must tie with it exactly.
        if priority <= node.priority.tie_limit() && node.priority <= priority.tie_limit() {
            priority = node.priority;
        }

        let entry = Entry { priority, h, id: registry.next_id() };
        let memory = &mut search.meter.memory;
        registry.make_room((problem, &state), memory, |memory| open.push(entry, memory))?;
        tell(Ok(entry.id))?;
        registry.insert(admission, Node { state, g, parent: node.id }, Some(action));
        Ok(())
    }
}
