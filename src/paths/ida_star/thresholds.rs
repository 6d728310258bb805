//! The thresholds of successive passes. Each is the lowest that reaches a new node, unless the
//! [`Schedule`] asks for a leap.

use crate::control::Schedule;
use crate::model::{Cost, Problem};
use crate::paths::parts::lesser;
use crate::paths::parts::search::Search;

pub(super) struct Thresholds<C> {
    current: C,
    /// The lowest threshold that reaches a new node.
    least: C,
    /// The step that leaps are doublings of.
    unit: Option<C>,
    schedule: Schedule,
    /// The expansions at which the present pass began.
    began_at: u64,
}

impl<C: Cost> Thresholds<C> {
    pub(super) fn starting_at(least: C) -> Self {
        Self { current: least, least, unit: None, schedule: Schedule::default(), began_at: 0 }
    }

    pub(super) fn begin_pass<P: Problem<Cost = C>, H>(&mut self, search: &mut Search<'_, P, H>) {
        self.began_at = search.meter.expanded();
        search.meter.pause_after(self.schedule.budget());
        search.bounds.next_threshold = C::INFINITY;
        let doublings = self.schedule.doublings();
        let threshold = self.unit.filter(|_| doublings > 0).map_or(Some(self.least), |unit| {
            let leap = (1..doublings).try_fold(unit, |leap, _| leap.checked_add(leap))?;
            self.least.checked_add(leap)
        });
        self.current = lesser(threshold.unwrap_or(C::INFINITY), search.bounds.upper());
        (search.bounds.has_threshold, search.bounds.threshold) = (true, self.current.tie_limit());
    }

    pub(super) fn complete_pass<P: Problem<Cost = C>, H>(&mut self, search: &mut Search<'_, P, H>) {
        let (least, bounds) = (search.bounds.next_threshold, &mut search.bounds);
        if self.schedule.doublings() == 0 {
            let rise = least.to_f64().zip(self.current.to_f64()).map(|(next, last)| next - last);
            // A type that cannot subtract makes do with the first threshold above zero.
            let rise = rise.and_then(C::from_f64).filter(|rise| *rise > C::ZERO);
            self.unit = rise.or(self.unit).or(Some(least));
        }
        self.least = least;
        self.schedule.completed(search.meter.expanded() - self.began_at);

        // A path that overflowed may have gone round a cycle near the threshold, and so have hidden
        // nothing. Before that is called an error, a pass with no threshold checks every node.
        let is_fruitless = least >= C::INFINITY && bounds.upper() >= C::INFINITY;
        if is_fruitless && bounds.has_overflowed && self.current < C::INFINITY {
            bounds.has_overflowed = false;
        } else {
            bounds.raise_lowest_open(least);
        }
    }

    /// For a leap that used up its budget.
    pub(super) fn abandon_pass(&mut self) {
        self.schedule.overshot();
    }
}
