//! The schedule of an iterative-deepening search: how far each pass reaches beyond the last.
//!
//! Repeating passes is cheap only while each does a multiple of the work of the one before. On a
//! long corridor, or when all costs differ, the smallest step adds next to nothing, and the passes
//! together take quadratic time. So while the work grows slowly, the step doubles. A doubled step
//! may land far inside an exponential part of the tree, so it gets a budget; when that runs out,
//! the step is halved again.

use super::{Halt, Meter};

/// A doubled step may take this many times the work of the last pass that counted as growth.
const DOUBLED_BUDGET: u64 = 8;

/// Small searches grow unevenly, and are cheap to repeat anyway.
const SLOW_PASSES_BEFORE_DOUBLING: u32 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    doublings: u32,
    /// The work of the last pass that did at least twice that of the baseline before it.
    baseline: u64,
    slow_passes: u32,
    has_overshot: bool,
    /// The work of a pass that a limit broke off, in case it goes on.
    unfinished: u64,
}

impl Schedule {
    /// Zero when the next pass should take the smallest step, else how often to double that step.
    pub fn doublings(&self) -> u32 {
        self.doublings
    }

    /// Runs `pass`, with a budget if its step is doubled. `None` means that it went too far.
    pub fn run<C: AsMut<Meter>, T>(
        &mut self,
        context: &mut C,
        pass: impl FnOnce(&mut C) -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        let before = context.as_mut().expanded_in_all();
        context.as_mut().pause_after(self.budget().saturating_sub(self.unfinished));
        let end = pass(context);
        let work =
            std::mem::take(&mut self.unfinished) + context.as_mut().expanded_in_all() - before;
        match end {
            Ok(_) => self.completed(work),
            Err(Halt::Paused) => self.overshot(),
            Err(halt) => {
                self.unfinished = work;
                return Err(halt);
            }
        }
        Ok(end.ok())
    }

    fn budget(&self) -> u64 {
        let budget = self.baseline.saturating_mul(DOUBLED_BUDGET).max(1024);
        if self.doublings == 0 { u64::MAX } else { budget }
    }

    fn completed(&mut self, work: u64) {
        if work / 2 >= self.baseline.max(1) {
            self.baseline = work;
            self.slow_passes = 0;
            self.has_overshot = false;
        } else if self.has_overshot {
            // The steep part is less than a step ahead.
            self.doublings = self.doublings.saturating_sub(1);
            self.has_overshot = self.doublings > 0;
            self.slow_passes = 0;
        } else {
            self.slow_passes += 1;
            if self.doublings > 0 || self.slow_passes >= SLOW_PASSES_BEFORE_DOUBLING {
                self.doublings += 1;
            }
        }
    }

    fn overshot(&mut self) {
        self.doublings = self.doublings.saturating_sub(1);
        self.has_overshot = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_growth_starts_doubling_and_an_overshoot_ends_it() {
        let mut schedule = Schedule::default();
        let doublings_after = |schedule: &mut Schedule, work| {
            schedule.completed(work);
            schedule.doublings()
        };
        assert_eq!(schedule.budget(), u64::MAX);
        let rising = [1000; 8].map(|work| doublings_after(&mut schedule, work));
        assert_eq!((rising, schedule.budget()), ([0, 0, 0, 0, 1, 2, 3, 4], 8000));
        schedule.overshot();
        let falling = [1000; 8].map(|work| doublings_after(&mut schedule, work));
        assert_eq!(falling, [2, 1, 0, 0, 0, 0, 1, 2]);
    }
}
