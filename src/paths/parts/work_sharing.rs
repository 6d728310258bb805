//! Work sharing: what the workers of a depth-first pass tell each other.
//!
//! They share nothing from node to node. On each poll a worker merges its [`Bounds`] with the
//! pool's, passes on a better solution, and donates a [`Task`] if the others are short of work.
//! The pool's lock is never held while the user's code runs.
//!
//! In a cluster, all the other ranks have one more seat at the pool, through a [`Remote`].

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::bounds::Bounds;
use super::lesser;
use super::search::Search;
use super::stack::{Stack, Task};
use crate::control::Halt;
use crate::model::{Cost, Problem};
use crate::paths::SolutionOf;

/// How long an idle worker sleeps before it looks at the limits again.
const IDLE_WAIT: Duration = Duration::from_micros(200);

/// Copying for other threads is paid for by the expansions since the last copy, at so many items
/// each. That keeps a pass linear, however long its path.
const COPIES_PER_EXPANSION: u64 = 16;

/// A task is about one of so many parts of what its donor has done. It is larger if it may go to
/// another rank, which takes longer.
const PARTS: u64 = 1024;
const PARTS_WITH_REMOTE: u64 = 32;

/// The other ranks of a cluster. Only the calling thread talks to them.
pub trait Remote<P: Problem, H> {
    /// Gives them their seat, and says whether the root is this rank's to search.
    fn begin_pass(&mut self, seat: Seat<P>) -> bool;

    /// Call on each poll. If there is no news and the thread `is_idle`, it sleeps a moment.
    fn talk(&mut self, is_idle: bool, search: &mut Search<P, H>) -> Result<(), Halt>;

    /// Waits for all to end the pass. Then each has the same end, bounds and counts.
    fn end_pass(&mut self, end: Result<(), Halt>, search: &mut Search<P, H>) -> Result<(), Halt>;
}

struct Pool<P: Problem> {
    bounds: Bounds<P::Cost>,
    /// The best solution that the calling thread has not yet fetched.
    solution: Option<SolutionOf<P>>,
    tasks: Vec<Task<P>>,
    /// For each worker that holds work, a cost that no solution in it is below. One that halts
    /// keeps its entry, so that nobody takes the pass for complete.
    lowest_f: Vec<Option<P::Cost>>,
    /// Whether a worker is waiting for nodes from the other ranks.
    is_starved: bool,
}

#[derive(Clone, Copy)]
enum Copied {
    Task,
    Solution,
}

/// A worker's link to the others.
pub struct Seat<P: Problem> {
    shared: Arc<(Mutex<Pool<P>>, Condvar)>,
    /// The calling thread has 0.
    number: usize,
    has_remote: bool,
    posted_cost: P::Cost,
    /// The expansions at which it last copied a task, and a solution.
    copied_at: [u64; 2],
}

impl<P: Problem> Seat<P> {
    /// Seats at a new pool. The first holds the root. If there is a remote, its seat comes after
    /// those of the workers, and holds work until the pass is complete on every rank.
    pub fn for_workers(
        count: usize,
        has_remote: bool,
        bounds: Bounds<P::Cost>,
    ) -> impl Fn(usize) -> Self {
        let held = |number| (number == 0 || number == count).then_some(P::Cost::LEAST);
        let lowest_f = (0..count + usize::from(has_remote)).map(held).collect();
        let pool = Pool { bounds, solution: None, tasks: Vec::new(), lowest_f, is_starved: false };
        let shared = Arc::new((Mutex::new(pool), Condvar::new()));
        move |number| Self {
            shared: Arc::clone(&shared),
            number,
            has_remote,
            posted_cost: P::Cost::INFINITY,
            copied_at: [0; 2],
        }
    }

