//! One call of an engine on one thread: how it begins, what it has found, and how it ends.

use super::bounds::Bounds;
use super::options::Options;
use super::tracing::{Ancestors, SolutionOf, Trace};
use crate::control::{
    Error, Halt, Limits, Listener, Meter, Progress, Stats, size_of_result, with_stack_room,
};
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::{Report, ReportOf, Solution, Status};
use crate::util::allocated_bytes;

/// What the user gave an engine. Threads share it.
#[derive(Clone)]
pub(crate) struct Model<P, H> {
    pub(crate) problem: P,
    pub(crate) heuristic: H,
}

impl<P: Problem, H> Model<P, H> {
    /// The size of all that a frame holds for one node.
    #[inline(always)]
    pub(crate) fn node_bytes(&self) -> usize {
        let mut none = std::iter::empty();
        let actions = || none.next().map(|state| self.problem.actions(state).into_iter());
        size_of::<(P::State, P::Action)>() + size_of_result(&actions)
    }

    /// Runs all of a call, with enough stack for however large its states are.
    #[inline(always)]
    pub(crate) fn call<T>(&self, search: impl FnOnce() -> T) -> T {
        with_stack_room(self.node_bytes(), search)
    }
}

/// The paths that a search has to show.
pub(crate) struct Findings<P: Problem> {
    /// Holds the incumbent and the partial path, where the progress closure can see them.
    progress: Progress<ReportOf<P>>,
    solution_trace: Trace,
    partial_trace: Trace,
    /// A state must have an estimate below this to become the end of the partial path.
    nearest: P::Cost,
}

pub(crate) struct Search<'a, P: Problem, H> {
    pub(crate) model: &'a Model<P, H>,
    pub(crate) meter: Meter,
    pub(crate) bounds: Bounds<P::Cost>,
    pub(crate) findings: Findings<P>,
    /// Whether a poll has come that a thread has not yet used to talk to the others.
    pub(crate) has_polled: bool,
    listener: Listener<'a, ReportOf<P>>,
}

impl<'a, P: Problem, H> Search<'a, P, H> {
    pub(crate) fn new(
        model: &'a Model<P, H>,
        meter: Meter,
        bounds: Bounds<P::Cost>,
        listener: Listener<'a, ReportOf<P>>,
    ) -> Self {
        // Nobody is meant to see the status before `report` has set it.
        let (status, lower_bound, stats) = (Status::Unsolvable, P::Cost::ZERO, Stats::default());
        let blank = Report { status, solution: None, partial_path: None, lower_bound, stats };
        let findings = Findings {
            progress: Progress::new(blank),
            solution_trace: Trace::default(),
            partial_trace: Trace::default(),
            // Only a search that is stopped without a solution shows a partial path.
            nearest: match meter.is_limited() && bounds.upper() >= P::Cost::INFINITY {
                true => P::Cost::INFINITY,
                false => P::Cost::ZERO,
            },
        };
        Self { model, meter, bounds, findings, has_polled: false, listener }
    }

    /// Begins a call by settling all that needs no expansion, and so no budget. Also gives the
    /// estimate of `start`, if there is still something to search for.
    pub(crate) fn begin(
        model: &'a Model<P, H>,
        options: &Options<P>,
        start: &P::State,
        limits: &Limits,
        listener: Listener<'a, ReportOf<P>>,
    ) -> Result<(Self, Option<P::Cost>), Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        let Model { problem, heuristic } = model;
        options.tolerance.validate()?;
        let mut search =
            Self::new(model, Meter::new(limits), Bounds::new(options.tolerance), listener);
        let zero = P::Cost::ZERO;
        if problem.is_goal(start) {
            search.adopt(Solution { actions: Vec::new(), states: vec![start.clone()], cost: zero });
            return Ok((search, None));
        }
        let known = options.known.as_ref().map(|known| known.replay(problem, start)).transpose()?;
        let h = match problem.is_unsolvable(start) {
            true => P::Cost::INFINITY,
            false => at_least_zero(heuristic.estimate(start)).ok_or(Error::NanEstimate)?,
        };
        search.bounds.raise_lower(h);
        search.bounds.raise_lowest_open(options.tolerance.priority(zero, h, h));
        if let Some(known) = known.filter(|known| search.bounds.wants_solution(known.cost)) {
            search.adopt(known);
        }
        let h = (!search.bounds.is_solved()).then_some(h);
        Ok((search, h))
    }

    /// Call before listing a state's actions, and after a [`Meter::step`]. It says whether this is a poll.
    #[inline(always)]
    pub(crate) fn expand(&mut self) -> Result<bool, Halt> {
        let is_poll = self.meter.count_expansion()?;
        if is_poll {
            self.on_poll();
        }
        Ok(is_poll)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn on_poll(&mut self) {
        self.has_polled = true;
        self.findings.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.poll(&mut self.findings.progress, &mut self.meter);
    }

    #[inline(always)]
    pub(crate) fn heap_bytes(&self, state: &P::State) -> usize {
        allocated_bytes(self.model.problem.heap_bytes(state))
    }

    /// The report of a search that came to `end`. If it was stopped and `may_resume`, the search
    /// keeps its paths too.
    pub(crate) fn report(
        &mut self,
        end: Result<(), Halt>,
        may_resume: bool,
    ) -> Result<ReportOf<P>, Error> {
        let stop_reason = self.meter.stop_reason(end)?.filter(|_| !self.bounds.is_solved());
        let (status, lower_bound) = match stop_reason {
            Some(reason) => (Status::Stopped(reason), self.bounds.lower()),
            None => self.bounds.conclusion()?,
        };
        let found = &mut self.findings.progress.so_far;
        let (solution, partial_path) = match may_resume && stop_reason.is_some() {
            true => (found.solution.clone(), found.partial_path.clone()),
            false => (found.solution.take(), found.partial_path.take()),
        };
        let partial_path = partial_path.filter(|_| stop_reason.is_some() && solution.is_none());
        Ok(Report { status, solution, partial_path, lower_bound, stats: self.meter.stats() })
    }
}

