//! What the table holds of a position.
//!
//! A value from another depth would not be the plain algorithm's, so one that rests on estimates is
//! kept under the position and the depth together. Under the position alone are the move to try
//! first, and the bounds that hold at every depth from some on.

use super::star1::Value;
use crate::games::parts::table::{Table, signature};

#[derive(Clone, Copy)]
struct Entry {
    lower: f64,
    upper: f64,
    height: u32,
    best_move: u32,
}

impl Entry {
    const UNKNOWN: Self =
        Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY, height: 0, best_move: 0 };

    fn read(table: &Table<3>, key: u64) -> Self {
        table.get(key).map_or(Self::UNKNOWN, |[lower, upper, rest]| Self {
            lower: f64::from_bits(lower),
            upper: f64::from_bits(upper),
            height: rest as u32,
            best_move: (rest >> 32) as u32,
        })
    }

    fn write(self, table: &Table<3>, key: u64, work: u64) {
        let rest = u64::from(self.height) | u64::from(self.best_move) << 32;
        table.put(key, [self.lower.to_bits(), self.upper.to_bits(), rest], work);
    }

    fn answer(self, (alpha, beta): (f64, f64)) -> Option<Value> {
        let number = match self {
            Self { lower, upper, .. } if lower >= beta || lower == upper => lower,
            Self { upper, .. } if upper <= alpha => upper,
            _ => return None,
        };
        Some(Value { number, height: self.height })
    }

    fn with(self, value: Value, (alpha, beta): (f64, f64)) -> Self {
        Self {
            lower: if value.number > alpha { value.number } else { self.lower },
            upper: if value.number < beta { value.number } else { self.upper },
            height: self.height.max(value.height),
            ..self
        }
    }
}

/// Both entries of a position, for a search of some depth.
pub struct Known {
    keys: [u64; 2],
    entries: [Entry; 2],
    depth: u32,
}

impl Known {
    pub fn of(table: &Table<3>, position: u64, depth: u32) -> Self {
        let keys = [position, signature(&(position, depth))];
        Self { keys, entries: keys.map(|key| Entry::read(table, key)), depth }
    }

    pub fn best_move(&self) -> u32 {
        self.entries[0].best_move
    }

    /// The value, or a bound that puts it outside `window`.
    pub fn answer(&self, window: (f64, f64)) -> Option<Value> {
        let [at_any_depth, at_this_depth] = self.entries;
        let lasting = at_any_depth.answer(window).filter(|value| value.height <= self.depth);
        lasting.or_else(|| at_this_depth.answer(window))
    }

    pub fn store(
        mut self,
        table: &Table<3>,
        (value, window): (Value, (f64, f64)),
        best_move: Option<u32>,
        work: u64,
    ) {
        let which = usize::from(!value.is_final());
        let is_new_move = best_move
            .is_some_and(|best| std::mem::replace(&mut self.entries[0].best_move, best) != best);
        if is_new_move && which == 1 {
            self.entries[0].write(table, self.keys[0], work);
        }
        self.entries[which].with(value, window).write(table, self.keys[which], work);
    }
}
