use std::collections::HashSet;

use foldhash::fast::FixedState;

use crate::games::roll;
use crate::{Game, SeededRng};

/// Up to `count` different positions, each `plies` random moves from `start` and not over. There
/// are fewer only if the game has hardly more. The same `seed` gives the same positions.
///
/// A lopsided opening tells little, since each bot wins it once. Drop those with a short search.
pub fn openings<G: Game>(
    game: G,
    start: &G::State,
    plies: u32,
    count: usize,
    seed: u64,
) -> Vec<G::State> {
    let mut random = SeededRng::new(seed);
    let mut seen = HashSet::with_hasher(FixedState::default());
    let unfinished = |state: G::State| game.payoff(&state).is_none().then_some(state);
    let mut found = Vec::new();
    let mut misses = 0;
    while found.len() < count && misses < 1000 + 10 * found.len() {
        let step = |state: G::State, _| {
            if game.is_chance(&state) {
                return unfinished(game.play(&state, &roll(&game, &state, &mut random, 0).ok()?));
            }
            let moves = Some(game.legal_moves(&state)).filter(|moves| !moves.is_empty())?;
            unfinished(game.play(&state, &moves[random.below(moves.len())]))
        };
        let opening = unfinished(start.clone()).and_then(|start| (0..plies).try_fold(start, step));
        match opening.filter(|opening| seen.insert(opening.clone())) {
            Some(opening) => {
                found.push(opening);
                misses = 0;
            }
            None => misses += 1,
        }
    }
    found
}