/// The incumbent and the partial path.
impl<P: Problem, H> Search<'_, P, H> {
    pub(crate) fn incumbent(&self) -> Option<&SolutionOf<P>> {
        self.findings.progress.solution()
    }

    /// Makes the way to `goal` the incumbent, if it is better.
    #[cold]
    #[inline(never)]
    pub(super) fn reach_goal<'n, A: Ancestors<'n, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        (state, action): (&P::State, &P::Action),
        cost: P::Cost,
    ) -> Result<(), Halt>
    where
        P: 'n,
    {
        let Findings { progress, solution_trace, .. } = &mut self.findings;
        if self.bounds.wants_solution(cost) {
            let counting = (&self.model.problem, &mut self.meter.memory);
            solution_trace.copy_solution(
                &mut progress.so_far.solution,
                (ancestors(), (state, action, cost)),
                counting,
            )?;
            self.announce(cost);
        }
        Ok(())
    }

    /// Makes a solution from elsewhere the incumbent, if it is better than the one held here.
    pub(super) fn adopt(&mut self, solution: SolutionOf<P>) {
        let (cost, Findings { progress, solution_trace, .. }) = (solution.cost, &mut self.findings);
        if progress.solution().is_none_or(|own| cost < own.cost) {
            let counting = (&self.model.problem, &mut self.meter.memory);
            solution_trace.replace_solution(&mut progress.so_far.solution, solution, counting);
            self.announce(cost);
        }
    }

    fn announce(&mut self, cost: P::Cost) {
        self.bounds.lower_upper(cost);
        self.findings.nearest = P::Cost::ZERO;
        self.findings.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.improved(&mut self.findings.progress, &mut self.meter);
    }

    /// Whether a state with this estimate would make a better end for the partial path.
    #[inline(always)]
    pub(super) fn is_nearest(&self, h: P::Cost) -> bool {
        h < self.findings.nearest
    }

    #[cold]
    #[inline(never)]
    pub(super) fn come_nearer<'n, A: Ancestors<'n, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        (state, action): (&P::State, &P::Action),
        (g, h): (P::Cost, P::Cost),
    ) -> Result<(), Halt>
    where
        P: 'n,
    {
        let Findings { progress, partial_trace, nearest, .. } = &mut self.findings;
        let path = &mut progress.so_far.partial_path;
        partial_trace.copy_partial_path(
            path,
            (ancestors(), (state, action, g), h),
            &mut self.meter.memory,
        )?;
        *nearest = h;
        Ok(())
    }

    /// Takes over the paths of a helper thread, where they are better.
    pub(super) fn absorb(&mut self, helper: Findings<P>) {
        let Report { solution, partial_path, .. } = helper.progress.so_far;
        solution.into_iter().for_each(|solution| self.adopt(solution));
        if let Some(path) = partial_path.filter(|path| self.is_nearest(path.estimate)) {
            self.findings.nearest = path.estimate;
            self.findings.partial_trace.forget();
            self.findings.progress.so_far.partial_path = Some(path);
        }
    }

    /// For when the engine's stamps have come to mean other nodes.
    pub(crate) fn forget_traces(&mut self) {
        self.findings.solution_trace.forget();
        self.findings.partial_trace.forget();
    }
}

impl<P: Problem, H> AsMut<Meter> for Search<'_, P, H> {
    fn as_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

/// `None` for NaN.
#[inline(always)]
pub(super) fn at_least_zero<C: Cost>(estimate: C) -> Option<C> {
    if estimate >= C::ZERO { Some(estimate) } else { (estimate < C::ZERO).then_some(C::ZERO) }
}
