//! Depth-first branch-and-bound.

use std::fmt;

use super::lazy_children::lazy_branch_and_bound;
use super::move_pruning::Automaton;
use super::stack::{Stack, StackNode};
use super::worker::{Pass, Worker};
use super::workers::{Team, Workers, worker_builders};
use crate::control::{Error, Halt, Limits, Listener, Progress};
use crate::model::{Heuristic, Problem};
use crate::paths::parts::{Change, Config, Model, Parent, Search, Successor, option_builders};
use crate::paths::report::ReportOf;

/// The algorithm: always go on with the best child of the latest node, and prune each node that
/// cannot beat the incumbent. A goal becomes the incumbent in `evaluate`.
fn branch_and_bound<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    worker: &mut Worker<P, H>,
) -> Result<(), Halt> {
    while let Some(node) = worker.pop(search)? {
        let StackNode { g, h, f, .. } = node;
        // The incumbent may have improved since the node was pushed.
        if search.bounds.prunes(f) || !worker.enter(node, search)? {
            continue;
        }

        search.expand()?;
        let Stack { open, path, .. } = &mut worker.space.stack;
        let (state, grandparent) = path.last_two();
        let parent = Parent { state, g, h };
        let first_child = open.len();
        for action in search.problem().actions(state) {
            if search.rules_out(&parent, &action)? {
                continue;
            }
            search.meter.step()?;
            let applied = search.problem().apply(state, &action);
            if let Some(child) = search.child(&parent, &action, &applied, Some(grandparent))?
                && let Some(judged) =
                    search.evaluate(&parent, &child, || path.ancestors(path.len()))?
            {
                let child = Successor { g: child.g, state: applied.0, action };
                open.push(StackNode::new(child, judged.h, path.len()), search)?;
            }
        }
        open.sort_best_first(first_child);
    }
    Ok(())
}

/// A whole call: one pass, with no threshold and no move pruning.
fn one_pass<P: Problem, H: Heuristic<P::State, P::Cost>>(
    lazy: &mut Option<Pass<P, H>>,
    search: &mut Search<P, H>,
    mut team: Team<P, H>,
) -> Result<(), Halt> {
    team.run(lazy.unwrap_or(branch_and_bound), &Automaton::default(), search)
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
    config: Config<P>,
    workers: Workers<P, H>,
    /// Set by the builder, so that only its callers wait for that loop to be compiled.
    lazy: Option<Pass<P, H>>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> DepthFirst<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self {
            model: Model { problem, heuristic },
            config: Config::default(),
            workers: Workers::new(),
            lazy: None,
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
        let Self { model, config, workers, lazy } = self;
        Search::run(model, config, start, limits, Listener::new(&mut progress), |search, h| {
            one_pass(lazy, search, workers.begin_call(start, h, None))
        })
    }

    option_builders!();
    worker_builders!();
    #[cfg(feature = "mpi")]
    super::cluster::solve_on!(DepthFirst, one_pass, lazy);

    fn will_change(&mut self, _: Change) {}

    /// With `true`, actions are tried in the order of their
    /// [`action_bound`](Problem::action_bound), ties as listed, and a child is built only when its
    /// turn comes. That pays where a bound is much cheaper than a child, since most children's turn
    /// never comes. The default is off.
    ///
    /// ```
    /// use spielbaum::{DepthFirst, FnProblem, Limits, Zero};
    ///
    /// let problem = FnProblem::unit_cost(|&n: &u32| [n * 2, n + 1].into_iter().filter(|&n| n <= 64), |&n| n == 64);
    /// let report = DepthFirst::new(problem, Zero).with_lazy_children(true).solve(&1, &Limits::none())?;
    /// assert_eq!(report.to_string(), "optimal: cost 6");
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    #[must_use]
    pub fn with_lazy_children(self, is_lazy: bool) -> Self {
        Self { lazy: is_lazy.then_some(lazy_branch_and_bound), ..self }
    }

    /// Remembers the states that it has expanded, in about `bytes` at most, and skips one that it
    /// meets again at no lower cost. That pays where many paths lead to each state.
    ///
    /// The table grows with the work, and once it is full new states replace old ones. The default
    /// is none, or 64 MiB for a problem with a [`state_key`](Problem::state_key).
    #[must_use]
    pub fn with_table_size(mut self, bytes: usize) -> Self {
        self.workers.table_size = Some(bytes);
        self
    }
}

impl<P: Problem, H> fmt::Debug for DepthFirst<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DepthFirst").field("options", &self.config.options))
            .field("table_size", &self.workers.table_size)
            .field("is_lazy", &self.lazy.is_some())
            .field("threads", &self.workers.threads.count())
            .finish_non_exhaustive()
    }
}
