//! The two questions that a call can ask: which move is best, and what each of several is worth.

use std::cmp::Reverse;
use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::deepening::{Aspiration, Deepening};
use super::pass::{Pass, RootReport};
use crate::control::{Error, Halt, Listener, OnPoll, Progress};
use crate::games::{Analysis, Decision, ScoredMove};
use crate::model::{Game, Heuristic, Player};
use crate::util::allocated_bytes;

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    /// The best of the moves in `only`, or of all if that is `None`.
    pub fn decide(
        &mut self,
        only: Option<&[G::Move]>,
        mut listener: Listener<'_, Decision<G::Move>>,
    ) -> Result<Decision<G::Move>, Error> {
        let mut progress = Progress::new(self.unsearched()?);
        if progress.so_far.is_exact {
            return progress.so_far.concluded(Ok(()), &mut self.meter);
        }
        let mut only = only.map_or(Ok(Vec::new()), |moves| self.legal(moves))?;
        if let Some(first) = only.first() {
            progress.so_far.line = vec![first.clone()];
        }
        let is_forced = self.limits.soft_time.is_some()
            && (only.len() == 1 || self.game().moves(self.root).into_iter().nth(1).is_none());
        if only.is_empty() && self.max_depth != Some(0) {
            let (budget, on_poll) =
                (self.passes.shared.rules.last_work / 2 + 4096, &mut |meter: &mut _| {
                    listener.poll(&mut progress, meter)
                });
            match self.recall_win(budget, on_poll) {
                Ok(Some((mv, score))) => {
                    (progress.so_far.line, progress.so_far.score) = (vec![mv], score)
                }
                Ok(None) => {}
                Err(halt) => return progress.so_far.concluded(Err(halt), &mut self.meter),
            }
        }

        let mut swing = 0;
        let end = self.deepen(is_forced, |this, depth| {
            let (before, mut pass) =
                (this.for_mover(progress.score()), Pass::new(this.root, depth));
            if let Some(at) = only.iter().position(|mv| Some(mv) == progress.best_move()) {
                only[..=at].rotate_right(1);
            }
            pass.only.clone_from(&only);
            pass.report = this.is_selective().then(|| RootReport::expecting(&progress.line()[0]));
            let aspiration = this.is_selective().then_some(Aspiration { score: before, swing });
            let on_poll = &mut |meter: &mut _| listener.poll(&mut progress, meter);
            let (found, proof) =
                this.best_move(&mut pass, aspiration, on_poll).inspect_err(|_| {
                    this.take_unfinished(&mut progress.so_far, &pass);
                })?;
            swing = (swing + this.for_mover(found.score).distance(before)) / 2;
            this.improve(&mut progress.so_far, found);
            progress.so_far.depth = depth;
            listener.improved(&mut progress, &mut this.meter);
            proof
        });
        progress.so_far.concluded(end, &mut self.meter)
    }

    /// Takes what a pass found, unless that has lost sight of a win that is already proved.
    fn improve(&self, decision: &mut Decision<G::Move>, found: ScoredMove<G::Move>) {
        let (old, new) = (self.for_mover(decision.score), self.for_mover(found.score));
        if old.winner() != Some(Player::Max) || new >= old || found.is_exact {
            (decision.line, decision.score, decision.is_exact) =
                (found.line, found.score, found.is_exact);
        }
    }

    /// Takes the best move of a pass that was stopped. Its score is only a lower bound, since some
    /// moves went unseen, and so is taken unless it says that the game is lost.
    fn take_unfinished(&self, decision: &mut Decision<G::Move>, pass: &Pass<G::State, G::Move>) {
        if let Some((score, line)) = pass.report.as_ref().and_then(RootReport::take)
            && score.winner() != Some(Player::Min)
        {
            self.improve(
                decision,
                ScoredMove { line, score: self.for_mover(score), is_exact: false },
            );
        }
    }

    /// Scores the `count` best of the moves in `only`, or of all if that is `None`. With no count
    /// it scores each, and keeps their order.
    pub fn analyse(
        &mut self,
        (only, count): (Option<&[G::Move]>, Option<usize>),
        mut listener: Listener<'_, Analysis<G::Move>>,
    ) -> Result<Analysis<G::Move>, Error> {
        let Decision { score, stats, is_exact: is_over, .. } = self.unsearched()?;
        let mut candidates = match only {
            _ if is_over => Vec::new(),
            Some(moves) => self.legal(moves)?,
            None => self.game().moves(self.root).into_iter().collect(),
        };
        let unscored = |mv: &G::Move| ScoredMove { line: vec![mv.clone()], score, is_exact: false };
        let moves = candidates.iter().take(count.unwrap_or(usize::MAX)).map(unscored).collect();
        let to_move = (!is_over).then(|| self.game().to_move(self.root));
        let mut progress = Progress::new(Analysis {
            to_move,
            moves,
            favourite: Default::default(),
            depth: 0,
            stopped: None,
            stats,
        });

        // Each move is held in two lists while a depth is searched, and each has a line.
        let scored_bytes = size_of::<ScoredMove<G::Move>>() + allocated_bytes(size_of::<G::Move>());
        self.meter.memory.claim_up_to(
            size_of_val(&candidates[..]) + 2 * progress.so_far.moves.len() * scored_bytes,
        );

        let search_to = |this: &mut Self, depth| {
            let mut moves = progress.so_far.moves.clone();
            let on_poll = &mut |meter: &mut _| listener.poll(&mut progress, meter);
            match moves.len() < candidates.len() {
                true => this.score_best(&mut moves, &mut candidates, depth, on_poll)?,
                false => this.score_each(&mut moves, depth, on_poll)?,
            }
            if count.is_some() {
                moves.sort_by_key(|scored| Reverse(this.for_mover(scored.score)));
            }
            (progress.so_far.moves, progress.so_far.depth) = (moves, depth);
            progress.so_far.favourite.0 =
                to_move.map_or(0, |mover| progress.so_far.best_place(mover));
            listener.improved(&mut progress, &mut this.meter);
            Ok(progress.so_far.is_exact())
        };
        let end = if is_over { Ok(()) } else { self.deepen(false, search_to) };
        let (stopped, stats) = (self.meter.stop_reason(end)?, self.meter.stats());
        Ok(Analysis { stopped, stats, ..progress.so_far })
    }

    fn score_each(
        &mut self,
        moves: &mut [ScoredMove<G::Move>],
        depth: u32,
        on_poll: OnPoll<'_>,
    ) -> Result<(), Halt> {
        // An exact score is the score at every greater depth too.
        for scored in moves.iter_mut().filter(|scored| !scored.is_exact) {
            let mut pass = Pass { only: vec![scored.mv().clone()], ..Pass::new(self.root, depth) };
            let (found, proof) = self.best_move(&mut pass, None, on_poll)?;
            *scored = proof.and(Ok(found))?;
        }
        Ok(())
    }

    /// Finds the best of `candidates`, then the best of the rest, and so on (*multi-PV*). Those
    /// that are found move to the front, where the next depth tries them first.
    fn score_best(
        &mut self,
        best: &mut [ScoredMove<G::Move>],
        candidates: &mut [G::Move],
        depth: u32,
        on_poll: OnPoll<'_>,
    ) -> Result<(), Halt> {
        for (rank, scored) in best.iter_mut().enumerate() {
            let rest = &mut candidates[rank..];
            let mut pass = Pass { only: rest.to_vec(), ..Pass::new(self.root, depth) };
            let (found, proof) = self.best_move(&mut pass, None, on_poll)?;
            *scored = proof.and(Ok(found))?;
            let at = rest.iter().position(|mv| mv == scored.mv()).unwrap_or(0);
            rest[..=at].rotate_right(1);
        }
        Ok(())
    }

    fn unsearched(&self) -> Result<Decision<G::Move>, Error> {
        let heuristic = &self.passes.shared.rules.heuristic;
        Decision::unsearched(self.game(), self.root, || heuristic.estimate(self.root))
    }

    /// `moves` without repeats, if there are some and all are legal.
    fn legal(&self, moves: &[G::Move]) -> Result<Vec<G::Move>, Error> {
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
