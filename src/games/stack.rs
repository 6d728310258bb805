//! Lets the game engines recurse to any depth: the stack grows on demand, and counts against the
//! memory limit and the time limit.

use std::time::Duration;

use crate::StopReason;
use crate::control::{Halt, Meter};
use crate::platform::can_map;

/// About how fast a stack is unwound and given back to the system, or a little slower.
const UNWOUND_BYTES_PER_NANOSECOND: usize = 5;

/// So much stack is unwound too quickly to matter.
const SHALLOW_BYTES: usize = 4 << 20;

pub(super) struct Stack {
    /// The address below which the stack is not yet counted.
    floor: usize,
    /// What is counted above the floor.
    bytes: usize,
    state_bytes: usize,
}

impl Stack {
    pub(super) fn for_states<State>() -> Self {
        Self { floor: usize::MAX, bytes: 0, state_bytes: size_of::<State>() }
    }

    #[inline(always)]
    pub(super) fn is_low(&self) -> bool {
        stack_pointer() < self.floor
    }

    fn time_to_unwind(&self) -> Duration {
        let deep_bytes = self.bytes.saturating_sub(SHALLOW_BYTES + self.counted_portion());
        Duration::from_nanos((deep_bytes / UNWOUND_BYTES_PER_NANOSECOND) as u64)
    }

    /// How far the floor is lowered at a time.
    fn portion(&self) -> usize {
        (4 << 10) + 64 * self.state_bytes
    }

    /// The last ply of a portion reaches beyond it, and getting more takes frames too.
    fn counted_portion(&self) -> usize {
        self.portion() + self.portion() / 8
    }
}

pub(super) trait Recursion<'limits>: Sized {
    fn stack(&mut self) -> (&mut Stack, &mut Meter<'limits>);

    /// Runs `search` with room for some more plies. Start at the root with this, since a single
    /// frame that holds large states can be too much for the caller's stack.
    #[cold]
    #[inline(never)]
    fn with_more_stack<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let (stack, meter) = self.stack();
        let (old_floor, portion, counted) = (stack.floor, stack.portion(), stack.counted_portion());
        // What the last ply of a portion, and the user's code under it, may use.
        let needed = 2 * portion + (256 << 10);
        let segment = 8 * needed;
        meter.memory.claim(counted)?;
        stack.bytes += counted;
        meter.allow_for_way_back(stack.time_to_unwind());

        let resume = |this: &mut Self| {
            this.stack().0.floor = stack_pointer().saturating_sub(portion);
            search(this)
        };
        let result = if stacker::remaining_stack().is_some_and(|left| left >= needed) {
            resume(self)
        } else if can_map(2 * segment) {
            stacker::grow(segment, || resume(self))
        } else {
            Err(Halt::Stopped(StopReason::Memory))
        };

        let (stack, meter) = self.stack();
        (stack.floor, stack.bytes) = (old_floor, stack.bytes - counted);
        meter.memory.release(counted);
        meter.allow_for_way_back(stack.time_to_unwind());
        result
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_deep_stack_takes_time_off_the_limit() {
        let milliseconds = |bytes| {
            Stack { bytes, ..Stack::for_states::<u64>() }.time_to_unwind().as_secs_f64() * 1e3
        };
        assert_eq!(milliseconds(4 << 20), 0.0);
        assert!((19.0..21.0).contains(&milliseconds(100 << 20)));
    }
}
