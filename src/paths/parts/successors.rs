//! Making a child and judging it, for every engine.
//!
//! These are two steps, so that an engine can drop a duplicate before paying for its estimate.

use super::findings::Ancestors;
use super::observer::Fate;
use super::options::check_step;
use super::search::{Model, Search, at_least_zero};
use crate::control::{Error, Halt};
use crate::model::{Cost, Heuristic, Problem};

/// The node that is being expanded.
pub struct Parent<'a, P: Problem> {
    pub state: &'a P::State,
    pub g: P::Cost,
    pub h: P::Cost,
}

/// A child that is worth keeping open.
pub struct Evaluation<C> {
    pub h: C,
    /// What orders nodes: `f`, unless there is a weight.
    pub priority: C,
}

impl<'a, P: Problem, H: Heuristic<P::State, P::Cost>> Search<'a, P, H> {
    /// The child that `action` leads to and its `g`, unless that is no step, its cost overflows, or
    /// it is the `grandparent` again.
    #[inline(always)]
    pub fn generate(
        &mut self,
        parent: &Parent<P>,
        action: &P::Action,
        grandparent: &P::State,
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
        grandparent: &P::State,
    ) -> Result<Option<(&'s P::State, P::Cost, P::Cost)>, Halt> {
        self.meter.step()?;
        let &mut (ref state, step) = slot.insert(self.model.problem.apply(parent.state, action));
        if (P::Cost::ZERO..).contains(&step) {
            if state == grandparent {
                return Ok(None);
            }
            if let Some(g) = parent.g.checked_add(step).filter(|g| *g < P::Cost::INFINITY) {
                self.meter.count_child();
                return Ok(Some((state, step, g)));
            }
        }
        self.reject_step(step).map(|()| None)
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
        let h = match parent.h > P::Cost::ZERO {
            true => heuristic.update(parent.state, parent.h, state),
            false => heuristic.estimate(state),
        };
        let Some(h) = at_least_zero(h) else { return Err(self.meter.fail(Error::NanEstimate)) };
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
        match g.checked_add(h).filter(|f| *f < P::Cost::INFINITY) {
            Some(f) if self.bounds.prunes(f) => Err(Fate::Bounded),
            Some(f) => Ok(self.bounds.tolerance.priority(g, h, f)),
            None => {
                self.note_infinite_sum(h);
                Err(Fate::DeadEnd)
            }
        }
    }

    #[cold]
    fn reject_step(&mut self, step: P::Cost) -> Result<(), Halt> {
        check_step(step).map_err(|error| self.meter.fail(error))?;
        self.note_infinite_sum(step);
        Ok(())
    }

    /// A sum that is infinite although its last `term` is not has overflowed.
    #[cold]
    fn note_infinite_sum(&mut self, term: P::Cost) {
        self.bounds.has_overflowed |= term < P::Cost::INFINITY;
    }
}
