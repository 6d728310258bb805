//! Best-first search, a step at a time: [`select`](BestFirst::select) a node, and then
//! [`expand`](BestFirst::expand) or [`discard`](BestFirst::discard) it.
//!
//! A halt can come at any `?`, and the search must be resumable from there. So the selected node
//! stays selected until it is closed, and a child is stored only when nothing more can fail.

use std::collections::VecDeque;

use super::observer::{Fate, PathObserver};
use super::open_list::{Entry, OpenList};
use super::options::Purpose;
use super::registry::{LARGE, Node, NodeId, Registry};
use super::search::Search;
use super::successors::Parent;
use crate::control::{Halt, Meter};
use crate::model::{Cost, Heuristic, Problem, sum_at_least};
use crate::util::{Memory, OutOfMemory};

const LOOK_AHEAD: usize = 6;

pub struct BestFirst<P: Problem> {
    pub registry: Registry<P>,
    open: OpenList<P::Cost>,
    /// Open nodes of one priority, which come before all others of it.
    ahead: VecDeque<Entry<P::Cost>>,
    look_ahead_from: NodeId,
    /// Whether an action has led straight back, or nowhere.
    has_stepped_back: bool,
    selected: Option<Entry<P::Cost>>,
    /// If the selected node's expansion was halted: how many of its actions are done, and its `g`,
    /// which the registry forgets if one of its own children dominates it.
    half_expanded: Option<(usize, P::Cost)>,
    /// Which nodes have been expanded, where the search needs to know.
    closed: Option<Vec<bool>>,
    /// The expanded node with the lowest `h` and then `g`, where the search needs to know.
    nearest: Option<((P::Cost, P::Cost), NodeId)>,
}

impl<P: Problem> BestFirst<P> {
    pub fn new() -> Self {
        Self::on(Registry::new())
    }

    fn on(registry: Registry<P>) -> Self {
        let (open, ahead) = (OpenList::new(), VecDeque::new());
        Self {
            registry,
            open,
            ahead,
            look_ahead_from: LARGE,
            has_stepped_back: false,
            selected: None,
            half_expanded: None,
            closed: None,
            nearest: None,
        }
    }

    /// Drops the last search, as far as the limits allow. Call before the meter has counted
    /// anything.
    pub fn begin_call(&mut self, problem: &P, meter: &mut Meter) -> Result<(), Halt> {
        self.registry.begin_call(problem, meter)?;
        *self = Self::on(std::mem::replace(&mut self.registry, Registry::new()));
        Ok(())
    }

    /// Begins a search at `roots`, which come with their estimates.
    pub fn open_roots<H>(
        &mut self,
        search: &mut Search<P, H>,
        roots: &[(P::State, P::Cost)],
    ) -> Result<(), Halt> {
        let (registry, open, tolerance) =
            (&mut self.registry, &mut self.open, search.bounds.tolerance);
        search.meter.memory.claim(registry.kept_bytes())?;
        registry.uses_keys = tolerance.purpose == Purpose::Solution;
        for &(ref state, h) in roots {
            let (g, parent) = (P::Cost::ZERO, registry.next_id());
            if let Some(admission) = registry.admit((state, g), search.counting())? {
                let (root, priority) =
                    (Node { state: state.clone(), g, parent }, tolerance.priority(g, h, h));
                let enqueue = |id, memory: &mut _| open.push(Entry { priority, h, id }, memory);
                registry.insert((admission, root, None), search.counting(), enqueue)?;
            }
        }
        if tolerance.purpose == Purpose::EverySolution || !tolerance.reopens {
            self.closed = Some(Vec::new());
        } else if let Some((root, _)) =
            roots.first().filter(|_| tolerance.purpose != Purpose::Distances)
        {
            registry.delay_look_ups(&search.model.problem, root);
        }
        if roots.first().is_some_and(|(root, _)| search.model.problem.state_index(root).is_some()) {
            self.look_ahead_from = NodeId::MAX;
        }
        if tolerance.purpose == Purpose::Nearest {
            self.nearest = Some(((P::Cost::INFINITY, P::Cost::INFINITY), 0));
        }
        Ok(())
    }

