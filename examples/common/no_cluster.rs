//! What takes the place of `cluster.rs` without the feature `mpi`.

use std::fmt::Display;

use super::cli::Fallible;

pub trait Sent {}
impl<T> Sent for T {}

pub fn join() -> Fallible {
    Err("--cluster needs an example that was built with --features mpi".into())
}

pub fn leave(_: Option<impl Display>) {}

pub fn is_silent() -> bool {
    false
}

pub fn shared<T>(value: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    value()
}

/// `solve_with`.
#[macro_export]
macro_rules! solve_anywhere {
    ($engine:expr, $($argument:expr),*) => {
        $engine.solve_with($($argument),*)
    };
}
