//! What a search has found and proved: the bounding half of branch-and-bound.
//!
//! The invariant: every solution cheaper than `best` leads through a node that the engine still
//! holds, or costs at least `set_aside`, or overflows.

use std::any::type_name;

use super::terms::Tolerance;
use super::{PartialPath, Report, ReportOf, Solution, Solved, Status, lesser};
use crate::control::{Halt, Memory, Meter, allocated_bytes};
use crate::{Cost, Error, Problem, Progress, Stats};

pub(super) struct Ledger<P: Problem> {
    pub(super) tolerance: Tolerance<P::Cost>,
    pub(super) progress: Progress<ReportOf<P>>,
    /// The cost of the best solution known, here or on another thread.
    best: P::Cost,
    /// No live node has a lower priority.
    floor: P::Cost,
    /// The lowest total of the nodes that were dropped for the ceiling or for `best`.
    set_aside: P::Cost,
    /// A state must have an estimate below this to become the end of the partial path.
    nearest: P::Cost,
    has_overflowed: bool,
    is_settled: bool,
}

/// A path from the start, which shares its first `kept` states with the one recorded before it.
/// Copying only the rest keeps a long run of improvements on a long path linear.
pub(super) struct Route<Steps> {
    pub(super) kept: usize,
    /// The other states, each with the action that leads to it (the start has none).
    pub(super) rest: Steps,
}

impl<P: Problem> Ledger<P> {
    pub(super) fn new(tolerance: Tolerance<P::Cost>) -> Self {
        Self {
            tolerance,
            progress: Progress::new(Self::blank_report(P::Cost::ZERO)),
            best: P::Cost::INFINITY,
            floor: P::Cost::ZERO,
            set_aside: P::Cost::INFINITY,
            nearest: P::Cost::INFINITY,
            has_overflowed: false,
            is_settled: false,
        }
    }

    fn blank_report(lower_bound: P::Cost) -> ReportOf<P> {
        // Nobody sees the status before `conclude` has set it.
        let (status, stats) = (Status::Unsolvable, Stats::default());
        Report { status, solution: None, partial_path: None, lower_bound, stats }
    }

    #[inline]
    pub(super) fn best(&self) -> P::Cost {
        self.best
    }

    /// Whether the caller's question is answered, so that the search may end.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Whether a node whose cost so far + estimate is `total` is worth keeping. If not, the
    /// caller must drop it.
    #[inline(always)]
    pub(super) fn admit(&mut self, total: P::Cost) -> bool {
        let is_bounded = self.tolerance.is_above_ceiling(total)
            || (self.best < P::Cost::INFINITY && self.tolerance.accepts(self.best, total));
        if is_bounded {
            self.set_aside = lesser(self.set_aside, total);
        }
        !is_bounded
    }

    /// Whether a goal reached at `cost` is worth recording.
    pub(super) fn admit_goal(&mut self, cost: P::Cost) -> bool {
        if self.tolerance.is_above_ceiling(cost) {
            self.set_aside = lesser(self.set_aside, cost);
            return false;
        }
        cost < self.best
    }

    pub(super) fn note_overflow(&mut self) {
        self.has_overflowed = true;
    }

    /// Notes that no live node has a priority below `floor`, which is `INFINITY` if none is left.
    #[inline]
    pub(super) fn raise_floor(&mut self, floor: P::Cost) {
        if floor > self.floor {
            self.floor = floor;
            self.raise_bound(lesser(self.tolerance.bound_from(floor), self.set_aside));
        }
    }

    /// Notes that no solution costs less than `bound`, except one that is known.
    pub(super) fn raise_bound(&mut self, bound: P::Cost) {
        let proved = &mut self.progress.so_far.lower_bound;
        *proved = lesser(if bound > *proved { bound } else { *proved }, self.best);
        self.is_settled = if self.best < P::Cost::INFINITY {
            self.best <= self.floor.tie_limit() || self.tolerance.accepts(self.best, *proved)
        } else {
            self.floor >= P::Cost::INFINITY || self.tolerance.is_above_ceiling(*proved)
        };
    }

    fn lower_best(&mut self, cost: P::Cost) {
        self.best = cost;
        self.skip_partial_path();
        self.raise_bound(P::Cost::ZERO);
    }

    pub(super) fn set_solution(&mut self, solution: Solution<P::State, P::Action, P::Cost>) {
        self.lower_best(solution.cost);
        self.progress.so_far.solution = Some(solution);
    }

