//! How several threads divide a game tree (after Weill's ABDADA).
//!
//! Every thread searches the whole tree, and they share the table. A thread that comes to a
//! subtree which another is in leaves it until last, unless it is the first child, whose result
//! may make its siblings needless. So the threads spread over self-contained subtrees, and each
//! finds the others' results in the table when it comes back.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::util::{Memory, OutOfMemory};

/// The signatures of positions that some thread is searching. A lost or stale one costs only time.
pub struct InProgress(Vec<AtomicU64>);

impl InProgress {
    /// For one thread it is empty.
    pub fn new(threads: usize) -> Self {
        let slots = if threads > 1 { (512 * threads).next_power_of_two() } else { 0 };
        Self((0..slots).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline(always)]
    fn slot(&self, signature: u64) -> Option<&AtomicU64> {
        self.0.get((signature >> 32) as usize & self.0.len().wrapping_sub(1))
    }

    #[inline(always)]
    fn set(&self, signature: u64, mark: u64) {
        if let Some(slot) = self.slot(signature) {
            slot.store(mark, Relaxed);
        }
    }
}

/// The signatures of the positions from the root to where one thread is.
pub struct SearchPath<'a> {
    signatures: Vec<u64>,
    /// How many of them were on the path at a poll. These are marked as in progress, and so is the
    /// next.
    marked: usize,
    /// The place of a position whose search has been given up, until it is left.
    abandoned: usize,
    in_progress: &'a InProgress,
}

impl<'a> SearchPath<'a> {
    pub fn new(in_progress: &'a InProgress) -> Self {
        Self { signatures: Vec::new(), marked: 0, abandoned: usize::MAX, in_progress }
    }

    #[inline(always)]
    pub fn signatures(&self) -> &[u64] {
        &self.signatures
    }

    /// Whether there are other threads.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        !self.in_progress.0.is_empty()
    }

    #[inline(always)]
    pub fn is_in_progress(&self, signature: u64) -> bool {
        self.in_progress.slot(signature).is_some_and(|slot| slot.load(Relaxed) == signature)
    }

    #[inline(always)]
    pub fn enter(&mut self, signature: u64, memory: &mut Memory) -> Result<(), OutOfMemory> {
        memory.push(&mut self.signatures, signature)?;
        if self.signatures.len() == self.marked + 1 {
            self.in_progress.set(signature, signature);
        }
        Ok(())
    }

    /// Says whether the position was searched to its end, and not [abandoned](Self::abandon_if).
    #[inline(always)]
    pub fn leave(&mut self) -> bool {
        let signature = self.signatures.pop().unwrap_or(0);
        let place = self.signatures.len();
        if place <= self.marked {
            self.marked = place;
            self.in_progress.set(signature, 0);
        }
        let is_whole = place < self.abandoned;
        if place == self.abandoned {
            self.abandoned = usize::MAX;
        }
        is_whole
    }

    /// Gives up the first position below the root that `is_answered`, and all below it.
    pub fn abandon_if(&mut self, is_answered: impl Fn(u64) -> bool) {
        let found =
            (1..self.signatures.len().min(64)).find(|&place| is_answered(self.signatures[place]));
        self.abandoned = self.abandoned.min(found.unwrap_or(usize::MAX));
    }

    #[inline(always)]
    pub fn is_abandoned(&self) -> bool {
        self.abandoned != usize::MAX
    }

    /// Marks the whole path. Doing so only on each poll marks just the subtrees that last, and
    /// spares the threads a fight over cache lines at every node.
    pub fn mark(&mut self) {
        for &signature in &self.signatures[self.marked..] {
            self.in_progress.set(signature, signature);
        }
        self.marked = self.signatures.len();
    }
}

/// Takes back the marks that a halt left.
impl Drop for SearchPath<'_> {
    fn drop(&mut self) {
        self.signatures
            .iter()
            .take(self.marked + 1)
            .for_each(|&mark| self.in_progress.set(mark, 0));
    }
}
