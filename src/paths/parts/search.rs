//! One call of an engine on one thread: how it begins, what it has found, and how it ends.

use super::bounds::Bounds;
use super::incumbent::{Ancestors, Incumbent, Successor};
use super::options::{Config, Purpose, lesser};
use crate::control::{Error, Halt, Limits, Listener, Meter};
use crate::model::{Cost, Heuristic, Problem, is_nan};
use crate::paths::report::{Report, ReportOf, Solution, SolutionOf, Status};
use crate::util::allocated_bytes;
use crate::util::stack::{size_of_result, with_stack_room};

/// What the user gave an engine. Threads share it.
#[derive(Clone)]
pub struct Model<P, H> {
    pub problem: P,
    pub heuristic: H,
}

impl<P: Problem, H> Model<P, H> {
    /// Runs all of a call, with enough stack for however large its states and actions are.
    #[inline(always)]
    pub fn with_stack_room<T>(&self, call: impl FnOnce() -> T) -> T {
        let actions = || None.map(|state| self.problem.actions(state).into_iter());
        with_stack_room(size_of::<(P::State, P::Action)>() + size_of_result(&actions), call)
    }
}

pub struct Search<'a, P: Problem, H> {
    pub model: &'a Model<P, H>,
    pub meter: Meter,
    pub bounds: Bounds<P::Cost>,
    pub incumbent: Incumbent<P>,
    /// Whether a poll has come that the engine has not yet acted on.
    pub has_polled: bool,
    listener: Listener<'a, ReportOf<P>>,
}

impl<'a, P: Problem, H> Search<'a, P, H> {
    #[inline(always)]
    pub fn new(
        model: &'a Model<P, H>,
        meter: Meter,
        bounds: Bounds<P::Cost>,
        listener: Listener<'a, ReportOf<P>>,
    ) -> Self {
        // Only a search that is stopped without a solution shows a partial path.
        let incumbent = Incumbent::new(meter.is_limited() && bounds.upper() >= P::Cost::INFINITY);
        Self { model, meter, bounds, incumbent, has_polled: false, listener }
    }

