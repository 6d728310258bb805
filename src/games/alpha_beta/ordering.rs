//! The steps of a search that deal with the move picker.

use super::entry::Entry;
use super::pass::{Child, Node, Rules, Searcher};
use crate::control::{Halt, Meter};
use crate::games::parts::move_history::MoveKey;
use crate::games::parts::move_picker::{MoveList, Pick};
use crate::games::parts::table::signature;
use crate::model::{Game, Heuristic, Score};

/// Nearer the horizon, leaving a move to another thread costs more than it saves.
const POSTPONING_DEPTH: u32 = 3;

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn list_moves(&mut self, node: &Node<G::State>, entry: Entry) -> Result<MoveList, Halt> {
        self.expand()?;
        let table_move =
            entry.table_move().and_then(|place| place.find(&self.rules.game, node.state));
        let mut moves = self.picker.open(table_move, &mut self.meter.memory)?;
        if self.is_restricted(node) {
            self.picker.restrict(&mut moves, &self.pass.only, self.meter)?;
        }
        Ok(moves)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_move(
        &mut self,
        node: &Node<G::State>,
        moves: &mut MoveList,
    ) -> Result<Option<Pick<G::Move>>, Halt> {
        let (Rules { game, heuristic, .. }, table, mut estimate) = (self.rules, self.table, None);
        let static_score = |mv: &G::Move, meter: &mut Meter| {
            meter.generate()?;
            let child = game.play(node.state, mv);
            table.prefetch(signature(&child));
            let score = match game.payoff(&child) {
                Some(payoff) => Score::from_payoff(payoff, node.ply + 1),
                None => {
                    let estimate = *estimate.get_or_insert_with(|| heuristic.estimate(node.state));
                    Score::from_estimate(heuristic.update(node.state, estimate, &child))
                }
            };
            Ok(score.seen_by(node.mover))
        };
        let pick = self.picker.next(moves, (game, node), static_score, self.meter)?;
        if let Some(pick) = &pick {
            self.note_pick(node, pick);
            self.meter.generate()?;
        }
        Ok(pick)
    }

    /// Leaves a move until last if another thread is searching it, and says so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn postpones(
        &mut self,
        node: &Node<G::State>,
        (moves, pick): (&MoveList, &Pick<G::Move>),
        state: &G::State,
    ) -> Result<bool, Halt> {
        let may_wait =
            self.path.is_shared() && node.depth >= POSTPONING_DEPTH && moves.may_postpone();
        let is_postponed = may_wait && self.path.is_in_progress(signature(state));
        if is_postponed {
            self.picker.postpone(pick.clone(), &mut self.meter.memory)?;
        }
        Ok(is_postponed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn child<'s>(
        &self,
        node: &Node<G::State>,
        pick: &Pick<G::Move>,
        state: &'s G::State,
    ) -> Child<'s, G::State> {
        if node.depth > 1 && !self.is_plain {
            self.table.prefetch(signature(state));
        }
        Child { state, key: MoveKey::of(&pick.mv, node.mover), reduction: 0 }
    }
}
