//! A bucket queue: a stack of ids for each small whole priority and `h`, with no sorting.

use super::Entry;
use crate::model::Cost;
use crate::paths::parts::registry::NodeId;
use crate::util::{Memory, OutOfMemory};

const PRIORITIES: usize = 1024;
const ESTIMATES: usize = 256;

pub struct Buckets<C> {
    levels: Vec<Level<C>>,
    count: usize,
    /// The priority and h below which every bucket is empty.
    lowest: (usize, usize),
}

/// The nodes of one priority.
struct Level<C> {
    buckets: Vec<Bucket<C>>,
    count: usize,
}

struct Bucket<C> {
    priority: C,
    h: C,
    ids: Vec<NodeId>,
}

impl<C: Cost> Buckets<C> {
    pub const fn new() -> Self {
        Self { levels: Vec::new(), count: 0, lowest: (0, 0) }
    }

    /// The bucket for `entry`, if its numbers are whole and small enough.
    pub fn key_of(entry: &Entry<C>) -> Option<(usize, usize)> {
        let key = entry.priority.to_index().zip(entry.h.to_index());
        key.filter(|key| matches!(key, (..PRIORITIES, ..ESTIMATES)))
    }

    /// Ids must come in rising order.
    #[inline(always)]
    pub fn push(
        &mut self,
        key: (usize, usize),
        entry: Entry<C>,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if self.levels.get(key.0).is_none_or(|level| key.1 >= level.buckets.len()) {
            self.extend_to(key, memory)?;
        }
        let level = &mut self.levels[key.0];
        let bucket = &mut level.buckets[key.1];
        memory.push(&mut bucket.ids, entry.id)?;
        (bucket.priority, bucket.h) = (entry.priority, entry.h);
        level.count += 1;
        self.count += 1;
        self.lowest = self.lowest.min(key);
        Ok(())
    }

    #[cold]
    fn extend_to(
        &mut self,
        (priority, h): (usize, usize),
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        while self.levels.len() <= priority {
            memory.push(&mut self.levels, Level { buckets: Vec::new(), count: 0 })?;
        }
        let buckets = &mut self.levels[priority].buckets;
        while buckets.len() <= h {
            memory.push(buckets, Bucket { priority: C::ZERO, h: C::ZERO, ids: Vec::new() })?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn first(&mut self) -> Option<Entry<C>> {
        if self.count == 0 {
            return None;
        }
        let (priority, h) = &mut self.lowest;
        while self.levels[*priority].count == 0 {
            (*priority, *h) = (*priority + 1, 0);
        }
        loop {
            let bucket = &self.levels[*priority].buckets[*h];
            if let Some(&id) = bucket.ids.last() {
                return Some(Entry { priority: bucket.priority, h: bucket.h, id });
            }
            *h += 1;
        }
    }

    #[inline(always)]
    pub fn remove_first(&mut self, memory: &mut Memory) {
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
