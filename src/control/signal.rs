//! The one word that a search reads between calls of the user's code.
//!
//! A cancel, a deadline and the end of another thread all change it, so that one load and one
//! comparison serve every limit. What the change means is worked out only after it is seen.

use std::sync::atomic::{AtomicU32, Ordering};

const CANCELLED: u32 = 1;

/// The lowest bit is the cancel, and the others count interrupts. Searches that share a token
/// share this, and so may interrupt each other, which costs them a look at the clock.
///
/// Aligned, so that nothing that is written often lies in its cache line.
#[derive(Debug, Default)]
#[repr(align(64))]
pub(super) struct Signal(AtomicU32);

impl Signal {
    /// Takes no lock, so a signal handler may call it.
    pub(super) fn cancel(&self) {
        self.0.fetch_or(CANCELLED, Ordering::Release);
    }

    pub(super) fn interrupt(&self) {
        self.0.fetch_add(2, Ordering::Release);
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }

    /// The word, or `None` after a cancel. What was written before an interrupt is then visible.
    pub(super) fn read(&self) -> Option<u32> {
        Some(self.0.load(Ordering::Acquire)).filter(|word| word & CANCELLED == 0)
    }
}
