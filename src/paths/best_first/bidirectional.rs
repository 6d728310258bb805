//! Bidirectional search: Dijkstra's algorithm from both ends.

use std::fmt;
use std::ops::Range;

use super::frontier::{Frontier, Roots};
use super::goalless::Goalless;
use crate::control::{Error, Halt, Limits, Listener, Progress};
use crate::model::{Cost, Problem, Reversible, Zero};
use crate::paths::parts::{
    Ancestor, Bounds, Config, Fate, Model, NodeId, OpenNode, Options, Purpose, Search,
};
use crate::paths::report::{ReportOf, Solution};

/// The algorithm: grow a search from each end, always the one with the smaller frontier. A state
/// that both have reached joins them to a solution. Any other solution must cross both frontiers,
/// and so costs at least the sum of their lowest `g`.
fn meet_in_the_middle<P: Reversible>(
    search: &mut Search<Goalless<P>, Zero>,
    search_back: &mut Search<Backward<P>, Zero>,
    sides: &mut Sides<P>,
) -> Result<(), Halt> {
    let problem = &search.model.problem;
    let mut closed = [0; 2];
    while let Some(ahead) = sides.forward.select(&mut search.meter)?
        && let Some(behind) = sides.backward.select(&mut search.meter)?
    {
        let sum =
            ahead.priority.checked_add(behind.priority).filter(|sum| *sum < P::Cost::INFINITY);
        search.bounds.raise_lowest_open(sum.unwrap_or(ahead.priority));
        if search.bounds.is_solved() {
            return Ok(());
        }
        if sides.forward.registry.next_id() - closed[0]
            <= sides.backward.registry.next_id() - closed[1]
        {
            closed[0] += 1;
            for id in advance(&mut sides.forward, search, ahead)? {
                let state = &sides.forward.registry.node(id).state;
                let other = sides.backward.registry.find(&search_back.model.problem, state);
                other.map_or(Ok(()), |other| sides.join(id, other, search))?;
            }
        } else {
            closed[1] += 1;
            for id in on_behalf_of(search, search_back, |back| {
                advance(&mut sides.backward, back, behind)
            })? {
                let other =
                    sides.forward.registry.find(problem, &sides.backward.registry.node(id).state);
                other.map_or(Ok(()), |other| sides.join(other, id, search))?;
            }
        }
    }
    let is_hidden = match sides.forward.select(&mut search.meter)? {
        None => sides.forward.hides_a_state(problem, &mut search.meter)?,
        Some(_) => sides.backward.hides_a_state(search_back.problem(), &mut search.meter)?,
    };
    if is_hidden {
        search.bounds.note_overflow(P::Cost::INFINITY);
    }
    search.bounds.raise_lowest_open(P::Cost::INFINITY);
    Ok(())
}

/// Closes the selected `node`, and gives the new ones.
fn advance<P: Problem>(
    nodes: &mut Frontier<P>,
    search: &mut Search<P, Zero>,
    node: OpenNode<P::Cost>,
) -> Result<Range<NodeId>, Halt> {
    let first = nodes.registry.next_id();
    match nodes.registry.is_superseded(node.id) {
        true => nodes.discard(Fate::Duplicate, &mut ()),
        false => nodes.expand(search, node, &mut ())?,
    }
    Ok(first..nodes.registry.next_id())
}

/// Lets the backward search work on the meter of the forward one, which speaks for both.
fn on_behalf_of<P: Reversible, T>(
    search: &mut Search<Goalless<P>, Zero>,
    search_back: &mut Search<Backward<P>, Zero>,
    work: impl FnOnce(&mut Search<Backward<P>, Zero>) -> T,
) -> T {
    std::mem::swap(&mut search.meter, &mut search_back.meter);
    let result = work(search_back);
    std::mem::swap(&mut search.meter, &mut search_back.meter);
    search.bounds.merge(&search_back.bounds);
    if std::mem::take(&mut search_back.has_polled) {
        search.on_poll();
    }
    result
}

