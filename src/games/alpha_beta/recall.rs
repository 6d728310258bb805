//! What earlier calls have left in the table about the position of this one.

use super::deepening::Deepening;
use super::entry::Entry;
use super::pass::Pass;
use super::value::Window;
use crate::control::{Halt, OnPoll};
use crate::games::parts::table::signature;
use crate::games::results::Decision;
use crate::model::{Game, Heuristic, Player, Score, Sided};

/// A win that was proved under another history. It is seldom void, so its move is played until it
/// is found to be; but it is announced only once it has been proved again.
#[derive(Clone)]
pub struct OldWin<Move> {
    pub mv: Move,
    /// For the side to move.
    score: Score,
    /// The depth at which it is being proved, and how often that may still be raised.
    depth: u32,
    attempts: u32,
}

impl<Move> OldWin<Move> {
    /// Whether a `score` for the side to move is as good.
    pub fn is_reached_by(&self, score: Score) -> bool {
        score >= self.score
    }
}

/// What has come of proving one again.
pub enum Retrial {
    Holds(Score),
    Void,
    Unfinished,
}

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    fn entry_of(&self, state: &G::State) -> Option<Entry> {
        self.passes.shared.table.get(signature(state)).map(Entry::unpack)
    }

    /// The best move of the last search of the root.
    pub fn table_move(&self) -> Option<G::Move> {
        Some(self.entry_of(self.root)?.table_move()?.find(self.game(), self.root)?.0)
    }

    /// Gives an unsearched `decision` all that is known, at no cost.
    pub fn recall(&mut self, decision: &mut Decision<G::Move>) -> Option<OldWin<G::Move>> {
        let (entry, mv) = self.entry_of(self.root).zip(self.table_move())?;
        decision.line = vec![mv.clone()];
        let is_current = entry.is_of(self.passes.shared.config.epoch);
        if let Some(score) = entry.win() {
            if !is_current {
                return Some(OldWin { mv, score, depth: score.plies()?, attempts: 4 });
            }
            decision.score = self.for_mover(score);
            self.complete_line(decision);
        } else if let Some((score, depth)) = entry.estimated_score()
            && is_current
            && self.max_depth.is_none_or(|max_depth| depth <= max_depth)
        {
            decision.score = self.for_mover(score);
            decision.depth = depth;
        }
        None
    }

    /// Goes on with the proof for up to `budget` expansions. The stored moves make it cheap if it
    /// can be done at all, and the table keeps what an unfinished attempt has shown.
    pub fn retry(
        &mut self,
        win: &mut OldWin<G::Move>,
        budget: u64,
        on_poll: OnPoll<'_>,
    ) -> Result<Retrial, Halt> {
        let window = Window::null(Window::just_below(win.score));
        let mut pass =
            Pass { only: vec![win.mv.clone()], window, ..Pass::new(self.root, win.depth) };
        let budget_before = self.meter.expansions_to_pause();
        self.meter.pause_after(budget);
        let end = loop {
            match self.run(&pass, on_poll) {
                Ok((value, _)) if value.score >= win.score => {
                    break Retrial::Holds(self.for_mover(value.score));
                }
                // The loser's ways into a larger defeat may be longer than the win itself.
                Ok((value, _)) if !value.is_proven_upper() && win.attempts > 1 => {
                    win.attempts -= 1;
                    win.depth = win.depth.saturating_mul(3);
                    pass.depth = win.depth;
                }
                Ok(_) => break Retrial::Void,
                Err(Halt::Paused) => break Retrial::Unfinished,
                Err(halt) => return Err(halt),
            }
        };
        self.meter.pause_after(budget_before);
        Ok(end)
    }

    /// Adds to the line of a win what the table knows of its rest, as far as the limits allow: the
    /// winner's stored moves, and those by which the loser holds out longest.
    pub fn complete_line(&mut self, decision: &mut Decision<G::Move>) {
        let Some((winner, plies)) = decision.score.winner().zip(decision.score.plies()) else {
            return;
        };
        let mut state = self.root.clone();
        for ply in 0..plies as usize {
            if decision.line.len() == plies as usize
                || self.meter.step().is_err()
                || self.game().payoff(&state).is_some()
            {
                return;
            } else if ply == decision.line.len() {
                let Some(mv) = self.next_on_line(&state, winner) else { return };
                decision.line.push(mv);
            }
            state = self.game().play(&state, &decision.line[ply]);
        }
    }

    fn next_on_line(&mut self, state: &G::State, winner: Player) -> Option<G::Move> {
        let game = &self.passes.shared.config.game;
        let is_winners_turn = game.to_move(state) == winner;
        let mut best: Option<(Score, G::Move)> = None;
        for mv in game.moves(state) {
            self.meter.step().ok()?;
            let child = game.play(state, &mv);
            let win = match game.payoff(&child) {
                Some(payoff) => Some(Score::from_payoff(payoff, 0).seen_by(winner)),
                None if game.is_chance(&child) => None,
                None => self
                    .entry_of(&child)
                    .and_then(|entry| entry.win_for(game.to_move(&child) == winner)),
            };
            let win = win
                .filter(|win| win.winner() == Some(Player::Max))
                .map(|win| win.negated_if(!is_winners_turn));
            if win > best.as_ref().map(|best| best.0) {
                best = win.map(|win| (win, mv));
            }
        }
        best.map(|(_, mv)| mv)
    }
}
