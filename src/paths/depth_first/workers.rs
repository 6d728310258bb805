//! The workers of an engine, and one pass on all of them.

use super::move_pruning::Automaton;
use super::work_sharing::{PoolLink, Remote, WorkerHandle};
use super::worker::{Pass, Worker, Workspace};
use crate::control::{Halt, Helpers, Listener, Meter, Threads};
use crate::model::Problem;
use crate::paths::parts::{Incumbent, Model, Search};

/// The table of a problem with a `state_key`, unless the caller gives a size.
const TABLE_SIZE_FOR_KEYS: usize = 64 << 20;

/// A worker on another thread, with what it is sent and what it sends back.
pub struct Helper<P: Problem, H> {
    space: Workspace<P>,
    job: Option<Job<P, H>>,
    found: Option<Incumbent<P>>,
}

struct Job<P: Problem, H> {
    pass: Pass<P, H>,
    link: PoolLink<P>,
    automaton: Automaton,
    table_size: usize,
}

fn help<P: Problem, H>(
    model: &Model<P, H>,
    Helper { space, job, found }: &mut Helper<P, H>,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let Job { pass, link, automaton, table_size } = job.take().ok_or(Halt::Done)?;
    space.renew();
    space.table.begin_pass(table_size);
    let mut search = Search::new(model, meter.clone(), link.bounds(), Listener::none());
    let worker =
        Worker { space, automaton: &automaton, handle: Some(WorkerHandle::new(link, None)) };
    let end = model.with_stack_room(|| worker.run(pass, &mut search));
    *meter = search.meter;
    *found = Some(search.incumbent);
    end
}

pub struct Workers<P: Problem, H> {
    pub threads: Threads<Model<P, H>, Helper<P, H>>,
    /// The bytes of all the transposition tables together, if the caller has given them.
    pub table_size: Option<usize>,
    lead: Workspace<P>,
    helpers: Vec<Helper<P, H>>,
}

/// The workers during one call, and the root that each pass begins at.
pub struct Team<'t, P: Problem, H> {
    workers: &'t mut Workers<P, H>,
    remote: Option<&'t mut dyn Remote<P, H>>,
    pub start: &'t P::State,
    pub h: P::Cost,
}

impl<P: Problem, H> Workers<P, H> {
    pub fn new() -> Self {
        Self {
            threads: Threads::ONE,
            table_size: None,
            lead: Workspace::new(),
            helpers: Vec::new(),
        }
    }

    /// `h` is the estimate of `start`.
    pub fn begin_call<'t>(
        &'t mut self,
        start: &'t P::State,
        h: P::Cost,
        remote: Option<&'t mut dyn Remote<P, H>>,
    ) -> Team<'t, P, H> {
        let helper = || Helper { space: Workspace::new(), job: None, found: None };
        self.helpers.resize_with(self.threads.count() - 1, helper);
        self.lead.renew();
        Team { workers: self, remote, start, h }
    }
}

impl<P: Problem, H> Team<'_, P, H> {
    pub fn run(
        &mut self,
        pass: Pass<P, H>,
        automaton: &Automaton,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let Workers { threads, table_size, lead, helpers } = &mut *self.workers;
        let for_keys = || search.problem().state_key(self.start).map(|_| TABLE_SIZE_FOR_KEYS);
        let table_size = table_size.or_else(for_keys).unwrap_or(0).div_ceil(threads.count());
        lead.table.begin_pass(table_size);
        let root = Some((self.start, self.h));
        if helpers.is_empty() && self.remote.is_none() {
            lead.stack.restart(root, search)?;
            return pass(search, &mut Worker { space: lead, automaton, handle: None });
        }

        let link = PoolLink::for_workers(threads.count(), self.remote.is_some(), search.bounds);
        let has_root =
            self.remote.as_mut().is_none_or(|remote| remote.begin_pass(link(threads.count())));
        for (helper, number) in helpers.iter_mut().zip(1..) {
            helper.job =
                Some(Job { pass, link: link(number), automaton: automaton.clone(), table_size });
            // A panic may have left those of another search.
            helper.found = None;
        }
        let end = lead.stack.restart(root.filter(|_| has_root), search).and_then(|()| {
            let others = Helpers { shared: search.model, workers: helpers, help };
            let lead = |search: &mut Search<P, H>| {
                let remote = self.remote.as_mut().map(|remote| &mut **remote as _);
                let handle = Some(WorkerHandle::new(link(0), remote));
                Worker { space: lead, automaton, handle }.run(pass, search)
            };
            threads.run(search, lead, others)
        });
        search.bounds = link(0).bounds();
        for found in helpers.iter_mut().filter_map(|helper| helper.found.take()) {
            search.incumbent.absorb(found).into_iter().for_each(|solution| search.adopt(solution));
        }
        self.remote.as_mut().map_or(end, |remote| remote.end_pass(end, search))
    }
}

/// A clone has the same options, and holds nothing.
impl<P: Problem, H> Clone for Workers<P, H> {
    fn clone(&self) -> Self {
        Self { threads: self.threads, table_size: self.table_size, ..Self::new() }
    }
}

/// The public methods that both depth-first engines have.
macro_rules! worker_builders {
    () => {
        /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
        ///
        /// An optimal cost is the same as on one thread. The counts, and which of several equally
        /// good solutions comes back, vary from run to run. Each thread has a share of the table.
        #[must_use]
        pub fn with_threads(mut self, threads: usize) -> Self
        where
            P: Problem<State: Send + Sync, Action: Send + Sync, Cost: Send + Sync> + Sync,
            H: Sync,
        {
            self.workers.threads = crate::control::Threads::new(threads);
            self
        }

        /// Frees the path and the table of the last search. Later searches otherwise free them bit
        /// by bit, so that it never delays an answer.
        pub fn clear(&mut self) {
            self.workers = self.workers.clone();
            self.will_change(crate::paths::parts::Change::Problem);
        }
    };
}

pub(super) use worker_builders;
