//! All reading of the clock: the deadline, and the pace of polls and progress reports.
//!
//! A reading costs more than a fast node, and skipping readings would miss the deadline if the
//! user's code turned slow. So a search reads the clock at every step only until it has run long
//! enough to pay for an [`Alarm`], and from then on only when it is interrupted or polls.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::signal::Signal;
use crate::util::platform::{IS_WASM, Instant};

const POLL_INTERVAL: Duration = Duration::from_micros(50);
const MAX_EXPANSIONS_PER_POLL: u64 = 4096;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// About what it takes to start the deadline thread, and to set an alarm with one that runs.
const START_COST: Duration = Duration::from_micros(50);
const ALARM_COST: Duration = Duration::from_micros(2);

/// How long the deadline thread stays with no alarm set, in case another search follows.
const LINGER: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(super) struct Clock {
    started: Instant,
    deadline: Option<Instant>,
    /// How long before the deadline the search must stop, to have returned by then.
    pub(super) unwind_time: Duration,
    /// The inner `None`: the system has no thread to give.
    alarm: Option<Option<Arc<Alarm>>>,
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
            alarm: None,
            last_poll: started,
            expansions_per_poll: 16,
            last_progress: started,
        }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether time is up. If not, and it has come to pay, sets an alarm on `signal`.
    pub(super) fn is_late(&mut self, signal: &Arc<Signal>) -> bool {
        let Some(deadline) = self.deadline else { return false };
        let now = Instant::now();
        if now + self.unwind_time >= deadline {
            return true;
        }
        let cost = if HAS_THREAD.load(Relaxed) { ALARM_COST } else { START_COST };
        if self.alarm.is_none() && now - self.started >= cost {
            self.alarm = Some(Alarm::set(deadline, signal).map(Arc::new));
        }
        false
    }

    /// Whether there is a deadline and no alarm for it.
    pub(super) fn needs_watching(&self) -> bool {
        self.deadline.is_some() && !matches!(self.alarm, Some(Some(_)))
    }

    /// Fits the expansions between two polls to the time that the last ones took.
    pub(super) fn note_poll(&mut self) {
        let last = std::mem::replace(&mut self.last_poll, Instant::now());
        self.expansions_per_poll = fitted(self.expansions_per_poll, self.last_poll - last);
    }

    #[cfg(feature = "mpi")]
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

/// A request that the deadline thread interrupt a signal at some time. Dropping it withdraws that.
///
/// The process has one such thread at most, so that a run of short searches starts only one.
#[derive(Debug)]
struct Alarm(Instant, Arc<Signal>);

struct Alarms {
    pending: Vec<(Instant, Arc<Signal>)>,
    /// When the thread will next look at them, if it is running.
    next_look: Option<Instant>,
    is_new: bool,
}

static ALARMS: Mutex<Alarms> =
    Mutex::new(Alarms { pending: Vec::new(), next_look: None, is_new: false });
static IS_SOONER: Condvar = Condvar::new();
/// Whether `next_look` is `Some`, for a guess without the lock.
static HAS_THREAD: AtomicBool = AtomicBool::new(false);

fn alarms() -> MutexGuard<'static, Alarms> {
    ALARMS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Alarm {
    fn set(time: Instant, signal: &Arc<Signal>) -> Option<Self> {
        let mut alarms = (!IS_WASM).then(alarms)?;
        if alarms.next_look.is_none() {
            let builder = thread::Builder::new().name("spielbaum-clock".to_owned());
            builder.spawn(ring_alarms).ok()?;
            HAS_THREAD.store(true, Relaxed);
        }
        if alarms.next_look.is_none_or(|next_look| time < next_look) {
            alarms.next_look = Some(time);
            IS_SOONER.notify_one();
        }
        alarms.pending.push((time, Arc::clone(signal)));
        alarms.is_new = true;
        Some(Self(time, Arc::clone(signal)))
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let pending = &mut alarms().pending;
        let is_own = |(time, signal): &(_, _)| *time == self.0 && Arc::ptr_eq(signal, &self.1);
        if let Some(index) = pending.iter().position(is_own) {
            pending.swap_remove(index);
        }
    }
}

/// The deadline thread.
fn ring_alarms() {
    let mut alarms = alarms();
    while std::mem::take(&mut alarms.is_new) || !alarms.pending.is_empty() {
        let now = Instant::now();
        for (_, signal) in alarms.pending.extract_if(.., |(time, _)| *time <= now) {
            signal.interrupt();
        }
        let next_look = alarms.pending.iter().map(|(time, _)| *time).fold(now + LINGER, Ord::min);
        alarms.next_look = Some(next_look);
        let woken = IS_SOONER.wait_timeout(alarms, next_look - now);
        alarms = woken.unwrap_or_else(PoisonError::into_inner).0;
    }
    alarms.next_look = None;
    HAS_THREAD.store(false, Relaxed);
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
        let is_late = |unwind_time| {
            Clock { unwind_time, ..Clock::start(Some(HOUR)) }.is_late(&Arc::default())
        };
        assert_eq!([Duration::ZERO, HOUR / 2, HOUR].map(is_late), [false, false, true]);
    }

    #[test]
    fn an_alarm_rings_unless_it_is_withdrawn_or_not_yet_due() {
        let signals: [Arc<Signal>; 3] = Default::default();
        let soon = Instant::now() + Duration::from_millis(200);
        let _far = Alarm::set(soon + HOUR, &signals[0]);
        drop(Alarm::set(soon, &signals[1]));
        let _near = Alarm::set(soon, &signals[2]);
        while signals[2].peek() == 0 {
            thread::sleep(Duration::from_millis(1));
        }
        assert!(Instant::now() >= soon);
        assert_eq!(signals.map(|signal| signal.peek() != 0), [false, false, true]);
    }
}
