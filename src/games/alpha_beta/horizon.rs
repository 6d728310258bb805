//! The last ply before the horizon, and the quiescence search beyond it.

use super::pass::{Child, Node, Rules, Searcher};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Recursion};
use crate::games::parts::move_history::MoveKey;
use crate::model::{Game, Heuristic, Score};

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    /// Searches a *frontier node*, one ply from the horizon, with a null window. Most nodes are of
    /// this kind, and for them neither the table nor the move picker is worth its cost.
    #[inline(never)]
    pub fn frontier(&mut self, node: &Node<G::State>, window: Window) -> Result<Value, Halt> {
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
                None if game.is_chance(&child) => {
                    return Err(self.meter.fail(Error::ChancePosition));
                }
                None if self.is_extended(node, &child) => {
                    let child = Child { state: &child, key: MoveKey::NONE, reduction: 0 };
                    self.scout_aside(node, child, window)?
                }
                None => Value::estimated(heuristic.update(state, estimate, &child), mover),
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
    pub fn quiesce(
        &mut self,
        node: &Node<G::State>,
        estimate: i32,
        window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        let stand_pat = Value::estimated(estimate, node.mover);
        let is_threatened = plies > 0 && self.rules.game.is_threatened(node.state);
        if !is_threatened && (plies == 0 || stand_pat.score >= window.beta) {
            return Ok(stand_pat);
        }
        self.search_noisy_moves(node, estimate, window, (plies, is_threatened))
    }

    #[inline(never)]
    fn search_noisy_moves(
        &mut self,
        node: &Node<G::State>,
        estimate: i32,
        window: Window,
        (plies, is_threatened): (u32, bool),
    ) -> Result<Value, Halt> {
        if self.is_stack_full(node.ply)? {
            return self.on_new_segment(|this| this.quiesce(node, estimate, window, plies));
        }
        self.expand()?;
        let (game, repeated_outside) = (&self.rules.game, self.enter_repetitions(node)?);
        let best = if is_threatened {
            self.best_of(
                &mut game.moves(node.state).into_iter(),
                node,
                (Value::NO_MOVE, estimate),
                window,
                plies,
            )?
        } else {
            let stand_pat = Value::estimated(estimate, node.mover);
            let noisy = &mut game.noisy_moves(node.state).into_iter();
            self.best_of(noisy, node, (stand_pat, estimate), window, plies)?
        };
        self.leave_repetitions(node, repeated_outside);
        self.require_move(node, best)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn best_of(
        &mut self,
        moves: &mut impl Iterator<Item = G::Move>,
        node: &Node<G::State>,
        (mut best, estimate): (Value, i32),
        mut window: Window,
        plies: u32,
    ) -> Result<Value, Halt> {
        let (&Node { state, mover, .. }, Rules { game, heuristic, .. }) = (node, self.rules);
        for mv in moves {
            window.alpha = window.alpha.max(best.score);
            self.meter.generate()?;
            let (next, ply) = (&game.play(state, &mv), node.ply + 1);
            best = best.or(match self.value_by_the_rules(next, ply, mover, window)? {
                Some(value) => value,
                None => {
                    let child = Node { state: next, mover: game.to_move(next), ply, ..*node };
                    let is_turn_over = child.mover != mover;
                    let (estimate, window) =
                        (heuristic.update(state, estimate, next), window.negated_if(is_turn_over));
                    self.quiesce(&child, estimate, window, plies - 1)?.negated_if(is_turn_over)
                }
            });
            if best.score >= window.beta {
                return Ok(best.after_cut());
            }
        }
        Ok(best)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn require_move(&mut self, node: &Node<G::State>, best: Value) -> Result<Value, Halt> {
        match best.score == Score::LOWEST {
            true => Err(self.meter.fail(Error::NoMoves { ply: node.ply })),
            false => Ok(best),
        }
    }
}
