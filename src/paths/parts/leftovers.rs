//! What earlier calls left behind.
//!
//! Freeing gigabytes of states takes seconds, which neither the call that made them nor a short
//! next one can spare. So they are set aside, and each later call frees a few for each node of its
//! own. That is faster than it makes new ones, so the engine does not grow by it.

/// The items that are dropped for each node.
const PACE: u64 = 4;

/// Large buffers go all at once, and so only in a call with a node for so many of their items.
const ITEMS_PER_NODE: u64 = 16;

/// The most items that are dropped between two looks at the limits.
const BATCH: u64 = 1024;

/// The containers of a search that has ended.
pub trait Pile {
    fn len(&self) -> usize;

    /// Drops about `count` items.
    fn shrink(&mut self, count: usize);

    /// Frees one buffer of an empty pile, and says whether any is left.
    fn free_buffer(&mut self) -> bool {
        false
    }
}

pub struct Leftovers<T> {
    /// Each with the length that it came with.
    piles: Vec<(T, u64)>,
    /// The nodes of this call that have done their share.
    paid: u64,
    /// There is nothing to do until the call has so many.
    due: u64,
}

impl<T: Pile> Leftovers<T> {
    /// Dropping so few items, or clearing so few bytes, takes no time to speak of.
    pub const FEW_ITEMS: usize = 256;
    pub const FEW_BYTES: usize = 16 << 20;

    pub const fn new() -> Self {
        Self { piles: Vec::new(), paid: 0, due: u64::MAX }
    }

    pub fn add(&mut self, pile: T) {
        let length = pile.len() as u64;
        self.piles.push((pile, length));
        self.due = 0;
    }

    pub fn begin_call(&mut self) {
        self.paid = 0;
        self.due = if self.piles.is_empty() { u64::MAX } else { 0 };
    }

    /// Call often, with the nodes that this call has made.
    #[inline(always)]
    pub fn keep_pace(&mut self, nodes: u64) {
        if nodes >= self.due {
            self.free_some(nodes);
        }
    }

    #[cold]
    #[inline(never)]
    fn free_some(&mut self, nodes: u64) {
        let unpaid = nodes.saturating_sub(self.paid).min(BATCH / PACE);
        self.paid += unpaid;
        let due_at = |(_, length): &(T, u64)| length / ITEMS_PER_NODE;
        if let Some((pile, _)) = self.piles.iter_mut().find(|(pile, _)| pile.len() > 0) {
            pile.shrink((unpaid * PACE) as usize);
        } else if let Some(index) = self.piles.iter().position(|pile| due_at(pile) <= nodes) {
            if !self.piles[index].0.free_buffer() {
                self.piles.swap_remove(index);
            }
        } else {
            self.due = self.piles.iter().map(due_at).min().unwrap_or(u64::MAX);
        }
    }
}
