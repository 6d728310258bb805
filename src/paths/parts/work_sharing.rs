//! What the workers of a depth-first pass tell each other: bounds, solutions and tasks.
//!
//! They share nothing from node to node. On each poll a worker merges its bounds with the pool's,
//! and donates some of its open nodes if the others are short of work. The lock is never held
//! while the user's code runs.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::bounds::Bounds;
use super::lesser;
use super::stack::OpenNode;
use super::tracing::SolutionOf;
use crate::model::{Cost, Problem};

/// How long an idle worker sleeps before it looks at the limits again.
const IDLE_WAIT: Duration = Duration::from_micros(200);

/// A self-contained piece of a pass: some siblings, and the path from their parent to the start.
pub(crate) struct Task<P: Problem> {
    pub(crate) ancestors: Vec<(P::State, Option<P::Action>)>,
    pub(crate) nodes: Vec<OpenNode<P>>,
    pub(crate) lowest_f: P::Cost,
}

pub(crate) enum Work<P: Problem> {
    Task(Task<P>),
    NotYet,
    /// Every worker has run out, so the pass is complete.
    NoMore,
}

pub(crate) struct Pool<P: Problem> {
    state: Mutex<PoolState<P>>,
    has_changed: Condvar,
}

struct PoolState<P: Problem> {
    bounds: Bounds<P::Cost>,
    /// The best solution that the calling thread has not yet fetched.
    solution: Option<SolutionOf<P>>,
    tasks: Vec<Task<P>>,
    /// For each worker, a cost that no solution in its share of the work is below.
    lowest_f: Vec<P::Cost>,
    /// The workers that hold work. One that halts stays among them, so that nobody takes the pass
    /// for complete.
    busy: usize,
}

impl<P: Problem> Pool<P> {
    /// Worker 0 holds the root.
    pub(crate) fn new(workers: usize, bounds: Bounds<P::Cost>) -> Self {
        let mut lowest_f = vec![P::Cost::INFINITY; workers];
        lowest_f[0] = P::Cost::ZERO;
        let state = PoolState { bounds, solution: None, tasks: Vec::new(), lowest_f, busy: 1 };
        Self { state: Mutex::new(state), has_changed: Condvar::new() }
    }

    /// A poisoned lock means that a panic is on its way to the caller; winding down is all that
    /// is left to do.
    fn lock(&self) -> MutexGuard<'_, PoolState<P>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn bounds(&self) -> Bounds<P::Cost> {
        self.lock().bounds
    }

    /// Merges a worker's `bounds` with all the others', and says whether a task is wanted. In a
    /// pass with no threshold, the workers' `lowest_f` raise the lower bound.
    pub(crate) fn exchange(
        &self,
        worker: usize,
        bounds: &mut Bounds<P::Cost>,
        lowest_f: P::Cost,
    ) -> bool {
        let state = &mut *self.lock();
        state.bounds.merge(bounds);
        if !bounds.has_threshold {
            state.lowest_f[worker] = lowest_f;
            let all = state.tasks.iter().map(|task| &task.lowest_f).chain(&state.lowest_f);
            state.bounds.raise_lowest_open(all.copied().fold(P::Cost::INFINITY, lesser));
        }
        *bounds = state.bounds;
        // One task more than there are idle workers, so that none has to wait for a poll.
        state.busy + state.tasks.len() <= state.lowest_f.len()
    }

    pub(crate) fn post_solution(&self, solution: SolutionOf<P>) {
        let mut state = self.lock();
        if state.solution.as_ref().is_none_or(|posted| solution.cost < posted.cost) {
            let _freed_after_the_lock = state.solution.replace(solution);
            drop(state);
        }
    }

    pub(crate) fn fetch_solution(&self) -> Option<SolutionOf<P>> {
        self.lock().solution.take()
    }

    pub(crate) fn donate(&self, task: Task<P>) {
        self.lock().tasks.push(task);
        self.has_changed.notify_one();
    }

    /// Asks for work, and waits a little if there is none. The worker `was_busy` until now.
    pub(crate) fn request(&self, worker: usize, was_busy: bool) -> Work<P> {
        let mut state = self.lock();
        state.busy -= usize::from(was_busy);
        if let Some(task) = state.tasks.pop() {
            state.busy += 1;
            state.lowest_f[worker] = task.lowest_f;
            Work::Task(task)
        } else if state.busy == 0 {
            self.has_changed.notify_all();
            Work::NoMore
        } else {
            drop(self.has_changed.wait_timeout(state, IDLE_WAIT));
            Work::NotYet
        }
    }
}
