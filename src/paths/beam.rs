//! Beam search that widens until it has a proof.

use std::collections::BinaryHeap;
use std::fmt;

use super::frontier::Live;
use super::index::Tag;
use super::ledger::Ledger;
use super::lineage::Lineages;
use super::search::{Child, Costs, Search};
use super::store::{Node, Store};
use super::terms::{Terms, solve_methods, terms_builders};
use super::{ReportOf, Solved, lesser};
use crate::control::{Halt, Listener, Meter};
use crate::{Cost, Heuristic, Limits, Problem};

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
pub struct Beam<P: Problem, H> {
    problem: P,
    heuristic: H,
    terms: Terms<P>,
    sweep: Sweep<P>,
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> Beam<P, H> {
    /// An engine for `problem`, guided by `heuristic`. Pass `&problem` to keep it.
    pub fn new(problem: P, heuristic: H) -> Self {
        Self { problem, heuristic, terms: Terms::default(), sweep: Sweep::new() }
    }

    terms_builders!();
    solve_methods!();

    /// Frees the nodes of the last search. They are otherwise held until the next, so that
    /// freeing them never delays an answer.
    pub fn clear(&mut self) {
        self.sweep = Sweep::new();
    }

    fn run(
        &mut self,
        start: &P::State,
        limits: &Limits,
        mut listener: Listener<'_, ReportOf<P>>,
    ) -> Solved<P> {
        let (mut ledger, mut meter) = (Ledger::new(self.terms.tolerance), Meter::new(limits));
        let (problem, heuristic, listener) = (&self.problem, &self.heuristic, listener.reborrow());
        let mut search =
            Search { problem, heuristic, ledger: &mut ledger, meter: &mut meter, listener };
        let end = match search.open(start, &self.terms)? {
            Some(costs) => self.sweep.widen(&mut search, start, costs),
            None => Ok(()),
        };
        ledger.conclude(end, &mut meter, false)
    }
}

struct Sweep<P: Problem> {
    width: usize,
    /// The nodes that have been in the beam during this pass.
    store: Store<P>,
    beam: Vec<Live<P::Cost>>,
    /// The beam's children; their parents are ids in `store`.
    candidates: Store<P>,
    /// The best candidates so far, with the worst of them on top.
    shortlist: BinaryHeap<std::cmp::Reverse<Live<P::Cost>>>,
    /// Entries of `shortlist` that a cheaper way to their state may have superseded.
    superseded: usize,
    /// The lowest total that was cut off in this pass.
    cut_off: P::Cost,
    lineages: Lineages,
}

impl<P: Problem> Sweep<P> {
    fn new() -> Self {
        Self {
            width: 1,
            store: Store::new(),
            beam: Vec::new(),
            candidates: Store::new(),
            shortlist: BinaryHeap::new(),
            superseded: 0,
            cut_off: P::Cost::INFINITY,
            lineages: Lineages::default(),
        }
    }

    fn widen<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        start: &P::State,
        costs: Costs<P::Cost>,
    ) -> Result<(), Halt> {
        self.store.discard(search.problem, search.meter)?;
        self.candidates.discard(search.problem, search.meter)?;
        *self = Self::new();
        loop {
            self.begin_pass(search, start, costs)?;
            while !self.beam.is_empty() {
                while let Some(live) = self.beam.pop() {
                    self.expand(search, live)?;
                }
                self.advance(search)?;
                // Every solution still to be found leads through the beam or a node cut off.
                let best_in_beam = self.beam.last().map_or(P::Cost::INFINITY, |live| live.priority);
                search.ledger.raise_floor(lesser(best_in_beam, self.cut_off));
                if search.ledger.is_settled() {
                    return Ok(());
                }
            }
            self.width = self.width.saturating_mul(2);
        }
    }

