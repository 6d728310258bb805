//! Iterative deepening: ever deeper passes, each of which orders the moves for the next.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::pass::{AlphaBetaPasses, Found, Pass, search_pass};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Limits, Meter, OnPoll, Schedule, StopReason};
use crate::games::parts::cycles::is_going_round;
use crate::games::parts::rules::mate_distance_bounds;
use crate::games::results::{Decision, ScoredMove};
use crate::model::{Game, Heuristic, Player, Score, Sided};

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

/// How far the deepening has come.
pub struct Iteration {
    pub reached: u32,
    is_exact: bool,
    schedule: Schedule,
}

impl Iteration {
    pub fn after(reached: u32) -> Self {
        Self { reached, is_exact: false, schedule: Schedule::default() }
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
        Iteration { reached, is_exact, schedule }: &mut Iteration,
        is_forced: bool,
        mut search_to: impl FnMut(&mut Self, u32) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let target = self.max_depth.unwrap_or(u32::MAX);
        let takes_two =
            self.max_depth.is_some() && self.limits.soft_time.is_none() && !self.is_selective();
        while !*is_exact && *reached < target {
            let game = &self.passes.shared.config.game;
            if self.max_depth.is_none()
                && is_going_round(game, self.root, *reached, &mut self.meter)?
            {
                break;
            } else if self
                .limits
                .is_too_late_to_deepen(self.meter.elapsed(), is_forced && *reached > 0)
            {
                return Err(Halt::Stopped(StopReason::Time));
            }
            let step = if takes_two && *reached > 0 { 2 - (target - *reached) % 2 } else { 1 };
            let depth = reached.saturating_add(step << schedule.doublings().min(30)).min(target);
            if let Some(is_final) = schedule.run(self, |this| search_to(this, depth))? {
                *reached = depth;
                *is_exact = is_final;
            }
        }
        Ok(())
    }

    pub fn game(&self) -> &G {
        &self.passes.shared.config.game
    }

    pub fn is_selective(&self) -> bool {
        self.passes.shared.config.is_selective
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

    pub fn run(
        &mut self,
        pass: &Pass<G::State, G::Move>,
        on_poll: OnPoll<'_>,
    ) -> Result<Found<G>, Halt> {
        self.passes.run(search_pass, pass, &mut self.meter, on_poll)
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
        let game = self.game();
        let score = self.for_mover(value.score);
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
        // The proof is no part of a doubled step, and so has no budget.
        let budget = self.meter.expansions_to_pause();
        self.meter.pause_after(u64::MAX);
        let (bound, _) = self.run(&proof, on_poll)?;
        self.meter.pause_after(budget);
        Ok(match is_mover_winning {
            true => bound.is_proven_upper() && bound.score <= value.score,
            false => bound.is_proven_lower() && bound.score >= value.score,
        })
    }

    pub fn unsearched(&self) -> Result<Decision<G::Move>, Error> {
        let heuristic = &self.passes.shared.config.heuristic;
        Decision::unsearched(self.game(), self.root, || heuristic.estimate(self.root))
    }

    /// `moves` without repeats, if there are some and all are legal.
    pub fn legal(&self, moves: &[G::Move]) -> Result<Vec<G::Move>, Error> {
        let refuse = |reason| Err(Error::InvalidOption { option: "moves", reason });
        let mut unused: HashMap<_, _, FixedState> =
            self.game().moves(self.root).into_iter().map(|mv| (mv, true)).collect();
        if let Some(index) = moves.iter().position(|mv| !unused.contains_key(mv)) {
            return refuse(format!("has a move, at index {index}, that is not legal here"));
        }
        if moves.is_empty() {
            return refuse("is empty; give at least one move to choose from".to_owned());
        }
        Ok(moves
            .iter()
            .filter(|&mv| unused.insert(mv.clone(), false) == Some(true))
            .cloned()
            .collect())
    }
}
