//! Iterative deepening: ever deeper passes, each of which orders the moves for the next.

use super::AlphaBeta;
use super::pass::{Found, OnBeat, Pass};
use super::value::{Value, Window};
use crate::control::{Halt, Listener, Meter, Stride};
use crate::games::conceivable_scores;
use crate::{
    Analysis, Decision, Error, Game, Heuristic, Player, Progress, Score, ScoredMove, Stats,
};

/// One call of [`AlphaBeta`].
pub(super) struct Deepening<'a, G: Game, H> {
    engine: &'a mut AlphaBeta<G, H>,
    root: &'a G::State,
    meter: Meter<'a>,
    stride: Stride,
    /// The expansions at which the present depth was begun.
    begun_at: u64,
}

impl<'a, G: Game, H: Heuristic<G::State, i32>> Deepening<'a, G, H> {
    pub(super) fn new(
        engine: &'a mut AlphaBeta<G, H>,
        root: &'a G::State,
        meter: Meter<'a>,
    ) -> Self {
        Self { engine, root, meter, stride: Stride::default(), begun_at: 0 }
    }

    pub(super) fn decide(
        mut self,
        mut listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let rules = &self.engine.rules;
        let fallback =
            Decision::unsearched(&rules.game, self.root, || rules.heuristic.estimate(self.root))?;
        let mut progress = Progress::new(fallback);
        let end = self.deepen(progress.so_far.is_exact, |this, depth| {
            let found =
                this.score(None, depth, &mut |meter| listener.beat(&mut progress, meter))?;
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
                    this.score(Some(&mv), depth, &mut |meter| listener.beat(&mut progress, meter))?;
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
        let (game, heuristic) = (&self.engine.rules.game, &self.engine.rules.heuristic);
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

    /// Calls `search_to` with ever greater depths, until it says that its result is exact.
    fn deepen(
        &mut self,
        mut is_exact: bool,
        mut search_to: impl FnMut(&mut Self, u32) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let (mut reached, target) = (0, self.engine.depth.unwrap_or(u32::MAX));
        while !is_exact && reached < target {
            let depth = self.depth_after(reached).min(target);
            self.begun_at = self.meter.expanded();
            match search_to(self, depth) {
                Ok(is_final) => {
                    (reached, is_exact) = (depth, is_final);
                    self.stride.completed(self.meter.expanded() - self.begun_at);
                }
                Err(Halt::Paused) => self.stride.overshot(),
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    /// Steps of two plies reach a given depth sooner: the same side moves last, so each pass orders
    /// the next well. Under a limit, steps of one waste less when the last pass is cut short.
    fn depth_after(&self, reached: u32) -> u32 {
        let step: u32 = match self.engine.depth {
            Some(target) if reached > 0 && !self.meter.is_limited() => 2 - (target - reached) % 2,
            _ => 1,
        };
        reached.saturating_add(step << self.stride.doublings().min(30))
    }

    /// Searches the root, or `only` one of its moves, to `depth`.
    fn score(
        &mut self,
        only: Option<&G::Move>,
        depth: u32,
        on_beat: OnBeat<'_>,
    ) -> Result<Scored<G::Move>, Halt> {
        let pass = Pass { root: self.root, only, depth, window: Window::FULL, needs_proof: false };
        let budget = self.stride.budget().saturating_sub(self.meter.expanded() - self.begun_at);
        let (value, line) = self.run(&pass, budget, on_beat)?;
        let proof = if value.is_exact() {
            Ok(true)
        } else {
            self.is_unbeatable(value, line.first(), pass, on_beat)
        };
        let score = value.score.seen_by(self.engine.rules.game.to_move(self.root));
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
        pass: Pass<'_, G>,
        on_beat: OnBeat<'_>,
    ) -> Result<bool, Halt> {
        let game = &self.engine.rules.game;
        let score = value.score.seen_by(game.to_move(self.root));
        let Some(winner) = score.winner() else { return Ok(false) };
        let after_move = pass.only.map(|mv| game.play(self.root, mv));
        let (lowest, highest) = conceivable_scores(
            game.payoff_range(after_move.as_ref().unwrap_or(self.root)),
            pass.depth,
        );
        let best_unseen = if winner == Player::Max { highest } else { lowest };
        if score.seen_by(winner) < best_unseen.seen_by(winner) {
            return Ok(false);
        }

        let is_mover_winning = value.score > Score::DRAW;
        let better_win = Window::above(score.seen_by(winner));
        let window = if is_mover_winning { better_win } else { better_win.negated() };
        // It is no comfort to the loser that some other move than the chosen one holds out.
        let only = if is_mover_winning { pass.only } else { best_move };
        let (bound, _) =
            self.run(&Pass { only, window, needs_proof: true, ..pass }, u64::MAX, on_beat)?;
        Ok(match is_mover_winning {
            true => bound.is_ceiling() && bound.score <= value.score,
            false => bound.is_floor() && bound.score >= value.score,
        })
    }

    fn run(&mut self, pass: &Pass<'_, G>, budget: u64, on_beat: OnBeat<'_>) -> Found<G> {
        let AlphaBeta { rules, table, threads, runner, .. } = &mut *self.engine;
        table.run(&mut self.meter, budget, |table, meter| {
            runner(rules, table, pass, *threads, meter, on_beat)
        })
    }
}

struct Scored<Move> {
    scored: ScoredMove<Move>,
    /// A limit may stop the proof of exactness, and still leave the score good.
    proof: Result<(), Halt>,
}
