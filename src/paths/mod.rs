//! The engines that find a cheapest path through a [`Problem`].
//!
//! Each engine's file has its own main loop, which decides only what to expand next. All else is
//! in [`parts`], once for all of them. As in the literature, `g` is the cost from the start to a
//! node, `h` is the estimate of the rest, and `f` is their sum.

mod beam;
mod bidirectional;
#[cfg(feature = "mpi")]
mod cluster;
mod depth_first;
mod dijkstra;
mod ida_star;
mod least_cost;
mod parts;
mod report;

pub use beam::Beam;
pub use bidirectional::Bidirectional;
#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use depth_first::DepthFirst;
pub use dijkstra::{Dijkstra, Distances};
pub use ida_star::IdaStar;
pub use least_cost::{AllSolutions, LeastCost};
pub use parts::Fate;
pub(crate) use parts::PathObserver;
pub use report::{PartialPath, Report, Solution, Status};

use crate::model::Problem;

type SolutionOf<P> = Solution<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;
type ReportOf<P> = Report<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;
