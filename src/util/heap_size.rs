//! How much of the heap a value owns, judged by what its `Hash` reads.
//!
//! Asking the allocator would count other threads too, and differ from run to run. But a state's
//! `Hash` walks through all that it owns, and gives each `Vec` and `String` away by a length or a
//! slice.

use std::hash::{Hash, Hasher};
use std::ops::Range;

/// The pointer, length and capacity of a `Vec`.
const HANDLE: usize = 3 * size_of::<usize>();

/// What an allocation of `requested` bytes really takes: common allocators add a header and
/// round up, which for small states is a large share.
#[inline]
pub(crate) fn allocated_bytes(requested: usize) -> usize {
    match requested {
        0 => 0,
        _ => (requested.saturating_add(8 + 15) & !15).max(32),
    }
}

/// The same for equal values, and free for a type that has nothing to drop.
#[inline]
pub(crate) fn estimated_heap_bytes<T: Hash>(value: &T) -> usize {
    if !std::mem::needs_drop::<T>() {
        return 0;
    }
    let start = std::ptr::from_ref(value).addr();
    let inline = start..start + size_of::<T>();
    let mut counter = Counter { inline, items: 0, buffers: 0, follows_length: false };
    value.hash(&mut counter);
    (with_spare_capacity(counter.items) + counter.buffers).saturating_sub(size_of::<T>())
}

/// A `Vec` that has grown holds up to twice its length. This is within half of either end.
fn with_spare_capacity(bytes: usize) -> usize {
    bytes + bytes * 2 / 5
}

struct Counter {
    /// The addresses of the value itself.
    inline: Range<usize>,
    /// The bytes of all that was hashed item by item.
    items: usize,
    /// The bytes of slices, and of the handles and headers of all buffers.
    buffers: usize,
    /// Whether the last thing hashed was a `usize`, which may be the length of what comes next.
    follows_length: bool,
}

impl Counter {
    #[inline]
    fn item(&mut self, bytes: usize) {
        self.buffers += usize::from(std::mem::take(&mut self.follows_length)) * HANDLE;
        self.items += bytes;
    }
}

macro_rules! count_items {
    ($($method:ident $number:ty),*) => {$(
        #[inline]
        fn $method(&mut self, _: $number) {
            self.item(size_of::<$number>());
        }
    )*};
}

impl Hasher for Counter {
    count_items!(write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128);

    #[inline]
    fn write(&mut self, slice: &[u8]) {
        self.items -= usize::from(std::mem::take(&mut self.follows_length)) * size_of::<usize>();
        self.buffers += match self.inline.contains(&slice.as_ptr().addr()) {
            true => slice.len(),
            false => HANDLE + allocated_bytes(with_spare_capacity(slice.len())),
        };
    }

    #[inline]
    fn write_usize(&mut self, _: usize) {
        self.items += size_of::<usize>();
        self.follows_length = true;
    }

    /// An enum's variant comes as this, and mostly takes a byte.
    #[inline]
    fn write_isize(&mut self, _: isize) {
        self.item(1);
    }

    fn finish(&self) -> u64 {
        0
    }
}