struct Sides<P: Reversible> {
    forward: Frontier<Goalless<P>>,
    backward: Frontier<Backward<P>>,
}

impl<P: Reversible> Sides<P> {
    fn new() -> Self {
        Self { forward: Frontier::new(), backward: Frontier::new() }
    }

    /// Makes the way through two nodes for one state the incumbent, if it is better.
    fn join(
        &self,
        ahead: NodeId,
        behind: NodeId,
        search: &mut Search<Goalless<P>, Zero>,
    ) -> Result<(), Halt> {
        let g = self.forward.registry.node(ahead).g;
        let rest = self.backward.registry.node(behind).g;
        let Some(cost) = g.checked_add(rest).filter(|cost| *cost < P::Cost::INFINITY) else {
            search.bounds.note_infinite_sum(g, if g < P::Cost::INFINITY { rest } else { g });
            return Ok(());
        };
        if !search.bounds.wants_solution(cost) {
            return Ok(());
        }
        let problem = &search.model.problem;
        let mut way = self.forward.registry.way_to(ahead);
        let back = self.backward.registry.ancestors(behind);
        for (Ancestor { action, state, .. }, next) in
            back.clone().zip(back.skip(1).map(|node| node.state))
        {
            let Some(&(_, step)) = action else { break };
            let in_time =
                problem.actions(state).into_iter().take_while(|_| search.meter.step().is_ok());
            let taken = { in_time }.find_map(|action| {
                let (child, cost) = problem.apply(state, &action);
                (child == *next && cost <= step.tie_limit() && step <= cost.tie_limit())
                    .then_some((action, cost))
            });
            search.meter.step()?;
            let error = || Error::WrongPredecessor { cost: format!("{step:?}") };
            let (action, step) = taken.ok_or_else(|| search.meter.fail(error()))?;
            way.actions.push(action);
            way.states.push(next.clone());
            // Added in the order of play, so that floats replay to the very same sum.
            way.cost = way.cost.checked_add(step).unwrap_or(cost);
        }
        search.adopt(way);
        Ok(())
    }
}

/// The problem with its steps reversed. It holds the forward one, so that an engine can own both.
#[derive(Clone)]
struct Backward<P>(Model<Goalless<P>, Zero>);

impl<P: Reversible> Problem for Backward<P> {
    type State = P::State;
    type Action = (P::State, P::Cost);
    type Cost = P::Cost;

    fn actions(&self, state: &P::State) -> impl IntoIterator<Item = Self::Action> {
        self.0.problem.0.predecessors(state)
    }

    fn apply(&self, _: &P::State, step: &Self::Action) -> (P::State, P::Cost) {
        step.clone()
    }

    fn is_goal(&self, _: &P::State) -> bool {
        false
    }

    /// A node holds the state twice, once in its action.
    fn heap_bytes(&self, state: &P::State) -> usize {
        self.0.problem.heap_bytes(state).saturating_mul(2)
    }

    fn state_index(&self, state: &P::State) -> Option<usize> {
        self.0.problem.state_index(state)
    }
}

