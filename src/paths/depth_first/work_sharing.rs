//! Work sharing: what the workers of a depth-first pass tell each other.
//!
//! They share nothing from node to node. On each poll a worker merges its [`Bounds`] with the
//! pool's, passes on a better solution, and donates a [`Task`] if the others are short of work.
//! The pool's lock is never held while the user's code runs.
//!
//! Workers outside of this process all count as one more, through a [`Remote`].

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::stack::{Stack, Task};
use crate::control::Halt;
use crate::model::{Cost, Problem};
use crate::paths::parts::{Bounds, Search, lesser};
use crate::paths::report::SolutionOf;

/// How long an idle worker sleeps before it looks at the limits again.
const IDLE_WAIT: Duration = Duration::from_micros(200);

/// Copying for other threads is paid for by the expansions since the last copy, at so many items
/// each. That keeps a pass linear, however long its path.
const COPIES_PER_EXPANSION: u64 = 16;

/// A task is about one of so many parts of what its donor has done. It is larger if it may go to
/// a remote, which takes longer.
const PARTS: u64 = 1024;
const PARTS_WITH_REMOTE: u64 = 32;

/// Workers outside of this process. Only the calling thread talks to them.
pub trait Remote<P: Problem, H> {
    /// Links them to the pool, and says whether the root is to be searched here.
    fn begin_pass(&mut self, link: PoolLink<P>) -> bool;

    /// Call on each poll. If there is no news and the thread `is_idle`, it sleeps a moment.
    fn talk(&mut self, is_idle: bool, search: &mut Search<P, H>) -> Result<(), Halt>;

    /// Waits for all to end the pass. Then each has the same end, bounds and counts.
    fn end_pass(&mut self, end: Result<(), Halt>, search: &mut Search<P, H>) -> Result<(), Halt>;
}

pub struct Pool<P: Problem> {
    pub bounds: Bounds<P::Cost>,
    /// The best solution that the calling thread has not yet fetched.
    solution: Option<SolutionOf<P>>,
    pub tasks: Vec<Task<P>>,
    /// For each worker that holds work, a cost that no solution in it is below. One that halts
    /// keeps its entry, so that nobody takes the pass for complete.
    pub lowest_f: Vec<Option<P::Cost>>,
    /// Whether a worker is waiting for nodes from the remote.
    pub is_starved: bool,
}

#[derive(Clone, Copy)]
enum Copied {
    Task,
    Solution,
}

/// One worker's way to the pool.
pub struct PoolLink<P: Problem> {
    shared: Arc<(Mutex<Pool<P>>, Condvar)>,
    /// The calling thread has 0.
    pub number: usize,
    pub has_remote: bool,
}

impl<P: Problem> PoolLink<P> {
    /// Links to a new pool. The first holds the root. If there is a remote, its link comes after
    /// those of the workers, and holds work until the pass is complete everywhere.
    pub fn for_workers(
        count: usize,
        has_remote: bool,
        bounds: Bounds<P::Cost>,
    ) -> impl Fn(usize) -> Self {
        let held = |number| (number == 0 || number == count).then_some(P::Cost::LEAST);
        let lowest_f = (0..count + usize::from(has_remote)).map(held).collect();
        let pool = Pool { bounds, solution: None, tasks: Vec::new(), lowest_f, is_starved: false };
        let shared = Arc::new((Mutex::new(pool), Condvar::new()));
        move |number| Self { shared: Arc::clone(&shared), number, has_remote }
    }

    /// A poisoned lock means that a panic is on its way to the caller; winding down is all that
    /// is left to do.
    pub fn pool(&self) -> MutexGuard<'_, Pool<P>> {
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

    pub fn add_task(&self, task: Task<P>) {
        self.pool().tasks.push(task);
        self.shared.1.notify_one();
    }

    pub fn wake_all(&self) {
        self.shared.1.notify_all();
    }
}

/// What a worker needs to take part in a shared pass.
pub struct WorkerHandle<'r, P: Problem, H> {
    pub link: PoolLink<P>,
    /// On the calling thread, if there is one.
    remote: Option<&'r mut dyn Remote<P, H>>,
    posted_cost: P::Cost,
    /// The expansions at which it last copied a task, and a solution.
    copied_at: [u64; 2],
}

