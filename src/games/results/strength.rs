use super::analysis::{Analysis, ScoredMove};
use super::expectation::{Expectation, MoveValue};
use crate::control::Error;
use crate::model::Sided;
use crate::util::SeededRng;

/// A seeded way to pick among analysed moves: from perfect, with variety among equally good
/// moves, down to random.
///
/// It takes an [`Analysis`] or an [`Expectation`]. Moves are ranked by their scores, or by their
/// visits if they have any, and equal ones share a rank. Each rank is `1 - skill` times as likely
/// as the one above it, so the size of a game's scores does not matter. For a weak opponent that
/// still plays sensibly, lower the engine's depth too.
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, Limits, Strength};
///
/// let board: Board = "X........".parse()?;
/// let analysis = AlphaBeta::new(TicTacToe, OpenLines).analyse(&board, &Limits::none())?;
/// let mut perfect = Strength::perfect(7);
/// assert_eq!(perfect.pick(&analysis).map(|scored| scored.mv().number()), Some(5));
/// let mut careless = Strength::new(0.5, 7)?;
/// assert!((0..20).any(|_| careless.pick(&analysis) != analysis.best()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Strength {
    skill: f64,
    random: SeededRng,
}

impl Strength {
    /// A player whose `skill` runs from 0 (any legal move) to 1 (only the best). The same `seed`
    /// gives the same picks.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if `skill` is not in that range.
    pub fn new(skill: f64, seed: u64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&skill) {
            let reason = format!("needs a skill from 0 to 1, not {skill}");
            return Err(Error::InvalidOption { option: "Strength::new", reason });
        }
        Ok(Self { skill, ..Self::perfect(seed) })
    }

    /// A player who always picks one of the best moves.
    #[must_use]
    pub fn perfect(seed: u64) -> Self {
        Self { skill: 1.0, random: SeededRng::new(seed) }
    }

    /// One of the moves that an engine has judged: a [`ScoredMove`] or a [`MoveValue`]. `None` if
    /// the game is over, or chance is to move.
    pub fn pick<'a, R: Ranked>(&mut self, result: &'a R) -> Option<&'a R::Choice> {
        let mut ranked = result.ranked();
        ranked.sort_by_key(|(rank, _)| *rank);

        // Each move in turn replaces the pick, with its share of the weight so far as the chance.
        let mut pick = None;
        let mut weight = 1.0;
        let mut total = 0.0;
        for rank in ranked.chunk_by(|a, b| a.0 == b.0) {
            for &(_, scored) in rank {
                total += weight;
                if self.random.fraction() * total < weight {
                    pick = Some(scored);
                }
            }
            weight *= 1.0 - self.skill;
        }
        pick
    }
}

/// A result whose moves can be put in order. Only this crate can name it.
pub trait Ranked {
    type Choice;

    /// Each move, with a number that is the lower the better it is.
    fn ranked(&self) -> Vec<(i128, &Self::Choice)>;
}

impl<Move> Ranked for Analysis<Move> {
    type Choice = ScoredMove<Move>;

    fn ranked(&self) -> Vec<(i128, &Self::Choice)> {
        let rank = |scored: &Self::Choice| {
            Some(-i128::from(scored.score.seen_by(self.to_move?).to_bits() as i64))
        };
        self.moves.iter().filter_map(|scored| Some((rank(scored)?, scored))).collect()
    }
}

impl<Move> Ranked for Expectation<Move> {
    type Choice = MoveValue<Move>;

    fn ranked(&self) -> Vec<(i128, &Self::Choice)> {
        let Some(best) = self.best.and_then(|best| self.moves.get(best)) else { return Vec::new() };
        let goes_by_visits = !self.is_exact && self.moves.iter().any(|mv| mv.visits > 0);
        let rank = |mv: &Self::Choice| {
            // The bits of a float that is not negative keep its order.
            let loss = i128::from((mv.value - best.value).abs().to_bits());
            match goes_by_visits {
                _ if std::ptr::eq(mv, best) => 0,
                // It has been proved worse than it looked.
                true if mv.visits > best.visits => (1 << 65) + loss,
                true => 1 + i128::from(best.visits - mv.visits),
                false => 2 * loss + i128::from(mv.is_exact != best.is_exact),
            }
        };
        self.moves.iter().map(|mv| (rank(mv), mv)).collect()
    }
}

macro_rules! forward_ranked {
    ($($pointer:ty),*) => {$(
        impl<R: Ranked> Ranked for $pointer {
            type Choice = R::Choice;

            fn ranked(&self) -> Vec<(i128, &R::Choice)> {
                (**self).ranked()
            }
        }
    )*};
}

forward_ranked!(&R, &mut R, Box<R>, std::rc::Rc<R>, std::sync::Arc<R>);
