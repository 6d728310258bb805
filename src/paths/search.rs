//! The steps that every engine takes in the same way: opening a search, and sizing up a child.

use super::ReportOf;
use super::ledger::{Ledger, Route};
use super::terms::{Terms, check_step};
use crate::control::{Halt, Listener, Meter, allocated_bytes};
use crate::{Cost, Error, Heuristic, Problem, Solution};

/// One call of an engine, on one thread.
pub(super) struct Search<'a, 'limits, P: Problem, H> {
    pub(super) problem: &'a P,
    pub(super) heuristic: &'a H,
    pub(super) ledger: &'a mut Ledger<P>,
    pub(super) meter: &'a mut Meter<'limits>,
    pub(super) listener: Listener<'a, ReportOf<P>>,
}

/// What is known of a live node's costs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Costs<C> {
    /// From the start to here.
    pub(super) so_far: C,
    pub(super) estimate: C,
}

impl<C: Cost> Costs<C> {
    /// Cost so far + estimate: no solution through the node costs less.
    #[inline]
    pub(super) fn total(self) -> C {
        self.so_far.checked_add(self.estimate).unwrap_or(C::INFINITY)
    }
}

pub(super) enum Child<C> {
    Goal,
    Live {
        estimate: C,
        total: C,
    },
    /// Its estimate is infinite, or its total overflows.
    DeadEnd,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Search<'_, '_, P, H> {
    /// Settles all that needs no expansion, and so no budget. Gives the start's costs if there is
    /// still something to search for.
    pub(super) fn open(
        &mut self,
        start: &P::State,
        terms: &Terms<P>,
    ) -> Result<Option<Costs<P::Cost>>, Error> {
        terms.tolerance.validate()?;
        if !self.meter.is_limited() {
            self.ledger.skip_partial_path();
        }
        let so_far = P::Cost::ZERO;
        if self.problem.is_goal(start) {
            let states = vec![start.clone()];
            self.ledger.set_solution(Solution { actions: Vec::new(), states, cost: so_far });
            self.listener.improved(&mut self.ledger.progress, self.meter);
            return Ok(None);
        }
        let known =
            terms.known.as_ref().map(|known| known.replay(self.problem, start)).transpose()?;
        let estimate = match self.problem.is_unsolvable(start) {
            true => P::Cost::INFINITY,
            false => at_least_zero(self.heuristic.estimate(start)).ok_or(Error::NanEstimate)?,
        };
        self.ledger.raise_bound(estimate);
        self.ledger.raise_floor(terms.tolerance.priority(so_far, estimate, estimate));
        if let Some(known) = known.filter(|known| self.ledger.admit_goal(known.cost)) {
            self.ledger.set_solution(known);
            self.listener.improved(&mut self.ledger.progress, self.meter);
        }
        Ok((!self.ledger.is_settled()).then_some(Costs { so_far, estimate }))
    }

    /// The cost so far after a `step`, unless that is no step, overflows, or `leads_back` to the
    /// parent; otherwise it counts as a child.
    #[inline(always)]
    pub(super) fn take_step(
        &mut self,
        so_far: P::Cost,
        step: P::Cost,
        leads_back: bool,
    ) -> Result<Option<P::Cost>, Halt> {
        if (P::Cost::ZERO..).contains(&step) {
            if leads_back {
                return Ok(None);
            }
            if let Some(cost) = so_far.checked_add(step).filter(|cost| *cost < P::Cost::INFINITY) {
                self.meter.count_child();
                return Ok(Some(cost));
            }
        }
        self.drop_step(step).map(|()| None)
    }

    #[cold]
    fn drop_step(&mut self, step: P::Cost) -> Result<(), Halt> {
        check_step(step).map_err(|error| self.meter.fail(error))?;
        self.note_infinite_total(step);
        Ok(())
    }

    /// Sizes up `child`, reached at `so_far` from a `parent` with that estimate.
    #[inline(always)]
    pub(super) fn assess(
        &mut self,
        (parent, parent_estimate): (&P::State, P::Cost),
        child: &P::State,
        so_far: P::Cost,
    ) -> Result<Child<P::Cost>, Halt> {
        if self.problem.is_goal(child) {
            return Ok(Child::Goal);
        }
        // A zero may stand for a negative estimate, and `update` would need the real one.
        let estimate = if parent_estimate > P::Cost::ZERO {
            self.heuristic.update(parent, parent_estimate, child)
        } else {
            self.heuristic.estimate(child)
        };
        let Some(estimate) = at_least_zero(estimate) else {
            return Err(self.meter.fail(Error::NanEstimate));
        };
        match so_far.checked_add(estimate) {
            Some(total) if total < P::Cost::INFINITY => Ok(Child::Live { estimate, total }),
            _ => {
                self.note_infinite_total(estimate);
                Ok(Child::DeadEnd)
            }
        }
    }

    /// A sum that is infinite although its last `term` is not has overflowed.
    #[cold]
    fn note_infinite_total(&mut self, term: P::Cost) {
        if term < P::Cost::INFINITY {
            self.ledger.note_overflow();
        }
    }

    /// Records a solution that the ledger has admitted, and tells the caller.
    pub(super) fn improve<'r>(
        &mut self,
        route: Route<impl Iterator<Item = (Option<&'r P::Action>, &'r P::State)> + Clone>,
        cost: P::Cost,
    ) -> Result<(), Halt>
    where
        P::State: 'r,
        P::Action: 'r,
    {
        self.ledger.record_solution(self.problem, route, cost, &mut self.meter.memory)?;
        self.listener.improved(&mut self.ledger.progress, self.meter);
        Ok(())
    }

    #[cold]
    pub(super) fn give_sign_of_life(&mut self) {
        self.listener.beat(&mut self.ledger.progress, self.meter);
    }

    #[inline(always)]
    pub(super) fn heap_bytes(&self, state: &P::State) -> usize {
        allocated_bytes(self.problem.heap_bytes(state))
    }
}

/// `None` for NaN.
#[inline(always)]
fn at_least_zero<C: Cost>(estimate: C) -> Option<C> {
    if estimate >= C::ZERO { Some(estimate) } else { (estimate < C::ZERO).then_some(C::ZERO) }
}
