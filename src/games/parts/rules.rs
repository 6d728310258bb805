//! What every engine works out from a game's rules.

use std::ops::RangeInclusive;

use crate::control::Error;
use crate::model::{Game, Score};
use crate::util::stack::size_of_result;

/// The pay-off of the position that an engine was given, once the game is known to be sound.
pub fn payoff_of_root<G: Game>(game: &G, root: &G::State) -> Result<Option<i32>, Error> {
    match game.fault() {
        Some((option, reason)) => Err(Error::InvalidOption { option, reason }),
        None => Ok(game.payoff(root)),
    }
}

/// The mate-distance bounds of a position that is `ply` plies from the root, is not over, and has
/// this pay-off range: at best, a side wins by the whole margin with the very next move.
#[inline]
pub fn mate_distance_bounds(payoffs: RangeInclusive<i32>, ply: u32) -> (Score, Score) {
    let (lowest, highest) = payoffs.into_inner();
    (Score::from_payoff(lowest.min(-1), ply + 1), Score::from_payoff(highest.max(1), ply + 1))
}

/// The size of all that a frame holds for one ply.
#[inline(always)]
pub fn ply_bytes<G: Game>(game: &G, state: &G::State) -> usize {
    let moves = size_of_result(&|| game.moves(state).into_iter())
        .max(size_of_result(&|| game.candidate_moves(state).into_iter()))
        .max(size_of_result(&|| game.noisy_moves(state).into_iter()));
    size_of::<(G::State, G::Move)>() + moves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_side_may_seem_to_win_with_the_next_move_whatever_the_range() {
        let win = |payoff| Score::from_payoff(payoff, 8);
        assert_eq!(mate_distance_bounds(-5..=3, 7), (win(-5), win(3)));
        assert_eq!(mate_distance_bounds(2..=2, 7), (win(-1), win(2)));
        assert_eq!(mate_distance_bounds(0..=0, 7), (win(-1), win(1)));
    }
}
