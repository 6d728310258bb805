//! Where the table is worth its cost.
//!
//! Near the end of a game, searching a position again is cheaper than hashing, probing and storing
//! it. A hand-written solver knows how near the end is, and drops its table for the last plies.
//! Here that is learnt: from the size of the subtrees at each ply, and from how often the table
//! answers.

/// The table costs about one expansion for each that uses it, and a hit saves a subtree. So it pays
/// where the hit rate times the subtree size is above this, in sixteenths.
const BREAK_EVEN: u64 = 10;

/// Larger subtrees count as this large, which keeps one of them from deciding the average.
const MAX_SIZE: u64 = 256;

pub struct TableUse {
    /// For each ply, a moving average of the expansions in a subtree, in sixteenths.
    sizes: [u16; 128],
    stores: u64,
    hits: u64,
}

impl TableUse {
    pub fn new() -> Self {
        Self { sizes: [16 * 32; 128], stores: 0, hits: 16 }
    }

    /// Whether a position at `ply` should be searched with the table.
    #[inline(always)]
    pub fn pays_at(&self, ply: u32) -> bool {
        let size = self.sizes.get(ply as usize);
        size.is_none_or(|&size| u64::from(size) * self.hits >= BREAK_EVEN * self.stores)
    }

    #[inline(always)]
    pub fn note_subtree(&mut self, ply: u32, expansions: u64) {
        if let Some(size) = self.sizes.get_mut(ply as usize) {
            *size = *size - *size / 16 + expansions.min(MAX_SIZE) as u16;
        }
    }

    #[inline(always)]
    pub fn note_store(&mut self) {
        self.stores += 1;
    }

    #[inline(always)]
    pub fn note_hit(&mut self, is_useful: bool) {
        self.hits += u64::from(is_useful);
    }
}
