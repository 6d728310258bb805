//! The one way that engines use threads: a pass runs on the calling thread and on scoped helpers,
//! under one set of limits, until the first of them ends.

use std::num::NonZero;
use std::{panic, thread};

use super::budget::{AbortOnDrop, SharedBudget};
use super::{Halt, Meter};
use crate::util::platform::IS_WASM;

/// Far more than any machine can use, but few enough to start.
const MAX_THREADS: usize = 1024;

/// The threads beside the caller's.
pub(crate) struct Helpers<'a, Shared, Worker> {
    pub shared: &'a Shared,
    pub workers: &'a mut [Worker],
    /// One's whole part in a pass.
    pub help: fn(&Shared, &mut Worker, &mut Meter) -> Result<(), Halt>,
}

type Spawn<S, W> = fn(Helpers<S, W>, &SharedBudget, &mut [Meter], Lead) -> Result<(), Halt>;
type Job<'a> = Box<dyn FnOnce() -> Result<(), Halt> + Send + 'a>;
type Lead<'a> = &'a mut dyn FnMut() -> Result<(), Halt>;

/// An engine's `with_threads`. All threads read one `Shared`, and each has a `Worker` of its own.
pub(crate) struct Threads<Shared, Worker> {
    count: usize,
    /// Chosen where `Send` and `Sync` are known to hold, so that nothing else has to ask for them.
    spawn: Option<Spawn<Shared, Worker>>,
}

impl<Shared, Worker> Threads<Shared, Worker> {
    pub const ONE: Self = Self { count: 1, spawn: None };

    /// Zero asks for one on each core.
    pub fn new(requested: usize) -> Self
    where
        Shared: Sync,
        Worker: Send,
    {
        let count = match requested {
            _ if IS_WASM => 1,
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            _ => requested.min(MAX_THREADS),
        };
        Self { count, spawn: (count > 1).then_some(spawn) }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs `lead` on this thread, and each of the helpers on another. When one of them
    /// ends, the rest get [`Halt::Done`] from their meters. A panic on any goes on from here.
    pub fn run<Context: AsMut<Meter>>(
        &self,
        context: &mut Context,
        mut lead: impl FnMut(&mut Context) -> Result<(), Halt>,
        helpers: Helpers<Shared, Worker>,
    ) -> Result<(), Halt> {
        let Some(spawn) = self.spawn else { return lead(context) };
        let (budget, mut meters) = context.as_mut().fork(helpers.workers.len());
        let end = spawn(helpers, &budget, &mut meters, &mut || lead(context));
        context.as_mut().join(meters);
        end
    }
}

impl<Shared, Worker> Clone for Threads<Shared, Worker> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Shared, Worker> Copy for Threads<Shared, Worker> {}

fn spawn<Shared: Sync, Worker: Send>(
    Helpers { shared, workers, help }: Helpers<Shared, Worker>,
    budget: &SharedBudget,
    meters: &mut [Meter],
    lead: Lead,
) -> Result<(), Halt> {
    let job = |(worker, meter)| Box::new(move || help(shared, worker, meter)) as Job;
    run_beside(lead, workers.iter_mut().zip(meters).map(job).collect(), budget)
}

/// Not generic, so that the threads' machinery is compiled once and not for each game and problem.
fn run_beside(lead: Lead, jobs: Vec<Job>, budget: &SharedBudget) -> Result<(), Halt> {
    thread::scope(|scope| {
        let abort = AbortOnDrop(budget);
        let mut running = Vec::new();
        for job in jobs {
            let started = thread::Builder::new().spawn_scoped(scope, move || {
                let _abort = AbortOnDrop(budget);
                job()
            });
            // A thread that the system refuses is one helper less, and no failure.
            let Ok(thread) = started else { break };
            running.push(thread);
        }
        let own_end = lead();
        drop(abort);
        let ends = running.into_iter().map(|thread| thread.join());
        let ends = ends.map(|end| end.unwrap_or_else(|payload| panic::resume_unwind(payload)));
        ends.fold(own_end, |a, b| std::cmp::min_by_key(a, b, precedence))
    })
}

/// An error outweighs an answer, and an answer any reason for not having one.
pub(crate) fn precedence(end: &Result<(), Halt>) -> u8 {
    match end {
        Err(Halt::Failed) => 0,
        Ok(()) => 1,
        Err(Halt::Stopped(_)) => 2,
        Err(Halt::Paused) => 3,
        Err(Halt::Done) => 4,
    }
}
