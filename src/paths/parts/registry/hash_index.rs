//! A hash table from states to node ids, which holds no state itself.
//!
//! An ordinary table doubles all at once: for a moment it needs three times its memory, and at a
//! gigabyte it stalls for seconds. This one is made of small segments that split one at a time
//! (extendible hashing). The top bits of a tag choose the segment, and the low bits the slot.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::util::platform::prefetch;
use crate::util::{Memory, OutOfMemory};

const FIRST_SLOTS: usize = 32;
const SPARSE_DEPTH: u32 = 8;
const SEGMENT_SLOTS: usize = 4096;

/// Thirty-two bits of a state's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

impl Tag {
    #[inline(always)]
    pub fn of(state: &impl Hash) -> Self {
        let hash = FixedState::default().hash_one(state);
        Self((hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32)
    }

    /// A hash for a cache, where a clash costs little and every cycle before the look-up counts.
    #[inline(always)]
    pub fn quickly(state: &impl Hash) -> usize {
        FixedState::default().hash_one(state) as usize
    }
}

#[derive(Clone, Copy)]
struct Slot {
    tag: Tag,
    id: u32,
}

const VACANT: Slot = Slot { tag: Tag(0), id: u32::MAX };

struct Segment {
    /// A power of two of them, probed linearly.
    slots: Vec<Slot>,
    /// How many more ids it takes before it must grow.
    room: usize,
    /// How many top bits its tags have in common.
    depth: u32,
}

impl Segment {
    fn new(length: usize, depth: u32, memory: &mut Memory) -> Result<Self, OutOfMemory> {
        let mut slots = memory.allocate(length)?;
        slots.resize(length, VACANT);
        Ok(Self { slots, room: Self::capacity(length, depth), depth })
    }

    /// Half-empty segments have shorter probes, which is worth the memory while that is little.
    fn capacity(length: usize, depth: u32) -> usize {
        if depth < SPARSE_DEPTH { length / 8 * 3 } else { length / 4 * 3 }
    }

    /// Where the probe for `tag` ends: at an id that `is_match`es, or at a vacant slot.
    #[inline(always)]
    fn probe(&self, tag: Tag, is_match: impl Fn(u32) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut offset = tag.0 as usize & mask;
        loop {
            let slot = self.slots[offset];
            if slot.id == VACANT.id || (slot.tag == tag && is_match(slot.id)) {
                return offset;
            }
            offset = (offset + 1) & mask;
        }
    }

    fn insert(&mut self, slot: Slot) {
        let offset = self.probe(slot.tag, |_| false);
        self.slots[offset] = slot;
        self.room -= 1;
    }
}

/// Where a state is, or belongs. It holds until the next look-up.
#[derive(Clone, Copy)]
pub struct Spot {
    segment: usize,
    offset: usize,
    tag: Tag,
    pub known: Option<u32>,
}

pub struct HashIndex {
    segments: Vec<Segment>,
    /// For each value of the top `depth` bits of a tag, its segment.
    directory: Vec<u32>,
    depth: u32,
    /// While the index is being emptied: how many segments are done.
    emptied: usize,
}

impl HashIndex {
    pub const fn new() -> Self {
        Self { segments: Vec::new(), directory: Vec::new(), depth: 0, emptied: 0 }
    }

    #[inline(always)]
    fn segment_of(&self, tag: Tag) -> usize {
        let prefix = (u64::from(tag.0) << self.depth >> 32) as usize;
        self.directory.get(prefix).map_or(0, |&segment| segment as usize)
    }

    #[inline(always)]
    pub fn prefetch(&self, tag: Tag) {
        if let Some(Segment { slots, .. }) = self.segments.get(self.segment_of(tag)) {
            prefetch(&slots[tag.0 as usize & (slots.len() - 1)]);
        }
    }

    /// The id with this tag that `is_match`es.
    #[inline]
    pub fn get(&self, tag: Tag, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        let segment = self.segments.get(self.segment_of(tag))?;
        Some(segment.slots[segment.probe(tag, is_match)].id).filter(|&id| id != VACANT.id)
    }

    /// Finds the id with this tag that `is_match`es, or else a place with room for one.
    #[inline(always)]
    pub fn look_up(
        &mut self,
        tag: Tag,
        is_match: impl Fn(u32) -> bool,
        memory: &mut Memory,
    ) -> Result<Spot, OutOfMemory> {
        loop {
            let number = self.segment_of(tag);
            match self.segments.get(number) {
                Some(segment) if segment.room > 0 => {
                    let offset = segment.probe(tag, is_match);
                    let known = Some(segment.slots[offset].id).filter(|&id| id != VACANT.id);
                    return Ok(Spot { segment: number, offset, tag, known });
                }
                _ => self.grow(tag, memory)?,
            }
        }
    }

    #[inline(always)]
    pub fn set(&mut self, place: Spot, id: u32) {
        let segment = &mut self.segments[place.segment];
        segment.slots[place.offset] = Slot { tag: place.tag, id };
        segment.room -= usize::from(place.known.is_none());
    }

