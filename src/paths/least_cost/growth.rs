//! The least-cost search tree, and how it grows.
//!
//! In a large search, looking a state up in the store misses the cache. So a small child is only
//! compared with the [`Recent`] nodes, which finds most duplicates. The real look-up waits until
//! the node is taken: many never are, and for the others it can be started in advance. A large
//! child is looked up at once, since a duplicate of it would waste more memory.
//!
//! A halt can come at any `?`, and the search must be resumable from there. So the node in hand
//! lives in the struct, and nothing is stored until nothing more can fail.

use super::recent::Recent;
use crate::control::Halt;
use crate::paths::frontier::{Frontier, Live};
use crate::paths::index::Tag;
use crate::paths::lineage::Lineages;
use crate::paths::search::{Child, Costs, Search};
use crate::paths::store::{Node, NodeId, Store};
use crate::platform::prefetch;
use crate::tree::PathWitness;
use crate::{Cost, Fate, Heuristic, Problem};

/// Up to this many nodes, looking every child up in the store costs next to nothing.
const NODES_IN_CACHE: NodeId = 1 << 13;

pub(super) type Start<P> = (<P as Problem>::State, Costs<<P as Problem>::Cost>);

pub(super) struct Growth<P: Problem> {
    store: Store<P>,
    frontier: Frontier<P::Cost>,
    in_hand: Option<InHand<P::Cost>>,
    lineages: Lineages,
    recent: Recent,
    /// Nodes from this one on may not have been looked up in the store yet.
    first_unchecked: NodeId,
}

struct InHand<C> {
    live: Live<C>,
    /// How far its expansion has come, if that has begun.
    actions_done: Option<usize>,
}

impl<P: Problem> Growth<P> {
    pub(super) fn new() -> Self {
        Self {
            store: Store::new(),
            frontier: Frontier::new(),
            in_hand: None,
            lineages: Lineages::default(),
            recent: Recent::new(),
            first_unchecked: NodeId::MAX,
        }
    }

