//! One call of an engine on one thread: how it begins, what it has found, and how it ends.

use super::bounds::Bounds;
use super::findings::{Ancestors, Findings};
use super::lesser;
use super::options::{Options, Purpose};
use super::work_sharing::Remote;
use crate::control::{Error, Halt, Limits, Listener, Meter, size_of_result, with_stack_room};
use crate::model::{Cost, Heuristic, Problem, is_nan};
use crate::paths::{Report, ReportOf, Solution, SolutionOf, Status};
use crate::util::{Memory, allocated_bytes};

/// What the user gave an engine. Threads share it.
#[derive(Clone)]
pub struct Model<P, H> {
    pub problem: P,
    pub heuristic: H,
}

impl<P: Problem, H> Model<P, H> {
    /// Runs all of a call, with enough stack for however large its states and actions are.
    pub fn with_stack_room<T>(&self, call: impl FnOnce() -> T) -> T {
        let actions = || None.map(|state| self.problem.actions(state).into_iter());
        with_stack_room(size_of::<(P::State, P::Action)>() + size_of_result(&actions), call)
    }
}

pub struct Search<'a, P: Problem, H> {
    pub(crate) model: &'a Model<P, H>,
    pub meter: Meter,
    pub bounds: Bounds<P::Cost>,
    pub findings: Findings<P>,
    /// Whether a poll has come that a thread has not yet used to talk to the others.
    pub has_polled: bool,
    /// On the calling thread of a search in a cluster.
    pub remote: Option<&'a mut dyn Remote<P, H>>,
    listener: Listener<'a, ReportOf<P>>,
}

impl<'a, P: Problem, H> Search<'a, P, H> {
    pub fn new(
        model: &'a Model<P, H>,
        meter: Meter,
        bounds: Bounds<P::Cost>,
        listener: Listener<'a, ReportOf<P>>,
    ) -> Self {
        // Only a search that is stopped without a solution shows a partial path.
        let findings = Findings::new(meter.is_limited() && bounds.upper() >= P::Cost::INFINITY);
        Self { model, meter, bounds, findings, has_polled: false, remote: None, listener }
    }

