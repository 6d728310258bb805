//! A list that grows a chunk at a time. Unlike a `Vec` it never holds its items twice, and can be
//! freed bit by bit, so gigabytes of it keep to both a memory limit and a time limit.

use std::ops::{Index, IndexMut};

use crate::util::{Memory, OutOfMemory};

pub struct ChunkedVec<T> {
    /// Each has room for `CHUNK` items, but the first starts small.
    chunks: Vec<Vec<T>>,
    length: usize,
    capacity: usize,
}

impl<T> ChunkedVec<T> {
    /// A power of two that makes a chunk of about 256 KiB.
    const CHUNK: usize = (((128 << 10) / (size_of::<T>() + 1)) + 1).next_power_of_two();

    pub const fn new() -> Self {
        Self { chunks: Vec::new(), length: 0, capacity: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Makes sure that the next [`push`](Self::push) needs no memory.
    #[inline]
    pub fn make_room(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        if self.length < self.capacity { Ok(()) } else { self.grow(memory) }
    }

    #[cold]
    fn grow(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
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
    pub fn push(&mut self, item: T) {
        self.chunks[self.length / Self::CHUNK].push(item);
        self.length += 1;
    }

    pub fn bytes(&self) -> usize {
        self.capacity * size_of::<T>() + self.chunks.capacity() * size_of::<Vec<T>>()
    }

    /// Drops the items of the last chunk that has any, and says whether more are left. The room
    /// stays. `heap_bytes` is what an item was counted at.
    pub fn empty_chunk(&mut self, memory: &mut Memory, heap_bytes: impl Fn(&T) -> usize) -> bool {
        if let Some(last) = self.length.checked_sub(1) {
            let chunk = &mut self.chunks[last / Self::CHUNK];
            memory.release(chunk.iter().map(heap_bytes).sum());
            self.length -= chunk.len();
            chunk.clear();
        }
        self.length > 0
    }

    /// Drops the last `count` items of a list that is done with, and frees the chunks that they
    /// were in.
    pub fn shrink(&mut self, count: usize) {
        let old_chunks = self.length.div_ceil(Self::CHUNK);
        self.length = self.length.saturating_sub(count);
        let chunks = self.length.div_ceil(Self::CHUNK);
        self.chunks.drain(chunks..old_chunks);
        if let Some(last) = chunks.checked_sub(1) {
            self.chunks[last].truncate(self.length - last * Self::CHUNK);
        }
    }

    /// Frees one chunk of an empty list that is done with, and says whether there was one.
    pub fn free_chunk(&mut self) -> bool {
        self.chunks.pop().is_some()
    }
}

impl<T> Index<usize> for ChunkedVec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / Self::CHUNK][index % Self::CHUNK]
    }
}

impl<T> IndexMut<usize> for ChunkedVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.chunks[index / Self::CHUNK][index % Self::CHUNK]
    }
}
