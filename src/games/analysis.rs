use crate::control::{Progress, Stats, StopReason};
use crate::model::{Player, Score};

/// Every legal move with its own true score, all from one completed depth.
///
/// [`AlphaBeta::analyse`](crate::AlphaBeta::analyse) makes it, and a
/// [`Strength`](crate::Strength) picks from it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Analysis<Move> {
    pub(super) to_move: Option<Player>,
    pub(super) moves: Vec<ScoredMove<Move>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) favourite: Favourite,
    pub(super) depth: u32,
    pub(super) stopped: Option<StopReason>,
    pub(super) stats: Stats,
}

impl<Move> Analysis<Move> {
    /// The legal moves, in the game's own order; none if the game is over. From
    /// [`analyse_best`](crate::AlphaBeta::analyse_best) they are the best few, best first.
    #[must_use]
    pub fn moves(&self) -> &[ScoredMove<Move>] {
        &self.moves
    }

    /// A move that is best for the side to move: of equal ones, that which was best at less depth,
    /// so that a gain is not put off for ever. An analysis that was stored gives the first.
    #[must_use]
    pub fn best(&self) -> Option<&ScoredMove<Move>> {
        let player = self.to_move?;
        self.moves.get(self.best_place(player))
    }

    pub(super) fn best_place(&self, player: Player) -> usize {
        let rank = |&place: &usize| {
            (self.moves[place].score.seen_by(player).negated(), place != self.favourite.0)
        };
        (0..self.moves.len()).min_by_key(rank).unwrap_or(0)
    }

    /// The move of [`best`](Self::best). It is `None` only when the game is over.
    #[must_use]
    pub fn best_move(&self) -> Option<&Move> {
        self.best().map(ScoredMove::mv)
    }

    /// The plies of the deepest search that was completed, the move itself included. At 0 every
    /// move has the estimate of the position before it.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Whether it is proved that more depth could not change any of the scores.
    #[must_use]
    pub fn is_exact(&self) -> bool {
        self.moves.iter().all(ScoredMove::is_exact)
    }

    /// The limit that ended the search, if one did.
    #[must_use]
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }

    /// The work that the search did.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// The place of the move that wins a tie. It is no part of the stored form, and so none of
/// equality.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(super) struct Favourite(pub(super) usize);

impl PartialEq for Favourite {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One move of an [`Analysis`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound(deserialize = "Move: serde::Deserialize<'de>")))]
pub struct ScoredMove<Move> {
    /// Never empty.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "at_least_one"))]
    pub(super) line: Vec<Move>,
    pub(super) score: Score,
    pub(super) is_exact: bool,
}

impl<Move> ScoredMove<Move> {
    /// The move.
    #[must_use]
    pub fn mv(&self) -> &Move {
        &self.line[0]
    }

    /// What the position is worth to Max if this move is played. Its plies count from the
    /// analysed position, so a move that wins at once has 1.
    #[must_use]
    pub fn score(&self) -> Score {
        self.score
    }

    /// The play that the search expects of both sides, starting with this move.
    #[must_use]
    pub fn line(&self) -> &[Move] {
        &self.line
    }

    /// Whether it is proved that more depth could not change the score.
    #[must_use]
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}

impl<Move> Progress<Analysis<Move>> {
    /// The legal moves, with their scores at [`depth`](Self::depth).
    #[must_use]
    pub fn moves(&self) -> &[ScoredMove<Move>] {
        self.so_far.moves()
    }

    /// The plies of the deepest search completed so far.
    #[must_use]
    pub fn depth(&self) -> u32 {
        self.so_far.depth()
    }
}

#[cfg(feature = "serde")]
fn at_least_one<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Some(<Vec<T> as serde::Deserialize>::deserialize(deserializer)?)
        .filter(|items| !items.is_empty())
        .ok_or_else(|| serde::de::Error::invalid_length(0, &"a move"))
}
