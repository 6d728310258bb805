//! An array from [`state_index`](crate::Problem::state_index) to a state's node and its `g`.
//!
//! It is made a page at a time, so a search pays only for the part of a map that it reaches, and
//! the next search takes over its pages. A bit for each slot says whether it is in use. The bits
//! fit the cache where the slots do not, and they alone settle most look-ups: a new state, and a
//! known one that comes at a `g` that no node's is above, as all do where steps cost the same.

use super::NodeId;
use crate::model::Cost;
use crate::util::{Memory, OutOfMemory};

const SLOTS: usize = 1 << 12;
/// That is 2²⁹ states, whose bits take some milliseconds to clear.
const MAX_PAGES: usize = 1 << 17;

/// Beyond this size, the pages may take only so much for each node. Sparse numbers are better
/// hashed.
const FREE_BYTES: usize = 256 << 20;
const BYTES_PER_NODE: usize = 256;

/// Packed, since a search mostly waits for these to come from memory.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot<C: Copy> {
    g: C,
    id: NodeId,
}

type Page<C> = [Slot<C>; SLOTS];

pub enum Known {
    /// At no higher cost.
    AsCheap,
    Dearer(NodeId),
    Not,
}

pub struct DirectIndex<C: Copy> {
    pages: Vec<Option<Box<Page<C>>>>,
    in_use: Vec<u64>,
    /// The numbers of the pages that there are.
    numbers: Vec<usize>,
    /// Pages of earlier searches. There is room in here for all.
    spare: Vec<Box<Page<C>>>,
    highest_g: C,
    bytes: usize,
    /// Once a state has been turned away, a new page might hide that it is known.
    is_full: bool,
}

impl<C: Cost> DirectIndex<C> {
    pub const fn new() -> Self {
        Self {
            pages: Vec::new(),
            in_use: Vec::new(),
            numbers: Vec::new(),
            spare: Vec::new(),
            highest_g: C::LEAST,
            bytes: 0,
            is_full: false,
        }
    }

    /// One that turns every state away.
    pub fn full() -> Self {
        Self { is_full: true, ..Self::new() }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline(always)]
    fn is_in_use(&self, index: usize) -> bool {
        self.in_use.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> Option<&Slot<C>> {
        Some(&self.pages.get(index / SLOTS)?.as_ref()?[index % SLOTS])
    }

    /// The outer `None`: there is no page for `index`.
    pub fn get(&self, index: usize) -> Option<Option<NodeId>> {
        self.slot(index).map(|slot| self.is_in_use(index).then_some(slot.id))
    }

    /// How a state that is reached at `g` is known. `None` if there is no page for it.
    #[inline(always)]
    pub fn compare(&self, index: usize, g: C) -> Option<Known> {
        if !self.is_in_use(index) {
            return self.slot(index).map(|_| Known::Not);
        } else if self.highest_g <= g {
            return Some(Known::AsCheap);
        }
        let slot = *self.slot(index)?;
        Some(if { slot.g } <= g.tie_limit() { Known::AsCheap } else { Known::Dearer(slot.id) })
    }

    /// `false` if there is no page for `index`.
    #[inline(always)]
    pub fn set(&mut self, index: usize, id: NodeId, g: C) -> bool {
        let Some(Some(page)) = self.pages.get_mut(index / SLOTS) else { return false };
        page[index % SLOTS] = Slot { g, id };
        self.in_use[index / 64] |= 1 << (index % 64);
        self.highest_g = if g > self.highest_g { g } else { self.highest_g };
        true
    }

    /// Makes the page for `index` if it can, in a search of so many `nodes`, and says so.
    #[cold]
    #[inline(never)]
    pub fn add_page(&mut self, index: usize, nodes: usize, memory: &mut Memory) -> bool {
        let number = index / SLOTS;
        let before = memory.used();
        let allowed = FREE_BYTES.max(nodes.saturating_mul(BYTES_PER_NODE)).min(memory.available());
        let directory =
            (number + 1).saturating_sub(self.pages.capacity()) * (size_of::<usize>() + SLOTS / 8);
        let page = if self.spare.is_empty() { size_of::<Page<C>>() } else { 0 };
        self.is_full = self.is_full
            || number >= MAX_PAGES
            || self.bytes + 2 * (directory + page) > allowed
            || self.allocate(number, memory).is_err();
        self.bytes += memory.used() - before;
        !self.is_full
    }

    fn allocate(&mut self, number: usize, memory: &mut Memory) -> Result<(), OutOfMemory> {
        memory.reserve_total(&mut self.pages, number + 1)?;
        memory.reserve_total(&mut self.spare, self.numbers.len() + 1)?;
        memory.reserve(&mut self.numbers, 1)?;
        memory.reserve_total(&mut self.in_use, (number + 1) * SLOTS / 64)?;
        let page = match self.spare.pop() {
            Some(page) => page,
            None => {
                let mut slots = memory.allocate(SLOTS)?;
                slots.resize(SLOTS, Slot { g: C::ZERO, id: 0 });
                slots.try_into().map_err(|_| OutOfMemory)?
            }
        };
        self.in_use.resize(self.in_use.len().max((number + 1) * SLOTS / 64), 0);
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number] = Some(page);
        self.numbers.push(number);
        Ok(())
    }

    pub fn clear(&mut self) {
        for number in self.numbers.drain(..) {
            self.in_use[number * SLOTS / 64..][..SLOTS / 64].fill(0);
            self.spare.extend(self.pages[number].take());
        }
        self.highest_g = C::LEAST;
        self.is_full = false;
    }

    /// Frees a page of an index that is done with, and says whether there was one.
    pub fn free_page(&mut self) -> bool {
        self.spare.pop().or_else(|| self.pages[self.numbers.pop()?].take()).is_some()
    }
}
