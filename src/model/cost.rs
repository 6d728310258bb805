use std::fmt::Debug;
use std::time::Duration;

/// What a step costs: an ordered quantity that can be added up.
///
/// The primitive integers, `f32`, `f64` and [`Duration`] are costs as they are, and so are tuples
/// of two to four costs, which are compared in order. [`Gain`](crate::Gain) is the one to maximise
/// with. A type of your own needs two constants and one method:
///
/// ```
/// use spielbaum::Cost;
///
/// /// Fewest changes of train first, then the shortest ride.
/// #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
/// struct Journey {
///     changes: u8,
///     minutes: u32,
/// }
///
/// impl Cost for Journey {
///     const ZERO: Self = Journey { changes: 0, minutes: 0 };
///     const INFINITY: Self = Journey { changes: u8::MAX, minutes: u32::MAX };
///
///     fn checked_add(self, other: Self) -> Option<Self> {
///         Some(Journey {
///             changes: self.changes.checked_add(other.changes)?,
///             minutes: self.minutes.checked_add(other.minutes)?,
///         })
///     }
/// }
/// ```
///
/// # Floats
///
/// Sums of floats depend on the order of adding, so two costs count as equal when they differ by no
/// more than a relative 10⁻¹² (`f64`) or 10⁻⁶ (`f32`). Bounds and optimality hold within that
/// tolerance for each step of the path, so prefer `f64` where paths are long. Where gains and
/// losses cancel, it is relative to them, and not to their sum. In a tuple, only the last field has
/// a tolerance.
pub trait Cost: Copy + PartialOrd + Debug {
    /// The cost of doing nothing.
    const ZERO: Self;

    /// More than any real cost: `MAX` for integers. A step that costs this is no step, and a
    /// state with this estimate is a dead end.
    const INFINITY: Self;

    /// What no step, estimate or solution is below. Only gains have one below [`ZERO`](Self::ZERO),
    /// and it stays the same whatever finite cost is added to it.
    const LEAST: Self = Self::ZERO;

    /// The sum, or `None` if the type cannot hold it.
    fn checked_add(self, other: Self) -> Option<Self>;

    /// A cost that the true sum is not below, where [`checked_add`](Self::checked_add) fails.
    ///
    /// For a plain number that is `INFINITY`. The default is the larger term, which is always safe:
    /// a search that meets such a sum fails, unless it has a solution that costs no more.
    fn overflow_bound(self, other: Self) -> Self {
        safe_bound(self, other)
    }

    /// The cost as a float. Weights and relative gaps need this and [`from_f64`](Self::from_f64).
    ///
    /// [`LeastCost`](crate::LeastCost) presorts its nodes by it, so a higher cost must never give
    /// a lower float.
    fn to_f64(self) -> Option<f64> {
        None
    }

    /// The largest cost that is at most `value`, or `None` if `value` is out of range.
    fn from_f64(value: f64) -> Option<Self> {
        let _ = value;
        None
    }

    /// The cost as a whole number, for types whose every value is one.
    ///
    /// It lets [`LeastCost`](crate::LeastCost) sort small costs into buckets, which is faster
    /// than a heap, and lets a bound be rounded up. It must keep the order of costs.
    fn to_index(self) -> Option<usize> {
        None
    }

    /// The largest cost that still counts as equal to this one. Types whose sums are rounded
    /// return a little more than `self`.
    fn tie_limit(self) -> Self {
        self
    }

    /// A limit that no rounding reaches, which in a tuple may be that of any field.
    #[doc(hidden)]
    fn tie_limit_of_every_field(self) -> Self {
        self.tie_limit()
    }
}

fn safe_bound<C: Cost>(a: C, b: C) -> C {
    match is_gain::<C>() {
        true => C::LEAST,
        false if a > b => a,
        false => b,
    }
}

/// Whether a path can get cheaper as it goes on.
#[inline(always)]
pub(crate) fn is_gain<C: Cost>() -> bool {
    C::LEAST < C::ZERO
}