    #[cold]
    fn grow(&mut self, tag: Tag, memory: &mut Memory) -> Result<(), OutOfMemory> {
        memory.reserve(&mut self.segments, 1)?;
        let number = self.segment_of(tag);
        let Some(full) = self.segments.get(number) else {
            self.segments.push(Segment::new(FIRST_SLOTS, 0, memory)?);
            return Ok(());
        };
        // Under a poor `Hash` splitting never ends, and only the directory grows.
        let is_lopsided =
            full.depth == self.depth && self.directory.len() > 8 * self.segments.len();
        if full.slots.len() < SEGMENT_SLOTS || is_lopsided {
            let mut larger = Segment::new(2 * full.slots.len(), full.depth, memory)?;
            full.slots
                .iter()
                .filter(|slot| slot.id != VACANT.id)
                .for_each(|&slot| larger.insert(slot));
            memory.free(std::mem::replace(&mut self.segments[number], larger).slots);
            return Ok(());
        }
        self.split(number, tag, memory)
    }

    /// Divides the segment of `tag` by the first bit that its tags do not have in common.
    fn split(&mut self, number: usize, tag: Tag, memory: &mut Memory) -> Result<(), OutOfMemory> {
        let length = self.segments[number].slots.len();
        let depth = self.segments[number].depth + 1;
        if depth > self.depth {
            let mut doubled = memory.allocate(2 << self.depth)?;
            doubled.extend((0..2 << self.depth).map(|at| self.directory.get(at / 2).unwrap_or(&0)));
            memory.free(std::mem::replace(&mut self.directory, doubled));
            self.depth += 1;
        }
        let low = Segment::new(length, depth, memory)?;
        let high =
            Segment::new(length, depth, memory).inspect_err(|_| memory.forget(&low.slots))?;
        let mut halves = [low, high];
        for &slot in self.segments[number].slots.iter().filter(|slot| slot.id != VACANT.id) {
            halves[(slot.tag.0 >> (32 - depth) & 1) as usize].insert(slot);
        }
        let [low, high] = halves;
        memory.free(std::mem::replace(&mut self.segments[number], low).slots);

        let span = 1 << (self.depth - depth);
        let first = (tag.0 >> (32 - depth) | 1) as usize * span;
        self.directory[first..first + span].fill(self.segments.len() as u32);
        self.segments.push(high);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let slots: usize = self.segments.iter().map(|segment| segment.slots.len()).sum();
        slots * size_of::<Slot>()
            + self.segments.capacity() * size_of::<Segment>()
            + self.directory.len() * size_of::<u32>()
    }

    /// Empties one segment, and says whether any is left to do; until none is, the index is fit
    /// only for this. One that was little used is freed instead, so that emptying costs in step
    /// with use.
    pub fn empty_segment(&mut self, memory: &mut Memory) -> bool {
        let is_sparse = |Segment { slots, room, depth }: &Segment| {
            Segment::capacity(slots.len(), *depth) - room < slots.len() / 128
        };
        let is_being_freed = self.directory.is_empty() && self.segments.len() > 1;
        if self.emptied == 0 && (is_being_freed || self.segments.first().is_none_or(is_sparse)) {
            return self.free_segment(memory);
        }
        let segment = &mut self.segments[self.emptied];
        segment.slots.fill(VACANT);
        segment.room = Segment::capacity(segment.slots.len(), segment.depth);
        self.emptied = (self.emptied + 1) % self.segments.len();
        self.emptied > 0
    }

    /// Frees one segment, and says whether any is left; until none is, the index is fit only for
    /// this.
    pub fn free_segment(&mut self, memory: &mut Memory) -> bool {
        memory.free(std::mem::take(&mut self.directory));
        self.depth = 0;
        self.emptied = 0;
        if let Some(segment) = self.segments.pop() {
            memory.free(segment.slots);
        }
        if self.segments.is_empty() {
            memory.free(std::mem::take(&mut self.segments));
        }
        !self.segments.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds_every_id_again(count: u32, tag_of: impl Fn(u32) -> Tag) {
        let mut index = HashIndex::new();
        let mut memory = Memory::new(usize::MAX);
        for is_second_round in [false, true] {
            for id in 0..count {
                let place = index.look_up(tag_of(id), |known| known == id, &mut memory).unwrap();
                assert_eq!(place.known, is_second_round.then_some(id));
                index.set(place, id);
            }
        }
        assert!(memory.used() < 64 * count as usize + (1 << 20));
    }

    #[test]
    fn ids_survive_splits() {
        finds_every_id_again(200_000, |id| Tag::of(&id));
    }

    #[test]
    fn ids_survive_the_late_split_of_a_shallow_segment() {
        // The first tags deepen the directory, while most of it points at a few segments.
        finds_every_id_again(90_000, |id| Tag(Tag::of(&id).0 >> if id < 30_000 { 3 } else { 0 }));
    }

    #[test]
    fn ids_survive_a_poor_hash() {
        finds_every_id_again(7_000, |_| Tag(u32::MAX));
        finds_every_id_again(50_000, Tag);
    }
}
