//! What the bonus for exploring is made of.
//!
//! It goes by how far apart the results of a call lie, so that pay-offs of any scale or offset need
//! no tuning. Each call finds that anew: another position may have had other stakes.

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

/// The natural logarithm of a number of 1 or more, to within 0.06, from the bits of the float.
#[inline(always)]
pub fn rough_ln(number: f32) -> f32 {
    (number.to_bits() - 1_f32.to_bits()) as f32 * (std::f32::consts::LN_2 / (1 << 23) as f32)
}
