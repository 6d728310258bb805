//! The engines that search a [`Game`](crate::Game).

mod alpha_beta;
mod analysis;
mod crew;
mod decision;
mod minimax;
mod solver;
mod stack;
mod strength;
mod table;
mod verdict;

pub use alpha_beta::AlphaBeta;
pub use analysis::{Analysis, ScoredMove};
pub use decision::Decision;
pub use minimax::Minimax;
pub use solver::Solver;
pub use strength::Strength;
pub use verdict::{Outcome, Verdict};

use std::ops::RangeInclusive;

use crate::Score;

/// The lowest and the highest score that a position can have, if it is `ply` plies from the root,
/// is not over, and has this pay-off range: a win by the whole margin with the very next move.
#[inline]
fn conceivable_scores(payoffs: RangeInclusive<i32>, ply: u32) -> (Score, Score) {
    let (lowest, highest) = payoffs.into_inner();
    (Score::from_payoff(lowest.min(-1), ply + 1), Score::from_payoff(highest.max(1), ply + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_side_may_seem_to_win_with_the_next_move_whatever_the_range() {
        let win = |payoff| Score::from_payoff(payoff, 8);
        assert_eq!(conceivable_scores(-5..=3, 7), (win(-5), win(3)));
        assert_eq!(conceivable_scores(2..=2, 7), (win(-1), win(2)));
        assert_eq!(conceivable_scores(0..=0, 7), (win(-1), win(1)));
    }
}
