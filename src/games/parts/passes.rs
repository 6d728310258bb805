//! Runs the passes of a game engine: on all its threads, and with a table that grows with the work.

use super::abdada::InProgress;
use super::table::Table;
use crate::control::{Halt, Meter, OnPoll, Threads};

/// What the threads of an engine share. `WORDS` is the size of a table entry.
pub(crate) struct Shared<Rules, const WORDS: usize> {
    pub(crate) rules: Rules,
    pub(crate) table: Table<WORDS>,
    pub(crate) in_progress: InProgress,
}

/// One thread's whole search of a pass.
type Search<S, Pass, Found> = fn(&S, &Pass, &mut Meter, OnPoll<'_>) -> Result<Found, Halt>;

/// A helper thread's copy of a pass, and its answer if it was the first to have one.
struct Helper<S, Pass, Found> {
    search: Search<S, Pass, Found>,
    pass: Pass,
    found: Option<Found>,
}

pub(crate) struct Passes<Rules, Pass, Found, const WORDS: usize> {
    pub(crate) shared: Shared<Rules, WORDS>,
    threads: Threads<Shared<Rules, WORDS>, Helper<Shared<Rules, WORDS>, Pass, Found>>,
}

impl<Rules, Pass: Clone, Found, const WORDS: usize> Passes<Rules, Pass, Found, WORDS> {
    pub(crate) fn new(rules: Rules, table_size: usize) -> Self {
        let (table, in_progress) = (Table::new(table_size), InProgress::new(1));
        Self { shared: Shared { rules, table, in_progress }, threads: Threads::ONE }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.count()
    }

    pub(crate) fn set_threads(&mut self, threads: usize)
    where
        Rules: Sync,
        Pass: Send,
        Found: Send,
    {
        self.threads = Threads::new(threads);
        self.shared.in_progress = InProgress::new(self.threads());
    }

    /// Runs `pass` until it ends or has taken `budget` expansions. Whenever the table has to grow,
    /// the pass is broken off and begun again, and finds what it had finished in the table.
    pub(crate) fn run(
        &mut self,
        search: Search<Shared<Rules, WORDS>, Pass, Found>,
        (pass, mut budget): (&Pass, u64),
        meter: &mut Meter,
        on_poll: OnPoll<'_>,
    ) -> Result<Found, Halt> {
        loop {
            let (until_growth, before) = (self.shared.table.grow_if_due(meter)?, meter.expanded());
            meter.pause_after(until_growth.min(budget));
            let end = self.race(search, pass, meter, on_poll);
            let work = meter.expanded() - before;
            self.shared.table.add_work(work);
            budget = budget.saturating_sub(work);
            if !matches!(end, Err(Halt::Paused)) || budget == 0 {
                return end;
            }
        }
    }

    /// Every thread searches the whole pass, and the first to finish gives the answer.
    fn race(
        &self,
        search: Search<Shared<Rules, WORDS>, Pass, Found>,
        pass: &Pass,
        meter: &mut Meter,
        on_poll: OnPoll<'_>,
    ) -> Result<Found, Halt> {
        let helper = |_| Helper { search, pass: pass.clone(), found: None };
        let (mut helpers, mut found) = ((1..self.threads()).map(helper).collect::<Vec<_>>(), None);
        self.threads.run(
            (meter, |meter| {
                search(&self.shared, pass, meter, on_poll).map(|own| found = Some(own))
            }),
            (&self.shared, &mut helpers, |shared, Helper { search, pass, found }, meter| {
                search(shared, pass, meter, &mut |_| {}).map(|own| *found = Some(own))
            }),
        )?;
        found.or_else(|| helpers.into_iter().find_map(|helper| helper.found)).ok_or(Halt::Done)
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
