use std::fmt;

use super::game::{Player, Sided};

/// How good a position is for Max: a forced win for either side, or an estimate.
///
/// From low to high, scores are a forced win for Min, estimates, and a forced win for Max. A draw
/// stands with the estimate 0. Among wins the larger margin comes first; then the winner wants it
/// sooner and the loser later. A win found short of the game's end guarantees at least its margin.
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, Limits, Player};
///
/// let board: Board = "XO..X....".parse()?;
/// let score = AlphaBeta::new(TicTacToe, OpenLines).search(&board, &Limits::none())?.score();
/// assert_eq!((score.winner(), score.value(), score.plies()), (Some(Player::Max), 1, Some(4)));
/// assert_eq!(score.to_string(), "Max wins by 1 in 4 plies");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
//
// One integer whose order is the order of scores. An estimate is itself. A win for Max is
// `(margin + 2) * PLY_SPAN - plies`, which lies above every `i32`; a win for Min is its negative.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(i64);

/// More plies than a search has the memory to reach.
const PLY_SPAN: i64 = 1 << 31;

impl Score {
    /// Above every score of a position.
    pub(crate) const HIGHEST: Self = Self(i64::MAX - PLY_SPAN);
    /// Below every score of a position.
    pub(crate) const LOWEST: Self = Self(-Self::HIGHEST.0);
    pub(crate) const DRAW: Self = Self(0);

    /// The margin of a win, from Max's side, or else the estimate.
    #[must_use]
    pub fn value(self) -> i32 {
        match self.winner() {
            Some(_) => (self.0.signum() * ((self.0.abs() - 1) / PLY_SPAN - 1)) as i32,
            None => self.0 as i32,
        }
    }

    /// The side that can force a win, if the search found one.
    #[inline]
    #[must_use]
    pub fn winner(self) -> Option<Player> {
        if self.0 > 2 * PLY_SPAN {
            Some(Player::Max)
        } else if self.0 < -2 * PLY_SPAN {
            Some(Player::Min)
        } else {
            None
        }
    }

    /// The plies (moves by either side) to the win, or `None` without a winner.
    #[must_use]
    pub fn plies(self) -> Option<u32> {
        self.winner().map(|_| (-self.0.abs()).rem_euclid(PLY_SPAN) as u32)
    }

    #[inline]
    pub(crate) fn from_estimate(estimate: i32) -> Self {
        Self(estimate.into())
    }

    /// The score of a game that ends with `payoff` after `plies`.
    #[inline]
    pub(crate) fn from_payoff(payoff: i32, plies: u32) -> Self {
        let payoff = i64::from(payoff);
        Self(payoff.signum() * ((payoff.abs() + 2) * PLY_SPAN - i64::from(plies)))
    }

    /// The same outcome, counted from a position `plies` earlier (or later, if negative).
    #[inline]
    pub(crate) fn delayed(self, plies: i64) -> Self {
        match self.winner() {
            Some(_) => Self(self.0 - self.0.signum() * plies),
            None => self,
        }
    }

    /// An estimate that differs from this one by `change`, as far as estimates go.
    #[inline]
    pub(crate) fn shifted(self, change: i64) -> Self {
        Self(self.0.saturating_add(change).clamp(-PLY_SPAN, PLY_SPAN))
    }

    /// [`shifted`](Self::shifted), or beyond all scores in that direction if that is no estimate.
    pub(crate) fn widened(self, change: i64) -> Self {
        match self.0.saturating_add(change) {
            sum if sum.unsigned_abs() < PLY_SPAN as u64 && self.winner().is_none() => Self(sum),
            _ if change < 0 => Self::LOWEST,
            _ => Self::HIGHEST,
        }
    }

    /// How far apart two estimates are. A win counts as the largest estimate.
    pub(crate) fn distance(self, other: Self) -> i64 {
        (self.shifted(0).0 - other.shifted(0).0).abs()
    }

    /// The next score up, which with this one makes a window that has nothing inside it.
    #[inline]
    pub(crate) fn successor(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        self.0 as u64
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits as i64)
    }
}

impl Sided for Score {
    #[inline(always)]
    fn negated(self) -> Self {
        Self(-self.0)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let margin = self.value().unsigned_abs();
        f.pad(&match self.winner().zip(self.plies()) {
            Some((winner, 0)) => format!("{winner} has won by {margin}"),
            Some((winner, 1)) => format!("{winner} wins by {margin} in 1 ply"),
            Some((winner, plies)) => format!("{winner} wins by {margin} in {plies} plies"),
            None if margin == 0 => "0".to_owned(),
            None => format!("{:+}", self.value()),
        })
    }
}

impl fmt::Debug for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Score({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_order_by_winner_then_margin_then_distance() {
        let rising = [
            Score::LOWEST,
            Score::from_payoff(i32::MIN, 0),
            Score::from_payoff(-2, 2_000_000_000),
            Score::from_payoff(-1, 1),
            Score::from_payoff(-1, 2_000_000_000),
            Score::from_estimate(i32::MIN),
            Score::from_payoff(0, 9),
            Score::from_estimate(i32::MIN).negated(),
            Score::from_payoff(1, 2_000_000_000),
            Score::from_payoff(1, 1),
            Score::from_payoff(2, 2_000_000_000),
            Score::from_payoff(i32::MAX, 0),
            Score::HIGHEST,
        ];
        assert!(rising.is_sorted_by(|low, high| low < high));
        assert_eq!(Score::from_payoff(0, 9), Score::from_estimate(0));
    }

    #[test]
    fn a_win_gives_back_its_margin_and_distance() {
        for payoff in [i32::MIN, -7, -1, 1, 7, i32::MAX] {
            for plies in [0, 1, 300, i32::MAX as u32] {
                let score = Score::from_payoff(payoff, plies);
                assert_eq!((score.value(), score.plies()), (payoff, Some(plies)));
                assert_eq!(Score::from_payoff(payoff, 0).delayed(plies.into()), score);
            }
            let estimate = Score::from_estimate(payoff);
            assert_eq!((estimate.value(), estimate.winner()), (payoff, None));
        }
    }

    #[test]
    fn scores_read_as_words() {
        assert_eq!(Score::from_payoff(-3, 1).to_string(), "Min wins by 3 in 1 ply");
        assert_eq!(Score::from_payoff(1, 0).to_string(), "Max has won by 1");
        assert_eq!(format!("{:>3}", Score::from_estimate(2)), " +2");
        assert_eq!(Score::DRAW.to_string(), "0");
    }
}
