//! One depth-first pass, for `IdaStar` and `DepthFirst`.
//!
//! The nodes still to visit lie on a stack of its own, so depth cannot overflow the thread's, a
//! halt unwinds nothing, and a subtree can be handed to another thread by taking one entry off.

use std::cmp::Ordering;

use super::lesser;
use super::path::Path;
use super::search::{Child, Costs, Search};
use super::store::{Node, Store};
use crate::control::Halt;
use crate::{Cost, Heuristic, Problem};

#[derive(Clone, Copy)]
pub(super) enum Pass<C> {
    /// In the problem's own order, and no further than nodes of this priority.
    Within(C),
    /// Lowest cost so far + estimate first, remembering states in so many bytes.
    BestFirst { table_size: usize },
}

pub(super) struct Pending<P: Problem> {
    pub(super) state: P::State,
    pub(super) action: Option<P::Action>,
    pub(super) costs: Costs<P::Cost>,
    pub(super) depth: u32,
}

/// A self-contained piece of a pass: some siblings, and the path down to their parent.
pub(super) struct Subtrees<P: Problem> {
    ancestors: Vec<(P::State, Option<P::Action>)>,
    roots: Vec<Pending<P>>,
    /// The lowest total of the roots. It is asked for on every beat, and there may be millions.
    pub(super) floor: P::Cost,
}

impl<P: Problem> Subtrees<P> {
    pub(super) fn new(
        ancestors: Vec<(P::State, Option<P::Action>)>,
        roots: Vec<Pending<P>>,
    ) -> Self {
        let floor = roots.iter().map(|root| root.costs.total()).fold(P::Cost::INFINITY, lesser);
        Self { ancestors, roots, floor }
    }
}

/// What a thread does for the others on each beat.
pub(super) type Chores<'a, P, H> =
    dyn FnMut(&mut Descent<P>, &mut Search<'_, '_, P, H>) -> Result<(), Halt> + 'a;

/// Aligned, since it is written at every node and lies beside what other threads read.
#[repr(align(128))]
pub(super) struct Descent<P: Problem> {
    path: Path<P>,
    pending: Vec<Pending<P>>,
    /// In a best-first pass, for each pending node the lowest total of it and those below it.
    floors: Vec<P::Cost>,
    seen: Store<P>,
    /// The tables of the other threads of the last pass, kept as `seen` is.
    pub(super) others_seen: Vec<Store<P>>,
    table_size: usize,
    table_bytes: usize,
    is_best_first: bool,
    is_alone: bool,
    bound: P::Cost,
    /// The lowest priority that was beyond `bound`.
    pub(super) next_bound: P::Cost,
    /// No solution in what is left of a best-first pass is cheaper.
    pub(super) floor: P::Cost,
    /// The expansions at which the path was last copied as a solution, and as the partial path.
    copied_at: (u64, u64),
}

impl<P: Problem> Descent<P> {
    pub(super) const fn new() -> Self {
        Self {
            path: Path::new(),
            pending: Vec::new(),
            floors: Vec::new(),
            seen: Store::new(),
            others_seen: Vec::new(),
            table_size: 0,
            table_bytes: 0,
            is_best_first: false,
            is_alone: true,
            bound: P::Cost::INFINITY,
            next_bound: P::Cost::INFINITY,
            floor: P::Cost::ZERO,
            copied_at: (0, 0),
        }
    }

    /// Frees what an earlier call left. It was kept so as not to delay that call's answer.
    pub(super) fn discard<H>(&mut self, search: &mut Search<'_, '_, P, H>) -> Result<(), Halt> {
        for table in self.others_seen.iter_mut().chain([&mut self.seen]) {
            table.discard(search.problem, search.meter)?;
        }
        *self = Self::new();
        Ok(())
    }

