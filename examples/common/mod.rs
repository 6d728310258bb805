//! What the examples' command lines share. Each example uses a part of it.
#![allow(dead_code)]

pub mod cli;
#[cfg_attr(not(feature = "mpi"), path = "no_cluster.rs")]
pub mod cluster;
pub mod input;
pub mod optimise;
pub mod picture;
pub mod play;
