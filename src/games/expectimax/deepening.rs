//! Iterative deepening, and the choice among the moves of the root.

use std::cmp::Reverse;

use super::entry::Lasting;
use super::star1::{Horizon, Pass, Star1Passes, search_pass};
use super::value::Value;
use crate::control::{Halt, Limits, Listener, Meter, Progress, Schedule, StopReason};
use crate::games::parts::chance::Interval;
use crate::games::parts::cycles::is_going_round;
use crate::games::parts::table::signature;
use crate::games::results::Expectation;
use crate::model::{Game, Heuristic, Player, Sided};

/// Two values that differ by no more than this share differ only by their rounding.
const ROUNDING: f64 = 1e-13;

/// One call of the engine.
pub struct Deepening<'a, G: Game, H> {
    pub passes: &'a mut Star1Passes<G, H>,
    pub root: &'a G::State,
    pub max_depth: Option<u32>,
    pub limits: &'a Limits,
    pub meter: Meter,
    pub listener: Listener<'a, Expectation<G::Move>>,
    pub progress: Progress<Expectation<G::Move>>,
}

impl<G: Game, H> AsMut<Meter> for Deepening<'_, G, H> {
    fn as_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

/// What one depth has found.
struct Depth {
    /// Of each move.
    values: Vec<Value>,
    /// By their odds, if chance is to move.
    average: f64,
    horizon: Horizon,
}

/// A win that an earlier call proved. It may lie deeper than this one gets.
#[derive(Clone, Copy)]
struct Proof {
    place: usize,
    /// Of the position after the move.
    value: Value,
}

