//! The engines that find a cheapest path through a [`Problem`](crate::Problem).
//!
//! Each engine decides only what to expand next. What a child is worth is decided in `search`,
//! and what has been proved is kept in `ledger`, once for all of them.

mod beam;
mod chunks;
mod depth_first;
mod descent;
mod frontier;
mod ida_star;
mod index;
mod least_cost;
mod ledger;
mod lineage;
mod path;
mod pool;
mod report;
mod search;
mod store;
mod terms;

pub use beam::Beam;
pub use depth_first::DepthFirst;
pub use ida_star::IdaStar;
pub use least_cost::LeastCost;
pub use report::{PartialPath, Report, Solution, Status};

use crate::{Error, Problem};

type ReportOf<P> = Report<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;
type Solved<P> = Result<ReportOf<P>, Error>;

/// `Ord::min` for costs, which are never NaN by the time they are compared.
#[inline]
fn lesser<C: PartialOrd>(a: C, b: C) -> C {
    if b < a { b } else { a }
}
