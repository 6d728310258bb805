use crate::Game;

/// Counts the sequences of exactly `plies` legal moves from `start`. A game that ends sooner
/// counts for nothing. Each outcome of chance is a move, unless its odds are zero.
///
/// Such counts are published for many games, and test the rules apart from any search.
pub fn perft<G: Game>(game: G, start: &G::State, plies: u32) -> u64 {
    let mut count = 0;
    let mut pending = vec![(start.clone(), plies)];
    while let Some((state, plies)) = pending.pop() {
        let can_happen = |mv: &G::Move| !game.is_chance(&state) || game.odds(&state, mv) != 0.0;
        let moves = || game.moves(&state).into_iter().filter(can_happen);
        match plies {
            0 => count += 1,
            _ if game.payoff(&state).is_some() => {}
            1 => count += moves().count() as u64,
            _ => pending.extend(moves().map(|mv| (game.play(&state, &mv), plies - 1))),
        }
    }
    count
}
