//! The memory budget. Containers ask here before they allocate, so that neither the limit nor a
//! refusal by the system can abort a search.

use std::collections::{BinaryHeap, TryReserveError};

use super::system_memory;

/// A search that holds less does not ask the system how much there is.
const LARGE: usize = 32 << 20;

/// What a search leaves to the rest of the program, besides an eighth of what the system has.
const RESERVE: usize = 32 << 20;

/// The limit or the system refused more memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutOfMemory;

/// The bytes that a search holds, against the most that it may.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    limit: usize,
    used: usize,
    peak: usize,
    /// The most that the system was found to have room for.
    system_limit: usize,
    /// Holding more than this is the occasion to ask it again.
    asked_up_to: usize,
}

impl Memory {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, used: 0, peak: 0, system_limit: usize::MAX, asked_up_to: LARGE }
    }

    pub(crate) fn used(&self) -> usize {
        self.used
    }

    pub(crate) fn peak(&self) -> usize {
        self.peak
    }

    pub(crate) fn available(&self) -> usize {
        self.limit.min(self.system_limit).saturating_sub(self.used)
    }

    /// [`available`](Self::available), for one who is about to take up to `wanted` bytes.
    #[inline]
    pub(crate) fn available_for(&mut self, wanted: usize) -> usize {
        if self.used.saturating_add(wanted) > self.asked_up_to {
            self.heed_system(wanted, system_memory::spare_bytes);
        }
        self.available()
    }

    /// The limit only ever falls: the system does not yet see the room that buffers have not used.
    #[cold]
    fn heed_system(&mut self, wanted: usize, spare_bytes: impl FnOnce() -> Option<usize>) {
        if let Some(spare) = spare_bytes() {
            let usable = spare.saturating_sub(RESERVE) / 8 * 7;
            self.system_limit = self.system_limit.min(self.used.saturating_add(usable));
        }
        let held = self.used + wanted.min(self.available());
        self.asked_up_to = held.saturating_add(held / 8).max(LARGE);
    }

    /// Counts `bytes` if they fit.
    #[inline]
    pub(crate) fn claim(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes > 0 && bytes > self.available_for(bytes) {
            return Err(OutOfMemory);
        }
        self.adopt(bytes);
        Ok(())
    }

    /// Counts `bytes` that an answer needs in any case. If they do not fit, nothing more will.
    pub(crate) fn claim_up_to(&mut self, bytes: usize) {
        self.adopt(bytes.min(self.available()));
    }

    /// Counts `bytes` that are already held, whether they fit or not.
    #[inline]
    pub(crate) fn adopt(&mut self, bytes: usize) {
        if bytes > 0 {
            self.used = self.used.saturating_add(bytes);
            self.peak = self.peak.max(self.used);
        }
    }

    /// Counts `bytes` that an earlier call has left. The system is not asked about those again,
    /// since asking takes longer than many a call.
    pub(crate) fn inherit(&mut self, bytes: usize) {
        self.adopt(bytes);
        self.asked_up_to = self.asked_up_to.max(self.used.saturating_add(self.used / 8));
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
    }

    /// Gives up `bytes` of the limit to another thread's count.
    pub(crate) fn lend(&mut self, bytes: usize) {
        self.limit -= bytes;
    }

    /// Ends those loans. The threads' peaks count as if they had all come at once.
    pub(crate) fn take_back<'a>(&mut self, loans: impl Iterator<Item = &'a Self>) {
        let mut peak = self.used;
        for loan in loans {
            self.limit += loan.limit;
            peak += loan.peak;
        }
        self.peak = self.peak.max(peak);
    }

    /// An empty `Vec` with room for exactly `capacity` items.
    pub(crate) fn allocate<T>(&mut self, capacity: usize) -> Result<Vec<T>, OutOfMemory> {
        let bytes = capacity.saturating_mul(size_of::<T>());
        let mut buffer = Vec::new();
        if bytes > self.available_for(bytes) || buffer.try_reserve_exact(capacity).is_err() {
            return Err(OutOfMemory);
        }
        self.adopt(bytes);
        Ok(buffer)
    }

    /// Drops a buffer that was counted here.
    pub(crate) fn free<B: Buffer>(&mut self, buffer: B) {
        self.forget(&buffer);
    }

    /// Stops counting a buffer that has passed to someone else.
    pub(crate) fn forget<B: Buffer>(&mut self, buffer: &B) {
        self.release(buffer.capacity().saturating_mul(B::ITEM_BYTES));
    }

    /// Makes sure that `buffer` takes `additional` more items without allocating.
    #[inline]
    pub(crate) fn reserve<B: Buffer>(
        &mut self,
        buffer: &mut B,
        additional: usize,
    ) -> Result<(), OutOfMemory> {
        if buffer.capacity() - buffer.len() >= additional {
            return Ok(());
        }
        self.grow(buffer, additional)
    }

    /// Gives `buffer` room for just so many more items than it has.
    pub(crate) fn extend_exactly<T>(
        &mut self,
        buffer: &mut Vec<T>,
        additional: usize,
    ) -> Result<(), OutOfMemory> {
        let old = buffer.capacity();
        let bytes = (buffer.len() + additional) * size_of::<T>();
        // An allocator may copy, so the new buffer has to fit beside the old one.
        if bytes > self.available_for(bytes) || buffer.try_reserve_exact(additional).is_err() {
            return Err(OutOfMemory);
        }
        self.adopt((buffer.capacity() - old) * size_of::<T>());
        Ok(())
    }

    /// Makes sure that `buffer` can hold `length` items in all.
    pub(crate) fn reserve_total<T>(
        &mut self,
        buffer: &mut Vec<T>,
        length: usize,
    ) -> Result<(), OutOfMemory> {
        self.reserve(buffer, length.saturating_sub(buffer.len()))
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, buffer: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        if buffer.len() == buffer.capacity() {
            self.grow(buffer, 1)?;
        }
        buffer.push(item);
        Ok(())
    }

    #[cold]
    fn grow<B: Buffer>(&mut self, buffer: &mut B, additional: usize) -> Result<(), OutOfMemory> {
        let old = buffer.capacity();
        let new = self.grown_capacity(old, buffer.len() + additional, B::ITEM_BYTES)?;
        buffer.try_reserve_exact(new - buffer.len()).map_err(|_| OutOfMemory)?;
        self.adopt((buffer.capacity() - old) * B::ITEM_BYTES);
        Ok(())
    }

    /// Twice the `old` capacity, or as much of that as fits, if that is what is `needed` or more.
    fn grown_capacity(
        &mut self,
        old: usize,
        needed: usize,
        item_bytes: usize,
    ) -> Result<usize, OutOfMemory> {
        let first = (512 / item_bytes.max(1)).min(16);
        let wanted = needed.max(old * 2).max(first);
        // An allocator may copy, so the new buffer has to fit beside the old one.
        let room = self.available_for(wanted.saturating_mul(item_bytes));
        Some(wanted.min(room / item_bytes.max(1))).filter(|&new| new >= needed).ok_or(OutOfMemory)
    }
}

