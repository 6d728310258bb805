//! Making a child and judging it, for every engine.
//!
//! These are separate steps, so that an engine can drop an action before paying for its child, and
//! a duplicate before paying for its estimate.

use super::findings::Ancestors;
use super::observer::Fate;
use super::options::check_step;
use super::search::{Model, Search, clamped};
use crate::control::{Error, Halt};
use crate::model::{Cost, Heuristic, Problem, is_nan, is_valid_step, sum_at_least};

/// The node that is being expanded.
pub struct Parent<'a, P: Problem> {
    pub g: P::Cost,
    pub h: P::Cost,
    pub state: &'a P::State,
}

/// A child that is worth keeping open.
pub struct Evaluation<C> {
    pub h: C,
    /// What orders nodes: `f`, unless there is a weight.
    pub priority: C,
}

impl<'a, P: Problem, H: Heuristic<P::State, P::Cost>> Search<'a, P, H> {
    /// Whether the bound of `action` shows that its child need not be made.
    #[inline(always)]
    pub fn rules_out(&mut self, parent: &Parent<P>, action: &P::Action) -> Result<bool, Halt> {
        let bound = self.model.problem.action_bound(parent.state, action);
        if is_nan(bound) {
            return Err(self.meter.fail(Error::NanEstimate));
        } else if bound <= P::Cost::LEAST {
            return Ok(false);
        }
        self.meter.step()?;
        let (f, bounds) = (sum_at_least(parent.g, bound), &mut self.bounds);
        if f >= P::Cost::INFINITY {
            bounds.note_infinite_sum(parent.g, bound);
        } else if f < bounds.next_threshold && !bounds.prunes(f) {
            if f <= bounds.threshold {
                return Ok(false);
            }
            bounds.note_beyond_threshold(f);
        }
        Ok(true)
    }

    /// The child that `action` leads to and its `g`, unless that is no step, its cost overflows, or
    /// it is the `grandparent` again.
    #[inline(always)]
    pub fn generate(
        &mut self,
        parent: &Parent<P>,
        action: &P::Action,
        grandparent: Option<&P::State>,
    ) -> Result<Option<(P::State, P::Cost)>, Halt> {
        let mut slot = None;
        let g = self.generate_in(&mut slot, parent, action, grandparent)?.map(|(.., g)| g);
        Ok(slot.map(|(state, _)| state).zip(g))
    }

    /// [`generate`](Self::generate), which leaves the child in `slot` and also gives the step's
    /// cost. Not moving a state that was just written field by field saves a tenth of the time.
    #[inline(always)]
    pub fn generate_in<'s>(
        &mut self,
        slot: &'s mut Option<(P::State, P::Cost)>,
        parent: &Parent<P>,
        action: &P::Action,
        grandparent: Option<&P::State>,
    ) -> Result<Option<(&'s P::State, P::Cost, P::Cost)>, Halt> {
        self.meter.step()?;
        let &mut (ref state, step) = slot.insert(self.model.problem.apply(parent.state, action));
        if is_valid_step(step) {
            if Some(state) == grandparent {
                return Ok(None);
            }
            if let Some(g) = parent.g.checked_add(step).filter(|g| *g < P::Cost::INFINITY) {
                self.meter.count_child();
                return Ok(Some((state, step, g)));
            }
        }
        self.reject_step(parent.g, step).map(|()| None)
    }

    /// The estimate of a child, or why it needs no expanding. A goal becomes the incumbent if it is
    /// better, and so may a child the end of the partial path; only then are `ancestors` asked for.
    #[inline(always)]
    pub fn evaluate<'n, A: Ancestors<'n, P>>(
        &mut self,
        parent: &Parent<P>,
        (state, action, g): (&P::State, &P::Action, P::Cost),
        ancestors: impl FnOnce() -> A,
    ) -> Result<Result<Evaluation<P::Cost>, Fate>, Halt>
    where
        'a: 'n,
    {
        let Model { problem, heuristic } = self.model;
        // The rare calls get copies: a reference would force every child out of the registers.
        if problem.is_goal(state) {
            self.reach_goal(ancestors, (state.clone(), action.clone(), g))?;
            return Ok(Err(Fate::Goal));
        }
        // A zero may stand for a negative estimate, and `update` would need the real one.
        let h = match parent.h > P::Cost::LEAST {
            true => heuristic.update(parent.state, parent.h, state),
            false => heuristic.estimate(state),
        };
        let Some(h) = clamped(h) else { return Err(self.meter.fail(Error::NanEstimate)) };
        let mut priority = g.checked_add(h).unwrap_or(P::Cost::INFINITY);
        if !self.bounds.is_plain(priority) {
            priority = match self.judge(g, h) {
                Ok(priority) => priority,
                Err(fate) => return Ok(Err(fate)),
            };
        }
        if h < self.findings.nearest {
            let end = (state.clone(), action.clone(), g, h);
            self.findings.trace_partial_path(ancestors, end, &mut self.meter.memory)?;
        }
        Ok(Ok(Evaluation { h, priority }))
    }

    /// The priority of a child that may have to be dropped or weighted.
    #[cold]
    #[inline(never)]
    fn judge(&mut self, g: P::Cost, h: P::Cost) -> Result<P::Cost, Fate> {
        let f = sum_at_least(g, h);
        if f >= P::Cost::INFINITY {
            self.bounds.note_infinite_sum(g, h);
            Err(Fate::DeadEnd)
        } else if self.bounds.prunes(f) {
            Err(Fate::Bounded)
        } else {
            Ok(self.bounds.tolerance.priority(g, h, f))
        }
    }

    #[cold]
    fn reject_step(&mut self, g: P::Cost, step: P::Cost) -> Result<(), Halt> {
        check_step(step).map_err(|error| self.meter.fail(error))?;
        self.bounds.note_infinite_sum(g, step);
        Ok(())
    }
}
