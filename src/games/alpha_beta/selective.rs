//! The margins and reductions of selective search: less depth for what looks hopeless.
//!
//! Each can misjudge an estimate, and none can fake a proof. A reduced search is still a search, so
//! a win that it finds is real. A move or a position that is pruned gets an estimate for its value,
//! which proves nothing, and so keeps its parent from claiming a forced loss.
//!
//! All of them fade as the depth grows, so a game that ends is still solved in the end.

use super::move_history::MAX_HISTORY;
use crate::model::Score;

/// Futility pruning goes up to this depth, and reductions begin at theirs.
const FUTILITY_DEPTH: u32 = 6;
const REDUCTION_DEPTH: u32 = 3;

/// How far `estimate` can plausibly fall in `depth` plies, each of which moves it by `margin` at
/// most.
#[inline(always)]
pub fn worst_case(estimate: Score, margin: Option<i32>, depth: u32) -> Score {
    let margin = margin.filter(|_| depth <= FUTILITY_DEPTH);
    margin.map_or(Score::LOWEST, |margin| estimate.shifted(-i64::from(margin) * i64::from(depth)))
}

/// How far it can plausibly rise after a quiet move.
#[inline(always)]
pub fn best_case(estimate: Score, margin: Option<i32>, depth: u32) -> Score {
    let margin = margin.filter(|_| depth <= FUTILITY_DEPTH);
    margin.map_or(Score::HIGHEST, |margin| {
        estimate.shifted(i64::from(margin) * i64::from(2 * depth + 1) / 2)
    })
}

/// The plies to take from a move that comes after `number` others. They go in pairs, so that the
/// same side moves last: an estimate tends to favour that side.
#[inline(always)]
pub fn late_move_reduction(
    depth: u32,
    number: u32,
    history: impl FnOnce() -> i32,
    is_pv: bool,
) -> u32 {
    if depth < REDUCTION_DEPTH {
        return 0;
    }
    let lateness = log2_in_quarters(depth) * log2_in_quarters(number + 1) * 7 / 25;
    let sixteenths = 16 + lateness - 12 * i32::from(is_pv) - 16 * history() / MAX_HISTORY;
    (sixteenths.max(0) as u32 / 16).min(depth - 1) & !1
}

/// Four times the logarithm, with straight lines between the powers of two.
#[inline(always)]
fn log2_in_quarters(number: u32) -> i32 {
    let whole = number.ilog2();
    (4 * whole + (u64::from(number) << 2 >> whole) as u32 % 4) as i32
}
