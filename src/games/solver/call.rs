//! One call of the solver, which may solve several positions under one set of limits.

use super::bounds::Bounds;
use super::null_window::{Probe, search_probe};
use super::root::{Question, Root};
use crate::control::{Error, Halt, Listener, Meter, Progress, Stats};
use crate::games::parts::passes::Passes;
use crate::games::parts::rules::payoff_of_root;
use crate::games::parts::table::signature;
use crate::games::results::{Payoffs, Variation, Verdict};
use crate::model::{Game, Sided};

pub type SolverPasses<G> =
    Passes<G, <G as Game>::State, Probe<<G as Game>::State>, (i32, usize), 1>;

pub struct Call<'a, G: Game> {
    pub passes: &'a mut SolverPasses<G>,
    /// What is known of the position that was last searched, so that the next call can carry on.
    pub last_root: &'a mut Option<Root>,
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
        if let Some(payoff) = payoff_of_root(self.game(), state)? {
            let lowest = payoff;
            let highest = payoff;
            let stats = self.meter.stats();
            return Ok(Verdict { lowest, highest, best_move: None, stopped: None, stats });
        } else if self.game().is_chance(state) {
            return Err(Error::ChancePosition);
        }
        let moves: Vec<_> = self.game().candidate_moves(state).into_iter().collect();
        let first_move = moves.first().ok_or(Error::NoMoves { ply: 0 })?;
        let verdict = |root: &Root| Verdict {
            lowest: root.bounds.lower,
            highest: root.bounds.upper,
            best_move: Some(moves.get(root.best_move).unwrap_or(first_move).clone()),
            stopped: None,
            stats: Stats::default(),
        };
        let mut root = self.recall(state, &moves);
        let Self { passes, last_root, meter, listener } = self;
        let mut progress = Progress::new(verdict(&root));

        let end = loop {
            if root.bounds.lower > root.bounds.upper {
                passes.shared.table.clear();
                **last_root = None;
                return Err(Error::WrongPayoffRange);
            }
            let Some(threshold) = root.next_threshold(question) else { break Ok(()) };
            let on_poll = &mut |meter: &mut Meter| listener.poll(&mut progress, meter);
            let probe = Probe { root: state.clone(), threshold };
            match passes.run(search_probe, &probe, meter, on_poll) {
                Ok((bound, best_move)) => root.learn(threshold, bound, best_move),
                Err(halt) => break Err(halt),
            }
            progress.so_far = verdict(&root);
            listener.improved(&mut progress, meter);
        };
        **last_root = Some(root);
        Ok(Verdict { stopped: meter.stop_reason(end)?, stats: meter.stats(), ..progress.so_far })
    }

    fn game(&self) -> &G {
        &self.passes.shared.config
    }

    /// What is known of `state` before any search.
    fn recall(&mut self, state: &G::State, moves: &[G::Move]) -> Root {
        let game = &self.passes.shared.config;
        let key = signature(state);
        self.last_root.filter(|root| root.signature == key).unwrap_or_else(|| {
            let stored = self.passes.shared.table.get(key);
            let bounds = Bounds::of(game.payoff_range(state)).narrowed(stored);
            let is_narrowing = has_narrowing_range(game, state, &mut self.meter);
            let mut root = Root::new(key, game.to_move(state), bounds, is_narrowing);
            // A call that is stopped at once should still have the move that an earlier one proved.
            let known = moves
                .iter()
                .take_while(|_| stored.is_some() && self.meter.step().is_ok())
                .map(|mv| {
                    let child = game.play(state, mv);
                    let stored = || {
                        Bounds::UNKNOWN.narrowed(self.passes.shared.table.get(signature(&child)))
                    };
                    game.payoff(&child).map_or_else(stored, |payoff| Bounds::of(payoff..=payoff))
                });
            known.enumerate().for_each(|(place, bounds)| root.consider(place, bounds));
            root
        })
    }

    pub fn follow_line(&mut self, root: &G::State) -> Result<Variation<G::Move>, Error> {
        let verdict = self.narrow(Question::Payoff(None), root)?;
        let mut step = verdict.clone();
        let mut state = root.clone();
        let mut line = Vec::new();
        // As in Brent's algorithm, a cycle comes back to the last power of two.
        let mut landmark = root.clone();
        while let Verdict { best_move: Some(mv), stopped: None, lowest: payoff, .. } = step {
            state = self.game().play(&state, &mv);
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
        let game = self.game();
        let mut moves: Vec<(G::Move, i32)> = Vec::new();
        let mut stopped = None;
        let legal: Vec<_> = match payoff_of_root(game, root)? {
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
                let verdict = self.narrow(Question::PayoffAlone, &self.game().play(root, &mv))?;
                moves.extend(verdict.payoff().map(|payoff| (mv, payoff)));
                stopped = verdict.stopped;
            }
            if stopped.is_some() {
                break;
            }
        }
        let worth = |&place: &usize| i64::from(moves[place].1).seen_by(self.game().to_move(root));
        let best = (0..moves.len()).rev().max_by_key(worth);
        Ok(Payoffs { moves, best, stopped, stats: self.meter.stats() })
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
