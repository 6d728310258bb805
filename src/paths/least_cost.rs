//! Least-cost branch-and-bound, as callers see it. The algorithm is in [`growth`].

mod growth;
mod recent;

use std::fmt;

use self::growth::Growth;
use super::ledger::Ledger;
use super::search::Search;
use super::terms::{Terms, solve_methods, terms_builders};
use super::{ReportOf, Solved};
use crate::control::{Halt, Listener, Meter};
use crate::{Error, Heuristic, Limits, Problem, Progress, Report, Stats, Status};

/// Least-cost branch-and-bound (A\*): always expands the live node with the lowest cost so far +
/// estimate.
///
/// It searches a state again only if it finds a cheaper way to it, so it expands the fewest nodes
/// of all the engines. But it keeps them all: give it a memory limit.
///
/// ```
/// use spielbaum::fifteen::{Board, MisplacedTiles, Puzzle};
/// use spielbaum::{LeastCost, Limits, Status};
///
/// let board: Board = "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let mut engine = LeastCost::new(Puzzle::new(goal), MisplacedTiles::new(goal));
/// let report = engine.solve(&board, &Limits::none().with_memory(1 << 30))?;
/// assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 3));
/// assert_eq!(report.stats().expanded(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The engine holds on to its nodes until the next `solve`, [`clear`](Self::clear) or its own
/// drop. So a stopped search can be [resumed](Self::resume), and freeing gigabytes never delays
/// an answer.
pub struct LeastCost<P: Problem, H> {
    problem: P,
    heuristic: H,
    terms: Terms<P>,
    growth: Growth<P>,
    stopped: Option<Stopped<P>>,
}

/// What it takes, beside the nodes, to resume a search.
struct Stopped<P: Problem> {
    ledger: Ledger<P>,
    /// The start, if the search had not yet come to store it.
    start: Option<growth::Start<P>>,
    stats: Stats,
    bytes_held: usize,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> LeastCost<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self { problem, heuristic, terms: Terms::default(), growth: Growth::new(), stopped: None }
    }

    terms_builders!(weighted);
    solve_methods!();

    /// Carries on where the last call was stopped, with the options that `solve` began with.
    ///
    /// Time and nodes count from this call; the memory limit and the statistics cover the whole
    /// search. Stopping and resuming changes neither the result nor the counts.
    ///
    /// ```
    /// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
    /// use spielbaum::{LeastCost, Limits, Status};
    ///
    /// let board: Board = "8 6 7/2 5 4/3 0 1".parse()?;
    /// let goal = Board::blank_last(board.shape());
    /// let mut engine = LeastCost::new(Puzzle::new(goal), Manhattan::new(goal));
    /// let one_frame = Limits::none().with_nodes(500);
    /// let mut report = engine.solve(&board, &one_frame)?;
    /// while let Status::Stopped(_) = report.status() {
    ///     report = engine.resume(&one_frame)?;
    /// }
    /// assert_eq!(report.lower_bound(), 31);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NothingToResume`] unless the last call ended as [`Status::Stopped`], and those of
    /// [`solve`](Self::solve).
    pub fn resume(&mut self, limits: &Limits) -> Result<Report<P::State, P::Action, P::Cost>, Error> {
        self.carry_on(limits, Listener::none())
    }

    /// [`resume`](Self::resume), telling `progress` of each better solution and of the bound.
    ///
    /// # Errors
    ///
    /// Those of [`resume`](Self::resume).
    pub fn resume_with(
        &mut self,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Report<P::State, P::Action, P::Cost>>),
    ) -> Result<Report<P::State, P::Action, P::Cost>, Error> {
        self.carry_on(limits, Listener::new(&mut progress))
    }

    /// Frees the nodes of the last search, which can then no longer be resumed.
    pub fn clear(&mut self) {
        (self.growth, self.stopped) = (Growth::new(), None);
    }

    fn run(&mut self, start: &P::State, limits: &Limits, mut listener: Listener<'_, ReportOf<P>>) -> Solved<P> {
        self.stopped = None;
        let (mut ledger, mut meter) = (Ledger::new(self.terms.tolerance), Meter::new(limits));
        let (problem, heuristic, listener) = (&self.problem, &self.heuristic, listener.reborrow());
        let mut search = Search { problem, heuristic, ledger: &mut ledger, meter: &mut meter, listener };
        let mut start = search.open(start, &self.terms)?.map(|costs| (start.clone(), costs));
        let end = if start.is_some() { self.growth.run(&mut search, &mut start) } else { Ok(()) };
        self.conclude(end, ledger, meter, start)
    }

    fn carry_on(&mut self, limits: &Limits, mut listener: Listener<'_, ReportOf<P>>) -> Solved<P> {
        let Stopped { mut ledger, mut start, stats, bytes_held } =
            self.stopped.take().ok_or(Error::NothingToResume)?;
        let mut meter = Meter::new(limits).resuming(stats);
        meter.memory.adopt(bytes_held);
        let (problem, heuristic, listener) = (&self.problem, &self.heuristic, listener.reborrow());
        let mut search = Search { problem, heuristic, ledger: &mut ledger, meter: &mut meter, listener };
        let end = self.growth.run(&mut search, &mut start);
        self.conclude(end, ledger, meter, start)
    }

    fn conclude(
        &mut self,
        end: Result<(), Halt>,
        mut ledger: Ledger<P>,
        mut meter: Meter<'_>,
        start: Option<growth::Start<P>>,
    ) -> Solved<P> {
        let report = ledger.conclude(end, &mut meter, true)?;
        if let Status::Stopped(_) = report.status() {
            // Storing the start begins by freeing all that is held.
            let bytes_held = if start.is_some() { 0 } else { meter.memory.used() };
            self.stopped = Some(Stopped { ledger, start, stats: *report.stats(), bytes_held });
        }
        Ok(report)
    }
}

/// A clone has the same problem, heuristic and options, and no search to resume.
impl<P: Problem + Clone, H: Clone> Clone for LeastCost<P, H> {
    fn clone(&self) -> Self {
        let (problem, heuristic) = (self.problem.clone(), self.heuristic.clone());
        Self { problem, heuristic, terms: self.terms.clone(), growth: Growth::new(), stopped: None }
    }
}

impl<P: Problem, H> fmt::Debug for LeastCost<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastCost").field("options", &self.terms.tolerance).finish_non_exhaustive()
    }
}
