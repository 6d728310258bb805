//! The engines that find a cheapest path through a [`Problem`](crate::Problem).
//!
//! Each engine's file has its own main loop, which decides only what to expand next. A family's
//! folder has what its engines share, and [`parts`] what several families do. As in the literature,
//! `g` is the cost from the start to a node, `h` is the estimate of the rest, and `f` is their sum.

mod beam;
mod best_first;
mod depth_first;
mod distance_table;
mod parts;
mod report;

pub use beam::Beam;
pub(crate) use best_first::PathObserver;
pub use best_first::{AllSolutions, Bidirectional, Dijkstra, Distances, LeastCost};
#[cfg(feature = "mpi")]
pub use depth_first::Cluster;
pub use depth_first::{DepthFirst, IdaStar};
pub use distance_table::DistanceTable;
pub(crate) use parts::Child;
pub use parts::Fate;
pub use report::{PartialPath, Report, Solution, Status};
