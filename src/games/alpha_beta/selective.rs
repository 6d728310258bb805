//! Selective search: less depth for what looks hopeless, and more for what is forced.
//!
//! Each step here can misjudge an estimate, and none can fake a proof. A reduced search is still a
//! search, so a win that it finds is real. A move or a position that is pruned gets an estimate for
//! its value, which proves nothing, and so keeps its parent from claiming a forced loss.
//!
//! All of them fade as the depth grows, so a game that ends is still solved in the end.

use super::pass::{Child, Node, Searcher};
use super::value::{Value, Window};
use crate::control::{Halt, Recursion};
use crate::games::parts::move_history::{MAX_HISTORY, MoveKey};
use crate::games::parts::move_picker::{MoveList, Pick};
use crate::model::{Game, Heuristic, Score};

/// Futility pruning goes up to this depth, and the others begin at theirs.
const FUTILITY_DEPTH: u32 = 6;
const REDUCTION_DEPTH: u32 = 3;
const NULL_MOVE_DEPTH: u32 = 3;

/// From this depth on, a null move is not trusted alone.
const VERIFICATION_DEPTH: u32 = 12;

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    /// The estimate for the side to move, if the position is one to prune in: off the principal
    /// variation, not threatened, and with no win at stake.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn estimate_to_prune_by<const PV: bool>(
        &self,
        node: &Node<G::State>,
        window: Window,
    ) -> Option<Score> {
        let may_prune = !PV
            && self.is_selective
            && node.ply > 0
            && !window.is_about_wins()
            && !self.rules.game.is_threatened(node.state);
        may_prune.then(|| {
            Score::from_estimate(self.rules.heuristic.estimate(node.state)).seen_by(node.mover)
        })
    }

    /// Cuts a position that stands so far above beta that the opponent cannot catch up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prune_node(
        &mut self,
        node: &Node<G::State>,
        estimate: Option<Score>,
        window: Window,
    ) -> Result<Option<Value>, Halt> {
        let Some(estimate) = estimate.filter(|&estimate| estimate >= window.beta) else {
            return Ok(None);
        };
        // Reverse futility pruning.
        let margin = self.rules.futility_margin.filter(|_| node.depth <= FUTILITY_DEPTH);
        let worst = |margin| estimate.shifted(-i64::from(margin) * i64::from(node.depth));
        if margin.is_some_and(|margin: i32| worst(margin) >= window.beta) {
            return Ok(Some(Value::at_least(estimate, false)));
        }
        // Null-move pruning: if even doing nothing stays above beta, some move will.
        if node.depth < NULL_MOVE_DEPTH || node.previous == MoveKey::NONE {
            return Ok(None);
        }
        let Some(skipped) = &self.rules.game.skip_turn(node.state) else { return Ok(None) };
        self.meter.generate()?;
        let reduction = (2 + node.depth / 4).min(6);
        let child = Child { state: skipped, key: MoveKey::NONE, reduction };
        if self.scout_aside(node, child, window)?.score < window.beta {
            return Ok(None);
        }
        if node.depth < VERIFICATION_DEPTH {
            return Ok(Some(Value::at_least(window.beta, false)));
        }
        let shallower = Node { depth: node.depth - reduction, previous: MoveKey::NONE, ..*node };
        Ok(Some(self.pvs::<false>(&shallower, window)?).filter(|value| value.score >= window.beta))
    }

    /// A null-window search from outside the main loop, which would grow if this were inlined.
    #[inline(never)]
    pub fn scout_aside(
        &mut self,
        node: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        if self.is_stack_full(node.ply)? {
            return self.on_new_segment(|this| this.scout_aside(node, child, window));
        }
        self.move_value::<false>(node, child, window)
    }

    /// *Futility pruning*: drops the quiet moves of a position that is too far below alpha for one
    /// to help. Gives the value that the search of the other moves begins with.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prune_quiet_moves(
        &self,
        node: &Node<G::State>,
        moves: &mut MoveList,
        estimate: Option<Score>,
        window: Window,
    ) -> Value {
        let margin = self.rules.futility_margin.filter(|_| node.depth <= FUTILITY_DEPTH);
        let hope = |(estimate, margin): (Score, i32)| {
            estimate.shifted(i64::from(margin) * i64::from(2 * node.depth + 1) / 2)
        };
        let hope = estimate.zip(margin).map(hope).filter(|&hope| hope <= window.alpha);
        moves.skips_quiet_moves = hope.is_some();
        hope.map_or(Value::NO_MOVE, |hope| Value::at_most(hope, false))
    }

    /// Asks whether a move beats `alpha`. A quiet one that comes late seldom does, so it is asked
    /// at less depth first (*late-move reduction*).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scout<const PV: bool>(
        &mut self,
        node: &Node<G::State>,
        (moves, pick): (&MoveList, &Pick<G::Move>),
        mut child: Child<G::State>,
        alpha: Score,
    ) -> Result<Value, Halt> {
        if self.is_selective
            && node.depth >= REDUCTION_DEPTH
            && pick.number > 0
            && !pick.place.is_noisy
        {
            let history = self.picker.history_of(moves, node, child.key);
            child.reduction = reduction(node.depth, pick.number, history, PV);
        }
        loop {
            let value = self.move_value::<false>(node, child, Window::null(alpha))?;
            if value.score <= alpha || std::mem::take(&mut child.reduction) == 0 {
                return Ok(value);
            }
        }
    }

    /// The depth to search `child` to. A threat does not use up a ply (an *extension*), unless the
    /// line is already twice as long as the pass is deep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn depth_of(&self, parent: &Node<G::State>, child: Child<G::State>) -> u32 {
        match self.is_extended(parent, child.state) {
            true => parent.depth,
            false => parent.depth.saturating_sub(1 + child.reduction),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_extended(&self, parent: &Node<G::State>, state: &G::State) -> bool {
        self.is_selective
            && self.rules.game.is_threatened(state)
            && parent.ply.saturating_add(parent.depth) / 2 < self.pass.depth
    }
}

/// The plies to take from a move that comes after `number` others. They go in pairs, so that the
/// same side moves last: an estimate tends to favour that side.
#[cfg_attr(not(debug_assertions), inline(always))]
fn reduction(depth: u32, number: u32, history: i32, is_pv: bool) -> u32 {
    let lateness = log2_in_quarters(depth) * log2_in_quarters(number + 1) * 7 / 25;
    let sixteenths = 16 + lateness - 12 * i32::from(is_pv) - 16 * history / MAX_HISTORY;
    (sixteenths.max(0) as u32 / 16).min(depth - 1) & !1
}

/// Four times the logarithm, with straight lines between the powers of two.
#[cfg_attr(not(debug_assertions), inline(always))]
fn log2_in_quarters(number: u32) -> i32 {
    let whole = number.ilog2();
    (4 * whole + (u64::from(number) << 2 >> whole) as u32 % 4) as i32
}
