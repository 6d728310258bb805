//! Iterative-deepening A*.

mod dive;
mod thresholds;

use std::fmt;

use self::dive::{Dive, Frame, Sampler};
use self::thresholds::Thresholds;
use super::parts::{Evaluation, Model, Options, Parent, Search, Worker, Workers, option_builders};
use super::{Fate, ReportOf};
use crate::control::{Error, Halt, Limits, Listener, Progress, Schedule};
use crate::model::{Cost, Heuristic, Problem};

/// The algorithm: search depth-first as far as a threshold on `f`, raise that to the lowest `f`
/// that was beyond it, and start again.
fn ida_star<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    workers: &mut Workers<P, H>,
    start: &P::State,
    h: P::Cost,
) -> Result<(), Halt> {
    let least = search.bounds.tolerance.priority(P::Cost::ZERO, h, h);
    let (mut thresholds, mut schedule) = (Thresholds { least, unit: None }, Schedule::default());
    while !search.bounds.is_solved() {
        let doublings = schedule.doublings();
        let threshold = thresholds.next(doublings, &search.bounds);
        search.bounds.set_threshold(threshold);
        if schedule.run(search, |search| workers.run(pass, (start, h), search))?.is_some() {
            thresholds.complete(threshold, doublings > 0, &mut search.bounds);
        }
    }
    Ok(())
}

/// Searches all that is below `node` and within the threshold. A goal becomes the incumbent in
/// `evaluate`, and ends the search if the earlier passes have shown that none is cheaper.
fn search_below<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    dive: &mut Dive<P>,
    node: &Frame<P>,
    state: &P::State,
    previous: &P::State,
    (g, h): (P::Cost, P::Cost),
) -> Result<(), Halt> {
    dive.expand(search)?;
    let parent = Parent { state, g, h };
    for action in search.model.problem.actions(state) {
        if search.rules_out(&parent, &action)? {
            continue;
        }
        let mut slot = None;
        let generated = search.generate_in(&mut slot, &parent, &action, Some(previous))?;
        let Some((child, step, g)) = generated else { continue };
        let Evaluation { h, priority: f } =
            match search.evaluate(&parent, (child, &action, g), || dive.ancestors(node))? {
                Ok(open) => open,
                Err(Fate::Goal) if search.bounds.is_solved() => return Err(Halt::Done),
                Err(_) => continue,
            };
        if f > search.bounds.threshold {
            search.bounds.note_beyond_threshold(f);
        } else if dive.must_defer(step, f, search.bounds.threshold) {
            dive.defer(search, node, slot.map(|(child, _)| (child, Some(action))), (g, h))?;
        } else {
            search_below(search, dive, &Frame(Some((node, child, &action))), child, state, (g, h))?;
        }
    }
    Ok(())
}

/// One pass on one thread. The root, and each node that a [`Dive`] defers, comes off the stack to
/// be checked for a cycle or a transposition before the search goes on below it.
fn pass<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    worker: &mut Worker<P>,
) -> Result<(), Halt> {
    let mut sampler = Sampler::default();
    while let Some(node) = worker.pop(search)? {
        let (costs, first_deferred) = ((node.g, node.h), worker.stack.open.len());
        if search.bounds.prunes(node.f()) {
            continue;
        }
        let is_new = worker.enter(node, search)?;
        let checks_all = sampler.count(is_new, search.meter.expanded());
        if is_new {
            let mut dive = Dive::new(worker, checks_all, search);
            let (state, previous) = dive.path.last_two();
            search_below(search, &mut dive, &Frame(None), state, previous, costs)?;
            while let Some(step) = worker.stack.detour.pop() {
                worker.stack.path.push(step, search)?;
            }
            worker.stack.open.keep_order(first_deferred);
        }
    }
    Ok(())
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
#[derive(Clone)]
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
            ida_star(search, &mut self.workers, start, h)
        })
    }

    option_builders!();
    option_builders!(weight);
    option_builders!(workers);
    #[cfg(feature = "mpi")]
    super::cluster::solve_on!(IdaStar, ida_star);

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
}

impl<P: Problem, H> fmt::Debug for IdaStar<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("IdaStar").field("options", &self.options.tolerance))
            .field("table_size", &self.workers.table_size)
            .field("threads", &self.workers.threads.count())
            .finish_non_exhaustive()
    }
}
