use std::fmt;

use super::evidence::{Course, Evidence};
use super::{Reply, Standings};
use crate::control::require;
use crate::games::roll;
use crate::multiplayer::{MultiplayerGame, Paranoid};
use crate::{Error, SeededRng};

type Choose<'a, State, Move> = Box<dyn FnMut(&State) -> Result<Option<Move>, Error> + 'a>;

/// A match of one bot for each seat. Every deal is played once for each seat, with the bots moved
/// on by one, so that each holds every hand. The [guide](crate::guide::cards) has an example.
#[must_use]
pub struct MultiplayerMatch<'a, G: MultiplayerGame> {
    game: G,
    deals: Vec<G::State>,
    names: Vec<String>,
    bots: Vec<Choose<'a, G::State, G::Move>>,
    max_plies: usize,
    seed: u64,
}

impl<'a, G: MultiplayerGame> MultiplayerMatch<'a, G> {
    /// A match that starts from each of `deals`, and has no bots yet.
    pub fn new(game: G, deals: impl IntoIterator<Item = G::State>) -> Self {
        Self {
            game,
            deals: deals.into_iter().collect(),
            names: Vec::new(),
            bots: Vec::new(),
            max_plies: 1000,
            seed: 0,
        }
    }

    /// Adds a bot. It is given the whole position, so one of your own must not look at what is
    /// hidden.
    pub fn with_bot<R: Reply<G::Move>>(
        mut self,
        name: &str,
        mut bot: impl FnMut(&G::State) -> R + 'a,
    ) -> Self {
        self.names.push(name.to_owned());
        self.bots.push(Box::new(move |state| bot(state).into_move()));
        self
    }

    /// Seeds the dice of a game with chance; the default is 0. All games of a deal get the same
    /// numbers.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives a game up after so many plies. The default is 1,000.
    pub fn with_max_plies(self, max_plies: usize) -> Self {
        Self { max_plies, ..self }
    }

    /// Plays all the games.
    ///
    /// # Errors
    ///
    /// [`Error::IllegalMove`], which names the bot; an error that a bot returns; bad odds or
    /// players; and [`Error::InvalidOption`] if there is no deal, or not one bot for each player.
    pub fn play(&mut self) -> Result<Standings, Error> {
        self.play_with(|_| {})
    }

    /// [`play`](Self::play), telling `progress` the standings so far after each deal.
    ///
    /// # Errors
    ///
    /// Those of [`play`](Self::play).
    pub fn play_with(&mut self, mut progress: impl FnMut(&Standings)) -> Result<Standings, Error> {
        let seats = self.game.players();
        let bots = self.bots.len();
        require(bots == seats, "with_bot", || {
            format!("needs a call for each of the {seats} players, not {bots}")
        })?;
        require(!self.deals.is_empty(), "MultiplayerMatch::new", || {
            "needs at least one deal".to_owned()
        })?;
        let mut standings = Standings::new(self.names.iter().cloned());
        let mut evidence = Evidence::new();
        let mut seeds = SeededRng::new(self.seed);
        for deal in 0..self.deals.len() {
            let dice = SeededRng::new(seeds.bits());
            let mut course = Course::default();
            let mut means = vec![0.0; seats];
            for rotation in 0..seats {
                let end = self.play_game(deal, rotation, dice.clone(), &mut course)?;
                standings.games += 1;
                standings.unfinished += u32::from(end.is_none());
                let Some(end) = end else { continue };
                for player in 0..seats {
                    means[(player + rotation) % seats] +=
                        f64::from(self.game.payoff(&end, player)) / seats as f64;
                }
            }
            evidence.add(&self.deals[deal], course, means, |means, times| {
                standings.weigh(means, times)
            });
            progress(&standings);
        }
        Ok(standings)
    }

    /// The last position, or `None` if the plies ran out. Player 0 is the bot `rotation`.
    fn play_game(
        &mut self,
        deal: usize,
        rotation: usize,
        mut dice: SeededRng,
        course: &mut Course,
    ) -> Result<Option<G::State>, Error> {
        let game = &self.game;
        let mut state = self.deals[deal].clone();
        for ply in 0..self.max_plies {
            if game.is_over(&state) {
                break;
            }
            let mv = if game.is_chance(&state) {
                course.note(deal);
                roll(&Paranoid::new(game, 0), &state, &mut dice, ply as u32)?
            } else {
                let player = game.to_move(&state);
                if player >= self.bots.len() {
                    return Err(Error::no_such_player(player, self.bots.len()));
                }
                let bot = (player + rotation) % self.bots.len();
                let mv = self.bots[bot](&state)?
                    .filter(|mv| game.moves(&state).into_iter().any(|legal| legal == *mv));
                mv.ok_or_else(|| Error::IllegalMove {
                    bot: self.names[bot].clone(),
                    opening: deal,
                    ply,
                })?
            };
            course.note(&mv);
            state = game.play(&state, &mv);
        }
        Ok(game.is_over(&state).then_some(state))
    }
}

impl<G: MultiplayerGame> fmt::Debug for MultiplayerMatch<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MultiplayerMatch")
            .field("bots", &self.names)
            .field("deals", &self.deals.len())
            .finish_non_exhaustive()
    }
}
