//! When to read the clock.
//!
//! Reading it costs more than a fast node does, so a search reads it on a *beat*: a number of
//! steps that is adjusted until it lasts about [`BEAT`]. But a beat measured on fast steps is far
//! too long if the user's code then turns slow. So under a time limit the search also *glances*
//! at a cheap, coarse clock, more often as the deadline nears, and in the end at every step. While
//! that clock stands still, less than one of its ticks has passed.

use std::time::{Duration, Instant};

use crate::platform::{CoarseTime, coarse_clock, coarse_tick};

const BEAT: Duration = Duration::from_micros(50);
const FIRST_BEAT_STEPS: u32 = 128;
const MOST_BEAT_STEPS: u32 = 4096;

/// A step may take this long without warning, and the deadline is still met within one step.
const SLOWEST_SURPRISE: Duration = Duration::from_millis(100);

/// How late a step that turns slow may make the search, for the sake of cheaper glances.
const SLACK: Duration = Duration::from_millis(1);

#[derive(Clone, Debug)]
pub(super) struct Pace {
    deadline: Option<Instant>,
    tick: Duration,
    /// While the coarse clock shows this, there is no need to read the other.
    safe_while: Option<CoarseTime>,
    /// How long before the deadline the search must turn back, to have returned by then.
    pub(super) way_back: Duration,
    last_beat: Instant,
    steps_per_beat: u32,
    steps_per_glance: u32,
    glances_to_beat: u32,
}

pub(super) enum Reading {
    Early,
    Beat(Instant),
    Late,
}

impl Pace {
    pub(super) fn new(started: Instant, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| started.checked_add(time));
        let steps = if deadline.is_some() { 1 } else { FIRST_BEAT_STEPS };
        Self {
            deadline,
            tick: deadline.and_then(|_| coarse_tick()).unwrap_or(Duration::MAX),
            safe_while: None,
            way_back: Duration::ZERO,
            last_beat: started,
            steps_per_beat: steps,
            steps_per_glance: steps,
            glances_to_beat: 1,
        }
    }

    /// The steps to take before the next [`read`](Self::read).
    #[inline]
    pub(super) fn steps(&self) -> u32 {
        self.steps_per_glance
    }

    #[inline]
    pub(super) fn read(&mut self) -> Reading {
        self.glances_to_beat -= 1;
        if self.glances_to_beat == 0 {
            return self.beat();
        }
        if self.safe_while.is_some_and(|safe| safe == coarse_clock()) {
            return Reading::Early;
        }
        if self.look_closely().1.is_zero() { Reading::Late } else { Reading::Early }
    }

    /// The time, and how much is left before the search must turn back.
    #[inline(never)]
    fn look_closely(&mut self) -> (Instant, Duration) {
        let Some(deadline) = self.deadline else { return (Instant::now(), Duration::MAX) };
        let (coarse, now) = (coarse_clock(), Instant::now());
        let left = deadline.saturating_duration_since(now + self.way_back);
        self.safe_while = (left.saturating_add(SLACK) > self.tick).then_some(coarse);
        (now, left)
    }

    #[inline(never)]
    pub(super) fn beat(&mut self) -> Reading {
        let (now, left) = self.look_closely();
        let lasted = (now - self.last_beat).as_nanos().max(1);
        let fitting = u128::from(self.steps_per_beat) * BEAT.as_nanos() / lasted;
        let most = (2 * self.steps_per_beat).min(MOST_BEAT_STEPS);
        self.last_beat = now;
        self.steps_per_beat = fitting.clamp(1, most.into()) as u32;

        let affordable = left.as_millis() / SLOWEST_SURPRISE.as_millis();
        self.steps_per_glance = affordable.clamp(1, self.steps_per_beat.into()) as u32;
        self.glances_to_beat = self.steps_per_beat / self.steps_per_glance;

        if left.is_zero() { Reading::Late } else { Reading::Beat(now) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    /// The steps of a beat and of a glance, after a beat of `steps` that began at `began`.
    fn after_a_beat(time: Option<Duration>, steps: u32, began: Instant) -> (u32, u32) {
        let mut pace = Pace::new(Instant::now(), time);
        (pace.steps_per_beat, pace.last_beat) = (steps, began);
        pace.beat();
        assert!(pace.glances_to_beat * pace.steps() <= pace.steps_per_beat);
        (pace.steps_per_beat, pace.steps())
    }

    #[test]
    fn a_beat_doubles_while_steps_are_quick_and_shrinks_at_once_when_they_are_slow() {
        let no_time_ago = Instant::now() + HOUR;
        assert_eq!(after_a_beat(None, 100, no_time_ago), (200, 200));
        assert_eq!(after_a_beat(None, 3000, no_time_ago), (4096, 4096));
        assert!(after_a_beat(None, 1000, Instant::now() - 20 * BEAT).0 <= 50);
    }

    #[test]
    fn glances_come_closer_as_the_deadline_nears() {
        let glance = |time| after_a_beat(Some(time), 4096, Instant::now() + HOUR).1;
        assert_eq!((glance(HOUR), glance(SLOWEST_SURPRISE)), (4096, 1));
        assert!((500..1000).contains(&glance(1000 * SLOWEST_SURPRISE)));
    }

    #[test]
    fn a_glance_is_late_when_the_way_back_takes_all_that_is_left() {
        let is_late = |way_back| {
            let pace = Pace::new(Instant::now(), Some(HOUR));
            matches!(Pace { way_back, glances_to_beat: 2, ..pace }.read(), Reading::Late)
        };
        assert_eq!([Duration::ZERO, HOUR / 2, HOUR].map(is_late), [false, false, true]);
    }
}
