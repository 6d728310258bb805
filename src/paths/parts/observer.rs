//! How a best-first search is watched. The usual observer is `()`, which compiles to nothing, so a
//! recorded search is the very same code as any other.

use crate::model::{Heuristic, Problem};

/// What became of a node in a least-cost search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fate {
    /// It was still waiting to be expanded when the search ended.
    Live,
    /// It was expanded; the number is its place in the order of expansion, from 1.
    Expanded(u64),
    /// Its state, or one that dominates it, was also reached at no higher cost; or it was not
    /// reopened.
    Duplicate,
    /// It could not beat the best solution, or lay above the ceiling.
    Bounded,
    /// Its estimate was infinite, or its total overflowed.
    DeadEnd,
    /// It is a goal.
    Goal,
}

/// Nodes are known by their ids in the registry; the root is 0.
pub trait PathObserver<P: Problem> {
    fn is_watching(&self) -> bool {
        false
    }

    /// A child of `parent` was made, with this `g`. It has an id if it is open, and else a fate.
    fn generated(
        &mut self,
        _parent: u32,
        _child: (&P::Action, &P::State, P::Cost),
        _outcome: Result<u32, Fate>,
        _heuristic: &impl Heuristic<P::State, P::Cost>,
    ) {
    }

    /// An open node came up, and was expanded or dropped.
    fn closed(&mut self, _id: u32, _fate: Fate) {}
}

impl<P: Problem> PathObserver<P> for () {}
