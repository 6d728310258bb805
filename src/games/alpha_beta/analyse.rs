//! Scoring each of several moves.

use std::cmp::Reverse;

use super::deepening::{Deepening, Iteration};
use super::pass::Pass;
use crate::control::{Error, Halt, Listener, OnPoll, Progress};
use crate::games::results::{Analysis, Decision, ScoredMove};
use crate::model::{Game, Heuristic};
use crate::util::allocated_bytes;

impl<G: Game, H: Heuristic<G::State, i32>> Deepening<'_, G, H> {
    /// Scores the `count` best of the moves in `only`, or of all if that is `None`. With no count
    /// it scores each, and keeps their order.
    pub fn analyse(
        &mut self,
        only: Option<&[G::Move]>,
        count: Option<usize>,
        mut listener: Listener<'_, Analysis<G::Move>>,
    ) -> Result<Analysis<G::Move>, Error> {
        let Decision { score, stats, is_exact: is_over, .. } = self.unsearched()?;
        let mut candidates = match only {
            _ if is_over => Vec::new(),
            Some(moves) => self.legal(moves)?,
            None => self.game().moves(self.root).into_iter().collect(),
        };
        let known_best = (!is_over).then(|| self.table_move()).flatten();
        if let Some(at) =
            candidates.iter().position(|mv| count.is_some() && Some(mv) == known_best.as_ref())
        {
            candidates[..=at].rotate_right(1);
        }
        let unscored = |mv: &G::Move| ScoredMove { line: vec![mv.clone()], score, is_exact: false };
        let moves = candidates.iter().take(count.unwrap_or(usize::MAX)).map(unscored).collect();
        let to_move = (!is_over).then(|| self.game().to_move(self.root));
        let mut progress =
            Progress::new(Analysis { to_move, moves, best: None, depth: 0, stopped: None, stats });

        progress.so_far.prefer(known_best.as_ref());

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
            let favourite = progress.so_far.best_move().cloned();
            progress.so_far.moves = moves;
            progress.so_far.depth = depth;
            progress.so_far.prefer(favourite.as_ref().filter(|_| count.is_none()));
            listener.improved(&mut progress, &mut this.meter);
            Ok(progress.so_far.is_exact())
        };
        let end =
            if is_over { Ok(()) } else { self.deepen(&mut Iteration::after(0), false, search_to) };
        let stopped = self.meter.stop_reason(end)?;
        let stats = self.meter.stats();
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
}