    pub(super) fn begin<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        pass: Pass<P::Cost>,
        is_alone: bool,
    ) {
        (self.is_best_first, self.bound, self.table_size) = match pass {
            Pass::Within(bound) => (false, bound.tie_limit(), 0),
            Pass::BestFirst { table_size } => (true, P::Cost::INFINITY, table_size),
        };
        (self.is_alone, self.next_bound, self.copied_at) = (is_alone, P::Cost::INFINITY, (0, 0));
        for node in self.pending.drain(..) {
            search.meter.memory.release(search.heap_bytes(&node.state));
        }
    }

    /// Searches the whole tree below `start`, on this thread.
    pub(super) fn run_alone<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        start: Pending<P>,
        pass: Pass<P::Cost>,
    ) -> Result<(), Halt> {
        self.begin(search, pass, true);
        self.add_pending(search, [start])?;
        let end = self.run(search, &mut |descent, search| {
            descent.raise_floor(search);
            search.give_sign_of_life();
            if search.ledger.is_settled() { Err(Halt::Done) } else { Ok(()) }
        });
        self.raise_floor(search);
        end
    }

    /// Searches every pending subtree.
    pub(super) fn run<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        chores: &mut Chores<'_, P, H>,
    ) -> Result<(), Halt> {
        let is_plain = !search.meter.is_limited() && search.ledger.tolerance.weight.is_none();
        match (self.is_best_first, is_plain) {
            (true, _) => self.descend::<H, true, false>(search, chores),
            (false, true) => self.descend::<H, false, true>(search, chores),
            (false, false) => self.descend::<H, false, false>(search, chores),
        }
    }

    /// The main loop. A `PLAIN` pass has no limit and no weight, and is compiled without them.
    #[inline(never)]
    fn descend<H: Heuristic<P::State, P::Cost>, const BEST_FIRST: bool, const PLAIN: bool>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        chores: &mut Chores<'_, P, H>,
    ) -> Result<(), Halt> {
        while let Some(mut node) = self.pending.pop() {
            if BEST_FIRST {
                self.floor = self.floors.pop().unwrap_or(self.floor);
            }
            self.path.back_up_to(node.depth as usize, search.problem, &mut search.meter.memory);
            // Straight down, for as long as there is a first child.
            while let Some(costs) = self.visit::<H, BEST_FIRST>(search, node)? {
                let (siblings, mut first_child) = (self.pending.len(), None);
                self.branch::<H, BEST_FIRST, PLAIN>(search, costs, &mut first_child)?;
                if self.pending.len() > siblings + 1 {
                    self.pending[siblings..].reverse();
                }
                if BEST_FIRST {
                    self.pending[siblings..].sort_unstable_by(worst_first);
                    self.extend_floors(search)?;
                }
                if search.meter.take_beat() {
                    self.add_pending(search, first_child)?;
                    chores(self, search)?;
                    break;
                }
                let Some(child) = first_child else { break };
                search.meter.memory.claim(search.heap_bytes(&child.state))?;
                node = child;
            }
        }
        self.floor = P::Cost::INFINITY;
        Ok(())
    }

    /// Puts `node` on the path and gives its costs, if it is worth expanding.
    #[inline(always)]
    fn visit<H: Heuristic<P::State, P::Cost>, const BEST_FIRST: bool>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        Pending { state, action, costs, .. }: Pending<P>,
    ) -> Result<Option<Costs<P::Cost>>, Halt> {
        let heap_bytes = search.heap_bytes(&state);
        if search.ledger.admit(costs.total())
            && !(BEST_FIRST && self.was_seen(search, &state, costs.so_far)?)
            && self.path.extend(state, action, search.meter)?
        {
            return search.meter.expand().map(|()| Some(costs));
        }
        search.meter.memory.release(heap_bytes);
        search.meter.step().map(|()| None)
    }

    /// Puts on the stack the children of the path's last state that are within the bound. If they
    /// need no sorting, the first is handed over instead, which spares it the way through memory.
    #[inline(always)]
    fn branch<H: Heuristic<P::State, P::Cost>, const BEST_FIRST: bool, const PLAIN: bool>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        costs: Costs<P::Cost>,
        first_child: &mut Option<Pending<P>>,
    ) -> Result<(), Halt> {
        let steps = self.path.steps();
        let depth = steps.len();
        let (parent, state) = (&steps[depth.saturating_sub(2)].state, &steps[depth - 1].state);
        let (problem, mut bound) = (search.problem, self.bound);
        for action in problem.actions(state) {
            if !PLAIN {
                search.meter.step()?;
            }
            let (child, step) = problem.apply(state, &action);
            let Some(so_far) = search.take_step(costs.so_far, step, child == *parent)? else {
                continue;
            };
            let (estimate, total) = match search.assess((state, costs.estimate), &child, so_far)? {
                Child::Live { estimate, total } => (estimate, total),
                Child::DeadEnd => continue,
                Child::Goal => {
                    if BEST_FIRST && self.is_alone {
                        search.ledger.raise_floor(self.floor);
                    }
                    reach_goal(search, &self.path, (action, child), so_far, &mut self.copied_at.0)?;
                    bound = lesser(bound, search.ledger.best());
                    self.bound = bound;
                    continue;
                }
            };
            let costs = Costs { so_far, estimate };
            if !PLAIN && search.ledger.is_nearest(estimate) {
                come_nearer(
                    search,
                    &self.path,
                    (action.clone(), child.clone()),
                    costs,
                    &mut self.copied_at.1,
                )?;
            }
            let priority = if PLAIN || BEST_FIRST {
                total
            } else {
                search.ledger.tolerance.priority(so_far, estimate, total)
            };
            if priority > bound {
                self.next_bound = lesser(self.next_bound, priority);
            } else if !BEST_FIRST || search.ledger.admit(total) {
                let child =
                    Pending { state: child, action: Some(action), costs, depth: depth as u32 };
                if BEST_FIRST || first_child.is_some() {
                    search.meter.memory.claim(search.heap_bytes(&child.state))?;
                    search.meter.memory.push(&mut self.pending, child)?;
                } else {
                    *first_child = Some(child);
                }
            }
        }
        Ok(())
    }

    /// Whether `state` has been expanded at this cost or less; if not, notes that it now is.
    #[inline]
    fn was_seen<H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        state: &P::State,
        so_far: P::Cost,
    ) -> Result<bool, Halt> {
        if self.table_size == 0 {
            return Ok(false);
        }
        let held_before = search.meter.memory.used();
        // The table is only a cache: it leaves half the memory to the stack, and a refusal to let
        // it grow stops nothing.
        if self.table_bytes >= self.table_size.min(search.meter.memory.available()) {
            self.seen.clear(search.problem, search.meter)?;
        }
        let memory = &mut search.meter.memory;
        let node = Node { state: state.clone(), so_far, parent: 0 };
        let added = self.seen.insert_if_cheaper(search.problem, node, None, memory);
        self.table_bytes = (self.table_bytes + memory.used()).saturating_sub(held_before);
        if added.is_err() {
            self.table_size = self.table_bytes / 2;
        }
        Ok(added == Ok(None))
    }

    fn extend_floors<H>(&mut self, search: &mut Search<'_, '_, P, H>) -> Result<(), Halt> {
        let mut floor = self.floors.last().copied().unwrap_or(P::Cost::INFINITY);
        for node in &self.pending[self.floors.len()..] {
            floor = lesser(floor, node.costs.total());
            search.meter.memory.push(&mut self.floors, floor)?;
        }
        Ok(())
    }

    fn raise_floor<H>(&self, search: &mut Search<'_, '_, P, H>) {
        if self.is_best_first {
            search.ledger.raise_floor(self.floor);
        }
    }

    fn add_pending<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        nodes: impl IntoIterator<Item = Pending<P>>,
    ) -> Result<(), Halt> {
        for node in nodes {
            search.meter.memory.claim(search.heap_bytes(&node.state))?;
            search.meter.memory.push(&mut self.pending, node)?;
        }
        if self.is_best_first { self.extend_floors(search) } else { Ok(()) }
    }
}

