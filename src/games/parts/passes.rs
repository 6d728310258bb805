//! Runs the passes of a game engine: on all its threads, and with a table that grows with the work.

use super::abdada::InProgress;
use super::table::Table;
use crate::control::{Halt, Meter, OnPoll, Threads};

/// What the threads of an engine share. `WORDS` is the size of a table entry.
pub struct Shared<Rules, const WORDS: usize> {
    pub rules: Rules,
    pub table: Table<WORDS>,
    pub in_progress: InProgress,
}

/// One thread's whole search of a pass.
type Search<S, Pass, Found> = fn(&S, &Pass, &mut Meter, OnPoll<'_>) -> Result<Found, Halt>;

/// A helper thread's copy of a pass, and its answer if it was the first to have one.
struct Helper<S, Pass, Found> {
    search: Search<S, Pass, Found>,
    pass: Pass,
    found: Option<Found>,
}

impl<S, Pass, Found> Helper<S, Pass, Found> {
    fn help(
        shared: &S,
        Self { search, pass, found }: &mut Self,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        search(shared, pass, meter, &mut |_| {}).map(|own| *found = Some(own))
    }
}

pub struct Passes<Rules, Pass, Found, const WORDS: usize> {
    pub shared: Shared<Rules, WORDS>,
    threads: Threads<Shared<Rules, WORDS>, Helper<Shared<Rules, WORDS>, Pass, Found>>,
}

impl<Rules, Pass: Clone, Found, const WORDS: usize> Passes<Rules, Pass, Found, WORDS> {
    pub fn new(rules: Rules, table_size: usize) -> Self {
        let (table, in_progress) = (Table::new(table_size), InProgress::new(1));
        Self { shared: Shared { rules, table, in_progress }, threads: Threads::ONE }
    }

    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    pub fn set_threads(&mut self, threads: usize)
    where
        Rules: Sync,
        Pass: Send,
        Found: Send,
    {
        self.threads = Threads::new(threads);
        self.shared.in_progress = InProgress::new(self.threads());
    }

    /// Runs `pass` until it ends or the meter pauses. Whenever the table has to grow,
    /// the pass is broken off and begun again, and finds what it had finished in the table.
    /// All that `search` counts as memory must be freed when it returns.
    pub fn run(
        &mut self,
        search: Search<Shared<Rules, WORDS>, Pass, Found>,
        pass: &Pass,
        meter: &mut Meter,
        on_poll: OnPoll<'_>,
    ) -> Result<Found, Halt> {
        let mut budget = meter.expansions_to_pause();
        loop {
            let (until_growth, before) = (self.shared.table.grow_if_due(meter)?, meter.expanded());
            meter.pause_after(until_growth.min(budget));
            let held = meter.memory.used();
            // Every thread searches the whole pass, and the first to finish gives the answer.
            let helper = |_| Helper { search, pass: pass.clone(), found: None };
            let (mut helpers, mut found) = (Vec::from_iter((1..self.threads()).map(helper)), None);
            let lead = |meter: &mut _| {
                search(&self.shared, pass, meter, on_poll).map(|own| found = Some(own))
            };
            let end =
                self.threads.run((&mut *meter, lead), (&self.shared, &mut helpers, Helper::help));
            meter.memory.release(meter.memory.used() - held);
            let work = meter.expanded() - before;
            self.shared.table.add_work(work);
            budget = budget.saturating_sub(work);
            if !matches!(end, Err(Halt::Paused)) || budget == 0 {
                meter.pause_after(budget);
                let found = found.or_else(|| helpers.into_iter().find_map(|helper| helper.found));
                return end.and(found.ok_or(Halt::Done));
            }
        }
    }
}

/// A clone has an empty table.
impl<Rules: Clone, Pass, Found, const WORDS: usize> Clone for Passes<Rules, Pass, Found, WORDS> {
    fn clone(&self) -> Self {
        let (rules, table) = (self.shared.rules.clone(), Table::new(self.shared.table.max_bytes()));
        let in_progress = InProgress::new(self.threads.count());
        Self { shared: Shared { rules, table, in_progress }, threads: self.threads }
    }
}
