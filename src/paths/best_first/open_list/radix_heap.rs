//! A radix heap: nodes whose turn has not yet come, roughly sorted by priority.
//!
//! A priority's *key* is its bits as a float, which keep its order. Every key in here is above the
//! *horizon*, and lies in the bin for the first hex digit in which it differs from that. So near
//! nodes are spread finely, far ones coarsely, and a node moves only a few times in its life.

use crate::model::{Cost, is_gain};
use crate::paths::parts::{NodeId, OpenNode};
use crate::util::{Memory, OutOfMemory};

/// Sums that differ only by their rounding should have the same key.
const NOISY_BITS: usize = 20;
const DIGITS: usize = (64 - NOISY_BITS) / 4;

/// A bin with no more nodes is sorted as it is, and not spread over finer ones first.
const FEW: usize = 32;

/// Sorting more nodes in one go could miss a deadline, so they are left to the binary heap.
const MAX_SORTED: usize = 1 << 13;

pub struct RadixHeap<C> {
    /// By the place of the digit, the lowest first, and then by its value.
    bins: Vec<Bin<C>>,
    /// For each place, a bit for each bin that is in use.
    in_use: [u16; DIGITS],
    /// A bit for each place that has a bin in use.
    places_in_use: u16,
    horizon: u64,
}

struct Bin<C> {
    nodes: Vec<OpenNode<C>>,
    lowest_key: u64,
    highest_key: u64,
}

impl<C> Bin<C> {
    const fn empty(nodes: Vec<OpenNode<C>>) -> Self {
        Self { nodes, lowest_key: u64::MAX, highest_key: 0 }
    }
}

#[inline(always)]
fn key<C: Cost>(priority: C) -> Option<u64> {
    priority.to_f64().map(|priority| match is_gain::<C>() {
        true if priority < 0.0 => !priority.to_bits(),
        true => priority.to_bits() | 1 << 63,
        false => priority.abs().to_bits(),
    } >> NOISY_BITS)
}

impl<C: Cost> RadixHeap<C> {
    pub const fn new() -> Self {
        Self { bins: Vec::new(), in_use: [0; DIGITS], places_in_use: 0, horizon: 0 }
    }

    pub fn has_been_used(&self) -> bool {
        !self.bins.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.places_in_use == 0
    }

    /// Whether `priority` is within the horizon, and so goes before all that is in here.
    pub fn is_due(&self, priority: C) -> bool {
        key(priority).is_some_and(|key| key <= self.horizon)
    }

    /// The key of a priority that belongs in here. One that is no number has none.
    #[inline(always)]
    pub fn waiting_key(&self, priority: C) -> Option<u64> {
        key(priority).filter(|&key| key > self.horizon)
    }

    #[inline(always)]
    pub fn push(
        &mut self,
        key: u64,
        entry: OpenNode<C>,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if self.bins.is_empty() {
            self.allocate(memory)?;
        }
        let place = (key ^ self.horizon | 1).ilog2() as usize / 4;
        let digit = (key >> (4 * place) & 15) as usize;
        let bin = &mut self.bins[16 * place + digit];
        memory.push(&mut bin.nodes, entry)?;
        bin.lowest_key = bin.lowest_key.min(key);
        bin.highest_key = bin.highest_key.max(key);
        self.in_use[place] |= 1 << digit;
        self.places_in_use |= 1 << place;
        Ok(())
    }

    #[cold]
    fn allocate(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        self.bins = memory.allocate(16 * DIGITS)?;
        self.bins.resize_with(16 * DIGITS, || Bin::empty(Vec::new()));
        Ok(())
    }

    /// Moves the first bin's nodes into the empty `taken`, and the horizon on so that at least one
    /// of them is due. If all are, they come sorted, the first last, and it says so. Stale nodes
    /// are dropped. There must be a bin in use.
    pub fn take_first(
        &mut self,
        taken: &mut Vec<OpenNode<C>>,
        is_stale: impl Fn(NodeId) -> bool,
        memory: &mut Memory,
    ) -> bool {
        let place = self.places_in_use.trailing_zeros() as usize;
        let digit = self.in_use[place].trailing_zeros() as usize;
        self.in_use[place] &= !(1 << digit);
        self.places_in_use &= !(u16::from(self.in_use[place] == 0) << place);

        // Buffers go round among the bins, which must not all come to hold a large one.
        if taken.capacity() > MAX_SORTED {
            memory.free(std::mem::take(taken));
        }
        let empty = Bin::empty(std::mem::take(taken));
        let bin = std::mem::replace(&mut self.bins[16 * place + digit], empty);
        *taken = bin.nodes;
        if taken.len() <= MAX_SORTED {
            // Not `retain`, whose branch could not be predicted.
            let mut kept = 0;
            for at in 0..taken.len() {
                taken[kept] = taken[at];
                kept += usize::from(!is_stale(taken[kept].id));
            }
            taken.truncate(kept);
        }
        self.horizon = if taken.len() <= FEW { bin.highest_key } else { bin.lowest_key };
        let is_sorted = self.horizon == bin.highest_key && taken.len() <= MAX_SORTED;
        if is_sorted {
            taken.sort_unstable();
        }
        is_sorted
    }
}
