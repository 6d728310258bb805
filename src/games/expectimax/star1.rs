//! Expectimax with alpha-beta cuts, and Ballard's Star1 cuts at chance positions.
//!
//! Values are from Max's side. One at or below alpha is only an upper bound, and one at or above
//! beta only a lower bound.

use super::entry::Known;
use crate::control::{Error, Halt, Meter, OnPoll, Recursion, StackGuard};
use crate::games::parts::chance::{Odds, value_range, within};
use crate::games::parts::passes::Shared;
use crate::games::parts::ply_bytes;
use crate::games::parts::table::{Table, signature};
use crate::model::{Game, Heuristic, Player};

/// An outcome's window is wider by this share of its terms, so that rounding never makes a cut.
const SLACK: f64 = 1e-13;

impl<G: Game, H: Heuristic<G::State, f64>> Searcher<'_, G, H> {
    /// The algorithm: what `state` is worth with `depth` plies to go.
    fn expectimax(
        &mut self,
        state: &G::State,
        depth: u32,
        (alpha, beta): Window,
    ) -> Result<Value, Halt> {
        let Rules { game, heuristic } = self.rules;
        if let Some(payoff) = game.payoff(state) {
            return Ok(Value::certain(payoff.into()));
        }
        let (lowest, highest) = value_range(game, state, self.meter)?;
        if highest <= alpha || lowest == highest {
            return Ok(Value::certain(highest));
        } else if lowest >= beta {
            return Ok(Value::certain(lowest));
        } else if depth == 0 {
            let number = within((lowest, highest), heuristic.estimate(state), self.meter)?;
            return Ok(Value { number, height: Value::ESTIMATED });
        }
        let known = Known::of(self.table, signature(state), depth);
        if let Some(value) = known.answer((alpha, beta)) {
            return Ok(value);
        }

        let (window, expanded_before) = ((alpha.max(lowest), beta.min(highest)), self.expand()?);
        let (value, best_move) = match game.is_chance(state) {
            true => (self.average(state, depth, window)?, None),
            false => self.choose(state, depth, window, known.best_move())?,
        };
        let value = Value {
            number: value.number.clamp(lowest, highest),
            height: value.height.saturating_add(1),
        };
        known.store(
            self.table,
            (value, (alpha, beta)),
            best_move,
            self.meter.expanded() - expanded_before,
        );
        Ok(value)
    }

    /// The best child for the side to move, and its place if it is within the window or cuts. The
    /// move at the place `first` is tried first.
    fn choose(
        &mut self,
        state: &G::State,
        depth: u32,
        mut window: Window,
        first: u32,
    ) -> Result<(Value, Option<u32>), Halt> {
        let game = &self.rules.game;
        let (is_max, moves) =
            (game.to_move(state) == Player::Max, || game.moves(state).into_iter().zip(0..));
        let (mut best, mut height, mut best_move) = (None::<f64>, 0, None);
        let table_move = (first > 0).then(|| moves().nth(first as usize)).flatten();
        for (mv, place) in
            table_move.into_iter().chain(moves().filter(|&(_, place)| place == 0 || place != first))
        {
            self.meter.generate()?;
            let value = self.child(&game.play(state, &mv), depth, window)?;
            let number = best.map_or(value.number, |best| {
                if is_max { best.max(value.number) } else { best.min(value.number) }
            });
            (best, height) = (Some(number), height.max(value.height));
            match is_max {
                true if number > window.0 => (window.0, best_move) = (number, Some(place)),
                false if number < window.1 => (window.1, best_move) = (number, Some(place)),
                _ => {}
            }
            // The move that cuts is all that the bound rests on.
            if window.0 >= window.1 {
                return Ok((value, best_move));
            }
        }
        let number =
            best.ok_or_else(|| self.meter.fail(Error::NoMoves { ply: self.depth - depth }))?;
        Ok((Value { number, height }, best_move))
    }

    /// The outcomes' values, by their odds. Each is asked only whether it could still bring the
    /// average into the window, if those after it were at their best or their worst.
    fn average(
        &mut self,
        state: &G::State,
        depth: u32,
        (alpha, beta): Window,
    ) -> Result<Value, Halt> {
        let first = self.outcomes.len();
        let total = self.push_outcomes(state, self.depth - depth)?;
        let (mut sum, mut height) = (0.0, 0);
        while let Some(Outcome { state, odds, rest }) =
            (self.outcomes.len() > first).then(|| self.outcomes.pop()).flatten()
        {
            let needed = |end: f64, rest: f64, side: f64| {
                let slack = SLACK * ((end * total).abs() + f64::abs(sum) + rest.abs());
                (end * total - sum - rest + side * slack) / odds
            };
            let window = (needed(alpha, rest.1, -1.0), needed(beta, rest.0, 1.0));
            let value = self.child(&state, depth, window)?;
            (sum, height) = (sum + odds * value.number, height.max(value.height));
            if value.number <= window.0 || value.number >= window.1 {
                self.outcomes.truncate(first);
                let number = if value.number <= window.0 {
                    alpha.min((sum + rest.1) / total)
                } else {
                    beta.max((sum + rest.0) / total)
                };
                return Ok(Value { number, height });
            }
        }
        Ok(Value { number: sum / total, height })
    }

    /// Makes the outcomes that can happen, the first last, and gives the sum of their odds.
    fn push_outcomes(&mut self, state: &G::State, ply: u32) -> Result<f64, Halt> {
        let (game, first) = (&self.rules.game, self.outcomes.len());
        let (mut checked, mut largest) = (Odds::OF_CHANCE, 0.0_f64);
        for mv in game.moves(state) {
            self.meter.step()?;
            let odds = game.odds(state, &mv);
            if checked.add(odds).map_err(|error| self.meter.fail(error))? {
                self.meter.count_child();
                let state = game.play(state, &mv);
                let range = match game.payoff(&state) {
                    Some(payoff) => (payoff.into(), payoff.into()),
                    None => value_range(game, &state, self.meter)?,
                };
                largest = largest.max(odds);
                self.meter.memory.push(&mut self.outcomes, Outcome { state, odds, rest: range })?;
            }
        }
        checked.total(ply).map_err(|error| self.meter.fail(error))?;
        self.outcomes[first..].reverse();
        let (mut rest, mut total) = ((0.0, 0.0), 0.0);
        for outcome in &mut self.outcomes[first..] {
            // Scaled, so that no product overflows, and equal odds stay exact.
            outcome.odds = (outcome.odds / largest).max(f64::MIN_POSITIVE);
            let (lowest, highest) = std::mem::replace(&mut outcome.rest, rest);
            rest = (rest.0 + outcome.odds * lowest, rest.1 + outcome.odds * highest);
            total += outcome.odds;
        }
        Ok(total)
    }

    #[inline(always)]
    fn child(&mut self, state: &G::State, depth: u32, window: Window) -> Result<Value, Halt> {
        self.meter.step()?;
        match self.is_stack_full(self.depth - depth)? {
            true => self.on_new_segment(|this| this.expectimax(state, depth - 1, window)),
            false => self.expectimax(state, depth - 1, window),
        }
    }

    /// Gives the expansions before this one.
    fn expand(&mut self) -> Result<u64, Halt> {
        if self.meter.expand()? {
            (self.on_poll)(self.meter);
        }
        Ok(self.meter.expanded() - 1)
    }
}

