//! The last ply before the horizon, and the noisy moves beyond it.

use super::{Position, Searcher};
use crate::control::Halt;
use crate::games::alpha_beta::pass::Rules;
use crate::games::alpha_beta::value::{Value, Window};
use crate::games::stack::Recursion;
use crate::{Error, Game, Heuristic, Score};

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, '_, G, H> {
    /// Searches one ply. Most positions are of this kind, and for them neither the table nor a
    /// list of moves is worth its cost.
    #[inline(never)]
    pub(super) fn glance_at_moves(
        &mut self,
        position: &Position<'_, G::State>,
        beta: Score,
    ) -> Result<Value, Halt> {
        let (Position { state, mover, ply, .. }, Rules { game, heuristic, .. }) =
            (*position, self.rules);
        self.meter.expand()?;
        // Where `update` makes no use of it, the compiler drops this call.
        let estimate = heuristic.estimate(state);
        let mut best = Value::NO_MOVE;
        for mv in game.moves(state) {
            self.meter.generate()?;
            let child = game.play(state, &mv);
            let value = match game.payoff(&child) {
                Some(payoff) => Value::certain(Score::from_payoff(payoff, ply + 1).seen_by(mover)),
                None => Value::guessed(
                    Score::from_estimate(heuristic.update(state, estimate, &child)).seen_by(mover),
                ),
            };
            if value.score >= beta {
                return Ok(value.cut_off());
            }
            best = best.or(value);
        }
        if best.score == Score::LOWEST {
            Err(self.meter.fail(Error::NoMoves { ply }))
        } else {
            Ok(best)
        }
    }

    /// Beyond the horizon: the better of the estimate and up to `plies` of noisy moves.
    ///
    /// The other moves go unseen, so nothing here is a ceiling, and a loss is never forced.
    pub(super) fn quiesce(
        &mut self,
        position: &Position<'_, G::State>,
        estimate: i32,
        mut window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        if self.stack.is_low() {
            return self
                .with_more_stack(|searcher| searcher.quiesce(position, estimate, window, plies));
        }
        let (Position { state, mover, .. }, Rules { game, heuristic, .. }) =
            (*position, self.rules);
        let mut best = Value::guessed(Score::from_estimate(estimate).seen_by(mover));
        if plies == 0 || best.score >= window.beta {
            return Ok(best);
        }
        self.meter.expand()?;
        let ply = position.ply + 1;
        for mv in game.noisy_moves(state) {
            window.alpha = window.alpha.max(best.score);
            self.meter.generate()?;
            let next = &game.play(state, &mv);
            best = best.or(match self.value_by_the_rules(next, ply, mover, window) {
                Some(value) => value,
                None => {
                    let estimate = heuristic.update(state, estimate, next);
                    let child = Position { state: next, mover: game.to_move(next), ply, depth: 0 };
                    match child.mover == mover {
                        true => self.quiesce(&child, estimate, window, plies - 1)?,
                        false => {
                            self.quiesce(&child, estimate, window.negated(), plies - 1)?.negated()
                        }
                    }
                }
            });
            if best.score >= window.beta {
                break;
            }
        }
        Ok(best)
    }
}
