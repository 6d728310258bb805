//! The open list of a best-first search, which keeps the order of [`OpenNode`].
//!
//! One binary heap would give this order, but takes a third of a search's time. So small whole
//! numbers go into [`Buckets`], other nodes wait unsorted in a [`RadixHeap`] until their turn is
//! near, and the binary heap is left with the few that are made just before they are due. The order
//! is the same wherever a node lies.
//!
//! Without the buckets the 15-puzzle takes twice as long. Grid maps take two fifths longer without
//! the radix heap, and a sixth longer without the `run`.

mod buckets;
mod radix_heap;

use std::collections::BinaryHeap;

use self::buckets::Buckets;
use self::radix_heap::RadixHeap;
use crate::control::{Halt, Meter};
use crate::model::Cost;
use crate::paths::parts::{NodeId, OpenNode, lesser};
use crate::util::{Memory, OutOfMemory};

/// Until a search has made this many nodes, the other queues cost more to set up than they save.
const NODES_IN_HEAP_ALONE: NodeId = 256;

pub struct OpenList<C> {
    /// Sorted, the first last. It takes the radix heap's bin whose turn has come, and each node
    /// that goes before all of that, as in a run of ties that leads straight down.
    run: Vec<OpenNode<C>>,
    heap: BinaryHeap<OpenNode<C>>,
    buckets: Buckets<C>,
    radix_heap: RadixHeap<C>,
    /// Taken out of the radix heap, and not yet put in their places.
    in_transit: Vec<OpenNode<C>>,
}

#[derive(Clone, Copy)]
enum Source {
    Run,
    Heap,
    Buckets,
}

impl<C: Cost> OpenList<C> {
    pub const fn new() -> Self {
        Self {
            run: Vec::new(),
            heap: BinaryHeap::new(),
            buckets: Buckets::new(),
            radix_heap: RadixHeap::new(),
            in_transit: Vec::new(),
        }
    }

    /// Empties it. Only the buffers of a small search are kept, up to `max_bytes`, and it gives
    /// their bytes.
    pub fn clear(&mut self, max_bytes: usize) -> usize {
        let bytes = (self.run.capacity() + self.heap.capacity()) * size_of::<OpenNode<C>>();
        if bytes > max_bytes.min(16 << 10)
            || self.has_many_ties()
            || self.radix_heap.has_been_used()
        {
            *self = Self::new();
            return 0;
        }
        self.run.clear();
        self.heap.clear();
        bytes
    }

    /// Whether the priorities are small whole numbers. Once true, it stays so.
    pub fn has_many_ties(&self) -> bool {
        self.buckets.has_been_used()
    }

    /// Ids must come in rising order.
    #[inline(always)]
    pub fn push(&mut self, entry: OpenNode<C>, memory: &mut Memory) -> Result<(), OutOfMemory> {
        match Buckets::key_of(&entry) {
            _ if entry.id < NODES_IN_HEAP_ALONE => self.queue(entry, memory),
            Some(key) => self.buckets.push(key, entry, memory),
            None => self.bin_or_queue(entry, memory),
        }
    }

    #[inline(always)]
    fn bin_or_queue(&mut self, entry: OpenNode<C>, memory: &mut Memory) -> Result<(), OutOfMemory> {
        match self.radix_heap.waiting_key(entry.priority) {
            Some(key) => self.radix_heap.push(key, entry, memory),
            None => self.queue(entry, memory),
        }
    }

    #[inline(always)]
    fn queue(&mut self, entry: OpenNode<C>, memory: &mut Memory) -> Result<(), OutOfMemory> {
        if self.run.last().is_none_or(|first| entry.precedes(first)) {
            return memory.push(&mut self.run, entry);
        }
        memory.reserve(&mut self.heap, 1)?;
        self.heap.push(entry);
        Ok(())
    }

