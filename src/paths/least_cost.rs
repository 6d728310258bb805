//! Least-cost branch-and-bound, as callers see it. The algorithm is in [`growth`].

mod growth;
mod recent;

use std::fmt;

use self::growth::Growth;
use super::ledger::Ledger;
use super::search::Search;
use super::terms::{Terms, solve_methods, terms_builders};
use super::{ReportOf, Solved};
use crate::control::{Listener, Meter};
use crate::tree::{PathRecorder, PathWitness};
use crate::{
    Error, Heuristic, Limits, PathNote, Problem, Progress, Recording, Report, Stats, Status, Tree,
};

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
    held: Held<P>,
}

/// What the engine keeps from one call to the next.
struct Held<P: Problem> {
    growth: Growth<P>,
    stopped: Option<Stopped<P>>,
}

enum Call<'a, P: Problem> {
    Solve(&'a P::State, &'a Terms<P>),
    Resume,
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
        Self { problem, heuristic, terms: Terms::default(), held: Held::new() }
    }

    terms_builders!(weighted);
    solve_methods!();

    /// [`solve`](Self::solve), and the [`Tree`] that it searched, to draw or to walk.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn record(
        &mut self,
        start: &P::State,
        limits: &Limits,
        recording: Recording,
    ) -> Result<
        (Report<P::State, P::Action, P::Cost>, Tree<P::State, P::Action, PathNote<P::Cost>>),
        Error,
    > {
        let Self { problem, heuristic, terms, held } = self;
        let mut recorder = PathRecorder::new(problem, heuristic, start, recording);
        let report = held.search(
            (problem, heuristic),
            Call::Solve(start, terms),
            limits,
            Listener::none(),
            &mut recorder,
        )?;
        let tree = recorder.finish(&report, |id| held.growth.is_superseded(id));
        Ok((report, tree))
    }

    /// Carries on where the last call was stopped, with the options that `solve` began with.
    ///
    /// Time and nodes count from this call; the memory limit and the statistics cover the whole
    /// search. Stopping and resuming changes neither the result nor the nodes expanded.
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
    pub fn resume(
        &mut self,
        limits: &Limits,
    ) -> Result<Report<P::State, P::Action, P::Cost>, Error> {
        self.held.search(
            (&self.problem, &self.heuristic),
            Call::Resume,
            limits,
            Listener::none(),
            &mut (),
        )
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
        self.held.search(
            (&self.problem, &self.heuristic),
            Call::Resume,
            limits,
            Listener::new(&mut progress),
            &mut (),
        )
    }

    /// Frees the nodes of the last search, which can then no longer be resumed.
    pub fn clear(&mut self) {
        self.held = Held::new();
    }

    fn run(
        &mut self,
        start: &P::State,
        limits: &Limits,
        listener: Listener<'_, ReportOf<P>>,
    ) -> Solved<P> {
        self.held.search(
            (&self.problem, &self.heuristic),
            Call::Solve(start, &self.terms),
            limits,
            listener,
            &mut (),
        )
    }
}

impl<P: Problem> Held<P> {
    fn new() -> Self {
        Self { growth: Growth::new(), stopped: None }
    }

    fn search(
        &mut self,
        (problem, heuristic): (&P, &impl Heuristic<P::State, P::Cost>),
        call: Call<'_, P>,
        limits: &Limits,
        mut listener: Listener<'_, ReportOf<P>>,
        witness: &mut impl PathWitness<P>,
    ) -> Solved<P> {
        let Stopped { mut ledger, mut start, stats, bytes_held } =
            match (&call, self.stopped.take()) {
                (Call::Resume, stopped) => stopped.ok_or(Error::NothingToResume)?,
                (Call::Solve(_, terms), _) => Stopped {
                    ledger: Ledger::new(terms.tolerance),
                    start: None,
                    stats: Stats::default(),
                    bytes_held: 0,
                },
            };
        let mut meter = Meter::new(limits).resuming(stats);
        meter.memory.adopt(bytes_held);
        let mut search = Search {
            problem,
            heuristic,
            ledger: &mut ledger,
            meter: &mut meter,
            listener: listener.reborrow(),
        };
        if let Call::Solve(state, terms) = call {
            start = search.open(state, terms)?.map(|costs| (state.clone(), costs));
        }
        let end = if search.ledger.is_settled() {
            Ok(())
        } else {
            self.growth.run(&mut search, &mut start, witness)
        };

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
        Self { problem, heuristic, terms: self.terms.clone(), held: Held::new() }
    }
}

impl<P: Problem, H> fmt::Debug for LeastCost<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastCost").field("options", &self.terms.tolerance).finish_non_exhaustive()
    }
}
