//! One depth-first pass, on any number of threads.
//!
//! An engine writes its loop over a single [`Worker`], and every thread runs that loop. All talk
//! between the threads happens inside [`Worker::pop`].

use std::sync::Arc;

use super::lesser;
use super::path::Path;
use super::registry::Table;
use super::search::{Findings, Model, Search};
use super::stack::{OpenNode, Stack};
use super::work_sharing::{Pool, Task, Work};
use crate::control::{Halt, Listener, Meter, Threads};
use crate::model::{Cost, Problem};

/// Copying for other threads is paid for by the expansions since the last copy, at so many items
/// each. That keeps a pass linear, however long its path.
const COPIES_PER_EXPANSION: u64 = 16;

/// An engine's main loop.
pub(crate) trait Pass<P: Problem, H> {
    fn run(search: &mut Search<'_, P, H>, worker: &mut Worker<P>) -> Result<(), Halt>;
}

/// The workers of an engine. They keep their memory when a call returns, so that freeing it never
/// delays an answer.
pub(crate) struct Workers<P: Problem, H> {
    pub(crate) threads: Threads<Model<P, H>, Worker<P>>,
    /// The bytes of all the transposition tables together.
    pub(crate) table_size: usize,
    lead: Worker<P>,
    helpers: Vec<Worker<P>>,
}

impl<P: Problem, H> Workers<P, H> {
    pub(crate) fn new() -> Self {
        Self { threads: Threads::ONE, table_size: 0, lead: Worker::new(), helpers: Vec::new() }
    }

    /// Workers with the same options, which hold nothing.
    pub(crate) fn fresh(&self) -> Self {
        Self { threads: self.threads, table_size: self.table_size, ..Self::new() }
    }

    /// Frees what the last call left, as far as the limits allow. Helpers free their own.
    pub(crate) fn begin_call(&mut self, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        self.helpers.resize_with(self.threads.count() - 1, Worker::new);
        self.lead.free(search)
    }

    /// Runs `L` on the tree below `root`.
    pub(crate) fn run<L: Pass<P, H>>(
        &mut self,
        search: &mut Search<'_, P, H>,
        root: OpenNode<P>,
    ) -> Result<(), Halt> {
        let Self { threads, lead, helpers, .. } = self;
        let table_size = self.table_size.div_ceil(threads.count());
        lead.table.begin_pass(table_size);
        while lead.stack.pop(search).is_some() {}
        lead.stack.push(root, search)?;
        lead.stack.note_lowest_f(0);
        lead.lowest_f = P::Cost::ZERO;
        if helpers.is_empty() {
            return L::run(search, lead);
        }

        let pool = Arc::new(Pool::new(threads.count(), search.bounds));
        for (worker, number) in std::iter::once(&mut *lead).chain(&mut *helpers).zip(0..) {
            let (pool, is_busy) = (Arc::clone(&pool), number == 0);
            let (donated_at, posted_at, posted_cost) = (0, 0, P::Cost::INFINITY);
            worker.seat = Some(Seat {
                pool,
                number,
                is_busy,
                table_size,
                donated_at,
                posted_at,
                posted_cost,
            });
        }
        let model = search.model;
        let end = threads.run(
            (search, |search| lead.run_seated::<H, L>(search)),
            (model, helpers, Worker::help::<H, L>),
        );
        search.bounds = pool.bounds();
        for findings in helpers.iter_mut().filter_map(|helper| helper.findings.take()) {
            search.absorb(findings);
        }
        end
    }
}

/// Aligned, since it is written at every node and lies beside what other threads read.
#[repr(align(128))]
pub(crate) struct Worker<P: Problem> {
    pub(crate) stack: Stack<P>,
    pub(crate) path: Path<P>,
    pub(crate) table: Table<P>,
    /// No solution in what is left of this worker's share costs less.
    lowest_f: P::Cost,
    seat: Option<Seat<P>>,
    /// What a helper leaves for the calling thread.
    findings: Option<Findings<P>>,
}

/// A worker's place in a pass on several threads.
struct Seat<P: Problem> {
    pool: Arc<Pool<P>>,
    /// The calling thread has 0.
    number: usize,
    is_busy: bool,
    table_size: usize,
    /// The expansions at which it last copied a task, and a solution.
    donated_at: u64,
    posted_at: u64,
    posted_cost: P::Cost,
}

impl<P: Problem> Worker<P> {
    fn new() -> Self {
        Self {
            stack: Stack::new(),
            path: Path::new(),
            table: Table::new(),
            lowest_f: P::Cost::ZERO,
            seat: None,
            findings: None,
        }
    }

    /// Call before the meter has counted anything: what is freed here was counted by another.
    fn free<H>(&mut self, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        self.table.drop_states(&mut search.meter)?;
        *self = Self::new();
        Ok(())
    }

    /// The next node to visit, or `None` when the pass is complete.
    #[inline(always)]
    pub(crate) fn pop<H>(
        &mut self,
        search: &mut Search<'_, P, H>,
    ) -> Result<Option<OpenNode<P>>, Halt> {
        search.meter.step()?;
        if self.seat.is_some() && (search.has_polled || self.stack.len() == 0) {
            self.share(search)?;
        }
        let node = self.stack.pop(search);
        if !search.bounds.has_threshold {
            self.lowest_f = node.as_ref().map_or(P::Cost::INFINITY, |node| node.lowest_f);
            if self.seat.is_none() {
                search.bounds.raise_lowest_open(self.lowest_f);
            }
        }
        if search.bounds.is_solved() { Err(Halt::Done) } else { Ok(node) }
    }

