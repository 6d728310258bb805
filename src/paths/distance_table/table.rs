use std::fmt;

use crate::control::{Progress, StopReason};
use crate::model::Cost;

/// The distance of every state of a problem, at one byte each, from
/// [`Dijkstra::tabulate`](crate::Dijkstra::tabulate).
///
/// The distances from the goal of a simpler puzzle, such as one that looks at only some pieces, are
/// a *pattern database*: a strong estimate for the real one. The example `rubik` shows how.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias = "pattern database", alias = "pruning table")]
pub struct DistanceTable {
    /// Those above `depth` may yet have had a shorter way.
    pub(super) distances: Vec<u8>,
    /// The first depth that is not finished; `INFINITY` once all are.
    pub(super) depth: u8,
    pub(super) stopped: Option<StopReason>,
}

impl DistanceTable {
    /// A lower bound on the distance of the state with this `index`, and so always a safe estimate.
    ///
    /// | It is | If |
    /// |---|---|
    /// | the distance | that is known |
    /// | 255, which is `INFINITY` | the state is proved unreachable |
    /// | the first unfinished depth | a limit [stopped](Self::stopped) the build before it got there |
    /// | 0 | `index` is outside the table |
    #[inline]
    #[must_use]
    pub fn get(&self, index: usize) -> u8 {
        self.distances.get(index).map_or(0, |&distance| distance.min(self.depth))
    }

    /// The limit that stopped the build, if one did.
    #[must_use]
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }

    pub(super) fn is_finished(&self) -> bool {
        self.depth == u8::INFINITY
    }
}

impl fmt::Debug for DistanceTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DistanceTable").field("len", &self.distances.len()))
            .field("stopped", &self.stopped)
            .finish_non_exhaustive()
    }
}

/// The states that are done are those that [`stats`](Self::stats) counts as expanded.
impl Progress<DistanceTable> {
    /// The distance of the states that are being expanded.
    #[must_use]
    pub fn depth(&self) -> u8 {
        self.so_far.depth
    }
}
