//! Rapid action value estimation (RAVE): a move gets credit for every playout in which its side
//! made it at any later time (*all moves as first*). That says much of a move long before it is
//! tried.

use crate::games::parts::move_history::MoveKey;
use crate::util::{Memory, OutOfMemory};

const SLOTS: usize = 1 << 12;

/// The visits at which a move's own mean counts as much as its RAVE mean, at the most.
const EQUIVALENCE: f64 = 1000.0;

/// A new move counts as if it had so many playouts at the value of its position.
pub const PRIOR_VISITS: f32 = 8.0;

/// The share of a move's value that its RAVE mean makes up, by Gelly and Silver's schedule.
#[inline(always)]
pub fn share(visits: f64, rave_visits: f64) -> f64 {
    rave_visits / (rave_visits + visits + rave_visits * visits / EQUIVALENCE)
}

/// The moves of the present playout: a hash set that is emptied by a new stamp.
#[derive(Default)]
pub struct Played {
    /// Empty without RAVE.
    slots: Vec<(MoveKey, u32)>,
    stamp: u32,
    room: usize,
}

impl Played {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        // Where memory is this short, the tree needs it more.
        if memory.available() < 4 * SLOTS * size_of::<(MoveKey, u32)>() {
            return Err(OutOfMemory);
        }
        let mut slots = memory.allocate(SLOTS)?;
        slots.resize(SLOTS, (MoveKey::NONE, 0));
        Ok(Self { slots, stamp: 0, room: 0 })
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn clear(&mut self) {
        (self.stamp, self.room) = (self.stamp.wrapping_add(1), self.slots.len() / 2);
        if self.stamp == 0 {
            self.slots.fill((MoveKey::NONE, 0));
            self.stamp = 1;
        }
    }

    #[inline(always)]
    fn slot(&self, key: MoveKey) -> usize {
        let mut slot = key.place_among(SLOTS);
        while self.slots[slot].1 == self.stamp && self.slots[slot].0 != key {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    /// The end of a very long playout is left out.
    #[inline(always)]
    pub fn insert(&mut self, key: MoveKey) {
        if let Some(room) = self.room.checked_sub(1) {
            let slot = self.slot(key);
            (self.slots[slot], self.room) = ((key, self.stamp), room);
        }
    }

    #[inline(always)]
    pub fn contains(&self, key: MoveKey) -> bool {
        self.slots[self.slot(key)].1 == self.stamp
    }
}
