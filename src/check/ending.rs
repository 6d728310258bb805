//! Solves positions near the end of a game, trusting nothing but the rules, to test the hints.

use super::Rule;
use crate::{Game, Player};

/// How far from the end of a playout, and with how much work, positions are solved.
pub const SOLVING_PLIES: usize = 12;
const SOLVING_NODES: u32 = 2000;

/// `None` for chance.
pub fn mover<G: Game>(game: &G, state: &G::State) -> Option<Player> {
    (!game.is_chance(state)).then(|| game.to_move(state))
}

/// The rules that `state` breaks, if it can be solved.
pub fn judge_ending<G: Game>(game: &G, state: &G::State) -> Option<Vec<(Rule, String)>> {
    let values = values_of_moves(game, state, SOLVING_PLIES + 1, &mut { SOLVING_NODES })?;
    let best = combine(game, state, &values)?;
    let range = game.payoff_range(state);
    let mut failures = Vec::new();
    // An average is rounded.
    let slack = 1e-12 * (1.0 + best.abs());
    if best + slack < f64::from(*range.start()) || best - slack > f64::from(*range.end()) {
        failures.push((
            Rule::WrongPayoffRange,
            format!("best play reaches {best}, but the range is {range:?}"),
        ));
    }
    if !game.is_chance(state) {
        let candidates: Vec<_> = game.candidate_moves(state).into_iter().collect();
        let kept: Vec<_> = values.into_iter().filter(|(mv, _)| candidates.contains(mv)).collect();
        if let Some(kept) = combine(game, state, &kept).filter(|kept| (kept - best).abs() > slack) {
            failures.push((
                Rule::BestMoveLeftOut,
                format!("best play reaches {best}, but the candidates only {kept}"),
            ));
        }
    }
    Some(failures)
}

/// The exact value of each move that can happen, unless that takes more than `plies` or `nodes`.
fn values_of_moves<G: Game>(
    game: &G,
    state: &G::State,
    plies: usize,
    nodes: &mut u32,
) -> Option<Vec<(G::Move, f64)>> {
    let possible = game
        .moves(state)
        .into_iter()
        .filter(|mv| !game.is_chance(state) || game.odds(state, mv) > 0.0);
    let solve = |mv| {
        let child = game.play(state, &mv);
        let plies = plies.checked_sub(1)?;
        *nodes = nodes.checked_sub(1)?;
        let by_search = || combine(game, &child, &values_of_moves(game, &child, plies, nodes)?);
        Some((mv, game.payoff(&child).map(f64::from).or_else(by_search)?))
    };
    possible.map(solve).collect()
}

fn combine<G: Game>(game: &G, state: &G::State, moves: &[(G::Move, f64)]) -> Option<f64> {
    let values = moves.iter().map(|&(_, value)| value);
    match mover(game, state) {
        Some(Player::Max) => values.reduce(f64::max),
        Some(Player::Min) => values.reduce(f64::min),
        None => {
            let total: f64 = moves.iter().map(|(mv, _)| game.odds(state, mv)).sum();
            moves
                .iter()
                .map(|(mv, value)| game.odds(state, mv) / total * value)
                .reduce(|a, b| a + b)
        }
    }
}
