//! Iterative deepening: ever deeper passes, each of which orders the moves for the next.

use super::pass::{AlphaBetaPasses, Pass, search_pass};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Listener, Meter, OnPoll, Progress, Schedule, Stats};
use crate::games::parts::mate_distance_bounds;
use crate::games::{Analysis, Decision, ScoredMove};
use crate::model::{Game, Heuristic, Player, Score};

/// One call of the engine.
pub(super) struct Deepening<'a, G: Game, H> {
    pub(super) passes: &'a mut AlphaBetaPasses<G, H>,
    pub(super) root: &'a G::State,
    pub(super) max_depth: Option<u32>,
    pub(super) meter: Meter,
    pub(super) schedule: Schedule,
    /// The expansions at which the present depth was begun.
    pub(super) begun_at: u64,
}

impl<'a, G: Game, H: Heuristic<G::State, i32>> Deepening<'a, G, H> {
    /// Calls `search_to` with ever greater depths, until it says that its result is exact.
    fn deepen(
        &mut self,
        mut is_exact: bool,
        mut search_to: impl FnMut(&mut Self, u32) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let (mut reached, target) = (0, self.max_depth.unwrap_or(u32::MAX));
        while !is_exact && reached < target {
            let depth = self.depth_after(reached).min(target);
            self.begun_at = self.meter.expanded();
            match search_to(self, depth) {
                Ok(is_final) => {
                    (reached, is_exact) = (depth, is_final);
                    self.schedule.completed(self.meter.expanded() - self.begun_at);
                }
                Err(Halt::Paused) => self.schedule.overshot(),
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    pub(super) fn decide(
        mut self,
        mut listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let rules = &self.passes.shared.rules;
        let fallback =
            Decision::unsearched(&rules.game, self.root, || rules.heuristic.estimate(self.root))?;
        let mut progress = Progress::new(fallback);
        let end = self.deepen(progress.so_far.is_exact, |this, depth| {
            let found =
                this.score(None, depth, &mut |meter| listener.poll(&mut progress, meter))?;
            let ScoredMove { line, score, is_exact } = found.scored;
            progress.so_far = Decision { line, score, depth, is_exact, ..progress.so_far };
            listener.improved(&mut progress, &mut this.meter);
            found.proof.map(|()| is_exact)
        });
        progress.so_far.concluded(end, &mut self.meter)
    }

    pub(super) fn analyse(
        mut self,
        mut listener: Listener<'_, Analysis<G::Move>>,
    ) -> Result<Analysis<G::Move>, Error> {
        let mut progress = Progress::new(self.unsearched_analysis()?);
        let end = self.deepen(progress.moves().is_empty(), |this, depth| {
            let mut moves = progress.so_far.moves.clone();
            this.meter.pause_after(u64::MAX);
            this.meter.expand()?;
            // An exact score is the score at every greater depth too.
            for scored in moves.iter_mut().filter(|scored| !scored.is_exact) {
                let mv = scored.mv().clone();
                let found =
                    this.score(Some(&mv), depth, &mut |meter| listener.poll(&mut progress, meter))?;
                found.proof?;
                *scored = found.scored;
            }
            (progress.so_far.moves, progress.so_far.depth) = (moves, depth);
            listener.improved(&mut progress, &mut this.meter);
            Ok(progress.so_far.is_exact())
        });
        Ok(Analysis {
            stopped: self.meter.stop_reason(end)?,
            stats: self.meter.stats(),
            ..progress.so_far
        })
    }

    fn unsearched_analysis(&self) -> Result<Analysis<G::Move>, Error> {
        let (game, heuristic) =
            (&self.passes.shared.rules.game, &self.passes.shared.rules.heuristic);
        let mut analysis = Analysis {
            to_move: None,
            moves: Vec::new(),
            depth: 0,
            stopped: None,
            stats: Stats::default(),
        };
        if game.payoff(self.root).is_none() {
            let score = Score::from_estimate(heuristic.estimate(self.root));
            let unscored = |mv| ScoredMove { line: vec![mv], score, is_exact: false };
            analysis.to_move = Some(game.to_move(self.root));
            analysis.moves = game.moves(self.root).into_iter().map(unscored).collect();
            if analysis.moves.is_empty() {
                return Err(Error::NoMoves { ply: 0 });
            }
        }
        Ok(analysis)
    }

    /// Towards a fixed depth, steps of two plies get there sooner: the same side moves last, so
    /// each pass orders the next well. With none, steps of one waste less when a limit cuts the
    /// last pass short.
    fn depth_after(&self, reached: u32) -> u32 {
        let step: u32 = match self.max_depth {
            Some(target) if reached > 0 => 2 - (target - reached) % 2,
            _ => 1,
        };
        reached.saturating_add(step << self.schedule.doublings().min(30))
    }

    /// Searches the root, or `only` one of its moves, to `depth`.
    fn score(
        &mut self,
        only: Option<&G::Move>,
        depth: u32,
        on_poll: OnPoll<'_>,
    ) -> Result<Scored<G::Move>, Halt> {
        let pass = Pass {
            root: self.root.clone(),
            only: only.cloned(),
            depth,
            window: Window::FULL,
            needs_proof: false,
        };
        let budget = self.schedule.budget().saturating_sub(self.meter.expanded() - self.begun_at);
        let (value, line) =
            self.passes.run(search_pass, (&pass, budget), &mut self.meter, on_poll)?;
        let proof = if value.is_exact() {
            Ok(true)
        } else {
            self.is_unbeatable(value, line.first(), pass, on_poll)
        };
        let score = value.score.seen_by(self.passes.shared.rules.game.to_move(self.root));
        Ok(Scored {
            scored: ScoredMove { line, score, is_exact: proof == Ok(true) },
            proof: proof.map(drop),
        })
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
        pass: Pass<G>,
        on_poll: OnPoll<'_>,
    ) -> Result<bool, Halt> {
        let game = &self.passes.shared.rules.game;
        let score = value.score.seen_by(game.to_move(self.root));
        let Some(winner) = score.winner() else { return Ok(false) };
        let after_move = pass.only.as_ref().map(|mv| game.play(self.root, mv));
        let (lowest, highest) = mate_distance_bounds(
            game.payoff_range(after_move.as_ref().unwrap_or(self.root)),
            pass.depth,
        );
        let best_unseen = if winner == Player::Max { highest } else { lowest };
        if score.seen_by(winner) < best_unseen.seen_by(winner) {
            return Ok(false);
        }

        let is_mover_winning = value.score > Score::DRAW;
        let window = Window::null(score.seen_by(winner)).negated_if(!is_mover_winning);
        // A loser must hold out by the move that is chosen, and not just by some other.
        let only = if is_mover_winning { pass.only } else { best_move.cloned() };
        let proof = Pass { only, window, needs_proof: true, ..pass };
        let (bound, _) =
            self.passes.run(search_pass, (&proof, u64::MAX), &mut self.meter, on_poll)?;
        Ok(match is_mover_winning {
            true => bound.is_proven_upper() && bound.score <= value.score,
            false => bound.is_proven_lower() && bound.score >= value.score,
        })
    }
}

struct Scored<Move> {
    scored: ScoredMove<Move>,
    /// A limit may stop the proof of exactness, and still leave the score good.
    proof: Result<(), Halt>,
}