/// Passing work between threads.
impl<P: Problem> Descent<P> {
    /// How much copying [`give_away`](Self::give_away) may take, if there is work to spare.
    pub(super) fn cost_of_giving(&self) -> Option<u64> {
        (self.pending.len() > 1).then(|| (self.pending.len() + self.path.steps().len()) as u64)
    }

    /// Parts with the next subtrees in line that are likely to be large: siblings of a node that
    /// has been on the path for a good share of the time. The very largest would be the last in
    /// line, and are often never needed.
    pub(super) fn give_away<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
    ) -> Subtrees<P> {
        let lasting = self.path.lasting_steps(search.meter.expanded());
        let next = self.pending.partition_point(|node| (node.depth as usize) < lasting).max(1) - 1;
        let depth = self.pending[next].depth;
        let [first, end] =
            [depth, depth + 1].map(|limit| self.pending.partition_point(|node| node.depth < limit));
        let given = first + (end - first) / 2..end;
        if self.is_best_first {
            // The floors that stay may be lower than they need be, and so are still true.
            self.floors.drain(given.clone());
        }
        let roots: Vec<_> = self.pending.drain(given).collect();
        search.meter.memory.release(roots.iter().map(|node| search.heap_bytes(&node.state)).sum());
        let ancestors = self.path.steps()[..depth as usize].iter();
        let ancestors = ancestors.map(|step| (step.state.clone(), step.action.clone())).collect();
        Subtrees::new(ancestors, roots)
    }

    pub(super) fn take_on<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        subtrees: Subtrees<P>,
    ) -> Result<(), Halt> {
        self.path.back_up_to(0, search.problem, &mut search.meter.memory);
        for (state, action) in subtrees.ancestors {
            search.meter.memory.claim(search.heap_bytes(&state))?;
            self.path.extend(state, action, search.meter)?;
        }
        self.add_pending(search, subtrees.roots)
    }

    pub(super) fn into_table(self) -> Option<Store<P>> {
        (self.table_bytes > 0).then_some(self.seen)
    }

    /// For when the ledger has handed its paths on, and learnt of the best solution elsewhere.
    pub(super) fn follow_ledger<H>(&mut self, search: &Search<'_, '_, P, H>) {
        self.copied_at = (0, 0);
        self.bound = lesser(self.bound, search.ledger.best());
    }
}