/// Searches from the start and from the goal until they meet. It needs no estimate, and where the
/// states multiply with each step, it expands about the square root of what one search would.
///
/// It never asks `is_goal`, and so **may expand a goal**. It uses `state_index`, and ignores
/// `state_key`, `dominates`, `action_bound` and `is_unsolvable`.
///
/// ```
/// use spielbaum::{Bidirectional, Limits, Problem, Reversible};
///
/// /// Add one, or double.
/// struct Numbers;
///
/// impl Problem for Numbers {
///     type State = u64;
///     type Action = bool;
///     type Cost = u32;
///
///     fn actions(&self, _: &u64) -> impl IntoIterator<Item = bool> { [false, true] }
///     fn apply(&self, n: &u64, &doubles: &bool) -> (u64, u32) { (if doubles { n * 2 } else { n + 1 }, 1) }
///     fn is_goal(&self, _: &u64) -> bool { false }
/// }
///
/// impl Reversible for Numbers {
///     fn predecessors(&self, &n: &u64) -> impl IntoIterator<Item = (u64, u32)> {
///         [n.checked_sub(1), (n % 2 == 0).then_some(n / 2)].into_iter().flatten().map(|before| (before, 1))
///     }
/// }
///
/// let report = Bidirectional::new(Numbers).solve(&1, &1_000_000, &Limits::none())?;
/// assert!(report.lower_bound() == 25 && report.stats().expanded() < 2_000);
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[doc(alias = "meet in the middle", alias = "two-way search")]
pub struct Bidirectional<P: Reversible> {
    model: Model<Backward<P>, Zero>,
    config: Config<Goalless<P>>,
    sides: Sides<P>,
}

impl<P: Reversible> Bidirectional<P> {
    /// An engine for `problem`. Pass `&problem` to keep it.
    pub fn new(problem: P) -> Self {
        let forward = Model { problem: Goalless(problem), heuristic: Zero };
        let mut config = Config::default();
        config.options.purpose = Purpose::Distances;
        Self {
            model: Model { problem: Backward(forward), heuristic: Zero },
            config,
            sides: Sides::new(),
        }
    }

    /// Looks only for solutions that cost `ceiling` or less.
    #[must_use]
    pub fn with_ceiling(mut self, ceiling: P::Cost) -> Self {
        self.config.options.ceiling = Some(ceiling);
        self
    }

    /// The problem that this engine was given.
    pub fn problem(&self) -> &P {
        &self.model.problem.0.problem.0
    }

    /// The problem, to change it between calls. The engine keeps its buffers.
    pub fn problem_mut(&mut self) -> &mut P {
        &mut self.model.problem.0.problem.0
    }

    /// Frees the nodes of the last search, whose memory is otherwise kept for the next.
    pub fn clear(&mut self) {
        self.sides = Sides::new();
    }

    /// Searches for the cheapest way from `start` to `goal`.
    ///
    /// # Errors
    ///
    /// A negative or NaN step, [`Error::WrongPredecessor`], an overflow that may have hidden the
    /// best solution, or an invalid option. Reaching a limit is no error.
    pub fn solve(
        &mut self,
        start: &P::State,
        goal: &P::State,
        limits: &Limits,
    ) -> Result<ReportOf<P>, Error> {
        self.solve_with(start, goal, limits, |_| {})
    }

    /// [`solve`](Self::solve), telling `progress` of each better solution and of the bound.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_with(
        &mut self,
        start: &P::State,
        goal: &P::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<ReportOf<P>, Error> {
        Goalless::<P>::require_costs("Bidirectional")?;
        let Self { model, config, sides } = self;
        let listener = Listener::new(&mut progress);
        model.with_stack_room(|| {
            Search::run(&model.problem.0, config, start, limits, listener, |search, zero| {
                if start == goal {
                    search.adopt(Solution::at(start.clone()));
                    return Ok(());
                }
                let meter = search.meter.clone();
                let bounds = Bounds::new(Options { ceiling: None, ..config.options });
                let mut search_back = Search::new(model, meter, bounds, Listener::none());
                sides.forward.begin_call(false);
                sides.backward.begin_call(false);
                sides.forward.open_roots(search, &Roots::only(start, zero))?;
                on_behalf_of(search, &mut search_back, |back| {
                    sides.backward.open_roots(back, &Roots::only(goal, zero))
                })?;
                meet_in_the_middle(search, &mut search_back, sides)
            })
        })
    }
}

impl<P: Reversible + Clone> Clone for Bidirectional<P> {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), config: self.config.clone(), sides: Sides::new() }
    }
}

impl<P: Reversible> fmt::Debug for Bidirectional<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bidirectional")
            .field("ceiling", &self.config.options.ceiling)
            .finish_non_exhaustive()
    }
}