impl<'r, P: Problem, H> WorkerHandle<'r, P, H> {
    pub fn new(link: PoolLink<P>, remote: Option<&'r mut dyn Remote<P, H>>) -> Self {
        Self { link, remote, posted_cost: P::Cost::INFINITY, copied_at: [0; 2] }
    }

    /// Talks to the others, and if `stack` is empty, waits for a task or the end of the pass.
    #[cold]
    #[inline(never)]
    pub fn share(&mut self, stack: &mut Stack<P>, search: &mut Search<P, H>) -> Result<(), Halt> {
        if stack.open.is_empty() {
            self.wait_for_task(stack, search)?;
        } else {
            self.donate(stack, search);
            self.remote.as_mut().map_or(Ok(()), |remote| remote.talk(false, search))?;
        }
        while self.link.has_remote && !stack.open.is_empty() && !search.meter.secure_node() {
            self.link.pool().is_starved = true;
            self.wait(search)?;
        }
        Ok(())
    }

    fn donate(&mut self, stack: &mut Stack<P>, search: &mut Search<P, H>) {
        let is_task_wanted = self.link.exchange(&mut search.bounds, stack.lowest_f);
        self.pass_on_solution(false, search);
        let copies = stack.open.len() + stack.path.len();
        if is_task_wanted && stack.open.len() > 1 && self.pays_for(Copied::Task, copies, search) {
            let parts = if self.link.has_remote { PARTS_WITH_REMOTE } else { PARTS };
            self.link.add_task(stack.split_off(parts, search));
        }
    }

    /// Leaves `stack` empty if the pass is complete.
    fn wait_for_task(
        &mut self,
        stack: &mut Stack<P>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        loop {
            self.link.exchange(&mut search.bounds, P::Cost::INFINITY);
            self.pass_on_solution(true, search);
            let mut pool = self.link.pool();
            let task = pool.tasks.pop();
            pool.lowest_f[self.link.number] = task.as_ref().map(|task| task.lowest_f);
            if let Some(task) = task {
                drop(pool);
                return stack.take_on(task, search);
            } else if pool.lowest_f.iter().all(Option::is_none) {
                self.link.wake_all();
                return Ok(());
            }
            drop(pool);
            if self.link.has_remote {
                search.meter.release_nodes();
            }
            self.wait(search)?;
        }
    }

    fn wait(&mut self, search: &mut Search<P, H>) -> Result<(), Halt> {
        if let Some(remote) = &mut self.remote {
            remote.talk(true, search)?;
        } else {
            let pool = self.link.pool();
            let is_idle = pool.lowest_f[self.link.number].is_none();
            let has_news = !pool.tasks.is_empty() || pool.lowest_f.iter().all(Option::is_none);
            if !(is_idle && has_news) {
                drop(self.link.shared.1.wait_timeout(pool, IDLE_WAIT));
            }
        }
        search.meter.poll().map(|()| search.on_poll())
    }

    /// Moves solutions towards the calling thread, which alone may call the progress closure.
    fn pass_on_solution(&mut self, is_idle: bool, search: &mut Search<P, H>) {
        if self.link.number == 0 {
            let posted = self.link.pool().solution.take();
            posted.into_iter().for_each(|solution| search.adopt(solution));
        } else if let Some(solution) = search.incumbent.progress.solution()
            && solution.cost < self.posted_cost
            && (is_idle || self.pays_for(Copied::Solution, solution.states.len(), search))
        {
            let mut copy = Some(solution.clone());
            let mut pool = self.link.pool();
            if solution.cost <= pool.bounds.upper() {
                std::mem::swap(&mut pool.solution, &mut copy);
            }
            drop(pool);
            self.posted_cost = solution.cost;
        }
    }

    fn pays_for(&mut self, kind: Copied, copies: usize, search: &Search<P, H>) -> bool {
        let now = search.meter.expanded();
        let last = &mut self.copied_at[kind as usize];
        let is_paid = copies as u64 <= COPIES_PER_EXPANSION * (now - *last);
        *last = if is_paid { now } else { *last };
        is_paid
    }
}
