//! One depth-first pass on several threads.
//!
//! Each thread searches subtrees of its own, with its own stack and ledger, and shares nothing
//! from node to node. On each beat it merges its ledger with the common one and, if the others
//! are short of work, gives away some of its pending subtrees.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::descent::{Descent, Pass, Pending, Subtrees};
use super::ledger::Ledger;
use super::search::Search;
use super::store::Store;
use super::{ReportOf, lesser};
use crate::control::{Halt, Listener, Meter, thread_count, work_together};
use crate::{Cost, Heuristic, Problem};

/// How long an idle thread sleeps before it looks at the limits again.
const NAP: Duration = Duration::from_micros(200);

type Runner<P, H> = fn(
    &mut Descent<P>,
    &mut Search<'_, '_, P, H>,
    Pending<P>,
    Pass<<P as Problem>::Cost>,
    usize,
) -> Result<(), Halt>;

/// How many threads an engine uses. The function is chosen where `Send` and `Sync` are known to
/// hold, so that nothing else has to ask for them.
pub(super) struct Threads<P: Problem, H> {
    pub(super) count: usize,
    runner: Option<Runner<P, H>>,
}

impl<P: Problem, H> Clone for Threads<P, H> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Threads<P, H> {
    pub(super) const ONE: Self = Self { count: 1, runner: None };

    pub(super) fn new(requested: usize) -> Self
    where
        P: Problem<State: Send, Action: Send, Cost: Send> + Sync,
        H: Sync,
    {
        let count = thread_count(requested);
        Self { count, runner: (count > 1).then_some(run_together) }
    }

    /// Searches the tree below `start`, and leaves the bound for the next pass in `descent`.
    pub(super) fn run(
        &self,
        descent: &mut Descent<P>,
        search: &mut Search<'_, '_, P, H>,
        start: Pending<P>,
        pass: Pass<P::Cost>,
    ) -> Result<(), Halt> {
        match self.runner {
            Some(runner) => runner(descent, search, start, pass, self.count),
            None => descent.run_alone(search, start, pass),
        }
    }
}

fn run_together<P, H>(
    descent: &mut Descent<P>,
    search: &mut Search<'_, '_, P, H>,
    start: Pending<P>,
    pass: Pass<P::Cost>,
    threads: usize,
) -> Result<(), Halt>
where
    P: Problem<State: Send, Action: Send, Cost: Send> + Sync,
    H: Heuristic<P::State, P::Cost> + Sync,
{
    let (problem, heuristic) = (search.problem, search.heuristic);
    let pass = match pass {
        Pass::BestFirst { table_size } => {
            Pass::BestFirst { table_size: table_size.div_ceil(threads) }
        }
        within => within,
    };
    let common = Common {
        told: search.ledger.best(),
        ledger: &mut *search.ledger,
        pass,
        unclaimed: vec![Subtrees::new(Vec::new(), vec![start])],
        floors: Vec::new(),
        tables: Vec::new(),
        busy: 0,
        next_bound: P::Cost::INFINITY,
    };
    let pool = Pool { common: Mutex::new(common), has_changed: Condvar::new() };
    let end = work_together(
        threads,
        search.meter,
        |meter| pool.work(descent, (problem, heuristic), meter, search.listener.reborrow()),
        |meter| {
            let mut descent = Descent::new();
            let end = pool.work(&mut descent, (problem, heuristic), meter, Listener::none());
            pool.lock().tables.extend(descent.into_table());
            end
        },
    );
    let mut common = pool.lock();
    common.tell(&mut search.listener, search.meter);
    descent.next_bound = common.next_bound;
    descent.others_seen.append(&mut common.tables);
    end
}

struct Pool<'a, P: Problem> {
    common: Mutex<Common<'a, P>>,
    has_changed: Condvar,
}

struct Common<'a, P: Problem> {
    ledger: &'a mut Ledger<P>,
    pass: Pass<P::Cost>,
    unclaimed: Vec<Subtrees<P>>,
    /// For each thread, a cost that no solution in its share of the work is below.
    floors: Vec<P::Cost>,
    /// What the helpers leave. Freeing it would delay the answer.
    tables: Vec<Store<P>>,
    busy: usize,
    next_bound: P::Cost,
    /// The cost of the last solution that the caller was told of.
    told: P::Cost,
}

