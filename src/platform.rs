//! Hints and questions to the processor and the kernel, and the crate's only `unsafe`.
//!
//! Each has a plain stand-in where it is not to be had.
#![allow(unsafe_code)]

use std::time::Duration;

/// Starts to load `value` into the cache, so that other work can hide the wait.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program sees.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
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

/// A reading of [`coarse_clock`], good only for telling whether it has moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CoarseTime(i64, i64);

/// A clock that is several times cheaper to read than `Instant`, but moves only in ticks.
#[inline]
pub(crate) fn coarse_clock() -> CoarseTime {
    #[cfg(target_os = "linux")]
    return ask_coarse_clock(libc::clock_gettime).unwrap_or(CoarseTime(0, 0));
    #[cfg(not(target_os = "linux"))]
    CoarseTime(0, 0)
}

/// The length of a tick, or `None` if there is no coarse clock.
pub(crate) fn coarse_tick() -> Option<Duration> {
    #[cfg(target_os = "linux")]
    return ask_coarse_clock(libc::clock_getres)
        .map(|CoarseTime(seconds, nanoseconds)| Duration::new(seconds as u64, nanoseconds as u32));
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(target_os = "linux")]
#[inline(always)]
#[allow(clippy::unnecessary_cast, reason = "the fields are narrower on some targets")]
fn ask_coarse_clock(
    question: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> libc::c_int,
) -> Option<CoarseTime> {
    let mut time = std::mem::MaybeUninit::<libc::timespec>::zeroed();
    // SAFETY: the pointer is valid for the one `timespec` that either question writes, and zeros
    // are a valid `timespec` too.
    let (status, time) =
        unsafe { (question(libc::CLOCK_MONOTONIC_COARSE, time.as_mut_ptr()), time.assume_init()) };
    (status == 0).then_some(CoarseTime(time.tv_sec as i64, time.tv_nsec as i64))
}

/// Whether the system would now grant a mapping of `bytes`, such as a new stack.
pub(crate) fn can_map(bytes: usize) -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: this maps fresh pages where the kernel chooses, and unmaps just those, untouched.
    unsafe {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        let start = libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
    #[cfg(not(target_os = "linux"))]
    Vec::<u8>::new().try_reserve_exact(bytes).is_ok()
}
