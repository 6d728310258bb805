//! The paths that a search has to show: the incumbent and the partial path.
//!
//! Both are traced from a node back to the root. A new path mostly shares its beginning with the
//! one before, and only the rest is copied. That keeps a long run of improvements linear.

use crate::control::{Progress, Stats};
use crate::model::{Cost, Problem, is_gain};
use crate::paths::{PartialPath, Report, ReportOf, Solution, SolutionOf, Status};
use crate::util::{Memory, OutOfMemory, allocated_bytes};

/// A node, as its stamp, the action that leads to it (the root has none), and its state. No two
/// nodes have the same stamp, and a child's is above its parent's, but for [`UNSTAMPED`].
pub type Ancestor<'a, P> = (u64, Option<&'a <P as Problem>::Action>, &'a <P as Problem>::State);

/// The stamp of a node that is always copied anew. Its descendants have it too.
pub const UNSTAMPED: u64 = u64::MAX;

/// The nodes from a child's parent up to the root.
pub trait Ancestors<'a, P: Problem + 'a>: Iterator<Item = Ancestor<'a, P>> + Clone {}
impl<'a, P: Problem + 'a, I: Iterator<Item = Ancestor<'a, P>> + Clone> Ancestors<'a, P> for I {}

pub struct Findings<P: Problem> {
    /// Holds both paths, where the progress closure can see them.
    pub progress: Progress<ReportOf<P>>,
    /// A state must have an estimate below this to become the end of the partial path.
    pub nearest: P::Cost,
    /// The stamps of the nodes on the incumbent, and on the partial path.
    stamps: [Vec<u64>; 2],
    /// Whether the incumbent was traced here, and so is counted as memory.
    is_own: bool,
}

impl<P: Problem> Findings<P> {
    pub fn new(keeps_partial_path: bool) -> Self {
        // Nobody is meant to see this status.
        let (status, lower_bound, stats) = (Status::Unsolvable, P::Cost::LEAST, Stats::default());
        let blank = Report { status, solution: None, partial_path: None, lower_bound, stats };
        // A bound on a gain says nothing of how near a goal is.
        let is_kept = keeps_partial_path && !is_gain::<P::Cost>();
        let nearest = if is_kept { P::Cost::INFINITY } else { P::Cost::LEAST };
        Self { progress: Progress::new(blank), nearest, stamps: Default::default(), is_own: false }
    }

    /// For when the engine's stamps have come to mean other nodes.
    pub fn forget_stamps(&mut self) {
        self.stamps.iter_mut().for_each(Vec::clear);
    }

    /// Makes the way to `goal` the incumbent. If there is no memory for that, the old one stands.
    pub fn trace_solution<'a>(
        &mut self,
        ancestors: impl Ancestors<'a, P>,
        (goal, action, cost): (P::State, P::Action, P::Cost),
        (problem, memory): (&'a P, &mut Memory),
    ) -> Result<(), OutOfMemory> {
        let (stamps, incumbent) = (&mut self.stamps[0], &mut self.progress.so_far.solution);
        let (kept, added) = compare::<P>(stamps, ancestors.clone());
        let mut fresh = Solution { actions: Vec::new(), states: Vec::new(), cost };
        let solution = incumbent.as_mut().filter(|_| self.is_own).unwrap_or(&mut fresh);

        let new_states = ancestors.clone().take(added).map(|(.., state)| state);
        let bytes = heap_bytes(problem, new_states.clone()) + heap_bytes(problem, [&goal]);
        let room = (memory.reserve_total(stamps, kept + added))
            .and_then(|()| memory.reserve_total(&mut solution.actions, kept + added))
            .and_then(|()| memory.reserve_total(&mut solution.states, kept + added + 1))
            .and_then(|()| memory.claim(bytes));
        if room.is_err() {
            free(fresh, (problem, memory));
            return room;
        }

        memory.release(heap_bytes(problem, &solution.states[kept..]));
        replace_tail(&mut solution.states, kept, new_states.cloned());
        solution.states.push(goal);
        copy_steps::<P>((stamps, &mut solution.actions), kept, ancestors.take(added), action);
        solution.cost = cost;
        if !std::mem::replace(&mut self.is_own, true) {
            *incumbent = Some(fresh);
        }
        Ok(())
    }

