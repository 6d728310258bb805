//! The one word that a search reads between calls of the user's code.
//!
//! A cancel, a deadline and the end of another thread all change it, so that one load and one
//! comparison serve every limit. What the change means is worked out only after it is seen.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::util::platform::Instant;

const CANCELLED: u32 = 1;

/// No signal has this value, so a meter that expects it checks its limits at the next step.
pub(super) const CHECK_NOW: u32 = 2;

const INTERRUPT: u32 = 4;

/// The lowest bit is the cancel, and the high ones count interrupts. Searches that share a token
/// share this, and so may interrupt each other, which costs them a look at the clock.
///
/// Aligned, so that nothing that is written often lies in its cache line.
#[derive(Debug, Default)]
#[repr(align(64))]
pub(super) struct Signal {
    word: AtomicU32,
    watch: Mutex<Watch>,
}

/// How the searches that share a signal keep their deadlines.
#[derive(Debug, Default)]
pub(super) struct Watch {
    /// The time of an alarm that has yet to ring.
    pub(super) rings_at: Option<Instant>,
    /// How often they have read the clock for want of one.
    pub(super) readings: u32,
}

impl Signal {
    /// The signal of this thread's searches that have no cancel token, so that they share alarms.
    pub(super) fn of_this_thread() -> Arc<Self> {
        thread_local!(static SIGNAL: Arc<Signal> = Arc::default());
        SIGNAL.try_with(Arc::clone).unwrap_or_default()
    }

    pub(super) fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes no lock, so a signal handler may call it.
    pub(super) fn cancel(&self) {
        self.word.fetch_or(CANCELLED, Ordering::Release);
    }

    pub(super) fn interrupt(&self) {
        self.word.fetch_add(INTERRUPT, Ordering::Release);
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u32 {
        self.word.load(Ordering::Relaxed)
    }

    /// The word, or `None` after a cancel. What was written before an interrupt is then visible.
    pub(super) fn read(&self) -> Option<u32> {
        Some(self.word.load(Ordering::Acquire)).filter(|word| word & CANCELLED == 0)
    }
}
