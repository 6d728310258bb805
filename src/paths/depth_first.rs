//! Depth-first branch-and-bound: a single [`Descent`], best child first.

use std::fmt;

use super::descent::{Descent, Pass, Pending};
use super::ledger::Ledger;
use super::pool::Threads;
use super::search::Search;
use super::terms::{Terms, solve_methods, terms_builders};
use super::{ReportOf, Solved};
use crate::control::{Listener, Meter};
use crate::{Heuristic, Limits, Problem};

/// Depth-first branch-and-bound: a first solution at once and better ones after, in memory linear
/// in the depth.
///
/// It follows the child with the lowest cost so far + estimate, and drops every node that cannot
/// beat the best solution so far. It suits problems in which every path soon ends, such as tours,
/// schedules and packings. Elsewhere its first solution can be long in coming: give it a ceiling
/// where paths can be very long, and a [table](Self::with_table_size) where many lead to each state.
///
/// ```
/// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
/// use spielbaum::{DepthFirst, Limits, Status};
///
/// let board: Board = "4 5 0/1 2 3".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let mut engine = DepthFirst::new(Puzzle::new(goal), Manhattan::new(goal)).with_ceiling(40);
/// let report = engine.solve_with(&board, &Limits::none(), |progress| {
///     if let Some(solution) = progress.solution() {
///         println!("between {} and {}", progress.lower_bound(), solution.cost());
///     }
/// })?;
/// assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 21));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DepthFirst<P: Problem, H> {
    problem: P,
    heuristic: H,
    terms: Terms<P>,
    table_size: usize,
    threads: Threads<P, H>,
    descent: Descent<P>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> DepthFirst<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        let (terms, descent) = (Terms::default(), Descent::new());
        Self { problem, heuristic, terms, table_size: 0, threads: Threads::ONE, descent }
    }

    terms_builders!();

    /// Remembers the states that it has expanded, in about `bytes` at most, and skips one that it
    /// meets again at no lower cost. That pays where many paths lead to each state.
    ///
    /// The table grows with the work, and starts afresh when it is full. The default is none.
    #[must_use]
    pub fn with_table_size(self, bytes: usize) -> Self {
        Self { table_size: bytes, ..self }
    }

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// An optimal cost is the same as on one thread. The counts, and which of several equally
    /// good solutions comes back, vary from run to run. Each thread has a share of the table.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self
    where
        P: Problem<State: Send + Sync, Action: Send + Sync, Cost: Send + Sync> + Sync,
        H: Sync,
    {
        Self { threads: Threads::new(threads), ..self }
    }

    solve_methods!();

    /// Frees the path and the table of the last search, which the engine otherwise holds until the next, so
    /// that freeing memory never delays an answer.
    pub fn clear(&mut self) {
        self.descent = Descent::new();
    }

    fn run(
        &mut self,
        start: &P::State,
        limits: &Limits,
        mut listener: Listener<'_, ReportOf<P>>,
    ) -> Solved<P> {
        let (mut ledger, mut meter) = (Ledger::new(self.terms.tolerance), Meter::new(limits));
        let (problem, heuristic, listener) = (&self.problem, &self.heuristic, listener.reborrow());
        let mut search =
            Search { problem, heuristic, ledger: &mut ledger, meter: &mut meter, listener };
        let end = search.open(start, &self.terms)?.map_or(Ok(()), |costs| {
            let root = Pending { state: start.clone(), action: None, costs, depth: 0 };
            let pass = Pass::BestFirst { table_size: self.table_size };
            self.descent.discard(&mut search)?;
            self.threads.run(&mut self.descent, &mut search, root, pass)
        });
        ledger.conclude(end, &mut meter, false)
    }
}

impl<P: Problem + Clone, H: Clone> Clone for DepthFirst<P, H> {
    fn clone(&self) -> Self {
        let (problem, heuristic) = (self.problem.clone(), self.heuristic.clone());
        let (terms, threads) = (self.terms.clone(), self.threads.clone());
        Self { problem, heuristic, terms, threads, descent: Descent::new(), ..*self }
    }
}

impl<P: Problem, H> fmt::Debug for DepthFirst<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DepthFirst").field("options", &self.terms.tolerance))
            .field("table_size", &self.table_size)
            .field("threads", &self.threads.count)
            .finish_non_exhaustive()
    }
}
