//! The least-cost search tree, and how it grows.
//!
//! A halt can come at any `?`, and the search must be resumable from there. So the node in hand
//! and its unplaced children live in the struct, and nothing is moved until nothing can fail.

use std::collections::VecDeque;

use crate::control::Halt;
use crate::paths::frontier::{Frontier, Live};
use crate::paths::index::Tag;
use crate::paths::lineage::{Lineages, Offspring};
use crate::paths::search::{Child, Costs, Search};
use crate::paths::store::{Node, NodeId, Store};
use crate::platform::prefetch;
use crate::{Cost, Heuristic, Problem};

pub(super) type Start<P> = (<P as Problem>::State, Costs<<P as Problem>::Cost>);

pub(super) struct Growth<P: Problem> {
    store: Store<P>,
    frontier: Frontier<P::Cost>,
    in_hand: Option<InHand<P::Cost>>,
    children: VecDeque<Unplaced<P>>,
    lineages: Lineages,
    duplicates: Duplicates,
}

#[derive(Clone, Copy)]
struct InHand<C> {
    live: Live<C>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Taken,
    Branching { actions_done: usize },
    Placing,
}

struct Unplaced<P: Problem> {
    state: P::State,
    action: P::Action,
    so_far: P::Cost,
    tag: Tag,
}

impl<P: Problem> Growth<P> {
    pub(super) fn new() -> Self {
        Self {
            store: Store::new(),
            frontier: Frontier::new(),
            in_hand: None,
            children: VecDeque::new(),
            lineages: Lineages::default(),
            duplicates: Duplicates { found: 0, expanded: 0, first_unchecked: NodeId::MAX },
        }
    }

