//! Iterative-deepening A*.

use std::fmt;

use super::move_pruning::{History, MovePruning};
use super::recursion::{Frame, Recursion, for_each_subtree};
use super::stack::StackNode;
use super::thresholds::Thresholds;
use super::worker::Pass;
use super::workers::{Team, Workers, worker_builders};
use crate::control::{Error, Halt, Limits, Listener, Progress, Schedule};
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::parts::{Change, Config, Evaluation, Model, Parent, Search, option_builders};
use crate::paths::report::ReportOf;

/// The algorithm: search depth-first as far as a threshold on `f`, raise that to the lowest `f`
/// that was beyond it, and start again.
fn ida_star<P: Problem, H: Heuristic<P::State, P::Cost>>(
    pruning: &mut MovePruning,
    search: &mut Search<P, H>,
    team: &mut Team<P, H>,
) -> Result<(), Halt> {
    let pass: Pass<P, H> = |search, worker| {
        for_each_subtree(search, worker, |search, recursion, top| {
            search_below(search, recursion, &top.frame, top.g, top.h, top.history)
        })
    };
    let least = search.bounds.options.priority(P::Cost::ZERO, team.h, team.h);
    let mut thresholds = Thresholds { least, unit: None };
    let mut schedule = Schedule::default();
    while !search.bounds.is_solved() {
        pruning.deepen(team.start, search)?;
        let doublings = schedule.doublings();
        let threshold = thresholds.next(doublings, &search.bounds);
        search.bounds.set_threshold(threshold);
        // A pass whose doubled step went too far is broken off, and proves nothing.
        if schedule.run(search, |search| team.run(pass, &pruning.automaton, search))?.is_some() {
            thresholds.complete(threshold, doublings > 0, &mut search.bounds);
        }
    }
    Ok(())
}

/// Searches all that is below `node` and within the threshold. A goal becomes the incumbent in
/// `evaluate`, and ends the search if the earlier passes have shown that none is cheaper.
fn search_below<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    recursion: &mut Recursion<P>,
    node: &Frame<P>,
    g: P::Cost,
    h: P::Cost,
    history: History,
) -> Result<(), Halt> {
    recursion.expand(search)?;
    let state = node.state;
    let parent = Parent { state, g, h };
    let automaton = recursion.automaton.if_used_by(search.problem(), state);
    for (place, action) in search.problem().actions(state).into_iter().enumerate() {
        // Move pruning: another order of the same moves gets there too.
        let Some(history) = automaton.after(history, place) else { continue };
        if search.rules_out(&parent, &action)? {
            continue;
        }
        search.meter.step()?;
        let applied = search.problem().apply(state, &action);
        // A step straight back makes no child.
        let Some(child) = search.child(&parent, &action, &applied, Some(node.previous))? else {
            continue;
        };
        let open = search.evaluate(&parent, &child, || recursion.ancestors(node))?;
        let Some(Evaluation { h, priority: f }) = open else { continue };
        if f > search.bounds.threshold {
            search.bounds.note_beyond_threshold(f);
        } else if recursion.must_defer(child.step, f, search.bounds.threshold) {
            // Much lies below it, so it goes on the stack, to be checked for a cycle or shared.
            let later = StackNode::new(child.to_owned(), h, 0);
            recursion.defer(search, node, StackNode { history: Some(history), ..later })?;
        } else {
            let below = node.below(&action, child.state);
            search_below(search, recursion, &below, child.g, h, history)?;
        }
    }
    Ok(())
}

/// A whole call.
fn all_passes<P: Problem, H: Heuristic<P::State, P::Cost>>(
    pruning: &mut MovePruning,
    search: &mut Search<P, H>,
    mut team: Team<P, H>,
) -> Result<(), Halt> {
    pruning.begin_call(team.start, search);
    let end = ida_star(pruning, search, &mut team);
    pruning.end_call(search);
    end
}

/// Iterative-deepening A\*: the answers of [`LeastCost`](crate::LeastCost), in memory linear in
/// the depth.
///
/// It searches depth-first as far as a threshold on cost so far + estimate, then raises that and
/// starts again. Where this adds little work, as when all costs differ, it raises the threshold in
/// doubling steps, and is still optimal.
///
/// It remembers only the path that it is on. That makes it the fastest engine on puzzles, and a
/// poor one where many paths lead to each state, as on a grid with walls, unless it is given a
/// [table](Self::with_table_size).
///
/// It never steps straight back, so `actions` need not see to that. Given a
/// [`state_class`](Problem::state_class), it works out which longer sequences of actions are
/// redundant, and never searches them (*move pruning*). It looks at longer ones as its searches
/// grow, counts that against the limits, and keeps what it has found until the problem is changed.
/// It does without when maximising, and with more than 1,024 classes or actions.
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
    config: Config<P>,
    workers: Workers<P, H>,
    pruning: MovePruning,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> IdaStar<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self {
            model: Model { problem, heuristic },
            config: Config::default(),
            workers: Workers::new(),
            pruning: MovePruning::default(),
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
        let Self { model, config, workers, pruning } = self;
        Search::run(model, config, start, limits, Listener::new(&mut progress), |search, h| {
            all_passes(pruning, search, workers.begin_call(start, h, None))
        })
    }

    option_builders!();
    option_builders!(weight);
    worker_builders!();
    #[cfg(feature = "mpi")]
    super::cluster::solve_on!(IdaStar, all_passes, pruning);

    fn will_change(&mut self, change: Change) {
        if change == Change::Problem {
            self.pruning = MovePruning::default();
        }
    }

    /// Keeps a transposition table of about `bytes` at most: a state that is met again at no lower
    /// cost is skipped. The default is none, or 64 MiB for a problem with a
    /// [`state_key`](Problem::state_key). Beside move pruning on several threads, a state that is
    /// met at the same cost is skipped only if the way to it is longer.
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
        self.workers.table_size = Some(bytes);
        self
    }
}

impl<P: Problem, H> fmt::Debug for IdaStar<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("IdaStar").field("options", &self.config.options))
            .field("table_size", &self.workers.table_size)
            .field("threads", &self.workers.threads.count())
            .finish_non_exhaustive()
    }
}
