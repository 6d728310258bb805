//! One depth-first pass, on any number of threads and ranks.
//!
//! An engine writes its loop over a single [`Worker`], and every thread runs that loop. All talk
//! between the threads happens inside [`Worker::pop`].

use super::findings::Findings;
use super::registry::Table;
use super::search::{Model, Search};
use super::stack::{OpenNode, Stack};
use super::work_sharing::Seat;
use crate::control::{Halt, Listener, Meter, Threads};
use crate::model::Problem;

/// An engine's main loop.
pub type Pass<P, H> = fn(&mut Search<P, H>, &mut Worker<P>) -> Result<(), Halt>;

/// Aligned, since it is written at every node and lies beside what other threads read.
#[repr(align(128))]
pub struct Worker<P: Problem> {
    pub stack: Stack<P>,
    pub table: Table<P>,
    /// In a pass on several threads.
    pub seat: Option<Seat<P>>,
}

impl<P: Problem> Worker<P> {
    fn new() -> Self {
        Self { stack: Stack::new(), table: Table::new(), seat: None }
    }

    /// Call before the meter has counted anything: what is freed here was counted by another.
    fn free(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        self.table.drop_states(meter).map(|()| *self = Self::new())
    }

    /// The next node to visit, or `None` when the pass is complete.
    #[inline(always)]
    pub fn pop<H>(&mut self, search: &mut Search<P, H>) -> Result<Option<OpenNode<P>>, Halt> {
        search.meter.step()?;
        if let Some(seat) = &mut self.seat
            && (std::mem::take(&mut search.has_polled) || self.stack.open.is_empty())
        {
            seat.share(&mut self.stack, search)?;
        }
        let node = self.stack.pop(search);
        if self.seat.is_none() && !search.bounds.has_threshold {
            search.bounds.raise_lowest_open(self.stack.lowest_f);
        }
        if search.bounds.is_solved() { Err(Halt::Done) } else { Ok(node) }
    }

    /// Makes `node` the end of the path, and says whether it is new: neither in the table nor the
    /// end of a cycle.
    #[inline(always)]
    pub fn enter<H>(&mut self, node: OpenNode<P>, search: &mut Search<P, H>) -> Result<bool, Halt> {
        self.stack.path.truncate(node.depth as usize, search);
        let (problem, meter) = (&search.model.problem, &mut search.meter);
        Ok(!self.table.is_transposition(problem, (&node.step.0, node.g), meter)?
            && !self.stack.path.push(node.step, search)?)
    }

    fn run<H>(&mut self, pass: Pass<P, H>, search: &mut Search<P, H>) -> Result<(), Halt> {
        search.has_polled = true;
        let end = pass(search, self);
        self.seat.take().map(|seat| seat.exchange(&mut search.bounds, self.stack.lowest_f));
        end
    }
}

/// A worker on another thread, with what it is sent and what it sends back.
pub struct Helper<P: Problem, H> {
    worker: Worker<P>,
    job: Option<(Pass<P, H>, Seat<P>, usize)>,
    findings: Option<Findings<P>>,
}

fn help<P: Problem, H>(
    model: &Model<P, H>,
    helper: &mut Helper<P, H>,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let Helper { worker, job, findings } = helper;
    let (pass, seat, table_size) = job.take().ok_or(Halt::Done)?;
    worker.free(meter)?;
    worker.table.begin_pass(table_size);
    let mut search = Search::new(model, meter.clone(), seat.bounds(), Listener::none());
    worker.seat = Some(seat);
    let end = model.with_stack_room(|| worker.run(pass, &mut search));
    (*meter, *findings) = (search.meter, Some(search.findings));
    end
}

/// The workers of an engine. They keep their memory when a call returns, so that freeing it never
/// delays an answer.
pub struct Workers<P: Problem, H> {
    pub threads: Threads<Model<P, H>, Helper<P, H>>,
    /// The bytes of all the transposition tables together.
    pub table_size: usize,
    lead: Worker<P>,
    helpers: Vec<Helper<P, H>>,
}

impl<P: Problem, H> Workers<P, H> {
    pub fn new() -> Self {
        Self { threads: Threads::ONE, table_size: 0, lead: Worker::new(), helpers: Vec::new() }
    }

    /// Frees what the last call left, as far as the limits allow. Helpers free their own.
    pub fn begin_call(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let helper = || Helper { worker: Worker::new(), job: None, findings: None };
        self.helpers.resize_with(self.threads.count() - 1, helper);
        self.lead.free(meter)
    }

    pub fn run(
        &mut self,
        pass: Pass<P, H>,
        root: (&P::State, P::Cost),
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let Self { threads, lead, helpers, .. } = self;
        let (model, table_size) = (search.model, self.table_size.div_ceil(threads.count()));
        lead.table.begin_pass(table_size);
        let has_remote = search.remote.is_some();
        if helpers.is_empty() && !has_remote {
            return lead.stack.restart(Some(root), search).and_then(|()| pass(search, lead));
        }

        let seat = Seat::for_workers(threads.count(), has_remote, search.bounds);
        let has_root = search.with_remote(|remote, _| remote.begin_pass(seat(threads.count())));
        lead.seat = Some(seat(0));
        for (helper, number) in helpers.iter_mut().zip(1..) {
            // A panic may have left the findings of another search.
            (helper.job, helper.findings) = (Some((pass, seat(number), table_size)), None);
        }
        let root = has_root.unwrap_or(true).then_some(root);
        let end = lead.stack.restart(root, search).and_then(|()| {
            threads.run((search, |search| lead.run(pass, search)), (model, helpers, help))
        });
        search.bounds = seat(0).bounds();
        for findings in helpers.iter_mut().filter_map(|helper| helper.findings.take()) {
            search.findings.absorb(findings).into_iter().for_each(|found| search.adopt(found));
        }
        search.with_remote(|remote, search| remote.end_pass(end, search)).unwrap_or(end)
    }
}

/// A clone has the same options, and holds nothing.
impl<P: Problem, H> Clone for Workers<P, H> {
    fn clone(&self) -> Self {
        Self { threads: self.threads, table_size: self.table_size, ..Self::new() }
    }
}
