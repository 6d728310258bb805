//! Dijkstra's algorithm, which is [`a_star`] with no estimate and no goal.

use std::fmt;

use super::frontier::{Frontier, Roots};
use super::goalless::Goalless;
use super::least_cost::a_star;
use crate::control::{Error, Limits, Listener, Meter, Progress, Stats, StopReason};
use crate::model::{Cost, Problem, Zero};
use crate::paths::parts::{Bounds, Config, Model, NodeId, Purpose, Search};
use crate::paths::report::{ReportOf, SolutionOf, Status};

/// Dijkstra's algorithm: the least cost and the way to every state that can be reached.
///
/// It never asks `is_goal`, and so **may expand a goal**. It uses `state_index`, and ignores
/// `state_key`, `dominates`, `action_bound` and `is_unsolvable`.
///
/// ```
/// use spielbaum::{Dijkstra, FnProblem, Limits};
///
/// let problem = FnProblem::unit_cost(|&n: &u32| [n + 1, n * 2], |_| false);
/// let distances = Dijkstra::new(problem).with_ceiling(4).explore([1], &Limits::none())?;
/// assert_eq!((distances.cost(&10), distances.cost(&11)), (Some(4), None));
/// assert_eq!(distances.path_to(&6).map(|way| way.states().to_vec()), Some(vec![1, 2, 3, 6]));
/// assert_eq!(distances.len(), 12);
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "dijkstra_all", alias = "bfs", alias = "flood fill", alias = "uniform-cost search")]
pub struct Dijkstra<P: Problem> {
    model: Model<Goalless<P>, Zero>,
    config: Config<Goalless<P>>,
}

impl<P: Problem> Dijkstra<P> {
    /// An engine for `problem`. Pass `&problem` to keep it.
    pub fn new(problem: P) -> Self {
        let mut config = Config::default();
        config.options.purpose = Purpose::Distances;
        Self { model: Model { problem: Goalless(problem), heuristic: Zero }, config }
    }

    /// Explores only the states that cost `ceiling` or less.
    #[must_use]
    pub fn with_ceiling(mut self, ceiling: P::Cost) -> Self {
        self.config.options.ceiling = Some(ceiling);
        self
    }

    /// The problem that this engine was given.
    pub fn problem(&self) -> &P {
        &self.model.problem.0
    }

    pub(in crate::paths) fn has_ceiling(&self) -> bool {
        self.config.options.ceiling.is_some()
    }

    /// Finds each state's distance from the nearest of `starts`, which are all taken first,
    /// whatever the limits.
    ///
    /// # Errors
    ///
    /// A negative or NaN step, an overflow that may have hidden a state, or an invalid option.
    /// Reaching a limit is no error.
    pub fn explore(
        self,
        starts: impl IntoIterator<Item = P::State>,
        limits: &Limits,
    ) -> Result<Distances<P>, Error> {
        self.explore_with(starts, limits, |_| {})
    }

    /// [`explore`](Self::explore), telling `progress` the distance reached, as its `lower_bound`.
    ///
    /// # Errors
    ///
    /// Those of [`explore`](Self::explore).
    pub fn explore_with(
        self,
        starts: impl IntoIterator<Item = P::State>,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<Distances<P>, Error> {
        Goalless::<P>::require_costs("Dijkstra")?;
        let Self { model, config } = self;
        let mut nodes = Frontier::new();
        let starts = Vec::from_iter(starts);
        let (stopped, radius, stats) = model.with_stack_room(|| {
            let bounds = Bounds::new(config.options);
            let listener = Listener::new(&mut progress);
            let mut search = Search::new(&model, Meter::new(limits), bounds, listener);
            let mut roots = Roots::new();
            search.begin(&config, &starts, &mut |root, h| roots.add(root, h))?;
            let end = nodes
                .open_roots(&mut search, &roots)
                .and_then(|()| a_star(&mut search, &mut nodes, &mut ()));
            search.report(end, false).map(|report| match report.status {
                Status::Stopped(reason) => (Some(reason), report.lower_bound, report.stats),
                _ => (None, P::Cost::INFINITY, report.stats),
            })
        })?;
        Ok(Distances { problem: model.problem, nodes, radius, stopped, stats })
    }
}

impl<P: Problem> fmt::Debug for Dijkstra<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dijkstra")
            .field("ceiling", &self.config.options.ceiling)
            .finish_non_exhaustive()
    }
}

/// What [`Dijkstra`] found. Every distance in it is final, also if a limit stopped the search.
///
/// The distances from a goal, in a simpler version of a puzzle, are a *pattern database*. Where its
/// states can be numbered, [`Dijkstra::tabulate`] makes one far smaller and sooner.
#[must_use]
pub struct Distances<P: Problem> {
    problem: Goalless<P>,
    nodes: Frontier<Goalless<P>>,
    /// A node beyond this may yet have had a cheaper way.
    radius: P::Cost,
    stopped: Option<StopReason>,
    stats: Stats,
}

impl<P: Problem> Distances<P> {
    /// The least cost from a start to `state`. `None` if it cannot be reached, lies above the
    /// ceiling, or lies beyond where the search was [stopped](Self::stopped).
    #[must_use]
    pub fn cost(&self, state: &P::State) -> Option<P::Cost> {
        self.find(state).map(|id| self.nodes.registry.node(id).g)
    }

    /// A cheapest way from a start to `state`, if its [`cost`](Self::cost) is known.
    #[must_use]
    pub fn path_to(&self, state: &P::State) -> Option<SolutionOf<P>> {
        self.find(state).map(|id| self.nodes.registry.way_to(id))
    }

    /// Each state and its cost, once, and in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&P::State, P::Cost)> {
        let ids = (0..self.nodes.registry.next_id()).filter(|&id| self.is_final(id));
        ids.map(|id| self.nodes.registry.node(id)).map(|node| (&node.state, node.g))
    }

    /// How many states it has. After a stop, this has to count them.
    #[must_use]
    pub fn len(&self) -> usize {
        match self.stopped {
            Some(_) => self.iter().count(),
            None => self.nodes.registry.next_id() as usize - self.nodes.registry.superseded,
        }
    }

    /// Whether it has no state at all.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The limit that stopped the search, if one did.
    #[must_use]
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }

    /// The work that the search did.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The problem that the engine was given.
    pub fn problem(&self) -> &P {
        &self.problem.0
    }

    fn find(&self, state: &P::State) -> Option<NodeId> {
        self.nodes.registry.find(&self.problem, state).filter(|&id| self.is_final(id))
    }

    fn is_final(&self, id: NodeId) -> bool {
        !self.nodes.registry.is_superseded(id)
            && self.nodes.registry.node(id).g <= self.radius.tie_limit()
    }
}

impl<P: Problem> fmt::Debug for Distances<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distances")
            .field("stopped", &self.stopped)
            .field("stats", &self.stats)
            .finish_non_exhaustive()
    }
}