    /// Makes `route` the best solution. If there is no memory for it, the old one stands.
    pub(super) fn record_solution<'a>(
        &mut self,
        problem: &P,
        route: Route<impl Iterator<Item = (Option<&'a P::Action>, &'a P::State)> + Clone>,
        cost: P::Cost,
        memory: &mut Memory,
    ) -> Result<(), Halt>
    where
        P::State: 'a,
        P::Action: 'a,
    {
        let heap_bytes = |state| allocated_bytes(problem.heap_bytes(state));
        let mut first = Solution { actions: Vec::new(), states: Vec::new(), cost };
        let solution = self.progress.so_far.solution.as_mut().unwrap_or(&mut first);

        let length = route.kept + route.rest.clone().count();
        let more_states = length.saturating_sub(solution.states.len());
        let more_actions = (length - 1).saturating_sub(solution.actions.len());
        let room = (memory.reserve(&mut solution.states, more_states))
            .and_then(|()| memory.reserve(&mut solution.actions, more_actions))
            .and_then(|()| {
                memory.claim(route.rest.clone().map(|(_, state)| heap_bytes(state)).sum())
            });
        if room.is_err() {
            memory.free(first.states);
            memory.free(first.actions);
            return room;
        }

        for state in solution.states.drain(route.kept..) {
            memory.release(allocated_bytes(problem.heap_bytes(&state)));
        }
        solution.actions.truncate(route.kept.saturating_sub(1));
        for (action, state) in route.rest {
            solution.actions.extend(action.cloned());
            solution.states.push(state.clone());
        }
        solution.cost = cost;
        self.progress.so_far.solution.get_or_insert(first);
        self.lower_best(cost);
        Ok(())
    }

    /// For a search that cannot be stopped, or has a solution.
    pub(super) fn skip_partial_path(&mut self) {
        self.nearest = P::Cost::ZERO;
    }

    /// Whether a state with this estimate would make a better end for the partial path.
    #[inline(always)]
    pub(super) fn is_nearest(&self, estimate: P::Cost) -> bool {
        estimate < self.nearest
    }

    /// Makes `route` the partial path. If there is no memory for it, the old one stands.
    pub(super) fn record_partial_path<'a>(
        &mut self,
        route: Route<impl Iterator<Item = (Option<&'a P::Action>, &'a P::State)> + Clone>,
        (cost, estimate): (P::Cost, P::Cost),
        memory: &mut Memory,
    ) -> Result<(), Halt>
    where
        P::State: 'a,
        P::Action: 'a,
    {
        let Some((_, end)) = route.rest.clone().last() else { return Ok(()) };
        let recorded = &mut self.progress.so_far.partial_path;
        let mut first = Vec::new();
        let actions = recorded.as_mut().map_or(&mut first, |path| &mut path.actions);
        let more = (route.kept + route.rest.clone().count() - 1).saturating_sub(actions.len());
        memory.reserve(actions, more)?;

        let mut actions = std::mem::take(actions);
        actions.truncate(route.kept.saturating_sub(1));
        actions.extend(route.rest.filter_map(|(action, _)| action.cloned()));
        *recorded = Some(PartialPath { actions, end: end.clone(), cost, estimate });
        self.nearest = estimate;
        Ok(())
    }

    /// A ledger for one thread of several, to be [`merge`](Self::merge)d back.
    pub(super) fn fork(&self) -> Self {
        let progress = Progress::new(Self::blank_report(self.progress.lower_bound()));
        Self { progress, ..*self }
    }

    /// Takes over what `fork` has found, and tells it what the others have.
    pub(super) fn merge(&mut self, fork: &mut Self, problem: &P, fork_memory: &mut Memory) {
        if let Some(solution) = fork.progress.so_far.solution.take() {
            let owned =
                solution.states.iter().map(|state| allocated_bytes(problem.heap_bytes(state)));
            fork_memory.release(owned.sum());
            fork_memory.forget(&solution.states);
            fork_memory.forget(&solution.actions);
            if solution.cost < self.best {
                self.set_solution(solution);
            }
        }
        if let Some(path) = fork.progress.so_far.partial_path.take() {
            fork_memory.forget(&path.actions);
            if path.estimate < self.nearest {
                self.nearest = path.estimate;
                self.progress.so_far.partial_path = Some(path);
            }
        }
        self.set_aside = lesser(self.set_aside, fork.set_aside);
        self.has_overflowed |= fork.has_overflowed;
        (fork.best, fork.nearest) = (self.best, self.nearest);
    }

    /// The report of a search that came to `end`. A ledger that `may_resume` keeps its paths
    /// if the search was stopped.
    pub(super) fn conclude(
        &mut self,
        end: Result<(), Halt>,
        meter: &mut Meter<'_>,
        may_resume: bool,
    ) -> Solved<P> {
        let stop_reason = meter.stop_reason(end)?.filter(|_| !self.is_settled);
        let has_ceiling = self.tolerance.ceiling.is_some_and(|ceiling| ceiling < P::Cost::INFINITY);
        let so_far = &mut self.progress.so_far;
        so_far.status = match (stop_reason, &so_far.solution) {
            (Some(reason), _) => Status::Stopped(reason),
            (None, Some(_)) if self.best <= so_far.lower_bound.tie_limit() => {
                so_far.lower_bound = self.best;
                Status::Optimal
            }
            (None, Some(_)) => Status::WithinGap,
            (None, None) if self.has_overflowed && !has_ceiling => {
                return Err(Error::CostOverflow { cost_type: type_name::<P::Cost>() });
            }
            (None, None) if self.has_overflowed || so_far.lower_bound < P::Cost::INFINITY => {
                Status::AboveCeiling
            }
            (None, None) => Status::Unsolvable,
        };
        if stop_reason.is_none() || so_far.solution.is_some() {
            so_far.partial_path = None;
        }
        so_far.stats = meter.stats();
        Ok(if may_resume && stop_reason.is_some() {
            so_far.clone()
        } else {
            std::mem::replace(so_far, Self::blank_report(P::Cost::ZERO))
        })
    }
}
