//! The work that the benchmarks time: each on a state type of its own, as a user would write it,
//! once for this crate and once for a peer. Each benchmark uses a part of it.
#![allow(dead_code)]

pub mod connect_four;
pub mod grid;
pub mod small;
pub mod tiles;

use std::sync::LazyLock;
use std::time::Duration;

use spielbaum::{CancelToken, Limits};

/// Limits that are never reached. Real programs set some, so every benchmark does.
pub static LIMITS: LazyLock<Limits> = LazyLock::new(|| {
    Limits::none()
        .with_time(Duration::from_secs(3600))
        .with_memory(usize::MAX / 2)
        .with_cancel(CancelToken::new())
});
