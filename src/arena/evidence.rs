//! Which games count as evidence. Bots without randomness play the same game again and again, and a
//! hundred copies show no more than one.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

/// The samples of a match. Each is the result of a round: all games from one opening or deal.
pub struct Evidence<Sample> {
    starts: Vec<Start<Sample>>,
    places: HashMap<u64, usize, FixedState>,
}

/// The rounds that began in the same position.
struct Start<Sample> {
    /// Each different course of play, with its result and how often it came.
    courses: Vec<(Sample, u32)>,
    places: HashMap<Course, usize, FixedState>,
    last: usize,
    rounds: u32,
    /// How many rounds went otherwise than the one before.
    changes: u32,
}

/// A hash of all that happened in a round.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Course(u64);

impl Course {
    pub fn note(&mut self, event: impl Hash) {
        self.0 = FixedState::default().hash_one((self.0, event));
    }
}

impl<Sample> Evidence<Sample> {
    pub fn new() -> Self {
        Self { starts: Vec::new(), places: HashMap::default() }
    }

    /// Adds a round, and tells `reweigh` of each sample with how many times more it counts now.
    pub fn add(
        &mut self,
        start: impl Hash,
        course: Course,
        sample: Sample,
        mut reweigh: impl FnMut(&Sample, i32),
    ) {
        let place =
            *self.places.entry(FixedState::default().hash_one(start)).or_insert(self.starts.len());
        if place == self.starts.len() {
            self.starts.push(Start {
                courses: Vec::new(),
                places: HashMap::default(),
                last: 0,
                rounds: 0,
                changes: 0,
            });
        }
        let start = &mut self.starts[place];
        let was_random = start.is_random();
        let place = *start.places.entry(course).or_insert(start.courses.len());
        if place == start.courses.len() {
            start.courses.push((sample, 0));
        }
        let (sample, count) = &mut start.courses[place];
        *count += 1;
        reweigh(sample, i32::from(*count == 1 || was_random));
        start.rounds += 1;
        start.changes += u32::from(place != start.last);
        start.last = place;
        let sign = i32::from(start.is_random()) - i32::from(was_random);
        if sign != 0 {
            start
                .courses
                .iter()
                .for_each(|(sample, count)| reweigh(sample, sign * (*count as i32 - 1)));
        }
    }
}

impl<Sample> Start<Sample> {
    /// Where play keeps changing, a game that comes again is a fresh draw, as in a game with few
    /// lines. An engine whose table warms up changes only at first.
    fn is_random(&self) -> bool {
        self.changes >= 4 && 3 * self.changes >= self.rounds
    }
}
