//! Iterative-deepening A*.

mod dive;
mod thresholds;

use std::fmt;

use self::dive::{Checks, Dive, Frame};
use self::thresholds::Thresholds;
use super::parts::options::{Options, option_builders};
use super::parts::search::{Model, Search};
use super::parts::stack::OpenNode;
use super::parts::successors::Parent;
use super::parts::worker::{Pass, Worker, Workers};
use super::{Fate, Report, ReportOf};
use crate::control::{Error, Halt, Limits, Listener, Progress, Threads};
use crate::model::{Cost, Heuristic, Problem};

/// The algorithm: search depth-first as far as a threshold on `f`, raise that to the lowest `f`
/// that was beyond it, and start again.
fn ida_star<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<'_, P, H>,
    workers: &mut Workers<P, H>,
    start: &P::State,
    h: P::Cost,
) -> Result<(), Halt> {
    workers.begin_call(search)?;
    let mut thresholds =
        Thresholds::starting_at(search.bounds.tolerance.priority(P::Cost::ZERO, h, h));
    while !search.bounds.is_solved() {
        thresholds.begin_pass(search);
        let root = OpenNode::root(start.clone(), h);
        match workers.run::<IdaStar<P, H>>(search, root) {
            Ok(()) => thresholds.complete_pass(search),
            Err(Halt::Paused) => thresholds.abandon_pass(),
            Err(halt) => return Err(halt),
        }
    }
    Ok(())
}

/// Searches all that is below `node` and within the threshold. A goal becomes the incumbent in
/// `evaluate`, and ends the search if the earlier passes have shown that none is cheaper.
fn search_below<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<'_, P, H>,
    dive: &mut Dive<'_, P>,
    node: &Frame<'_, P>,
    state: &P::State,
    previous: &P::State,
    (g, h): (P::Cost, P::Cost),
) -> Result<(), Halt> {
    dive.expand(search)?;
    let parent = Parent { state, g, h };
    for action in search.model.problem.actions(state) {
        let mut slot = None;
        let Some((child, step, g)) = search.generate_in(&mut slot, &parent, &action, previous)?
        else {
            continue;
        };
        match search.evaluate(&parent, (child, &action, g), || dive.ancestors(node))? {
            Err(Fate::Goal) if search.bounds.is_solved() => return Err(Halt::Done),
            Err(_) => {}
            Ok(open) if open.priority > search.bounds.threshold => {
                search.bounds.note_beyond_threshold(open.priority)
            }
            Ok(open) if dive.must_defer(step, open.priority, search.bounds.threshold) => {
                dive.defer(search, node, slot.map(|(child, _)| (child, action)), (g, open.h))?;
            }
            Ok(open) => {
                search_below(search, dive, &node.below(child, &action), child, state, (g, open.h))?
            }
        }
    }
    Ok(())
}

/// One pass on one thread. The root, and each node that [`Dive`] defers, comes off the stack to be
/// checked for a cycle or a transposition.
impl<P: Problem, H: Heuristic<P::State, P::Cost>> Pass<P, H> for IdaStar<P, H> {
    fn run(search: &mut Search<'_, P, H>, worker: &mut Worker<P>) -> Result<(), Halt> {
        let mut checks = Checks::default();
        while let Some(node) = worker.pop(search)? {
            let (g, h) = (node.g, node.h);
            if !search.bounds.prunes(node.f()) && checks.count(worker.enter(node, search)?, search)
            {
                Dive::run(search, worker, &checks, |search, dive, top, (state, previous)| {
                    search_below(search, dive, top, state, previous, (g, h))
                })?;
            }
        }
        Ok(())
    }
}

/// Iterative-deepening A\*: the answers of [`LeastCost`](crate::LeastCost), in memory linear in
/// the depth.
///
/// It searches depth-first as far as a threshold on cost so far + estimate, then raises that and
/// starts again. Where this adds little work, as when all costs differ, it raises the threshold in
/// leaps, and is still optimal.
///
/// It remembers only the path that it is on. That makes it the fastest engine on puzzles, and a
/// poor one where many paths lead to each state, as on a grid with walls, unless it is given a
/// [table](Self::with_table_size).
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
#[doc(alias = "idastar", alias = "iterative deepening")]
pub struct IdaStar<P: Problem, H> {
    model: Model<P, H>,
    options: Options<P>,
    workers: Workers<P, H>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> IdaStar<P, H> {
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
    /// A negative or NaN step, a NaN estimate, an overflow that may have hidden the only solution,
    /// or an invalid option. Reaching a limit is no error.
    pub fn solve(
        &mut self,
        start: &P::State,
        limits: &Limits,
    ) -> Result<Report<P::State, P::Action, P::Cost>, Error> {
        self.call(start, limits, Listener::none())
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
        mut progress: impl FnMut(&Progress<Report<P::State, P::Action, P::Cost>>),
    ) -> Result<Report<P::State, P::Action, P::Cost>, Error> {
        self.call(start, limits, Listener::new(&mut progress))
    }

    option_builders!(weighted);

    /// Keeps a transposition table of about `bytes` at most: a state that is met again at no
    /// lower cost is skipped. The default is none.
    ///
    /// Where such states are rare, as in sliding puzzles, only nodes with a large tree below them
    /// are looked up, and a table that fits the cache (1 MiB) is enough. Where they are common,
    /// every node is, and the table should be large enough for all their states.
    ///
    /// ```
    /// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
    /// use spielbaum::{IdaStar, Limits};
    ///
    /// let board: Board = "8 6 7/2 5 4/3 0 1".parse()?;
    /// let goal = Board::blank_last(board.shape());
    /// let mut engine = IdaStar::new(Puzzle::new(goal), Manhattan::new(goal));
    /// let plain = engine.solve(&board, &Limits::none())?;
    /// let with_table = engine.with_table_size(1 << 20).solve(&board, &Limits::none())?;
    /// assert_eq!(with_table.lower_bound(), plain.lower_bound());
    /// assert!(with_table.stats().expanded() < plain.stats().expanded());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_table_size(mut self, bytes: usize) -> Self {
        self.workers.table_size = bytes;
        self
    }

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// An optimal cost is the same as on one thread. The counts, and which of several equally
    /// good solutions comes back, vary from run to run. Each thread has a share of the table.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self
    where
        P: Problem<State: Send + Sync, Action: Send + Sync, Cost: Send + Sync> + Sync,
        H: Sync,
    {
        self.workers.threads = Threads::new(threads);
        self
    }

    /// Frees the path and the table of the last search. They are otherwise held until the next, so
    /// that freeing them never delays an answer.
    pub fn clear(&mut self) {
        self.workers = self.workers.fresh();
    }

    fn call<'a>(
        &'a mut self,
        start: &P::State,
        limits: &Limits,
        listener: Listener<'a, ReportOf<P>>,
    ) -> Result<ReportOf<P>, Error> {
        let Self { model, options, workers } = self;
        model.call(|| {
            let (mut search, h) = Search::begin(model, options, start, limits, listener)?;
            let end = h.map_or(Ok(()), |h| ida_star(&mut search, workers, start, h));
            search.report(end, false)
        })
    }
}

impl<P: Problem + Clone, H: Clone> Clone for IdaStar<P, H> {
    fn clone(&self) -> Self {
        let (model, options) = (self.model.clone(), self.options.clone());
        Self { model, options, workers: self.workers.fresh() }
    }
}

impl<P: Problem, H> fmt::Debug for IdaStar<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("IdaStar").field("options", &self.options.tolerance))
            .field("table_size", &self.workers.table_size)
            .field("threads", &self.workers.threads.count())
            .finish_non_exhaustive()
    }
}
