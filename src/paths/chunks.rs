//! A list that grows a chunk at a time. Unlike a `Vec` it never holds its items twice, and can be
//! freed bit by bit, so gigabytes of it keep to both a memory limit and a time limit.

use std::ops::{Index, IndexMut};

use crate::control::{Halt, Memory, Meter};

pub(super) struct Chunks<T> {
    /// Each holds `CHUNK` items, but for the last. The first starts small.
    chunks: Vec<Vec<T>>,
    length: usize,
    capacity: usize,
}

impl<T> Chunks<T> {
    /// A power of two that makes a chunk of about 256 KiB.
    const CHUNK: usize = (((128 << 10) / (size_of::<T>() + 1)) + 1).next_power_of_two();

    pub(super) const fn new() -> Self {
        Self { chunks: Vec::new(), length: 0, capacity: 0 }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// Makes sure that the next [`push`](Self::push) needs no memory.
    #[inline]
    pub(super) fn make_room(&mut self, memory: &mut Memory) -> Result<(), Halt> {
        if self.length < self.capacity { Ok(()) } else { self.grow(memory) }
    }

    #[cold]
    fn grow(&mut self, memory: &mut Memory) -> Result<(), Halt> {
        let added = match self.chunks.as_mut_slice() {
            [first] if self.capacity < Self::CHUNK => {
                let mut larger = memory.allocate(2 * self.capacity)?;
                larger.append(first);
                memory.free(std::mem::replace(first, larger));
                self.capacity
            }
            chunks => {
                let capacity = if chunks.is_empty() { Self::CHUNK.min(16) } else { Self::CHUNK };
                memory.reserve(&mut self.chunks, 1)?;
                self.chunks.push(memory.allocate(capacity)?);
                capacity
            }
        };
        self.capacity += added;
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, item: T) {
        self.chunks[self.length / Self::CHUNK].push(item);
        self.length += 1;
    }

    /// Frees everything, as far as the limits allow. `heap_bytes` is what an item was counted at.
    pub(super) fn clear(
        &mut self,
        meter: &mut Meter<'_>,
        heap_bytes: impl Fn(&T) -> usize,
    ) -> Result<(), Halt> {
        (self.length, self.capacity) = (0, 0);
        while let Some(chunk) = self.chunks.pop() {
            meter.memory.release(chunk.iter().map(&heap_bytes).sum());
            meter.memory.free(chunk);
            if !self.chunks.is_empty() {
                meter.long_step()?;
            }
        }
        Ok(())
    }
}

impl<T> Index<usize> for Chunks<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / Self::CHUNK][index % Self::CHUNK]
    }
}

impl<T> IndexMut<usize> for Chunks<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.chunks[index / Self::CHUNK][index % Self::CHUNK]
    }
}
