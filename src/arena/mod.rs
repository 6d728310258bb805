//! Matches between two bots, to measure whether a change makes one stronger.
//!
//! A bot is a name and a closure. Each opening is played twice, so that both have each side.
//!
//! ```
//! use spielbaum::arena::{self, Match};
//! use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
//! use spielbaum::{AlphaBeta, Game, Limits};
//!
//! let mut engine = AlphaBeta::new(TicTacToe, OpenLines);
//! let openings = arena::openings(TicTacToe, &Board::default(), 1, 9, 42);
//! let results = Match::new(TicTacToe, openings).play(
//!     ("search", |board, _| engine.search(board, &Limits::none())),
//!     ("first free cell", |board, _| TicTacToe.legal_moves(board)[0]),
//! )?;
//! assert!(results.losses() == 0 && *results.elo_interval().start() > 0.0);
//! println!("{results}");
//! # Ok::<(), spielbaum::Error>(())
//! ```

mod results;

use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;

pub use self::results::Results;
use crate::control::require;
use crate::games::roll;
use crate::util::SeededRng;
use crate::{Decision, Error, Expectation, Game, Player};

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
            Some(opening) => (misses, ()) = (0, found.push(opening)),
            None => misses += 1,
        }
    }
    found
}

/// What a bot may return: a move, or an engine's result as it comes.
pub trait Reply<Move> {
    /// The move, if there is one.
    ///
    /// # Errors
    ///
    /// The engine's own.
    fn into_move(self) -> Result<Option<Move>, Error>;
}

impl<Move> Reply<Move> for Move {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(Some(self))
    }
}

impl<Move: Clone> Reply<Move> for Result<Decision<Move>, Error> {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(self?.best_move().cloned())
    }
}

impl<Move: Clone> Reply<Move> for Result<Expectation<Move>, Error> {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(self?.best_move().cloned())
    }
}

/// A game, its openings, and when to call it a draw.
#[derive(Clone, Debug)]
#[must_use]
pub struct Match<G: Game> {
    game: G,
    openings: Vec<G::State>,
    repetition_limit: u32,
    max_plies: usize,
    seed: u64,
}

type Bot<'a, G> =
    (&'a str, &'a mut dyn FnMut(&[<G as Game>::State]) -> Result<Option<<G as Game>::Move>, Error>);

impl<G: Game> Match<G> {
    /// Two games from each of `openings`.
    pub fn new(game: G, openings: impl IntoIterator<Item = G::State>) -> Self {
        Self {
            game,
            openings: openings.into_iter().collect(),
            repetition_limit: 3,
            max_plies: 1000,
            seed: 0,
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

    /// Plays all the games, and gives the results from the `first` bot's side.
    ///
    /// A bot is given the position, and all the positions of this game so far, which end in that
    /// one: pass them to [`set_history`](crate::AlphaBeta::set_history).
    ///
    /// # Errors
    ///
    /// [`Error::IllegalMove`], which names the bot; an error that a bot returns; bad odds; and
    /// [`Error::InvalidOption`] if there is no opening or the repetition limit is below 2.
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
        let mut bots: [Bot<G>; 2] = [
            (first.0, &mut |past| first.1(&past[past.len() - 1], past).into_move()),
            (second.0, &mut |past| second.1(&past[past.len() - 1], past).into_move()),
        ];
        let mut results = Results::default();
        let mut seeds = SeededRng::new(self.seed);
        for opening in 0..self.openings.len() {
            let dice = SeededRng::new(seeds.bits());
            let as_max = self.play_game((opening, dice.clone()), &mut bots, Player::Max)?;
            let as_min = self.play_game((opening, dice), &mut bots, Player::Min)?;
            results.add([as_max, as_min.map(|sign| -sign)]);
            progress(&results);
        }
        Ok(results)
    }

    /// The sign of the pay-off, or `None` if the plies ran out.
    fn play_game(
        &self,
        (opening, mut dice): (usize, SeededRng),
        bots: &mut [Bot<G>; 2],
        first_bot: Player,
    ) -> Result<Option<i32>, Error> {
        let game = &self.game;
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
                continue;
            }
            let (name, bot) = &mut bots[usize::from(game.to_move(state) != first_bot)];
            let mv =
                bot(&past)?.filter(|mv| game.moves(state).into_iter().any(|legal| legal == *mv));
            let mv =
                mv.ok_or_else(|| Error::IllegalMove { bot: (*name).to_owned(), opening, ply })?;
            past.push(game.play(state, &mv));
        }
        Ok(None)
    }
}
