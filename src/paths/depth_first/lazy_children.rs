//! Depth-first branch-and-bound that builds a child only when its turn comes.

use std::cmp::Ordering::Equal;

use super::recursion::{Frame, Recursion, for_each_subtree};
use super::stack::StackNode;
use super::worker::Worker;
use crate::control::Halt;
use crate::model::{Cost, Heuristic, Problem, sum_at_least};
use crate::paths::parts::{Parent, Search};

/// An action, and the least that a solution through it costs.
struct Offer<Action, C> {
    f: C,
    action: Action,
}

pub fn lazy_branch_and_bound<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    worker: &mut Worker<P, H>,
) -> Result<(), Halt> {
    let mut offers = Vec::new();
    let end = for_each_subtree(search, worker, |search, recursion, top| {
        branch(search, recursion, &mut offers, &top.frame, top.frame.state, top.g, top.h)
    });
    search.meter.memory.free(offers);
    end
}

/// The algorithm: try the actions in the order of their bounds, until one cannot beat the
/// incumbent. `offers` has those still to try of every node above, each node's best last.
fn branch<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    recursion: &mut Recursion<P>,
    offers: &mut Vec<Offer<P::Action, P::Cost>>,
    node: &Frame<P>,
    state: &P::State,
    g: P::Cost,
    h: P::Cost,
) -> Result<(), Halt> {
    recursion.expand(search)?;
    let parent = Parent { state, g, h };
    let first = offers.len();
    list_offers(search, &parent, offers)?;
    while offers.len() > first
        && let Some(Offer { f, action }) = offers.pop()
        && !search.bounds.prunes(f)
    {
        if recursion.is_ending() {
            let f = if f > parent.f() { f } else { parent.f() };
            recursion.defer(search, node, StackNode::unbuilt(&parent, action, f))?;
            continue;
        }
        search.meter.step()?;
        let applied = search.problem().apply(state, &action);
        if let Some(child) = search.child(&parent, &action, &applied, Some(node.previous))?
            && let Some(open) = search.evaluate(&parent, &child, || recursion.ancestors(node))?
        {
            let below = node.below(&action, child.state);
            branch(search, recursion, offers, &below, child.state, child.g, open.h)?;
        }
    }
    offers.truncate(first);
    Ok(())
}

/// Adds the actions that may matter: the lowest bound last, and of equal ones the first.
#[inline(always)]
fn list_offers<P: Problem, H: Heuristic<P::State, P::Cost>>(
    search: &mut Search<P, H>,
    parent: &Parent<P>,
    offers: &mut Vec<Offer<P::Action, P::Cost>>,
) -> Result<(), Halt> {
    let first = offers.len();
    for action in search.problem().actions(parent.state) {
        let bound = search.action_bound(parent, &action)?.unwrap_or(P::Cost::LEAST);
        if !search.bounds.is_beyond_next_threshold(parent.g, bound) {
            let f = sum_at_least(parent.g, bound);
            // Taking it back spares a branch that could not be predicted.
            search.meter.memory.push(offers, Offer { f, action })?;
            offers.truncate(offers.len() - usize::from(search.bounds.is_beaten(f)));
        }
    }
    let own = &mut offers[first..];
    own.reverse();
    own.sort_by(|a, b| b.f.partial_cmp(&a.f).unwrap_or(Equal));
    // Code that sees a cancel may list too few actions.
    search.meter.step()
}
