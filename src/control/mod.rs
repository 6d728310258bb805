//! Limits, counting, progress and errors: written once, and shared by every engine.

mod error;
mod limits;
mod memory;
mod meter;
mod pace;
mod progress;
mod stats;
mod stride;
mod team;

pub use error::Error;
pub use limits::{CancelToken, Limits, StopReason};
pub(crate) use memory::{Memory, allocated_bytes};
pub(crate) use meter::{Halt, Meter};
pub(crate) use progress::Listener;
pub use progress::Progress;
pub use stats::Stats;
pub(crate) use stride::Stride;
pub(crate) use team::{thread_count, work_together};