    /// The open node of the lowest priority.
    #[inline(always)]
    pub fn select(&mut self, meter: &mut Meter) -> Result<Option<Entry<P::Cost>>, Halt> {
        meter.step()?;
        if self.selected.is_none() {
            self.selected = match self.registry.next_id() >= self.look_ahead_from
                && self.open.has_many_ties()
            {
                true => self.pop_with_look_ahead(meter)?,
                false => self.open.pop(None, |id| self.registry.is_stale(id), meter)?,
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
            let Some(node) = self.open.pop(max, |_| false, meter)? else { break };
            if max.is_some_and(|max| node.priority < max) {
                return Ok(Some(node));
            }
            self.ahead.push_back(node);
            let soon = self.ahead[self.ahead.len().saturating_sub(3)].id;
            self.registry.prefetch(soon, node.id, self.has_stepped_back);
        }
        Ok(self.ahead.pop_front())
    }

    /// Whether the selected node's expansion was halted, and must be finished before all else.
    pub fn is_half_expanded(&self) -> bool {
        self.half_expanded.is_some()
    }

    pub fn f(&self, node: Entry<P::Cost>) -> P::Cost {
        sum_at_least(self.registry.node(node.id).g, node.h)
    }

    /// Known only in a search for every solution, and in one without reopening.
    pub fn is_closed(&self, id: NodeId) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.get(id as usize) == Some(&true))
    }

    /// Makes the way to the nearest node the partial path, in a search for that.
    pub fn trace_nearest<H>(&self, search: &mut Search<P, H>) -> Result<(), Halt> {
        let Some(((h, g), id)) = self.nearest else { return Ok(()) };
        let (findings, memory) = (&mut search.findings, &mut search.meter.memory);
        findings.forget_partial_path(memory);
        if let Some(action) = self.registry.action(id).filter(|_| h < P::Cost::INFINITY) {
            let Node { state, parent, .. } = self.registry.node(id);
            let end = (state.clone(), action.clone(), g, h);
            findings.trace_partial_path(|| self.registry.ancestors(*parent), end, memory)?;
        }
        Ok(())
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
        // Copied, since its children go into the same registry.
        let Node { state, g, parent: grandparent } = self.registry.node(node.id).clone();
        if !self.is_half_expanded() {
            self.close(node, g, &mut search.meter.memory)?;
            search.expand()?;
            observer.closed(node.id, Fate::Expanded(search.meter.expanded()));
        }
        let (mut done, g) = self.half_expanded.take().unwrap_or((0, g));
        let parent = Parent { state: &state, g, h: node.h };
        self.open_children(search, (node, &parent, grandparent), &mut done, observer)
            .inspect_err(|_| self.half_expanded = Some((done, g)))?;
        self.selected = None;
        Ok(())
    }

    #[inline(always)]
    fn close(
        &mut self,
        node: Entry<P::Cost>,
        g: P::Cost,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if let Some(closed) = &mut self.closed {
            let length = self.registry.next_id() as usize;
            memory.reserve_total(closed, length)?;
            closed.resize(length, false);
            closed[node.id as usize] = true;
        }
        if let Some(nearest) = self.nearest.as_mut().filter(|(costs, _)| (node.h, g) < *costs) {
            *nearest = ((node.h, g), node.id);
        }
        Ok(())
    }

    /// A step straight back is dropped as a duplicate anyway. Testing for it first does not pay
    /// where duplicates are cheap to find, or where a large search has not met one.
    #[inline(always)]
    fn pays_to_look_back(&self, problem: &P, state: &P::State) -> bool {
        problem.state_index(state).is_none()
            && (!self.registry.is_delaying() || self.open.has_many_ties())
            && (self.has_stepped_back || self.registry.next_id() < LARGE)
    }

    /// Takes the actions after those that are `done`, and counts them there.
    #[inline(always)]
    fn open_children<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        (node, parent, grandparent): (Entry<P::Cost>, &Parent<P>, NodeId),
        done: &mut usize,
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        let problem = &search.model.problem;
        let looks_back = observer.is_watching() || self.pays_to_look_back(problem, parent.state);
        let uses_bounds = search.bounds.tolerance.purpose != Purpose::Nearest;
        for action in problem.actions(parent.state).into_iter().skip(*done) {
            let grandparent = looks_back.then(|| &self.registry.node(grandparent).state);
            if !(uses_bounds && search.rules_out(parent, &action)?) {
                match search.generate(parent, &action, grandparent)? {
                    // A child that finds no room is made again when the search resumes.
                    Some((state, g)) => {
                        (self.open_child(search, (node, parent), (state, action, g), observer))
                            .inspect_err(|_| search.meter.uncount_child())?
                    }
                    None => self.has_stepped_back = true,
                }
            }
            *done += 1;
        }
        // Code that sees a cancel may list too few actions, and then the node is not closed.
        search.meter.step()
    }

    #[inline(always)]
    fn open_child<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        (node, parent): (Entry<P::Cost>, &Parent<P>),
        (state, action, g): (P::State, P::Action, P::Cost),
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        let heuristic = &search.model.heuristic;
        let mut tell = |outcome| {
            observer.generated(node.id, (&action, &state, g), outcome, heuristic);
            Ok(())
        };
        let Some(admission) = self.registry.admit((&state, g), search.counting())? else {
            return tell(Err(Fate::Duplicate));
        };
        let ancestors = || self.registry.ancestors(node.id);
        let (h, priority) = match search.evaluate(parent, (&state, &action, g), ancestors)? {
            Ok(open) => (open.h, open.priority),
            Err(fate) => return tell(Err(fate)),
        };
        if !search.bounds.tolerance.reopens && admission.dearer.is_some_and(|id| self.is_closed(id))
        {
            search.bounds.note_not_reopened(sum_at_least(g, h));
            return tell(Err(Fate::Duplicate));
        }
        // A child that ties with its parent but for rounding must tie with it exactly.
        let is_weighted = search.bounds.tolerance.weight.is_some();
        let unrounded = if is_weighted { node.priority } else { sum_at_least(parent.g, parent.h) };
        let ties = (priority <= unrounded.tie_limit()) & (unrounded <= priority.tie_limit());
        let priority = if ties { node.priority } else { priority };

        let Self { registry, open, .. } = self;
        let child = (admission, Node { state, g, parent: node.id }, Some(action));
        let id = registry.insert(
            child,
            search.counting(),
            #[inline(always)]
            |id, memory| open.push(Entry { priority, h, id }, memory),
        )?;
        if observer.is_watching()
            && let Some(action) = registry.action(id)
        {
            observer.generated(node.id, (action, &registry.node(id).state, g), Ok(id), heuristic);
        }
        Ok(())
    }
}
