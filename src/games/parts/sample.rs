//! A small sample of whole positions, which shows when a game's `Hash` leaves out what its `Eq`
//! has.
//!
//! Two such positions share their signature, so sampling by it takes both or neither. It takes all
//! at first, so that small games are covered, and then ever fewer, so that it costs next to
//! nothing.

use super::table::signature;
use crate::control::{Error, Halt, Meter};
use crate::model::Game;

const MAX_SLOTS: usize = 128;
const MAX_BYTES: usize = 64 << 10;

/// After so many samples it takes a quarter as many, down to one position in 4,096.
const SAMPLES_PER_RATE: u32 = 256;
const RAREST: u64 = u64::MAX >> 12;

pub struct StateSample<State> {
    /// It takes the signatures up to this.
    pub highest: u64,
    slots: Vec<Option<(u64, State)>>,
    taken: u32,
    /// A table that has mixed positions up stays wrong, so the error is given again.
    has_failed: bool,
}

impl<State: Clone + Eq + std::hash::Hash> StateSample<State> {
    pub const fn new() -> Self {
        Self { highest: u64::MAX, slots: Vec::new(), taken: 0, has_failed: false }
    }

    pub fn require_sound(&self) -> Result<(), Error> {
        if self.has_failed { Err(Error::HashDiffersFromEq) } else { Ok(()) }
    }

    /// The signature of `state`, which may become a sample.
    #[inline(always)]
    pub fn signature_of<G: Game<State = State>>(
        &mut self,
        game: &G,
        state: &State,
        meter: &mut Meter,
    ) -> Result<u64, Halt> {
        let signature = signature(state);
        if signature <= self.highest {
            self.take(game, signature, state, meter)?;
        }
        Ok(signature)
    }

    #[cold]
    #[inline(never)]
    pub fn take<G: Game<State = State>>(
        &mut self,
        game: &G,
        signature: u64,
        state: &State,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        self.taken = (self.taken + 1) % SAMPLES_PER_RATE;
        if self.taken == 0 {
            self.highest = RAREST.max(self.highest >> 2);
        }
        if self.slots.is_empty() {
            let count = (MAX_BYTES / (size_of::<(u64, State)>() + game.heap_bytes(state)))
                .clamp(1, MAX_SLOTS);
            if self.slots.try_reserve_exact(count).is_err() {
                return Ok(());
            }
            self.slots.resize_with(count, || None);
        }
        let place = signature as u32 as usize % self.slots.len();
        match &mut self.slots[place] {
            Some((known, twin)) if *known == signature => self.has_failed |= twin != state,
            slot => *slot = Some((signature, state.clone())),
        }
        self.require_sound().map_err(|error| meter.fail(error))
    }
}
