//! The engines that keep only the path that they are on.
//!
//! | Part | Job |
//! |---|---|
//! | [`path`], [`stack`] | the way here with its cycle check, and the nodes still to visit |
//! | [`table`] | the transposition table |
//! | [`move_pruning`] | the automaton that skips redundant sequences of actions |
//! | [`work_sharing`], [`worker`], [`workers`] | a pass on any number of threads |
//! | [`recursion`] | searching small subtrees without the stack |

mod branch_and_bound;
#[cfg(feature = "mpi")]
mod cluster;
mod ida_star;
mod lazy_children;
mod move_pruning;
mod path;
mod recursion;
mod stack;
mod table;
mod thresholds;
mod work_sharing;
mod worker;
mod workers;

pub use branch_and_bound::DepthFirst;
#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use ida_star::IdaStar;
