//! Keeps searches from overflowing the thread's stack: it grows on demand, and what a recursion
//! uses of it counts against the memory limit and the time limit.

use std::time::Duration;

use super::{Halt, Meter};
use crate::util::OutOfMemory;
use crate::util::platform::{IS_WASM, can_map};

/// What the user's code may use below the deepest frame of a search. The guide promises it.
const USER_BYTES: usize = 256 << 10;

/// How many copies of one node's values the frames between two checks may hold. Unoptimised code
/// makes dozens.
const COPIES: usize = 64;

/// The stack is counted in portions of this size.
const PORTION: usize = 4 << 10;

/// The least size of a new segment. A thread's own stack is used only this far, since the system
/// may not keep its word on the rest.
const SEGMENT: usize = 2 << 20;

/// About how fast a stack is unwound and given back to the system, or a little slower.
const UNWOUND_BYTES_PER_NANOSECOND: usize = 5;

/// So much stack is unwound too quickly to matter.
const SHALLOW_BYTES: usize = 4 << 20;

/// In WebAssembly only the stack of values grows. That of calls is the browser's, and all that can
/// be known of it is how many plies it holds: in a worker of Chromium, 800 or more.
///
/// Without optimisation it holds 300, and only since the large steps of a recursion are then not
/// forced inline.
const MAX_WASM_PLIES: u32 = if cfg!(debug_assertions) { 200 } else { 400 };

/// The size of a type that cannot be named, such as an iterator over moves. `make` is not called.
pub(crate) const fn size_of_result<T>(_make: &impl FnOnce() -> T) -> usize {
    size_of::<T>()
}

/// Runs a search that does not recurse without end, with enough stack for nodes whose states,
/// steps and iterators take `node_bytes`.
#[inline(always)]
pub(crate) fn with_stack_room<T>(node_bytes: usize, search: impl FnOnce() -> T) -> T {
    let needed = USER_BYTES + COPIES * node_bytes;
    if node_bytes <= 256 {
        search()
    } else if stacker::remaining_stack().is_some_and(|left| left >= needed) || !can_map(needed) {
        in_own_frame(search)
    } else {
        stacker::grow(needed, || in_own_frame(search))
    }
}

/// Watches the stack pointer of a [`Recursion`]. Stacks grow towards lower addresses.
#[derive(Clone, Copy)]
pub(crate) struct StackGuard {
    /// The stack is counted down to this address. It never rises within a segment, since pages
    /// that were touched stay in memory.
    counted_to: usize,
    /// No ply may begin below this address of the present segment.
    segment_end: usize,
    counted_bytes: usize,
    node_bytes: usize,
}

impl StackGuard {
    /// For plies whose positions, moves and iterators take `node_bytes`.
    pub fn new(node_bytes: usize) -> Self {
        Self { counted_to: usize::MAX, segment_end: usize::MAX, counted_bytes: 0, node_bytes }
    }

    /// The room that must be left when a ply begins.
    fn reserve(&self) -> usize {
        USER_BYTES + COPIES * self.node_bytes + 2 * PORTION
    }

    fn unwind_time(&self) -> Duration {
        let deep_bytes = self.counted_bytes.saturating_sub(SHALLOW_BYTES);
        Duration::from_nanos((deep_bytes / UNWOUND_BYTES_PER_NANOSECOND) as u64)
    }
}

/// A recursive search. It starts in [`on_guarded_stack`](Self::on_guarded_stack), and each ply
/// that finds the stack [full](Self::is_stack_full) goes on in
/// [`on_new_segment`](Self::on_new_segment).
pub(crate) trait Recursion: Sized {
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter);

    /// Runs `search` on the thread's own stack if that has room, and else on a new segment.
    fn on_guarded_stack<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let reserve = self.guard().0.reserve();
        match stacker::remaining_stack().and_then(|left| left.checked_sub(reserve)) {
            Some(room) => in_segment(self, room.min(SEGMENT), search),
            None => self.on_new_segment(search),
        }
    }

    /// Counts the stack down to here, `ply` plies below the root, unless the segment is used up.
    #[inline(always)]
    fn is_stack_full(&mut self, ply: u32) -> Result<bool, Halt> {
        if IS_WASM && ply > MAX_WASM_PLIES {
            return Err(OutOfMemory.into());
        }
        let (guard, meter) = self.guard();
        Ok(stack_pointer() < guard.counted_to && !count_portion(guard, meter)?)
    }

    #[cold]
    #[inline(never)]
    fn on_new_segment<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let (guard, meter) = self.guard();
        let (room, reserve) = (SEGMENT.max(2 * guard.reserve()), guard.reserve());
        // `grow` cannot fail softly, and other threads may take addresses between here and there.
        if !can_map(2 * meter.threads() * (room + reserve)) {
            return Err(OutOfMemory.into());
        }
        stacker::grow(room + reserve, || in_segment(self, room, search))
    }
}

/// Runs `search` where plies may begin in the next `room` bytes, and then releases what it used.
#[inline(never)]
fn in_segment<R: Recursion, T>(
    recursion: &mut R,
    room: usize,
    search: impl FnOnce(&mut R) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let (guard, top) = (recursion.guard().0, stack_pointer());
    let outer = *guard;
    (guard.counted_to, guard.segment_end) = (top, top.saturating_sub(room));
    let result = in_own_frame(|| search(recursion));

    let (guard, meter) = recursion.guard();
    meter.memory.release(guard.counted_bytes - outer.counted_bytes);
    *guard = outer;
    meter.allow_for_unwinding(guard.unwind_time());
    result
}

/// Counts the stack to a portion beyond here, and says whether the segment reaches here.
#[cold]
#[inline(never)]
fn count_portion(guard: &mut StackGuard, meter: &mut Meter) -> Result<bool, Halt> {
    let here = stack_pointer();
    let is_within = here >= guard.segment_end;
    // Beyond the end, the next ply that gets as far must come here again.
    let counted_to = guard.counted_to.min(if is_within { here - PORTION } else { here + PORTION });
    let bytes = guard.counted_to - counted_to;
    meter.memory.claim(bytes)?;
    (guard.counted_to, guard.counted_bytes) = (counted_to, guard.counted_bytes + bytes);
    meter.allow_for_unwinding(guard.unwind_time());
    Ok(is_within)
}

/// Keeps the locals of `search` out of the caller's frame, which is made before any check.
#[inline(never)]
fn in_own_frame<T>(search: impl FnOnce() -> T) -> T {
    search()
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_deep_stack_takes_time_off_the_limit() {
        let milliseconds = |counted_bytes| {
            StackGuard { counted_bytes, ..StackGuard::new(8) }.unwind_time().as_millis()
        };
        assert_eq!([4 << 20, 100 << 20].map(milliseconds), [0, 20]);
    }
}
