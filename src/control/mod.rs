//! Limits, counting, progress, threads and errors: written once, and shared by every engine.

mod clock;
mod error;
mod limits;
mod meter;
mod progress;
mod schedule;
mod signal;
mod stack;
mod stats;
mod threads;

pub use error::Error;
pub(crate) use error::require;
pub use limits::{CancelToken, Limits, StopReason};
pub(crate) use meter::{Halt, Meter};
pub use progress::Progress;
pub(crate) use progress::{Listener, OnPoll};
pub(crate) use schedule::Schedule;
pub(crate) use stack::{Recursion, StackGuard, size_of_result, stack_pointer, with_stack_room};
pub use stats::Stats;
pub(crate) use threads::Threads;
#[cfg(feature = "mpi")]
pub(crate) use threads::precedence;
