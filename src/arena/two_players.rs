use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::evidence::{Course, Evidence};
use super::{Reply, Results, Sprt};
use crate::control::require;
use crate::games::roll;
use crate::{Error, Game, Player, SeededRng};

/// A game, its openings, and when to call it a draw.
#[derive(Clone, Debug)]
#[must_use]
pub struct Match<G: Game> {
    game: G,
    openings: Vec<G::State>,
    repetition_limit: u32,
    max_plies: usize,
    seed: u64,
    sprt: Option<Sprt>,
}

type Bot<'a, G> =
    (&'a str, &'a mut dyn FnMut(&[<G as Game>::State]) -> Result<Option<<G as Game>::Move>, Error>);

/// The two games of an opening.
struct Round {
    opening: usize,
    dice: SeededRng,
    course: Course,
}

impl<G: Game> Match<G> {
    /// Two games from each of `openings`.
    pub fn new(game: G, openings: impl IntoIterator<Item = G::State>) -> Self {
        Self {
            game,
            openings: openings.into_iter().collect(),
            repetition_limit: 3,
            max_plies: 1000,
            seed: 0,
            sprt: None,
        }
    }

    /// Calls a game a draw when a position occurs so many `times`, as told by
    /// [`Game::repetition_key`] or else by `Eq`. The default is 3; `u32::MAX` turns it off.
    /// A chance move begins the count anew, since luck may yet break the cycle.
    pub fn with_repetition_limit(self, times: u32) -> Self {
        Self { repetition_limit: times, ..self }
    }

    /// Seeds the dice of a game with chance; the default is 0. Both games of an opening get the
    /// same random numbers, so that much of the luck cancels. For more games, repeat an opening.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls a game a draw after so many plies. The default is 1,000.
    pub fn with_max_plies(self, max_plies: usize) -> Self {
        Self { max_plies, ..self }
    }

    /// Ends the match as soon as `sprt` decides it. Give openings enough, and ask [`Sprt::decide`]
    /// for the verdict. The Elo of a match that stops itself leans towards that verdict.
    pub fn with_sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

    /// Plays the games, and gives the results from the `first` bot's side.
    ///
    /// A bot is given the position, and all the positions of this game so far, which end in that
    /// one: pass them to [`set_history`](crate::AlphaBeta::set_history).
    ///
    /// # Errors
    ///
    /// [`Error::IllegalMove`], which names the bot; an error that a bot returns; bad odds; and
    /// [`Error::InvalidOption`] if there is no opening, the repetition limit is below 2, or the
    /// numbers of the [`Sprt`] make no sense.
    pub fn play<A: Reply<G::Move>, B: Reply<G::Move>>(
        &self,
        first: (&str, impl FnMut(&G::State, &[G::State]) -> A),
        second: (&str, impl FnMut(&G::State, &[G::State]) -> B),
    ) -> Result<Results, Error> {
        self.play_with(first, second, |_| {})
    }

    /// [`play`](Self::play), telling `progress` the results so far after each opening.
    ///
    /// # Errors
    ///
    /// Those of [`play`](Self::play).
    pub fn play_with<A: Reply<G::Move>, B: Reply<G::Move>>(
        &self,
        mut first: (&str, impl FnMut(&G::State, &[G::State]) -> A),
        mut second: (&str, impl FnMut(&G::State, &[G::State]) -> B),
        mut progress: impl FnMut(&Results),
    ) -> Result<Results, Error> {
        let limit = self.repetition_limit;
        require(limit >= 2, "with_repetition_limit", || format!("needs 2 or more, not {limit}"))?;
        require(!self.openings.is_empty(), "Match::new", || {
            "needs at least one opening".to_owned()
        })?;
        self.sprt.iter().try_for_each(Sprt::validate)?;
        let mut bots: [Bot<G>; 2] = [
            (first.0, &mut |past| first.1(&past[past.len() - 1], past).into_move()),
            (second.0, &mut |past| second.1(&past[past.len() - 1], past).into_move()),
        ];
        let mut results = Results::default();
        let mut evidence = Evidence::new();
        let mut seeds = SeededRng::new(self.seed);
        for opening in 0..self.openings.len() {
            let dice = SeededRng::new(seeds.bits());
            let mut round = Round { opening, dice, course: Course::default() };
            let as_max = self.play_game(&mut round, &mut bots, Player::Max)?;
            let as_min = self.play_game(&mut round, &mut bots, Player::Min)?;
            let half_points = results.add_games([as_max, as_min.map(|sign| -sign)]);
            evidence.add(
                &self.openings[opening],
                round.course,
                half_points,
                |&half_points, times| results.weigh_pair(half_points, times),
            );
            progress(&results);
            if self.sprt.is_some_and(|sprt| sprt.decide(&results).is_some()) {
                break;
            }
        }
        Ok(results)
    }

    /// The sign of the pay-off, or `None` if the plies ran out.
    fn play_game(
        &self,
        round: &mut Round,
        bots: &mut [Bot<G>; 2],
        first_bot: Player,
    ) -> Result<Option<i32>, Error> {
        let game = &self.game;
        let opening = round.opening;
        let mut dice = round.dice.clone();
        let mut past = vec![self.openings[opening].clone()];
        let mut counts = HashMap::<_, u32, _>::with_hasher(FixedState::default());
        for ply in 0.. {
            let state = &past[ply];
            if let Some(payoff) = game.payoff(state) {
                return Ok(Some(payoff.signum()));
            }
            let count =
                counts.entry(game.repetition_key(state).ok_or_else(|| state.clone())).or_default();
            *count += 1;
            if *count >= self.repetition_limit {
                return Ok(Some(0));
            } else if ply == self.max_plies {
                break;
            } else if game.is_chance(state) {
                past.push(game.play(state, &roll(game, state, &mut dice, ply as u32)?));
                counts.clear();
                // Fresh dice make a fresh sample, however they fall.
                round.course.note(opening);
                continue;
            }
            let (name, bot) = &mut bots[usize::from(game.to_move(state) != first_bot)];
            let mv =
                bot(&past)?.filter(|mv| game.moves(state).into_iter().any(|legal| legal == *mv));
            let mv =
                mv.ok_or_else(|| Error::IllegalMove { bot: (*name).to_owned(), opening, ply })?;
            round.course.note(&mv);
            past.push(game.play(state, &mv));
        }
        Ok(None)
    }
}
