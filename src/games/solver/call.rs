//! One call of the solver, which may solve several positions under one set of limits.

use super::Solver;
use super::bounds::Bounds;
use super::null_window::{Probe, search_probe};
use super::results::{Payoffs, Variation};
use super::root::{Question, Root};
use crate::control::{Error, Halt, Listener, Meter, Progress, Stats};
use crate::games::Verdict;
use crate::games::parts::table::signature;
use crate::model::Game;

pub struct Call<'a, G: Game> {
    pub solver: &'a mut Solver<G>,
    pub meter: Meter,
    pub listener: Listener<'a, Verdict<G::Move>>,
}

impl<G: Game> Call<'_, G> {
    /// The algorithm: ask "is the pay-off at least *t*?" until `question` is answered.
    pub fn narrow(
        &mut self,
        question: Question,
        state: &G::State,
    ) -> Result<Verdict<G::Move>, Error> {
        if let Some(payoff) = self.solver.game().payoff(state) {
            let (lowest, highest, stats) = (payoff, payoff, self.meter.stats());
            return Ok(Verdict { lowest, highest, best_move: None, stopped: None, stats });
        } else if self.solver.game().is_chance(state) {
            return Err(Error::ChancePosition);
        }
        let moves: Vec<_> = self.solver.game().candidate_moves(state).into_iter().collect();
        let first_move = moves.first().ok_or(Error::NoMoves { ply: 0 })?;
        let verdict = |root: &Root| Verdict {
            lowest: root.bounds.lower,
            highest: root.bounds.upper,
            best_move: Some(moves.get(root.best_move).unwrap_or(first_move).clone()),
            stopped: None,
            stats: Stats::default(),
        };
        let mut root = self.recall(state);
        let (Self { solver, meter, listener }, mut progress) =
            (self, Progress::new(verdict(&root)));

        let end = loop {
            if root.bounds.lower > root.bounds.upper {
                solver.clear();
                return Err(Error::WrongPayoffRange);
            }
            let Some(threshold) = root.next_threshold(question) else { break Ok(()) };
            let on_poll = &mut |meter: &mut Meter| listener.poll(&mut progress, meter);
            let probe = Probe { root: state.clone(), threshold };
            match solver.passes.run(search_probe, &probe, meter, on_poll) {
                Ok((bound, best_move)) => root.learn(threshold, bound, best_move),
                Err(halt) => break Err(halt),
            }
            progress.so_far = verdict(&root);
            listener.improved(&mut progress, meter);
        };
        solver.last_root = Some(root);
        Ok(Verdict { stopped: meter.stop_reason(end)?, stats: meter.stats(), ..progress.so_far })
    }

    /// What is known of `state` before any search.
    fn recall(&mut self, state: &G::State) -> Root {
        let (game, signature) = (self.solver.game(), signature(state));
        self.solver.last_root.filter(|root| root.signature == signature).unwrap_or_else(|| {
            let stored = self.solver.passes.shared.table.get(signature);
            let bounds = Bounds::of(game.payoff_range(state)).narrowed(stored);
            let is_narrowing = has_narrowing_range(game, state, &mut self.meter);
            Root::new(signature, game.to_move(state), bounds, is_narrowing)
        })
    }

    pub fn follow_line(&mut self, root: &G::State) -> Result<Variation<G::Move>, Error> {
        let verdict = self.narrow(Question::Payoff(None), root)?;
        let (mut step, mut state, mut line) = (verdict.clone(), root.clone(), Vec::new());
        // As in Brent's algorithm, a cycle comes back to the last power of two.
        let mut landmark = root.clone();
        while let Verdict { best_move: Some(mv), stopped: None, lowest: payoff, .. } = step {
            state = self.solver.game().play(&state, &mv);
            if state == landmark {
                return Err(Error::EndlessGame);
            } else if line.len().is_power_of_two() {
                landmark = state.clone();
            }
            let room = self.meter.memory.push(&mut line, mv).map_err(Halt::from);
            step = match self.meter.stop_reason(room)? {
                None => self.narrow(Question::Payoff(Some(payoff)), &state)?,
                stopped => Verdict { stopped, ..verdict.clone() },
            };
        }
        Ok(Variation { verdict, line, stopped: step.stopped, stats: self.meter.stats() })
    }

    pub fn solve_each_move(&mut self, root: &G::State) -> Result<Payoffs<G::Move>, Error> {
        let (game, mut moves, mut stopped) = (self.solver.game(), Vec::new(), None);
        let legal: Vec<_> = match game.payoff(root) {
            Some(_) => Vec::new(),
            None if game.is_chance(root) => return Err(Error::ChancePosition),
            None => Some(game.legal_moves(root))
                .filter(|moves| !moves.is_empty())
                .ok_or(Error::NoMoves { ply: 0 })?,
        };
        for mv in legal {
            let room = self
                .meter
                .generate()
                .and_then(|()| Ok(self.meter.memory.reserve(&mut moves, 1)?));
            stopped = self.meter.stop_reason(room)?;
            if stopped.is_none() {
                let verdict =
                    self.narrow(Question::PayoffAlone, &self.solver.game().play(root, &mv))?;
                moves.extend(verdict.payoff().map(|payoff| (mv, payoff)));
                stopped = verdict.stopped;
            }
            if stopped.is_some() {
                break;
            }
        }
        Ok(Payoffs { moves, stopped, stats: self.meter.stats() })
    }
}

/// Whether the pay-off range changes within the first few plies of the likeliest line.
fn has_narrowing_range<G: Game>(game: &G, root: &G::State, meter: &mut Meter) -> bool {
    let mut next = |state: &G::State| {
        meter.step().ok()?;
        let child = game.play(state, &game.moves(state).into_iter().next()?);
        game.payoff(&child).is_none().then_some(child)
    };
    let range = game.payoff_range(root);
    std::iter::successors(next(root), next).take(3).any(|state| game.payoff_range(&state) != range)
}
