//! The paths that a search has to show: the best solution so far, and the partial path.
//!
//! Both are traced from a node back to the root. A new path mostly shares its beginning with the
//! one before, and only the rest is copied. That keeps a long run of improvements linear.

use crate::control::{Progress, Stats};
use crate::model::{Cost, Problem, is_gain};
use crate::paths::report::{PartialPath, Report, ReportOf, Solution, SolutionOf, Status};
use crate::util::{Memory, OutOfMemory, allocated_bytes};

/// A node on the way from the root to a child.
pub struct Ancestor<'a, P: Problem> {
    /// No two nodes have the same, and a child's is above its parent's, but for [`UNSTAMPED`].
    pub stamp: u64,
    /// The root has none.
    pub action: Option<&'a P::Action>,
    pub state: &'a P::State,
}

/// The stamp of a node that is always copied anew. Its descendants have it too.
pub const UNSTAMPED: u64 = u64::MAX;

/// The nodes from a child's parent up to the root, or to one that the trail has already.
pub trait Ancestors<'a, P: Problem + 'a>: Iterator<Item = Ancestor<'a, P>> + Clone {}
impl<'a, P: Problem + 'a, I: Iterator<Item = Ancestor<'a, P>> + Clone> Ancestors<'a, P> for I {}

/// A child, the action that leads to it, and its cost from the start.
pub struct Successor<P: Problem> {
    pub g: P::Cost,
    pub state: P::State,
    pub action: P::Action,
}

#[derive(Clone, Copy)]
pub enum Trail {
    Solution,
    PartialPath,
}

pub struct Incumbent<P: Problem> {
    /// Holds both paths, where the progress closure can see them.
    pub progress: Progress<ReportOf<P>>,
    /// A state must have an estimate below this to become the end of the partial path.
    pub nearest: P::Cost,
    /// For each [`Trail`], the stamps of the nodes that it begins with.
    stamps: [Vec<u64>; 2],
    /// For each, whether it was traced here, and so is counted as memory.
    is_own: [bool; 2],
}

impl<P: Problem> Incumbent<P> {
    pub fn new(wants_partial_path: bool) -> Self {
        let blank = Report {
            // Nobody is meant to see this status.
            status: Status::Unsolvable,
            solution: None,
            partial_path: None,
            lower_bound: P::Cost::LEAST,
            stats: Stats::default(),
        };
        let mut incumbent = Self {
            progress: Progress::new(blank),
            nearest: P::Cost::LEAST,
            stamps: Default::default(),
            is_own: [false; 2],
        };
        if wants_partial_path {
            incumbent.want_partial_path();
        }
        incumbent
    }

    pub fn want_partial_path(&mut self) {
        // A bound on a gain says nothing of how near a goal is.
        if !is_gain::<P::Cost>() && self.progress.solution().is_none() {
            self.nearest = P::Cost::INFINITY;
        }
    }

    /// For when the engine's stamps have come to mean other nodes.
    pub fn forget_stamps(&mut self) {
        self.stamps.iter_mut().for_each(Vec::clear);
    }

    /// The state of the node with this `stamp`, if `trail` passes through it.
    pub fn state_on(&self, trail: Trail, stamp: u64) -> Option<&P::State> {
        let depth = self.stamps[trail as usize].binary_search(&stamp).ok()?;
        let found = &self.progress.so_far;
        let way = match trail {
            Trail::Solution => found.solution.as_ref()?,
            Trail::PartialPath => &found.partial_path.as_ref()?.way,
        };
        way.states.get(depth)
    }

