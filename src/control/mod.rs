//! Limits, counting, progress, threads and errors: written once, and shared by every engine.

mod alarm;
mod budget;
mod clock;
mod error;
mod limits;
mod meter;
mod progress;
mod schedule;
mod signal;

mod stats;
mod threads;

pub use error::Error;
pub(crate) use error::require;
pub use limits::{CancelToken, Limits, StopReason};
pub(crate) use meter::{Halt, Meter};
pub use progress::Progress;
pub(crate) use progress::{Listener, OnPoll};
pub(crate) use schedule::Schedule;
pub use stats::Stats;
#[cfg(feature = "mpi")]
pub(crate) use threads::precedence;
pub(crate) use threads::{Helpers, Threads};
