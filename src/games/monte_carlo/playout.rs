//! Playouts: playing on at random until the game ends.

use crate::control::{Error, Halt, Meter};
use crate::games::parts::chance::Odds;
use crate::model::Game;
use crate::util::SeededRng;

/// A search with no limit gives up on its proof after playing so many moves.
pub const MAX_PLIES_WITHOUT_LIMIT: u64 = 1 << 26;

const USUAL_PLIES: u32 = 1000;
const FIRST_TRIAL_PLIES: u64 = 1 << 13;

/// The user's `with_playout_weights`.
pub type Weights<G> = dyn Fn(&G, &<G as Game>::State, &<G as Game>::Move) -> f64 + Send + Sync;

/// The playouts of one call on one thread.
pub struct Playouts {
    max_plies: u32,
    /// Unless the caller has given that, a playout that reaches it is now and then allowed more, in
    /// case the game is merely long. This is how many more the next time; `None` for never.
    trial_plies: Option<u64>,
    /// A trial is due once the playouts that were cut short have made so many more moves.
    plies_until_trial: u64,
    /// How many moves the last two positions had, the older first.
    counts: [usize; 2],
}

impl Playouts {
    pub fn new(max_plies: Option<u32>) -> Self {
        let trial_plies = max_plies.is_none().then_some(FIRST_TRIAL_PLIES);
        Self {
            max_plies: max_plies.unwrap_or(USUAL_PLIES),
            trial_plies,
            plies_until_trial: 0,
            counts: [0; 2],
        }
    }

    /// Plays on from `state`, which is not over and lies at `ply`. Gives the pay-off, or `None` if
    /// the playout is cut short. `watch` sees each move before it is made.
    #[inline(always)]
    pub fn run<G: Game>(
        &mut self,
        policy: Policy<G>,
        state: &mut G::State,
        ply: u32,
        meter: &mut Meter,
        mut watch: impl FnMut(&G::State, &G::Move),
    ) -> Result<Option<i32>, Halt> {
        let Policy { game, weights, rng } = policy;
        // As locals, these can stay in registers.
        let mut own_rng = rng.clone();
        let mut own_state = state.clone();
        let mut played = 0;
        let mut max_plies = self.max_plies;
        let end = loop {
            if played == max_plies {
                match self.more_plies(played) {
                    Some(plies) => max_plies = plies,
                    None => break Ok(None),
                }
            }
            let own = weights.is_none() || game.is_chance(&own_state);
            let mv = match meter
                .step()
                .map(|()| own.then(|| game.random_move(&own_state, &mut own_rng)).flatten())
            {
                Ok(Some(mv)) => mv,
                Ok(None) => self.draw(
                    Policy { game, weights, rng: &mut own_rng },
                    &own_state,
                    ply.saturating_add(played),
                    meter,
                )?,
                Err(halt) => break Err(halt),
            };
            watch(&own_state, &mv);
            game.play_in_place(&mut own_state, &mv);
            played += 1;
            if let Some(payoff) = game.payoff(&own_state) {
                if played > self.max_plies {
                    self.max_plies = played.saturating_mul(2);
                }
                break Ok(Some(payoff));
            }
        };
        meter.count_children(played.into());
        *rng = own_rng;
        *state = own_state;
        end
    }

    /// For a playout that has reached its limit after `played` moves: a higher one, if it is a
    /// trial.
    #[cold]
    fn more_plies(&mut self, played: u32) -> Option<u32> {
        let trial_plies = self.trial_plies.as_mut().filter(|_| played == self.max_plies)?;
        self.plies_until_trial = self.plies_until_trial.saturating_sub(played.into());
        if self.plies_until_trial > 0 {
            return None;
        }
        let plies = u32::try_from(u64::from(played) + *trial_plies).ok()?;
        // So a game that never ends spends a fifth of its time on trials.
        *trial_plies *= 2;
        self.plies_until_trial = 4 * *trial_plies;
        Some(plies)
    }

    /// A move by its odds or its weight, or else with all alike.
    #[inline(always)]
    pub fn draw<G: Game>(
        &mut self,
        Policy { game, weights, rng }: Policy<G>,
        state: &G::State,
        ply: u32,
        meter: &mut Meter,
    ) -> Result<G::Move, Halt> {
        let is_chance = game.is_chance(state);
        let drawn = if is_chance || weights.is_some() {
            let in_time = game.moves(state).into_iter().take_while(|_| meter.step().is_ok());
            match weights.filter(|_| !is_chance) {
                Some(weight) => Odds::from("with_playout_weights").draw(
                    in_time,
                    |mv| weight(game, state, mv),
                    rng,
                    ply,
                ),
                None => Odds::OF_CHANCE.draw(in_time, |mv| game.odds(state, mv), rng, ply),
            }
        } else {
            self.draw_evenly(|| game.moves(state).into_iter(), rng).ok_or(Error::NoMoves { ply })
        };
        // A limit may have cut the list short.
        meter.step()?;
        drawn.map_err(|error| meter.fail(error))
    }

    /// One of the moves that `list` gives, all alike, without storing them.
    ///
    /// Where their number is not known, it guesses that, and keeps one move while it counts. Only
    /// as often as the guess is off does it have to list them again.
    #[inline(always)]
    fn draw_evenly<Moves: Iterator>(
        &mut self,
        list: impl Fn() -> Moves,
        rng: &mut SeededRng,
    ) -> Option<Moves::Item> {
        let mut moves = list();
        if let (count, Some(most)) = moves.size_hint()
            && count == most
        {
            return moves.nth(rng.below(count));
        }
        let [guess, last] = self.counts;
        let place = rng.below(guess);
        let before = moves.by_ref().take(place).count();
        let kept = (before == place).then(|| moves.next()).flatten();
        let count = if kept.is_some() { place + 1 + moves.count() } else { before };
        self.counts = [last, count];
        if kept.is_some() && count <= guess {
            return kept;
        }
        // The kept move stands for all that were within the guess.
        match rng.below(count) {
            other if kept.is_some() && other < guess => kept,
            other => list().nth(other),
        }
    }
}

/// Where the moves of a playout come from.
pub struct Policy<'a, G: Game> {
    pub game: &'a G,
    pub weights: Option<&'a Weights<G>>,
    pub rng: &'a mut SeededRng,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_moves_are_alike_whatever_the_guess() {
        let mut rng = SeededRng::new(1);
        for guess in [0, 1, 3, 5, 6, 40] {
            let mut drawn = [0; 5];
            for _ in 0..50_000 {
                let mut playouts = Playouts { counts: [guess, 0], ..Playouts::new(None) };
                drawn[playouts.draw_evenly(|| (0..9).filter(|&mv| mv < 5), &mut rng).unwrap()] += 1;
                assert_eq!(playouts.counts, [0, 5]);
            }
            assert!(
                drawn.iter().all(|count| (9_600..10_400).contains(count)),
                "{guess}: {drawn:?}"
            );
        }
    }
}