    /// Takes the first node, unless its priority is above `max`. After a halt, nothing may be
    /// pushed until a call of this has succeeded.
    #[inline(always)]
    pub fn pop(
        &mut self,
        max: Option<C>,
        is_stale: impl Fn(NodeId) -> bool + Copy,
        meter: &mut Meter,
    ) -> Result<Option<OpenNode<C>>, Halt> {
        loop {
            let first = self.first_sorted();
            let needed =
                first.map(|(entry, _)| entry.priority).into_iter().chain(max).reduce(lesser);
            let is_first = self.radix_heap.is_empty()
                || needed.is_some_and(|up_to| self.radix_heap.is_due(up_to));
            if !is_first || !self.in_transit.is_empty() {
                self.redistribute(is_stale, meter)?;
                continue;
            }
            let Some((entry, source)) =
                first.filter(|(entry, _)| max.is_none_or(|max| entry.priority <= max))
            else {
                return Ok(None);
            };
            match source {
                Source::Run => drop(self.run.pop()),
                Source::Heap => drop(self.heap.pop()),
                Source::Buckets => self.buckets.remove_first(entry, &mut meter.memory),
            }
            return Ok(Some(entry));
        }
    }

    #[inline(always)]
    fn first_sorted(&mut self) -> Option<(OpenNode<C>, Source)> {
        let mut first = self.run.last().map(|&entry| (entry, Source::Run));
        for (entry, source) in
            [(self.heap.peek().copied(), Source::Heap), (self.buckets.first(), Source::Buckets)]
        {
            if let Some(entry) = entry
                && first.is_none_or(|(other, _)| entry.precedes(&other))
            {
                first = Some((entry, source));
            }
        }
        first
    }

    /// Empties the radix heap's first bin. That can be millions of nodes, so limits hold meanwhile.
    #[inline(never)]
    fn redistribute(
        &mut self,
        is_stale: impl Fn(NodeId) -> bool + Copy,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        if self.in_transit.is_empty() {
            let is_sorted =
                self.radix_heap.take_first(&mut self.in_transit, is_stale, &mut meter.memory);
            if is_sorted && self.run.is_empty() {
                std::mem::swap(&mut self.run, &mut self.in_transit);
            }
        }
        while let Some(&entry) = self.in_transit.last() {
            self.bin_or_queue(entry, &mut meter.memory)?;
            self.in_transit.pop();
            if self.in_transit.len() % 1024 == 1023 {
                meter.step()?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::Limits;

    /// Pushes and pops at random around a rising priority, and holds each pop to a plain heap.
    fn keeps_the_order_of_a_heap<C: Cost>(spread: u32, cost: impl Fn(u32) -> C) {
        let limits = Limits::none();
        let mut random = fastrand::Rng::with_seed(spread.into());
        let mut open = OpenList::new();
        let mut heap = BinaryHeap::new();
        let mut meter = Meter::new(&limits);
        for id in 0..60_000 {
            let priority = cost(id / 40 + random.u32(..spread));
            let entry = OpenNode { priority, h: cost(random.u32(..300)), id };
            open.push(entry, &mut meter.memory).unwrap();
            heap.push(entry);
            if random.u8(..3) == 0 {
                assert_eq!(open.pop(None, |_| false, &mut meter).unwrap(), heap.pop());
            }
        }
        while let Some(entry) = open.pop(None, |_| false, &mut meter).unwrap() {
            assert_eq!(Some(entry), heap.pop());
        }
        assert!(heap.is_empty());
    }

    #[test]
    fn the_order_is_the_same_wherever_a_node_lies() {
        for spread in [2, 500, 1_000_000] {
            keeps_the_order_of_a_heap(spread, |number| number);
            keeps_the_order_of_a_heap(spread, |number| f64::from(number).sqrt());
            // Too close for a float to tell apart.
            keeps_the_order_of_a_heap(spread, |number| (1 << 62) + u64::from(number));
            keeps_the_order_of_a_heap(spread, |number| (1_u64 << 20) + u64::from(number % 2));
        }
    }
}
