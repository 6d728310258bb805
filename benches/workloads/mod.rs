//! The work that the benchmarks time: each on a state type of its own, as a user would write it,
//! once for this crate and once for a peer. Each benchmark uses a part of it.
#![allow(dead_code)]

pub mod connect_four;
pub mod grid;
pub mod small;
pub mod tiles;