/// A standard collection that lives in one allocation.
pub(crate) trait Buffer {
    const ITEM_BYTES: usize;
    fn len(&self) -> usize;
    fn capacity(&self) -> usize;
    fn try_reserve_exact(&mut self, additional: usize) -> Result<(), TryReserveError>;
}

macro_rules! buffers {
    ($($collection:ident $(where $bound:ident)?),*) => {$(
        impl<T $(: $bound)?> Buffer for $collection<T> {
            const ITEM_BYTES: usize = size_of::<T>();

            #[inline]
            fn len(&self) -> usize {
                self.len()
            }

            #[inline]
            fn capacity(&self) -> usize {
                self.capacity()
            }

            fn try_reserve_exact(&mut self, additional: usize) -> Result<(), TryReserveError> {
                self.try_reserve_exact(additional)
            }
        }
    )*};
}

buffers!(Vec, BinaryHeap where Ord);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_may_be_reached_but_not_passed() {
        let mut memory = Memory::new(100);
        let buffer = memory.allocate::<u32>(25).unwrap();
        assert_eq!(memory.claim(1), Err(OutOfMemory));
        memory.free(buffer);
        assert_eq!((memory.claim(100), memory.peak()), (Ok(()), 100));
    }

    #[test]
    fn a_search_with_no_limit_stops_short_of_what_the_system_has() {
        let mut memory = Memory::new(usize::MAX);
        memory.adopt(LARGE);
        memory.heed_system(1, || Some(RESERVE + 800));
        assert_eq!((memory.claim(701), memory.claim(700)), (Err(OutOfMemory), Ok(())));
    }
}
