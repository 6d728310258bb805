//! What is known of a position's pay-off. It is also the solver's table entry.

use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: i32,
    pub upper: i32,
}

impl Bounds {
    pub const UNKNOWN: Self = Self { lower: i32::MIN, upper: i32::MAX };

    #[inline(always)]
    pub fn of(range: RangeInclusive<i32>) -> Self {
        Self { lower: *range.start(), upper: *range.end() }
    }

    #[inline(always)]
    pub fn narrowed(self, entry: Option<[u64; 1]>) -> Self {
        entry.map_or(self, |[packed]| {
            self.with(packed as i32, true).with((packed >> 32) as i32, false)
        })
    }

    #[inline(always)]
    pub fn with(self, bound: i32, is_lower: bool) -> Self {
        match is_lower {
            true => Self { lower: self.lower.max(bound), ..self },
            false => Self { upper: self.upper.min(bound), ..self },
        }
    }

    #[inline(always)]
    pub fn pack(self) -> [u64; 1] {
        [u64::from(self.lower as u32) | u64::from(self.upper as u32) << 32]
    }

    /// The bound that answers the question, if one does.
    #[inline(always)]
    pub fn answer(self, threshold: i32) -> Option<i32> {
        if self.lower >= threshold {
            Some(self.lower)
        } else {
            (self.upper < threshold).then_some(self.upper)
        }
    }
}
