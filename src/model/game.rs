use std::fmt;
use std::hash::Hash;
use std::ops::{Neg, RangeInclusive};

use crate::util::{SeededRng, estimated_heap_bytes};

/// One of the two sides of a [`Game`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Player {
    /// Wants a high pay-off, and wins when it is above zero.
    Max,
    /// Wants a low pay-off, and wins when it is below zero.
    Min,
}

impl Player {
    /// The other side.
    #[inline]
    #[must_use]
    pub const fn opponent(self) -> Self {
        match self {
            Self::Max => Self::Min,
            Self::Min => Self::Max,
        }
    }
}

/// A value that is good for one side as far as it is bad for the other.
pub(crate) trait Sided: Copy {
    /// The same with the sides swapped.
    fn negated(self) -> Self;

    #[inline(always)]
    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }

    /// Turns Max's view into `player`'s, and back.
    #[inline(always)]
    fn seen_by(self, player: Player) -> Self {
        self.negated_if(player == Player::Min)
    }
}

impl<T: Copy + Neg<Output = T>> Sided for T {
    #[inline(always)]
    fn negated(self) -> Self {
        -self
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Max => "Max",
            Self::Min => "Min",
        })
    }
}

/// A game of two players, or of one, with nothing hidden. It may have [chance](Self::is_chance).
///
/// Pay-offs and estimates are always **from Max's side**, whoever is to move: above zero Max
/// wins, below zero Min wins, and the size is the margin. A player may move twice running, and a
/// pass is an ordinary move. The [guide](crate::guide::games) shows a whole game.
///
/// Four methods are required: [`to_move`](Self::to_move), [`moves`](Self::moves),
/// [`play`](Self::play) and [`payoff`](Self::payoff). The others cost nothing when they are left
/// out:
///
/// | Optional method | Says | Used by |
/// |---|---|---|
/// | [`payoff_range`](Self::payoff_range) | how the game can still end | all |
/// | [`is_chance`](Self::is_chance), [`odds`](Self::odds) | dice move next | `Expectimax`, `Mcts`, `Puct`; the others refuse it |
/// | [`candidate_moves`](Self::candidate_moves) | the moves worth solving | `Solver` |
/// | [`noisy_moves`](Self::noisy_moves), [`is_threatened`](Self::is_threatened) | the estimate is about to swing | `AlphaBeta` |
/// | [`repetition_key`](Self::repetition_key) | what counts as the same position | `AlphaBeta`, `arena` |
/// | [`random_move`](Self::random_move), [`play_in_place`](Self::play_in_place) | how to play quickly | `Mcts` |
/// | [`heap_bytes`](Self::heap_bytes) | exactly what a position owns | all |
pub trait Game {
    /// A position, including whose turn it is.
    ///
    /// Derive `Eq` and `Hash`. Tables know a position only by a 64-bit signature that is mixed from
    /// its `Hash`, and a sample of whole positions makes it
    /// [an error](crate::Error::HashDiffersFromEq) if that leaves a field out. A look-up takes
    /// another position for the one it wants with odds of about the table's entries in 2⁶⁴, which
    /// is one in 10¹² for a table of 256 MiB. Even then no illegal move is played.
    type State: Clone + Eq + Hash;

    /// A move from one position to the next.
    type Move: Clone + Eq + Hash;

    /// Whose turn it is.
    fn to_move(&self, state: &Self::State) -> Player;

    /// The legal moves, likely best first and in the same order each time it is asked.
    ///
    /// Engines ask only while [`payoff`](Self::payoff) is `None`, and then there must be at least
    /// one. An array, a `Vec` or any iterator will do; those that allocate nothing are fastest.
    fn moves(&self, state: &Self::State) -> impl IntoIterator<Item = Self::Move>;

    /// The position after `mv`, which is always a legal move.
    fn play(&self, state: &Self::State, mv: &Self::Move) -> Self::State;

    /// The result from Max's side, or `None` until the game is over.
    fn payoff(&self, state: &Self::State) -> Option<i32>;

    /// [`moves`](Self::moves), collected, for callers.
    fn legal_moves(&self, state: &Self::State) -> Vec<Self::Move> {
        self.moves(state).into_iter().collect()
    }

    /// The moves worth searching, best first. Only [`Solver`](crate::Solver) asks.
    ///
    /// It may leave out a move whose final pay-off is no better than that of one it keeps, and
    /// is never empty before the game ends.
    fn candidate_moves(&self, state: &Self::State) -> impl IntoIterator<Item = Self::Move> {
        self.moves(state)
    }

    /// Bounds on the pay-off that best play reaches from a position that is not over.
    ///
    /// Return `-1..=1` from a game that is simply won, lost or drawn: then
    /// [`AlphaBeta`](crate::AlphaBeta) knows that a win cannot be bettered by a larger margin,
    /// and stops. The tighter the range, the faster [`Solver`](crate::Solver) is. With chance, it
    /// bounds the expected pay-off of this position, and says nothing of those that follow.
    fn payoff_range(&self, state: &Self::State) -> RangeInclusive<i32> {
        let _ = state;
        i32::MIN..=i32::MAX
    }

    /// The legal moves that change the estimate so sharply that a search should not stop before
    /// them, such as captures; likely best first.
    ///
    /// [`AlphaBeta`](crate::AlphaBeta) tries them before the other moves, in this order, and
    /// follows them [beyond its depth](crate::AlphaBeta::with_quiescence).
    fn noisy_moves(&self, state: &Self::State) -> impl IntoIterator<Item = Self::Move> {
        let _ = state;
        None
    }

