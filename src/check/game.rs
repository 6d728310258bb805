use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::ending::{SOLVING_PLIES, judge_ending, mover};
use super::hints::Hints;
use super::playout_methods::PlayoutMethods;
use super::playouts::MAX_REMEMBERED;
use super::{Findings, Playouts, Rule};
use crate::games::roll;
use crate::util::SeededRng;
use crate::{Game, Heuristic, Player};

/// Checks a game and its estimate by random play from `start`. Pass [`Zero`](crate::Zero) if there
/// is no estimate, and scale one that is a float to a whole number. Chance plays by its odds.
///
/// It looks at every position on the way, and solves those near the end by plain minimax to test
/// `payoff_range` and `candidate_moves`. [`Rule::ReversedEstimate`], [`Rule::AlwaysThreatened`] and
/// a `random_move` that strays from the odds are suspicions; every other failure is certain. A game
/// need not end, so see [`Findings::unfinished`] if yours should.
pub fn game<G: Game>(
    game: G,
    heuristic: impl Heuristic<G::State, i32>,
    start: &G::State,
    playouts: Playouts,
) -> Findings<G::State, G::Move> {
    let mut checker = Checker {
        game,
        heuristic,
        findings: Findings::new(),
        states: Vec::new(),
        moves: Vec::new(),
        remembered: HashMap::default(),
        trends: Default::default(),
        hints: Hints::default(),
        playout_methods: PlayoutMethods::default(),
    };
    let mut random = SeededRng::new(playouts.seed);
    for _ in 0..playouts.count {
        checker.play_out(start, playouts.max_plies, &mut random);
        checker.compare_with_earlier_games();
        checker.solve_the_ending();
    }
    checker.judge_trends();
    if let Some(detail) = checker.hints.judge_threats() {
        checker.note(Rule::AlwaysThreatened, 0, detail);
    }
    checker.findings
}

struct Checker<G: Game, H> {
    game: G,
    heuristic: H,
    findings: Findings<G::State, G::Move>,
    /// The present playout.
    states: Vec<G::State>,
    moves: Vec<G::Move>,
    /// By hash, the first position that had it, and a hash of the moves that led there.
    remembered: HashMap<u64, (G::State, u64), FixedState>,
    /// For Max to move, and for Min.
    trends: [Trend<G>; 2],
    hints: Hints,
    playout_methods: PlayoutMethods,
}

/// How the last estimate of a game goes with its result.
struct Trend<G: Game> {
    samples: Vec<(f64, f64)>,
    /// The shortest game in which the two have opposite signs.
    example: Option<(Vec<G::Move>, G::State, String)>,
}

impl<G: Game> Default for Trend<G> {
    fn default() -> Self {
        Self { samples: Vec::new(), example: None }
    }
}

impl<G: Game, H: Heuristic<G::State, i32>> Checker<G, H> {
    fn note(&mut self, rule: Rule, ply: usize, detail: impl Into<String>) {
        self.findings.note(rule, ply, || {
            (self.moves[..ply].to_vec(), self.states[ply].clone(), detail.into())
        });
    }

    fn play_out(&mut self, start: &G::State, max_plies: usize, random: &mut SeededRng) {
        self.states = vec![start.clone()];
        self.moves = Vec::new();
        for ply in 0..max_plies {
            let state = self.states[ply].clone();
            if let Some(payoff) = self.game.payoff(&state) {
                self.sample_trends(payoff);
                break;
            }
            let mut legal = self.check_moves(ply, &state);
            if legal.is_empty() {
                break;
            }
            // Its own numbers, so that the games of a seed do not depend on the optional methods.
            let mut draws = SeededRng::new(!random.clone().bits());
            if let Some((rule, detail)) =
                self.playout_methods.check(&self.game, &state, &legal, &mut draws)
            {
                self.note(rule, ply, detail);
            }
            let mv = match self.game.is_chance(&state).then(|| roll(&self.game, &state, random, 0))
            {
                None => legal.swap_remove(random.below(legal.len())),
                Some(Ok(outcome)) => outcome,
                Some(Err(error)) => {
                    self.note(Rule::BadOdds, ply, error.to_string());
                    break;
                }
            };
            let child = self.game.play(&state, &mv);
            let estimates = self.game.payoff(&child).is_none().then(|| {
                (
                    self.heuristic.update(&state, self.heuristic.estimate(&state), &child),
                    self.heuristic.estimate(&child),
                )
            });
            self.states.push(child);
            self.moves.push(mv);
            if let Some((updated, estimate)) =
                estimates.filter(|(updated, estimate)| updated != estimate)
            {
                self.note(
                    Rule::WrongUpdate,
                    ply + 1,
                    format!("`update` gives {updated}, but `estimate` gives {estimate}"),
                );
            }
        }
        self.findings.visited += self.states.len();
        let is_over = self.game.payoff(&self.states[self.moves.len()]).is_some();
        self.findings.unfinished += usize::from(self.moves.len() == max_plies && !is_over);
    }

