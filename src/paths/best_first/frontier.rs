//! Best-first search, a step at a time: [`select`](Frontier::select) a node, and then
//! [`expand`](Frontier::expand) or [`discard`](Frontier::discard) it.
//!
//! A halt can come at any `?`, and the search must be resumable from there. So the selected node
//! stays selected until it is closed, and a child is stored only when nothing more can fail.

use std::collections::VecDeque;

use super::observer::PathObserver;
use super::open_list::OpenList;
use crate::control::{Halt, Meter};
use crate::model::{Cost, Heuristic, Problem, sum_at_least};
use crate::paths::parts::{
    Admission, Child, Fate, LARGE, Leftovers, Node, NodeId, OpenNode, Parent, Pile, Purpose,
    Registry, Search,
};
use crate::paths::report::{PartialPath, ReportOf, Solution, Status};
use crate::util::{Memory, OutOfMemory};

const LOOK_AHEAD: usize = 6;

pub struct Frontier<P: Problem> {
    pub registry: Registry<P>,
    open: OpenList<P::Cost>,
    leftovers: Leftovers<Finished<P>>,
    /// Open nodes of one priority, which come before all others of it.
    ahead: VecDeque<OpenNode<P::Cost>>,
    look_ahead_from: NodeId,
    /// Whether an action has led straight back, or nowhere.
    has_stepped_back: bool,
    selected: Option<OpenNode<P::Cost>>,
    /// If the selected node's expansion was halted: how many of its actions are done, and its `g`,
    /// which the registry forgets if one of its own children dominates it.
    half_expanded: Option<(usize, P::Cost)>,
    /// Which nodes have been expanded, where the search needs to know.
    closed: Option<Vec<bool>>,
    /// The child with the lowest `h`.
    most_promising: Option<Landmark<P::Cost>>,
    /// The expanded node with the lowest `h` and then `g`, where the search needs to know.
    nearest: Option<Landmark<P::Cost>>,
    /// The states that a step led to at a cost too high for its type.
    overflowed: Vec<P::State>,
}

/// A node that a partial path may end in.
#[derive(Clone, Copy)]
struct Landmark<C> {
    h: C,
    g: C,
    id: NodeId,
}

/// The starts that are worth searching from, with their estimates. One needs no allocation.
pub struct Roots<P: Problem> {
    first: Option<(P::State, P::Cost)>,
    others: Vec<(P::State, P::Cost)>,
}

impl<P: Problem> Roots<P> {
    pub fn new() -> Self {
        Self { first: None, others: Vec::new() }
    }

    pub fn only(state: &P::State, h: P::Cost) -> Self {
        Self { first: Some((state.clone(), h)), others: Vec::new() }
    }

    pub fn add(&mut self, state: &P::State, h: P::Cost) {
        match self.first {
            None => self.first = Some((state.clone(), h)),
            Some(_) => self.others.push((state.clone(), h)),
        }
    }
}

impl<P: Problem> Frontier<P> {
    pub fn new() -> Self {
        Self {
            registry: Registry::new(),
            open: OpenList::new(),
            leftovers: Leftovers::new(),
            ahead: VecDeque::new(),
            look_ahead_from: LARGE,
            has_stepped_back: false,
            selected: None,
            half_expanded: None,
            closed: None,
            most_promising: None,
            nearest: None,
            overflowed: Vec::new(),
        }
    }

    /// Clears the last search if that is quick, and else sets it aside.
    fn forget_last_search(&mut self, problem: &P, meter: &mut Meter) -> Result<(), Halt> {
        if self.registry.is_worth_reusing(&meter.memory) && self.overflowed.is_empty() {
            // What is freed here was counted by another call.
            let counted = meter.memory;
            let cleared = self.registry.clear(problem, meter);
            meter.memory = counted;
            cleared?;
        } else {
            self.leftovers.add(Finished {
                registry: std::mem::replace(&mut self.registry, Registry::new()),
                _open: std::mem::replace(&mut self.open, OpenList::new()),
                overflowed: std::mem::take(&mut self.overflowed),
            });
        }
        self.ahead.clear();
        self.look_ahead_from = LARGE;
        self.has_stepped_back = false;
        self.selected = None;
        self.half_expanded = None;
        self.closed = None;
        let kept = self.registry.kept_bytes() + self.open.clear(meter.memory.available() / 4);
        Ok(meter.memory.claim(kept)?)
    }

    /// Call first in each call of the engine. Only one that `resumes` keeps the partial paths.
    pub fn begin_call(&mut self, resumes: bool) {
        self.leftovers.begin_call();
        if !resumes {
            self.most_promising = None;
            self.nearest = None;
        }
    }

