//! A chance position: the average of its outcomes, with Star1's cuts where the game gives ranges.

use super::{Node, Star1};
use crate::control::Halt;
use crate::games::expectimax::value::{Value, Window};
use crate::games::parts::chance::{Interval, Odds};
use crate::games::parts::context::Context;
use crate::model::{Game, Heuristic};

/// An outcome's window is wider by this share of its terms, so that rounding never makes a cut.
const SLACK: f64 = 1e-13;

impl<G: Game, H: Heuristic<G::State, f64>> Star1<'_, G, H> {
    /// The outcomes' values, by their odds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn average(&mut self, state: &G::State, node: Node) -> Result<Value, Halt> {
        let game = self.context.game;
        let scale = self.scale_of_odds(state, node)?;
        let mut sum = 0.0;
        let mut total = 0.0;
        let mut height = 0;
        for mv in game.moves(state) {
            self.context.meter.step()?;
            let odds = game.odds(state, &mv);
            if odds > 0.0 {
                self.context.meter.count_child();
                let value =
                    self.value_of_outcome(&game.play(state, &mv), scale.below(node, odds))?;
                sum += scale.weight(odds) * value.number;
                total += scale.weight(odds);
                height = height.max(value.height);
            }
        }
        // Code that sees a cancel may list too few outcomes.
        self.context.meter.step().map(|()| Value { number: sum / total, height })
    }

    /// [`average`](Self::average), in a game with ranges. Each outcome is asked only whether it
    /// could still bring the average into the window, if those after it were at their best or their
    /// worst.
    #[inline(never)]
    pub(super) fn average_within(
        &mut self,
        state: &G::State,
        node: Node,
        Window { alpha, beta }: Window,
    ) -> Result<Value, Halt> {
        let first = self.outcomes.len();
        let total = self.push_outcomes(state, node)?;
        let mut sum = 0.0;
        let mut height = 0;
        while let Some(Outcome { state, below, weight, rest }) = self.pop_outcome(first) {
            let needed = |end: f64, rest: f64, side: f64| {
                let slack = SLACK * ((end * total).abs() + f64::abs(sum) + rest.abs());
                (end * total - sum - rest + side * slack) / weight
            };
            let window = Window {
                alpha: needed(alpha, rest.upper, -1.0),
                beta: needed(beta, rest.lower, 1.0),
            };
            self.context.meter.step()?;
            let value = self.expectimax(&state, below, window)?;
            sum += weight * value.number;
            height = height.max(value.height);
            if value.number <= window.alpha || value.number >= window.beta {
                while self.pop_outcome(first).is_some() {}
                let number = match value.number <= window.alpha {
                    true => alpha.min((sum + rest.upper) / total),
                    false => beta.max((sum + rest.lower) / total),
                };
                return Ok(Value { number, height });
            }
        }
        Ok(Value { number: sum / total, height })
    }

    /// Makes the outcomes that can happen, the first last, and gives the sum of their weights.
    fn push_outcomes(&mut self, state: &G::State, node: Node) -> Result<f64, Halt> {
        let game = self.context.game;
        let first = self.outcomes.len();
        let scale = self.scale_of_odds(state, node)?;
        let mut total = 0.0;
        for mv in game.moves(state) {
            self.context.meter.step()?;
            let odds = game.odds(state, &mv);
            if odds > 0.0 {
                let state = self.context.play(state, &mv)?;
                let rest = match game.payoff(&state) {
                    Some(payoff) => Interval::point(payoff.into()),
                    None => Interval::of(game, &state, self.context.meter)?,
                };
                total += scale.weight(odds);
                self.context.meter.memory.claim(self.context.heap_bytes(&state))?;
                let outcome = Outcome {
                    state,
                    below: scale.below(node, odds),
                    weight: scale.weight(odds),
                    rest,
                };
                self.context.meter.memory.push(&mut self.outcomes, outcome)?;
            }
        }
        self.outcomes[first..].reverse();
        let mut rest = Interval::point(0.0);
        for outcome in &mut self.outcomes[first..] {
            let own = std::mem::replace(&mut outcome.rest, rest);
            rest.lower += outcome.weight * own.lower;
            rest.upper += outcome.weight * own.upper;
        }
        self.context.meter.step().map(|()| total)
    }

    fn pop_outcome(&mut self, first: usize) -> Option<Outcome<G::State>> {
        let outcome = (self.outcomes.len() > first).then(|| self.outcomes.pop()).flatten()?;
        self.context.meter.memory.release(self.context.heap_bytes(&outcome.state));
        Some(outcome)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scale_of_odds(&mut self, state: &G::State, node: Node) -> Result<Scale, Halt> {
        let Context { game, meter, .. } = &mut self.context;
        let mut checked = Odds::OF_CHANCE;
        let mut largest = 0.0;
        for mv in game.moves(state) {
            meter.step()?;
            let odds = game.odds(state, &mv);
            checked.add(odds).map_err(|error| meter.fail(error))?;
            largest = if odds > largest { odds } else { largest };
        }
        meter.step()?;
        let total = checked.total(self.depth - node.depth).map_err(|error| meter.fail(error))?;
        Ok(Scale { largest, probability_per_weight: node.probability * (largest / total) })
    }
}

/// What the odds of one position's outcomes are relative to.
#[derive(Clone, Copy)]
struct Scale {
    largest: f64,
    probability_per_weight: f64,
}

impl Scale {
    /// No product of these overflows, and equal odds stay exact.
    #[inline(always)]
    fn weight(self, odds: f64) -> f64 {
        let weight = odds / self.largest;
        if weight > f64::MIN_POSITIVE { weight } else { f64::MIN_POSITIVE }
    }

    #[inline(always)]
    fn below(self, node: Node, odds: f64) -> Node {
        let probability = self.probability_per_weight * self.weight(odds);
        Node { depth: node.depth - 1, follows_chance: true, probability }
    }
}

pub(super) struct Outcome<State> {
    state: State,
    below: Node,
    weight: f64,
    /// What the outcomes after it can add to the sum.
    rest: Interval,
}
