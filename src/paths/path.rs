//! The path from the start to the node that a depth-first search is at, and the test for cycles.
//!
//! A small hash table holds the depth of each state on the path. Backing up erases nothing: a
//! slot is in use only while the step that it names is on the path and names it back. Steps leave
//! in the reverse order of their coming, so that never breaks a probe sequence.

use super::index::Tag;
use super::ledger::Route;
use crate::control::{Halt, Memory, Meter, allocated_bytes};
use crate::{Problem, StopReason};

pub(super) struct Step<P: Problem> {
    pub(super) state: P::State,
    /// The action that leads here; the start has none.
    pub(super) action: Option<P::Action>,
    /// When the step was taken, as a count that never falls.
    taken_at: u64,
    slot: u32,
}

pub(super) struct Path<P: Problem> {
    steps: Vec<Step<P>>,
    depth_in_slot: Vec<u32>,
    /// The steps that there is room for, in both vectors.
    room: usize,
}

impl<P: Problem> Path<P> {
    pub(super) const fn new() -> Self {
        Self { steps: Vec::new(), depth_in_slot: Vec::new(), room: 0 }
    }

    #[inline(always)]
    pub(super) fn steps(&self) -> &[Step<P>] {
        &self.steps
    }

    #[inline(always)]
    pub(super) fn back_up_to(&mut self, depth: usize, problem: &P, memory: &mut Memory) {
        for step in self.steps.iter().skip(depth) {
            memory.release(allocated_bytes(problem.heap_bytes(&step.state)));
        }
        self.steps.truncate(depth);
    }

    /// Steps on to `state`, unless it is on the path already.
    #[inline(always)]
    pub(super) fn extend(
        &mut self,
        state: P::State,
        action: Option<P::Action>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Halt> {
        let depth = self.steps.len();
        if depth == self.room {
            self.grow(meter)?;
        }
        let Some(slot) = vacant_slot(&self.depth_in_slot, &self.steps, &state) else {
            return Ok(false);
        };
        self.depth_in_slot[slot as usize] = depth as u32;
        self.steps.push(Step { state, action, taken_at: meter.expanded(), slot });
        Ok(true)
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter<'_>) -> Result<(), Halt> {
        let length = self.steps.len();
        if length >= 1 << 29 {
            return Err(Halt::Stopped(StopReason::Memory));
        }
        meter.memory.reserve(&mut self.steps, 1)?;
        // Few collisions matter while the path is short, and little memory once it is long.
        let slots =
            (4 * self.steps.capacity()).max((32 * length).clamp(64, 4096)).next_power_of_two();
        meter.memory.free(std::mem::take(&mut self.depth_in_slot));
        self.depth_in_slot = meter.filled(slots, |_| 0)?;
        for depth in 0..length {
            meter.step()?;
            let (before, step) = (&self.steps[..depth], &self.steps[depth]);
            let slot = vacant_slot(&self.depth_in_slot, before, &step.state).unwrap_or_default();
            (self.steps[depth].slot, self.depth_in_slot[slot as usize]) = (slot, depth as u32);
        }
        self.room = self.steps.capacity().min(slots / 4);
        Ok(())
    }

    /// How many steps have been on the path for a 1024th of the expansions since its first, when
    /// the meter shows `now`.
    pub(super) fn lasting_steps(&self, now: u64) -> usize {
        let age = self.steps.first().map_or(0, |first| now - first.taken_at);
        self.steps.partition_point(|step| now - step.taken_at >= age / 1024)
    }

    /// The way to a child of the last step, for a ledger whose last copy of this path was made
    /// when the meter showed `copied_at` expansions.
    pub(super) fn route_to<'a>(
        &'a self,
        (action, state): (&'a P::Action, &'a P::State),
        copied_at: u64,
    ) -> Route<impl Iterator<Item = (Option<&'a P::Action>, &'a P::State)> + Clone> {
        let kept = self.steps.partition_point(|step| step.taken_at < copied_at);
        let rest = self.steps[kept..].iter().map(|step| (step.action.as_ref(), &step.state));
        Route { kept, rest: rest.chain([(Some(action), state)]) }
    }
}

/// The slot for `state`, or `None` if it is among `steps`.
#[inline(always)]
fn vacant_slot<P: Problem>(
    depth_in_slot: &[u32],
    steps: &[Step<P>],
    state: &P::State,
) -> Option<u32> {
    let mask = depth_in_slot.len() as u32 - 1;
    let mut slot = Tag::of(state).0 & mask;
    let Some(last) = steps.len().checked_sub(1) else { return Some(slot) };
    loop {
        // Clamping a stale depth spares a branch that could not be predicted.
        let step = &steps[last.min(depth_in_slot[slot as usize] as usize)];
        if step.slot != slot {
            return Some(slot);
        }
        if step.state == *state {
            return None;
        }
        slot = (slot + 1) & mask;
    }
}