    /// Gives the legal moves.
    fn check_moves(&mut self, ply: usize, state: &G::State) -> Vec<G::Move> {
        let legal: Vec<_> = self.game.moves(state).into_iter().collect();
        let range = self.game.payoff_range(state);
        if range.is_empty() {
            self.note(Rule::WrongPayoffRange, ply, format!("the range {range:?} is empty"));
        }
        if self.game.is_chance(state) && !legal.is_empty() {
            return legal;
        }
        let candidates: Vec<_> = self.game.candidate_moves(state).into_iter().collect();
        let noisy: Vec<_> = self.game.noisy_moves(state).into_iter().collect();
        if let Some((method, _)) = [("moves", &legal), ("candidate_moves", &candidates)]
            .iter()
            .find(|(_, moves)| moves.is_empty())
        {
            self.note(Rule::NoMoves, ply, format!("`{method}` is empty, but `payoff` is `None`"));
        }
        for (method, moves) in [("candidate_moves", candidates), ("noisy_moves", noisy)] {
            if let Some(index) = moves.iter().position(|mv| !legal.contains(mv)) {
                self.note(
                    Rule::IllegalMove,
                    ply,
                    format!("`{method}` has a move, at index {index}, that `moves` does not"),
                );
            }
        }
        if !legal.is_empty()
            && let Some((rule, detail)) = self.hints.check(&self.game, state, &legal)
        {
            self.note(rule, ply, detail);
        }
        legal
    }

    fn compare_with_earlier_games(&mut self) {
        let hasher = FixedState::default();
        let mut way = 0;
        for ply in 0..self.states.len() {
            let state = &self.states[ply];
            let hash = hasher.hash_one(&self.states[ply]);
            match self.remembered.get(&hash) {
                Some((twin, _)) if twin != state => {
                    self.note(Rule::HashMerges, ply, "a different position has the same hash")
                }
                Some((twin, twins_way)) if *twins_way != way => {
                    if let Some((later, what)) = self.first_difference(twin.clone(), ply) {
                        self.note(Rule::EqMerges, ply, format!("an equal position was reached another way, but {later} plies on they differ in {what}"));
                    }
                }
                None if self.remembered.len() < MAX_REMEMBERED => {
                    drop(self.remembered.insert(hash, (state.clone(), way)))
                }
                _ => {}
            }
            way = hasher.hash_one((way, self.moves.get(ply)));
        }
    }

    /// Plays the rest of the playout from `twin` too, and tells when and how the two games part.
    fn first_difference(&self, mut twin: G::State, ply: usize) -> Option<(usize, &'static str)> {
        let game = &self.game;
        for (later, state) in self.states[ply..].iter().enumerate() {
            let payoff = game.payoff(state);
            if payoff != game.payoff(&twin) {
                return Some((later, "`payoff`"));
            }
            let mv = self.moves.get(ply + later)?;
            if mover(game, state) != mover(game, &twin) {
                return Some((later, "`to_move`"));
            }
            let own = game.legal_moves(state);
            let twins = game.legal_moves(&twin);
            if own != twins
                && (own.len() != twins.len() || !own.iter().all(|mv| twins.contains(mv)))
            {
                return Some((later, "`moves`"));
            }
            twin = game.play(&twin, mv);
        }
        None
    }

    fn solve_the_ending(&mut self) {
        for ply in (0..self.moves.len()).rev().take(SOLVING_PLIES) {
            let Some(failures) = judge_ending(&self.game, &self.states[ply]) else { return };
            self.findings.solved += 1;
            failures.into_iter().for_each(|(rule, detail)| self.note(rule, ply, detail));
        }
    }

    /// Each side to move has a trend of its own, since an estimate "for the side to move" is
    /// right for Max and reversed for Min.
    fn sample_trends(&mut self, payoff: i32) {
        for (player, trend) in [Player::Max, Player::Min].into_iter().zip(&mut self.trends) {
            let before_the_end = &self.states[..self.moves.len()];
            let Some(ply) =
                before_the_end.iter().rposition(|state| mover(&self.game, state) == Some(player))
            else {
                continue;
            };
            let estimate = self.heuristic.estimate(&self.states[ply]);
            trend.samples.push((estimate.into(), payoff.signum().into()));
            let is_shortest = trend.example.as_ref().is_none_or(|(path, ..)| ply < path.len());
            if estimate.signum() * payoff.signum() < 0 && is_shortest {
                let detail = format!(
                    "with {player} to move, the estimate is {estimate}, but the game ended at {payoff}"
                );
                trend.example =
                    Some((self.moves[..ply].to_vec(), self.states[ply].clone(), detail));
            }
        }
    }

    fn judge_trends(&mut self) {
        for Trend { samples, example } in std::mem::take(&mut self.trends) {
            let correlation = correlation(&samples);
            let games = samples.len();
            // Beyond three standard errors, so that chance does not raise the alarm.
            if let Some((path, state, detail)) =
                example.filter(|_| correlation < -0.1 && correlation * (games as f64).sqrt() < -3.0)
            {
                let detail =
                    format!("{detail}; over {games} games the two correlate at {correlation:.2}");
                self.findings.note(Rule::ReversedEstimate, path.len(), || (path, state, detail));
            }
        }
    }
}

/// Pearson's; NaN if either side never varies.
fn correlation(samples: &[(f64, f64)]) -> f64 {
    let mean = |of: &dyn Fn(&(f64, f64)) -> f64| {
        samples.iter().map(of).sum::<f64>() / samples.len() as f64
    };
    let x = mean(&|sample| sample.0);
    let y = mean(&|sample| sample.1);
    let spread = mean(&|sample| (sample.0 - x).powi(2)) * mean(&|sample| (sample.1 - y).powi(2));
    mean(&|sample| (sample.0 - x) * (sample.1 - y)) / spread.sqrt()
}