    /// Searches until the ledger is settled: from `start` if there is one, else onward.
    pub(super) fn run<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        start: &mut Option<Start<P>>,
        witness: &mut impl PathWitness<P>,
    ) -> Result<(), Halt> {
        if let Some(node) = start {
            self.plant(search, node)?;
            *start = None;
        }
        while let Some(mut node) = self.take_cheapest(search)? {
            if search.ledger.is_settled() {
                break;
            }
            if let Err(halt) = self.expand(search, &mut node, witness) {
                self.in_hand = Some(node);
                return Err(halt);
            }
            if search.meter.take_beat() {
                search.give_sign_of_life();
            }
        }
        Ok(())
    }

    pub(super) fn is_superseded(&self, id: NodeId) -> bool {
        self.store.is_superseded(id)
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
        self.in_hand =
            Some(InHand { live: Live { priority, estimate, id: 0 }, actions_done: None });
        Ok(())
    }

    /// Takes the first live node in hand. No solution yet to be found is cheaper than it says.
    #[inline(always)]
    fn take_cheapest<H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
    ) -> Result<Option<InHand<P::Cost>>, Halt> {
        if self.in_hand.is_some() {
            return Ok(self.in_hand.take());
        }
        let live = self.frontier.pop(search.meter)?;
        search.ledger.raise_floor(live.map_or(P::Cost::INFINITY, |live| live.priority));

        // Reaching a node's slot takes two loads that both miss the cache, so start each early.
        if self.first_unchecked < NodeId::MAX
            && let Some([soon, later]) = self.frontier.upcoming()
        {
            prefetch(self.store.node(later));
            let soon = self.store.node(soon);
            prefetch(self.store.node(soon.parent));
            self.store.prefetch(Tag::of(&soon.state));
        }
        Ok(live.map(|live| InHand { live, actions_done: None }))
    }

    #[inline(always)]
    fn reason_to_drop<H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        live: Live<P::Cost>,
    ) -> Result<Option<Fate>, Halt> {
        if self.store.is_superseded(live.id)
            || (live.id >= self.first_unchecked
                && !self.store.register_if_cheapest(live.id, &mut search.meter.memory)?)
        {
            return Ok(Some(Fate::Duplicate));
        }
        let costs = Costs { so_far: self.store.node(live.id).so_far, estimate: live.estimate };
        Ok((!search.ledger.admit(costs.total())).then_some(Fate::Bounded))
    }

    #[inline(always)]
    fn expand<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        InHand { live, actions_done }: &mut InHand<P::Cost>,
        witness: &mut impl PathWitness<P>,
    ) -> Result<(), Halt> {
        if actions_done.is_none() {
            if let Some(fate) = self.reason_to_drop(search, *live)? {
                witness.taken(live.id, fate);
                return search.meter.step();
            }
            search.meter.expand()?;
            witness.taken(live.id, Fate::Expanded(search.meter.expanded()));
        }
        let actions_done = actions_done.get_or_insert(0);
        // Copied, since its children go into the same store.
        let Node { state, so_far, parent } = self.store.node(live.id);
        let (state, so_far, parent) = (state.clone(), *so_far, *parent);
        let is_large = size_of::<P::State>() > 32 || search.heap_bytes(&state) > 0;
        let checks_early = is_large || self.store.next_id() < NODES_IN_CACHE;

        let mut actions = search.problem.actions(&state).into_iter();
        if let Some(last_done) = actions_done.checked_sub(1) {
            actions.nth(last_done);
        }
        for action in actions {
            search.meter.step()?;
            let (child, step) = search.problem.apply(&state, &action);
            if let Some(so_far) =
                search.take_step(so_far, step, child == self.store.node(parent).state)?
            {
                let child = Node { state: child, so_far, parent: live.id };
                // A child that finds no room is made again when the search resumes.
                self.place(search, (&state, *live), action, child, checks_early, witness)
                    .inspect_err(|_| search.meter.uncount_child())?;
            }
            *actions_done += 1;
        }
        Ok(())
    }

    /// Makes `child` a live node, if it is worth keeping.
    #[inline(always)]
    fn place<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        (parent_state, parent): (&P::State, Live<P::Cost>),
        action: P::Action,
        child: Node<P::State, P::Cost>,
        checks_early: bool,
        witness: &mut impl PathWitness<P>,
    ) -> Result<(), Halt> {
        let (id, so_far, tag) = (self.store.next_id(), child.so_far, Tag::of(&child.state));
        let mut ends_as = |fate| {
            witness.made(
                parent.id,
                (&action, &child.state, so_far),
                fate,
                (fate == Fate::Live).then_some(id),
            );
            Ok(())
        };
        let (mut place, mut dearer) = (None, None);
        if checks_early {
            place = self.store.place_if_cheaper(
                (&child.state, tag),
                so_far,
                &mut search.meter.memory,
            )?;
            if place.is_none() {
                return ends_as(Fate::Duplicate);
            }
        } else if let Some(known) =
            self.recent.find(tag).filter(|&known| self.store.node(known).state == child.state)
        {
            if self.store.node(known).so_far <= so_far.tie_limit() {
                return ends_as(Fate::Duplicate);
            }
            dearer = Some(known);
        }

        let (estimate, total) =
            match search.assess((parent_state, parent.estimate), &child.state, so_far)? {
                Child::Live { estimate, total } if search.ledger.admit(total) => (estimate, total),
                Child::Live { .. } => return ends_as(Fate::Bounded),
                Child::DeadEnd => return ends_as(Fate::DeadEnd),
                Child::Goal => {
                    return ends_as(Fate::Goal).and_then(|()| {
                        self.lineages.reach_goal(search, &self.store, action, child)
                    });
                }
            };
        if search.ledger.is_nearest(estimate) {
            self.lineages.come_nearer(
                search,
                &self.store,
                action.clone(),
                child.clone(),
                estimate,
            )?;
        }
        let mut priority = search.ledger.tolerance.priority(so_far, estimate, total);
        // A child that ties with its parent but for rounding must tie with it exactly.
        if priority <= parent.priority.tie_limit() && parent.priority <= priority.tie_limit() {
            priority = parent.priority;
        }

        let (heap_bytes, memory) = (search.heap_bytes(&child.state), &mut search.meter.memory);
        self.store.make_room(memory)?;
        if !checks_early {
            self.recent.make_room(memory)?;
        }
        memory.claim(heap_bytes)?;
        self.frontier
            .push(Live { priority, estimate, id }, memory)
            .inspect_err(|_| memory.release(heap_bytes))?;
        ends_as(Fate::Live)?;
        self.store.push(child, Some(action));
        match place {
            Some(place) => self.store.register(place, id),
            None => {
                self.recent.insert(tag, id);
                if let Some(dearer) = dearer {
                    self.store.supersede(dearer);
                }
                if priority <= parent.priority {
                    self.store.prefetch(tag);
                }
                self.first_unchecked = self.first_unchecked.min(id);
            }
        }
        Ok(())
    }
}
