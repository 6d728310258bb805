//! The thresholds of successive passes. Each is the lowest that reaches a new node, unless the
//! [`Schedule`](crate::control::Schedule) doubles the step.

use crate::model::Cost;
use crate::paths::parts::{Bounds, lesser};

pub struct Thresholds<C> {
    /// The lowest threshold that reaches a new node.
    pub least: C,
    /// The step that is doubled.
    pub unit: Option<C>,
}

impl<C: Cost> Thresholds<C> {
    /// The threshold of a pass whose step has so many `doublings`.
    pub fn next(&self, doublings: u32, bounds: &Bounds<C>) -> C {
        let threshold = self.unit.filter(|_| doublings > 0).map_or(Some(self.least), |unit| {
            let step = (1..doublings).try_fold(unit, |step, _| step.checked_add(step))?;
            self.least.checked_add(step)
        });
        lesser(threshold.unwrap_or(C::INFINITY), bounds.upper())
    }

    /// Takes in what a pass to `threshold` has proved.
    pub fn complete(&mut self, threshold: C, was_doubled: bool, bounds: &mut Bounds<C>) {
        self.least = bounds.next_threshold;
        if !was_doubled {
            let rise = self.least.to_f64().zip(threshold.to_f64()).map(|(next, last)| next - last);
            // A type that cannot subtract makes do with the first threshold above zero.
            let rise = rise.and_then(C::from_f64).filter(|rise| *rise > C::ZERO);
            self.unit = rise.or(self.unit).or(Some(self.least).filter(|least| *least > C::ZERO));
        }
        // A path that overflowed may have gone round a cycle near the threshold, and so have hidden
        // nothing. Before that is called an error, a pass with no threshold checks every node.
        let is_fruitless = self.least >= C::INFINITY && bounds.upper() >= C::INFINITY;
        if !(is_fruitless && threshold < C::INFINITY && bounds.lowest_overflow.take().is_some()) {
            bounds.raise_lowest_open(self.least);
        }
    }
}
