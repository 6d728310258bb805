//! Least-cost branch-and-bound, which is A*.

use std::fmt;

use super::parts::{BestFirst, Bounds, Findings, Model, Options, Search, option_builders};
use super::{Fate, PathObserver, ReportOf, Status};
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress, Stats};
use crate::model::{Cost, Heuristic, Problem};

/// The algorithm: always expand the open node with the lowest `f`, which is `g` + `h`.
///
/// A goal becomes the incumbent when it is generated. With an admissible estimate, no solution yet
/// to be found costs less than the lowest open `f`. So once that has reached the incumbent's cost,
/// the incumbent is optimal.
fn a_star<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    nodes: &mut BestFirst<P>,
    observer: &mut impl PathObserver<P>,
) -> Result<(), Halt> {
    while let Some(node) = nodes.select(search)? {
        search.bounds.raise_lowest_open(node.priority);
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
/// The engine holds on to its nodes until the next `solve`, [`clear`](Self::clear) or its own
/// drop. So a stopped search can be [resumed](Self::resume), and freeing gigabytes never delays
/// an answer.
#[doc(alias = "astar", alias = "A*", alias = "best-first search", alias = "branch and bound")]
pub struct LeastCost<P: Problem, H> {
    model: Model<P, H>,
    options: Options<P>,
    nodes: BestFirst<P>,
    stopped: Option<Stopped<P>>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> LeastCost<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        let (model, options) = (Model { problem, heuristic }, Options::default());
        Self { model, options, nodes: BestFirst::new(), stopped: None }
    }

    /// Searches for the cheapest way from `start` to a goal.
    ///
    /// # Errors
    ///
    /// A negative or NaN step, a NaN estimate, an overflow that may have hidden the only solution,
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
        self.call(Some(start), limits, Listener::new(&mut progress), &mut ())
    }

    option_builders!();
    option_builders!(weight);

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
        (self.nodes, self.stopped) = (BestFirst::new(), None);
    }

    pub(crate) fn heuristic(&self) -> &H {
        &self.model.heuristic
    }

    /// Whether the last search found a cheaper way to this node's state.
    pub(crate) fn is_superseded(&self, id: u32) -> bool {
        self.nodes.registry.is_superseded(id)
    }

    /// Searches from `start` if there is one, and else resumes.
    pub(crate) fn call<'a>(
        &'a mut self,
        start: Option<&P::State>,
        limits: &Limits,
        listener: Listener<'a, ReportOf<P>>,
        observer: &mut impl PathObserver<P>,
    ) -> Result<ReportOf<P>, Error> {
        let Self { model, options, nodes, stopped } = self;
        model.with_stack_room(|| {
            let (mut search, mut root) = match (start, stopped.take()) {
                (Some(start), _) => match Search::begin(model, options, start, limits, listener)? {
                    (search, Some(h)) => (search, Some(Box::new((start.clone(), h)))),
                    (mut search, None) => return search.report(Ok(()), false),
                },
                (None, Some(Stopped { bounds, findings, root, stats, bytes })) => {
                    let mut search = Search::new(model, Meter::new(limits), bounds, listener);
                    search.findings = findings;
                    search.meter.resume(stats, bytes);
                    (search, root)
                }
                (None, None) => return Err(Error::NothingToResume),
            };
            let begun =
                root.as_deref().map_or(Ok(()), |(root, h)| nodes.restart(&mut search, (root, *h)));
            root.take_if(|_| begun.is_ok());
            let end = begun.and_then(|()| a_star(&mut search, nodes, observer));
            let report = search.report(end, true)?;
            if let Status::Stopped(_) = report.status() {
                // Storing the root begins by freeing all that is held.
                let bytes = if root.is_some() { 0 } else { search.meter.memory.used() };
                let Search { bounds, findings, .. } = search;
                *stopped = Some(Stopped { bounds, findings, root, stats: report.stats, bytes });
            }
            Ok(report)
        })
    }
}

/// What it takes, beside the nodes, to resume a search.
struct Stopped<P: Problem> {
    bounds: Bounds<P::Cost>,
    findings: Findings<P>,
    /// The start and its estimate, if the search had not yet come to store it.
    root: Option<Box<(P::State, P::Cost)>>,
    stats: Stats,
    bytes: usize,
}

/// A clone has the same problem, heuristic and options, and no search to resume.
impl<P: Problem + Clone, H: Clone> Clone for LeastCost<P, H> {
    fn clone(&self) -> Self {
        let (model, options) = (self.model.clone(), self.options.clone());
        Self { model, options, nodes: BestFirst::new(), stopped: None }
    }
}

impl<P: Problem, H> fmt::Debug for LeastCost<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LeastCost")
            .field("options", &self.options.tolerance)
            .finish_non_exhaustive()
    }
}
