//! The live nodes of a least-cost search: lowest priority first, then lowest estimate, then newest.
//!
//! The ties matter: among equal priorities they lead straight down to the goal. One heap would give
//! this order, but takes a third of a search's time. So small whole numbers go into [`Buckets`],
//! other nodes wait unsorted on [`Shelves`] until their turn is near, and the heap is left with the
//! few that are made just before they are due. The order is the same wherever a node lies.

mod buckets;
mod shelves;

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use self::buckets::Buckets;
use self::shelves::Shelves;
use super::store::NodeId;
use crate::Cost;
use crate::control::{Halt, Memory, Meter};

/// Until a search has made this many nodes, buckets and shelves cost more to set up than they save.
const NODES_IN_HEAP_ALONE: NodeId = 256;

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
    fn lt(&self, other: &Self) -> bool {
        other.precedes(self)
    }

    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        !self.precedes(other)
    }
}

pub(super) struct Frontier<C> {
    /// Sorted, the first last. It takes the shelf whose turn has come, and each node that goes
    /// before all of that, as in a run of ties that leads straight down.
    line: Vec<Live<C>>,
    heap: BinaryHeap<Live<C>>,
    buckets: Buckets<C>,
    shelves: Shelves<C>,
    /// Taken off a shelf, and not yet put in their places.
    in_transit: Vec<Live<C>>,
}

#[derive(Clone, Copy)]
enum Source {
    Line,
    Heap,
    Buckets,
}

impl<C: Cost> Frontier<C> {
    pub(super) const fn new() -> Self {
        Self {
            line: Vec::new(),
            heap: BinaryHeap::new(),
            buckets: Buckets::new(),
            shelves: Shelves::new(),
            in_transit: Vec::new(),
        }
    }

    /// Ids must come in rising order.
    #[inline(always)]
    pub(super) fn push(&mut self, live: Live<C>, memory: &mut Memory) -> Result<(), Halt> {
        match Buckets::key_of(&live) {
            _ if live.id < NODES_IN_HEAP_ALONE => self.queue(live, memory),
            Some(key) => self.buckets.push(key, live, memory),
            None => self.shelve_or_queue(live, memory),
        }
    }

    #[inline(always)]
    fn shelve_or_queue(&mut self, live: Live<C>, memory: &mut Memory) -> Result<(), Halt> {
        match self.shelves.is_due(live.priority) {
            true => self.queue(live, memory),
            false => self.shelves.push(live, memory),
        }
    }

    #[inline(always)]
    fn queue(&mut self, live: Live<C>, memory: &mut Memory) -> Result<(), Halt> {
        if self.line.last().is_none_or(|first| live.precedes(first)) {
            return memory.push(&mut self.line, live);
        }
        memory.reserve(&mut self.heap, 1)?;
        self.heap.push(live);
        Ok(())
    }

    /// After a halt, nothing may be pushed until a call of this has succeeded.
    #[inline(always)]
    pub(super) fn pop(&mut self, meter: &mut Meter<'_>) -> Result<Option<Live<C>>, Halt> {
        loop {
            let first = self.first_unshelved();
            let is_first = self.shelves.is_empty()
                || first.is_some_and(|(live, _)| self.shelves.is_due(live.priority));
            if !is_first || !self.in_transit.is_empty() {
                self.unshelve(meter)?;
                continue;
            }
            let Some((live, source)) = first else { return Ok(None) };
            match source {
                Source::Line => drop(self.line.pop()),
                Source::Heap => drop(self.heap.pop()),
                Source::Buckets => self.buckets.remove_first(&mut meter.memory),
            }
            return Ok(Some(live));
        }
    }

    #[inline(always)]
    fn first_unshelved(&mut self) -> Option<(Live<C>, Source)> {
        let mut first = self.line.last().map(|&live| (live, Source::Line));
        for (live, source) in
            [(self.heap.peek().copied(), Source::Heap), (self.buckets.first(), Source::Buckets)]
        {
            if let Some(live) = live
                && first.is_none_or(|(other, _)| live.precedes(&other))
            {
                first = Some((live, source));
            }
        }
        first
    }

    /// Clears the first shelf. That can be millions of nodes, so limits hold meanwhile.
    #[inline(never)]
    fn unshelve(&mut self, meter: &mut Meter<'_>) -> Result<(), Halt> {
        if self.in_transit.is_empty() {
            self.shelves.take_first(&mut self.in_transit, &mut meter.memory);
        }
        while let Some(&live) = self.in_transit.last() {
            self.shelve_or_queue(live, &mut meter.memory)?;
            self.in_transit.pop();
            if self.in_transit.len() % 1024 == 1023 {
                meter.long_step()?;
            }
        }
        Ok(())
    }

    /// A node that will probably come up soon, and one somewhat later.
    #[inline(always)]
    pub(super) fn upcoming(&self) -> Option<[NodeId; 2]> {
        match (self.buckets.upcoming(), self.line.as_slice()) {
            ([.., later, _, _, soon, _], _) => Some([*soon, *later]),
            (_, [.., later, _, _, soon, _]) => Some([soon.id, later.id]),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;

    /// Pushes and pops at random around a rising priority, and holds each pop to a plain heap.
    fn keeps_the_order_of_a_heap<C: Cost>(spread: u32, cost: impl Fn(u32) -> C) {
        let (limits, mut random) = (Limits::none(), fastrand::Rng::with_seed(spread.into()));
        let (mut frontier, mut heap, mut meter) =
            (Frontier::new(), BinaryHeap::new(), Meter::new(&limits));
        for id in 0..60_000 {
            let priority = cost(id / 40 + random.u32(..spread));
            let live = Live { priority, estimate: cost(random.u32(..300)), id };
            frontier.push(live, &mut meter.memory).unwrap();
            heap.push(live);
            if random.u8(..3) == 0 {
                assert_eq!(frontier.pop(&mut meter).unwrap(), heap.pop());
            }
        }
        while let Some(live) = frontier.pop(&mut meter).unwrap() {
            assert_eq!(Some(live), heap.pop());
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
