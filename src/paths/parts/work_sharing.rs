//! Work sharing: what the workers of a depth-first pass tell each other.
//!
//! They share nothing from node to node. On each poll a worker merges its [`Bounds`] with the
//! pool's, passes on a better solution, and donates a [`Task`] if the others are short of work.
//! The pool's lock is never held while the user's code runs.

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

struct Pool<P: Problem> {
    bounds: Bounds<P::Cost>,
    /// The best solution that the calling thread has not yet fetched.
    solution: Option<SolutionOf<P>>,
    tasks: Vec<Task<P>>,
    /// For each worker that holds work, a cost that no solution in it is below. One that halts
    /// keeps its entry, so that nobody takes the pass for complete.
    lowest_f: Vec<Option<P::Cost>>,
}

/// A worker's link to the others.
pub struct Seat<P: Problem> {
    shared: Arc<(Mutex<Pool<P>>, Condvar)>,
    /// The calling thread has 0.
    number: usize,
    posted_cost: P::Cost,
    /// The expansions at which it last copied a task, and a solution.
    copied_at: [u64; 2],
}

impl<P: Problem> Seat<P> {
    /// Seats at a new pool. The first holds the root.
    pub fn for_workers(count: usize, bounds: Bounds<P::Cost>) -> impl Fn(usize) -> Self {
        let lowest_f = (0..count).map(|number| (number == 0).then_some(P::Cost::LEAST)).collect();
        let pool = Pool { bounds, solution: None, tasks: Vec::new(), lowest_f };
        let (shared, posted_cost) =
            (Arc::new((Mutex::new(pool), Condvar::new())), P::Cost::INFINITY);
        move |number| Self { shared: Arc::clone(&shared), number, copied_at: [0; 2], posted_cost }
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
        while stack.open.is_empty() {
            self.exchange(&mut search.bounds, P::Cost::INFINITY);
            self.pass_on_solution(search);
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
            drop(self.shared.1.wait_timeout(pool, IDLE_WAIT));
            search.meter.poll().map(|()| search.on_poll())?;
        }
        let is_task_wanted = self.exchange(&mut search.bounds, stack.lowest_f);
        self.pass_on_solution(search);
        let copies = stack.open.len() + stack.path.len();
        if is_task_wanted && stack.open.len() > 1 && self.pays_for(0, copies, search) {
            let task = stack.split_off(search);
            self.pool().tasks.push(task);
            self.shared.1.notify_one();
        }
        Ok(())
    }

    /// Moves solutions towards the calling thread, which alone may call the progress closure.
    fn pass_on_solution<H>(&mut self, search: &mut Search<P, H>) {
        if self.number == 0 {
            let posted = self.pool().solution.take();
            posted.into_iter().for_each(|solution| search.adopt(solution));
        } else if let Some(solution) = search.findings.progress.solution()
            && solution.cost < self.posted_cost
            && self.pays_for(1, solution.states.len(), search)
        {
            let (mut copy, mut pool) = (Some(solution.clone()), self.pool());
            if solution.cost <= pool.bounds.upper() {
                std::mem::swap(&mut pool.solution, &mut copy);
            }
            drop(pool);
            self.posted_cost = solution.cost;
        }
    }

    fn pays_for<H>(&mut self, kind: usize, copies: usize, search: &Search<P, H>) -> bool {
        let (now, last) = (search.meter.expanded(), &mut self.copied_at[kind]);
        let is_paid = copies as u64 <= COPIES_PER_EXPANSION * (now - *last);
        *last = if is_paid { now } else { *last };
        is_paid
    }
}
