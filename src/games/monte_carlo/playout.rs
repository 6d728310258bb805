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
pub struct Playouts<Move> {
    max_plies: u32,
    /// Unless the caller has given that, a playout that reaches it is now and then allowed more, in
    /// case the game is merely long. This is how many more the next time; `None` for never.
    trial_plies: Option<u64>,
    /// A trial is due once the playouts that were cut short have made so many more moves.
    plies_until_trial: u64,
    moves: Vec<Move>,
}

impl<Move> Playouts<Move> {
    pub fn new(max_plies: Option<u32>) -> Self {
        let trial_plies = max_plies.is_none().then_some(FIRST_TRIAL_PLIES);
        Self {
            max_plies: max_plies.unwrap_or(USUAL_PLIES),
            trial_plies,
            plies_until_trial: 0,
            moves: Vec::new(),
        }
    }

    /// Plays on from `state`, which is not over and lies at `ply`. Gives the pay-off, or `None` if
    /// the playout is cut short. `watch` sees each move before it is made.
    #[inline(always)]
    pub fn run<G: Game<Move = Move>>(
        &mut self,
        policy: Policy<G>,
        state: &mut G::State,
        ply: u32,
        meter: &mut Meter,
        mut watch: impl FnMut(&G::State, &Move),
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
    pub fn draw<G: Game<Move = Move>>(
        &mut self,
        Policy { game, weights, rng }: Policy<G>,
        state: &G::State,
        ply: u32,
        meter: &mut Meter,
    ) -> Result<Move, Halt> {
        let mut moves = game.moves(state).into_iter();
        let is_chance = game.is_chance(state);
        let drawn = if is_chance || weights.is_some() {
            let in_time = moves.take_while(|_| meter.step().is_ok());
            match weights.filter(|_| !is_chance) {
                Some(weight) => Odds::from("with_playout_weights").draw(
                    in_time,
                    |mv| weight(game, state, mv),
                    rng,
                    ply,
                ),
                None => Odds::OF_CHANCE.draw(in_time, |mv| game.odds(state, mv), rng, ply),
            }
        } else if let (count, Some(most)) = moves.size_hint()
            && count == most
        {
            moves.nth(rng.below(count)).ok_or(Error::NoMoves { ply })
        } else {
            self.moves.clear();
            let mut room = Ok(());
            moves.for_each(|mv| room = room.and_then(|()| meter.memory.push(&mut self.moves, mv)));
            room?;
            let place = rng.below(self.moves.len());
            (place < self.moves.len())
                .then(|| self.moves.swap_remove(place))
                .ok_or(Error::NoMoves { ply })
        };
        // A limit may have cut the list short.
        meter.step()?;
        drawn.map_err(|error| meter.fail(error))
    }
}

/// Where the moves of a playout come from.
pub struct Policy<'a, G: Game> {
    pub game: &'a G,
    pub weights: Option<&'a Weights<G>>,
    pub rng: &'a mut SeededRng,
}
