//! What a search has proved: the bounding half of branch-and-bound.
//!
//! The invariant: every solution cheaper than the incumbent leads through an open node, or costs
//! at least `lowest_pruned`, `lowest_overflow` or `lowest_not_reopened`. It all is plain data, so
//! that the workers of a search can send each other theirs and [`merge`](Bounds::merge) them.

use std::any::type_name;

use super::options::Purpose;
use super::options::{Options, lesser};
use crate::control::Error;
use crate::model::{Cost, is_gain, rounded_over, sum_at_least};
use crate::paths::report::Status;

/// A threshold allows for the rounding of so many steps. Too much costs only a few nodes.
const THRESHOLD_STEPS: f64 = 2048.0;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Bounds<C> {
    pub options: Options<C>,
    /// The cost of the incumbent, the best solution known here or on another thread.
    upper: C,
    /// No solution costs less.
    lower: C,
    /// No open node has a lower priority.
    lowest_open: C,
    /// The lowest `f` that was pruned, by the ceiling or by the incumbent.
    lowest_pruned: C,
    /// In a pass of IDA\*: the highest priority to expand, and the lowest that was beyond it.
    pub has_threshold: bool,
    pub threshold: C,
    pub next_threshold: C,
    /// If paths were dropped because their costs did not fit the type, the least that they cost.
    pub lowest_overflow: Option<C>,
    lowest_not_reopened: C,
    /// No `f` below this is pruned or weighted, which settles most nodes in one comparison.
    plain_below: C,
    /// A node with this `f` or more cannot beat the incumbent, if there is one and ties are not
    /// wanted.
    beaten_from: Option<C>,
    is_solved: bool,
    /// Whether a solution has turned out to cost less than a bound on it.
    is_overestimated: bool,
}

impl<C: Cost> Bounds<C> {
    pub fn new(options: Options<C>) -> Self {
        Self {
            options,
            upper: C::INFINITY,
            lower: C::LEAST,
            lowest_open: C::LEAST,
            lowest_pruned: C::INFINITY,
            has_threshold: false,
            threshold: C::INFINITY,
            next_threshold: C::INFINITY,
            lowest_overflow: None,
            lowest_not_reopened: C::INFINITY,
            plain_below: options
                .weight
                .map_or(options.ceiling.unwrap_or(C::INFINITY), |_| C::LEAST),
            is_solved: false,
            is_overestimated: false,
            beaten_from: None,
        }
    }

    pub fn upper(&self) -> C {
        self.upper
    }

    pub fn lower(&self) -> C {
        if self.is_overestimated { C::LEAST } else { self.lower }
    }

    /// Whether the caller's question is answered, so that the search may end.
    pub fn is_solved(&self) -> bool {
        self.is_solved
    }

    /// Whether `f` is surely finite, not pruned, and the node's priority.
    pub fn is_plain(&self, f: C) -> bool {
        f.tie_limit() < self.plain_below
    }

    /// Whether a node with this `f` is no better than the incumbent, and can go with no more ado.
    #[inline(always)]
    pub fn is_beaten(&self, f: C) -> bool {
        self.beaten_from.is_some_and(|upper| f >= upper)
    }

    /// Whether a node with this `f` is not worth keeping. If so, the caller must drop it.
    #[inline(always)]
    pub fn prunes(&mut self, f: C) -> bool {
        // In branch-and-bound this is the usual case.
        if self.is_beaten(f) {
            return true;
        }
        // Without reopening, `f` may be too high by the weight, and a gap must not add to that.
        let is_within_gap = || match self.options.reopens {
            true => self.options.accepts(self.upper, f),
            false => self.options.settles(self.upper, f),
        };
        let is_pruned = !self.is_plain(f)
            && (self.options.is_above_ceiling(f) || (self.upper < C::INFINITY && is_within_gap()));
        if is_pruned {
            self.lowest_pruned = lesser(self.lowest_pruned, f);
        }
        is_pruned
    }

    #[inline(always)]
    pub fn set_threshold(&mut self, threshold: C) {
        self.has_threshold = true;
        self.threshold = rounded_over(threshold, THRESHOLD_STEPS);
        self.next_threshold = C::INFINITY;
    }

    /// Whether a path that will cost `g` + `term` is of no use to this pass or the next, as nearly
    /// all are that IDA\* drops. If so, the caller must drop it.
    #[inline(always)]
    pub fn is_beyond_next_threshold(&mut self, g: C, term: C) -> bool {
        let f = sum_at_least(g, term);
        if f < self.next_threshold {
            return false;
        } else if f >= C::INFINITY {
            self.note_infinite_sum(g, term);
        }
        true
    }

    pub fn note_beyond_threshold(&mut self, priority: C) {
        if priority < self.next_threshold {
            self.next_threshold = priority;
        }
    }

    /// Notes that a path is dropped since `g` + `term` is infinite. Unless `term` is, it
    /// overflowed.
    #[cold]
    pub fn note_infinite_sum(&mut self, g: C, term: C) {
        if term < C::INFINITY {
            let bound = if is_gain::<C>() { C::LEAST } else { sum_at_least(g, term) };
            self.note_overflow(bound);
        }
    }

