//! Counts a search's work and holds it to its limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::pace::{Pace, Reading};
use super::team::Team;
use super::{Error, Limits, Memory, Stats, StopReason};
use crate::platform::prefer_huge_pages;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Why a search is unwinding. It is one byte, so passing it up with `?` costs next to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Stopped(StopReason),
    /// The pass has used up what [`Meter::pause_after`] gave it.
    Paused,
    /// The answer is known, here or on another thread, so the rest of the pass is not needed.
    Done,
    /// The meter holds the error.
    Failed,
}

/// Aligned, so that no other thread shares a cache line with its counters.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Meter<'limits> {
    pub(crate) memory: Memory,
    expanded: u64,
    generated: u64,
    /// The lower of `node_limit` and `pause_at`, so that an expansion makes one comparison.
    next_hurdle: u64,
    node_limit: u64,
    pause_at: u64,
    steps_to_reading: u32,
    cancelled: &'limits AtomicBool,
    has_beat: bool,
    is_limited: bool,
    pace: Pace,
    started: Instant,
    last_progress: Instant,
    last_beat: Instant,
    /// The work of the earlier calls that this one resumes.
    earlier: Stats,
    error: Option<Error>,
    team: Option<Membership>,
}

#[derive(Debug)]
struct Membership {
    team: Arc<Team>,
    /// How much of this meter's counts the team's totals include.
    shared: (u64, u64),
}

impl<'limits> Meter<'limits> {
    pub(crate) fn new(limits: &'limits Limits) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let started = Instant::now();
        let pace = Pace::new(started, limits.time);
        let node_limit = limits.nodes.unwrap_or(u64::MAX);
        Self {
            memory: Memory::new(limits.memory.unwrap_or(usize::MAX)),
            expanded: 0,
            generated: 0,
            next_hurdle: node_limit,
            node_limit,
            pause_at: u64::MAX,
            steps_to_reading: pace.steps(),
            cancelled: limits.cancel.as_ref().map_or(&NEVER, |token| &token.0),
            has_beat: false,
            is_limited: *limits != Limits::none(),
            pace,
            started,
            last_progress: started,
            last_beat: started,
            earlier: Stats::default(),
            error: None,
            team: None,
        }
    }

    /// Carries on the statistics of an earlier call. Limits count from this one.
    pub(crate) fn resuming(self, earlier: Stats) -> Self {
        Self { earlier, ..self }
    }

    /// Call before each piece of work that may take time, above all a call of the user's code.
    #[inline(always)]
    pub(crate) fn step(&mut self) -> Result<(), Halt> {
        self.steps_to_reading -= 1;
        if self.steps_to_reading == 0 || self.cancelled.load(Ordering::Relaxed) {
            return self.read_clock();
        }
        Ok(())
    }

    /// Call before listing a state's actions or moves.
    #[inline(always)]
    pub(crate) fn expand(&mut self) -> Result<(), Halt> {
        self.step()?;
        if self.expanded >= self.next_hurdle {
            self.clear_hurdle()?;
        }
        self.expanded += 1;
        Ok(())
    }

    /// Call before making a child.
    #[inline(always)]
    pub(crate) fn generate(&mut self) -> Result<(), Halt> {
        self.step()?;
        self.count_child();
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn count_child(&mut self) {
        self.generated += 1;
    }

    pub(crate) fn uncount_child(&mut self) {
        self.generated -= 1;
    }

    /// Call before a piece of work that takes far longer than a step, such as moving a table.
    pub(crate) fn long_step(&mut self) -> Result<(), Halt> {
        let reading = self.pace.beat();
        self.act_on(reading)
    }

    /// Makes a time limit stop the search so much sooner.
    #[inline]
    pub(crate) fn allow_for_way_back(&mut self, time: Duration) {
        self.pace.way_back = time;
    }

    pub(super) fn read_clock_soon(&mut self) {
        self.steps_to_reading = 1;
    }

    /// A `Vec` of `length` items, filled a little at a time so that limits hold meanwhile.
    pub(crate) fn filled<T>(
        &mut self,
        length: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> Result<Vec<T>, Halt> {
        let mut buffer = self.memory.allocate(length)?;
        prefer_huge_pages(&mut buffer);
        let items_per_step = (64 << 10) / size_of::<T>();
        loop {
            buffer.extend((buffer.len()..length).take(items_per_step).map(&mut item));
            if buffer.len() == length {
                return Ok(buffer);
            }
            if let Err(halt) = self.long_step() {
                self.memory.free(buffer);
                return Err(halt);
            }
        }
    }

    #[inline(never)]
    #[cold]
    fn read_clock(&mut self) -> Result<(), Halt> {
        let reading = self.pace.read();
        self.act_on(reading)
    }

    #[inline]
    fn act_on(&mut self, reading: Reading) -> Result<(), Halt> {
        self.steps_to_reading = self.pace.steps();
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Halt::Stopped(StopReason::Cancelled));
        }
        match reading {
            Reading::Early => Ok(()),
            Reading::Late => Err(Halt::Stopped(StopReason::Time)),
            Reading::Beat(now) => {
                (self.has_beat, self.last_beat) = (true, now);
                self.check_in()
            }
        }
    }