    fn begin_pass<H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        start: &P::State,
        costs: Costs<P::Cost>,
    ) -> Result<(), Halt> {
        self.store.clear(search.problem, search.meter)?;
        self.lineages.forget();
        self.cut_off = P::Cost::INFINITY;
        let memory = &mut search.meter.memory;
        let node = Node { state: start.clone(), so_far: costs.so_far, parent: 0 };
        self.store.insert_if_cheaper(search.problem, node, None, memory)?;
        memory
            .push(&mut self.beam, Live { priority: costs.total(), estimate: costs.estimate, id: 0 })
    }

    /// Puts the node's children on the shortlist, as far as they are good enough.
    fn expand<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        live: Live<P::Cost>,
    ) -> Result<(), Halt> {
        if !search.ledger.admit(live.priority) {
            return search.meter.step();
        }
        search.meter.expand()?;
        // Copied, since looking up its children needs the store.
        let Node { state, so_far, parent } = self.store.node(live.id);
        let (state, so_far, parent) = (state.clone(), *so_far, *parent);
        for action in search.problem.actions(&state) {
            search.meter.step()?;
            let (child, step) = search.problem.apply(&state, &action);
            let leads_back = child == self.store.node(parent).state;
            let Some(so_far) = search.take_step(so_far, step, leads_back)? else { continue };
            let (tagged, memory) = ((&child, Tag::of(&child)), &mut search.meter.memory);
            if self.store.place_if_cheaper(tagged, so_far, memory)?.is_none() {
                continue;
            }
            let node = Node { state: child, so_far, parent: live.id };
            match search.assess((&state, live.estimate), &node.state, so_far)? {
                Child::Goal => self.lineages.reach_goal(search, &self.store, action, node)?,
                Child::Live { estimate, total } if search.ledger.admit(total) => {
                    if search.ledger.is_nearest(estimate) {
                        self.lineages.come_nearer(
                            search,
                            &self.store,
                            action.clone(),
                            node.clone(),
                            estimate,
                        )?;
                    }
                    let rank = Live { priority: total, estimate, id: self.candidates.next_id() };
                    self.nominate(search, rank, node, action)?;
                }
                Child::Live { .. } | Child::DeadEnd => {}
            }
        }
        if search.meter.take_beat() {
            search.give_sign_of_life();
        }
        if search.ledger.is_settled() { Err(Halt::Done) } else { Ok(()) }
    }

    fn nominate<H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        rank: Live<P::Cost>,
        node: Node<P::State, P::Cost>,
        action: P::Action,
    ) -> Result<(), Halt> {
        let memory = &mut search.meter.memory;
        let tagged = (&node.state, Tag::of(&node.state));
        let Some(place) = self.candidates.place_if_cheaper(tagged, node.so_far, memory)? else {
            return Ok(());
        };
        let is_full = self.shortlist.len() >= self.width + self.superseded;
        if is_full && self.shortlist.peek().is_some_and(|worst| worst.0.priority < rank.priority) {
            self.cut_off = lesser(self.cut_off, rank.priority);
            return Ok(());
        }
        self.superseded += usize::from(place.known.is_some());
        self.candidates.insert_if_cheaper(search.problem, node, Some(action), memory)?;
        memory.reserve(&mut self.shortlist, 1)?;
        self.shortlist.push(std::cmp::Reverse(rank));
        if self.shortlist.len() > self.width + self.superseded
            && let Some(worst) = self.shortlist.pop()
        {
            if self.candidates.is_superseded(worst.0.id) {
                self.superseded = self.superseded.saturating_sub(1);
            } else {
                self.cut_off = lesser(self.cut_off, worst.0.priority);
            }
        }
        Ok(())
    }

    /// Makes the shortlist the new beam, with its best node last.
    fn advance<H>(&mut self, search: &mut Search<'_, '_, P, H>) -> Result<(), Halt> {
        while let Some(std::cmp::Reverse(rank)) = self.shortlist.pop() {
            search.meter.step()?;
            if self.candidates.is_superseded(rank.id) {
                continue;
            }
            let Node { state, so_far, parent } = self.candidates.node(rank.id);
            let node = Node { state: state.clone(), so_far: *so_far, parent: *parent };
            let (action, memory) =
                (self.candidates.action(rank.id).cloned(), &mut search.meter.memory);
            if let Some(id) = self.store.insert_if_cheaper(search.problem, node, action, memory)? {
                memory.push(&mut self.beam, Live { id, ..rank })?;
            }
        }
        self.superseded = 0;
        self.candidates.clear(search.problem, search.meter)
    }
}

impl<P: Problem + Clone, H: Clone> Clone for Beam<P, H> {
    fn clone(&self) -> Self {
        let (problem, heuristic) = (self.problem.clone(), self.heuristic.clone());
        Self { problem, heuristic, terms: self.terms.clone(), sweep: Sweep::new() }
    }
}

impl<P: Problem, H> fmt::Debug for Beam<P, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Beam").field("options", &self.terms.tolerance).finish_non_exhaustive()
    }
}
