//! What minimax backs up beside the score: the line that leads to it, and whether it is exact.

use crate::model::{Player, Score, Sided};

/// What the children of one position have shown so far.
pub struct Backup<Move> {
    /// The best line, the last move first.
    pub line: Vec<Move>,
    /// It means nothing at a leaf.
    player: Player,
    score: Score,
    /// The range that the score would lie in if the search went on to the end of the game.
    pub truth: (Score, Score),
}

impl<Move> Backup<Move> {
    pub fn leaf(score: Score, truth: (Score, Score)) -> Self {
        Self { line: Vec::new(), player: Player::Max, score, truth }
    }

    pub fn before_any_move(player: Player) -> Self {
        let worst = Score::LOWEST.seen_by(player);
        Self { player, ..Self::leaf(worst, (worst, worst)) }
    }

    /// Takes `mv`, which leads to `child`, if the side to move prefers it to the moves so far.
    pub fn consider(&mut self, mv: Move, child: Self) {
        let choose = match self.player {
            Player::Max => Score::max,
            Player::Min => Score::min,
        };
        self.truth = (choose(self.truth.0, child.truth.0), choose(self.truth.1, child.truth.1));
        if choose(self.score, child.score) != self.score {
            self.score = child.score;
            self.line = child.line;
            self.line.push(mv);
        }
    }

    pub fn allow_for_unseen_moves(&mut self) {
        match self.player {
            Player::Max => self.truth.1 = Score::HIGHEST,
            Player::Min => self.truth.0 = Score::LOWEST,
        }
    }
}
