//! Nodes whose turn has not yet come, roughly sorted by priority: a radix heap.
//!
//! A priority's *key* is its bits as a float, which keep its order. Every shelved key is above the
//! *horizon*, and lies on the shelf for the first hex digit in which it differs from that. So near
//! nodes are spread finely, far ones coarsely, and a node moves only a few times in its life.

use super::Live;
use crate::Cost;
use crate::control::{Halt, Memory};

const DIGITS: usize = 16;

/// A shelf with no more nodes is sorted as it is, and not spread over finer ones first.
const FEW: usize = 32;

/// Sorting more nodes in one go could miss a deadline, so they are left to the heap.
const MOST_SORTED: usize = 1 << 13;

pub(super) struct Shelves<C> {
    /// By the place of the digit, the lowest first, and then by its value.
    shelves: Vec<Shelf<C>>,
    /// For each place, a bit for each shelf that is in use.
    in_use: [u16; DIGITS],
    /// A bit for each place that has a shelf in use.
    places_in_use: u16,
    horizon: u64,
}

struct Shelf<C> {
    nodes: Vec<Live<C>>,
    lowest_key: u64,
    highest_key: u64,
}

impl<C> Shelf<C> {
    const fn empty(nodes: Vec<Live<C>>) -> Self {
        Self { nodes, lowest_key: u64::MAX, highest_key: 0 }
    }
}

/// Costs that are no numbers are always due, and so all end up in the heap.
#[inline(always)]
fn key(priority: impl Cost) -> u64 {
    priority.to_f64().map_or(0, |priority| priority.abs().to_bits())
}

impl<C: Cost> Shelves<C> {
    pub(super) const fn new() -> Self {
        Self { shelves: Vec::new(), in_use: [0; DIGITS], places_in_use: 0, horizon: 0 }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.places_in_use == 0
    }

    /// Whether `priority` is within the horizon, and so goes before all that is shelved.
    #[inline(always)]
    pub(super) fn is_due(&self, priority: C) -> bool {
        key(priority) <= self.horizon
    }

    /// `live` must not be due.
    #[inline(always)]
    pub(super) fn push(&mut self, live: Live<C>, memory: &mut Memory) -> Result<(), Halt> {
        if self.shelves.is_empty() {
            self.put_up(memory)?;
        }
        let key = key(live.priority);
        let place = (key ^ self.horizon | 1).ilog2() as usize / 4;
        let digit = (key >> (4 * place) & 15) as usize;
        let shelf = &mut self.shelves[16 * place + digit];
        memory.push(&mut shelf.nodes, live)?;
        shelf.lowest_key = shelf.lowest_key.min(key);
        shelf.highest_key = shelf.highest_key.max(key);
        self.in_use[place] |= 1 << digit;
        self.places_in_use |= 1 << place;
        Ok(())
    }

    #[cold]
    fn put_up(&mut self, memory: &mut Memory) -> Result<(), Halt> {
        self.shelves = memory.allocate(16 * DIGITS)?;
        self.shelves.resize_with(16 * DIGITS, || Shelf::empty(Vec::new()));
        Ok(())
    }

    /// Moves the first shelf's nodes into the empty `taken`, and the horizon on so that at least one
    /// of them is due. If all are, they come sorted, the last last. There must be a shelf in use.
    pub(super) fn take_first(&mut self, taken: &mut Vec<Live<C>>, memory: &mut Memory) {
        let place = self.places_in_use.trailing_zeros() as usize;
        let digit = self.in_use[place].trailing_zeros() as usize;
        self.in_use[place] &= !(1 << digit);
        self.places_in_use &= !(u16::from(self.in_use[place] == 0) << place);

        // Buffers go round among the shelves, which must not all come to hold a large one.
        if taken.capacity() > MOST_SORTED {
            memory.free(std::mem::take(taken));
        }
        let empty = Shelf::empty(std::mem::take(taken));
        let shelf = std::mem::replace(&mut self.shelves[16 * place + digit], empty);
        *taken = shelf.nodes;
        self.horizon = if taken.len() <= FEW { shelf.highest_key } else { shelf.lowest_key };
        if self.horizon == shelf.highest_key && taken.len() <= MOST_SORTED {
            taken.sort_unstable_by(|a, b| b.cmp(a));
        }
    }
}
