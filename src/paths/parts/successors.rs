//! Making a child and judging it, for every engine.
//!
//! These are two steps, so that an engine can drop a duplicate before paying for its estimate.

use super::observer::Fate;
use super::options::check_step;
use super::search::{Model, Search, at_least_zero};
use super::tracing::{Ancestors, Successor};
use crate::control::{Error, Halt};
use crate::model::{Cost, Heuristic, Problem};

/// The node that is being expanded.
pub(crate) struct Parent<'a, P: Problem> {
    pub(crate) state: &'a P::State,
    pub(crate) g: P::Cost,
    pub(crate) h: P::Cost,
}

/// A child that is worth keeping open.
#[derive(Clone, Copy)]
pub(crate) struct Evaluation<C> {
    pub(crate) h: C,
    pub(crate) f: C,
    /// What orders nodes: `f`, unless there is a weight.
    pub(crate) priority: C,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Search<'_, P, H> {
    /// The child that `action` leads to, unless that is no step, its cost overflows, or it is the
    /// `grandparent` again.
    #[inline(always)]
    pub(crate) fn generate(
        &mut self,
        parent: &Parent<'_, P>,
        action: P::Action,
        grandparent: &P::State,
    ) -> Result<Option<Successor<P>>, Halt> {
        self.meter.step()?;
        let (state, step) = self.model.problem.apply(parent.state, &action);
        if (P::Cost::ZERO..).contains(&step) {
            if state == *grandparent {
                return Ok(None);
            }
            if let Some(g) = parent.g.checked_add(step).filter(|g| *g < P::Cost::INFINITY) {
                self.meter.count_child();
                return Ok(Some(Successor { state, action, step, g }));
            }
        }
        self.reject_step(step).map(|()| None)
    }

    /// The estimate of `child`, or why it needs no expanding. A goal becomes the incumbent if it is
    /// better, and so may a child the end of the partial path; only then are `ancestors` asked for.
    #[inline(always)]
    pub(crate) fn evaluate<'n, A: Ancestors<'n, P>>(
        &mut self,
        parent: &Parent<'_, P>,
        child: &Successor<P>,
        ancestors: impl FnOnce() -> A,
    ) -> Result<Result<Evaluation<P::Cost>, Fate>, Halt>
    where
        P: 'n,
    {
        let Model { problem, heuristic } = self.model;
        // The rare calls take a copy: a reference would force every child out of the registers.
        if problem.is_goal(&child.state) {
            self.reach_goal(ancestors(), child.clone())?;
            return Ok(Err(Fate::Goal));
        }
        // A zero may stand for a negative estimate, and `update` would need the real one.
        let h = match parent.h > P::Cost::ZERO {
            true => heuristic.update(parent.state, parent.h, &child.state),
            false => heuristic.estimate(&child.state),
        };
        let Some(h) = at_least_zero(h) else { return Err(self.meter.fail(Error::NanEstimate)) };
        let f = match child.g.checked_add(h) {
            Some(f) if self.bounds.is_safe(f) => f,
            Some(f) if f < P::Cost::INFINITY => match self.bounds.prunes(f) {
                true => return Ok(Err(Fate::Bounded)),
                false => f,
            },
            _ => {
                self.note_infinite_sum(h);
                return Ok(Err(Fate::DeadEnd));
            }
        };
        if self.is_nearest(h) {
            self.come_nearer(ancestors(), child.clone(), h)?;
        }
        Ok(Ok(Evaluation { h, f, priority: self.bounds.tolerance.priority(child.g, h, f) }))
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
