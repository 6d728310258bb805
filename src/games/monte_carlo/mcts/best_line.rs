//! The best line that a simulation has met in which nobody but the side to move has a say. Whoever
//! follows it is sure of its pay-off, however rarely a playout finds it again.

use crate::control::{Halt, Meter};
use crate::games::parts::chance::Interval;
use crate::games::parts::table::signature;
use crate::games::results::{Expectation, Line};
use crate::model::{Game, Player, Sided};

pub struct BestLine<Move> {
    mover: Player,
    payoff: f64,
    /// The last first, each with the signature of the position before it.
    steps: Vec<(u64, Move)>,
}

impl<Move: Clone + Eq> BestLine<Move> {
    pub fn new<G: Game<Move = Move>>(
        game: &G,
        root: &G::State,
        moves: &[Move],
        payoff: f64,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let mut state = root.clone();
        let mut steps = Vec::new();
        for mv in moves {
            meter.step()?;
            steps.push((signature(&state), mv.clone()));
            game.play_in_place(&mut state, mv);
        }
        steps.reverse();
        Ok(Self { mover: game.to_move(root), payoff, steps })
    }

    /// Its rest, if it leads through the position with this `signature` and these `moves`.
    pub fn continued_from(mut self, signature: u64, moves: &[Move]) -> Option<Self> {
        let here =
            self.steps.iter().position(|(known, mv)| *known == signature && moves.contains(mv))?;
        self.steps.truncate(here + 1);
        Some(self)
    }

    /// Whether a line of so many `plies` to `payoff` is better.
    pub fn is_beaten_by(&self, payoff: f64, plies: usize) -> bool {
        (payoff.seen_by(self.mover), self.steps.len()) > (self.payoff.seen_by(self.mover), plies)
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        other.is_beaten_by(self.payoff, self.steps.len())
    }

    /// Whether no play can do better in a position with these `bounds`.
    pub fn is_best_possible(&self, bounds: Interval) -> bool {
        self.payoff.seen_by(self.mover) >= bounds.seen_by(self.mover).upper
    }

    /// Makes it the answer, unless the tree has proved more.
    pub fn put_into(&self, found: &mut Expectation<Move>) {
        let mut range = found.interval().seen_by(self.mover);
        let worth = self.payoff.seen_by(self.mover);
        let line: Vec<_> = self.steps.iter().rev().map(|(_, mv)| mv.clone()).collect();
        let is_shown_by_tree = found.best.is_some_and(|best| {
            found.moves[best].is_exact && found.moves[best].value.seen_by(self.mover) > worth
        });
        if is_shown_by_tree || (range.lower > worth && found.is_exact) {
            return;
        }
        found.best = found.moves.iter().position(|mv| mv.mv == line[0]).or(found.best);
        found.line = Line(line);
        found.is_exact = worth >= range.upper;
        range.lower = range.clamp(worth);
        let range = range.seen_by(self.mover);
        found.range = (range.lower, range.upper);
        found.value = range.clamp(self.payoff);
        if let Some(best) =
            found.best.map(|best| &mut found.moves[best]).filter(|best| !best.is_exact)
        {
            best.value = self.payoff;
            best.is_exact = found.is_exact;
        }
    }
}
