//! Turns nodes of a [`Store`] into the ledger's solution and partial path.

use super::ledger::Route;
use super::search::Search;
use super::store::{Node, NodeId, Store};
use crate::control::{Halt, Memory};
use crate::{Heuristic, Problem};

/// The nodes on the paths that the ledger holds. Each path ends in a child that is not stored.
#[derive(Default)]
pub(super) struct Lineages {
    solution: Lineage,
    partial_path: Lineage,
}

impl Lineages {
    #[cold]
    #[inline(never)]
    pub(super) fn reach_goal<P: Problem, H: Heuristic<P::State, P::Cost>>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        store: &Store<P>,
        action: P::Action,
        goal: Node<P::State, P::Cost>,
    ) -> Result<(), Halt> {
        if search.ledger.admit_goal(goal.so_far) {
            let route = self.solution.route_to(store, &action, &goal, &mut search.meter.memory)?;
            search.improve(route, goal.so_far)?;
            self.solution.confirm();
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn come_nearer<P: Problem, H>(
        &mut self,
        search: &mut Search<'_, '_, P, H>,
        store: &Store<P>,
        action: P::Action,
        end: Node<P::State, P::Cost>,
        estimate: P::Cost,
    ) -> Result<(), Halt> {
        let memory = &mut search.meter.memory;
        let route = self.partial_path.route_to(store, &action, &end, memory)?;
        search.ledger.record_partial_path(route, (end.so_far, estimate), memory)?;
        self.partial_path.confirm();
        Ok(())
    }

    /// For when the store has been cleared, and its ids mean other nodes.
    pub(super) fn forget(&mut self) {
        (self.solution.confirmed, self.partial_path.confirmed) = (0, 0);
    }
}

#[derive(Default)]
struct Lineage {
    /// From the start down, and so in rising order.
    ids: Vec<NodeId>,
    /// How many of them the ledger is known to hold.
    confirmed: usize,
}

impl Lineage {
    fn route_to<'a, P: Problem>(
        &'a mut self,
        store: &'a Store<P>,
        action: &'a P::Action,
        last: &'a Node<P::State, P::Cost>,
        memory: &mut Memory,
    ) -> Result<
        Route<impl Iterator<Item = (Option<&'a P::Action>, &'a P::State)> + Clone + use<'a, P>>,
        Halt,
    > {
        let ancestors = std::iter::successors(Some(last.parent), |&id| {
            Some(store.node(id).parent).filter(|&parent| parent != id)
        });
        let (mut kept, mut added) = (0, 0);
        for id in ancestors.clone() {
            if let Ok(depth) = self.ids[..self.confirmed].binary_search(&id) {
                kept = depth + 1;
                break;
            }
            added += 1;
        }
        self.confirmed = kept;
        self.ids.truncate(kept);
        memory.reserve(&mut self.ids, added)?;
        self.ids.extend(ancestors.take(added));
        self.ids[kept..].reverse();

        let stored = self.ids[kept..].iter().map(|&id| (store.action(id), &store.node(id).state));
        Ok(Route { kept, rest: stored.chain([(Some(action), &last.state)]) })
    }

    fn confirm(&mut self) {
        self.confirmed = self.ids.len();
    }
}
