//! Complete anytime beam search: beam search that widens until it has a proof.

mod layer;

use std::fmt;

use self::layer::NextLayer;
use super::ReportOf;
use super::parts::{
    Entry, Model, Node, Options, Parent, Registry, Search, lesser, option_builders,
};
use crate::control::{Error, Halt, Limits, Listener, Progress};
use crate::model::{Cost, Heuristic, Problem};

/// The algorithm: expand a whole layer, keep the best `width` of its children as the next, and
/// when none is left, start again with twice the width.
fn beam_search<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    nodes: &mut Nodes<P>,
    start: &P::State,
    h: P::Cost,
) -> Result<(), Halt> {
    nodes.begin_call(search)?;
    let mut width: usize = 1;
    while !search.bounds.is_solved() {
        nodes.begin_pass(search, (start, h), width)?;
        while !nodes.beam.is_empty() && !search.bounds.is_solved() {
            while let Some(node) = nodes.beam.pop() {
                if !nodes.registry.is_superseded(node.id) && !search.bounds.prunes(node.priority) {
                    nodes.expand(search, node)?;
                }
                if search.bounds.is_solved() {
                    return Ok(());
                }
                search.meter.step()?;
            }
            let best_in_beam =
                nodes.next.move_into(&mut nodes.registry, &mut nodes.beam, search)?;
            // Every solution still to be found leads through the beam or a node that was left out.
            search.bounds.raise_lowest_open(lesser(best_in_beam, nodes.next.lowest_left_out));
        }
        width = width.saturating_mul(2);
    }
    Ok(())
}

struct Nodes<P: Problem> {
    /// The nodes that have been in the beam during this pass.
    registry: Registry<P>,
    /// The layer that is being expanded, from the end.
    beam: Vec<Entry<P::Cost>>,
    next: NextLayer<P>,
}

impl<P: Problem> Nodes<P> {
    fn new() -> Self {
        Self { registry: Registry::new(), beam: Vec::new(), next: NextLayer::new() }
    }

    /// Drops what the last call left, as far as the limits allow.
    fn begin_call<H>(&mut self, search: &mut Search<P, H>) -> Result<(), Halt> {
        self.registry.begin_call(&search.model.problem, &mut search.meter)?;
        let kept_bytes = self.registry.kept_bytes() + self.next.begin_call(search)?;
        self.beam = Vec::new();
        Ok(search.meter.memory.claim(kept_bytes)?)
    }

    fn begin_pass<H>(
        &mut self,
        search: &mut Search<P, H>,
        (start, h): (&P::State, P::Cost),
        width: usize,
    ) -> Result<(), Halt> {
        self.registry.clear(&search.model.problem, &mut search.meter)?;
        search.findings.forget_stamps();
        (self.next.width, self.next.lowest_left_out) = (width, P::Cost::INFINITY);
        let root = Node { state: start.clone(), g: P::Cost::ZERO, parent: 0 };
        self.registry.insert_if_cheaper((root, None), search.counting())?;
        Ok(search.meter.memory.push(&mut self.beam, Entry { priority: h, h, id: 0 })?)
    }

    /// Offers the node's children to the next layer.
    fn expand<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<P, H>,
        node: Entry<P::Cost>,
    ) -> Result<(), Halt> {
        search.meter.step()?;
        search.expand()?;
        let (Self { registry, next, .. }, problem) = (self, &search.model.problem);
        // Copied, since looking up its children needs the registry.
        let Node { state, g, parent: grandparent } = registry.node(node.id).clone();
        let parent = Parent { state: &state, g, h: node.h };
        for action in problem.actions(&state) {
            let grandparent = &registry.node(grandparent).state;
            if !search.rules_out(&parent, &action)?
                && let Some((state, g)) = search.generate(&parent, &action, Some(grandparent))?
                && registry.admit((&state, g), search.counting())?.is_some()
                && let Ok(open) = search
                    .evaluate(&parent, (&state, &action, g), || registry.ancestors(node.id))?
            {
                let child = Node { state, g, parent: node.id };
                next.offer((child, action, open), search.counting())?;
            }
        }
        Ok(())
    }
}

/// Beam search: goes down level by level, and keeps only the most promising nodes of each.
///
/// It then starts again with twice the width, dropping duplicates and all that cannot beat the
/// best solution so far. A pass that had to cut off nothing is a proof. Of all the engines it
/// tends to find good solutions soonest, since no early mistake binds it for long. A pass ends
/// only when its paths do, so where they can go on for ever, give it a ceiling.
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
    options: Options<P>,
    nodes: Nodes<P>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Beam<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self {
            model: Model { problem, heuristic },
            options: Options::default(),
            nodes: Nodes::new(),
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
            beam_search(search, &mut self.nodes, start, h)
        })
    }

    option_builders!();

    fn model_mut(&mut self) -> &mut Model<P, H> {
        &mut self.model
    }

    /// Frees the nodes of the last search. They are otherwise held until the next, so that
    /// freeing them never delays an answer.
    pub fn clear(&mut self) {
        self.nodes = Nodes::new();
    }
}

impl<P: Problem + Clone, H: Clone> Clone for Beam<P, H> {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), options: self.options.clone(), nodes: Nodes::new() }
    }
}

impl<P: Problem, H> fmt::Debug for Beam<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Beam").field("options", &self.options.tolerance).finish_non_exhaustive()
    }
}
