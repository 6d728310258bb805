//! How several threads divide a game tree (after Weill's ABDADA).
//!
//! Every thread searches the whole tree, and they share the table. A thread that comes to a
//! subtree which another is in leaves it until last, unless it is the first child, whose result
//! may make its siblings needless. So the threads spread over self-contained subtrees, and each
//! finds the others' results in the table when it comes back.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::control::{Halt, Memory, Meter};

/// The signatures of positions that some thread is searching. A lost or stale one costs only time.
pub(super) struct Busy(Vec<AtomicU64>);

impl Busy {
    pub(super) fn new(threads: usize) -> Self {
        Self((0..(512 * threads).next_power_of_two()).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline]
    fn slot(&self, signature: u64) -> &AtomicU64 {
        &self.0[(signature >> 32) as usize & (self.0.len() - 1)]
    }
}

/// The signatures of the positions from the root to where one thread is.
pub(super) struct Trail<'busy> {
    signatures: Vec<u64>,
    /// How many of them have lasted a beat. These are marked as busy, and so is the next.
    announced: usize,
    busy: Option<&'busy Busy>,
}

impl<'busy> Trail<'busy> {
    pub(super) fn new(busy: Option<&'busy Busy>) -> Self {
        Self { signatures: Vec::new(), announced: 0, busy }
    }

    pub(super) fn signatures(&self) -> &[u64] {
        &self.signatures
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        self.busy.is_some()
    }

    #[inline(always)]
    pub(super) fn is_busy(&self, signature: u64) -> bool {
        self.busy.is_some_and(|busy| busy.slot(signature).load(Relaxed) == signature)
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, signature: u64, memory: &mut Memory) -> Result<(), Halt> {
        if self.signatures.len() == self.announced {
            self.mark(signature, signature);
        }
        memory.push(&mut self.signatures, signature)
    }

    #[inline(always)]
    pub(super) fn leave(&mut self) {
        if let Some(signature) = self.signatures.pop()
            && self.signatures.len() <= self.announced
        {
            self.announced = self.signatures.len();
            self.mark(signature, 0);
        }
    }

    /// Whether a position is on the trail twice. A standard set would keep to no limit.
    pub(super) fn has_circle(&self, meter: &mut Meter<'_>) -> Result<bool, Halt> {
        let slots = (2 * self.signatures.len()).next_power_of_two();
        let mut ply_in_slot = meter.filled(slots, |_| u32::MAX)?;
        let mut search = || {
            for (&signature, ply) in self.signatures.iter().zip(0..) {
                meter.step()?;
                let mut slot = signature as usize % slots;
                while let Some(&earlier) = self.signatures.get(ply_in_slot[slot] as usize) {
                    if earlier == signature {
                        return Ok(true);
                    }
                    slot = (slot + 1) % slots;
                }
                ply_in_slot[slot] = ply;
            }
            Ok(false)
        };
        let found = search();
        meter.memory.free(ply_in_slot);
        found
    }

    /// Marks the trail as busy. Doing so only on each beat marks just the subtrees that last,
    /// and spares the threads a fight over cache lines at every node.
    pub(super) fn announce(&mut self) {
        for &signature in &self.signatures[self.announced..] {
            self.mark(signature, signature);
        }
        self.announced = self.signatures.len();
    }

    #[inline(always)]
    fn mark(&self, signature: u64, mark: u64) {
        if let Some(busy) = self.busy {
            busy.slot(signature).store(mark, Relaxed);
        }
    }

    pub(super) fn free(self, memory: &mut Memory) {
        memory.free(self.signatures);
    }
}
