//! All reading of the clock: the deadline, and the pace of polls and progress reports.
//!
//! A reading costs more than a fast node, and skipping readings would miss the deadline if the
//! user's code turned slow. So a search reads the clock at every step only until it has an
//! [`alarm`], and from then on only when it is interrupted or polls.

use std::sync::Arc;
use std::time::Duration;

use super::alarm;
use super::signal::Signal;
use crate::util::platform::Instant;

const POLL_INTERVAL: Duration = Duration::from_micros(50);
const MAX_EXPANSIONS_PER_POLL: u64 = 4096;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

const FIRST_POLL: u64 = 16;

#[derive(Clone, Debug)]
pub(super) struct Clock {
    pub(super) started: Instant,
    deadline: Option<Instant>,
    /// How long before the deadline the search must stop, to have returned by then.
    pub(super) unwind_time: Duration,
    last_poll: Instant,
    pub(super) expansions_per_poll: u64,
    last_progress: Instant,
}

impl Clock {
    pub(super) fn start(time_limit: Option<Duration>) -> Self {
        let started = Instant::now();
        Self {
            started,
            deadline: time_limit.and_then(|time| started.checked_add(time)),
            unwind_time: Duration::ZERO,
            last_poll: started,
            expansions_per_poll: FIRST_POLL,
            last_progress: started,
        }
    }

    pub(super) fn allows(&self, time: Duration) -> bool {
        self.deadline.is_none_or(|deadline| deadline - self.started >= time)
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether time is up at `now`, which is read only if there is a deadline.
    pub(super) fn is_late(&self, now: impl FnOnce() -> Instant) -> bool {
        self.deadline.is_some_and(|deadline| now() + self.unwind_time >= deadline)
    }

    /// Whether the search may rely on `signal` to tell it of its deadline.
    pub(super) fn is_watched_by(&self, signal: &Arc<Signal>) -> bool {
        self.deadline.is_none_or(|deadline| alarm::will_ring(signal, deadline))
    }

    /// Fits the expansions between two polls to the time that the last ones took, and gives the
    /// time.
    pub(super) fn note_poll(&mut self) -> Instant {
        let last = std::mem::replace(&mut self.last_poll, Instant::now());
        self.expansions_per_poll = fitted(self.expansions_per_poll, self.last_poll - last);
        self.last_poll
    }

    pub(super) fn prolong_poll(&mut self) {
        self.last_poll = Instant::now();
    }

    /// True when the progress closure is owed a call, as of the last poll.
    pub(super) fn take_progress_turn(&mut self) -> bool {
        let is_due = self.last_poll - self.last_progress >= PROGRESS_INTERVAL;
        if is_due {
            self.last_progress = self.last_poll;
        }
        is_due
    }
}

fn fitted(expansions: u64, lasted: Duration) -> u64 {
    let fitting = expansions as f64 * POLL_INTERVAL.div_duration_f64(lasted);
    (fitting as u64).clamp(1, MAX_EXPANSIONS_PER_POLL.min(2 * expansions))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn polls_thin_out_by_doubling_and_come_closer_at_once() {
        assert_eq!([100, 3000].map(|count| fitted(count, Duration::ZERO)), [200, 4096]);
        assert_eq!([16 * POLL_INTERVAL, HOUR].map(|lasted| fitted(1600, lasted)), [100, 1]);
    }

    #[test]
    fn time_is_up_when_unwinding_takes_all_that_is_left() {
        let is_late =
            |unwind_time| Clock { unwind_time, ..Clock::start(Some(HOUR)) }.is_late(Instant::now);
        assert_eq!([Duration::ZERO, HOUR / 2, HOUR].map(is_late), [false, false, true]);
    }
}
