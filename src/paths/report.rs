//! What a search of a problem returns.

mod solution;

use std::fmt;

pub use self::solution::{PartialPath, Solution};

use crate::control::{Progress, Stats, StopReason};
use crate::model::{Cost, Gain, Problem, is_gain};

pub(super) type SolutionOf<P> =
    Solution<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;
pub(super) type ReportOf<P> =
    Report<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;

/// How a search of a problem ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// There is a solution, and proof that none is cheaper.
    Optimal,
    /// There is a solution within the gap or weight that was asked for. A cheaper one may exist.
    WithinGap,
    /// There is proof that no solution exists.
    Unsolvable,
    /// There is proof that no solution lies at or below the ceiling. A dearer one may exist.
    AboveCeiling,
    /// A limit was reached first. There may be a solution, and the lower bound is true.
    Stopped(StopReason),
    /// There is a solution, but it costs less than a bound that the search had relied on. So the
    /// estimate is too high somewhere, nothing is proved, and the lower bound is [`Cost::LEAST`].
    /// [`check::heuristic`](crate::check::heuristic) finds the place.
    Overestimated,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optimal => f.pad("optimal"),
            Self::WithinGap => f.pad("within the gap"),
            Self::Unsolvable => f.pad("unsolvable"),
            Self::AboveCeiling => f.pad("above the ceiling"),
            Self::Stopped(reason) => f.pad(&format!("stopped ({reason})")),
            Self::Overestimated => f.pad("not proved, since the estimate is too high"),
        }
    }
}

/// What a search of a problem found and proved.
///
/// However it ended, `lower_bound() <= optimum <= solution().cost()`, provided that the heuristic
/// never estimates too high; where the search can see that it does, the status says so. Which of
/// several equally good solutions comes back may change between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(bound(
        serialize = "State: serde::Serialize, Action: serde::Serialize, C: Cost + serde::Serialize",
        deserialize = "State: serde::Deserialize<'de>, Action: serde::Deserialize<'de>, C: Cost + serde::Deserialize<'de>"
    ))
)]
pub struct Report<State, Action, C> {
    pub(super) status: Status,
    pub(super) solution: Option<Solution<State, Action, C>>,
    /// Boxed, so that a report is small whatever the size of a state.
    pub(super) partial_path: Option<Box<PartialPath<State, Action, C>>>,
    #[cfg_attr(
        feature = "serde",
        serde(with = "stored_bound", default = "stored_bound::infinity")
    )]
    pub(super) lower_bound: C,
    pub(super) stats: Stats,
}

impl<State, Action, C: Cost> Report<State, Action, C> {
    /// How the search ended.
    #[must_use]
    pub fn status(&self) -> Status {
        self.status
    }

    /// The best solution found. Only [`Status::Optimal`] says that it is the best there is.
    #[must_use]
    pub fn solution(&self) -> Option<&Solution<State, Action, C>> {
        self.solution.as_ref()
    }

    /// [`solution`](Self::solution), by value.
    #[must_use]
    pub fn into_solution(self) -> Option<Solution<State, Action, C>> {
        self.solution
    }

    /// For callers who must act now: the most promising path, if a limit stopped the search after
    /// its first step and before any solution. With
    /// [`with_nearest`](crate::LeastCost::with_nearest), also if there is no solution.
    #[must_use]
    pub fn partial_path(&self) -> Option<&PartialPath<State, Action, C>> {
        self.partial_path.as_deref()
    }

    /// No solution costs less than this. It is [`Cost::INFINITY`] if there is none.
    #[must_use]
    pub fn lower_bound(&self) -> C {
        self.lower_bound
    }

    /// The work that the search did.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// The status and what was proved, as in `stopped (out of time): cost 52, lower bound 48`.
impl<State, Action, C: Cost> fmt::Display for Report<State, Action, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { status, lower_bound, .. } = self;
        let (total, bound) =
            if is_gain::<C>() { ("value", "upper bound") } else { ("cost", "lower bound") };
        match (status, self.solution().map(Solution::cost)) {
            (Status::Optimal, Some(cost)) => write!(f, "{status}: {total} {cost:?}"),
            (_, Some(cost)) => write!(f, "{status}: {total} {cost:?}, {bound} {lower_bound:?}"),
            _ if *lower_bound < C::INFINITY => write!(f, "{status}: {bound} {lower_bound:?}"),
            _ => write!(f, "{status}"),
        }
    }
}

impl<State, Action, C: Cost> Progress<Report<State, Action, C>> {
    /// The best solution so far.
    #[must_use]
    pub fn solution(&self) -> Option<&Solution<State, Action, C>> {
        self.so_far.solution()
    }

    /// No solution costs less than this.
    #[must_use]
    pub fn lower_bound(&self) -> C {
        self.so_far.lower_bound()
    }
}

/// The same results, in the terms of a problem that maximises.
impl<State, Action, V: Copy> Report<State, Action, Gain<V>> {
    /// What the best solution found gains.
    #[must_use]
    pub fn value(&self) -> Option<V> {
        self.solution.as_ref().map(|solution| solution.cost.0)
    }

    /// No solution gains more than this.
    #[must_use]
    pub fn upper_bound(&self) -> V {
        self.lower_bound.0
    }
}

impl<State, Action, V: Copy> Progress<Report<State, Action, Gain<V>>> {
    /// What the best solution so far gains.
    #[must_use]
    pub fn value(&self) -> Option<V> {
        self.so_far.value()
    }

    /// No solution gains more than this.
    #[must_use]
    pub fn upper_bound(&self) -> V {
        self.so_far.upper_bound()
    }
}

/// An infinite bound is stored as none, since JSON has no infinity.
#[cfg(feature = "serde")]
mod stored_bound {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::model::Cost;

    /// For formats that leave none out, such as TOML.
    pub(super) fn infinity<C: Cost>() -> C {
        C::INFINITY
    }

    pub(super) fn serialize<S: Serializer, C: Cost + Serialize>(
        bound: &C,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        (*bound < C::INFINITY).then_some(bound).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>, C: Cost + Deserialize<'de>>(
        deserializer: D,
    ) -> Result<C, D::Error> {
        Ok(Option::deserialize(deserializer)?.unwrap_or(C::INFINITY))
    }
}
