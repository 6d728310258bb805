//! Iterative deepening: ever deeper passes, each of which orders the moves for the next.

use super::pass::{AlphaBetaPasses, Pass, Rules, search_pass};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Listener, Meter, OnPoll, Progress, Schedule};
use crate::games::parts::mate_distance_bounds;
use crate::games::{Analysis, Decision, ScoredMove};
use crate::model::{Game, Heuristic, Player, Score};

/// One call of the engine.
pub struct Deepening<'a, G: Game, H> {
    pub passes: &'a mut AlphaBetaPasses<G, H>,
    pub root: &'a G::State,
    pub max_depth: Option<u32>,
    pub meter: Meter,
}

impl<G: Game, H> AsMut<Meter> for Deepening<'_, G, H> {
    fn as_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    /// Calls `search_to` with ever greater depths, until it says that its result is exact.
    ///
    /// Towards a fixed depth, steps of two plies get there sooner: the same side moves last, so
    /// each pass orders the next well. With none, steps of one waste less when a limit cuts the
    /// last pass short.
    fn deepen(
        &mut self,
        mut is_exact: bool,
        mut search_to: impl FnMut(&mut Self, u32) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let (mut reached, target, mut schedule) =
            (0, self.max_depth.unwrap_or(u32::MAX), Schedule::default());
        while !is_exact && reached < target {
            let step = if self.max_depth.is_some() && reached > 0 {
                2 - (target - reached) % 2
            } else {
                1
            };
            let depth = reached.saturating_add(step << schedule.doublings().min(30)).min(target);
            if let Some(is_final) = schedule.run(self, |this| search_to(this, depth))? {
                (reached, is_exact) = (depth, is_final);
            }
        }
        Ok(())
    }

    pub fn decide(
        mut self,
        mut listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let rules = &self.passes.shared.rules;
        let fallback =
            Decision::unsearched(&rules.game, self.root, || rules.heuristic.estimate(self.root))?;
        let mut progress = Progress::new(fallback);
        let end = self.deepen(progress.so_far.is_exact, |this, depth| {
            let on_poll = &mut |meter: &mut _| listener.poll(&mut progress, meter);
            let (ScoredMove { line, score, is_exact }, proof) = this.score(None, depth, on_poll)?;
            progress.so_far = Decision { line, score, depth, is_exact, ..progress.so_far };
            listener.improved(&mut progress, &mut this.meter);
            proof
        });
        progress.so_far.concluded(end, &mut self.meter)
    }

    pub fn analyse(
        mut self,
        mut listener: Listener<'_, Analysis<G::Move>>,
    ) -> Result<Analysis<G::Move>, Error> {
        let mut progress = Progress::new(self.unsearched_analysis()?);
        let end = self.deepen(progress.moves().is_empty(), |this, depth| {
            let mut moves = progress.so_far.moves.clone();
            this.meter.expand()?;
            // An exact score is the score at every greater depth too.
            for scored in moves.iter_mut().filter(|scored| !scored.is_exact) {
                let on_poll = &mut |meter: &mut _| listener.poll(&mut progress, meter);
                let (found, proof) = this.score(Some(scored.mv().clone()), depth, on_poll)?;
                *scored = proof.and(Ok(found))?;
            }
            (progress.so_far.moves, progress.so_far.depth) = (moves, depth);
            listener.improved(&mut progress, &mut this.meter);
            Ok(progress.so_far.is_exact())
        });
        let (stopped, stats) = (self.meter.stop_reason(end)?, self.meter.stats());
        Ok(Analysis { stopped, stats, ..progress.so_far })
    }

    fn unsearched_analysis(&self) -> Result<Analysis<G::Move>, Error> {
        let (Rules { game, heuristic, .. }, root) = (&self.passes.shared.rules, self.root);
        let Decision { line, score, stats, .. } =
            Decision::unsearched(game, root, || heuristic.estimate(root))?;
        let to_move = line.first().map(|_| game.to_move(root));
        let unscored = |mv| ScoredMove { line: vec![mv], score, is_exact: false };
        let moves = to_move.into_iter().flat_map(|_| game.moves(root)).map(unscored).collect();
        Ok(Analysis { to_move, moves, depth: 0, stopped: None, stats })
    }

    /// Searches the root, or `only` one of its moves, to `depth`. A limit may stop the proof of
    /// exactness, and still leave the score good.
    fn score(
        &mut self,
        only: Option<G::Move>,
        depth: u32,
        on_poll: OnPoll<'_>,
    ) -> Result<(ScoredMove<G::Move>, Result<bool, Halt>), Halt> {
        let (root, window) = (self.root.clone(), Window::FULL);
        let pass = Pass { root, only, depth, window, needs_proof: false };
        let (value, line) = self.passes.run(search_pass, &pass, &mut self.meter, on_poll)?;
        let proof = match value.is_exact() {
            true => Ok(true),
            false => self.is_unbeatable(value, line.first(), pass, on_poll),
        };
        let score = value.score.seen_by(self.passes.shared.rules.game.to_move(self.root));
        Ok((ScoredMove { line, score, is_exact: proof == Ok(true) }, proof))
    }

    /// Whether `value` is a win that no depth could make sooner or larger.
    ///
    /// That needs the largest margin that the root allows, but is not implied by it: the loser may
    /// have ways into a later defeat by more, which only more depth would show. So a second,
    /// narrow pass asks for proof.
    fn is_unbeatable(
        &mut self,
        value: Value,
        best_move: Option<&G::Move>,
        pass: Pass<G::State, G::Move>,
        on_poll: OnPoll<'_>,
    ) -> Result<bool, Halt> {
        let game = &self.passes.shared.rules.game;
        let score = value.score.seen_by(game.to_move(self.root));
        let Some(winner) = score.winner() else { return Ok(false) };
        let after_move = pass.only.as_ref().map(|mv| game.play(self.root, mv));
        let range = game.payoff_range(after_move.as_ref().unwrap_or(self.root));
        let (lowest, highest) = mate_distance_bounds(range, pass.depth);
        let best_unseen = if winner == Player::Max { highest } else { lowest };
        if score.seen_by(winner) < best_unseen.seen_by(winner) {
            return Ok(false);
        }

        let is_mover_winning = value.score > Score::DRAW;
        let window = Window::null(score.seen_by(winner)).negated_if(!is_mover_winning);
        // A loser must hold out by the move that is chosen, and not just by some other.
        let only = if is_mover_winning { pass.only } else { best_move.cloned() };
        let proof = Pass { only, window, needs_proof: true, ..pass };
        // The proof is no part of a leap, and so has no budget.
        let budget = self.meter.expansions_to_pause();
        self.meter.pause_after(u64::MAX);
        let (bound, _) = self.passes.run(search_pass, &proof, &mut self.meter, on_poll)?;
        self.meter.pause_after(budget);
        Ok(match is_mover_winning {
            true => bound.is_proven_upper() && bound.score <= value.score,
            false => bound.is_proven_lower() && bound.score >= value.score,
        })
    }
}
