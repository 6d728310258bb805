//! `--cluster`: every rank searches, and rank 0 alone reads the input and prints.

use std::cell::RefCell;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;
use serde::de::DeserializeOwned;
use spielbaum::Cluster;

use super::cli::Fallible;

thread_local!(pub static CLUSTER: RefCell<Option<Cluster>> = const { RefCell::new(None) });
static IS_SILENT: AtomicBool = AtomicBool::new(false);

/// What can be sent to another rank.
pub trait Sent: Serialize + DeserializeOwned {}
impl<T: Serialize + DeserializeOwned> Sent for T {}

pub fn join() -> Fallible {
    let cluster = Cluster::join()?;
    IS_SILENT.store(cluster.rank() > 0, Relaxed);
    CLUSTER.set(Some(cluster));
    Ok(())
}

/// An `error` goes to the ranks that are waiting for this one, and so is printed by rank 0.
pub fn leave(error: Option<impl Display>) {
    if let Some((cluster, error)) = CLUSTER.take().zip(error) {
        cluster.leave(error);
    }
}

pub fn is_silent() -> bool {
    IS_SILENT.load(Relaxed)
}

/// What `value` gives on rank 0.
pub fn shared<T: Sent>(value: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    CLUSTER.with_borrow_mut(|cluster| match cluster {
        Some(cluster) => Ok(cluster.broadcast(|| value().map_err(|error| error.to_string()))??),
        None => value(),
    })
}

/// `solve_with` of a depth-first engine, on the cluster if one was joined.
#[macro_export]
macro_rules! solve_anywhere {
    ($engine:expr, $($argument:expr),*) => {
        $crate::common::cluster::CLUSTER.with_borrow_mut(|cluster| match cluster {
            Some(cluster) => $engine.solve_on_with(cluster, $($argument),*),
            None => $engine.solve_with($($argument),*),
        })
    };
}
