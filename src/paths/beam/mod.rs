//! Beam search: one pass of a given width, or ever wider ones until there is a proof.

mod links;
mod next_layer;
mod pass;
mod repeats;

use std::fmt;

use self::pass::Pass;
use self::repeats::Keeps;
use crate::control::{Error, Halt, Limits, Listener, Progress, StopReason, require};
use crate::model::{Heuristic, Problem};
use crate::paths::parts::{
    Change, Config, Leftovers, Model, Pile, Search, lesser, option_builders,
};
use crate::paths::report::ReportOf;

/// A pass of this width that meets no state twice is taken to show that none will.
const TELLING_WIDTH: usize = 16;

impl<P: Problem> Layers<P> {
    /// The algorithm: keep the best children of a whole layer as the next, until none is left. If
    /// states turn out to repeat, it keeps `more` of them.
    fn beam_search<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        start: &P::State,
        more: Keeps,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        while !self.pass.has_ended() && !search.bounds.is_solved() {
            self.pass.choose_children(start, &mut self.leftovers, search)?;
            let lowest_in_beam = self.pass.advance(more, search)?;
            // Every solution still to be found leads through the beam or a node that was left out.
            search.bounds.raise_lowest_open(lesser(lowest_in_beam, self.pass.next.lowest_left_out));
        }
        Ok(())
    }

    /// *Complete anytime beam search*: after each pass, start again with twice the width.
    fn widen<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        start: &P::State,
        h: P::Cost,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let mut width: usize = 1;
        while !search.bounds.is_solved() {
            let may_repeat = width <= TELLING_WIDTH || self.pass.next.repeats.has_found_one;
            let keeps = if may_repeat { Keeps::All } else { Keeps::Samples };
            self.pass.begin(start, h, width, keeps, search)?;
            self.beam_search(start, Keeps::All, search)?;
            width = width.saturating_mul(2);
        }
        Ok(())
    }

    fn one_pass<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        start: &P::State,
        h: P::Cost,
        width: usize,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        search.incumbent.want_partial_path();
        self.pass.begin(start, h, width, Keeps::Samples, search)?;
        self.beam_search(start, Keeps::LastLayer, search)?;
        if search.bounds.is_solved() { Ok(()) } else { Err(Halt::Stopped(StopReason::Width)) }
    }

    fn new() -> Self {
        Self { pass: Pass::new(), leftovers: Leftovers::new() }
    }

    fn begin_call(&mut self) {
        let last = std::mem::replace(&mut self.pass, Pass::new());
        if last.len() > Leftovers::<Pass<P>>::FEW_ITEMS {
            self.leftovers.add(last);
        }
        self.leftovers.begin_call();
    }
}

struct Layers<P: Problem> {
    pass: Pass<P>,
    leftovers: Leftovers<Pass<P>>,
}

/// Beam search: goes down level by level, and keeps only the most promising nodes of each.
///
/// It then starts again with twice the width, dropping duplicates and all that cannot beat the
/// best solution so far. A pass that had to cut off nothing is a proof. Of all the engines it
/// tends to find good solutions soonest, since no early mistake binds it for long. A pass ends
/// only when its paths do, so where they can go on for ever, give it a ceiling.
///
/// The best nodes are those with the lowest cost so far + estimate, or with the highest
/// [`action_score`](Problem::action_score). [`with_width`](Self::with_width) makes it a single
/// pass.
///
/// ```
/// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
/// use spielbaum::{Beam, Limits, Status};
///
/// let board: Board = "8 6 7/2 5 4/3 0 1".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let mut engine = Beam::new(Puzzle::new(goal), Manhattan::new(goal));
/// let hasty = engine.solve(&board, &Limits::none().with_nodes(2_000))?;
/// assert!(hasty.solution().is_some() && hasty.lower_bound() < 31);
/// assert_eq!(engine.solve(&board, &Limits::none())?.status(), Status::Optimal);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "beam search", alias = "cabs")]
pub struct Beam<P: Problem, H> {
    model: Model<P, H>,
    config: Config<P>,
    width: Option<usize>,
    layers: Layers<P>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Beam<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self {
            model: Model { problem, heuristic },
            config: Config::default(),
            width: None,
            layers: Layers::new(),
        }
    }

    /// Makes one pass of this `width`, as contests do. 0 is an error when the engine is called.
    ///
    /// If that cuts off a node that might have mattered, the status is
    /// [`Stopped(Width)`](StopReason::Width), with the best solution and a true bound. Finished
    /// layers keep their actions and not their states, unless the pass goes round in circles. With
    /// an [`action_score`](Problem::action_score), it builds only the children that it keeps.
    ///
    /// ```
    /// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
    /// use spielbaum::{Beam, Limits, Status, StopReason};
    ///
    /// let (board, goal): (Board, _) = ("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse()?, Board::default());
    /// let report = Beam::new(Puzzle::new(goal), Manhattan::new(goal)).with_width(1000).solve(&board, &Limits::none())?;
    /// assert_eq!(report.status(), Status::Stopped(StopReason::Width));
    /// assert!(report.solution().is_some_and(|solution| solution.cost() < 80));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_width(self, width: usize) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Searches for the cheapest way from `start` to a goal.
    ///
    /// # Errors
    ///
    /// A negative or NaN step, a NaN estimate or score, an overflow that may have hidden the best
    /// solution, or an invalid option. Reaching a limit is no error.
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
        let Self { model, config, width, layers } = self;
        require(*width != Some(0), "with_width", || "needs 1 or more, not 0".to_owned())?;
        Search::run(model, config, start, limits, Listener::new(&mut progress), |search, h| {
            layers.begin_call();
            match *width {
                Some(width) => layers.one_pass(start, h, width, search),
                None => layers.widen(start, h, search),
            }
        })
    }

    option_builders!();

    fn will_change(&mut self, _: Change) {}

    /// Frees the nodes of the last search. Later searches otherwise free them bit by bit, so that
    /// it never delays an answer.
    pub fn clear(&mut self) {
        self.layers = Layers::new();
    }
}

impl<P: Problem + Clone, H: Clone> Clone for Beam<P, H> {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            config: self.config.clone(),
            width: self.width,
            layers: Layers::new(),
        }
    }
}

impl<P: Problem, H> fmt::Debug for Beam<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Beam")
            .field("options", &self.config.options)
            .field("width", &self.width)
            .finish_non_exhaustive()
    }
}
