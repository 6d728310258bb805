//! Checks the optional methods that make playouts quicker.

use super::Rule;
use crate::{Game, SeededRng};

/// How often `random_move` is asked in one position.
const DRAWS: usize = 4;

/// The draws at chance positions, summed over all of them, against what the odds lead one to
/// expect.
///
/// Each draw is measured by the share of the odds that lies before it in the list of moves, and by
/// the probability of the outcome. The first shows a lean to one end, and the second odds that are
/// ignored.
#[derive(Default)]
pub(super) struct PlayoutMethods {
    surplus: [f64; 2],
    variance: [f64; 2],
}

impl PlayoutMethods {
    /// The rule that a position breaks, which is not over and has these `legal` moves, at least
    /// one.
    pub(super) fn check<G: Game>(
        &mut self,
        game: &G,
        state: &G::State,
        legal: &[G::Move],
        rng: &mut SeededRng,
    ) -> Option<(Rule, String)> {
        let place = rng.below(legal.len());
        let mut changed = state.clone();
        game.play_in_place(&mut changed, &legal[place]);
        if changed != game.play(state, &legal[place]) {
            return Some((
                Rule::WrongPlayInPlace,
                format!("they differ for the move at index {place}"),
            ));
        }
        for _ in 0..DRAWS {
            let mv = game.random_move(state, rng)?;
            let Some(place) = legal.iter().position(|legal| *legal == mv) else {
                return Some((
                    Rule::WrongRandomMove,
                    "it gave a move that `moves` does not".to_owned(),
                ));
            };
            if game.is_chance(state) && !self.follows_odds(game, state, legal, place) {
                return Some((
                    Rule::WrongRandomMove,
                    "its draws so far stray from the odds".to_owned(),
                ));
            }
        }
        None
    }

    fn follows_odds<G: Game>(
        &mut self,
        game: &G,
        state: &G::State,
        legal: &[G::Move],
        drawn: usize,
    ) -> bool {
        let total: f64 = legal.iter().map(|mv| game.odds(state, mv)).sum();
        let mut before = 0.0;
        let mut outcomes = Vec::new();
        for mv in legal {
            // An outcome that is listed twice is found at its first place, so no measure is fair to
            // it.
            if outcomes.iter().any(|&(other, _, _)| other == mv) || !total.is_normal() {
                return true;
            }
            let probability = game.odds(state, mv) / total;
            outcomes.push((mv, probability, [before, probability]));
            before += probability;
        }
        let (_, probability, measures) = outcomes[drawn];
        probability > 0.0
            && (0..2).all(|kind| {
                let mean: f64 = outcomes.iter().map(|(_, weight, of)| weight * of[kind]).sum();
                self.variance[kind] += outcomes
                    .iter()
                    .map(|(_, weight, of)| weight * (of[kind] - mean).powi(2))
                    .sum::<f64>();
                self.surplus[kind] += measures[kind] - mean;
                // Six standard errors, and a margin for rare outcomes, so that luck raises no
                // alarm.
                self.surplus[kind].abs() < 6.0 * self.variance[kind].sqrt() + 8.0
            })
    }
}
