//! The last ply before the horizon, and the quiescence search beyond it.

use super::pass::{Node, Rules, Searcher};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Recursion};
use crate::games::parts::table::signature;
use crate::model::{Game, Heuristic, Score};

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    /// Searches a *frontier node*, one ply from the horizon, with a null window. Most nodes are of
    /// this kind, and for them neither the table nor the move picker is worth its cost.
    #[inline(never)]
    pub fn frontier(&mut self, node: &Node<G::State>, beta: Score) -> Result<Value, Halt> {
        let (&Node { state, mover, ply, .. }, Rules { game, heuristic, .. }) = (node, self.rules);
        self.expand()?;
        // Where `update` makes no use of it, the compiler drops this call.
        let estimate = heuristic.estimate(state);
        let mut best = Value::NO_MOVE;
        for mv in game.moves(state) {
            self.meter.generate()?;
            let child = game.play(state, &mv);
            let value = match game.payoff(&child) {
                Some(payoff) => Value::proven(Score::from_payoff(payoff, ply + 1).seen_by(mover)),
                None => Value::estimated(heuristic.update(state, estimate, &child), mover),
            };
            if value.score >= beta {
                return Ok(value.after_cut());
            }
            best = best.or(value);
        }
        if best.score == Score::LOWEST {
            Err(self.meter.fail(Error::NoMoves { ply }))
        } else {
            Ok(best)
        }
    }

    /// Quiescence search: the side to move may *stand pat*, and take the estimate, or try up to
    /// `plies` of noisy moves.
    ///
    /// The quiet moves go unseen, so no upper bound is proven here, and a loss is never forced.
    pub fn quiesce(
        &mut self,
        node: &Node<G::State>,
        estimate: i32,
        mut window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        let (&Node { state, mover, .. }, Rules { game, heuristic, .. }) = (node, self.rules);
        let mut best = Value::estimated(estimate, mover);
        if plies == 0 || best.score >= window.beta {
            return Ok(best);
        }
        if self.is_stack_full()? {
            return self.on_new_segment(|this| this.quiesce(node, estimate, window, plies));
        }
        self.expand()?;
        let (ply, visit) = (
            node.ply + 1,
            self.repetitions
                .as_mut()
                .map(|path| {
                    let signature = signature(state);
                    path.enter(signature, node.ply, &mut self.meter.memory)
                        .map(|outside| (signature, outside))
                })
                .transpose()?,
        );
        for mv in game.noisy_moves(state) {
            window.alpha = window.alpha.max(best.score);
            self.meter.generate()?;
            let next = &game.play(state, &mv);
            best = best.or(match self.value_by_the_rules(next, ply, mover, window) {
                Some(value) => value,
                None => {
                    let child = Node { state: next, mover: game.to_move(next), ply, depth: 0 };
                    let (estimate, is_turn_over) =
                        (heuristic.update(state, estimate, next), child.mover != mover);
                    let window = window.negated_if(is_turn_over);
                    self.quiesce(&child, estimate, window, plies - 1)?.negated_if(is_turn_over)
                }
            });
            if best.score >= window.beta {
                break;
            }
        }
        if let (Some(path), Some((signature, outside))) = (&mut self.repetitions, visit) {
            path.leave(signature, node.ply, outside);
        }
        Ok(best)
    }
}