    /// A whole call of an engine that cannot be resumed. `algorithm` gets the estimate of `start`.
    pub fn run(
        model: &'a Model<P, H>,
        config: &Config<P>,
        start: &P::State,
        limits: &Limits,
        listener: Listener<'a, ReportOf<P>>,
        algorithm: impl FnOnce(&mut Self, P::Cost) -> Result<(), Halt>,
    ) -> Result<ReportOf<P>, Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        model.with_stack_room(|| {
            let bounds = Bounds::new(config.options);
            let mut search = Self::new(model, Meter::new(limits), bounds, listener);
            let h = search.begin_at(config, start)?.filter(|_| !search.bounds.is_solved());
            let end = h.map_or(Ok(()), |h| algorithm(&mut search, h));
            search.report(end, false)
        })
    }

    /// [`begin`](Self::begin) at one start. It gives the estimate, if that needs expanding.
    pub fn begin_at(
        &mut self,
        config: &Config<P>,
        start: &P::State,
    ) -> Result<Option<P::Cost>, Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        let mut h = None;
        self.begin(config, std::slice::from_ref(start), &mut |_, estimate| h = Some(estimate))?;
        Ok(h)
    }

    /// Begins a call by settling all that needs no expansion, and so no budget. `on_root` gets each
    /// start that is neither a goal nor a dead end, with its estimate.
    pub fn begin(
        &mut self,
        config: &Config<P>,
        starts: &[P::State],
        on_root: &mut dyn FnMut(&P::State, P::Cost),
    ) -> Result<(), Error>
    where
        H: Heuristic<P::State, P::Cost>,
    {
        let Model { problem, heuristic } = self.model;
        self.bounds.options.validate()?;
        let zero = P::Cost::ZERO;
        let mut lowest_h = P::Cost::INFINITY;
        let mut has_goal = false;
        for start in starts {
            if problem.is_goal(start) {
                has_goal = true;
                if self.bounds.wants_solution(zero) {
                    self.adopt(Solution::at(start.clone()));
                }
            } else if self.bounds.options.purpose == Purpose::Nearest
                || !problem.is_unsolvable(start)
            {
                let h = clamped(heuristic.estimate(start)).ok_or(Error::NanEstimate)?;
                lowest_h = lesser(lowest_h, h);
                if h < P::Cost::INFINITY {
                    on_root(start, h);
                }
            }
        }
        self.bounds.raise_lower(if has_goal { P::Cost::LEAST } else { lowest_h });
        if lowest_h < P::Cost::INFINITY {
            self.bounds.options.fit_weight(lowest_h);
        }
        self.bounds.raise_lowest_open(self.bounds.options.priority(zero, lowest_h, lowest_h));
        if let Some(known) = config.known.as_ref().filter(|_| !has_goal) {
            let mut replay = |start| known.replay(problem, start, &mut self.bounds.options);
            let known = starts.iter().map(&mut replay).reduce(Result::or).transpose()?;
            if let Some(known) = known.filter(|known| self.bounds.wants_solution(known.cost)) {
                let owned: usize = known.states.iter().map(|state| self.heap_bytes(state)).sum();
                let bytes = size_of_val(known.states()) + size_of_val(known.actions()) + owned;
                self.meter.memory.claim_up_to(bytes);
                self.adopt(known);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn problem(&self) -> &'a P {
        &self.model.problem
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
        self.incumbent.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.poll(&mut self.incumbent.progress, &mut self.meter);
    }

    #[inline(always)]
    pub fn heap_bytes(&self, state: &P::State) -> usize {
        allocated_bytes(self.model.problem.heap_bytes(state))
    }

    /// The report of a search that came to `end`. If it was stopped and `may_resume`, the search
    /// keeps its solution too.
    pub fn report(
        &mut self,
        end: Result<(), Halt>,
        may_resume: bool,
    ) -> Result<ReportOf<P>, Error> {
        let is_answered =
            self.bounds.options.purpose == Purpose::Solution && self.bounds.is_solved();
        let stop_reason = self.meter.stop_reason(end)?.filter(|_| !is_answered);
        let (status, lower_bound) = match stop_reason {
            Some(reason) => (Status::Stopped(reason), self.bounds.lower()),
            None => self.bounds.conclusion()?,
        };
        let found = &mut self.incumbent.progress.so_far;
        let solution = match may_resume && stop_reason.is_some() {
            true => found.solution.clone(),
            false => found.solution.take(),
        };
        let partial_path =
            found.partial_path.take().filter(|_| stop_reason.is_some() && solution.is_none());
        Ok(Report { status, solution, partial_path, lower_bound, stats: self.meter.stats() })
    }

    /// Makes the way to `goal` the incumbent, if it is better. Its parent had promised `parent_f`.
    #[cold]
    #[inline(never)]
    pub fn reach_goal<'n, A: Ancestors<'n, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        goal: Successor<P>,
        parent_f: P::Cost,
    ) -> Result<(), Halt>
    where
        'a: 'n,
    {
        let cost = goal.g;
        if self.bounds.wants_solution(cost) {
            let problem = self.problem();
            self.incumbent.trace_solution(ancestors(), goal, problem, &mut self.meter.memory)?;
            self.announce(cost, parent_f);
        }
        Ok(())
    }

    /// Makes a solution from elsewhere the incumbent, if it is better than the one held here.
    pub fn adopt(&mut self, solution: SolutionOf<P>) {
        let cost = solution.cost;
        if self.incumbent.progress.solution().is_none_or(|own| cost < own.cost) {
            self.incumbent.replace_solution(solution, self.problem(), &mut self.meter.memory);
            self.announce(cost, P::Cost::LEAST);
        }
    }

    fn announce(&mut self, cost: P::Cost, promised: P::Cost) {
        let steps = self.incumbent.progress.solution().map_or(0, |found| found.actions.len());
        self.bounds.compare_with_solution(promised, cost, steps as u32);
        self.bounds.lower_upper(cost, steps as u32);
        self.incumbent.nearest = P::Cost::LEAST;
        self.incumbent.progress.so_far.lower_bound = self.bounds.lower();
        self.listener.improved(&mut self.incumbent.progress, &mut self.meter);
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
