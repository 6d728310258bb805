//! What every recursion over a game needs beside its algorithm: limits, polls, signatures, and a
//! stack that grows on demand and counts against the limits on memory and time.

use std::time::Duration;

use super::rules::ply_bytes;
use super::sample::StateSample;
use super::table::signature;
use crate::control::{Error, Halt, Meter, OnPoll};
use crate::model::Game;
use crate::util::platform::{IS_WASM, can_map};
use crate::util::stack::{in_own_frame, room_for, stack_pointer};
use crate::util::{OutOfMemory, allocated_bytes};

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

/// What only the calling thread of a search has.
pub struct Lead<'a, State> {
    pub on_poll: OnPoll<'a>,
    pub sample: &'a mut StateSample<State>,
}

impl<'a, State> Lead<'a, State> {
    /// For a search that borrows other things for less long.
    pub fn shortened<'b>(self) -> Lead<'b, State>
    where
        'a: 'b,
    {
        Lead { on_poll: self.on_poll, sample: self.sample }
    }
}

pub struct Context<'a, G: Game> {
    pub game: &'a G,
    pub meter: &'a mut Meter,
    lead: Option<Lead<'a, G::State>>,
    /// A copy of [`StateSample::highest`].
    highest_sampled: u64,
    stack: StackGuard,
}

/// Stacks grow towards lower addresses.
#[derive(Clone, Copy)]
struct StackGuard {
    /// The stack is counted down to this address. It never rises within a segment, since pages
    /// that were touched stay in memory.
    counted_to: usize,
    /// No ply may begin below this address of the present segment.
    segment_end: usize,
    /// What the positions of so many plies own is counted too.
    counted_plies: u32,
    counted_bytes: usize,
    /// The room that must be left when a ply begins.
    reserve: usize,
}

impl StackGuard {
    fn unwind_time(&self) -> Duration {
        let deep_bytes = self.counted_bytes.saturating_sub(SHALLOW_BYTES);
        Duration::from_nanos((deep_bytes / UNWOUND_BYTES_PER_NANOSECOND) as u64)
    }
}

impl<'a, G: Game> Context<'a, G> {
    pub fn new(
        game: &'a G,
        root: &G::State,
        meter: &'a mut Meter,
        lead: Option<Lead<'a, G::State>>,
    ) -> Self {
        let stack = StackGuard {
            counted_to: usize::MAX,
            segment_end: usize::MAX,
            counted_plies: 0,
            counted_bytes: 0,
            reserve: room_for(ply_bytes(game, root)) + 2 * PORTION,
        };
        let highest_sampled = lead.as_ref().map_or(0, |lead| lead.sample.highest);
        Self { game, meter, lead, highest_sampled, stack }
    }