    /// Begins a new search.
    pub fn open_roots<H>(
        &mut self,
        search: &mut Search<P, H>,
        roots: &Roots<P>,
    ) -> Result<(), Halt> {
        let problem = search.problem();
        self.forget_last_search(problem, &mut search.meter)?;
        let Self { registry, open, .. } = self;
        let options = &search.bounds.options;
        let memory = &mut search.meter.memory;
        registry.uses_keys = options.purpose == Purpose::Solution;
        for &(ref state, h) in roots.first.iter().chain(&roots.others) {
            let g = P::Cost::ZERO;
            if let Some(admission) = registry.admit(state, g, problem, memory)? {
                let root = Node { state: state.clone(), g, parent: registry.next_id() };
                let priority = options.priority(g, h, h);
                let enqueue = |id, memory: &mut _| open.push(OpenNode { priority, h, id }, memory);
                registry.insert(admission, root, None, problem, memory, enqueue)?;
            }
        }
        let Some((root, _)) = &roots.first else { return Ok(()) };
        if options.purpose == Purpose::EverySolution || !options.reopens {
            self.closed = Some(Vec::new());
        } else if options.purpose != Purpose::Distances {
            registry.delay_look_ups(problem, root);
        }
        if problem.state_index(root).is_some() {
            self.look_ahead_from = NodeId::MAX;
        }
        if options.purpose == Purpose::Nearest {
            self.nearest = Some(Landmark { h: P::Cost::INFINITY, g: P::Cost::INFINITY, id: 0 });
        }
        Ok(())
    }

    /// The open node of the lowest priority.
    #[inline(always)]
    pub fn select(&mut self, meter: &mut Meter) -> Result<Option<OpenNode<P::Cost>>, Halt> {
        meter.step()?;
        if self.selected.is_none() {
            self.leftovers.keep_pace(meter.generated());
            let looks_ahead =
                self.registry.next_id() >= self.look_ahead_from && self.open.has_many_ties();
            self.selected = match looks_ahead {
                true => self.pop_with_look_ahead(meter)?,
                false => self.open.pop(None, |id| self.registry.is_stale(id), meter)?,
            };
        }
        Ok(self.selected)
    }

