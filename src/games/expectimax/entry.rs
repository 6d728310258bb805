//! What the table holds of a position.
//!
//! A value from another depth would not be the plain algorithm's, so one that rests on estimates is
//! an [`Estimated`] entry, under the position and the depth together. Under the position alone is a
//! [`Lasting`] one: the move to try first, and the bounds that hold at every depth from some on.

use super::value::{Value, Window};
use crate::games::parts::table::Table;
use crate::model::Player;

/// An unlikely line is cut off sooner. What it found serves another that is at most so much
/// likelier.
const LIKELIER: f32 = 4.0;

/// The bound that settles the value, or puts it outside `window`: 0 for the lower, 1 for the upper.
#[inline(always)]
fn answering([lower, upper]: [f64; 2], window: Window) -> Option<usize> {
    if lower >= window.beta || lower == upper {
        Some(0)
    } else {
        (upper <= window.alpha).then_some(1)
    }
}

pub struct Estimated {
    bounds: [f64; 2],
    height: u32,
    /// That of the line on which it was searched.
    probability: f32,
}

impl Estimated {
    #[inline(always)]
    pub fn key(signature: u64, depth: u32) -> u64 {
        signature ^ (u64::from(depth) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// What is of use to a line with this `probability`.
    #[inline(always)]
    pub fn read(table: &Table<3>, key: u64, probability: f64) -> Self {
        let probability = probability as f32;
        let stored = table.get(key).map(|[lower, upper, rest]| Self {
            bounds: [lower, upper].map(f64::from_bits),
            height: rest as u32,
            probability: f32::from_bits((rest >> 32) as u32),
        });
        let unknown = Self { bounds: [f64::NEG_INFINITY, f64::INFINITY], height: 0, probability };
        stored.filter(|stored| probability <= LIKELIER * stored.probability).unwrap_or(unknown)
    }

    #[inline(always)]
    pub fn answer(&self, window: Window) -> Option<Value> {
        answering(self.bounds, window)
            .map(|end| Value { number: self.bounds[end], height: self.height })
    }

    #[inline(always)]
    pub fn write(self, value: Value, window: Window, table: &Table<3>, key: u64, work: u64) {
        let lower = if value.number > window.alpha { value.number } else { self.bounds[0] };
        let upper = if value.number < window.beta { value.number } else { self.bounds[1] };
        let rest =
            u64::from(self.height.max(value.height)) | u64::from(self.probability.to_bits()) << 32;
        table.put(key, [lower.to_bits(), upper.to_bits(), rest], work);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Lasting {
    bounds: [f64; 2],
    /// For each bound.
    heights: [u32; 2],
    pub best_move: u32,
}

impl Lasting {
    pub const UNKNOWN: Self =
        Self { bounds: [f64::NEG_INFINITY, f64::INFINITY], heights: [0; 2], best_move: 0 };

    /// Three numbers share a word.
    const BITS: u32 = 21;
    const MAX: u32 = (1 << Self::BITS) - 1;

    #[inline(always)]
    pub fn read(table: &Table<3>, signature: u64) -> Self {
        table.get(signature).map_or(Self::UNKNOWN, |[lower, upper, rest]| {
            let [of_lower, of_upper, best_move] =
                [0, 1, 2].map(|place| (rest >> (place * Self::BITS)) as u32 & Self::MAX);
            Self {
                bounds: [lower, upper].map(f64::from_bits),
                heights: [of_lower, of_upper],
                best_move,
            }
        })
    }

    pub fn write(self, table: &Table<3>, signature: u64, work: u64) {
        let numbers = [self.best_move.min(Self::MAX), self.heights[1], self.heights[0]];
        let rest =
            numbers.into_iter().fold(0, |rest, number| rest << Self::BITS | u64::from(number));
        table.put(signature, [self.bounds[0].to_bits(), self.bounds[1].to_bits(), rest], work);
    }

    #[inline(always)]
    pub fn answer(self, window: Window, depth: u32) -> Option<Value> {
        let end = answering(self.bounds, window)?;
        let is_settled = self.bounds[0] == self.bounds[1] && self.bounds[0] < window.beta;
        let height =
            if is_settled { self.heights[0].max(self.heights[1]) } else { self.heights[end] };
        (height <= depth).then_some(Value { number: self.bounds[end], height })
    }

    /// What `player` is sure of.
    pub fn sure_for(self, player: Player) -> Value {
        Value { number: self.bounds[player as usize], height: self.heights[player as usize] }
    }

    /// Takes in a final `value`. Of equal bounds the one with the shorter proof stays, so that
    /// following the heights down always leads to the end of the game.
    pub fn learn(&mut self, Value { number, height }: Value, window: Window) {
        let is_news = [
            number > window.alpha && number >= self.bounds[0],
            number < window.beta && number <= self.bounds[1],
        ];
        for end in (0..2).filter(|&end| is_news[end] && height <= Self::MAX) {
            if number != self.bounds[end] || height < self.heights[end] {
                self.bounds[end] = number;
                self.heights[end] = height;
            }
        }
    }
}
