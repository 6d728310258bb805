//! Bringing home a win that only the pay-off ranges prove.
//!
//! A range can prove a win without showing the way, and moves that keep it may then go round for
//! ever. Taking them in turn, each time that a position comes up again, must come upon the one that
//! makes progress.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::expectation::{Expectation, Line};
use crate::games::parts::table::signature;
use crate::model::{Game, Sided};

const MAX_POSITIONS: usize = 1 << 12;

#[derive(Default)]
pub struct WonPositions {
    /// How often play has come back to each.
    returns: HashMap<u64, usize, FixedState>,
    /// Being asked twice running is no return.
    last: u64,
}

impl WonPositions {
    /// Call with each answer. It changes the move if play has gone round.
    pub fn vary<G: Game>(&mut self, game: &G, root: &G::State, found: &mut Expectation<G::Move>) {
        let key = signature(root);
        let has_moved = std::mem::replace(&mut self.last, key) != key;
        let Some(best) = found.best.filter(|&best| found.moves[best].is_exact) else { return };
        let mover = game.to_move(root);
        let value = found.moves[best].value;
        let is_won_by_range = |state: &G::State| {
            let (lowest, highest) = game.payoff_range(state).into_inner();
            [lowest, highest].into_iter().all(|end| i64::from(end).seen_by(mover) > 0)
        };
        let is_unshown = || {
            let child = game.play(root, &found.moves[best].mv);
            game.payoff(&child).is_none() && (is_won_by_range(root) || is_won_by_range(&child))
        };
        if value.seen_by(mover) <= 0.0 || !is_unshown() {
            return;
        }
        if self.returns.len() == MAX_POSITIONS {
            self.returns.clear();
        }
        let returns = *self
            .returns
            .entry(key)
            .and_modify(|count| *count += usize::from(has_moved))
            .or_default();
        let keeps_it =
            |&place: &usize| found.moves[place].is_exact && found.moves[place].value == value;
        let winning: Vec<usize> =
            (best..found.moves.len()).chain(0..best).filter(keeps_it).collect();
        if !returns.is_multiple_of(winning.len()) {
            found.best = Some(winning[returns % winning.len()]);
            found.line = Line::default();
        }
    }
}
