//! The live nodes of a least-cost search: lowest priority first, then lowest estimate, then newest.
//!
//! The ties matter: among equal priorities they lead straight down to the goal. Small whole
//! numbers go into buckets, which need four bytes a node and no sorting; the rest go into a heap.
//! The order is the same either way.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::store::NodeId;
use crate::Cost;
use crate::control::{Halt, Memory};

const BUCKET_PRIORITIES: usize = 1024;
const BUCKET_ESTIMATES: usize = 256;

/// Until a search has made this many nodes, setting up buckets would cost more than they save.
const NODES_BEFORE_BUCKETS: NodeId = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Live<C> {
    pub(super) priority: C,
    pub(super) estimate: C,
    pub(super) id: NodeId,
}

impl<C: Cost> Live<C> {
    #[inline(always)]
    fn precedes(&self, other: &Self) -> bool {
        // Not short-circuit: these branches could not be predicted.
        let wins_tie = (self.estimate < other.estimate)
            | ((self.estimate == other.estimate) & (self.id > other.id));
        (self.priority < other.priority) | ((self.priority == other.priority) & wins_tie)
    }
}

impl<C: Cost> Eq for Live<C> {}

/// The greater goes first, as in a `BinaryHeap`.
impl<C: Cost> Ord for Live<C> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.precedes(other).cmp(&other.precedes(self))
    }
}

impl<C: Cost> PartialOrd for Live<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        !self.precedes(other)
    }
}

pub(super) struct Frontier<C> {
    heap: BinaryHeap<Live<C>>,
    /// Nodes that came before all others when they were made, the first last. A run of ties that leads straight
    /// down goes through here, and is spared the way to the top of the heap and back.
    ahead: Vec<Live<C>>,
    buckets: Buckets<C>,
}

impl<C: Cost> Frontier<C> {
    pub(super) fn new() -> Self {
        let buckets = Buckets { levels: Vec::new(), count: 0, lowest: (0, 0) };
        Self { heap: BinaryHeap::new(), ahead: Vec::new(), buckets }
    }

    /// Ids must come in rising order.
    #[inline(always)]
    pub(super) fn push(&mut self, live: Live<C>, memory: &mut Memory) -> Result<(), Halt> {
        match live.priority.to_index().zip(live.estimate.to_index()) {
            Some(key @ (..BUCKET_PRIORITIES, ..BUCKET_ESTIMATES))
                if live.id >= NODES_BEFORE_BUCKETS =>
            {
                self.buckets.push(key, live, memory)
            }
            _ if self.first_unbucketed().is_some_and(|first| live.precedes(first)) => {
                memory.push(&mut self.ahead, live)
            }
            _ => {
                memory.reserve(&mut self.heap, 1)?;
                self.heap.push(live);
                Ok(())
            }
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, memory: &mut Memory) -> Option<Live<C>> {
        match self.buckets.first() {
            Some(first) if self.first_unbucketed().is_none_or(|top| first.precedes(top)) => {
                self.buckets.remove_first(memory);
                Some(first)
            }
            _ if self.is_ahead_first() => self.ahead.pop(),
            _ => self.heap.pop(),
        }
    }

    #[inline(always)]
    fn is_ahead_first(&self) -> bool {
        self.ahead.last().is_some_and(|last| self.heap.peek().is_none_or(|top| last.precedes(top)))
    }

    #[inline(always)]
    fn first_unbucketed(&self) -> Option<&Live<C>> {
        if self.is_ahead_first() { self.ahead.last() } else { self.heap.peek() }
    }

    /// A node that will probably come up soon, and one somewhat later.
    #[inline(always)]
    pub(super) fn upcoming(&self) -> Option<[NodeId; 2]> {
        let (priority, estimate) = self.buckets.lowest;
        let bucket =
            self.buckets.levels.get(priority).and_then(|level| level.buckets.get(estimate));
        match (bucket.map(|bucket| bucket.ids.as_slice()), self.heap.as_slice()) {
            (Some([.., later, _, _, soon, _]), _) => Some([*soon, *later]),
            (_, [soon, later, ..]) if self.buckets.count == 0 => Some([soon.id, later.id]),
            _ => None,
        }
    }
}

struct Buckets<C> {
    levels: Vec<Level<C>>,
    count: usize,
    /// The priority and estimate below which every bucket is empty.
    lowest: (usize, usize),
}

/// The nodes of one priority.
struct Level<C> {
    buckets: Vec<Bucket<C>>,
    count: usize,
}

struct Bucket<C> {
    priority: C,
    estimate: C,
    ids: Vec<NodeId>,
}

impl<C: Cost> Buckets<C> {
    #[inline(always)]
    fn push(
        &mut self,
        key: (usize, usize),
        live: Live<C>,
        memory: &mut Memory,
    ) -> Result<(), Halt> {
        if self.levels.get(key.0).is_none_or(|level| key.1 >= level.buckets.len()) {
            self.extend_to(key, memory)?;
        }
        let level = &mut self.levels[key.0];
        let bucket = &mut level.buckets[key.1];
        memory.push(&mut bucket.ids, live.id)?;
        (bucket.priority, bucket.estimate) = (live.priority, live.estimate);
        level.count += 1;
        self.count += 1;
        self.lowest = self.lowest.min(key);
        Ok(())
    }

    #[cold]
    fn extend_to(
        &mut self,
        (priority, estimate): (usize, usize),
        memory: &mut Memory,
    ) -> Result<(), Halt> {
        while self.levels.len() <= priority {
            memory.push(&mut self.levels, Level { buckets: Vec::new(), count: 0 })?;
        }
        let buckets = &mut self.levels[priority].buckets;
        while buckets.len() <= estimate {
            memory
                .push(buckets, Bucket { priority: C::ZERO, estimate: C::ZERO, ids: Vec::new() })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn first(&mut self) -> Option<Live<C>> {
        if self.count == 0 {
            return None;
        }
        let (priority, estimate) = &mut self.lowest;
        while self.levels[*priority].count == 0 {
            (*priority, *estimate) = (*priority + 1, 0);
        }
        loop {
            let bucket = &self.levels[*priority].buckets[*estimate];
            if let Some(&id) = bucket.ids.last() {
                return Some(Live { priority: bucket.priority, estimate: bucket.estimate, id });
            }
            *estimate += 1;
        }
    }

    #[inline(always)]
    fn remove_first(&mut self, memory: &mut Memory) {
        let level = &mut self.levels[self.lowest.0];
        let ids = &mut level.buckets[self.lowest.1].ids;
        ids.pop();
        // A bucket is filled by the level before its own, and then seldom grows large again.
        if ids.is_empty() && ids.capacity() > 1024 {
            memory.free(std::mem::take(ids));
        }
        level.count -= 1;
        self.count -= 1;
    }
}
