//! The order of expansion: lowest priority first, then lowest `h`, then newest.
//!
//! The ties matter: among equal priorities they lead straight down to the goal.

use std::cmp::Ordering;

use super::registry::NodeId;
use crate::model::{Cost, is_nearer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpenNode<C> {
    pub priority: C,
    pub h: C,
    pub id: NodeId,
}

impl<C: Cost> OpenNode<C> {
    #[inline(always)]
    pub fn precedes(&self, other: &Self) -> bool {
        // Not short-circuit: these branches could not be predicted.
        let wins_tie = is_nearer(self.h, other.h) | ((self.h == other.h) & (self.id > other.id));
        (self.priority < other.priority) | ((self.priority == other.priority) & wins_tie)
    }
}

impl<C: Cost> Eq for OpenNode<C> {}

/// The greater goes first, as in a `BinaryHeap`.
impl<C: Cost> Ord for OpenNode<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.precedes(other).cmp(&other.precedes(self))
    }
}

impl<C: Cost> PartialOrd for OpenNode<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn lt(&self, other: &Self) -> bool {
        other.precedes(self)
    }

    fn le(&self, other: &Self) -> bool {
        !self.precedes(other)
    }
}
