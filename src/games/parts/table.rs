//! The transposition table: what is known of positions, by their signatures.
//!
//! A search mostly waits for this table, so it starts small enough for the fastest cache and grows
//! with the work; that also makes a new or cleared engine cheap. A position can lie in only one
//! cache line.
//!
//! Threads share it without locks. An entry's key holds the signature mixed with a checksum of
//! the entry's data, so an entry torn by two writers matches no position.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;

use crate::control::{Halt, Meter};
use crate::util::platform::{prefer_huge_pages, prefetch};

#[inline(always)]
pub fn signature(state: &impl Hash) -> u64 {
    FixedState::default().hash_one(state)
}

/// The low byte of a signature is implied by its line, so a key holds the entry's rank there:
/// two bits of age and six for the logarithm of the work that it saves. Zero is an empty entry.
const RANK: u64 = 0xff;
const AGE: u64 = 0xc0;
const MIN_LINES: usize = RANK as usize + 1;
const GROWTH: usize = 4;
const CACHED_LINES: usize = 1 << 14;

/// The work of many calls together makes it no larger. More would slow them by its cache misses.
const MAX_LINES_FOR_SHORT_CALLS: usize = 1 << 18;

#[derive(Default)]
#[repr(align(64))]
struct Line([AtomicU64; 8]);

/// A table whose entries are a key and `WORDS` words of data; `WORDS` is 1 or 3.
pub struct Table<const WORDS: usize> {
    lines: Vec<Line>,
    /// The start of the next size, if a limit broke off the growing.
    larger: Vec<Line>,
    max_bytes: usize,
    age: u64,
    /// The expansions since the table last grew, or tried to.
    work: u64,
}

impl<const WORDS: usize> Table<WORDS> {
    /// The expansions that make the table grow. A table that is overfull but in the cache beats a
    /// roomy one.
    const WORK_PER_LINE: u64 = if WORDS == 1 { 16 } else { 8 };

    pub fn new(max_bytes: usize) -> Self {
        Self { lines: Vec::new(), larger: Vec::new(), max_bytes, age: 0, work: 0 }
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.max_bytes);
    }

    /// Whether a look-up is likely to wait for memory.
    #[inline(always)]
    pub fn is_beyond_cache(&self) -> bool {
        self.lines.len() > CACHED_LINES
    }

    fn line(&self, signature: u64) -> Option<&Line> {
        self.lines.get(signature as usize & self.lines.len().wrapping_sub(1))
    }

    #[inline(always)]
    pub fn prefetch(&self, signature: u64) {
        if let Some(line) = self.line(signature) {
            prefetch(line);
        }
    }

    #[inline(always)]
    pub fn get(&self, signature: u64) -> Option<[u64; WORDS]> {
        for (key, data) in self.line(signature)?.0.chunks_exact(WORDS + 1).map(read) {
            if (key ^ signature) >> 32 == 0 && key ^ mix(&data) ^ signature <= RANK {
                return Some(data);
            }
        }
        None
    }

    /// Stores what `work` expansions found out, in place of the entry that is worth least.
    #[inline(always)]
    pub fn put(&self, signature: u64, data: [u64; WORDS], work: u64) {
        let Some(line) = self.line(signature) else { return };
        // The way is kept in the low bits of its worth, so that choosing takes no branch.
        let mut least = u64::MAX;
        for way in 0..8 / (WORDS + 1) {
            let key = line.0[way * (WORDS + 1)].load(Relaxed);
            // The age wraps round, so that this call's is the highest.
            let worth = key.wrapping_sub(self.age + 0x40) & RANK;
            let is_other_position = (key != 0) & ((key ^ signature) >> 32 != 0);
            let is_empty = u64::from(key == 0);
            least = least.min((worth * u64::from(is_other_position) + is_empty) * 4 + way as u64);
        }
        let way = least as usize % (8 / (WORDS + 1));
        let rank = self.age | u64::from((work | 1).ilog2() + 1).min(63);
        let entry = &line.0[way * (WORDS + 1)..][..WORDS + 1];
        write(entry, (signature ^ mix(&data)) & !RANK | rank, data);
    }

    /// Starts a call of the engine, against whose memory limit the table counts.
    ///
    /// Unless the call `resumes` the last one, older entries now give way first, and a call that
    /// is too short to afford the growing does so only once it has done more work than that takes.
    pub fn begin_call(&mut self, resumes: bool, meter: &mut Meter) {
        let bytes = |lines: &Vec<Line>| lines.capacity() * size_of::<Line>();
        let room = meter.memory.available() / 4 * 3;
        if !resumes || bytes(&self.lines) + bytes(&self.larger) > room {
            self.larger = Vec::new();
            if self.lines.len() >= MAX_LINES_FOR_SHORT_CALLS
                || !meter.allows(2 * self.lines.len() as u64)
            {
                self.work = self.work.min((Self::WORK_PER_LINE - 2) * self.lines.len() as u64);
            }
            self.age = (self.age + 0x40) & AGE;
        }
        if bytes(&self.lines) > room {
            self.clear();
        }
        meter.memory.inherit(bytes(&self.lines) + bytes(&self.larger));
    }

    pub fn add_work(&mut self, expansions: u64) {
        self.work += expansions;
    }

    /// Gives the expansions after which to call it again.
    pub fn grow_if_due(&mut self, meter: &mut Meter) -> Result<u64, Halt> {
        if self.larger.capacity() == 0 {
            // The old lines are held until the new are filled, and the stack needs room too.
            let affordable =
                self.max_bytes.min(meter.memory.available() / 4 * 3) / size_of::<Line>();
            let wanted = (self.lines.len() * GROWTH).max(MIN_LINES);
            let length = wanted.min(affordable.checked_ilog2().map_or(0, |bits| 1 << bits));
            let due = Self::WORK_PER_LINE * self.lines.len() as u64;
            if length <= self.lines.len() || length < MIN_LINES {
                return Ok(u64::MAX);
            } else if self.work < due {
                return Ok(due - self.work);
            }
            self.work = 0;
            let Ok(larger) = meter.memory.allocate(length) else { return Ok(u64::MAX) };
            self.larger = larger;
            prefer_huge_pages(&mut self.larger);
        }
        let length = 1 << self.larger.capacity().ilog2();
        while self.larger.len() < length {
            meter.step()?;
            let mut larger = std::mem::take(&mut self.larger);
            let batch = (larger.len()..length).take(1024);
            larger.extend(batch.map(|index| self.inherited_line(index, length)));
            self.larger = larger;
        }
        meter.memory.free(std::mem::replace(&mut self.lines, std::mem::take(&mut self.larger)));
        self.grow_if_due(meter)
    }

    /// The line at `index` of a table of `length` lines, with the entries that move there.
    #[inline]
    fn inherited_line(&self, index: usize, length: usize) -> Line {
        let line = Line::default();
        let old = self.line(index as u64).into_iter().flat_map(|old| old.0.chunks_exact(WORDS + 1));
        for ((key, data), entry) in old.map(read::<WORDS>).zip(line.0.chunks_exact(WORDS + 1)) {
            let belongs = ((key ^ mix(&data)) as usize ^ index) & (length - 1) <= RANK as usize;
            let mask = u64::from(belongs).wrapping_neg();
            write(entry, key & mask, data.map(|word| word & mask));
        }
        line
    }
}

