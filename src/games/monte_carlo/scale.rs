//! How far apart the results of a call lie, so that pay-offs of any scale or offset need no tuning.
//!
//! Each call finds it anew: another position may have had other stakes.

#[derive(Clone, Copy)]
pub struct Scale {
    lowest: f64,
    highest: f64,
}

impl Scale {
    pub const UNKNOWN: Self = Self { lowest: f64::MAX, highest: f64::MIN };

    #[inline(always)]
    pub fn note(&mut self, result: f64) {
        self.lowest = if result < self.lowest { result } else { self.lowest };
        self.highest = if result > self.highest { result } else { self.highest };
    }

    #[inline(always)]
    pub fn spread(self) -> f64 {
        if self.lowest < self.highest { self.highest - self.lowest } else { 1.0 }
    }
}
