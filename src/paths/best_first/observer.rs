//! How a best-first search is watched. The usual observer is `()`, which compiles to nothing, so a
//! recorded search is the very same code as any other.

use crate::model::{Heuristic, Problem};
use crate::paths::parts::{Child, Fate};

/// Nodes are known by their ids in the registry; the root is 0.
pub trait PathObserver<P: Problem> {
    fn is_watching(&self) -> bool {
        false
    }

    /// A child of `parent`  was made. It has an id if it is open, and else a fate.
    fn generated(
        &mut self,
        _parent: u32,
        _child: &Child<P>,
        _outcome: Result<u32, Fate>,
        _heuristic: &impl Heuristic<P::State, P::Cost>,
    ) {
    }

    /// An open node came up, and was expanded or dropped.
    fn closed(&mut self, _id: u32, _fate: Fate) {}
}

impl<P: Problem> PathObserver<P> for () {}
