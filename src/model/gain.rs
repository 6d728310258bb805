use std::cmp::Ordering;
use std::fmt;

use super::Cost;

/// The [`Cost`] of a problem that maximises: the higher the gain, the lower the cost.
///
/// Let each step give its gain, and the heuristic an **upper** bound on what is still to be gained.
/// Every engine then finds the highest value, and gaps are gaps in that value. It holds a signed
/// integer or a float, and may be negative.
///
/// ```
/// use spielbaum::{DepthFirst, FnProblem, Gain, Limits};
///
/// // Values and weights. A state is how many items are decided, and the room that is left.
/// let items = [(60, 10), (100, 20), (120, 30)];
/// let choices = |&(next, room): &(usize, i32)| {
///     let (value, weight) = items[next];
///     let taken = (weight <= room).then_some(((next + 1, room - weight), Gain(value)));
///     taken.into_iter().chain([((next + 1, room), Gain(0))])
/// };
/// let knapsack = FnProblem::new(choices, |&(next, _)| next == items.len());
/// let all_the_rest = |&(next, _): &(usize, i32)| Gain(items[next..].iter().map(|item| item.0).sum());
///
/// let report = DepthFirst::new(knapsack, all_the_rest).solve(&(0, 50), &Limits::none())?;
/// assert_eq!((report.value(), report.upper_bound()), (Some(220), 220));
/// assert_eq!(report.to_string(), "optimal: value 220");
/// # Ok::<(), spielbaum::Error>(())
/// ```
///
/// - No cycle of steps may gain anything in all, since then no solution is the best.
/// - `with_ceiling(Gain(x))` asks for a value of at least `x`, `with_absolute_gap(Gain(x))` for one
///   within `x` of the bound, and `with_relative_gap(0.01)` for a bound at most 1% above the value.
/// - `Gain::INFINITY`, the type's lowest number, marks a dead end. `Gain::LEAST`, its highest, is a
///   bound that says nothing, as [`Zero`](crate::Zero) gives.
/// - Weights, `with_nearest`, [`Dijkstra`](crate::Dijkstra) and
///   [`Bidirectional`](crate::Bidirectional) need paths that only get dearer, and refuse it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
#[doc(alias = "maximise", alias = "maximize", alias = "reward", alias = "profit")]
pub struct Gain<V>(pub V);

/// As costs are ordered: the higher gain is the lesser.
impl<V: PartialOrd> PartialOrd for Gain<V> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

/// Just the number.
impl<V: fmt::Debug> fmt::Debug for Gain<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! gains {
    ($($number:ident down to $worst:ident),*) => {$(
        impl Cost for Gain<$number> {
            const ZERO: Self = Self(<$number as Cost>::ZERO);
            const INFINITY: Self = Self($number::$worst);
            const LEAST: Self = Self($number::MAX);

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                if self >= Self::INFINITY || other >= Self::INFINITY {
                    Some(Self::INFINITY)
                } else if self <= Self::LEAST || other <= Self::LEAST {
                    Some(Self::LEAST)
                } else {
                    let is_held = |sum: &Self| *sum > Self::LEAST && *sum < Self::INFINITY;
                    Cost::checked_add(self.0, other.0).map(Self).filter(is_held)
                }
            }

            #[inline]
            fn to_f64(self) -> Option<f64> {
                self.0.to_f64().map(|gain| -gain)
            }

            #[inline]
fn from_f64(value: f64) -> Option<Self> {
                let cost = <$number as Cost>::from_f64(value).filter(|&cost| cost > $number::MIN);
                cost.map(|cost| Self(-cost))
            }

            #[inline]
            fn tie_limit(self) -> Self {
                match self.0 {
                    gain if gain > Self::ZERO.0 => Self(gain - (gain.tie_limit() - gain)),
                    gain if self < Self::INFINITY => Self(-(-gain).tie_limit()),
                    _ => self,
                }
            }
        }
    )*};
}

gains!(
    i8 down to MIN, i16 down to MIN, i32 down to MIN, i64 down to MIN, i128 down to MIN,
    isize down to MIN, f32 down to NEG_INFINITY, f64 down to NEG_INFINITY
);
