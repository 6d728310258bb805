use crate::control::{Progress, Stats, StopReason};
use crate::model::{Player, Score, Sided};

/// Every legal move with its own true score, all from one completed depth.
///
/// [`AlphaBeta::analyse`](crate::AlphaBeta::analyse) makes it, and a
/// [`Strength`](crate::Strength) picks from it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Analysis<Move> {
    pub(in crate::games) to_move: Option<Player>,
    pub(in crate::games) moves: Vec<ScoredMove<Move>>,
    /// The place of the best move, if that is not the first with its score.
    pub(in crate::games) best: Option<usize>,
    pub(in crate::games) depth: u32,
    pub(in crate::games) stopped: Option<StopReason>,
    pub(in crate::games) stats: Stats,
}

impl<Move> Analysis<Move> {
    /// The legal moves, in the game's own order; none if the game is over. From
    /// [`analyse_best`](crate::AlphaBeta::analyse_best) they are the best few, best first.
    #[must_use]
    pub fn moves(&self) -> &[ScoredMove<Move>] {
        &self.moves
    }

    /// A move that is best for the side to move: of equal ones, that which was best at less depth,
    /// so that a gain is not put off for ever.
    #[must_use]
    pub fn best(&self) -> Option<&ScoredMove<Move>> {
        self.moves.get(self.best.or_else(|| self.first_best())?)
    }

    fn first_best(&self) -> Option<usize> {
        let player = self.to_move?;
        (0..self.moves.len()).rev().max_by_key(|&place| self.moves[place].score.seen_by(player))
    }

    /// Makes `favourite` the best move, if no other has a better score.
    pub(in crate::games) fn prefer(&mut self, favourite: Option<&Move>)
    where
        Move: PartialEq,
    {
        let place = self.moves.iter().position(|scored| Some(scored.mv()) == favourite);
        let first = self.first_best();
        let ties = |&place: &usize| {
            first.is_some_and(|first| {
                first != place && self.moves[first].score == self.moves[place].score
            })
        };
        self.best = place.filter(ties);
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

/// One move of an [`Analysis`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound(deserialize = "Move: serde::Deserialize<'de>")))]
pub struct ScoredMove<Move> {
    /// Never empty.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "at_least_one"))]
    pub(in crate::games) line: Vec<Move>,
    pub(in crate::games) score: Score,
    pub(in crate::games) is_exact: bool,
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