/// Alpha and beta.
type Window = (f64, f64);

#[derive(Clone, Copy)]
pub struct Value {
    pub number: f64,
    /// The depth from which on it holds, unless it is [`ESTIMATED`](Self::ESTIMATED).
    pub height: u32,
}

impl Value {
    const ESTIMATED: u32 = u32::MAX;

    fn certain(number: f64) -> Self {
        Self { number, height: 0 }
    }

    pub fn is_final(self) -> bool {
        self.height != Self::ESTIMATED
    }
}

struct Outcome<State> {
    state: State,
    odds: f64,
    /// The least and the most that the outcomes after it can add to the sum.
    rest: (f64, f64),
}

#[derive(Clone)]
pub struct Rules<G, H> {
    pub game: G,
    pub heuristic: H,
}

/// The search of what one root move leads to.
#[derive(Clone)]
pub struct Pass<State> {
    pub state: State,
    pub depth: u32,
}

struct Searcher<'a, G: Game, H> {
    rules: &'a Rules<G, H>,
    table: &'a Table<3>,
    meter: &'a mut Meter,
    on_poll: OnPoll<'a>,
    /// That of the root.
    depth: u32,
    /// Those still to search, of every chance position on the path.
    outcomes: Vec<Outcome<G::State>>,
    stack: StackGuard,
}

impl<G: Game, H> Recursion for Searcher<'_, G, H> {
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter) {
        (&mut self.stack, self.meter)
    }
}

pub fn search_pass<G: Game, H: Heuristic<G::State, f64>>(
    Shared { rules, table, .. }: &Shared<Rules<G, H>, 3>,
    &Pass { ref state, depth }: &Pass<G::State>,
    meter: &mut Meter,
    on_poll: OnPoll<'_>,
) -> Result<Value, Halt> {
    let stack = StackGuard::new(ply_bytes(&rules.game, state));
    let mut searcher =
        Searcher { rules, table, meter, on_poll, depth: depth + 1, outcomes: Vec::new(), stack };
    searcher.on_guarded_stack(|searcher| {
        searcher.expectimax(state, depth, (f64::NEG_INFINITY, f64::INFINITY))
    })
}
