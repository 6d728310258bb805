//! Runs the passes of a game engine: on all its threads, and with a table that grows with the work.

use super::abdada::InProgress;
use super::context::Lead;
use super::sample::StateSample;
use super::table::Table;
use crate::control::{Halt, Helpers, Meter, OnPoll, Threads};

/// What the threads of an engine share. `WORDS` is the size of a table entry.
pub struct Shared<Config, const WORDS: usize> {
    pub config: Config,
    pub table: Table<WORDS>,
    pub in_progress: InProgress,
}

/// One thread's whole search of a pass.
type Search<S, State, Pass, Found> =
    fn(&S, &Pass, &mut Meter, Option<Lead<'_, State>>) -> Result<Found, Halt>;

/// A helper thread's copy of a pass, and its answer if it was the first to have one.
struct Helper<S, State, Pass, Found> {
    search: Search<S, State, Pass, Found>,
    pass: Pass,
    found: Option<Found>,
}

impl<S, State, Pass, Found> Helper<S, State, Pass, Found> {
    fn help(
        shared: &S,
        Self { search, pass, found }: &mut Self,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        search(shared, pass, meter, None).map(|own| *found = Some(own))
    }
}

pub struct Passes<Config, State, Pass, Found, const WORDS: usize> {
    pub shared: Shared<Config, WORDS>,
    pub sample: StateSample<State>,
    threads: Threads<Shared<Config, WORDS>, Helper<Shared<Config, WORDS>, State, Pass, Found>>,
}

impl<Config, State: Clone + Eq + std::hash::Hash, Pass: Clone, Found, const WORDS: usize>
    Passes<Config, State, Pass, Found, WORDS>
{
    pub fn new(config: Config, table_size: usize) -> Self {
        let shared =
            Shared { config, table: Table::new(table_size), in_progress: InProgress::new(1) };
        Self { shared, sample: StateSample::new(), threads: Threads::ONE }
    }

    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    pub fn set_threads(&mut self, threads: usize)
    where
        Config: Sync,
        Pass: Send,
        Found: Send,
    {
        self.threads = Threads::new(threads);
        self.shared.in_progress = InProgress::new(self.threads());
    }

    /// The same game and options, with an empty table.
    pub fn emptied(&self) -> Self
    where
        Config: Clone,
    {
        let mut copy = Self::new(self.shared.config.clone(), self.shared.table.max_bytes());
        copy.threads = self.threads;
        copy.shared.in_progress = InProgress::new(self.threads());
        copy
    }

    /// Runs `pass` until it ends or the meter pauses. Whenever the table has to grow,
    /// the pass is broken off and begun again, and finds what it had finished in the table.
    /// All that `search` counts as memory must be freed when it returns.
    pub fn run(
        &mut self,
        search: Search<Shared<Config, WORDS>, State, Pass, Found>,
        pass: &Pass,
        meter: &mut Meter,
        on_poll: OnPoll<'_>,
    ) -> Result<Found, Halt> {
        let mut budget = meter.expansions_to_pause();
        loop {
            let until_growth = self.shared.table.grow_if_due(meter)?;
            let before = meter.expanded();
            meter.pause_after(until_growth.min(budget));
            let held = meter.memory.used();
            // Every thread searches the whole pass, and the first to finish gives the answer.
            let helper = |_| Helper { search, pass: pass.clone(), found: None };
            let mut workers = Vec::from_iter((1..self.threads()).map(helper));
            let mut found = None;
            let Self { shared, sample, threads } = &mut *self;
            let lead = |meter: &mut Meter| {
                search(shared, pass, meter, Some(Lead { on_poll, sample }))
                    .map(|own| found = Some(own))
            };
            let end = threads.run(
                &mut *meter,
                lead,
                Helpers { shared, workers: &mut workers, help: Helper::help },
            );
            meter.memory.release(meter.memory.used() - held);
            let work = meter.expanded() - before;
            self.shared.table.add_work(work);
            budget = budget.saturating_sub(work);
            if !matches!(end, Err(Halt::Paused)) || budget == 0 {
                meter.pause_after(budget);
                let found = found.or_else(|| workers.into_iter().find_map(|helper| helper.found));
                return end.and(found.ok_or(Halt::Done));
            }
        }
    }
}