    pub fn note_overflow(&mut self, bound: C) {
        self.lowest_overflow = Some(self.lowest_overflow.map_or(bound, |low| lesser(low, bound)));
    }

    pub fn note_not_reopened(&mut self, f: C) {
        self.lowest_not_reopened = lesser(self.lowest_not_reopened, f);
    }

    /// Whether a solution at `cost` should become the incumbent. If not, the caller must drop it.
    pub fn wants_solution(&mut self, cost: C) -> bool {
        if self.options.is_above_ceiling(cost) {
            self.lowest_pruned = lesser(self.lowest_pruned, cost);
            return false;
        }
        cost < self.upper
    }

    /// Notes if a solution at `cost`, of so many `steps`, proves `bound` on it false.
    #[inline]
    pub fn compare_with_solution(&mut self, bound: C, cost: C, steps: u32) {
        // Each step may have been taken for a tie, and a false alarm is worse than a tiny miss.
        let limit = || self.options.tie_limit(cost, steps.saturating_add(1).saturating_mul(32));
        self.is_overestimated |= bound > cost && bound > limit().tie_limit_of_every_field();
    }

    /// Notes that there is a solution at `cost`, of so many `steps`.
    pub fn lower_upper(&mut self, cost: C, steps: u32) {
        if cost < self.upper {
            self.compare_with_solution(self.lower, cost, steps);
            self.upper = cost;
            self.options.steps = steps;
            self.beaten_from = (self.options.purpose != Purpose::EverySolution).then_some(cost);
            let cost = rounded_over(cost, -f64::from(steps));
            let has_gap = self.options.has_gap();
            self.plain_below = if has_gap { C::LEAST } else { lesser(self.plain_below, cost) };
            self.raise_lower(C::LEAST);
        }
    }

    /// Notes that no open node has a priority below this, which is `INFINITY` if none is left.
    #[inline]
    pub fn raise_lowest_open(&mut self, priority: C) {
        if priority > self.lowest_open {
            self.lowest_open = priority;
            let mut bound = lesser(self.options.bound_from(priority), self.lowest_pruned);
            // A state that was not reopened can hide a cheaper solution, but not the only one.
            if priority < C::INFINITY || self.upper < C::INFINITY {
                bound = lesser(bound, self.lowest_not_reopened);
            }
            self.raise_lower(self.lowest_overflow.map_or(bound, |low| lesser(low, bound)));
        }
    }

    /// Notes that no solution costs less than `bound`, except one that is known.
    pub fn raise_lower(&mut self, bound: C) {
        self.lower = lesser(if bound > self.lower { bound } else { self.lower }, self.upper);
        self.is_solved = if self.upper < C::INFINITY {
            self.options.settles(self.upper, self.lowest_open)
                || self.options.accepts(self.upper, self.lower)
        } else {
            self.lowest_open >= C::INFINITY || self.options.is_above_ceiling(self.lower)
        };
    }

    /// Takes in what another worker of the same search has found.
    pub fn merge(&mut self, other: &Self) {
        self.lowest_pruned = lesser(self.lowest_pruned, other.lowest_pruned);
        self.next_threshold = lesser(self.next_threshold, other.next_threshold);
        self.lowest_overflow =
            self.lowest_overflow.into_iter().chain(other.lowest_overflow).reduce(lesser);
        self.is_overestimated |= other.is_overestimated;
        self.options.cancelled = self.options.cancelled.max(other.options.cancelled);
        self.lower_upper(other.upper, other.options.steps);
    }

    /// Also takes over what `other` has proved, which a merge leaves to be proved again.
    #[cfg(feature = "mpi")]
    pub fn raise_to(&mut self, other: &Self) {
        self.raise_lowest_open(other.lowest_open);
        self.raise_lower(other.lower);
    }

    /// The status and the lower bound of a search that ran to its end.
    pub fn conclusion(&self) -> Result<(Status, C), Error> {
        if self.is_overestimated {
            return Ok((Status::Overestimated, C::LEAST));
        }
        let has_solution = self.upper < C::INFINITY;
        let is_harmless = |bound| match has_solution {
            true => self.options.accepts(self.upper, bound),
            false => self.options.is_above_ceiling(bound),
        };
        if self.lowest_overflow.is_some_and(|low| !is_harmless(low) && !is_harmless(self.lower)) {
            return Err(Error::CostOverflow { cost_type: type_name::<C>() });
        }
        Ok(match has_solution {
            true if self.upper <= rounded_over(self.lower, self.options.steps.into()) => {
                (Status::Optimal, self.upper)
            }
            true => (Status::WithinGap, self.lower),
            false if self.lowest_overflow.is_some() || self.lower < C::INFINITY => {
                (Status::AboveCeiling, self.lower)
            }
            false => (Status::Unsolvable, self.lower),
        })
    }
}
