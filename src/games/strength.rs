use std::cmp::Reverse;

use super::{Analysis, ScoredMove};
use crate::control::Error;
use crate::util::Random;

/// A seeded way to pick among analysed moves: from perfect, with variety among equally good
/// moves, down to random.
///
/// Moves are ranked by their scores, and equal scores share a rank. Each rank is `1 - skill` times
/// as likely as the one above it, so the size of a game's scores does not matter. For a weak
/// opponent that still plays sensibly, lower the engine's depth too.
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
    random: Random,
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
        Self { skill: 1.0, random: Random::new(seed) }
    }

    /// One of the analysed moves, or `None` if the game is over.
    pub fn pick<'a, Move>(&mut self, analysis: &'a Analysis<Move>) -> Option<&'a ScoredMove<Move>> {
        let player = analysis.to_move?;
        let mut ranked: Vec<_> = analysis.moves().iter().collect();
        ranked.sort_by_key(|scored| Reverse(scored.score().seen_by(player)));

        // Each move in turn replaces the pick, with its share of the weight so far as the chance.
        let (mut pick, mut weight, mut total) = (None, 1.0, 0.0);
        for rank in ranked.chunk_by(|a, b| a.score() == b.score()) {
            for &scored in rank {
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
