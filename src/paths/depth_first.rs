//! Depth-first branch-and-bound.

use std::fmt;

use super::ReportOf;
use super::parts::{
    Evaluation, Model, OpenNode, Options, Parent, Search, Stack, Worker, Workers, option_builders,
};
use crate::control::{Error, Halt, Limits, Listener, Progress};
use crate::model::{Heuristic, Problem};

/// The algorithm: always go on with the best child of the latest node, and prune each node that
/// cannot beat the incumbent. A goal becomes the incumbent in `evaluate`.
fn branch_and_bound<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    worker: &mut Worker<P>,
) -> Result<(), Halt> {
    while let Some(node) = worker.pop(search)? {
        let (g, h) = (node.g, node.h);
        // The incumbent may have improved since the node was pushed.
        if search.bounds.prunes(node.f()) || !worker.enter(node, search)? {
            continue;
        }

        search.expand()?;
        let Stack { open, path, .. } = &mut worker.stack;
        let ((state, grandparent), depth, first_child) = (path.last_two(), path.len(), open.len());
        let parent = Parent { state, g, h };
        for action in search.model.problem.actions(state) {
            if !search.rules_out(&parent, &action)?
                && let Some((child, g)) = search.generate(&parent, &action, Some(grandparent))?
                && let Ok(Evaluation { h, .. }) =
                    search.evaluate(&parent, (&child, &action, g), || path.ancestors(depth))?
            {
                open.push(OpenNode::new((child, Some(action)), (g, h), depth), search)?;
            }
        }
        open.sort_best_first(first_child);
    }
    Ok(())
}

/// Depth-first branch-and-bound: a first solution at once and better ones after, in memory linear
/// in the depth.
///
/// It follows the child with the lowest cost so far + estimate, and drops every node that cannot
/// beat the best solution so far. It suits problems in which every path soon ends, such as tours,
/// schedules and packings. Elsewhere its first solution can be long in coming: give it a ceiling
/// where paths can be very long, and a [table](Self::with_table_size) where many lead to each
/// state.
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
#[doc(alias = "branch and bound", alias = "dfbnb", alias = "dfs")]
#[derive(Clone)]
pub struct DepthFirst<P: Problem, H> {
    model: Model<P, H>,
    options: Options<P>,
    workers: Workers<P, H>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> DepthFirst<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self {
            model: Model { problem, heuristic },
            options: Options::default(),
            workers: Workers::new(),
        }
    }

    /// Searches for the cheapest way from `start` to a goal.
    ///
    /// # Errors
    ///
    /// A negative or NaN step, a NaN estimate, an overflow that may have hidden the best solution,
    /// or an invalid option. Reaching a limit is no error.
    pub fn solve(&mut self, start: &P::State, limits: &Limits) -> Result<ReportOf<P>, Error> {
        self.solve_with(start, limits, |_| {})
    }

    /// [`solve`](Self::solve), telling `progress` of each better solution and of the bound.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_with(
        &mut self,
        start: &P::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<ReportOf<P>, Error> {
        let call = (start, limits, Listener::new(&mut progress));
        Search::run((&self.model, &self.options), call, |search, h| {
            self.workers.begin_call(&mut search.meter)?;
            self.workers.run(branch_and_bound, (start, h), search)
        })
    }

    option_builders!();
    option_builders!(workers);
    #[cfg(feature = "mpi")]
    super::cluster::solve_on!(DepthFirst, |search, workers, start, h| {
        workers.run(branch_and_bound, (start, h), search)
    });

    /// Remembers the states that it has expanded, in about `bytes` at most, and skips one that it
    /// meets again at no lower cost. That pays where many paths lead to each state.
    ///
    /// The table grows with the work, and once it is full new states replace old ones. The default
    /// is none.
    #[must_use]
    pub fn with_table_size(mut self, bytes: usize) -> Self {
        self.workers.table_size = bytes;
        self
    }
}

impl<P: Problem, H> fmt::Debug for DepthFirst<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DepthFirst").field("options", &self.options.tolerance))
            .field("table_size", &self.workers.table_size)
            .field("threads", &self.workers.threads.count())
            .finish_non_exhaustive()
    }
}
