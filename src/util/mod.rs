//! Containers and helpers that know nothing of searching.

mod chunked_vec;
mod hash_index;
mod memory;
pub(crate) mod platform;
mod random;
pub(crate) mod text;

pub(crate) use chunked_vec::ChunkedVec;
pub(crate) use hash_index::{HashIndex, Place, Tag};
pub(crate) use memory::{Memory, OutOfMemory, allocated_bytes};
pub(crate) use random::Random;