    /// A whole call of an engine that cannot be resumed. `algorithm` gets the estimate of `start`.
    pub fn run(
        (model, options): (&'a Model<P, H>, &Options<P>),
        (start, limits, listener): (&P::State, &Limits, Listener<'a, ReportOf<P>>),
        algorithm: impl FnOnce(&mut Self, P::Cost) -> Result<(), Halt>,
    ) -> Result<ReportOf<P>, Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        model.with_stack_room(|| {
            let (starts, mut h) = (std::slice::from_ref(start), None);
            let on_root = |_: &_, estimate| h = Some(estimate);
            let mut search = Self::begin((model, options), (starts, limits, listener), on_root)?;
            let h = h.filter(|_| !search.bounds.is_solved());
            let end = h.map_or(Ok(()), |h| algorithm(&mut search, h));
            search.report(end, false)
        })
    }

    /// Begins a call by settling all that needs no expansion, and so no budget. `on_root` gets each
    /// start that is neither a goal nor a dead end, with its estimate.
    pub fn begin(
        (model, options): (&'a Model<P, H>, &Options<P>),
        (starts, limits, listener): (&[P::State], &Limits, Listener<'a, ReportOf<P>>),
        mut on_root: impl FnMut(&P::State, P::Cost),
    ) -> Result<Self, Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        let (Model { problem, heuristic }, tolerance) = (model, options.tolerance);
        tolerance.validate()?;
        let mut search = Self::new(model, Meter::new(limits), Bounds::new(tolerance), listener);
        let (zero, mut lowest_h, mut has_goal) = (P::Cost::ZERO, P::Cost::INFINITY, false);
        for start in starts {
            if problem.is_goal(start) {
                has_goal = true;
                if search.bounds.wants_solution(zero) {
                    search.adopt(Solution {
                        actions: Vec::new(),
                        states: vec![start.clone()],
                        cost: zero,
                    });
                }
            } else if tolerance.purpose == Purpose::Nearest || !problem.is_unsolvable(start) {
                let h = clamped(heuristic.estimate(start)).ok_or(Error::NanEstimate)?;
                lowest_h = lesser(lowest_h, h);
                if h < P::Cost::INFINITY {
                    on_root(start, h);
                }
            }
        }
        search.bounds.raise_lower(if has_goal { P::Cost::LEAST } else { lowest_h });
        if lowest_h < P::Cost::INFINITY {
            search.bounds.tolerance.fit_weight(lowest_h);
        }
        search.bounds.raise_lowest_open(search.bounds.tolerance.priority(zero, lowest_h, lowest_h));
        if let Some(known) = options.known.as_ref().filter(|_| !has_goal) {
            let replays = starts.iter().map(|start| known.replay(problem, start));
            let known = replays.reduce(Result::or).transpose()?;
            if let Some(known) = known.filter(|known| search.bounds.wants_solution(known.cost)) {
                let owned: usize = known.states.iter().map(|state| search.heap_bytes(state)).sum();
                search.meter.memory.claim_up_to(
                    size_of_val(known.states()) + size_of_val(known.actions()) + owned,
                );
                search.adopt(known);
            }
        }
        Ok(search)
    }

    /// Call after a [`Meter::step`], before listing a state's actions. `true` is a poll.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<bool, Halt> {
        let is_poll = self.meter.count_expansion()?;
        if is_poll {
            self.on_poll();
        }
        Ok(is_poll)
    }

    #[cold]
    #[inline(never)]
    pub fn on_poll(&mut self) {
        self.has_polled = true;
        self.findings.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.poll(&mut self.findings.progress, &mut self.meter);
    }

    /// Gives `talk` the other ranks, if there are any.
    pub fn with_remote<T>(
        &mut self,
        talk: impl FnOnce(&mut dyn Remote<P, H>, &mut Self) -> T,
    ) -> Option<T> {
        let remote = self.remote.take()?;
        let answer = talk(remote, self);
        self.remote = Some(remote);
        Some(answer)
    }

    /// What a container needs to count its memory.
    pub fn counting(&mut self) -> (&'a P, &mut Memory) {
        (&self.model.problem, &mut self.meter.memory)
    }

    pub fn heap_bytes(&self, state: &P::State) -> usize {
        allocated_bytes(self.model.problem.heap_bytes(state))
    }

    /// The report of a search that came to `end`. If it was stopped and `may_resume`, the search
    /// keeps its paths too.
    pub fn report(
        &mut self,
        end: Result<(), Halt>,
        may_resume: bool,
    ) -> Result<ReportOf<P>, Error> {
        let purpose = self.bounds.tolerance.purpose;
        let is_answered = purpose == Purpose::Solution && self.bounds.is_solved();
        let stop_reason = self.meter.stop_reason(end)?.filter(|_| !is_answered);
        let (status, lower_bound) = match stop_reason {
            Some(reason) => (Status::Stopped(reason), self.bounds.lower()),
            None => self.bounds.conclusion()?,
        };
        let found = &mut self.findings.progress.so_far;
        let (solution, partial_path) = match may_resume && stop_reason.is_some() {
            true => (found.solution.clone(), found.partial_path.clone()),
            false => (found.solution.take(), found.partial_path.take()),
        };
        let is_wanted = stop_reason.is_some() || purpose == Purpose::Nearest;
        let partial_path = partial_path.filter(|_| is_wanted && solution.is_none());
        Ok(Report { status, solution, partial_path, lower_bound, stats: self.meter.stats() })
    }

    /// Makes the way to `goal` the incumbent, if it is better.
    #[cold]
    #[inline(never)]
    pub fn reach_goal<'n, A: Ancestors<'n, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        goal: (P::State, P::Action, P::Cost),
    ) -> Result<(), Halt>
    where
        'a: 'n,
    {
        let cost = goal.2;
        if self.bounds.wants_solution(cost) {
            let counting = (&self.model.problem, &mut self.meter.memory);
            self.findings.trace_solution(ancestors(), goal, counting)?;
            self.announce(cost);
        }
        Ok(())
    }

    /// Makes a solution from elsewhere the incumbent, if it is better than the one held here.
    pub fn adopt(&mut self, solution: SolutionOf<P>) {
        let cost = solution.cost;
        if self.findings.progress.solution().is_none_or(|own| cost < own.cost) {
            self.findings.replace_solution(solution, (&self.model.problem, &mut self.meter.memory));
            self.announce(cost);
        }
    }

    fn announce(&mut self, cost: P::Cost) {
        let steps = self.findings.progress.solution().map_or(0, |solution| solution.actions.len());
        self.bounds.lower_upper(cost, steps as u32);
        self.findings.nearest = P::Cost::LEAST;
        self.findings.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.improved(&mut self.findings.progress, &mut self.meter);
    }
}

impl<P: Problem, H> AsMut<Meter> for Search<'_, P, H> {
    fn as_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

/// An estimate as it counts: a negative one as zero. `None` for NaN.
#[inline(always)]
pub fn clamped<C: Cost>(estimate: C) -> Option<C> {
    (!is_nan(estimate)).then(|| if estimate >= C::LEAST { estimate } else { C::LEAST })
}