    /// Makes `node` the end of the path, and says whether it is new: neither in the table nor the
    /// end of a cycle.
    #[inline(always)]
    pub(crate) fn enter<H>(
        &mut self,
        OpenNode { state, action, g, depth, .. }: OpenNode<P>,
        search: &mut Search<'_, P, H>,
    ) -> Result<bool, Halt> {
        self.path.truncate(depth as usize, search);
        Ok(!self.table.is_transposition(&search.model.problem, (&state, g), &mut search.meter)?
            && !self.path.push((state, action), search)?)
    }

    pub(crate) fn is_alone(&self) -> bool {
        self.seat.is_none()
    }
}

/// A worker among others.
impl<P: Problem> Worker<P> {
    fn help<H, L: Pass<P, H>>(
        model: &Model<P, H>,
        worker: &mut Self,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let Some(seat) = worker.seat.take() else { return Ok(()) };
        let mut search = Search::new(model, meter.clone(), seat.pool.bounds(), Listener::none());
        let end = worker.free(&mut search).and_then(|()| {
            worker.table.begin_pass(seat.table_size);
            worker.seat = Some(seat);
            worker.lowest_f = P::Cost::INFINITY;
            model.call(|| worker.run_seated::<H, L>(&mut search))
        });
        (*meter, worker.findings) = (search.meter, Some(search.findings));
        end
    }

    fn run_seated<H, L: Pass<P, H>>(&mut self, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        let end = L::run(search, self);
        if let Some(seat) = self.seat.take() {
            self.exchange_bounds(&seat, search);
        }
        end
    }

    fn exchange_bounds<H>(&self, seat: &Seat<P>, search: &mut Search<'_, P, H>) -> bool {
        seat.pool.exchange(seat.number, &mut search.bounds, self.lowest_f)
    }

    /// Talks to the others, and if the stack is empty, waits for a task or the end of the pass.
    #[cold]
    #[inline(never)]
    fn share<H>(&mut self, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        let Some(mut seat) = self.seat.take() else { return Ok(()) };
        let end = self.share_as(&mut seat, search);
        (self.seat, search.has_polled) = (Some(seat), false);
        end
    }

    fn share_as<H>(
        &mut self,
        seat: &mut Seat<P>,
        search: &mut Search<'_, P, H>,
    ) -> Result<(), Halt> {
        while self.stack.len() == 0 {
            self.lowest_f = P::Cost::INFINITY;
            self.exchange_bounds(seat, search);
            seat.pass_on_solution(search);
            match seat.pool.request(seat.number, std::mem::take(&mut seat.is_busy)) {
                Work::Task(task) => {
                    seat.is_busy = true;
                    return self.take_on(task, search);
                }
                Work::NotYet => search.meter.poll().map(|()| search.on_poll())?,
                Work::NoMore => return Ok(()),
            }
        }
        let is_task_wanted = self.exchange_bounds(seat, search);
        seat.pass_on_solution(search);
        let (now, copies) = (search.meter.expanded(), self.stack.len() + self.path.len());
        if is_task_wanted && self.stack.len() > 1 && is_paid_for(copies, now - seat.donated_at) {
            seat.donated_at = now;
            seat.pool.donate(self.split_off_task(search));
        }
        Ok(())
    }

    /// Parts with the next subtrees in line that are likely to be large: siblings of a node that
    /// has been on the path for a good share of the time. The very largest would be the last in
    /// line, and are often never needed.
    fn split_off_task<H>(&mut self, search: &mut Search<'_, P, H>) -> Task<P> {
        let lasting = self.path.lasting_steps(&search.meter);
        let nodes = self.stack.split_off(lasting, search);
        let ancestors = self.path.ancestors(nodes[0].depth as usize);
        Task {
            ancestors: ancestors
                .map(|(_, action, state)| (state.clone(), action.cloned()))
                .collect(),
            lowest_f: nodes.iter().map(OpenNode::f).fold(P::Cost::INFINITY, lesser),
            nodes,
        }
    }

    fn take_on<H>(&mut self, task: Task<P>, search: &mut Search<'_, P, H>) -> Result<(), Halt> {
        self.lowest_f = task.lowest_f;
        self.path.truncate(0, search);
        for step in task.ancestors.into_iter().rev() {
            self.path.push(step, search)?;
        }
        task.nodes.into_iter().try_for_each(|node| self.stack.push(node, search))?;
        self.stack.note_lowest_f(0);
        Ok(())
    }
}

impl<P: Problem> Seat<P> {
    /// Moves solutions towards the calling thread, which alone may call the progress closure.
    fn pass_on_solution<H>(&mut self, search: &mut Search<'_, P, H>) {
        let now = search.meter.expanded();
        if self.number == 0 {
            self.pool.fetch_solution().into_iter().for_each(|solution| search.adopt(solution));
        } else if let Some(solution) = search.incumbent()
            && solution.cost < self.posted_cost
            && solution.cost <= search.bounds.upper()
            && is_paid_for(solution.states.len(), now - self.posted_at)
        {
            (self.posted_cost, self.posted_at) = (solution.cost, now);
            self.pool.post_solution(solution.clone());
        }
    }
}

fn is_paid_for(copies: usize, expansions: u64) -> bool {
    copies as u64 <= COPIES_PER_EXPANSION * expansions
}
