//! The transposition table of the depth-first engines: a registry of bounded size, with no ids.
//!
//! It holds every state while it can grow. After that a new state takes an old one's place, which
//! costs only the work of searching that one again.

use std::num::NonZero;

use crate::control::{Halt, Meter};
use crate::model::{Cost, Problem, is_gain, relative_rounding};
use crate::paths::parts::{Tag, covers};
use crate::util::allocated_bytes;

/// How far a full table is probed.
const WAYS: usize = 4;

/// Which earlier ways to a state, at the same cost, make a node of some depth needless.
///
/// Move pruning keeps only the first optimal path for sure, in the order of length and then of
/// actions. Beside it, only a way that comes earlier in that order will do.
#[derive(Clone, Copy)]
pub enum Precedence {
    Any,
    /// On one thread, where nodes come in the order of their actions.
    NoLonger(u32),
    Shorter(u32),
}

struct Slot<P: Problem> {
    state: P::State,
    g: P::Cost,
    tag: Tag,
    depth: u32,
    /// The pass that expanded it.
    pass: NonZero<u32>,
}

pub struct Table<P: Problem> {
    /// Probed linearly.
    slots: Vec<Option<Slot<P>>>,
    /// While it grows: the new slots until they are all there, and then the old ones until they
    /// have moved. If a limit comes meanwhile they stay here, since dropping them takes long.
    in_transit: Vec<Option<Slot<P>>>,
    /// How many more states it takes before it must grow. `None` once it cannot.
    room: Option<usize>,
    heap_bytes: usize,
    max_bytes: usize,
    pass: NonZero<u32>,
}

impl<P: Problem> Table<P> {
    pub const fn new() -> Self {
        let pass = NonZero::<u32>::MIN;
        Self {
            slots: Vec::new(),
            in_transit: Vec::new(),
            room: Some(0),
            heap_bytes: 0,
            max_bytes: 0,
            pass,
        }
    }

    /// With a size of 0 there is no table.
    pub fn begin_pass(&mut self, max_bytes: usize) {
        self.pass = self.pass.saturating_add(1);
        self.max_bytes = if self.pass < NonZero::<u32>::MAX { max_bytes } else { 0 };
    }

    pub fn is_on(&self) -> bool {
        self.max_bytes > 0
    }

    /// Whether `state`, or one that dominates it, has been expanded in this pass at a cost of `g`
    /// or less, or in any at a lower cost. If not, notes that it now is.
    #[inline]
    pub fn is_transposition(
        &mut self,
        problem: &P,
        state: &P::State,
        g: P::Cost,
        precedence: Precedence,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        if !self.is_on() {
            return Ok(false);
        }
        if self.room == Some(0) {
            self.grow(meter)?;
        }
        let key = problem.state_key(state);
        let tag = key.as_ref().map_or_else(|| Tag::of(state), Tag::of);
        let pass = self.pass;
        let (depth, too_deep) = match precedence {
            Precedence::Any => (0, u32::MAX),
            Precedence::NoLonger(depth) => (depth, depth + 1),
            Precedence::Shorter(depth) => (depth, depth),
        };
        // Gains that cancel can make a way look cheaper by its rounding alone. This pass might then
        // drop that way as a tie, and so lose the state.
        let trusts_other_passes = !is_gain::<P::Cost>()
            || (P::Cost::ZERO.to_f64().is_some() && relative_rounding::<P::Cost>() == 0.0);
        let covers = |a: &P::State, b: &P::State| match key.is_some() {
            true => covers(problem, a, b),
            false => a == b,
        };
        let is_match = |known: &Slot<P>| match known.g <= g.tie_limit() {
            true if covers(&known.state, state) => true,
            _ => g <= known.g && covers(state, &known.state),
        };
        let index = self.find(tag, is_match);
        let spare_bytes = self.spare_bytes(meter);
        let is_better = |known: &Slot<P>| {
            let is_current = known.pass == pass;
            let is_cheaper = known.g.tie_limit() < g && (is_current || trusts_other_passes);
            let wins_tie = is_current && known.g <= g.tie_limit() && known.depth < too_deep;
            known.tag == tag && (is_cheaper || wins_tie) && covers(&known.state, state)
        };
        match self.slots.get_mut(index) {
            Some(Some(known)) if is_better(known) => return Ok(true),
            Some(Some(known)) if known.tag == tag && known.state == *state => {
                known.g = g;
                known.depth = depth;
                known.pass = pass;
            }
            Some(slot) => {
                let heap_bytes = |state: &P::State| allocated_bytes(problem.heap_bytes(state));
                let freed = slot.as_ref().map_or(0, |old| heap_bytes(&old.state));
                let needed = heap_bytes(state);
                if needed.saturating_sub(freed) <= spare_bytes {
                    meter.memory.release(freed);
                    meter.memory.adopt(needed);
                    self.heap_bytes = (self.heap_bytes + needed).saturating_sub(freed);
                    self.room = self.room.map(|room| room - usize::from(slot.is_none()));
                    *slot = Some(Slot { state: state.clone(), g, tag, depth, pass });
                } else {
                    self.room = None;
                }
            }
            None => {}
        }
        Ok(false)
    }