impl<'a, P: Problem> Pool<'a, P> {
    /// A poisoned lock means that a panic is on its way to the caller; winding down is all that
    /// is left to do.
    fn lock(&self) -> MutexGuard<'_, Common<'a, P>> {
        self.common.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One thread's whole part in the pass.
    fn work<H: Heuristic<P::State, P::Cost>>(
        &self,
        descent: &mut Descent<P>,
        (problem, heuristic): (&P, &H),
        meter: &mut Meter<'_>,
        mut listener: Listener<'_, ReportOf<P>>,
    ) -> Result<(), Halt> {
        let (mut ledger, pass, seat) = {
            let mut common = self.lock();
            common.floors.push(P::Cost::INFINITY);
            (common.ledger.fork(), common.pass, common.floors.len() - 1)
        };
        let search = &mut Search {
            problem,
            heuristic,
            ledger: &mut ledger,
            meter,
            listener: Listener::none(),
        };
        descent.begin(search, pass, false);
        let mut last_gift = 0;

        while let Some(subtrees) = self.wait_for_work(seat, search.meter, &mut listener)? {
            descent.floor = subtrees.floor;
            let end = descent.take_on(search, subtrees).and_then(|()| {
                descent.run(search, &mut |descent, search| {
                    let mut common = self.lock();
                    common.merge(seat, descent, search);
                    common.tell(&mut listener, search.meter);
                    // One piece more than there are threads, so that none has to wait for a beat.
                    let is_wanted = common.busy + common.unclaimed.len() <= common.floors.len();
                    // Giving is paid for by the searching since the last gift, to stay linear.
                    let earned = search.meter.expanded() - last_gift;
                    if is_wanted && descent.cost_of_giving().is_some_and(|cost| cost <= 16 * earned)
                    {
                        common.unclaimed.push(descent.give_away(search));
                        last_gift = search.meter.expanded();
                        self.has_changed.notify_one();
                    }
                    if common.ledger.is_settled() { Err(Halt::Done) } else { Ok(()) }
                })
            });
            let mut common = self.lock();
            common.merge(seat, descent, search);
            // A thread that halts stays busy, so that nobody takes the pass for complete.
            end?;
            common.busy -= 1;
            if common.busy == 0 {
                self.has_changed.notify_all();
            }
        }
        Ok(())
    }

    /// The next subtrees for this thread, or `None` when the pass is complete.
    fn wait_for_work(
        &self,
        seat: usize,
        meter: &mut Meter<'_>,
        listener: &mut Listener<'_, ReportOf<P>>,
    ) -> Result<Option<Subtrees<P>>, Halt> {
        let mut common = self.lock();
        loop {
            if let Some(subtrees) = common.unclaimed.pop() {
                common.busy += 1;
                common.floors[seat] = subtrees.floor;
                return Ok(Some(subtrees));
            }
            if common.busy == 0 {
                return Ok(None);
            }
            meter.long_step()?;
            common.tell(listener, meter);
            common = self
                .has_changed
                .wait_timeout(common, NAP)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

impl<P: Problem> Common<'_, P> {
    fn merge<H>(
        &mut self,
        seat: usize,
        descent: &mut Descent<P>,
        search: &mut Search<'_, '_, P, H>,
    ) {
        self.ledger.merge(search.ledger, search.problem, &mut search.meter.memory);
        descent.follow_ledger(search);
        self.next_bound = lesser(self.next_bound, descent.next_bound);
        if let Pass::BestFirst { .. } = self.pass {
            self.floors[seat] = descent.floor;
            let floors = self
                .unclaimed
                .iter()
                .map(|subtrees| subtrees.floor)
                .chain(self.floors.iter().copied());
            self.ledger.raise_floor(floors.fold(P::Cost::INFINITY, lesser));
        }
    }

    fn tell(&mut self, listener: &mut Listener<'_, ReportOf<P>>, meter: &mut Meter<'_>) {
        if listener.is_listening() && self.ledger.best() < self.told {
            self.told = self.ledger.best();
            listener.improved(&mut self.ledger.progress, meter);
        } else {
            listener.beat(&mut self.ledger.progress, meter);
        }
    }
}