    #[cold]
    fn clear_hurdle(&mut self) -> Result<(), Halt> {
        if self.expanded >= self.node_limit {
            match self.team.as_ref().map_or(0, |member| member.team.draw_nodes()) {
                0 => return Err(Halt::Stopped(StopReason::Nodes)),
                drawn => self.node_limit += drawn,
            }
        }
        self.next_hurdle = self.node_limit.min(self.pause_at);
        if self.expanded >= self.pause_at { Err(Halt::Paused) } else { Ok(()) }
    }

    /// Makes [`expand`](Self::expand) give [`Halt::Paused`] after so many more expansions.
    pub(crate) fn pause_after(&mut self, expansions: u64) {
        self.pause_at = self.expanded.saturating_add(expansions);
        self.next_hurdle = self.node_limit.min(self.pause_at);
    }

    /// True once for each beat, some 20,000 times a second: the moment for a search's chores.
    #[inline(always)]
    pub(crate) fn take_beat(&mut self) -> bool {
        self.has_beat && std::mem::take(&mut self.has_beat)
    }

    /// True when the progress closure is owed a sign of life.
    pub(crate) fn take_progress_turn(&mut self) -> bool {
        let is_due = self.last_beat - self.last_progress >= PROGRESS_INTERVAL;
        if is_due {
            self.last_progress = self.last_beat;
        }
        is_due
    }

    /// Whether the caller set any limit.
    pub(crate) fn is_limited(&self) -> bool {
        self.is_limited
    }

    #[inline]
    pub(crate) fn expanded(&self) -> u64 {
        self.expanded
    }

    #[cold]
    pub(crate) fn fail(&mut self, error: Error) -> Halt {
        self.error = Some(error);
        Halt::Failed
    }

    /// Turns the way a search ended into the limit that stopped it, or its error.
    pub(crate) fn stop_reason(
        &mut self,
        end: Result<(), Halt>,
    ) -> Result<Option<StopReason>, Error> {
        match (self.error.take(), end) {
            (Some(error), _) => Err(error),
            (None, Err(Halt::Stopped(reason))) => Ok(Some(reason)),
            (None, _) => Ok(None),
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        let (mut expanded, mut generated) = (self.expanded, self.generated);
        if let Some(Membership { team, shared }) = &self.team {
            let totals = team.totals();
            expanded += totals.0 - shared.0;
            generated += totals.1 - shared.1;
        }
        Stats {
            expanded: self.earlier.expanded + expanded,
            generated: self.earlier.generated + generated,
            elapsed: self.earlier.elapsed + self.started.elapsed(),
            peak_memory: self.earlier.peak_memory.max(self.memory.peak()),
        }
    }
}

/// Sharing one set of limits among threads.
impl<'limits> Meter<'limits> {
    /// Pools the nodes that are left, for this meter and those of [`helper`](Self::helper).
    pub(super) fn form_team(&mut self, size: usize) -> Arc<Team> {
        let team = Arc::new(Team::new(size, self.node_limit - self.expanded));
        let shared = (self.expanded, self.generated);
        team.add_counts(shared);
        self.team = Some(Membership { team: Arc::clone(&team), shared });
        (self.node_limit, self.next_hurdle) = (self.expanded, self.expanded);
        team
    }

    /// A meter for another thread, which may hold `bytes` of what this one may.
    pub(super) fn helper(&mut self, team: &Arc<Team>, bytes: usize) -> Self {
        self.memory.lend(bytes);
        Self {
            memory: Memory::new(bytes),
            expanded: 0,
            generated: 0,
            next_hurdle: 0,
            node_limit: 0,
            pause_at: self.pause_at - self.expanded.min(self.pause_at),
            pace: self.pace.clone(),
            error: None,
            team: Some(Membership { team: Arc::clone(team), shared: (0, 0) }),
            ..*self
        }
    }

    /// Leaves the team, and takes over all that the helpers did and had left.
    pub(super) fn dissolve(&mut self, team: &Team, helpers: Vec<Self>) {
        self.team = None;
        self.node_limit += team.nodes_left();
        let mut helpers_peak = 0;
        for helper in helpers {
            self.expanded += helper.expanded;
            self.generated += helper.generated;
            self.node_limit += helper.node_limit;
            self.error = self.error.take().or(helper.error);
            helpers_peak += helper.memory.peak();
            self.memory.take_back(&helper.memory);
        }
        self.memory.adopt(helpers_peak);
        self.memory.release(helpers_peak);
        self.next_hurdle = self.node_limit.min(self.pause_at);
    }

    /// Tells the team of the work done, and learns whether to go on.
    fn check_in(&mut self) -> Result<(), Halt> {
        let Some(Membership { team, shared }) = &mut self.team else { return Ok(()) };
        team.add_counts((self.expanded - shared.0, self.generated - shared.1));
        *shared = (self.expanded, self.generated);
        if team.is_recalled() { Err(Halt::Done) } else { Ok(()) }
    }
}
