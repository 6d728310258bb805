//! Seeded random numbers, by Wang Yi's wyrand.
//!
//! A seed must give the same boards and picks in every release and on every platform, which no
//! crate's sequence is promised to do.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Random(u64);

impl Random {
    pub(crate) const fn new(seed: u64) -> Self {
        Self(seed)
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (product >> 64) as u64 ^ product as u64
    }

    /// A place among `count` items: the top of a product, as Lemire has it. A product whose
    /// bottom is among the few that would favour some places is drawn again.
    #[inline]
    pub(crate) fn below(&mut self, count: usize) -> usize {
        let count = count as u64;
        loop {
            let product = u128::from(self.bits()) * u128::from(count);
            if product as u64 >= count || product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as usize;
            }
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
        let mut random = Random::new(42);
        assert_eq!(
            (random.below(1000), random.below_u32(1000), random.fraction()),
            (790, 320, 0.804458730791085)
        );
    }
}