    /// Searches until the ledger is settled: from `start` if there is one, else onward.
    pub(super) fn run<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        start: &mut Option<Start<P>>,
    ) -> Result<(), Halt> {
        if let Some(node) = start {
            self.plant(search, node)?;
            *start = None;
        }
        while !search.ledger.is_settled() {
            let Some(InHand { live, mut stage }) = self.in_hand else {
                self.take_cheapest(search);
                continue;
            };
            if stage == Stage::Taken {
                if !self.is_worth_expanding(search, live)? {
                    self.in_hand = None;
                    search.meter.step()?;
                    continue;
                }
                search.meter.expand()?;
                self.duplicates.expanded += 1;
                stage = Stage::Branching { actions_done: 0 };
            }
            if let Stage::Branching { actions_done } = stage {
                self.branch(search, live, actions_done)?;
            }
            self.place_children(search, live)?;
            self.in_hand = None;
            if search.meter.take_beat() {
                search.give_sign_of_life();
            }
        }
        Ok(())
    }

    fn plant<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        (state, costs): &Start<P>,
    ) -> Result<(), Halt> {
        self.store.discard(search.problem, search.meter)?;
        *self = Self::new();
        let Costs { so_far, estimate } = *costs;
        let node = Node { state: state.clone(), so_far, parent: 0 };
        self.store.insert_if_cheaper(search.problem, node, None, &mut search.meter.memory)?;
        let priority = search.ledger.tolerance.priority(so_far, estimate, estimate);
        self.in_hand = Some(InHand { live: Live { priority, estimate, id: 0 }, stage: Stage::Taken });
        Ok(())
    }

    /// Takes the first live node in hand. No solution yet to be found is cheaper than it says.
    #[inline(always)]
    fn take_cheapest<H>(&mut self, search: &mut Search<'_, '_, P, H>) {
        let live = self.frontier.pop(&mut search.meter.memory);
        search.ledger.raise_floor(live.map_or(P::Cost::INFINITY, |live| live.priority));
        self.in_hand = live.map(|live| InHand { live, stage: Stage::Taken });

        // Reaching a node's slot takes two loads that both miss the cache, so start each early.
        if let [.., later, _, _, soon, _] = *self.frontier.upcoming() {
            prefetch(self.store.node(later));
            let soon = self.store.node(soon);
            prefetch(self.store.node(soon.parent));
            if self.duplicates.first_unchecked < NodeId::MAX {
                self.store.prefetch(Tag::of(&soon.state));
            }
        }
    }

    #[inline(always)]
    fn is_worth_expanding<H>(&mut self, search: &mut Search<'_, '_, P, H>, live: Live<P::Cost>) -> Result<bool, Halt> {
        if self.store.is_superseded(live.id) {
            return Ok(false);
        }
        if live.id >= self.duplicates.first_unchecked
            && !self.store.register_if_cheapest(live.id, &mut search.meter.memory)?
        {
            self.duplicates.found += 1;
            return Ok(false);
        }
        let costs = Costs { so_far: self.store.node(live.id).so_far, estimate: live.estimate };
        Ok(search.ledger.admit(costs.total()))
    }

    /// Makes all the node's children, so that their slots can be fetched together.
    #[inline(always)]
    fn branch<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        live: Live<P::Cost>,
        mut actions_done: usize,
    ) -> Result<(), Halt> {
        let node = self.store.node(live.id);
        let parent = &self.store.node(node.parent).state;
        let mut actions = search.problem.actions(&node.state).into_iter().skip(actions_done);
        let end = actions.try_for_each(|action| {
            search.meter.step()?;
            search.meter.memory.reserve(&mut self.children, 1)?;
            let (state, step) = search.problem.apply(&node.state, &action);
            if let Some(so_far) = search.take_step(node.so_far, step, state == *parent)? {
                search.meter.memory.claim(search.heap_bytes(&state))?;
                let tag = Tag::of(&state);
                self.store.prefetch(tag);
                self.children.push_back(Unplaced { state, action, so_far, tag });
            }
            actions_done += 1;
            Ok(())
        });
        let stage = if end.is_ok() { Stage::Placing } else { Stage::Branching { actions_done } };
        self.in_hand = Some(InHand { live, stage });
        end
    }

    #[inline(always)]
    fn place_children<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        parent: Live<P::Cost>,
    ) -> Result<(), Halt> {
        while let Some(child) = self.children.front() {
            search.meter.step()?;
            let heap_bytes = search.heap_bytes(&child.state);
            let is_large = heap_bytes > 0 || size_of::<P::State>() > 32;
            let is_kept = self.place_first_child(search, parent, is_large)?;
            if !is_kept {
                self.children.pop_front();
                search.meter.memory.release(heap_bytes);
            }
        }
        Ok(())
    }

    /// Moves the first unplaced child to the store and the frontier, if it is worth keeping.
    #[inline(always)]
    fn place_first_child<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        parent: Live<P::Cost>,
        is_large: bool,
    ) -> Result<bool, Halt> {
        let &Unplaced { ref state, ref action, so_far, tag } = &self.children[0];
        let id = self.store.next_id();
        let mut place = None;
        if is_large || self.duplicates.should_check_early(id) {
            place = self.store.place_if_cheaper((state, tag), so_far, &mut search.meter.memory)?;
            if place.is_none() {
                self.duplicates.found += 1;
                return Ok(false);
            }
        }

        let offspring = || Offspring { parent: parent.id, action, state };
        let from = (&self.store.node(parent.id).state, parent.estimate);
        let (estimate, total) = match search.assess(from, state, so_far)? {
            Child::Live { estimate, total } if search.ledger.admit(total) => (estimate, total),
            Child::Live { .. } | Child::DeadEnd => return Ok(false),
            Child::Goal => {
                self.lineages.reach_goal(search, &self.store, offspring(), so_far)?;
                return Ok(false);
            }
        };
        if search.ledger.is_nearest(estimate) {
            self.lineages.come_nearer(search, &self.store, offspring(), Costs { so_far, estimate })?;
        }

        let mut priority = search.ledger.tolerance.priority(so_far, estimate, total);
        // A child that ties with its parent but for rounding must tie with it exactly.
        if priority <= parent.priority.tie_limit() && parent.priority <= priority.tie_limit() {
            priority = parent.priority;
        }
        self.store.make_room(&mut search.meter.memory)?;
        self.frontier.push(Live { priority, estimate, id }, &mut search.meter.memory)?;
        if let Some(Unplaced { state, action, .. }) = self.children.pop_front() {
            self.store.push(Node { state, so_far, parent: parent.id }, Some(action));
        }
        match place {
            Some(place) => self.store.register(place, id),
            None => self.duplicates.first_unchecked = self.duplicates.first_unchecked.min(id),
        }
        Ok(true)
    }
}

/// Decides when to look for duplicates.
///
/// Looking when a node is made keeps duplicates out of memory and out of the frontier. Looking
/// only when it is taken spares the many nodes that never are a cache miss and a slot. The first
/// wins on grids and with large states, the second on puzzles, so the search goes by what it sees.
struct Duplicates {
    found: u64,
    expanded: u64,
    /// Nodes from this one on may not have been looked up yet.
    first_unchecked: NodeId,
}

impl Duplicates {
    #[inline(always)]
    fn should_check_early(&self, nodes: NodeId) -> bool {
        nodes < 1 << 13 || self.found > self.expanded / 2
    }
}
