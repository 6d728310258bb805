//! Seeded random numbers, by Wang Yi's wyrand.
//!
//! A seed must give the same boards and picks in every release and on every platform, which no
//! crate's sequence is promised to do.

/// The engines' own generator of random numbers. A seed gives the same numbers in every release and
/// on every platform. It is not for cryptography.
///
/// ```
/// use spielbaum::SeededRng;
///
/// let mut rng = SeededRng::new(7);
/// let mut cards: Vec<u8> = (0..52).collect();
/// rng.shuffle(&mut cards);
/// let die = 1 + rng.below(6);
/// assert!(die <= 6 && !cards.is_sorted());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeededRng(u64);

impl SeededRng {
    /// Any number is a good seed.
    #[must_use]
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Sixty-four random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (product >> 64) as u64 ^ product as u64
    }

    /// One of `0..count`, all equally likely; 0 if `count` is.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        // The top of a product, as Lemire has it. A product whose bottom is among the few that
        // would favour some numbers is drawn again.
        let count = count as u64;
        loop {
            let product = u128::from(self.bits()) * u128::from(count);
            if product as u64 >= count || product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as usize;
            }
        }
    }

    /// Puts `items` in a random order, all orders equally likely.
    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// [`below`](Self::below), from the low half of the bits, as random boards are drawn.
    pub(crate) fn below_u32(&mut self, count: u32) -> u32 {
        loop {
            let product = u64::from(self.bits() as u32) * u64::from(count);
            if product as u32 >= count.wrapping_neg() % count {
                return (product >> 32) as u32;
            }
        }
    }

    /// At least 0, and below 1.
    #[inline]
    pub(crate) fn fraction(&mut self) -> f64 {
        loop {
            let fraction = (self.bits() >> 1) as f64 / (1_u64 << 63) as f64;
            if fraction < 1.0 {
                return fraction;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_draws_what_the_first_release_drew() {
        let mut random = SeededRng::new(42);
        assert_eq!(
            (random.below(1000), random.below_u32(1000), random.fraction()),
            (790, 320, 0.804458730791085)
        );
    }
}
