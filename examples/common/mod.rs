//! What the examples' command lines share. Each example uses a part of it.
#![allow(dead_code)]

pub mod cli;
pub mod input;
pub mod optimise;
pub mod picture;
pub mod play;
