//! The last ply before the horizon, and the quiescence search beyond it.

use super::move_picker::Node;
use super::pass::{Child, Pvs};
use super::value::{Value, Window};
use crate::control::Halt;
use crate::games::parts::context::Recursion;
use crate::games::parts::move_key::MoveKey;
use crate::model::{Game, Heuristic, Score, Sided};

impl<G: Game, H: Heuristic<G::State, i32>> Pvs<'_, G, H> {
    /// Searches a *frontier node*, one ply from the horizon, with a null window. Most nodes are of
    /// this kind, and for them neither the table nor the move picker is worth its cost.
    #[inline(never)]
    pub fn frontier(&mut self, node: &Node<G::State>, window: Window) -> Result<Value, Halt> {
        let &Node { state, mover, ply, .. } = node;
        let game = self.context.game;
        let heuristic = &self.config.heuristic;
        self.expand()?;
        // Where `update` makes no use of it, the compiler drops this call.
        let estimate = heuristic.estimate(state);
        let mut best = Value::NO_MOVE;
        for mv in game.moves(state) {
            self.context.meter.generate()?;
            let child = game.play(state, &mv);
            let value = if let Some(payoff) = game.payoff(&child) {
                Value::proven(Score::from_payoff(payoff, ply + 1).seen_by(mover))
            } else {
                self.context.refuse_chance(&child)?;
                match self.is_extended(node, &child) {
                    true => self.search_aside(
                        node,
                        Child { state: &child, key: MoveKey::NONE, reduction: 0 },
                        window,
                    )?,
                    false => Value::estimated(heuristic.update(state, estimate, &child), mover),
                }
            };
            if value.score >= window.beta {
                return Ok(value.after_cut());
            }
            best = best.or(value);
        }
        self.require_move(node, best)
    }

    /// Quiescence search: the side to move may *stand pat*, and take the estimate, or try up to
    /// `plies` of noisy moves. The quiet moves go unseen, so a loss is never forced. One that is
    /// threatened may not stand pat, and tries all its moves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quiesce<const PV: bool>(
        &mut self,
        node: &Node<G::State>,
        estimate: i32,
        window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        let stand_pat = Value::estimated(estimate, node.mover);
        if plies > 0 && self.context.game.is_threatened(node.state) {
            self.search_beyond_horizon::<PV, true>(node, estimate, window, plies)
        } else if plies > 0 && stand_pat.score < window.beta {
            self.search_beyond_horizon::<PV, false>(node, estimate, window, plies)
        } else {
            Ok(stand_pat)
        }
    }

    #[inline(never)]
    fn search_beyond_horizon<const PV: bool, const IS_THREATENED: bool>(
        &mut self,
        node: &Node<G::State>,
        estimate: i32,
        window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        if self.context.is_stack_full(node.state, node.ply)? {
            return self.on_new_segment(|this| this.quiesce::<PV>(node, estimate, window, plies));
        }
        self.expand()?;
        let game = self.context.game;
        let repeated_outside = self.enter_repetitions(node)?;
        let best = if IS_THREATENED {
            self.best_of::<PV>(
                &mut game.moves(node.state).into_iter(),
                node,
                Value::NO_MOVE,
                estimate,
                window,
                plies,
            )?
        } else {
            let stand_pat = Value::estimated(estimate, node.mover);
            self.best_of::<PV>(
                &mut game.noisy_moves(node.state).into_iter(),
                node,
                stand_pat,
                estimate,
                window,
                plies,
            )?
        };
        self.leave_repetitions(node, repeated_outside);
        self.require_move(node, best)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn best_of<const PV: bool>(
        &mut self,
        moves: &mut impl Iterator<Item = G::Move>,
        node: &Node<G::State>,
        mut best: Value,
        estimate: i32,
        mut window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        let &Node { state, mover, .. } = node;
        let game = self.context.game;
        let heuristic = &self.config.heuristic;
        let mut line = Vec::new();
        for mv in moves {
            window.alpha = window.alpha.max(best.score);
            if PV {
                self.line.clear();
            }
            self.context.meter.generate()?;
            let next = &game.play(state, &mv);
            let ply = node.ply + 1;
            best = best.or(match self.value_by_the_rules(next, ply, mover, window)? {
                Some(value) => value,
                None => {
                    let child = Node { state: next, mover: game.to_move(next), ply, ..*node };
                    let is_turn_over = child.mover != mover;
                    let estimate = heuristic.update(state, estimate, next);
                    let window = window.negated_if(is_turn_over);
                    self.quiesce::<PV>(&child, estimate, window, plies - 1)?
                        .negated_if(is_turn_over)
                }
            });
            if best.score >= window.beta {
                return Ok(best.after_cut());
            } else if PV && best.score > window.alpha {
                std::mem::swap(&mut line, &mut self.line);
                line.push(mv);
            }
        }
        if PV {
            self.line = line;
        }
        Ok(best)
    }
}
