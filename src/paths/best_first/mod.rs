//! The engines that keep every node, and always expand the most promising.

mod bidirectional;
mod dijkstra;
mod frontier;
mod goalless;
mod least_cost;
mod observer;
mod open_list;

pub use bidirectional::Bidirectional;
pub use dijkstra::{Dijkstra, Distances};
pub use least_cost::{AllSolutions, LeastCost};
pub use observer::PathObserver;