    /// Whether the side to move must answer something, such as a check, so that the estimate
    /// cannot be trusted.
    ///
    /// Quiescence then tries all moves instead of taking the estimate, and
    /// [selective search](crate::AlphaBeta::with_selective_search) looks a ply further.
    fn is_threatened(&self, state: &Self::State) -> bool {
        let _ = state;
        false
    }

    /// The position if the side to move did nothing (a *null move*).
    ///
    /// No engine asks, so leave it out. At 100 ms a move, null-move pruning wins no more games of
    /// chess than it loses, and makes a bot weaker where having to move can hurt, as in Breakthrough.
    fn skip_turn(&self, state: &Self::State) -> Option<Self::State> {
        let _ = state;
        None
    }

    /// What makes two positions the same for a repetition, where that is less than the whole
    /// state: a hash of all but its move counters. Give one for every position or for none.
    ///
    /// Positions with the same key have the same moves. What the key leaves out may end the game
    /// in a draw, as the fifty-move rule does, but must not decide who wins.
    fn repetition_key(&self, state: &Self::State) -> Option<u64> {
        let _ = state;
        None
    }

    /// Whether chance moves next, as when a die is rolled. Then [`moves`](Self::moves) lists the
    /// outcomes, and [`to_move`](Self::to_move) is not asked.
    ///
    /// [`Expectimax`](crate::Expectimax) and [`Mcts`](crate::Mcts) weigh chance, and the other
    /// engines refuse it.
    #[inline]
    fn is_chance(&self, state: &Self::State) -> bool {
        let _ = state;
        false
    }

    /// How likely an outcome of chance is, relative to the others: a finite number of zero or more.
    /// An outcome with odds of zero is never played.
    #[inline]
    fn odds(&self, state: &Self::State, mv: &Self::Move) -> f64 {
        let _ = (state, mv);
        1.0
    }

    /// A legal move for a playout, where that is quicker or wiser than drawing from
    /// [`moves`](Self::moves). At a chance position it must follow the odds. With `None` the engine
    /// draws.
    #[inline]
    fn random_move(&self, state: &Self::State, rng: &mut SeededRng) -> Option<Self::Move> {
        let _ = (state, rng);
        None
    }

    /// [`play`](Self::play) without the copy, for playouts, which never go back. It pays for large
    /// states.
    #[inline(always)]
    fn play_in_place(&self, state: &mut Self::State, mv: &Self::Move) {
        *state = self.play(state, mv);
    }

    /// The bytes that `state` owns on the heap, for a memory limit to count. The default is the
    /// estimate of [`Problem::heap_bytes`](crate::Problem::heap_bytes).
    #[inline]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        estimated_heap_bytes(state)
    }

    /// For an adapter that was given a bad argument: the name of the call, and what is wrong.
    #[doc(hidden)]
    fn fault(&self) -> Option<(&'static str, String)> {
        None
    }
}

impl<G: Game + ?Sized> Game for &G {
    type State = G::State;
    type Move = G::Move;

    #[inline]
    fn to_move(&self, state: &G::State) -> Player {
        (**self).to_move(state)
    }

    #[inline(always)]
    fn moves(&self, state: &G::State) -> impl IntoIterator<Item = G::Move> {
        (**self).moves(state)
    }

    #[inline(always)]
    fn play(&self, state: &G::State, mv: &G::Move) -> G::State {
        (**self).play(state, mv)
    }

    #[inline(always)]
    fn payoff(&self, state: &G::State) -> Option<i32> {
        (**self).payoff(state)
    }

    fn legal_moves(&self, state: &G::State) -> Vec<G::Move> {
        (**self).legal_moves(state)
    }

    #[inline]
    fn candidate_moves(&self, state: &G::State) -> impl IntoIterator<Item = G::Move> {
        (**self).candidate_moves(state)
    }

    #[inline]
    fn payoff_range(&self, state: &G::State) -> RangeInclusive<i32> {
        (**self).payoff_range(state)
    }

    #[inline]
    fn noisy_moves(&self, state: &G::State) -> impl IntoIterator<Item = G::Move> {
        (**self).noisy_moves(state)
    }

    #[inline]
    fn is_threatened(&self, state: &G::State) -> bool {
        (**self).is_threatened(state)
    }

    #[inline]
    fn skip_turn(&self, state: &G::State) -> Option<G::State> {
        (**self).skip_turn(state)
    }

    #[inline]
    fn repetition_key(&self, state: &G::State) -> Option<u64> {
        (**self).repetition_key(state)
    }

    #[inline]
    fn is_chance(&self, state: &G::State) -> bool {
        (**self).is_chance(state)
    }

    #[inline]
    fn odds(&self, state: &G::State, mv: &G::Move) -> f64 {
        (**self).odds(state, mv)
    }

    #[inline(always)]
    fn random_move(&self, state: &G::State, rng: &mut SeededRng) -> Option<G::Move> {
        (**self).random_move(state, rng)
    }

    #[inline(always)]
    fn play_in_place(&self, state: &mut G::State, mv: &G::Move) {
        (**self).play_in_place(state, mv);
    }

    #[inline]
    fn heap_bytes(&self, state: &G::State) -> usize {
        (**self).heap_bytes(state)
    }

    fn fault(&self) -> Option<(&'static str, String)> {
        (**self).fault()
    }
}