    /// Call before listing a position's moves. It reports progress, and says whether this is a
    /// poll.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<bool, Halt> {
        let is_poll = self.meter.expand()?;
        if is_poll && let Some(lead) = &mut self.lead {
            (lead.on_poll)(self.meter);
        }
        Ok(is_poll)
    }

    #[inline(always)]
    pub fn play(&mut self, state: &G::State, mv: &G::Move) -> Result<G::State, Halt> {
        self.meter.generate()?;
        Ok(self.game.play(state, mv))
    }

    /// What a table is to know `state` by.
    #[inline(always)]
    pub fn signature(&mut self, state: &G::State) -> Result<u64, Halt> {
        let signature = signature(state);
        if signature <= self.highest_sampled
            && let Some(lead) = &mut self.lead
        {
            lead.sample.take(self.game, signature, state, self.meter)?;
            self.highest_sampled = lead.sample.highest;
        }
        Ok(signature)
    }

    /// For a position that is not over. In a game without chance it compiles to nothing.
    #[inline(always)]
    pub fn refuse_chance(&mut self, state: &G::State) -> Result<(), Halt> {
        if self.game.is_chance(state) {
            Err(self.meter.fail(Error::ChancePosition))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub fn heap_bytes(&self, state: &G::State) -> usize {
        allocated_bytes(self.game.heap_bytes(state))
    }

    /// Counts the stack down to `state`, `ply` plies below the root, unless the segment is used up.
    #[inline(always)]
    pub fn is_stack_full(&mut self, state: &G::State, ply: u32) -> Result<bool, Halt> {
        if IS_WASM && ply > MAX_WASM_PLIES {
            return Err(OutOfMemory.into());
        }
        if std::mem::needs_drop::<G::State>() && ply > self.stack.counted_plies {
            let plies = ply - std::mem::replace(&mut self.stack.counted_plies, ply);
            self.count(self.heap_bytes(state).saturating_mul(plies as usize))?;
        }
        Ok(stack_pointer() < self.stack.counted_to && !self.count_portion()?)
    }

    /// Counts the stack to a portion beyond here, and says whether the segment reaches here.
    #[cold]
    #[inline(never)]
    fn count_portion(&mut self) -> Result<bool, Halt> {
        let here = stack_pointer();
        let is_within = here >= self.stack.segment_end;
        // Beyond the end, the next ply that gets as far must come here again.
        let counted_to =
            self.stack.counted_to.min(if is_within { here - PORTION } else { here + PORTION });
        // The lists of the path grow with it, and the allocator may keep the buffers that they
        // outgrow.
        self.count((self.stack.counted_to - counted_to) / 8 * 9)?;
        self.stack.counted_to = counted_to;
        Ok(is_within)
    }

    fn count(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        self.meter.memory.claim(bytes)?;
        self.stack.counted_bytes += bytes;
        self.meter.allow_for_unwinding(self.stack.unwind_time());
        Ok(())
    }
}

/// A recursive search. It starts in [`on_guarded_stack`](Self::on_guarded_stack), and each ply that
/// finds the stack [full](Context::is_stack_full) goes on in
/// [`on_new_segment`](Self::on_new_segment).
pub trait Recursion<'a, G: Game + 'a>: Sized {
    fn context(&mut self) -> &mut Context<'a, G>;

    /// Runs `search` on the thread's own stack if that has room, and else on a new segment.
    fn on_guarded_stack<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let reserve = self.context().stack.reserve;
        match stacker::remaining_stack().and_then(|left| left.checked_sub(reserve)) {
            Some(room) => in_segment(self, room.min(SEGMENT), search),
            None => self.on_new_segment(search),
        }
    }

    #[cold]
    #[inline(never)]
    fn on_new_segment<T>(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let reserve = self.context().stack.reserve;
        let room = SEGMENT.max(2 * reserve);
        // `grow` cannot fail softly, and other threads may take addresses between here and there.
        if !can_map(2 * self.context().meter.threads() * (room + reserve)) {
            return Err(OutOfMemory.into());
        }
        stacker::grow(room + reserve, || in_segment(self, room, search))
    }
}

/// Runs `search` where plies may begin in the next `room` bytes, and then releases what it used.
#[inline(never)]
fn in_segment<'a, G: Game + 'a, R: Recursion<'a, G>, T>(
    recursion: &mut R,
    room: usize,
    search: impl FnOnce(&mut R) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let guard = &mut recursion.context().stack;
    let outer = *guard;
    guard.counted_to = stack_pointer();
    guard.segment_end = guard.counted_to.saturating_sub(room);
    let result = in_own_frame(|| search(recursion));

    let Context { stack, meter, .. } = recursion.context();
    meter.memory.release(stack.counted_bytes - outer.counted_bytes);
    *stack = outer;
    meter.allow_for_unwinding(stack.unwind_time());
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_deep_stack_takes_time_off_the_limit() {
        let milliseconds = |counted_bytes| {
            let guard = StackGuard {
                counted_to: 0,
                segment_end: 0,
                counted_plies: 0,
                counted_bytes,
                reserve: 0,
            };
            guard.unwind_time().as_millis()
        };
        assert_eq!([4 << 20, 100 << 20].map(milliseconds), [0, 20]);
    }
}
