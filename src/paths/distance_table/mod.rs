//! Distances at one byte a state: a pattern database for any puzzle.

mod file;
mod sweep;
mod table;

pub use table::DistanceTable;
