use std::hash::Hash;

use super::game::{Game, Player};
use crate::util::{SeededRng, estimated_heap_bytes};

/// A game of any number of players, in which some things may be hidden.
///
/// Six methods are required: [`players`](Self::players), [`to_move`](Self::to_move),
/// [`moves`](Self::moves), [`play`](Self::play), [`is_over`](Self::is_over) and
/// [`payoff`](Self::payoff). The [guide](crate::guide::cards) shows a whole game.
///
/// | Optional method | Says | Used by |
/// |---|---|---|
/// | [`view`](Self::view), [`redeal`](Self::redeal) | what is hidden from the player to move | `MultiplayerMcts` |
/// | [`is_chance`](Self::is_chance), [`odds`](Self::odds) | dice move next | all |
/// | [`random_move`](Self::random_move), [`play_in_place`](Self::play_in_place) | how to play quickly | `MultiplayerMcts`; `Mcts` through `Paranoid` |
/// | [`heap_bytes`](Self::heap_bytes) | exactly what a position owns | the engines behind `Paranoid` |
pub trait MultiplayerGame {
    /// A position, with all that is hidden in it, and whose turn it is.
    type State: Clone + Eq + Hash;

    /// A move. Equal moves in positions that look the same share their statistics, so name a card,
    /// and not its place in a hidden hand.
    type Move: Clone + Eq + Hash;

    /// How many players there are.
    fn players(&self) -> usize;

    /// Whose turn it is, from 0.
    fn to_move(&self, state: &Self::State) -> usize;

    /// The legal moves. Until the game is over there must be at least one.
    fn moves(&self, state: &Self::State) -> impl IntoIterator<Item = Self::Move>;

    /// The position after `mv`, which is always a legal move.
    fn play(&self, state: &Self::State, mv: &Self::Move) -> Self::State;

    /// Whether the game has ended.
    fn is_over(&self, state: &Self::State) -> bool;

    /// What `player` gets, asked once the game is over. Each wants their own high; the sum may be
    /// anything.
    fn payoff(&self, state: &Self::State, player: usize) -> i32;

    /// What the player to move goes by. It must hold nothing that is hidden from them.
    ///
    /// Decisions with the same player and the same view share their statistics. In a card game the
    /// cards played so far will do; adding one's own hand is more exact, and slower to learn.
    #[inline]
    fn view(&self, state: &Self::State) -> impl Hash {
        state
    }

    /// A position that the player to move cannot tell from `state`, with all that is hidden from
    /// them drawn anew. Each simulation starts from one.
    #[inline]
    fn redeal(&self, state: &Self::State, rng: &mut SeededRng) -> Self::State {
        let _ = rng;
        state.clone()
    }

    /// As [`Game::is_chance`].
    #[inline]
    fn is_chance(&self, state: &Self::State) -> bool {
        let _ = state;
        false
    }

    /// As [`Game::odds`].
    #[inline]
    fn odds(&self, state: &Self::State, mv: &Self::Move) -> f64 {
        let _ = (state, mv);
        1.0
    }

    /// As [`Game::random_move`].
    #[inline]
    fn random_move(&self, state: &Self::State, rng: &mut SeededRng) -> Option<Self::Move> {
        let _ = (state, rng);
        None
    }

    /// As [`Game::play_in_place`].
    #[inline(always)]
    fn play_in_place(&self, state: &mut Self::State, mv: &Self::Move) {
        *state = self.play(state, mv);
    }

    /// As [`Game::heap_bytes`].
    #[inline]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        estimated_heap_bytes(state)
    }
}

/// The methods that are the same in both kinds of game, passed on to `$inner`.
macro_rules! forward_rules {
    (|$this:ident| $inner:expr) => {
        #[inline]
        fn moves(&self, state: &G::State) -> impl IntoIterator<Item = G::Move> {
            let $this = self;
            G::moves($inner, state)
        }

        #[inline]
        fn play(&self, state: &G::State, mv: &G::Move) -> G::State {
            let $this = self;
            G::play($inner, state, mv)
        }

        #[inline]
        fn is_chance(&self, state: &G::State) -> bool {
            let $this = self;
            G::is_chance($inner, state)
        }

        #[inline]
        fn odds(&self, state: &G::State, mv: &G::Move) -> f64 {
            let $this = self;
            G::odds($inner, state, mv)
        }

        #[inline(always)]
        fn random_move(&self, state: &G::State, rng: &mut SeededRng) -> Option<G::Move> {
            let $this = self;
            G::random_move($inner, state, rng)
        }

        #[inline(always)]
        fn play_in_place(&self, state: &mut G::State, mv: &G::Move) {
            let $this = self;
            G::play_in_place($inner, state, mv);
        }

        #[inline]
        fn heap_bytes(&self, state: &G::State) -> usize {
            let $this = self;
            G::heap_bytes($inner, state)
        }
    };
}

impl<G: MultiplayerGame + ?Sized> MultiplayerGame for &G {
    type State = G::State;
    type Move = G::Move;

    forward_rules!(|this| *this);

    #[inline]
    fn players(&self) -> usize {
        (**self).players()
    }

    #[inline]
    fn to_move(&self, state: &G::State) -> usize {
        (**self).to_move(state)
    }

    #[inline]
    fn is_over(&self, state: &G::State) -> bool {
        (**self).is_over(state)
    }

    #[inline]
    fn payoff(&self, state: &G::State, player: usize) -> i32 {
        (**self).payoff(state, player)
    }

    #[inline]
    fn view(&self, state: &G::State) -> impl Hash {
        (**self).view(state)
    }

    #[inline]
    fn redeal(&self, state: &G::State, rng: &mut SeededRng) -> G::State {
        (**self).redeal(state, rng)
    }
}

/// A [`MultiplayerGame`] as a [`Game`] of one player against all others, for the engines of two
/// sides.
///
/// That player is Max, the others are Min, and the pay-off is that player's. So a search finds what
/// they are sure of, even if everyone gangs up on them. It **sees all that the state holds**, and
/// so is for games with nothing hidden.
///
/// A pay-off above zero counts as a win, which [`AlphaBeta`](crate::AlphaBeta) prefers to any
/// estimate. Where all pay-offs are positive, take an average one off.
#[derive(Clone, Copy, Debug)]
pub struct Paranoid<G> {
    game: G,
    player: usize,
}

impl<G: MultiplayerGame> Paranoid<G> {
    /// `game` from the side of `player`. One that the game does not have is an error when an engine
    /// is called.
    pub fn new(game: G, player: usize) -> Self {
        Self { game, player }
    }

    /// The game that it was given.
    pub fn game(&self) -> &G {
        &self.game
    }
}

impl<G: MultiplayerGame> Game for Paranoid<G> {
    type State = G::State;
    type Move = G::Move;

    forward_rules!(|this| &this.game);

    #[inline]
    fn to_move(&self, state: &G::State) -> Player {
        if self.game.to_move(state) == self.player { Player::Max } else { Player::Min }
    }

    #[inline]
    fn payoff(&self, state: &G::State) -> Option<i32> {
        let exists = || self.player < self.game.players();
        self.game
            .is_over(state)
            .then(|| if exists() { self.game.payoff(state, self.player) } else { 0 })
    }

    fn fault(&self) -> Option<(&'static str, String)> {
        let player = self.player;
        let players = self.game.players();
        (player >= players).then(|| {
            (
                "Paranoid::new",
                format!("needs a player below {players}, counted from 0, not {player}"),
            )
        })
    }
}