/// Whether any part of `cost` is NaN. A comparison with another would stop at a tuple's first
/// field.
#[inline(always)]
pub(crate) fn is_nan<C: Cost>(cost: C) -> bool {
    cost.partial_cmp(&cost).is_none()
}

/// Whether a step may cost that much.
#[inline(always)]
pub(crate) fn is_valid_step<C: Cost>(step: C) -> bool {
    !is_nan(step) && if is_gain::<C>() { step > C::LEAST } else { step >= C::ZERO }
}

/// The share of a sum that may be rounding: 0 for a type that is exact, or is no plain number.
#[inline(always)]
pub(crate) fn relative_rounding<C: Cost>() -> f64 {
    C::from_f64(1.0).and_then(|one| one.tie_limit().to_f64()).map_or(0.0, |limit| limit - 1.0)
}

/// `cost`, moved by the rounding that sums of so many `steps` can gather: up, or for a negative
/// number, down. A type's own tolerance covers sixteen.
#[inline]
pub(crate) fn rounded_over<C: Cost>(cost: C, steps: f64) -> C {
    let limit = cost.tie_limit();
    let floats = (limit > cost && steps.abs() > 16.0).then(|| cost.to_f64().zip(limit.to_f64()));
    let moved = floats
        .flatten()
        .and_then(|(cost, limit)| C::from_f64(cost + (limit - cost) * steps / 16.0));
    moved.unwrap_or(if steps < 0.0 { cost } else { limit })
}

/// The sum, or else the most that it is known to be.
#[inline(always)]
pub(crate) fn sum_at_least<C: Cost>(a: C, b: C) -> C {
    a.checked_add(b).unwrap_or_else(|| if b >= C::INFINITY { b } else { a.overflow_bound(b) })
}

/// Whether the estimate `a` puts a state nearer to a goal than `b` does.
#[inline(always)]
pub(crate) fn is_nearer<C: Cost>(a: C, b: C) -> bool {
    if is_gain::<C>() { a > b } else { a < b }
}

macro_rules! integer_costs {
    ($($integer:ty)*) => {$(
        impl Cost for $integer {
            const ZERO: Self = 0;
            const INFINITY: Self = <$integer>::MAX;

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                <$integer>::checked_add(self, other)
            }

            #[inline]
            fn overflow_bound(self, _: Self) -> Self {
                Self::MAX
            }

            #[inline]
            fn to_f64(self) -> Option<f64> {
                Some(self as f64)
            }

            #[inline]
            fn from_f64(value: f64) -> Option<Self> {
                // `MAX + 1` is a power of two, so unlike `MAX` it is exact as a float.
                let in_range = value >= Self::MIN as f64 && value < Self::MAX as f64 + 1.0;
                in_range.then(|| if value < 0.0 { value.floor() as Self } else { value as Self })
            }

            #[inline]
            fn to_index(self) -> Option<usize> {
                usize::try_from(self).ok()
            }
        }
    )*};
}

integer_costs!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! float_costs {
    ($($float:ident within $tolerance:literal),*) => {$(
        impl Cost for $float {
            const ZERO: Self = 0.0;
            const INFINITY: Self = $float::INFINITY;

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|sum| *sum < $float::INFINITY)
            }

            #[inline]
            fn overflow_bound(self, _: Self) -> Self {
                $float::INFINITY
            }

            #[inline]
            fn to_f64(self) -> Option<f64> {
                Some(f64::from(self))
            }

            #[inline]
            fn from_f64(value: f64) -> Option<Self> {
                let nearest = value as Self;
                let below = if f64::from(nearest) > value { nearest.next_down() } else { nearest };
                nearest.is_finite().then_some(below)
            }

            #[inline]
            fn tie_limit(self) -> Self {
                // The largest finite cost must not come to tie with infinity.
                let limit = self * (1.0 + $tolerance);
                let limit = if limit < $float::MAX { limit } else { $float::MAX };
                if limit > self { limit } else { self }
            }
        }
    )*};
}