#[inline(always)]
fn read<const WORDS: usize>(entry: &[AtomicU64]) -> (u64, [u64; WORDS]) {
    (entry[0].load(Relaxed), std::array::from_fn(|word| entry[word + 1].load(Relaxed)))
}

#[inline(always)]
fn write<const WORDS: usize>(entry: &[AtomicU64], key: u64, data: [u64; WORDS]) {
    entry[0].store(key, Relaxed);
    for word in 0..WORDS {
        entry[word + 1].store(data[word], Relaxed);
    }
}

/// A checksum of `data`, clear of the rank and of the high half, which a probe compares first.
#[inline(always)]
fn mix<const WORDS: usize>(data: &[u64; WORDS]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    data.iter().fold(ODD, |mixed, word| (mixed.rotate_left(32) ^ word).wrapping_mul(ODD)) >> 40 << 8
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::Limits;

    #[test]
    fn entries_survive_growth() {
        let limits = Limits::none();
        let mut table = Table::<1>::new(1 << 20);
        let mut meter = Meter::new(&limits);
        table.grow_if_due(&mut meter).unwrap();
        (0..500_u64).for_each(|number| table.put(signature(&number), [number], 1));
        let known =
            |table: &Table<1>| (0..1000_u64).map(|n| table.get(signature(&n))).collect::<Vec<_>>();
        let before = known(&table);
        assert!(before.iter().flatten().count() > 450);
        assert!(
            before.iter().zip(0..).all(|(found, number)| found.is_none_or(|data| data == [number]))
        );
        for lines in [1024, 4096, 16384, 16384] {
            table.work = u64::MAX;
            table.grow_if_due(&mut meter).unwrap();
            assert_eq!((table.lines.len(), meter.memory.used()), (lines, 64 * lines));
            assert_eq!(known(&table), before);
        }
    }

    #[test]
    fn the_entry_that_saves_least_work_gives_way() {
        let limits = Limits::none();
        let mut table = Table::<3>::new(1 << 20);
        table.grow_if_due(&mut Meter::new(&limits)).unwrap();
        let in_line_zero = |number: u64| number << 32;
        for (number, work) in [(1, 1000), (2, 10), (1, 2000), (3, 1)] {
            table.put(in_line_zero(number), [number, work, 0], work);
        }
        let found = [1, 2, 3].map(|number| table.get(in_line_zero(number)));
        assert_eq!(found, [Some([1, 2000, 0]), None, Some([3, 1, 0])]);
    }

    #[test]
    fn a_torn_entry_matches_nothing() {
        let limits = Limits::none();
        let mut table = Table::<1>::new(1 << 20);
        table.grow_if_due(&mut Meter::new(&limits)).unwrap();
        table.put(7 << 32, [2], 1);
        table.lines[0].0[1].store(3, Relaxed);
        assert_eq!(table.get(7 << 32), None);
    }
}
