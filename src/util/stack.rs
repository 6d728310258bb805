//! Room on the thread's stack, for searches whose states are large.

use super::platform::can_map;

/// What the user's code may use below the deepest frame of a search. The guide promises it.
const USER_BYTES: usize = 256 << 10;

/// How many copies of one node's values the frames between two checks may hold. Unoptimised code
/// makes dozens.
const COPIES: usize = 64;

/// The stack that must be left for a node whose states, steps and iterators take `node_bytes`.
pub(crate) const fn room_for(node_bytes: usize) -> usize {
    USER_BYTES + COPIES * node_bytes
}

/// The size of a type that cannot be named, such as an iterator over moves. `make` is not called.
pub(crate) const fn size_of_result<T>(_make: &impl FnOnce() -> T) -> usize {
    size_of::<T>()
}

/// Runs a search that does not recurse without end, with enough stack for nodes of `node_bytes`.
#[inline(always)]
pub(crate) fn with_stack_room<T>(node_bytes: usize, search: impl FnOnce() -> T) -> T {
    let needed = room_for(node_bytes);
    if node_bytes <= 256 {
        search()
    } else if stacker::remaining_stack().is_some_and(|left| left >= needed) || !can_map(needed) {
        in_own_frame(search)
    } else {
        stacker::grow(needed, || in_own_frame(search))
    }
}

/// Keeps the locals of `search` out of the caller's frame, which is made before any check.
#[inline(never)]
pub(crate) fn in_own_frame<T>(search: impl FnOnce() -> T) -> T {
    search()
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}
