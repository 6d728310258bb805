//! Principal-variation search: alpha-beta to a fixed depth. Scores here are from the side to move
//! (*negamax*).

use super::pass::{Child, Node, Searcher};
use super::value::{Value, Window};
use crate::control::{Halt, Recursion};
use crate::games::parts::chance::refuse_chance;
use crate::games::parts::mate_distance_bounds;
use crate::games::parts::repetition::repetition_key;
use crate::model::{Game, Heuristic, Player, Score};

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    /// The algorithm. Only a `PV` node, on the principal variation, needs its true score and its
    /// line. Every other has a *null window*: it is asked only whether it beats alpha, which allows
    /// the most cuts. The steps that prune or reduce do nothing unless the search is selective.
    #[inline(never)]
    pub fn pvs<const PV: bool>(
        &mut self,
        node: &Node<G::State>,
        first_window: Window,
    ) -> Result<Value, Halt> {
        if self.is_stack_full(node.ply)? {
            return self.on_new_segment(|this| this.pvs::<PV>(node, first_window));
        }
        // Table cut-off. A PV node is always searched, so that its line is whole.
        let (signature, entry) = self.probe(node);
        if !PV && let Some(value) = self.table_cut_off(node, entry, first_window) {
            return Ok(value);
        }
        let estimate = self.estimate_to_prune_by::<PV>(node, first_window);
        if let Some(value) = self.prune_node(node, estimate, first_window)? {
            return Ok(value);
        }

        let (visit, mut moves) = (self.enter(node, signature)?, self.list_moves(node, entry)?);
        let mut best = self.prune_quiet_moves(node, &mut moves, estimate, first_window);
        let (mut window, mut best_move, mut line) = (first_window, None, Vec::new());
        while let Some(pick) = self.next_move(node, &mut moves)? {
            let state = self.rules.game.play(node.state, &pick.mv);
            if self.postpones(node, (&moves, &pick), &state)? {
                continue;
            }
            let child = self.child(node, &pick, &state);

            // The first move is expected to be the best. Each other is first asked only whether it
            // is better, and is searched again, with the whole window, if it is.
            let mut value = match PV && pick.number == 0 {
                true => self.move_value::<PV>(node, child, window)?,
                false => self.scout::<PV>(node, (&moves, &pick), child, window.alpha)?,
            };
            if PV && pick.number > 0 && window.contains(value.score) {
                value = self.move_value::<PV>(node, child, window)?;
            }

            // Beta cut-off: the opponent has a better way higher up, and would never come here.
            if value.score >= window.beta {
                (best, best_move) = (value.after_cut(), Some(pick.place));
                self.picker.note_cut(&moves, node, &pick);
                self.note_best_move(node, value.score, &[pick.mv]);
                break;
            }
            // A new best move raises alpha.
            if PV && self.leads_line(node, child, window, &mut value, (best, &line))? {
                (window.alpha, best_move) = (value.score, Some(pick.place));
                std::mem::swap(&mut line, &mut self.line);
                line.push(pick.mv);
                self.note_best_move(node, value.score, &line);
            }
            best = best.or(value);
        }
        self.require_move(node, best)?;
        self.picker.close(moves);
        if PV {
            self.line = line;
        }
        self.leave_and_store(node, visit, entry, (best, best_move, first_window));
        Ok(best)
    }

    /// The value of the move to `child`, for the side that makes it, which may be to move again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn move_value<const PV: bool>(
        &mut self,
        parent: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        if PV {
            self.line.clear();
        }
        let (state, ply) = (child.state, parent.ply + 1);
        if let Some(value) = self.value_by_the_rules(state, ply, parent.mover, window)? {
            return Ok(value);
        }
        let (mover, depth) = (self.rules.game.to_move(state), self.depth_of(parent, child));
        let node = Node { state, mover, ply, depth, previous: child.key };
        let is_turn_over = mover != parent.mover;
        let window = window.negated_if(is_turn_over);
        let value = match depth {
            0 => {
                let estimate = self.rules.heuristic.estimate(state);
                self.quiesce(&node, estimate, window, self.rules.quiescence)?
            }
            1 if !PV && self.is_plain && !window.is_about_wins() => self.frontier(&node, window)?,
            _ => self.pvs::<PV>(&node, window)?,
        };
        Ok(value.negated_if(is_turn_over))
    }

    /// The value of `state` for `player`, if it needs neither a search nor an estimate.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value_by_the_rules(
        &mut self,
        state: &G::State,
        ply: u32,
        player: Player,
        window: Window,
    ) -> Result<Option<Value>, Halt> {
        if let Some(payoff) = self.rules.game.payoff(state) {
            return Ok(Some(Value::proven(Score::from_payoff(payoff, ply).seen_by(player))));
        }
        refuse_chance(&self.rules.game, state, self.meter)?;
        if self
            .repetitions
            .as_mut()
            .is_some_and(|path| path.is_repeated(repetition_key(&self.rules.game, state)))
        {
            return Ok(Some(Value::proven(Score::DRAW)));
        }
        // Mate-distance pruning: once a win is in hand, only a sooner or larger one matters.
        if window.is_about_wins() {
            let (lowest, highest) = mate_distance_bounds(self.rules.game.payoff_range(state), ply);
            let (lowest, highest) = (lowest.seen_by(player), highest.seen_by(player));
            let (worst, best) = (lowest.min(highest), lowest.max(highest));
            if best <= window.alpha {
                return Ok(Some(Value::at_most(best, true)));
            }
            if worst >= window.beta {
                return Ok(Some(Value::at_least(worst, true)));
            }
        }
        Ok(None)
    }

    /// Whether the move to `child` should begin the principal variation.
    ///
    /// It should if it beats alpha. It should also if it ties with the best so far and its score is
    /// a proven lower bound while that one's is not: a node may claim the proof only if its line
    /// begins with the move that has it. That takes another search, for the line, and `value` loses
    /// the proof if this does not show it again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leads_line(
        &mut self,
        parent: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
        value: &mut Value,
        (best, line): (Value, &[G::Move]),
    ) -> Result<bool, Halt> {
        if line.is_empty() || !value.is_safer_tie_with(best) {
            return Ok(value.score > window.alpha);
        }
        let window = Window { alpha: value.score.negated().successor().negated(), ..window };
        let again = self.move_value::<true>(parent, child, window)?;
        let is_confirmed = again.score == value.score && again.is_proven_lower();
        if !is_confirmed {
            *value = Value::at_most(value.score, value.is_proven_upper());
        }
        Ok(is_confirmed)
    }
}
