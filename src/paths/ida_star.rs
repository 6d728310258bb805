//! Iterative-deepening A*. Each pass is a [`Descent`].

use std::fmt;

use super::descent::{Descent, Pass, Pending};
use super::ledger::Ledger;
use super::pool::Threads;
use super::search::{Costs, Search};
use super::terms::{Terms, solve_methods, terms_builders};
use super::{ReportOf, Solved};
use crate::control::{Halt, Listener, Meter, Stride};
use crate::{Cost, Heuristic, Limits, Problem};

/// Iterative-deepening A\*: the answers of [`LeastCost`](crate::LeastCost), in memory linear in
/// the depth.
///
/// It searches depth-first as far as a bound on cost so far + estimate, then raises the bound and
/// starts again. Where that adds little work, as when all costs differ, it raises the bound in
/// leaps, and is still optimal.
///
/// It remembers only the path that it is on. That makes it the fastest engine on puzzles, and a
/// poor one where many paths lead to each state, as on a grid with walls.
///
/// ```
/// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
/// use spielbaum::{IdaStar, Limits, Status};
///
/// let board: Board = "8 6 7/2 5 4/3 0 1".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let report = IdaStar::new(Puzzle::new(goal), Manhattan::new(goal)).solve(&board, &Limits::none())?;
/// assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 31));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct IdaStar<P: Problem, H> {
    problem: P,
    heuristic: H,
    terms: Terms<P>,
    threads: Threads<P, H>,
    descent: Descent<P>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> IdaStar<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        let (terms, descent) = (Terms::default(), Descent::new());
        Self { problem, heuristic, terms, threads: Threads::ONE, descent }
    }

    terms_builders!(weighted);

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// An optimal cost is the same as on one thread. The counts, and which of several equally
    /// good solutions comes back, vary from run to run.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self
    where
        P: Problem<State: Send + Sync, Action: Send + Sync, Cost: Send + Sync> + Sync,
        H: Sync,
    {
        Self { threads: Threads::new(threads), ..self }
    }

    solve_methods!();

    /// Frees the path of the last search, which the engine otherwise holds until the next, so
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
        let end = match search.open(start, &self.terms)? {
            Some(costs) => deepen(&mut search, &mut self.descent, &self.threads, start, costs),
            None => Ok(()),
        };
        ledger.conclude(end, &mut meter, false)
    }
}

fn deepen<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<'_, '_, P, H>,
    descent: &mut Descent<P>,
    threads: &Threads<P, H>,
    start: &P::State,
    costs: Costs<P::Cost>,
) -> Result<(), Halt> {
    descent.discard(search)?;
    let first = search.ledger.tolerance.priority(costs.so_far, costs.estimate, costs.estimate);
    let mut bounds = Bounds { least: first, unit: None, stride: Stride::default() };
    while !search.ledger.is_settled() {
        let bound = super::lesser(bounds.next(), search.ledger.best());
        let root = Pending { state: start.clone(), action: None, costs, depth: 0 };
        let expanded_before = search.meter.expanded();
        search.meter.pause_after(bounds.stride.budget());
        match threads.run(descent, search, root, Pass::Within(bound)) {
            Ok(()) => {
                search.ledger.raise_floor(descent.next_bound);
                bounds.completed(
                    bound,
                    descent.next_bound,
                    search.meter.expanded() - expanded_before,
                );
            }
            Err(Halt::Paused) => bounds.stride.overshot(),
            Err(halt) => return Err(halt),
        }
    }
    Ok(())
}

/// The bounds of successive passes.
struct Bounds<C> {
    /// The lowest bound that reaches a new node.
    least: C,
    /// The step that leaps are doublings of.
    unit: Option<C>,
    stride: Stride,
}

impl<C: Cost> Bounds<C> {
    fn next(&self) -> C {
        let Some(unit) = self.unit.filter(|_| self.stride.doublings() > 0) else {
            return self.least;
        };
        let leap = (1..self.stride.doublings()).try_fold(unit, |leap, _| leap.checked_add(leap));
        leap.and_then(|leap| self.least.checked_add(leap)).unwrap_or(C::INFINITY)
    }

    fn completed(&mut self, bound: C, least: C, work: u64) {
        if self.stride.doublings() == 0 {
            let rise = least.to_f64().zip(bound.to_f64()).map(|(least, bound)| least - bound);
            // A type that cannot subtract makes do with the first bound above zero.
            let rise = rise.and_then(C::from_f64).filter(|rise| *rise > C::ZERO);
            self.unit = rise.or(self.unit).or(Some(least));
        }
        self.least = least;
        self.stride.completed(work);
    }
}

impl<P: Problem + Clone, H: Clone> Clone for IdaStar<P, H> {
    fn clone(&self) -> Self {
        let (problem, heuristic) = (self.problem.clone(), self.heuristic.clone());
        let (terms, threads) = (self.terms.clone(), self.threads.clone());
        Self { problem, heuristic, terms, threads, descent: Descent::new() }
    }
}

impl<P: Problem, H> fmt::Debug for IdaStar<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("IdaStar").field("options", &self.terms.tolerance))
            .field("threads", &self.threads.count)
            .finish_non_exhaustive()
    }
}
