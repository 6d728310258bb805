//! Choosing a move, in one call or in many.

use super::deepening::{Aspiration, Deepening, Iteration};
use super::pass::{Pass, RootReport};
use super::recall::{OldWin, Retrial};
use crate::control::{Error, Halt, Listener, Meter, Progress};
use crate::games::results::{Decision, ScoredMove};
use crate::model::{Game, Heuristic, Player};

/// The expansions that proving an old win again gets before the first depth, and after the last. In
/// between it gets as many as the depths have had.
const FIRST_RETRIAL: u64 = 32;
const LAST_RETRIAL: u64 = 4096;

/// How far the search of one position has come. The engine keeps the last.
pub struct Thinking<G: Game> {
    pub root: G::State,
    /// The moves to choose among, the best first. If it is empty, all are.
    only: Vec<G::Move>,
    epoch: u16,
    pub max_depth: Option<u32>,
    pub can_resume: bool,
    iteration: Iteration,
    best: Best<G::Move>,
}

struct Best<Move> {
    progress: Progress<Decision<Move>>,
    /// How far the score has been moving from depth to depth.
    swing: i64,
    old_win: Option<OldWin<Move>>,
    /// The line of the last depth, while the move of `old_win` stands in its place.
    displaced: Option<Vec<Move>>,
}

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    /// The best of the moves in `only`, or of all if that is `None`. It begins where the `last`
    /// search ended if that had the same question, and takes its place.
    pub fn decide(
        &mut self,
        only: Option<&[G::Move]>,
        last: &mut Option<Box<Thinking<G>>>,
        listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let mut decision = self.unsearched()?;
        if decision.is_exact {
            return decision.concluded(Ok(()), &mut self.meter);
        }
        let only = only.map_or(Ok(Vec::new()), |moves| self.legal(moves))?;
        let epoch = self.passes.shared.config.epoch;
        let max_depth = self.max_depth;
        let is_the_same = |last: &Thinking<G>| {
            let so_far = &last.best.progress.so_far;
            // A stopped search may have its move from one depth further.
            let depth =
                so_far.depth.max(last.iteration.reached + u32::from(so_far.stopped.is_some()));
            last.root == *self.root
                && last.epoch == epoch
                && last.only.len() == only.len()
                && only.iter().all(|mv| last.only.contains(mv))
                && max_depth.is_none_or(|max_depth| depth <= max_depth)
        };
        let thinking = last.take().map(|last| *last).filter(is_the_same).unwrap_or_else(|| {
            let mut old_win = None;
            match only.first() {
                Some(first) => decision.line = vec![first.clone()],
                None if max_depth == Some(0) => {}
                None => old_win = self.recall(&mut decision),
            }
            // The depth that was recalled is searched again, for its line.
            let iteration = Iteration::after(decision.depth.saturating_sub(1));
            let best =
                Best { progress: Progress::new(decision), swing: 0, old_win, displaced: None };
            Thinking {
                root: self.root.clone(),
                only,
                epoch,
                max_depth,
                can_resume: false,
                iteration,
                best,
            }
        });
        self.think(Thinking { max_depth, ..thinking }, last, listener)
    }

    /// Goes on with `thinking`, and leaves it in `last`.
    pub fn think(
        &mut self,
        mut thinking: Thinking<G>,
        last: &mut Option<Box<Thinking<G>>>,
        mut listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let Thinking { only, iteration, best, .. } = &mut thinking;
        if iteration.reached > 0 && iteration.reached == best.progress.depth() {
            listener.improved(&mut best.progress, &mut self.meter);
        }
        let has_choice =
            || only.len() != 1 && self.game().moves(self.root).into_iter().nth(1).is_some();
        let is_forced = self.limits.soft_time.is_some() && !has_choice();
        let end = self.retry_old_win(best, FIRST_RETRIAL, &mut listener).and_then(|()| {
            self.deepen(iteration, is_forced, |this, depth| {
                let is_exact = this.search_to(depth, only, best, &mut listener)?;
                this.retry_old_win(best, this.meter.expanded(), &mut listener).map(|()| is_exact)
            })?;
            self.retry_old_win(best, LAST_RETRIAL + self.meter.expanded(), &mut listener)
        });
        let decision = best.progress.so_far.clone().concluded(end, &mut self.meter)?;
        best.progress.so_far.stopped = decision.stopped;
        *last = Some(Box::new(Thinking { can_resume: decision.stopped.is_some(), ..thinking }));
        Ok(decision)
    }

    /// One depth. Says whether its score is exact.
    fn search_to(
        &mut self,
        depth: u32,
        only: &mut [G::Move],
        best: &mut Best<G::Move>,
        listener: &mut Listener<'_, Decision<G::Move>>,
    ) -> Result<bool, Halt> {
        let expected = &best.progress.line()[0];
        if let Some(at) = only.iter().position(|mv| mv == expected) {
            only[..=at].rotate_right(1);
        }
        let report = RootReport::expecting(expected);
        let mut pass = Pass {
            only: only.to_vec(),
            report: Some(report.clone()),
            ..Pass::new(self.root, depth)
        };
        let before = self.for_mover(best.progress.score());
        let aspiration =
            self.is_selective().then_some(Aspiration { score: before, swing: best.swing });
        let on_poll = &mut |meter: &mut Meter| listener.poll(&mut best.progress, meter);
        let (found, proof) = self.best_move(&mut pass, aspiration, on_poll).inspect_err(|_| {
            self.take_unfinished(best, &report);
        })?;
        best.swing = (best.swing + self.for_mover(found.score).distance(before)) / 2;
        self.improve(best, found);
        best.progress.so_far.depth = depth;
        self.complete_line(&mut best.progress.so_far);
        listener.improved(&mut best.progress, &mut self.meter);
        proof
    }

    /// Takes what a pass found, unless that has lost sight of a win.
    fn improve(&self, best: &mut Best<G::Move>, found: ScoredMove<G::Move>) {
        let decision = &mut best.progress.so_far;
        let old = self.for_mover(decision.score);
        let new = self.for_mover(found.score);
        if found.is_exact || best.old_win.as_ref().is_some_and(|win| win.is_reached_by(new)) {
            best.old_win = None;
        }
        if old.winner() == Some(Player::Max) && new < old && !found.is_exact {
            return;
        }
        decision.score = found.score;
        decision.is_exact = found.is_exact;
        best.displaced = None;
        match &best.old_win {
            Some(win) if win.mv != *found.mv() && new.winner() != Some(Player::Max) => {
                best.displaced = Some(found.line)
            }
            _ => decision.line = found.line,
        }
    }

    /// Takes the best move of a pass that was stopped, unless its score says that the game is lost:
    /// that is only a lower bound, since some moves went unseen. A search that is not selective
    /// promises the score of a whole depth, and keeps it.
    fn take_unfinished(&self, best: &mut Best<G::Move>, report: &RootReport<G::Move>) {
        let Some((score, line)) =
            report.take().filter(|(score, _)| score.winner() != Some(Player::Min))
        else {
            return;
        };
        let decision = &mut best.progress.so_far;
        let known = self.for_mover(decision.score);
        if self.is_selective() {
            // A move that fails high comes with no line of its own.
            let line = if line.len() == 1 && line[0] == decision.line[0] {
                decision.line.clone()
            } else {
                line
            };
            self.improve(best, ScoredMove { line, score: self.for_mover(score), is_exact: false });
        } else if line[0] != decision.line[0]
            && best.old_win.is_none()
            && (known.winner() != Some(Player::Max) || score >= known)
        {
            decision.line = line;
        }
    }

    fn retry_old_win(
        &mut self,
        best: &mut Best<G::Move>,
        budget: u64,
        listener: &mut Listener<'_, Decision<G::Move>>,
    ) -> Result<(), Halt> {
        let Some(win) = &mut best.old_win else { return Ok(()) };
        match self.retry(win, budget, &mut |meter| listener.poll(&mut best.progress, meter))? {
            Retrial::Unfinished => return Ok(()),
            Retrial::Holds(score) => {
                let line = vec![win.mv.clone()];
                self.improve(best, ScoredMove { line, score, is_exact: false });
                self.complete_line(&mut best.progress.so_far);
            }
            Retrial::Void => {
                best.displaced.take().into_iter().for_each(|line| best.progress.so_far.line = line)
            }
        }
        best.old_win = None;
        Ok(())
    }
}
