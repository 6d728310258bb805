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

pub struct BestFirst<P: Problem> {
    pub registry: Registry<P>,
    open: OpenList<P::Cost>,
    /// Open nodes of one priority, which come before all others of it.
    ahead: VecDeque<Entry<P::Cost>>,
    selected: Option<Entry<P::Cost>>,
    /// How many actions of the selected node are done, once its expansion has begun.
    actions_done: Option<usize>,
}

impl<P: Problem> BestFirst<P> {
    pub fn new() -> Self {
        let (registry, open) = (Registry::delaying(), OpenList::new());
        Self { registry, open, ahead: VecDeque::new(), selected: None, actions_done: None }
    }

    /// Frees the last search, as far as the limits allow, and begins one at a root with estimate `h`.
    pub fn restart<H>(
        &mut self,
        search: &mut Search<P, H>,
        (root, h): (&P::State, P::Cost),
    ) -> Result<(), Halt> {
        self.registry.clear(&search.model.problem, &mut search.meter)?;
        let (g, priority) = (P::Cost::ZERO, search.bounds.tolerance.priority(P::Cost::ZERO, h, h));
        *self = Self { selected: Some(Entry { priority, h, id: 0 }), ..Self::new() };
        let root = Node { state: root.clone(), g, parent: 0 };
        self.registry.insert_if_cheaper((root, None), search.counting())?;
        Ok(())
    }

    /// The open node of the lowest priority.
    #[inline(always)]
    pub fn select<H>(&mut self, search: &mut Search<P, H>) -> Result<Option<Entry<P::Cost>>, Halt> {
        search.meter.step()?;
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
    pub fn is_half_expanded(&self) -> bool {
        self.actions_done.is_some()
    }

    pub fn f(&self, node: Entry<P::Cost>) -> P::Cost {
        self.registry.node(node.id).g.checked_add(node.h).unwrap_or(P::Cost::INFINITY)
    }

    /// Closes the selected node unexpanded.
    pub fn discard(&mut self, fate: Fate, observer: &mut impl PathObserver<P>) {
        self.selected.take().into_iter().for_each(|node| observer.closed(node.id, fate));
    }

    /// Opens the children of the selected node, and closes it.
    #[inline(always)]
    pub fn expand<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        node: Entry<P::Cost>,
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        if !self.is_half_expanded() {
            search.expand()?;
            observer.closed(node.id, Fate::Expanded(search.meter.expanded()));
        }
        // Copied, since its children go into the same registry.
        let Node { state, g, parent: grandparent } = self.registry.node(node.id).clone();
        let (parent, done) =
            (Parent { state: &state, g, h: node.h }, *self.actions_done.get_or_insert(0));
        for (action, count) in
            search.model.problem.actions(&state).into_iter().skip(done).zip(done + 1..)
        {
            let grandparent = &self.registry.node(grandparent).state;
            if let Some((state, g)) = search.generate(&parent, &action, grandparent)? {
                // A child that finds no room is made again when the search resumes.
                self.open_child(search, (node, &parent), (state, action, g), observer)
                    .inspect_err(|_| search.meter.uncount_child())?;
            }
            self.actions_done = Some(count);
        }
        // Code that sees a cancel may list too few actions, and then the node is not closed.
        search.meter.step().map(|()| (self.selected, self.actions_done) = (None, None))
    }

    #[inline(always)]
    fn open_child<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        (node, parent): (Entry<P::Cost>, &Parent<P>),
        (state, action, g): (P::State, P::Action, P::Cost),
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        let (Self { registry, open, .. }, heuristic) = (self, &search.model.heuristic);
        let mut tell = |outcome| {
            observer.generated(node.id, (&action, &state, g), outcome, heuristic);
            Ok(())
        };
        let Some(admission) = registry.admit((&state, g), search.counting())? else {
            return tell(Err(Fate::Duplicate));
        };
        let ancestors = || registry.ancestors(node.id);
        let (h, priority) = match search.evaluate(parent, (&state, &action, g), ancestors)? {
            Ok(open) => (open.h, open.priority),
            Err(fate) => return tell(Err(fate)),
        };
        // A child that ties with its parent but for rounding must tie with it exactly.
        let ties = priority <= node.priority.tie_limit() && node.priority <= priority.tie_limit();
        let priority = if ties { node.priority } else { priority };

        let child = (admission, Node { state, g, parent: node.id }, Some(action));
        let enqueue = |id, memory: &mut _| open.push(Entry { priority, h, id }, memory);
        let id = registry.insert(child, search.counting(), enqueue)?;
        if observer.is_watching()
            && let Some(action) = registry.action(id)
        {
            observer.generated(node.id, (action, &registry.node(id).state, g), Ok(id), heuristic);
        }
        Ok(())
    }
}