    /// A large search mostly waits for memory, and a node's own child, which so often comes next,
    /// cannot be fetched in advance. So nodes that tie are taken a few turns early, and queue up.
    /// Without that, the 15-puzzle takes half as long again.
    #[inline(always)]
    fn pop_with_look_ahead(
        &mut self,
        meter: &mut Meter,
    ) -> Result<Option<OpenNode<P::Cost>>, Halt> {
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

    pub fn f(&self, node: OpenNode<P::Cost>) -> P::Cost {
        sum_at_least(self.registry.node(node.id).g, node.h)
    }

    /// Known only in a search for every solution, and in one without reopening.
    pub fn is_closed(&self, id: NodeId) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.get(id as usize) == Some(&true))
    }

    /// Whether only a step whose cost overflowed leads to some state. Ask once no node is open.
    pub fn hides_a_state(&mut self, problem: &P, meter: &mut Meter) -> Result<bool, Halt> {
        while let Some(state) = self.overflowed.last() {
            meter.step()?;
            if !self.registry.knows(state, problem, &mut meter.memory)? {
                return Ok(true);
            }
            self.overflowed.pop();
        }
        Ok(false)
    }

    /// Gives a report that has no solution its partial path. Every node is kept, so this can wait
    /// until it is known to be wanted.
    pub fn add_partial_path(&self, report: &mut ReportOf<P>) {
        let end = match report.status {
            _ if report.solution.is_some() => None,
            Status::Stopped(_) => self.most_promising,
            _ => self.nearest.filter(|end| end.h < P::Cost::INFINITY),
        };
        if let Some(Landmark { h, g, id }) =
            end.filter(|end| self.registry.action(end.id).is_some())
        {
            let way = Solution { cost: g, ..self.registry.way_to(id) };
            report.partial_path = Some(Box::new(PartialPath { way, estimate: h }));
        }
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
        node: OpenNode<P::Cost>,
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
        self.open_children(search, node, &parent, grandparent, &mut done, observer)
            .inspect_err(|_| self.half_expanded = Some((done, g)))?;
        self.selected = None;
        Ok(())
    }

    #[inline(always)]
    fn close(
        &mut self,
        OpenNode { h, id, .. }: OpenNode<P::Cost>,
        g: P::Cost,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if let Some(closed) = &mut self.closed {
            let length = self.registry.next_id() as usize;
            memory.reserve_total(closed, length)?;
            closed.resize(length, false);
            closed[id as usize] = true;
        }
        if let Some(nearest) = self.nearest.as_mut().filter(|known| (h, g) < (known.h, known.g)) {
            *nearest = Landmark { h, g, id };
        }
        Ok(())
    }

    /// Takes the actions after those that are `done`, and counts them there.
    #[inline(always)]
    fn open_children<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        node: OpenNode<P::Cost>,
        parent: &Parent<P>,
        grandparent: NodeId,
        done: &mut usize,
        observer: &mut impl PathObserver<P>,
    ) -> Result<(), Halt> {
        let problem = search.problem();
        // A step straight back is dropped before its look-up, unless an index makes that as cheap,
        // or a large search has never met one. Fetching the grandparent then would cost the
        // 15-puzzle a twentieth.
        let looks_back = observer.is_watching()
            || (problem.state_index(parent.state).is_none()
                && (self.has_stepped_back || self.registry.next_id() < LARGE));
        let uses_bounds = search.bounds.options.purpose != Purpose::Nearest;
        for action in problem.actions(parent.state).into_iter().skip(*done) {
            if !(uses_bounds && search.rules_out(parent, &action)?) {
                let grandparent = looks_back.then(|| &self.registry.node(grandparent).state);
                let overflowed = Some(&mut self.overflowed);
                search.meter.step()?;
                let applied = problem.apply(parent.state, &action);
                match search.child_noting(parent, &action, &applied, grandparent, overflowed)? {
                    Some(child) => {
                        let g = child.g;
                        let opened = match self.judge_child(search, node, parent, &child, observer)
                        {
                            Ok(Some((admission, open))) => {
                                let child = Node { state: applied.0, g, parent: node.id };
                                self.open_child(search, admission, open, child, action)
                            }
                            dropped => dropped.map(drop),
                        };
                        // A child that finds no room is made again when the search resumes.
                        opened.inspect_err(|_| search.meter.uncount_child())?;
                    }
                    None => self.has_stepped_back = true,
                }
            }
            *done += 1;
        }
        // Code that sees a cancel may list too few actions, and then the node is not closed.
        search.meter.step()
    }

    /// The places of a child in the registry and in the open list, unless it is to be dropped.
    #[inline(always)]
    fn judge_child<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        node: OpenNode<P::Cost>,
        parent: &Parent<P>,
        child: &Child<P>,
        observer: &mut impl PathObserver<P>,
    ) -> Result<Option<(Admission, OpenNode<P::Cost>)>, Halt> {
        let model = search.model;
        let mut drop_as = |fate| {
            observer.generated(node.id, child, Err(fate), &model.heuristic);
            Ok(None)
        };
        let memory = &mut search.meter.memory;
        let Some(admission) = self.registry.admit(child.state, child.g, &model.problem, memory)?
        else {
            return drop_as(Fate::Duplicate);
        };
        if model.problem.is_goal(child.state) {
            search.reach_goal(|| self.registry.ancestors(node.id), child.to_owned(), parent.f())?;
            return drop_as(Fate::Goal);
        }
        let h = search.estimate(parent, child)?;
        let priority = match search.priority(child.g, h) {
            Ok(priority) => priority,
            Err(fate) => return drop_as(fate),
        };
        if !search.bounds.options.reopens && admission.dearer.is_some_and(|id| self.is_closed(id)) {
            search.bounds.note_not_reopened(sum_at_least(child.g, h));
            return drop_as(Fate::Duplicate);
        }
        // A child that ties with its parent but for rounding must tie with it exactly.
        let is_weighted = search.bounds.options.weight.is_some();
        let unrounded = if is_weighted { node.priority } else { parent.f() };
        let ties = (priority <= unrounded.tie_limit()) & (unrounded <= priority.tie_limit());
        let priority = if ties { node.priority } else { priority };
        let id = self.registry.next_id();
        observer.generated(node.id, child, Ok(id), &model.heuristic);
        Ok(Some((admission, OpenNode { priority, h, id })))
    }

    #[inline(always)]
    fn open_child<H>(
        &mut self,
        search: &mut Search<P, H>,
        admission: Admission,
        node: OpenNode<P::Cost>,
        child: Node<P::State, P::Cost>,
        action: P::Action,
    ) -> Result<(), Halt> {
        let g = child.g;
        self.registry.insert(
            admission,
            child,
            Some(action),
            search.problem(),
            &mut search.meter.memory,
            #[inline(always)]
            |_, memory| self.open.push(node, memory),
        )?;
        if node.h < search.incumbent.nearest {
            search.incumbent.nearest = node.h;
            self.most_promising = Some(Landmark { h: node.h, g, id: node.id });
        }
        Ok(())
    }
}

/// The containers of a search that was too large to clear at once.
struct Finished<P: Problem> {
    registry: Registry<P>,
    _open: OpenList<P::Cost>,
    overflowed: Vec<P::State>,
}

impl<P: Problem> Pile for Finished<P> {
    fn len(&self) -> usize {
        self.registry.len() + self.overflowed.len()
    }

    fn shrink(&mut self, count: usize) {
        self.registry.shrink(count);
        self.overflowed.truncate(self.overflowed.len().saturating_sub(count));
    }

    fn free_buffer(&mut self) -> bool {
        self.registry.free_buffer()
    }
}