    /// The slot that has the state, or else the one to put it in.
    #[inline(always)]
    fn find(&self, tag: Tag, is_match: impl Fn(&Slot<P>) -> bool) -> usize {
        let length = self.slots.len();
        let home = ((u64::from(tag.0) * length as u64) >> 32) as usize;
        let ends = |&index: &usize| {
            self.slots[index].as_ref().is_none_or(|slot| slot.tag == tag && is_match(slot))
        };
        let probes = if self.room.is_some() { length } else { WAYS };
        (home..length).chain(0..home).take(probes).find(ends).unwrap_or(home)
    }

    /// The table is only a cache, so it leaves half the memory to the rest of the search.
    fn spare_bytes(&self, meter: &Meter) -> usize {
        let held = size_of_val(self.slots.as_slice()) + self.heap_bytes;
        self.max_bytes.saturating_sub(held).min(meter.memory.available().saturating_sub(held) / 2)
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let old = self.slots.len();
        let affordable = old + self.spare_bytes(meter) / size_of::<Option<Slot<P>>>();
        let length = (4 * old).clamp(16, 1 << 31).min(affordable);
        self.room = None;
        if length <= old + old / 4 {
            return Ok(());
        }
        let Ok(larger) = meter.memory.allocate(length) else { return Ok(()) };
        self.in_transit = larger;
        meter.fill(&mut self.in_transit, length, |_| None)?;
        std::mem::swap(&mut self.slots, &mut self.in_transit);
        self.room = Some(length / 2 - old / 2);
        while let Some(slot) = self.in_transit.pop() {
            if let Some(slot) = slot {
                let index = self.find(slot.tag, |_| false);
                self.slots[index] = Some(slot);
            }
            meter.step()?;
        }
        meter.memory.free(std::mem::take(&mut self.in_transit));
        self.room = self.room.filter(|&room| room > 0);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.slots.len() + self.in_transit.len()
    }

    /// Drops about `count` states of a table that is done with. Half of its slots may be empty.
    pub fn shrink(&mut self, count: usize) {
        for slots in [&mut self.slots, &mut self.in_transit] {
            slots.truncate(slots.len().saturating_sub(2 * count));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::{CancelToken, Limits};

    struct Numbers;

    impl Problem for Numbers {
        type State = u32;
        type Action = ();
        type Cost = u32;

        fn actions(&self, _: &u32) -> impl IntoIterator<Item = ()> {
            [()]
        }

        fn apply(&self, number: &u32, (): &()) -> (u32, u32) {
            (number + 1, 1)
        }

        fn is_goal(&self, _: &u32) -> bool {
            false
        }
    }

    #[test]
    fn a_limit_that_comes_while_it_grows_leaves_the_freeing_for_later() {
        let token = CancelToken::new();
        let mut meter = Meter::new(&Limits::none().with_cancel(token.clone()));
        let mut table = Table::new();
        table.begin_pass(usize::MAX);
        let mut number = 0;
        while table.len() < 10_000 || table.room != Some(0) {
            number += 1;
            let known = table.is_transposition(&Numbers, &number, 0, Precedence::Any, &mut meter);
            assert!(matches!(known, Ok(false)));
        }
        let before = table.len();
        token.cancel();
        assert!(table.grow(&mut meter).is_err());
        assert!((before + 1..5 * before).contains(&table.len()), "it keeps the unfinished slots");
    }
}
