//! What a search has proved: the bounding half of branch-and-bound.
//!
//! The invariant: every solution cheaper than the incumbent leads through an open node, or costs
//! at least `lowest_pruned`, or overflows. It all is plain data, so that threads or processes can
//! send each other theirs and [`merge`](Bounds::merge) them.

use std::any::type_name;

use super::lesser;
use super::options::Tolerance;
use crate::control::Error;
use crate::model::Cost;
use crate::paths::Status;

#[derive(Clone, Copy)]
pub struct Bounds<C> {
    pub tolerance: Tolerance<C>,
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
    /// Whether a path was dropped because its cost did not fit the type.
    pub has_overflowed: bool,
    /// No `f` below this is pruned or weighted, which settles most nodes in one comparison.
    plain_below: C,
    is_solved: bool,
}

impl<C: Cost> Bounds<C> {
    pub fn new(tolerance: Tolerance<C>) -> Self {
        Self {
            tolerance,
            upper: C::INFINITY,
            lower: C::ZERO,
            lowest_open: C::ZERO,
            lowest_pruned: C::INFINITY,
            has_threshold: false,
            threshold: C::INFINITY,
            next_threshold: C::INFINITY,
            has_overflowed: false,
            plain_below: tolerance
                .weight
                .map_or(tolerance.ceiling.unwrap_or(C::INFINITY), |_| C::ZERO),
            is_solved: false,
        }
    }

    pub fn upper(&self) -> C {
        self.upper
    }

    pub fn lower(&self) -> C {
        self.lower
    }

    /// Whether the caller's question is answered, so that the search may end.
    pub fn is_solved(&self) -> bool {
        self.is_solved
    }

    /// Whether `f` is surely finite, not pruned, and the node's priority.
    pub fn is_plain(&self, f: C) -> bool {
        f.tie_limit() < self.plain_below
    }

    /// Whether a node with this `f` is not worth keeping. If so, the caller must drop it.
    #[inline(always)]
    pub fn prunes(&mut self, f: C) -> bool {
        let is_pruned = !self.is_plain(f)
            && (self.tolerance.is_above_ceiling(f)
                || (self.upper < C::INFINITY && self.tolerance.accepts(self.upper, f)));
        if is_pruned {
            self.lowest_pruned = lesser(self.lowest_pruned, f);
        }
        is_pruned
    }

    #[inline(always)]
    pub fn set_threshold(&mut self, threshold: C) {
        (self.has_threshold, self.threshold, self.next_threshold) =
            (true, threshold.tie_limit(), C::INFINITY);
    }

    pub fn note_beyond_threshold(&mut self, priority: C) {
        if priority < self.next_threshold {
            self.next_threshold = priority;
        }
    }

    /// Whether a solution at `cost` should become the incumbent. If not, the caller must drop it.
    pub fn wants_solution(&mut self, cost: C) -> bool {
        if self.tolerance.is_above_ceiling(cost) {
            self.lowest_pruned = lesser(self.lowest_pruned, cost);
            return false;
        }
        cost < self.upper
    }

    /// Notes that there is a solution at `cost`.
    pub fn lower_upper(&mut self, cost: C) {
        if cost < self.upper {
            self.upper = cost;
            let has_gap =
                self.tolerance.absolute_gap.is_some() || self.tolerance.relative_gap.is_some();
            self.plain_below = if has_gap { C::ZERO } else { lesser(self.plain_below, cost) };
            self.raise_lower(C::ZERO);
        }
    }

    /// Notes that no open node has a priority below this, which is `INFINITY` if none is left.
    #[inline]
    pub fn raise_lowest_open(&mut self, priority: C) {
        if priority > self.lowest_open {
            self.lowest_open = priority;
            self.raise_lower(lesser(self.tolerance.bound_from(priority), self.lowest_pruned));
        }
    }

    /// Notes that no solution costs less than `bound`, except one that is known.
    pub fn raise_lower(&mut self, bound: C) {
        self.lower = lesser(if bound > self.lower { bound } else { self.lower }, self.upper);
        self.is_solved = if self.upper < C::INFINITY {
            self.upper <= self.lowest_open.tie_limit()
                || self.tolerance.accepts(self.upper, self.lower)
        } else {
            self.lowest_open >= C::INFINITY || self.tolerance.is_above_ceiling(self.lower)
        };
    }

    /// Takes in what another worker of the same search has found.
    pub fn merge(&mut self, other: &Self) {
        self.lowest_pruned = lesser(self.lowest_pruned, other.lowest_pruned);
        self.next_threshold = lesser(self.next_threshold, other.next_threshold);
        self.has_overflowed |= other.has_overflowed;
        self.lower_upper(other.upper);
    }

    /// The status and the lower bound of a search that ran to its end.
    pub fn conclusion(&self) -> Result<(Status, C), Error> {
        let has_ceiling = self.tolerance.ceiling.is_some_and(|ceiling| ceiling < C::INFINITY);
        let status = match self.upper < C::INFINITY {
            true if self.upper <= self.lower.tie_limit() => {
                return Ok((Status::Optimal, self.upper));
            }
            true => Status::WithinGap,
            false if self.has_overflowed && !has_ceiling => {
                return Err(Error::CostOverflow { cost_type: type_name::<C>() });
            }
            false if self.has_overflowed || self.lower < C::INFINITY => Status::AboveCeiling,
            false => Status::Unsolvable,
        };
        Ok((status, self.lower))
    }
}
