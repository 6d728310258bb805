//! Least-cost branch-and-bound, which is A*.

mod all_solutions;
mod optimal_steps;
mod walk;

use std::fmt;

pub use self::all_solutions::AllSolutions;
use super::frontier::{Frontier, Roots};
use super::observer::PathObserver;
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress, Stats};
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::parts::{
    Bounds, Change, Config, Fate, Incumbent, Model, Purpose, Search, option_builders,
};
use crate::paths::report::{ReportOf, Status};

/// The algorithm: always expand the open node with the lowest `f`, which is `g` + `h`.
///
/// A goal becomes the incumbent when it is generated. With an admissible estimate, no solution yet
/// to be found costs less than the lowest open `f`. So once that has reached the incumbent's cost,
/// the incumbent is optimal.
pub(super) fn a_star<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    nodes: &mut Frontier<P>,
    observer: &mut impl PathObserver<P>,
) -> Result<(), Halt> {
    while let Some(node) = nodes.select(&mut search.meter)? {
        search.bounds.raise_lowest_open(node.priority);
        // With one call of `expand` for both cases, a search on an indexed grid is 6% slower.
        if nodes.is_half_expanded() {
            nodes.expand(search, node, observer)?;
        } else if search.bounds.is_solved() {
            return Ok(());
        } else if !nodes.registry.confirm(node.id, &mut search.meter.memory)? {
            nodes.discard(Fate::Duplicate, observer);
        } else if search.bounds.prunes(nodes.f(node)) {
            nodes.discard(Fate::Bounded, observer);
        } else {
            nodes.expand(search, node, observer)?;
        }
    }
    if nodes.hides_a_state(search.problem(), &mut search.meter)? {
        search.bounds.note_overflow(P::Cost::INFINITY);
    }
    search.bounds.raise_lowest_open(P::Cost::INFINITY);
    Ok(())
}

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
/// The engine holds on to its nodes until the next search, so a stopped one can be
/// [resumed](Self::resume), and to their memory until [`clear`](Self::clear) or its own drop. For
/// many queries keep one engine, as the [guide](crate::guide::recipes#many-routes) shows.
#[doc(alias = "astar", alias = "A*", alias = "best-first search", alias = "branch and bound")]
pub struct LeastCost<P: Problem, H> {
    model: Model<P, H>,
    config: Config<P>,
    nodes: Frontier<P>,
    stopped: Option<Stopped<P>>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> LeastCost<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        let model = Model { problem, heuristic };
        Self { model, config: Config::default(), nodes: Frontier::new(), stopped: None }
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
        self.call(Some(std::slice::from_ref(start)), limits, Listener::new(&mut progress), &mut ())
    }

    /// Searches for the cheapest way from any of `starts` to a goal. They are all taken and
    /// estimated first, whatever the limits. A known solution may begin at any of them.
    ///
    /// ```
    /// use spielbaum::{FnProblem, LeastCost, Limits, Zero};
    ///
    /// let problem = FnProblem::unit_cost(|&n: &u32| [n + 1, n * 2], |&n| n == 100);
    /// let report = LeastCost::new(problem, Zero).solve_from([1, 25, 90], &Limits::none())?;
    /// assert_eq!(report.solution().map(|solution| solution.states()), Some(&[25, 50, 100][..]));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_from(
        &mut self,
        starts: impl IntoIterator<Item = P::State>,
        limits: &Limits,
    ) -> Result<ReportOf<P>, Error> {
        self.solve_from_with(starts, limits, |_| {})
    }

    /// [`solve_from`](Self::solve_from), telling `progress` of each better solution and of the
    /// bound.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_from_with(
        &mut self,
        starts: impl IntoIterator<Item = P::State>,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<ReportOf<P>, Error> {
        let starts: Vec<_> = starts.into_iter().collect();
        self.call(Some(&starts), limits, Listener::new(&mut progress), &mut ())
    }

    option_builders!();
    option_builders!(weight);

    /// With `false`, a state that has been expanded is not expanded again when a cheaper way to it
    /// turns up. On maps that makes a [weighted](Self::with_weight) search several times faster.
    ///
    /// The lower bound stays true. The weight's promise then needs a consistent estimate, and the
    /// bound may no longer show that it is kept. Under a ceiling, or with a
    /// [`state_key`](Problem::state_key), states are reopened all the same, since no promise would
    /// hold otherwise.
    #[must_use]
    pub fn with_reopening(mut self, reopens: bool) -> Self {
        self.config.options.reopens = reopens;
        self
    }

    /// With `true`, a search that finds no solution gives the way to the nearest state that it can
    /// reach, as its [`partial_path`](crate::Report::partial_path): the one with the lowest
    /// estimate, and of those the cheapest. There is none if the start is that state.
    ///
    /// The search then ignores `is_unsolvable`, `action_bound`, `state_key` and `dominates`, which
    /// speak only of goals. It still stays out of dead ends, and below a ceiling.
    ///
    /// ```
    /// use spielbaum::{FnProblem, LeastCost, Limits, Status};
    ///
    /// let evens = FnProblem::unit_cost(|&n: &u32| (n < 20).then_some(n + 2), |&n| n == 7);
    /// let mut engine = LeastCost::new(evens, |n: &u32| n.abs_diff(7) / 2).with_nearest(true);
    /// let report = engine.solve(&0, &Limits::none())?;
    /// assert_eq!(report.status(), Status::Unsolvable);
    /// assert_eq!(report.partial_path().map(|path| *path.end()), Some(6));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    #[must_use]
    pub fn with_nearest(mut self, is_wanted: bool) -> Self {
        self.config.options.purpose = if is_wanted { Purpose::Nearest } else { Purpose::Solution };
        self
    }

    /// A stopped search would not hold for what is changed.
    fn will_change(&mut self, _: Change) {
        self.stopped = None;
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
    pub fn resume(&mut self, limits: &Limits) -> Result<ReportOf<P>, Error> {
        self.resume_with(limits, |_| {})
    }

    /// [`resume`](Self::resume), telling `progress` of each better solution and of the bound.
    ///
    /// # Errors
    ///
    /// Those of [`resume`](Self::resume).
    pub fn resume_with(
        &mut self,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<ReportOf<P>>),
    ) -> Result<ReportOf<P>, Error> {
        self.call(None, limits, Listener::new(&mut progress), &mut ())
    }

    /// Frees the nodes of the last search, which can then no longer be resumed.
    pub fn clear(&mut self) {
        self.nodes = Frontier::new();
        self.stopped = None;
    }

    pub(crate) fn heuristic(&self) -> &H {
        &self.model.heuristic
    }

    /// Whether the last search found a cheaper way to this node's state.
    pub(crate) fn is_superseded(&self, id: u32) -> bool {
        self.nodes.registry.is_superseded(id)
    }

    /// Searches from `starts` if there are any, and else resumes.
    pub(crate) fn call<'a>(
        &'a mut self,
        starts: Option<&[P::State]>,
        limits: &Limits,
        listener: Listener<'a, ReportOf<P>>,
        observer: &mut impl PathObserver<P>,
    ) -> Result<ReportOf<P>, Error> {
        let Self { model, config, nodes, stopped } = self;
        model.with_stack_room(|| {
            let mut options = config.options;
            let has_key = |start| model.problem.state_key(start).is_some();
            options.reopens |=
                options.ceiling.is_some() || starts.and_then(<[_]>::first).is_some_and(has_key);
            let mut search = Search::new(model, Meter::new(limits), Bounds::new(options), listener);
            nodes.begin_call(starts.is_none());
            let mut roots = if let Some(starts) = starts {
                *stopped = None;
                let mut roots = Roots::new();
                search.begin(config, starts, &mut |root, h| roots.add(root, h))?;
                if search.bounds.is_solved() {
                    return search.report(Ok(()), false);
                }
                Some(roots)
            } else {
                let earlier = stopped.take().ok_or(Error::NothingToResume)?;
                search.bounds = earlier.bounds;
                search.incumbent = earlier.incumbent;
                search.meter.resume(earlier.stats, earlier.bytes);
                earlier.roots
            };
            let begun = roots.as_ref().map_or(Ok(()), |roots| nodes.open_roots(&mut search, roots));
            roots.take_if(|_| begun.is_ok());
            let end = begun.and_then(|()| a_star(&mut search, nodes, observer));
            let mut report = search.report(end, true)?;
            nodes.add_partial_path(&mut report);
            if let Status::Stopped(_) = report.status() {
                // Storing the roots begins by dropping all that is held.
                let bytes = if roots.is_some() { 0 } else { search.meter.memory.used() };
                let Search { bounds, incumbent, .. } = search;
                *stopped = Some(Stopped { bounds, incumbent, roots, stats: report.stats, bytes });
            }
            Ok(report)
        })
    }
}

/// What it takes, beside the nodes, to resume a search.
struct Stopped<P: Problem> {
    bounds: Bounds<P::Cost>,
    incumbent: Incumbent<P>,
    /// If the search had not yet come to store them.
    roots: Option<Roots<P>>,
    stats: Stats,
    bytes: usize,
}

/// A clone has the same problem, heuristic and options, and no search to resume.
impl<P: Problem + Clone, H: Clone> Clone for LeastCost<P, H> {
    fn clone(&self) -> Self {
        let model = self.model.clone();
        Self { model, config: self.config.clone(), nodes: Frontier::new(), stopped: None }
    }
}

impl<P: Problem, H> fmt::Debug for LeastCost<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastCost").field("options", &self.config.options).finish_non_exhaustive()
    }
}
