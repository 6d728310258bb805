//! A bucket queue: a stack of ids for each small whole priority and `h`, with no sorting.

use crate::model::Cost;
use crate::paths::parts::{NodeId, OpenNode};
use crate::util::{Memory, OutOfMemory};

const PRIORITIES: usize = 1024;
const ESTIMATES: usize = 256;

pub struct Buckets<C> {
    levels: Vec<Level<C>>,
    count: usize,
    /// No level below this has a node.
    lowest: usize,
}

/// The nodes of one priority.
struct Level<C> {
    buckets: Vec<Bucket<C>>,
    /// A bit for each bucket that has a node.
    in_use: [u64; ESTIMATES / 64],
}

impl<C> Level<C> {
    #[inline(always)]
    fn lowest_h(&self) -> Option<usize> {
        let word = self.in_use.iter().position(|&bits| bits != 0)?;
        Some(64 * word + self.in_use[word].trailing_zeros() as usize)
    }
}

struct Bucket<C> {
    priority: C,
    h: C,
    ids: Vec<NodeId>,
}

impl<C: Cost> Buckets<C> {
    pub const fn new() -> Self {
        Self { levels: Vec::new(), count: 0, lowest: 0 }
    }

    pub fn has_been_used(&self) -> bool {
        !self.levels.is_empty()
    }

    /// The bucket for `entry`, if its numbers are whole and small enough.
    pub fn key_of(entry: &OpenNode<C>) -> Option<(usize, usize)> {
        let key = entry.priority.to_index().zip(entry.h.to_index());
        key.filter(|key| matches!(key, (..PRIORITIES, ..ESTIMATES)))
    }

    /// Ids must come in rising order.
    #[inline(always)]
    pub fn push(
        &mut self,
        key: (usize, usize),
        entry: OpenNode<C>,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if self.levels.get(key.0).is_none_or(|level| key.1 >= level.buckets.len()) {
            self.extend_to(key, memory)?;
        }
        let level = &mut self.levels[key.0];
        let bucket = &mut level.buckets[key.1];
        memory.push(&mut bucket.ids, entry.id)?;
        bucket.priority = entry.priority;
        bucket.h = entry.h;
        level.in_use[key.1 / 64] |= 1 << (key.1 % 64);
        self.count += 1;
        self.lowest = self.lowest.min(key.0);
        Ok(())
    }

    #[cold]
    fn extend_to(
        &mut self,
        (priority, h): (usize, usize),
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        while self.levels.len() <= priority {
            memory.push(
                &mut self.levels,
                Level { buckets: Vec::new(), in_use: [0; ESTIMATES / 64] },
            )?;
        }
        let buckets = &mut self.levels[priority].buckets;
        while buckets.len() <= h {
            memory.push(buckets, Bucket { priority: C::ZERO, h: C::ZERO, ids: Vec::new() })?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn first(&mut self) -> Option<OpenNode<C>> {
        if self.count == 0 {
            return None;
        }
        loop {
            let level = &self.levels[self.lowest];
            if let Some(h) = level.lowest_h() {
                let Bucket { priority, h, ref ids } = level.buckets[h];
                return ids.last().map(|&id| OpenNode { priority, h, id });
            }
            self.lowest += 1;
        }
    }

    /// Removes what [`first`](Self::first) has just given.
    #[inline(always)]
    pub fn remove_first(&mut self, first: OpenNode<C>, memory: &mut Memory) {
        let level = &mut self.levels[self.lowest];
        let h = first.h.to_index().unwrap_or(0);
        let ids = &mut level.buckets[h].ids;
        ids.pop();
        level.in_use[h / 64] ^= u64::from(ids.is_empty()) << (h % 64);
        // A bucket is filled by the level before its own, and then seldom grows large again.
        if ids.is_empty() & (ids.capacity() > 1024) {
            memory.free(std::mem::take(ids));
        }
        self.count -= 1;
    }
}
