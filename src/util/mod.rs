//! Helpers that know nothing of searching.

pub(crate) mod file;
mod heap_size;
mod memory;
pub(crate) mod platform;
mod random;
pub(crate) mod stack;
mod system_memory;
pub(crate) mod text;

pub(crate) use heap_size::{allocated_bytes, estimated_heap_bytes};
pub(crate) use memory::{Memory, OutOfMemory};
pub use random::SeededRng;
