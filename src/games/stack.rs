//! Lets the game engines recurse to any depth: the stack grows on demand, and counts against the
//! memory limit.

use crate::StopReason;
use crate::control::{Halt, Memory};
use crate::platform::can_map;

pub(super) struct Stack {
    /// The address below which the stack is not yet counted.
    floor: usize,
    state_bytes: usize,
}

impl Stack {
    pub(super) fn for_states<State>() -> Self {
        Self { floor: usize::MAX, state_bytes: size_of::<State>() }
    }

    #[inline(always)]
    pub(super) fn is_low(&self) -> bool {
        stack_pointer() < self.floor
    }
}

pub(super) trait Recursion: Sized {
    fn stack(&mut self) -> (&mut Stack, &mut Memory);

    /// Runs `search` with room for some more plies.
    #[cold]
    #[inline(never)]
    fn with_more_stack<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let (stack, memory) = self.stack();
        let old_floor = stack.floor;
        let portion = (4 << 10) + 64 * stack.state_bytes;
        // What the last ply of a portion, and the user's code under it, may use.
        let needed = 2 * portion + (256 << 10);
        let segment = 8 * needed;
        // The last ply of a portion reaches beyond it, and this call has frames of its own.
        let counted = portion + portion / 8;
        memory.claim(counted)?;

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

        let (stack, memory) = self.stack();
        stack.floor = old_floor;
        memory.release(counted);
        result
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}