    /// Makes the way to `goal` the incumbent. If there is no memory for that, the old one stands.
    pub fn trace_solution<'a>(
        &mut self,
        ancestors: impl Ancestors<'a, P>,
        goal: Successor<P>,
        problem: &'a P,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        let stamps = &mut self.stamps[0];
        let is_own = &mut self.is_own[0];
        match self.progress.so_far.solution.as_mut().filter(|_| *is_own) {
            Some(own) => retrace(own, Some(stamps), ancestors, goal, problem, memory)?,
            // Most searches find only one, and so need no stamps.
            None => self.progress.so_far.solution = Some(trace(ancestors, goal, problem, memory)?),
        }
        *is_own = true;
        Ok(())
    }

    /// Makes a solution that was found elsewhere the incumbent.
    pub fn replace_solution(&mut self, solution: SolutionOf<P>, problem: &P, memory: &mut Memory) {
        self.stamps[0].clear();
        let old = self.progress.so_far.solution.replace(solution);
        if let Some(old) = old.filter(|_| std::mem::take(&mut self.is_own[0])) {
            free(old, problem, memory);
        }
    }

    /// Makes the way to `end` the partial path. If there is no memory for that, the old one stands.
    #[cold]
    #[inline(never)]
    pub fn trace_partial_path<'a, A: Ancestors<'a, P>>(
        &mut self,
        ancestors: impl FnOnce() -> A,
        end: Successor<P>,
        estimate: P::Cost,
        problem: &'a P,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        let stamps = &mut self.stamps[1];
        let is_own = &mut self.is_own[1];
        match self.progress.so_far.partial_path.as_mut().filter(|_| *is_own) {
            Some(own) => {
                retrace(&mut own.way, Some(stamps), ancestors(), end, problem, memory)?;
                own.estimate = estimate;
            }
            None => {
                let way = trace(ancestors(), end, problem, memory)?;
                self.progress.so_far.partial_path = Some(Box::new(PartialPath { way, estimate }));
            }
        }
        *is_own = true;
        self.nearest = estimate;
        Ok(())
    }

    /// Takes over a helper thread's partial path if that is better, and gives its solution.
    pub fn absorb(&mut self, helper: Self) -> Option<SolutionOf<P>> {
        let Report { solution, partial_path, .. } = helper.progress.so_far;
        if let Some(path) = partial_path.filter(|path| path.estimate < self.nearest) {
            self.stamps[1].clear();
            self.is_own[1] = false;
            self.nearest = path.estimate;
            self.progress.so_far.partial_path = Some(path);
        }
        solution
    }
}

fn trace<'a, P: Problem>(
    ancestors: impl Ancestors<'a, P>,
    end: Successor<P>,
    problem: &'a P,
    memory: &mut Memory,
) -> Result<SolutionOf<P>, OutOfMemory> {
    let mut way = Solution { actions: Vec::new(), states: Vec::new(), cost: end.g };
    match retrace(&mut way, None, ancestors, end, problem, memory) {
        Ok(()) => Ok(way),
        Err(refusal) => {
            free(way, problem, memory);
            Err(refusal)
        }
    }
}

/// Makes `way` lead to `end`, and keeps as much of it as its `stamps` show to be the same.
fn retrace<'a, P: Problem>(
    way: &mut SolutionOf<P>,
    mut stamps: Option<&mut Vec<u64>>,
    ancestors: impl Ancestors<'a, P>,
    end: Successor<P>,
    problem: &'a P,
    memory: &mut Memory,
) -> Result<(), OutOfMemory> {
    let known = stamps.as_deref().map_or(&[][..], Vec::as_slice);
    let mut kept = 0;
    let mut added = 0;
    let mut bytes = heap_bytes(problem, [&end.state]);
    for Ancestor { stamp, state, .. } in ancestors.clone() {
        if let Some(depth) = known.binary_search(&stamp).ok().filter(|_| stamp != UNSTAMPED) {
            kept = depth + 1;
            break;
        }
        added += 1;
        bytes += heap_bytes(problem, [state]);
    }
    stamps.iter_mut().try_for_each(|stamps| memory.reserve_total(stamps, kept + added))?;
    memory.reserve_total(&mut way.actions, kept + added)?;
    memory.reserve_total(&mut way.states, kept + added + 1)?;
    memory.claim(bytes)?;
    memory.release(heap_bytes(problem, &way.states[kept..]));

    // The new nodes come last first.
    let kept_actions = kept.saturating_sub(1);
    way.states.truncate(kept);
    way.actions.truncate(kept_actions);
    way.states.push(end.state);
    way.actions.push(end.action);
    for Ancestor { action, state, .. } in ancestors.clone().take(added) {
        way.states.push(state.clone());
        way.actions.extend(action.cloned());
    }
    way.states[kept..].reverse();
    way.actions[kept_actions..].reverse();
    way.cost = end.g;
    if let Some(stamps) = stamps {
        stamps.truncate(kept);
        stamps.extend(ancestors.take(added).map(|node| node.stamp));
        stamps[kept..].reverse();
    }
    Ok(())
}

fn free<P: Problem>(way: SolutionOf<P>, problem: &P, memory: &mut Memory) {
    memory.release(heap_bytes(problem, &way.states));
    memory.free(way.states);
    memory.free(way.actions);
}

fn heap_bytes<'a, P: Problem>(problem: &'a P, of: impl IntoIterator<Item = &'a P::State>) -> usize {
    of.into_iter().map(|state| allocated_bytes(problem.heap_bytes(state))).sum()
}
