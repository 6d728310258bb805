//! Games that can go round in a circle.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::table::signature;
use crate::control::{Halt, Meter};
use crate::model::Game;

/// Whether a search to `depth` is far deeper than the game has positions, and so can only go round
/// its cycles once more. It counts them anew, at a small part of what such a search costs.
pub fn is_going_round<G: Game>(
    game: &G,
    root: &G::State,
    depth: u32,
    meter: &mut Meter,
) -> Result<bool, Halt> {
    let enough = depth as usize / 8;
    let bytes = enough.saturating_mul(4 * size_of::<(u64, G::State)>() + game.heap_bytes(root));
    if depth < 1024 || bytes > meter.memory.available() {
        return Ok(false);
    }
    let mut seen = HashSet::with_hasher(FixedState::default());
    let mut open = vec![root.clone()];
    while let Some(state) = open.pop() {
        for mv in game.moves(&state) {
            meter.step()?;
            if game.is_chance(&state) && game.odds(&state, &mv) == 0.0 {
                continue;
            }
            let child = game.play(&state, &mv);
            if game.payoff(&child).is_none() && seen.insert(signature(&child)) {
                open.push(child);
            }
            if seen.len() >= enough {
                return Ok(false);
            }
        }
    }
    meter.step().map(|()| true)
}