fn worst_first<P: Problem>(a: &Pending<P>, b: &Pending<P>) -> Ordering {
    let key = |node: &Pending<P>| (node.costs.total(), node.costs.estimate);
    key(b).partial_cmp(&key(a)).unwrap_or(Ordering::Equal)
}

// These two take the child by value: a reference would force it out of the registers for every
// child, and not just for these rare ones.

#[cold]
#[inline(never)]
fn reach_goal<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<'_, '_, P, H>,
    path: &Path<P>,
    (action, goal): (P::Action, P::State),
    cost: P::Cost,
    copied_at: &mut u64,
) -> Result<(), Halt> {
    if search.ledger.admit_goal(cost) {
        search.improve(path.route_to((&action, &goal), *copied_at), cost)?;
        *copied_at = search.meter.expanded();
    }
    if search.ledger.is_settled() { Err(Halt::Done) } else { Ok(()) }
}

#[cold]
#[inline(never)]
fn come_nearer<P: Problem, H>(
    search: &mut Search<'_, '_, P, H>,
    path: &Path<P>,
    (action, end): (P::Action, P::State),
    costs: Costs<P::Cost>,
    copied_at: &mut u64,
) -> Result<(), Halt> {
    let route = path.route_to((&action, &end), *copied_at);
    search.ledger.record_partial_path(
        route,
        (costs.so_far, costs.estimate),
        &mut search.meter.memory,
    )?;
    *copied_at = search.meter.expanded();
    Ok(())
}
