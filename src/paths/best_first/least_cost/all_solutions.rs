//! Every optimal solution of a problem.

use super::optimal_steps::OptimalSteps;
use super::walk::Walk;
use super::{LeastCost, a_star};
use crate::control::{Error, Limits, Listener, Meter, Progress, require};
use crate::model::{Cost, Heuristic, Problem, sum_at_least};
use crate::paths::best_first::frontier::Roots;
use crate::paths::parts::{Bounds, Options, Purpose, Search};
use crate::paths::report::{Report, ReportOf, Solution};

type AllSolutionsOf<P> =
    AllSolutions<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;

impl<P: Problem, H: Heuristic<P::State, P::Cost>> LeastCost<P, H> {
    /// Finds every optimal solution: how many there are, the states on them, and each in turn.
    ///
    /// It expands every node that could tie with the optimum, twice. It ignores `state_key` and
    /// `dominates`, always reopens, and cannot be resumed.
    ///
    /// ```
    /// use spielbaum::{FnProblem, LeastCost, Limits, Zero};
    ///
    /// let right_or_down = |&(x, y): &(u8, u8)| [(x + 1, y), (x, y + 1)];
    /// let grid = FnProblem::unit_cost(right_or_down, |&spot| spot == (20, 20));
    /// let all = LeastCost::new(grid, Zero).solve_all(&(0, 0), &Limits::none())?;
    /// assert_eq!((all.count(), all.states().count()), (Some(137_846_528_820), 441));
    /// assert!(all.iter().take(3).all(|solution| solution.cost() == 40));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] with a weight or a gap, and those of [`solve`](Self::solve).
    #[doc(alias = "astar_bag", alias = "count_paths")]
    pub fn solve_all(
        &mut self,
        start: &P::State,
        limits: &Limits,
    ) -> Result<AllSolutionsOf<P>, Error> {
        self.solve_all_with(start, limits, |_| {})
    }

    /// [`solve_all`](Self::solve_all), telling `progress` of each better solution and of the bound.
    ///
    /// # Errors
    ///
    /// Those of [`solve_all`](Self::solve_all).
    pub fn solve_all_with(
        &mut self,
        start: &P::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<AllSolutionsOf<P>, Error> {
        let Self { model, config, nodes, stopped } = self;
        let options = Options { purpose: Purpose::EverySolution, reopens: true, ..config.options };
        require(options.weight.is_none() && !options.has_gap(), "solve_all", || {
            "needs the optimum, and so an engine with no weight and no gap".to_owned()
        })?;
        *stopped = None;
        nodes.begin_call(false);
        model.with_stack_room(|| {
            let listener = Listener::new(&mut progress);
            let mut search = Search::new(model, Meter::new(limits), Bounds::new(options), listener);
            let mut roots = Roots::new();
            search.begin(config, std::slice::from_ref(start), &mut |root, h| roots.add(root, h))?;
            let mut graph = OptimalSteps::empty(None);
            let end = (|| {
                let is_searched = !search.bounds.is_solved();
                if is_searched {
                    nodes.open_roots(&mut search, &roots)?;
                    a_star(&mut search, nodes, &mut ())?;
                }
                graph = match search.incumbent.progress.solution() {
                    None => OptimalSteps::empty(Some(0)),
                    Some(solution) if solution.actions.is_empty() => {
                        OptimalSteps::at_goal(start.clone())
                    }
                    // Only an estimate that is too high lets a known solution settle it.
                    Some(_) if !is_searched => OptimalSteps::empty(None),
                    Some(_) => OptimalSteps::of(nodes, &mut search)?,
                };
                Ok(())
            })();
            let mut report = search.report(end, false)?;
            nodes.add_partial_path(&mut report);
            Ok(AllSolutions { report, graph })
        })
    }
}

/// Every optimal solution of a problem, from [`LeastCost::solve_all`]. If a limit stopped that, it
/// has only the [`report`](Self::report).
///
/// A solution visits no state twice, so cycles of free steps do not make them endless. Parallel
/// steps between two states make different solutions.
#[derive(Clone, Debug)]
#[must_use]
pub struct AllSolutions<State, Action, C> {
    report: Report<State, Action, C>,
    graph: OptimalSteps<State, Action, C>,
}

impl<State: Clone, Action: Clone, C: Cost> AllSolutions<State, Action, C> {
    /// How the search ended, with one solution and its cost.
    pub fn report(&self) -> &Report<State, Action, C> {
        &self.report
    }

    /// How many there are. `None` if the search was stopped, if the number does not fit, or if they
    /// lead through a cycle of free steps: then only [`iter`](Self::iter) can count them.
    #[must_use]
    pub fn count(&self) -> Option<u128> {
        self.graph.count
    }

    /// Each state from which, reached at its least cost, the optimum can be had. Those are the
    /// states on any of the solutions, and on any cycle of free steps that touches one after
    /// the start.
    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.graph.states.iter().map(|(state, _)| state)
    }

    /// Each solution once, made on demand.
    pub fn iter(&self) -> impl Iterator<Item = Solution<State, Action, C>> {
        let mut walk = Walk::new(&self.graph);
        std::iter::from_fn(move || walk.advance().map(|path| self.solution(path)))
    }

    fn solution(&self, path: &[u32]) -> Solution<State, Action, C> {
        let steps = path.iter().map(|&step| &self.graph.steps[step as usize]);
        let numbers = [self.graph.start].into_iter().chain(steps.clone().map(|step| step.to));
        Solution {
            actions: steps.clone().map(|step| step.action.clone()).collect(),
            states: numbers.map(|number| self.graph.states[number as usize].0.clone()).collect(),
            cost: steps.fold(C::ZERO, |g, step| sum_at_least(g, step.cost)),
        }
    }
}
