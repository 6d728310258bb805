//! The path from the start to the node that a depth-first search is at, and the test for cycles.
//!
//! A small hash table holds the depth of each state on the path. Backing up erases nothing: a
//! slot is in use only while the step that it names is on the path and names it back. Steps leave
//! in the reverse order of their coming, so that never breaks a probe sequence.

use crate::control::{Halt, Meter};
use crate::model::Problem;
use crate::paths::parts::{Ancestor, Ancestors, Search, Tag};
use crate::util::OutOfMemory;

/// The slot of a step whose state is also further up the path.
const REPEATED: u32 = u32::MAX;

#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "mpi", serde(bound = "P: crate::model::Portable"))]
pub struct Step<P: Problem> {
    pub state: P::State,
    /// What leads to the state. The start has none.
    pub action: Option<P::Action>,
}

impl<P: Problem> Step<P> {
    pub fn of(node: Ancestor<P>) -> Self {
        Self { state: node.state.clone(), action: node.action.cloned() }
    }
}

struct Taken<P: Problem> {
    state: P::State,
    action: Option<P::Action>,
    /// When it was taken, as the expansions and the steps before it.
    stamp: u64,
    slot: u32,
}

pub struct Path<P: Problem> {
    steps: Vec<Taken<P>>,
    depth_in_slot: Vec<u32>,
    /// The steps that there is room for, in both vectors.
    room: usize,
    steps_taken: u64,
}

impl<P: Problem> Path<P> {
    pub const fn new() -> Self {
        Self { steps: Vec::new(), depth_in_slot: Vec::new(), room: 0, steps_taken: 0 }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// The last state, and the one before it. The start comes after itself.
    pub fn last_two(&self) -> (&P::State, &P::State) {
        let last = self.len() - 1;
        (&self.steps[last].state, &self.steps[last.saturating_sub(1)].state)
    }

    /// The first `length` steps, the last of them first.
    pub fn ancestors(&self, length: usize) -> impl Ancestors<'_, P> {
        let steps = self.steps[..length].iter().rev();
        steps.map(|step| Ancestor {
            stamp: step.stamp,
            action: step.action.as_ref(),
            state: &step.state,
        })
    }

    #[inline(always)]
    pub fn truncate<H>(&mut self, length: usize, search: &mut Search<P, H>) {
        for step in self.steps.iter().skip(length) {
            search.meter.memory.release(search.heap_bytes(&step.state));
        }
        self.steps.truncate(length);
    }

    /// Drops the last `count` steps of a path that is done with.
    pub fn shrink(&mut self, count: usize) {
        self.steps.truncate(self.len().saturating_sub(count));
    }

    /// Takes a step, and says whether it closes a cycle.
    #[inline(always)]
    pub fn push<H>(&mut self, step: Step<P>, search: &mut Search<P, H>) -> Result<bool, Halt> {
        let Step { state, action } = step;
        if self.len() == self.room {
            self.grow(&mut search.meter)?;
        }
        search.meter.memory.claim(search.heap_bytes(&state))?;
        let slot = take_slot(&mut self.depth_in_slot, &self.steps, &state);
        self.steps.push(Taken { state, action, stamp: self.now(&search.meter), slot });
        self.steps_taken += 1;
        Ok(slot == REPEATED)
    }

    fn now(&self, meter: &Meter) -> u64 {
        meter.expanded() + self.steps_taken
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let length = self.len();
        if length >= 1 << 29 {
            return Err(OutOfMemory.into());
        }
        meter.memory.reserve(&mut self.steps, 1)?;
        // Few collisions matter while the path is short, and little memory once it is long.
        let slots =
            (4 * self.steps.capacity()).max((32 * length).clamp(64, 4096)).next_power_of_two();
        meter.memory.free(std::mem::take(&mut self.depth_in_slot));
        self.depth_in_slot = meter.filled(slots, |_| 0)?;
        for depth in 0..length {
            meter.step()?;
            let above = &self.steps[..depth];
            let state = &self.steps[depth].state;
            self.steps[depth].slot = take_slot(&mut self.depth_in_slot, above, state);
        }
        self.room = self.steps.capacity().min(slots / 4);
        Ok(())
    }

    /// How many steps have been on the path for a `parts`th of the time since the first was taken.
    pub fn lasting_steps(&self, parts: u64, meter: &Meter) -> usize {
        let age = |step: &Taken<P>| self.now(meter) - step.stamp;
        let oldest = self.steps.first().map_or(0, age);
        self.steps.partition_point(|step| age(step) >= oldest / parts)
    }
}

/// Enters `state` as the step after `steps`, and gives its slot.
#[inline(always)]
fn take_slot<P: Problem>(depth_in_slot: &mut [u32], steps: &[Taken<P>], state: &P::State) -> u32 {
    let mask = depth_in_slot.len() as u32 - 1;
    let mut slot = Tag::of(state).0 & mask;
    // Clamping a stale depth spares a branch that could not be predicted.
    let last = steps.len().saturating_sub(1);
    while let Some(step) = steps.get(last.min(depth_in_slot[slot as usize] as usize))
        && step.slot == slot
    {
        if step.state == *state {
            return REPEATED;
        }
        slot = (slot + 1) & mask;
    }
    depth_in_slot[slot as usize] = steps.len() as u32;
    slot
}
