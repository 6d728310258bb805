//! Counts a search's work and holds it to its limits.
//!
//! A search calls [`Meter::step`] between calls of the user's code, and [`Meter::expand`] for each
//! node. Both cost the same with limits as without: whatever needs attention changes the
//! [`Signal`] or falls on the next checkpoint.

mod sharing;

use std::sync::Arc;
use std::time::Duration;

use super::budget::SharedBudget;
use super::clock::Clock;
use super::signal::{CHECK_NOW, Signal};
use super::{Error, Limits, Stats, StopReason};
use crate::util::platform::{Instant, prefer_huge_pages};
use crate::util::{Memory, OutOfMemory};

/// Polls come by the clock, and also every so many expansions.
const FIXED_POLLS: u64 = 1 << 16;

/// Why a search is unwinding. It is one byte, so passing it up with `?` costs next to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Halt {
    Stopped(StopReason),
    /// The pass has used up what [`Meter::pause_after`] gave it.
    Paused,
    /// The answer is known, here or on another thread, so the rest of the pass is not needed.
    Done,
    /// The meter holds the error.
    Failed,
}

impl From<OutOfMemory> for Halt {
    fn from(_: OutOfMemory) -> Self {
        Self::Stopped(StopReason::Memory)
    }
}

/// Aligned, so that no other thread shares a cache line with its counters.
#[derive(Clone, Debug)]
#[repr(align(128))]
pub(crate) struct Meter {
    pub memory: Memory,
    signal: Arc<Signal>,
    /// The signal as it was when the limits were last checked.
    signal_seen: u32,
    expanded: u64,
    generated: u64,
    /// The lowest of the next three, so that an expansion makes one comparison.
    checkpoint: u64,
    node_limit: u64,
    pause_at: u64,
    poll_at: u64,
    is_limited: bool,
    clock: Clock,
    /// What counts towards this search and was not done here, such as the calls that it resumes.
    other_work: Stats,
    error: Option<Error>,
    /// On several threads: their budget, and how much of this meter's counts it has been told.
    shared: Option<(Arc<SharedBudget>, [u64; 2])>,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        Self::until(limits.time.into_iter().chain(limits.soft_time).min(), limits)
    }

    /// For an engine that heeds the soft time itself.
    pub fn with_hard_time_only(limits: &Limits) -> Self {
        Self::until(limits.time.or(limits.soft_time.map(|time| time.saturating_mul(3))), limits)
    }

    fn until(time: Option<Duration>, limits: &Limits) -> Self {
        let clock = Clock::start(time);
        let node_limit = limits.nodes.unwrap_or(u64::MAX);
        let poll_at = clock.expansions_per_poll;
        let started = clock.started;
        let mut meter = Self {
            memory: Memory::new(limits.memory.unwrap_or(usize::MAX)),
            signal: limits.cancel.clone().map_or_else(Signal::of_this_thread, |token| token.0),
            signal_seen: CHECK_NOW,
            expanded: 0,
            generated: 0,
            checkpoint: node_limit.min(poll_at),
            node_limit,
            pause_at: u64::MAX,
            poll_at,
            is_limited: *limits != Limits::none(),
            clock,
            other_work: Stats::default(),
            error: None,
            shared: None,
        };
        // This spares the first step a reading of the clock. A limit that is reached stays so.
        let _ = meter.check_limits_at(|| started);
        meter
    }

    /// Carries on the statistics of an earlier call, which left `bytes` held. The other limits
    /// count from this call.
    pub fn resume(&mut self, earlier: Stats, bytes: usize) {
        self.other_work = earlier;
        self.memory.inherit(bytes);
    }

    /// Call before each piece of work that may take time, above all a call of the user's code.
    #[inline(always)]
    pub fn step(&mut self) -> Result<(), Halt> {
        if self.is_quiet() { Ok(()) } else { self.check_limits() }
    }

    /// Whether [`step`](Self::step) would have nothing to do. A tight loop that leaves when it has
    /// holds no call, and so keeps its data in registers.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.signal.peek() == self.signal_seen
    }

    /// Call before listing a state's actions or moves. Some 20,000 times a second it gives `true`,
    /// which is a *poll*: the moment to report progress and to talk to other threads.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<bool, Halt> {
        self.step()?;
        self.count_expansion()
    }

    /// [`expand`](Self::expand), for a node that was made right after a step.
    #[inline(always)]
    pub fn count_expansion(&mut self) -> Result<bool, Halt> {
        let is_poll = self.expanded >= self.checkpoint && self.pass_checkpoint()?;
        self.expanded += 1;
        Ok(is_poll)
    }

    /// Call before making a child.
    #[inline(always)]
    pub fn generate(&mut self) -> Result<(), Halt> {
        self.step()?;
        self.count_child();
        Ok(())
    }

    #[inline(always)]
    pub fn count_child(&mut self) {
        self.generated += 1;
    }

    #[inline(always)]
    pub fn count_children(&mut self, count: u64) {
        self.generated += count;
    }

    pub fn uncount_child(&mut self) {
        self.generated -= 1;
    }

    #[cold]
    #[inline(never)]
    fn check_limits(&mut self) -> Result<(), Halt> {
        self.check_limits_at(Instant::now)
    }

    fn check_limits_at(&mut self, now: impl FnOnce() -> Instant) -> Result<(), Halt> {
        self.signal_seen = CHECK_NOW;
        // Read first: an interrupt that comes after the checks below must differ from it.
        let signal = self.signal.read().ok_or(Halt::Stopped(StopReason::Cancelled))?;
        if self.clock.is_late(now) {
            return Err(Halt::Stopped(StopReason::Time));
        }
        if self.shared.as_ref().is_some_and(|(budget, _)| budget.is_aborted()) {
            return Err(Halt::Done);
        }
        if self.clock.is_watched_by(&self.signal) {
            self.signal_seen = signal;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn pass_checkpoint(&mut self) -> Result<bool, Halt> {
        if self.expanded >= self.node_limit {
            match self.shared.as_ref().map_or(0, |(budget, _)| budget.draw_nodes()) {
                0 => return Err(Halt::Stopped(StopReason::Nodes)),
                drawn => self.node_limit += drawn,
            }
        }
        if self.expanded >= self.pause_at {
            return Err(Halt::Paused);
        }
        let is_poll = self.expanded >= self.poll_at;
        if is_poll {
            self.poll()?;
        }
        self.checkpoint = self.node_limit.min(self.pause_at).min(self.poll_at);
        Ok(is_poll)
    }

    /// A thread that waits, and so expands nothing, calls this itself.
    pub fn poll(&mut self) -> Result<(), Halt> {
        let now = self.clock.note_poll();
        let next_fixed = (self.expanded + 1).next_multiple_of(FIXED_POLLS);
        self.poll_at = next_fixed.min(self.expanded + self.clock.expansions_per_poll);
        if let Some((budget, told)) = &mut self.shared {
            budget.add_counts([self.expanded - told[0], self.generated - told[1]]);
            *told = [self.expanded, self.generated];
        }
        // The alarm knows nothing of the time to unwind, and on a busy machine it can be late.
        self.check_limits_at(|| now)
    }

    /// Whether the poll that has just come falls on the same expansion in every run.
    pub fn is_fixed_poll(&self) -> bool {
        self.expanded % FIXED_POLLS == 1
    }

    /// Makes [`expand`](Self::expand) give [`Halt::Paused`] after so many more expansions.
    pub fn pause_after(&mut self, expansions: u64) {
        self.pause_at = self.expanded.saturating_add(expansions);
        self.checkpoint = self.checkpoint.min(self.pause_at);
    }

    pub fn expansions_to_pause(&self) -> u64 {
        self.pause_at.saturating_sub(self.expanded)
    }

    /// Makes a time limit stop the search so much sooner.
    pub fn allow_for_unwinding(&mut self, time: Duration) {
        self.clock.unwind_time = time;
    }

    pub(super) fn take_progress_turn(&mut self) -> bool {
        self.clock.take_progress_turn()
    }

    /// A `Vec` of `length` items, filled a little at a time so that limits hold meanwhile.
    pub fn filled<T>(
        &mut self,
        length: usize,
        item: impl FnMut(usize) -> T,
    ) -> Result<Vec<T>, Halt> {
        let mut buffer = self.memory.allocate(length)?;
        if let Err(halt) = self.fill(&mut buffer, length, item) {
            self.memory.free(buffer);
            return Err(halt);
        }
        Ok(buffer)
    }

    /// The same in a `buffer` that has the room, and that the caller keeps if a limit comes first.
    pub fn fill<T>(
        &mut self,
        buffer: &mut Vec<T>,
        length: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> Result<(), Halt> {
        prefer_huge_pages(buffer);
        let items_per_step = (64_usize << 10).div_ceil(size_of::<T>());
        loop {
            buffer.extend((buffer.len()..length).take(items_per_step).map(&mut item));
            if buffer.len() == length {
                return Ok(());
            }
            self.step()?;
        }
    }

    /// Whether the limits, as they were given, leave room for about so many expansions.
    pub fn allows(&self, expansions: u64) -> bool {
        const NANOSECONDS_EACH: u64 = 500;
        self.node_limit >= expansions
            && self.clock.allows(Duration::from_nanos(expansions.saturating_mul(NANOSECONDS_EACH)))
    }

    /// Whether the caller set any limit.
    pub fn is_limited(&self) -> bool {
        self.is_limited
    }

    /// Since this call began.
    pub fn elapsed(&self) -> Duration {
        self.clock.elapsed()
    }

    #[inline]
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// With those of the other work that counts towards this search.
    pub fn expanded_in_all(&self) -> u64 {
        self.other_work.expanded + self.expanded
    }

    #[inline]
    pub fn generated(&self) -> u64 {
        self.generated
    }

    #[cold]
    pub fn fail(&mut self, error: Error) -> Halt {
        self.error = Some(error);
        Halt::Failed
    }

    /// Turns the way a search ended into the limit that stopped it, or its error.
    pub fn stop_reason(&mut self, end: Result<(), Halt>) -> Result<Option<StopReason>, Error> {
        match (self.error.take(), end) {
            (Some(error), _) => Err(error),
            (None, Err(Halt::Stopped(reason))) => Ok(Some(reason)),
            (None, _) => Ok(None),
        }
    }

    pub fn stats(&self) -> Stats {
        let others = self.shared.as_ref().map_or([0, 0], |(budget, told)| {
            let totals = budget.counts();
            [totals[0] - told[0], totals[1] - told[1]]
        });
        Stats {
            expanded: self.other_work.expanded + self.expanded + others[0],
            generated: self.other_work.generated + self.generated + others[1],
            elapsed: self.other_work.elapsed + self.clock.elapsed(),
            peak_memory: self.other_work.peak_memory.max(self.memory.peak()),
        }
    }
}

impl AsMut<Self> for Meter {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