    /// A poisoned lock means that a panic is on its way to the caller; winding down is all that
    /// is left to do.
    fn pool(&self) -> MutexGuard<'_, Pool<P>> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bounds(&self) -> Bounds<P::Cost> {
        self.pool().bounds
    }

    /// Merges `bounds` with all the others', and says whether a task is wanted. In a pass with no
    /// threshold, the workers' `lowest_f` raise the lower bound.
    pub fn exchange(&self, bounds: &mut Bounds<P::Cost>, lowest_f: P::Cost) -> bool {
        let pool = &mut *self.pool();
        pool.bounds.merge(bounds);
        pool.lowest_f[self.number].iter_mut().for_each(|own| *own = lowest_f);
        let held =
            pool.lowest_f.iter().flatten().chain(pool.tasks.iter().map(|task| &task.lowest_f));
        if !bounds.has_threshold {
            pool.bounds.raise_lowest_open(held.clone().copied().fold(P::Cost::INFINITY, lesser));
        }
        *bounds = pool.bounds;
        // One task more than there are idle workers, so that none has to wait for a poll.
        held.count() <= pool.lowest_f.len()
    }

    /// Talks to the others, and if `stack` is empty, waits for a task or the end of the pass.
    #[cold]
    #[inline(never)]
    pub fn share<H>(
        &mut self,
        stack: &mut Stack<P>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        if stack.open.is_empty() {
            self.wait_for_task(stack, search)?;
        } else {
            self.donate(stack, search);
            search.with_remote(|remote, search| remote.talk(false, search)).transpose()?;
        }
        while self.has_remote && !stack.open.is_empty() && !search.meter.secure_node() {
            let mut pool = self.pool();
            pool.is_starved = true;
            self.wait(pool, search)?;
        }
        Ok(())
    }

    fn donate<H>(&mut self, stack: &mut Stack<P>, search: &mut Search<P, H>) {
        let is_task_wanted = self.exchange(&mut search.bounds, stack.lowest_f);
        self.pass_on_solution(false, search);
        let copies = stack.open.len() + stack.path.len();
        if is_task_wanted && stack.open.len() > 1 && self.pays_for(Copied::Task, copies, search) {
            let parts = if self.has_remote { PARTS_WITH_REMOTE } else { PARTS };
            self.add_task(stack.split_off(parts, search));
        }
    }

    pub fn add_task(&self, task: Task<P>) {
        self.pool().tasks.push(task);
        self.shared.1.notify_one();
    }

    /// Leaves `stack` empty if the pass is complete.
    fn wait_for_task<H>(
        &mut self,
        stack: &mut Stack<P>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        loop {
            self.exchange(&mut search.bounds, P::Cost::INFINITY);
            self.pass_on_solution(true, search);
            let mut pool = self.pool();
            let task = pool.tasks.pop();
            pool.lowest_f[self.number] = task.as_ref().map(|task| task.lowest_f);
            if let Some(task) = task {
                drop(pool);
                return stack.take_on(task, search);
            } else if pool.lowest_f.iter().all(Option::is_none) {
                self.shared.1.notify_all();
                return Ok(());
            }
            if self.has_remote {
                search.meter.release_nodes();
            }
            self.wait(pool, search)?;
        }
    }

    fn wait<H>(&self, pool: MutexGuard<Pool<P>>, search: &mut Search<P, H>) -> Result<(), Halt> {
        if search.remote.is_none() {
            drop(self.shared.1.wait_timeout(pool, IDLE_WAIT));
        } else {
            drop(pool);
            search.with_remote(|remote, search| remote.talk(true, search)).transpose()?;
        }
        search.meter.poll().map(|()| search.on_poll())
    }

    /// Moves solutions towards the calling thread, which alone may call the progress closure.
    fn pass_on_solution<H>(&mut self, is_idle: bool, search: &mut Search<P, H>) {
        if self.number == 0 {
            let posted = self.pool().solution.take();
            posted.into_iter().for_each(|solution| search.adopt(solution));
        } else if let Some(solution) = search.findings.progress.solution()
            && solution.cost < self.posted_cost
            && (is_idle || self.pays_for(Copied::Solution, solution.states.len(), search))
        {
            let (mut copy, mut pool) = (Some(solution.clone()), self.pool());
            if solution.cost <= pool.bounds.upper() {
                std::mem::swap(&mut pool.solution, &mut copy);
            }
            drop(pool);
            self.posted_cost = solution.cost;
        }
    }

    fn pays_for<H>(&mut self, kind: Copied, copies: usize, search: &Search<P, H>) -> bool {
        let (now, last) = (search.meter.expanded(), &mut self.copied_at[kind as usize]);
        let is_paid = copies as u64 <= COPIES_PER_EXPANSION * (now - *last);
        *last = if is_paid { now } else { *last };
        is_paid
    }
}

/// All that the workers of a pool hold at one moment.
#[cfg(feature = "mpi")]
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Holdings<C> {
    pub bounds: Bounds<C>,
    /// `None` if there is no work.
    pub lowest_f: Option<C>,
    pub has_spare_task: bool,
    pub is_starved: bool,
}

/// The seat of the [`Remote`].
#[cfg(feature = "mpi")]
impl<P: Problem> Seat<P> {
    pub fn holdings(&self) -> Holdings<P::Cost> {
        let pool = self.pool();
        let workers = pool.lowest_f[..self.number].iter().flatten().copied();
        let lowest_f = workers.chain(pool.tasks.iter().map(|task| task.lowest_f)).reduce(lesser);
        let (has_spare_task, is_starved) = (!pool.tasks.is_empty(), pool.is_starved);
        Holdings { bounds: pool.bounds, lowest_f, has_spare_task, is_starved }
    }

    /// The oldest, which is likely to be the largest.
    pub fn take_spare_task(&self) -> Option<Task<P>> {
        let tasks = &mut self.pool().tasks;
        (!tasks.is_empty()).then(|| tasks.remove(0))
    }

    /// Takes in what all ranks together held. If that was no work, the pass is complete.
    pub fn update(&self, mut bounds: Bounds<P::Cost>, lowest_f: Option<P::Cost>) {
        self.exchange(&mut bounds, lowest_f.unwrap_or(P::Cost::INFINITY));
        let mut pool = self.pool();
        (pool.lowest_f[self.number], pool.is_starved) = (lowest_f, false);
        self.shared.1.notify_all();
    }
}
