//! Dominance: for each key the registry keeps a *Pareto set*, the nodes of which none is both as
//! cheap and as good as another. The hash index has the newest, and each links to the next.

use super::hash_index::{Spot, Tag};
use super::{NONE, NodeId, Registry};
use crate::model::Problem;
use crate::util::{Memory, OutOfMemory};

/// A state dominates itself, whatever the problem says.
#[inline(always)]
fn dominates<P: Problem>(problem: &P, a: &P::State, b: &P::State) -> bool {
    problem.dominates(a, b) || a == b
}

#[inline(always)]
fn have_same_key<P: Problem>(problem: &P, a: &P::State, b: &P::State) -> bool {
    problem.state_key(a) == problem.state_key(b)
}

/// Whether `a` can stand in for `b`, in a problem whose states have keys.
#[inline(always)]
pub fn covers<P: Problem>(problem: &P, a: &P::State, b: &P::State) -> bool {
    have_same_key(problem, a, b) && dominates(problem, a, b)
}

impl<P: Problem> Registry<P> {
    /// The place of the state's Pareto set, unless a node in it dominates the state.
    #[inline(always)]
    pub(super) fn place_if_not_dominated(
        &mut self,
        tag: Tag,
        state: &P::State,
        g: P::Cost,
        problem: &P,
        memory: &mut Memory,
    ) -> Result<Option<Spot>, OutOfMemory> {
        let nodes = &self.nodes;
        let is_match = |id| have_same_key(problem, &nodes[id as usize].state, state);
        let place = self.index.look_up(tag, is_match, memory)?;
        let mut id = place.known.unwrap_or(NONE);
        while id != NONE {
            if self.is_as_cheap(id, g) && dominates(problem, &self.node(id).state, state) {
                return Ok(None);
            }
            id = self.next_of_key[id as usize];
        }
        self.next_of_key.make_room(memory)?;
        Ok(Some(place))
    }

    /// Adds the newest node to the set at `place`, and supersedes those that it dominates.
    #[inline(always)]
    pub(super) fn join_pareto_set(&mut self, place: Spot, new: NodeId, problem: &P) {
        self.index.set(place, new);
        self.next_of_key.push(place.known.unwrap_or(NONE));
        let mut kept = new as usize;
        while let Some(id) = Some(self.next_of_key[kept]).filter(|&id| id != NONE) {
            let new = self.node(new);
            let old = self.node(id);
            if new.g <= old.g && dominates(problem, &new.state, &old.state) {
                self.next_of_key[kept] = self.next_of_key[id as usize];
                self.supersede(Some(id));
            } else {
                kept = id as usize;
            }
        }
    }
}
