//! Runs one pass of a search on several scoped threads, under one set of limits.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{panic, thread};

use super::{Halt, Meter};

/// Far more than any machine can use, but few enough to start.
const MOST_THREADS: usize = 1024;

/// The threads to use when `with_threads` was given `requested`; zero asks for one on each core.
pub(crate) fn thread_count(requested: usize) -> usize {
    match requested {
        0 => thread::available_parallelism().map_or(1, NonZero::get),
        _ => requested.min(MOST_THREADS),
    }
}

/// What the meters of all the threads share.
#[derive(Debug)]
pub(super) struct Team {
    size: u64,
    nodes_left: AtomicU64,
    expanded: AtomicU64,
    generated: AtomicU64,
    is_recalled: AtomicBool,
}

impl Team {
    pub(super) fn new(size: usize, nodes: u64) -> Self {
        Self {
            size: size as u64,
            nodes_left: nodes.into(),
            expanded: 0.into(),
            generated: 0.into(),
            is_recalled: false.into(),
        }
    }

    /// Takes a share of the node limit: large, so as to be rare, yet leaving the others theirs.
    pub(super) fn draw_nodes(&self) -> u64 {
        let share = |left: u64| left.div_ceil(4 * self.size).min(4096);
        let before =
            self.nodes_left.fetch_update(Relaxed, Relaxed, |left| Some(left - share(left)));
        before.map_or(0, share)
    }

    pub(super) fn nodes_left(&self) -> u64 {
        self.nodes_left.load(Relaxed)
    }

    pub(super) fn add_counts(&self, (expanded, generated): (u64, u64)) {
        self.expanded.fetch_add(expanded, Relaxed);
        self.generated.fetch_add(generated, Relaxed);
    }

    pub(super) fn totals(&self) -> (u64, u64) {
        (self.expanded.load(Relaxed), self.generated.load(Relaxed))
    }

    pub(super) fn is_recalled(&self) -> bool {
        self.is_recalled.load(Relaxed)
    }
}

/// Calls the other threads back when this one ends, be it by a panic.
struct RecallOnDrop<'team>(&'team Team);

impl Drop for RecallOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_recalled.store(true, Relaxed);
    }
}

/// Runs `lead` on this thread and `help` on `threads - 1` others, until the first of them ends.
/// The rest then get [`Halt::Done`] from their meters.
///
/// The result is an answer if any thread has one, and otherwise the weightiest reason to halt.
/// A panic on any thread goes on from here.
pub(crate) fn work_together<'limits, T: Send>(
    threads: usize,
    meter: &mut Meter<'limits>,
    lead: impl FnOnce(&mut Meter<'limits>) -> Result<T, Halt>,
    help: impl Fn(&mut Meter<'limits>) -> Result<T, Halt> + Sync,
) -> Result<T, Halt> {
    let team = meter.form_team(threads);
    let bytes_each = meter.memory.available() / threads;
    let mut helpers: Vec<_> = (1..threads).map(|_| meter.helper(&team, bytes_each)).collect();

    let ends = thread::scope(|scope| {
        let recall = RecallOnDrop(&team);
        // A thread that the system refuses is one helper less, and no failure.
        let running: Vec<_> = (helpers.iter_mut())
            .map_while(|meter| {
                let work = || {
                    let _recall = RecallOnDrop(&team);
                    help(meter)
                };
                thread::Builder::new().spawn_scoped(scope, work).ok()
            })
            .collect();
        let mut ends = vec![lead(meter)];
        drop(recall);
        for thread in running {
            ends.push(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        ends
    });

    meter.dissolve(&team, helpers);
    let weightiest = ends.into_iter().min_by_key(|end| match end {
        Err(Halt::Failed) => 0,
        Ok(_) => 1,
        Err(Halt::Stopped(_)) => 2,
        Err(Halt::Paused) => 3,
        Err(Halt::Done) => 4,
    });
    weightiest.unwrap_or(Err(Halt::Done))
}
