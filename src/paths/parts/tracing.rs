//! Path tracing: copies the way to a node out of an engine, as the incumbent or the partial path.
//!
//! A new path mostly shares its beginning with the one before, and only the rest is copied. That
//! keeps a long run of improvements on a long path linear.

use crate::model::Problem;
use crate::paths::{PartialPath, Solution};
use crate::util::{Memory, OutOfMemory, allocated_bytes};

pub(crate) type SolutionOf<P> =
    Solution<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;
pub(crate) type PartialPathOf<P> =
    PartialPath<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;

/// A state, the action that leads to it, and its `g`.
pub(crate) type Child<'a, P> =
    (&'a <P as Problem>::State, &'a <P as Problem>::Action, <P as Problem>::Cost);

/// A node, as its stamp, the action that leads to it (the root has none), and its state. No two
/// nodes have the same stamp, and a child's is above its parent's, but for [`UNSTAMPED`].
pub(crate) type Ancestor<'a, P> =
    (u64, Option<&'a <P as Problem>::Action>, &'a <P as Problem>::State);

/// The stamp of a node that is always copied anew, and so has all its descendants.
pub(crate) const UNSTAMPED: u64 = u64::MAX;

/// The nodes from a child's parent up to the root.
pub(crate) trait Ancestors<'a, P: Problem + 'a>:
    Iterator<Item = Ancestor<'a, P>> + Clone
{
}
impl<'a, P: Problem + 'a, I: Iterator<Item = Ancestor<'a, P>> + Clone> Ancestors<'a, P> for I {}

/// Which of an engine's nodes a copied path leads through.
#[derive(Default)]
pub(crate) struct Trace {
    stamps: Vec<u64>,
    /// Whether the path was copied here, and so is counted as memory.
    is_own: bool,
}

impl Trace {
    /// For when the stamps have come to mean other nodes.
    pub(crate) fn forget(&mut self) {
        self.stamps.clear();
    }

    /// How many of `stamps` the last path has, and how many it lacks.
    fn compare(&self, stamps: impl Iterator<Item = u64>) -> (usize, usize) {
        let mut added = 0;
        for stamp in stamps {
            if stamp != UNSTAMPED
                && let Ok(depth) = self.stamps.binary_search(&stamp)
            {
                return (depth + 1, added);
            }
            added += 1;
        }
        (0, added)
    }

    /// Makes `incumbent` the way to `goal`. If there is no memory for that, the old one stands.
    pub(crate) fn copy_solution<'a, P: Problem + 'a>(
        &mut self,
        incumbent: &mut Option<SolutionOf<P>>,
        (ancestors, (goal, action, cost)): (impl Ancestors<'a, P>, Child<'_, P>),
        (problem, memory): (&P, &mut Memory),
    ) -> Result<(), OutOfMemory> {
        let (kept, added) = self.compare(ancestors.clone().map(|(stamp, ..)| stamp));
        let new = ancestors.take(added);
        let mut fresh = Solution { actions: Vec::new(), states: Vec::new(), cost };
        let solution = incumbent.as_mut().filter(|_| self.is_own).unwrap_or(&mut fresh);

        let new_states = new.clone().map(|(.., state)| state);
        let bytes = heap_bytes(problem, new_states.clone()) + heap_bytes(problem, [goal]);
        let room = (memory.reserve_total(&mut self.stamps, kept + added))
            .and_then(|()| memory.reserve_total(&mut solution.actions, kept + added))
            .and_then(|()| memory.reserve_total(&mut solution.states, kept + added + 1))
            .and_then(|()| memory.claim(bytes));
        if room.is_err() {
            memory.free(fresh.actions);
            memory.free(fresh.states);
            return room;
        }

        memory.release(heap_bytes(problem, &solution.states[kept..]));
        replace_tail(&mut solution.states, kept, new_states.cloned());
        solution.states.push(goal.clone());
        self.copy_actions::<P>(&mut solution.actions, kept, new, action);
        solution.cost = cost;
        if !std::mem::replace(&mut self.is_own, true) {
            *incumbent = Some(fresh);
        }
        Ok(())
    }

    /// Makes `incumbent` a solution that was found elsewhere.
    pub(crate) fn replace_solution<P: Problem>(
        &mut self,
        incumbent: &mut Option<SolutionOf<P>>,
        solution: SolutionOf<P>,
        (problem, memory): (&P, &mut Memory),
    ) {
        self.forget();
        if let Some(old) = incumbent.replace(solution).filter(|_| std::mem::take(&mut self.is_own))
        {
            memory.release(heap_bytes(problem, &old.states));
            memory.free(old.states);
            memory.free(old.actions);
        }
    }

    /// Makes `path` the way to `end`. If there is no memory for that, the
    /// old one stands.
    pub(crate) fn copy_partial_path<'a, P: Problem + 'a>(
        &mut self,
        path: &mut Option<Box<PartialPathOf<P>>>,
        (ancestors, (end, action, cost), estimate): (impl Ancestors<'a, P>, Child<'_, P>, P::Cost),
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        let (kept, added) = self.compare(ancestors.clone().map(|(stamp, ..)| stamp));
        let mut fresh = Vec::new();
        let actions = path.as_mut().map_or(&mut fresh, |path| &mut path.actions);
        memory.reserve_total(&mut self.stamps, kept + added)?;
        memory.reserve_total(actions, kept + added)?;

        let mut actions = std::mem::take(actions);
        self.copy_actions::<P>(&mut actions, kept, ancestors.take(added), action);
        *path = Some(Box::new(PartialPath { actions, end: end.clone(), cost, estimate }));
        Ok(())
    }

    fn copy_actions<'a, P: Problem + 'a>(
        &mut self,
        actions: &mut Vec<P::Action>,
        kept: usize,
        new: impl Ancestors<'a, P>,
        last: &P::Action,
    ) {
        replace_tail(&mut self.stamps, kept, new.clone().map(|(stamp, ..)| stamp));
        replace_tail(actions, kept.saturating_sub(1), new.filter_map(|node| node.1.cloned()));
        actions.push(last.clone());
    }
}

fn replace_tail<T>(items: &mut Vec<T>, kept: usize, last_first: impl Iterator<Item = T>) {
    items.truncate(kept);
    last_first.for_each(|item| items.push(item));
    items[kept..].reverse();
}

fn heap_bytes<'a, P: Problem + 'a>(
    problem: &P,
    states: impl IntoIterator<Item = &'a P::State>,
) -> usize {
    states.into_iter().map(|state| allocated_bytes(problem.heap_bytes(state))).sum()
}
