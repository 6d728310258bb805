//! Making a child and judging it, for every engine.
//!
//! These are separate steps, so that an engine can drop an action before paying for its child, and
//! a duplicate before paying for its estimate.

use super::incumbent::{Ancestors, Successor};
use super::options::check_step;
use super::search::{Search, clamped};
use crate::control::{Error, Halt};
use crate::model::{Cost, Heuristic, Problem, is_gain, is_nan, is_valid_step, sum_at_least};

/// What became of a node in a least-cost search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fate {
    /// It was still waiting to be expanded when the search ended.
    Live,
    /// It was expanded; the number is its place in the order of expansion, from 1.
    Expanded(u64),
    /// Its state, or one that dominates it, was also reached at no higher cost; or it was not
    /// reopened.
    Duplicate,
    /// It could not beat the best solution, or lay above the ceiling.
    Bounded,
    /// Its estimate was infinite, or its total overflowed.
    DeadEnd,
    /// It is a goal.
    Goal,
}

/// The node that is being expanded.
pub struct Parent<'a, P: Problem> {
    pub g: P::Cost,
    pub h: P::Cost,
    pub state: &'a P::State,
}

impl<P: Problem> Parent<'_, P> {
    #[inline(always)]
    pub fn f(&self) -> P::Cost {
        sum_at_least(self.g, self.h)
    }
}

/// A child that has just been made, and the step to it.
pub struct Child<'a, P: Problem> {
    pub g: P::Cost,
    pub step: P::Cost,
    pub state: &'a P::State,
    pub action: &'a P::Action,
}

impl<P: Problem> Child<'_, P> {
    /// The rare calls get this copy: a reference would force every child out of the registers.
    #[inline(always)]
    pub fn to_owned(&self) -> Successor<P> {
        Successor { g: self.g, state: self.state.clone(), action: self.action.clone() }
    }
}

/// A child that is worth keeping open.
pub struct Evaluation<C> {
    pub h: C,
    /// What orders nodes: `f`, unless there is a weight.
    pub priority: C,
}

impl<'a, P: Problem, H: Heuristic<P::State, P::Cost>> Search<'a, P, H> {
    /// The least that the rest of a solution costs if it goes on with `action`, if the problem tells.
    #[inline(always)]
    pub fn action_bound(
        &mut self,
        parent: &Parent<P>,
        action: &P::Action,
    ) -> Result<Option<P::Cost>, Halt> {
        let bound = self.problem().action_bound(parent.state, action);
        if is_nan(bound) {
            return Err(self.meter.fail(Error::NanEstimate));
        } else if bound <= P::Cost::LEAST {
            return Ok(None);
        }
        self.meter.step()?;
        self.bounds.options.note_terms(parent.g, bound);
        Ok(Some(bound))
    }

    /// Whether the bound of `action` shows that its child need not be made.
    #[inline(always)]
    pub fn rules_out(&mut self, parent: &Parent<P>, action: &P::Action) -> Result<bool, Halt> {
        let Some(bound) = self.action_bound(parent, action)? else { return Ok(false) };
        let bounds = &mut self.bounds;
        let f = sum_at_least(parent.g, bound);
        if bounds.is_beyond_next_threshold(parent.g, bound) || bounds.prunes(f) {
            return Ok(true);
        } else if f > bounds.threshold {
            bounds.note_beyond_threshold(f);
        }
        Ok(f > bounds.threshold)
    }