float_costs!(f32 within 1e-6, f64 within 1e-12);

/// As a float, a duration counts in seconds.
impl Cost for Duration {
    const ZERO: Self = Duration::ZERO;
    const INFINITY: Self = Duration::MAX;

    #[inline]
    fn checked_add(self, other: Self) -> Option<Self> {
        Duration::checked_add(self, other)
    }

    fn overflow_bound(self, _: Self) -> Self {
        Duration::MAX
    }

    fn to_f64(self) -> Option<f64> {
        Some(self.as_secs_f64())
    }

    fn from_f64(value: f64) -> Option<Self> {
        let nearest = Duration::try_from_secs_f64(value).ok()?;
        if nearest.as_secs_f64() > value {
            nearest.checked_sub(Duration::from_nanos(1))
        } else {
            Some(nearest)
        }
    }
}

/// What the rounding of a long path can make of `cost`.
fn generous_limit<C: Cost>(cost: C) -> C {
    rounded_over(cost, 4096.0).tie_limit_of_every_field()
}

macro_rules! tuple_costs {
    ($(($($field:tt $part:ident),*; $last:tt $last_part:ident))*) => {$(
        impl<$($part: Cost,)* $last_part: Cost> Cost for ($($part,)* $last_part) {
            const ZERO: Self = ($($part::ZERO,)* $last_part::ZERO);
            const INFINITY: Self = ($($part::INFINITY,)* $last_part::INFINITY);
            const LEAST: Self = ($($part::LEAST,)* $last_part::LEAST);

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                let last = self.$last.checked_add(other.$last)?;
                Some(($(self.$field.checked_add(other.$field)?,)* last))
            }

            fn overflow_bound(self, other: Self) -> Self {
                let is_beyond_all = self.0.checked_add(other.0).is_none()
                    && self.0.overflow_bound(other.0) >= Self::INFINITY.0;
                if is_beyond_all { Self::INFINITY } else { safe_bound(self, other) }
            }

            #[inline]
            fn tie_limit(mut self) -> Self {
                self.$last = self.$last.tie_limit();
                self
            }

            fn tie_limit_of_every_field(self) -> Self {
                ($(generous_limit(self.$field),)* generous_limit(self.$last))
            }
        }
    )*};
}

tuple_costs!((0 A; 1 B) (0 A, 1 B; 2 C) (0 A, 1 B, 2 C; 3 D));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_f64_rounds_down() {
        assert_eq!(u8::from_f64(254.9), Some(254));
        assert_eq!(i8::from_f64(-0.5), Some(-1));
        assert_eq!(f32::from_f64(0.1), Some(0.1_f32.next_down()));
        assert_eq!(f32::from_f64(0.5), Some(0.5));
        assert_eq!(Duration::from_f64(1.9e-9), Some(Duration::from_nanos(1)));
        assert_eq!(Duration::from_f64(1.5), Some(Duration::from_millis(1500)));
    }

    #[test]
    fn from_f64_refuses_what_is_out_of_range() {
        assert_eq!(u8::from_f64(256.0), None);
        assert_eq!(u8::from_f64(-0.5), None);
        assert_eq!(u64::from_f64(2_f64.powi(64)), None);
        assert_eq!(i32::from_f64(f64::NAN), None);
        assert_eq!(f32::from_f64(1e300), None);
        assert_eq!(Duration::from_f64(-1.0), None);
    }

    #[test]
    fn only_floats_tie_with_their_neighbours() {
        assert!(0.1 + 0.2 <= 0.3_f64.tie_limit());
        assert!(0.300_000_001 > 0.3_f64.tie_limit());
        assert_eq!(f64::MAX.tie_limit(), f64::MAX);
        assert_eq!(7_u32.tie_limit(), 7);
        let (first, last) = (1.0_f64, 1.0_f64).tie_limit();
        assert!(first == 1.0 && last > 1.0);
    }
}