    /// Makes a solution that was found elsewhere the incumbent.
    pub fn replace_solution(&mut self, solution: SolutionOf<P>, counting: (&P, &mut Memory)) {
        self.stamps[0].clear();
        let old = self.progress.so_far.solution.replace(solution);
        if let Some(old) = old.filter(|_| std::mem::take(&mut self.is_own)) {
            free(old, counting);
        }
    }

    /// Makes the way to `end` the partial path. If there is no memory for that, the old one stands.
    #[cold]
    #[inline(never)]
    pub fn trace_partial_path<'a, A: Ancestors<'a, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        (end, action, cost, estimate): (P::State, P::Action, P::Cost, P::Cost),
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory>
    where
        P: 'a,
    {
        let (stamps, path) = (&mut self.stamps[1], &mut self.progress.so_far.partial_path);
        let (ancestors, mut fresh) = (ancestors(), Vec::new());
        let (kept, added) = compare::<P>(stamps, ancestors.clone());
        let actions = path.as_mut().map_or(&mut fresh, |path| &mut path.actions);
        memory.reserve_total(stamps, kept + added)?;
        memory.reserve_total(actions, kept + added)?;

        let mut actions = std::mem::take(actions);
        copy_steps::<P>((stamps, &mut actions), kept, ancestors.take(added), action);
        *path = Some(Box::new(PartialPath { actions, end, cost, estimate }));
        self.nearest = estimate;
        Ok(())
    }

    pub fn forget_partial_path(&mut self, memory: &mut Memory) {
        self.stamps[1].clear();
        self.progress
            .so_far
            .partial_path
            .take()
            .into_iter()
            .for_each(|path| memory.free(path.actions));
    }

    /// Takes over a helper thread's partial path if that is better, and gives its solution.
    pub fn absorb(&mut self, helper: Self) -> Option<SolutionOf<P>> {
        let Report { solution, partial_path, .. } = helper.progress.so_far;
        if let Some(path) = partial_path.filter(|path| path.estimate < self.nearest) {
            self.stamps[1].clear();
            (self.nearest, self.progress.so_far.partial_path) = (path.estimate, Some(path));
        }
        solution
    }
}

/// How many of `ancestors` the path with these `stamps` has, and how many it lacks.
fn compare<'a, P: Problem + 'a>(stamps: &[u64], new: impl Ancestors<'a, P>) -> (usize, usize) {
    let mut added = 0;
    for (stamp, ..) in new {
        match stamps.binary_search(&stamp) {
            Ok(depth) if stamp != UNSTAMPED => return (depth + 1, added),
            _ => added += 1,
        }
    }
    (0, added)
}

fn copy_steps<'a, P: Problem + 'a>(
    (stamps, actions): (&mut Vec<u64>, &mut Vec<P::Action>),
    kept: usize,
    new: impl Ancestors<'a, P>,
    last: P::Action,
) {
    replace_tail(stamps, kept, new.clone().map(|(stamp, ..)| stamp));
    replace_tail(actions, kept.saturating_sub(1), new.filter_map(|(_, action, _)| action.cloned()));
    actions.push(last);
}

fn replace_tail<T>(items: &mut Vec<T>, kept: usize, last_first: impl Iterator<Item = T>) {
    items.truncate(kept);
    last_first.for_each(|item| items.push(item));
    items[kept..].reverse();
}

fn free<P: Problem>(solution: SolutionOf<P>, (problem, memory): (&P, &mut Memory)) {
    memory.release(heap_bytes(problem, &solution.states));
    memory.free(solution.states);
    memory.free(solution.actions);
}

fn heap_bytes<'a, P: Problem>(problem: &'a P, of: impl IntoIterator<Item = &'a P::State>) -> usize {
    of.into_iter().map(|state| allocated_bytes(problem.heap_bytes(state))).sum()
}
