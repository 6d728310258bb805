//! What the meters of all the threads of a search share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::signal::Signal;

#[derive(Debug)]
pub(super) struct SharedBudget {
    pub(super) threads: usize,
    nodes_left: AtomicU64,
    /// Expanded and generated.
    counts: [AtomicU64; 2],
    is_aborted: AtomicBool,
    signal: Arc<Signal>,
}

impl SharedBudget {
    pub(super) fn new(threads: usize, nodes: u64, signal: Arc<Signal>) -> Self {
        let (counts, is_aborted) = Default::default();
        Self { threads, nodes_left: nodes.into(), counts, is_aborted, signal }
    }

    /// Takes a share of the node limit: large, so as to be rare, yet leaving the others theirs.
    pub(super) fn draw_nodes(&self) -> u64 {
        self.take_nodes(|left| left.div_ceil(4 * self.threads as u64).min(4096))
    }

    pub(super) fn take_nodes(&self, share: impl Fn(u64) -> u64) -> u64 {
        let before =
            self.nodes_left.fetch_update(Relaxed, Relaxed, |left| Some(left - share(left)));
        before.map_or(0, share)
    }

    pub(super) fn add_nodes(&self, nodes: u64) {
        self.nodes_left.fetch_add(nodes, Relaxed);
    }

    pub(super) fn nodes_left(&self) -> u64 {
        self.nodes_left.load(Relaxed)
    }

    pub(super) fn add_counts(&self, counts: [u64; 2]) {
        for (total, count) in self.counts.iter().zip(counts) {
            total.fetch_add(count, Relaxed);
        }
    }

    pub(super) fn counts(&self) -> [u64; 2] {
        self.counts.each_ref().map(|total| total.load(Relaxed))
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.is_aborted.load(Relaxed)
    }
}

/// Ends the other threads when this one ends, be it by a panic.
pub(super) struct AbortOnDrop<'a>(pub(super) &'a SharedBudget);

impl Drop for AbortOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_aborted.store(true, Relaxed);
        self.0.signal.interrupt();
    }
}