    /// The child that `action` has led to, unless that is no step, its cost overflows, or it is
    /// the `grandparent` again.
    ///
    /// The caller has [`apply`](Problem::apply) make it, after a step of the meter, and keeps it: not
    /// moving a state that was just written field by field saves a tenth of the time.
    #[inline(always)]
    pub fn child<'s>(
        &mut self,
        parent: &Parent<P>,
        action: &'s P::Action,
        applied: &'s (P::State, P::Cost),
        grandparent: Option<&P::State>,
    ) -> Result<Option<Child<'s, P>>, Halt> {
        self.child_noting(parent, action, applied, grandparent, None)
    }

    /// [`child`](Self::child), for an engine that can tell at the end whether an overflow has
    /// hidden anything. The states that such steps lead to go into `overflowed`.
    #[inline(always)]
    pub fn child_noting<'s>(
        &mut self,
        parent: &Parent<P>,
        action: &'s P::Action,
        &(ref state, step): &'s (P::State, P::Cost),
        grandparent: Option<&P::State>,
        overflowed: Option<&mut Vec<P::State>>,
    ) -> Result<Option<Child<'s, P>>, Halt> {
        if is_valid_step(step) {
            if Some(state) == grandparent {
                return Ok(None);
            }
            if let Some(g) = parent.g.checked_add(step).filter(|g| *g < P::Cost::INFINITY) {
                self.meter.count_child();
                self.bounds.options.note_terms(parent.g, step);
                return Ok(Some(Child { g, step, state, action }));
            } else if state == parent.state {
                return Ok(None);
            } else if let Some(overflowed) = overflowed.filter(|_| is_beyond_all(parent.g, step)) {
                self.meter.memory.claim(self.heap_bytes(state))?;
                self.meter.memory.push(overflowed, state.clone())?;
                return Ok(None);
            }
        }
        self.reject_step(parent.g, step).map(|()| None)
    }

    /// The estimate of a child, if it needs expanding. A goal becomes the incumbent if it is better,
    /// and ends the search if that is the answer. Another child may become the end of the partial
    /// path. Only then are `ancestors` asked for.
    #[inline(always)]
    pub fn evaluate<'n, A: Ancestors<'n, P>>(
        &mut self,
        parent: &Parent<P>,
        child: &Child<P>,
        ancestors: impl FnOnce() -> A,
    ) -> Result<Option<Evaluation<P::Cost>>, Halt>
    where
        'a: 'n,
    {
        let problem = self.problem();
        if problem.is_goal(child.state) {
            self.reach_goal(ancestors, child.to_owned(), parent.f())?;
            return if self.bounds.is_solved() { Err(Halt::Done) } else { Ok(None) };
        }
        let h = self.estimate(parent, child)?;
        if h < self.incumbent.nearest && self.priority(child.g, h).is_ok() {
            let end = child.to_owned();
            self.incumbent.trace_partial_path(
                ancestors,
                end,
                h,
                problem,
                &mut self.meter.memory,
            )?;
        }
        if self.bounds.is_beyond_next_threshold(child.g, h) {
            return Ok(None);
        }
        Ok(self.priority(child.g, h).ok().map(|priority| Evaluation { h, priority }))
    }

    /// The estimate of a child that is no goal.
    #[inline(always)]
    pub fn estimate(&mut self, parent: &Parent<P>, child: &Child<P>) -> Result<P::Cost, Halt> {
        // A zero may stand for a negative estimate, and `update` would need the real one.
        let h = match parent.h > P::Cost::LEAST {
            true => self.model.heuristic.update(parent.state, parent.h, child.state),
            false => self.model.heuristic.estimate(child.state),
        };
        let Some(h) = clamped(h) else { return Err(self.meter.fail(Error::NanEstimate)) };
        self.bounds.options.note_terms(child.g, h);
        Ok(h)
    }

    /// What orders a child among the open nodes, or why it needs no expanding.
    #[inline(always)]
    pub fn priority(&mut self, g: P::Cost, h: P::Cost) -> Result<P::Cost, Fate> {
        let f = g.checked_add(h).unwrap_or(P::Cost::INFINITY);
        if self.bounds.is_plain(f) { Ok(f) } else { self.judge(g, h) }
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
            Ok(self.bounds.options.priority(g, h, f))
        }
    }

    #[cold]
    fn reject_step(&mut self, g: P::Cost, step: P::Cost) -> Result<(), Halt> {
        check_step(step).map_err(|error| self.meter.fail(error))?;
        self.bounds.note_infinite_sum(g, step);
        Ok(())
    }
}

/// Whether a sum that overflowed is above every cost that does not.
#[inline(always)]
fn is_beyond_all<C: Cost>(g: C, step: C) -> bool {
    !is_gain::<C>() && step < C::INFINITY && sum_at_least(g, step) >= C::INFINITY
}
