//! The deadline thread, which interrupts a [`Signal`] when its time has come.
//!
//! An alarm that rings early costs a search only a look at the clock. So none is ever withdrawn,
//! and one that an earlier search has set serves the next too: a run of short searches sets next to
//! none.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::signal::Signal;
use crate::util::platform::{IS_WASM, Instant};

/// The readings of the clock that cost as much as starting the thread, and as setting an alarm.
const START_COST: u32 = 1024;
const ALARM_COST: u32 = 32;

/// No alarm is set further ahead, and the thread ends after so long without one.
const LINGER: Duration = Duration::from_millis(100);

struct Alarms {
    pending: Vec<(Instant, Arc<Signal>)>,
    /// When the thread will next look at them, if it is running.
    next_look: Option<Instant>,
}

static ALARMS: Mutex<Alarms> = Mutex::new(Alarms { pending: Vec::new(), next_look: None });
static IS_SOONER: Condvar = Condvar::new();
/// Whether `next_look` is `Some`, for a guess without the lock.
static HAS_THREAD: AtomicBool = AtomicBool::new(false);

fn alarms() -> MutexGuard<'static, Alarms> {
    ALARMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether `signal` will be interrupted by `deadline`. Call it with each reading of the clock, and
/// it sets an alarm once that has come to pay.
pub(super) fn will_ring(signal: &Arc<Signal>, deadline: Instant) -> bool {
    if IS_WASM {
        return false;
    }
    let mut watch = signal.watch();
    if watch.rings_at.is_some_and(|time| time <= deadline) {
        return true;
    }
    watch.readings += 1;
    if watch.readings < if HAS_THREAD.load(Relaxed) { ALARM_COST } else { START_COST } {
        return false;
    }
    watch.readings = 0;
    // The thread takes the two locks in the other order.
    drop(watch);
    set(signal, deadline).is_some()
}

/// `None` if the system has no thread to give.
fn set(signal: &Arc<Signal>, deadline: Instant) -> Option<()> {
    let mut alarms = alarms();
    if alarms.next_look.is_none() {
        thread::Builder::new().name("spielbaum-clock".to_owned()).spawn(ring_alarms).ok()?;
        HAS_THREAD.store(true, Relaxed);
    }
    let next_look = alarms.next_look.get_or_insert_with(|| Instant::now() + LINGER);
    if deadline < *next_look {
        *next_look = deadline;
        IS_SOONER.notify_one();
    }
    let time = deadline.min(Instant::now() + LINGER);
    signal.watch().rings_at = Some(time);
    alarms.pending.push((time, Arc::clone(signal)));
    Some(())
}

fn ring_alarms() {
    let mut alarms = alarms();
    while !alarms.pending.is_empty() {
        let now = Instant::now();
        for (_, signal) in alarms.pending.extract_if(.., |(time, _)| *time <= now) {
            signal.watch().rings_at = None;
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

    #[test]
    fn an_alarm_serves_later_deadlines_until_it_has_rung() {
        let signal = Arc::default();
        let deadline = Instant::now() + Duration::from_secs(3600);
        let readings = (1..).find(|_| will_ring(&signal, deadline)).unwrap();
        assert!((ALARM_COST..=START_COST).contains(&readings));
        assert!(will_ring(&signal, deadline + LINGER) || signal.peek() != 0);
        while signal.peek() == 0 {
            thread::sleep(Duration::from_millis(1));
        }
        assert!(!will_ring(&signal, deadline));
    }
}
