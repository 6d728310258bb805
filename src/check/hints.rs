//! Checks the optional methods that guide a bot.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::Rule;
use super::playouts::MAX_REMEMBERED;
use crate::Game;

#[derive(Default)]
pub(super) struct Hints {
    /// For each repetition key, a hash of who is to move and of the moves, in any order.
    choices: HashMap<u64, u64, FixedState>,
    has_keys: Option<bool>,
    positions: usize,
    threatened: usize,
}

impl Hints {
    /// The rule that a position breaks, which is not over and has these `legal` moves.
    pub(super) fn check<G: Game>(
        &mut self,
        game: &G,
        state: &G::State,
        legal: &[G::Move],
    ) -> Option<(Rule, &'static str)> {
        let is_threatened = game.is_threatened(state);
        let mover = game.to_move(state);
        self.positions += 1;
        self.threatened += usize::from(is_threatened);
        let skipped = (!is_threatened).then(|| game.skip_turn(state)).flatten();
        if skipped.is_some_and(|next| {
            game.payoff(&next).is_none() && super::ending::mover(game, &next) == Some(mover)
        }) {
            return Some((Rule::WrongSkip, "the same side is to move after `skip_turn`"));
        }

        let key = game.repetition_key(state);
        if *self.has_keys.get_or_insert(key.is_some()) != key.is_some() {
            return Some((
                Rule::WrongRepetitionKey,
                "of this position and the start, only one has a key",
            ));
        }
        let key = key?;
        let hasher = FixedState::default();
        let choice = legal
            .iter()
            .fold(hasher.hash_one(mover), |sum, mv| sum.wrapping_add(hasher.hash_one(mv)));
        if self.choices.len() < MAX_REMEMBERED {
            self.choices.entry(key).or_insert(choice);
        }
        let detail = "another position has the same key, but other moves or the other side to move";
        self.choices
            .get(&key)
            .filter(|&&known| known != choice)
            .map(|_| (Rule::WrongRepetitionKey, detail))
    }

    pub(super) fn judge_threats(&self) -> Option<String> {
        let is_suspect = self.positions >= 100 && self.threatened == self.positions;
        is_suspect.then(|| format!("it held in all {} positions", self.positions))
    }
}
