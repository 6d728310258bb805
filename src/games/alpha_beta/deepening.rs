//! Iterative deepening: ever deeper passes, each of which orders the moves for the next.

use super::entry::Entry;
use super::pass::{AlphaBetaPasses, Found, Pass, search_pass};
use super::value::{Value, Window};
use crate::control::{Halt, Limits, Meter, OnPoll, Schedule, StopReason};
use crate::games::ScoredMove;
use crate::games::parts::mate_distance_bounds;
use crate::games::parts::table::signature;
use crate::model::{Game, Heuristic, Player, Score};

/// Before this depth scores swing too much for an aspiration window.
const ASPIRATION_DEPTH: u32 = 4;

/// One call of the engine.
pub struct Deepening<'a, G: Game, H> {
    pub passes: &'a mut AlphaBetaPasses<G, H>,
    pub root: &'a G::State,
    pub max_depth: Option<u32>,
    pub limits: &'a Limits,
    pub meter: Meter,
}

impl<G: Game, H> AsMut<Meter> for Deepening<'_, G, H> {
    fn as_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

/// The score that a pass expects, for the side to move, and how far off that may well be.
#[derive(Clone, Copy)]
pub struct Aspiration {
    pub score: Score,
    pub swing: i64,
}

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    /// Calls `search_to` with ever greater depths, until it says that its result is exact.
    ///
    /// Towards a fixed depth, steps of two plies get there sooner: the same side moves last, so
    /// each pass orders the next well. Otherwise steps of one waste less when a limit cuts the
    /// last pass short.
    pub fn deepen(
        &mut self,
        is_forced: bool,
        mut search_to: impl FnMut(&mut Self, u32) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let (mut reached, mut is_exact, mut schedule) = (0, false, Schedule::default());
        let target = self.max_depth.unwrap_or(u32::MAX);
        let takes_two =
            self.max_depth.is_some() && self.limits.soft_time.is_none() && !self.is_selective();
        while !is_exact && reached < target && !self.is_going_round(reached) {
            if self.limits.is_too_late_to_deepen(self.meter.elapsed(), is_forced && reached > 0) {
                return Err(Halt::Stopped(StopReason::Time));
            }
            let step = if takes_two && reached > 0 { 2 - (target - reached) % 2 } else { 1 };
            let depth = reached.saturating_add(step << schedule.doublings().min(30)).min(target);
            if let Some(is_final) = schedule.run(self, |this| search_to(this, depth))? {
                (reached, is_exact) = (depth, is_final);
            }
        }
        Ok(())
    }

    /// Whether a search with no set depth has come far deeper than the game has positions, and so
    /// can only go round its cycles once more. A table that is mostly empty has lost next to none
    /// of them.
    fn is_going_round(&self, depth: u32) -> bool {
        let has_fewer_than = |count| self.passes.shared.table.is_sparse_with_fewer_than(count);
        self.max_depth.is_none() && depth >= 1024 && has_fewer_than(depth as usize / 8)
    }

    pub fn game(&self) -> &G {
        &self.passes.shared.rules.game
    }

    pub fn is_selective(&self) -> bool {
        self.passes.shared.rules.is_selective
    }

    /// Turns Max's view into that of the side to move, and back.
    pub fn for_mover(&self, score: Score) -> Score {
        score.seen_by(self.game().to_move(self.root))
    }

    /// Gives the best move of a pass. A limit may stop the proof of exactness, and still leave the
    /// score good.
    ///
    /// With an `aspiration`, the window is narrow at first, which makes more cuts, and is widened
    /// if the score turns out to lie outside it.
    pub fn best_move(
        &mut self,
        pass: &mut Pass<G::State, G::Move>,
        aspiration: Option<Aspiration>,
        on_poll: OnPoll<'_>,
    ) -> Result<(ScoredMove<G::Move>, Result<bool, Halt>), Halt> {
        let aspiration = aspiration
            .filter(|guess| pass.depth >= ASPIRATION_DEPTH && guess.score.winner().is_none());
        let mut reach = aspiration.map_or(0, |guess| guess.swing * 3 / 2 + 1);
        if let Some(Aspiration { score, .. }) = aspiration {
            pass.window = Window { alpha: score.widened(-reach), beta: score.widened(reach) };
        }
        let (value, line) = loop {
            let (value, line) = self.run(pass, on_poll)?;
            reach = reach.saturating_mul(3);
            match value.score {
                score if score <= pass.window.alpha => pass.window.alpha = score.widened(-reach),
                score if score >= pass.window.beta => pass.window.beta = score.widened(reach),
                _ => break (value, line),
            }
        };
        let proof = match value.is_exact() {
            true => Ok(true),
            false => self.is_unbeatable(value, &line[0], pass, on_poll),
        };
        let score = self.for_mover(value.score);
        Ok((ScoredMove { line, score, is_exact: proof == Ok(true) }, proof))
    }

    fn run(
        &mut self,
        pass: &Pass<G::State, G::Move>,
        on_poll: OnPoll<'_>,
    ) -> Result<Found<G>, Halt> {
        self.passes.run(search_pass, pass, &mut self.meter, on_poll)
    }

    /// A win that an earlier call found, if it still holds. It may lie deeper than this call gets.
    ///
    /// Under the same history the table confirms it at once. Under another it is proved again,
    /// which the stored moves make cheap if it can be done at all, and so gets only a `budget`.
    pub fn recall_win(
        &mut self,
        budget: u64,
        on_poll: OnPoll<'_>,
    ) -> Result<Option<(G::Move, Score)>, Halt> {
        let entry = self.passes.shared.table.get(signature(self.root)).map(Entry::unpack);
        let Some((place, win)) = entry.and_then(Entry::winning_move) else { return Ok(None) };
        let Some(((mv, _), depth)) = place.find(self.game(), self.root).zip(win.plies()) else {
            return Ok(None);
        };
        let window = Window::null(win.negated()).negated_if(true);
        let mut pass = Pass { only: vec![mv.clone()], window, ..Pass::new(self.root, depth) };
        self.meter.pause_after(budget);
        // The loser's ways into a larger defeat may be longer than the win itself.
        for _ in 0..4 {
            match self.run(&pass, on_poll) {
                Ok((value, _)) if value.score >= win => {
                    return Ok(Some((mv, self.for_mover(value.score))));
                }
                Ok((value, _)) if !value.is_proven_upper() => {
                    pass.depth = pass.depth.saturating_mul(3)
                }
                Ok(_) | Err(Halt::Paused) => break,
                Err(halt) => return Err(halt),
            }
        }
        Ok(None)
    }

    /// Whether `value` is a win that no depth could make sooner or larger.
    ///
    /// That needs the largest margin that the root allows, but is not implied by it: the loser may
    /// have ways into a later defeat by more, which only more depth would show. So a second,
    /// narrow pass asks for proof.
    fn is_unbeatable(
        &mut self,
        value: Value,
        best_move: &G::Move,
        pass: &Pass<G::State, G::Move>,
        on_poll: OnPoll<'_>,
    ) -> Result<bool, Halt> {
        let (game, score) = (self.game(), self.for_mover(value.score));
        let Some(winner) = score.winner() else { return Ok(false) };
        let after_move = (!pass.only.is_empty()).then(|| game.play(self.root, best_move));
        let range = match &after_move {
            Some(state) => game
                .payoff(state)
                .map_or_else(|| game.payoff_range(state), |payoff| payoff..=payoff),
            None => game.payoff_range(self.root),
        };
        let (lowest, highest) = mate_distance_bounds(range, pass.depth);
        let best_unseen = if winner == Player::Max { highest } else { lowest };
        if score.seen_by(winner) < best_unseen.seen_by(winner) {
            return Ok(false);
        }

        let is_mover_winning = value.score > Score::DRAW;
        let window = Window::null(score.seen_by(winner)).negated_if(!is_mover_winning);
        // A loser must hold out by the move that is chosen, and not just by some other.
        let only = if is_mover_winning { pass.only.clone() } else { vec![best_move.clone()] };
        let proof = Pass { only, window, needs_proof: true, ..Pass::new(self.root, pass.depth) };
        // The proof is no part of a leap, and so has no budget.
        let budget = self.meter.expansions_to_pause();
        self.meter.pause_after(u64::MAX);
        let (bound, _) = self.run(&proof, on_poll)?;
        self.meter.pause_after(budget);
        Ok(match is_mover_winning {
            true => bound.is_proven_upper() && bound.score <= value.score,
            false => bound.is_proven_lower() && bound.score >= value.score,
        })
    }
}
