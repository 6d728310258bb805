//! Hints and questions to the processor and the kernel, and the only `unsafe` but for MPI's.
//!
//! Each has a plain stand-in where it is not to be had.
#![allow(unsafe_code)]

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;
// The standard clock panics in a browser.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use web_time::Instant;

/// WebAssembly has no threads, and a call stack that a program can neither measure nor grow.
pub(crate) const IS_WASM: bool = cfg!(target_family = "wasm");

/// Starts to load `value` into the cache, so that other work can hide the wait.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program sees.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// [`prefetch`] for a value of many cache lines. The processor itself sees where a longer one goes.
#[inline(always)]
pub(crate) fn prefetch_all<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    (0..size_of::<T>().min(1024))
        .step_by(64)
        .for_each(|offset| prefetch(start.wrapping_add(offset)));
}

/// Asks for large pages behind the unused capacity of `buffer`, which makes reading it at random
/// cheaper, and filling and freeing it many times quicker.
pub(crate) fn prefer_huge_pages<T>(buffer: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let spare = buffer.spare_capacity_mut();
        let start = spare.as_mut_ptr().cast::<u8>();
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let length = size_of_val(spare).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies inside `buffer`'s allocation, and this advice changes only
            // how it is backed, never what it holds. A refusal leaves ordinary pages.
            unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = buffer;
}

/// Whether the system would now grant a mapping of `bytes`, such as a new stack.
pub(crate) fn can_map(bytes: usize) -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: this maps fresh pages where the kernel chooses, and unmaps just those, untouched.
    unsafe {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start = libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
    #[cfg(not(target_os = "linux"))]
    can_allocate(bytes)
}

/// Whether the allocator would now grant `bytes`.
pub(crate) fn can_allocate(bytes: usize) -> bool {
    let mut buffer = Vec::<u8>::new();
    let is_granted = buffer.try_reserve_exact(bytes).is_ok();
    // The compiler may take an allocation that is never used for granted.
    std::hint::black_box(buffer);
    is_granted
}