impl<G: Game, H: Heuristic<G::State, f64>> Deepening<'_, G, H> {
    /// Searches ever deeper than `progress` has come, until more depth could tell nothing new.
    pub fn deepen(&mut self) -> Result<(), Halt> {
        let target = self.max_depth.unwrap_or(u32::MAX);
        let mut reached = self.progress.depth();
        let proof = if reached == 0 && target > 0 { self.recall()? } else { None };
        let mut schedule = Schedule::default();
        let mut step = 1;
        let mut step_in_cycles = None;
        while reached < target && !self.is_settled() {
            let is_forced = reached > 0 && self.progress.moves().len() == 1;
            if self.limits.is_too_late_to_deepen(self.meter.elapsed(), is_forced) {
                return Err(Halt::Stopped(StopReason::Time));
            }
            // Longer steps would only make the recursion deeper.
            if step_in_cycles.is_none()
                && is_going_round(
                    &self.passes.shared.config.game,
                    self.root,
                    reached,
                    &mut self.meter,
                )?
            {
                step_in_cycles = Some(reached / 4 * 2);
            }
            let scheduled = u32::max(step, 1 << schedule.doublings().min(30));
            let depth = reached
                .saturating_add(step_in_cycles.map_or(scheduled, |most| scheduled.min(most)))
                .min(target);
            // Under a cut-off the last depth takes little longer than the one before, which it so
            // replaces.
            let is_next_to_last = reached > 0
                && depth.saturating_add(step) >= target
                && self.passes.shared.config.min_probability > 0.0;
            let depth = if is_next_to_last { target } else { depth };
            let Some(Depth { values, average, horizon }) =
                schedule.run(self, |this| this.value_moves(depth))?
            else {
                continue;
            };
            let is_long_step = step_in_cycles == Some(depth - reached);
            reached = depth;
            // A depth that ends on a chance move only averages the estimates of the one before.
            step = if horizon.has_chance && !horizon.has_choice { 2 } else { 1 };

            let is_steady = self.progress.moves().iter().zip(&values).all(|(mv, value)| {
                (mv.value - value.number).abs() <= ROUNDING * value.number.abs()
            });
            let is_final = !values.iter().any(|value| value.is_open());
            if proof.is_none_or(|proof| depth > proof.value.height || depth == target || is_final) {
                self.back_up(depth, &values, average, proof);
                self.listener.improved(&mut self.progress, &mut self.meter);
            }
            if is_final || (is_long_step && is_steady && self.max_depth.is_none()) {
                break;
            }
        }
        Ok(())
    }

    fn game(&self) -> &G {
        &self.passes.shared.config.game
    }

    /// Towards a given depth it goes on after the value is exact, for the sake of the other moves.
    fn is_settled(&self) -> bool {
        let so_far = &self.progress.so_far;
        so_far.moves.iter().all(|mv| mv.is_exact) || (so_far.is_exact && self.max_depth.is_none())
    }

    /// Begins with the move that the table has, or with the surest and shortest win that it holds.
    fn recall(&mut self) -> Result<Option<Proof>, Halt> {
        let game = &self.passes.shared.config.game;
        let table = &self.passes.shared.table;
        let found = &mut self.progress.so_far;
        let known = Lasting::read(table, signature(self.root));
        if found.best.is_none() || known == Lasting::UNKNOWN {
            return Ok(None);
        }
        found.best = Some((known.best_move as usize).min(found.moves.len() - 1));
        let mover = game.to_move(self.root);
        let rank = |value: Value| (value.number.seen_by(mover), Reverse(value.height));
        let mut proof: Option<Proof> = None;
        for (place, mv) in found.moves.iter().enumerate() {
            self.meter.step()?;
            let child = game.play(self.root, &mv.mv);
            let stored = || Lasting::read(table, signature(&child)).sure_for(mover);
            let value =
                game.payoff(&child).map_or_else(stored, |payoff| Value::certain(payoff.into()));
            if rank(value).0 > 0.0 && proof.is_none_or(|proof| rank(value) > rank(proof.value)) {
                proof = Some(Proof { place, value });
            }
        }
        let Some(Proof { place, value }) = proof else { return Ok(None) };
        found.best = Some(place);
        // At a given depth, each value is promised to be the plain algorithm's.
        if self.max_depth.is_none() {
            found.value = found.interval().clamp(value.number);
            found.is_exact = rank(value).0 >= found.interval().seen_by(mover).upper;
            found.moves[place].value = found.value;
            found.moves[place].is_exact = found.is_exact;
            *if mover == Player::Max { &mut found.range.0 } else { &mut found.range.1 } =
                found.value;
        }
        Ok(proof)
    }

    /// The value of each move, in a search of `depth`.
    fn value_moves(&mut self, depth: u32) -> Result<Depth, Halt> {
        self.meter.expand()?;
        let odds = self.odds()?;
        let total: f64 = odds.iter().sum();
        let mut values = Vec::new();
        let mut horizon = Horizon::default();
        for place in 0..self.progress.moves().len() {
            self.meter.generate()?;
            let state = self.game().play(self.root, &self.progress.moves()[place].mv);
            let pass = Pass {
                state,
                depth: depth - 1,
                probability: odds.get(place).map(|odds| odds / total),
            };
            let on_poll = &mut |meter: &mut Meter| self.listener.poll(&mut self.progress, meter);
            let (value, seen) = self.passes.run(search_pass, &pass, &mut self.meter, on_poll)?;
            values.push(value);
            horizon.has_chance |= seen.has_chance;
            horizon.has_choice |= seen.has_choice;
        }
        let largest = odds.iter().copied().fold(0.0, f64::max);
        let sum: f64 =
            odds.iter().zip(&values).map(|(odds, value)| odds / largest * value.number).sum();
        let average = sum / odds.iter().map(|odds| odds / largest).sum::<f64>();
        Ok(Depth { values, average, horizon })
    }

    /// Those of the root's outcomes; none unless chance is to move.
    fn odds(&mut self) -> Result<Vec<f64>, Halt> {
        let outcomes = self.progress.moves().iter().filter(|_| self.progress.so_far.best.is_none());
        outcomes
            .map(|mv| {
                self.meter.step().map(|()| self.passes.shared.config.game.odds(self.root, &mv.mv))
            })
            .collect()
    }

    /// Takes in the `values` of the moves.
    fn back_up(&mut self, depth: u32, values: &[Value], average: f64, proof: Option<Proof>) {
        let game = &self.passes.shared.config.game;
        let found = &mut self.progress.so_far;
        let (lowest, highest) = game.payoff_range(self.root).into_inner();
        let range = Interval { lower: lowest.into(), upper: highest.into() };
        for (mv, value) in found.moves.iter_mut().zip(values) {
            mv.value = value.number;
            mv.is_exact = value.is_final();
        }
        found.is_exact = found.moves.iter().all(|mv| mv.is_exact);
        found.depth = depth;
        found.value = range.clamp(average);
        if let Some(before) = found.best {
            let mover = game.to_move(self.root);
            let most = range.seen_by(mover).upper;
            let best = choose(values, proof.map_or(before, |proof| proof.place), mover, most);
            found.is_exact |= values[best].is_final() && values[best].number.seen_by(mover) >= most;
            found.value = range.clamp(values[best].number);
            found.best = Some(best);
            let table = &self.passes.shared.table;
            let signature = signature(self.root);
            let mut lasting = Lasting::read(table, signature);
            lasting.best_move = best as u32;
            lasting.write(table, signature, self.meter.expanded());
        }
        let range = if found.is_exact { Interval::point(found.value) } else { range };
        found.range = (range.lower, range.upper);
    }
}

/// The place of the best of `values`, none of which counts for more than `most`.
///
/// Of equal ones, the winner takes the shortest proof, and the loser a move that is not yet proved
/// lost. After that comes the move that was best `before`, which has been winning the longest or
/// losing the shortest time.
fn choose(values: &[Value], before: usize, mover: Player, most: f64) -> usize {
    let rank = |place: usize| {
        let value = values[place];
        let worth = value.number.seen_by(mover).min(most);
        let is_best_possible = value.is_final() && worth >= most;
        let haste =
            if worth < 0.0 { i64::from(!value.is_final()) } else { -i64::from(value.height) };
        (worth, is_best_possible, haste)
    };
    (0..values.len())
        .fold(before, |best, place| if rank(place) > rank(best) { place } else { best })
}
