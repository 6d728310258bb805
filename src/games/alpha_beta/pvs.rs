//! Principal-variation search: alpha-beta to a fixed depth. Scores here are from the side to move
//! (*negamax*).
//!
//! A node goes through [`pvs`](Pvs::pvs), and each of its moves through
//! [`search_child`](Pvs::search_child). Their steps follow, in the order in which they are taken.

use super::entry::Entry;
use super::move_picker::{MoveList, Node, Pick};
use super::pass::{Child, Pvs};
use super::repetition::repetition_key;
use super::selective;
use super::value::{Value, Window};
use crate::control::{Error, Halt, Meter};
use crate::games::parts::context::Recursion;
use crate::games::parts::move_key::MoveKey;
use crate::games::parts::rules::mate_distance_bounds;
use crate::games::parts::table::signature;
use crate::model::{Game, Heuristic, Player, Score, Sided};

/// Nearer the horizon, leaving a move to another thread costs more than it saves.
const POSTPONING_DEPTH: u32 = 3;

impl<G: Game, H: Heuristic<G::State, i32>> Pvs<'_, G, H> {
    /// The algorithm. Only a `PV` node, on the principal variation, needs its true score and its
    /// line. Every other has a *null window*: it is asked only whether it beats alpha, which allows
    /// the most cuts. The steps that prune or reduce do nothing unless the caller has asked for
    /// them.
    #[inline(never)]
    pub fn pvs<const PV: bool>(
        &mut self,
        node: &Node<G::State>,
        first_window: Window,
    ) -> Result<Value, Halt> {
        if self.context.is_stack_full(node.state, node.ply)? {
            return self.on_new_segment(|this| this.pvs::<PV>(node, first_window));
        }
        // Table cut-off. A PV node is always searched, so that its line is whole.
        let signature = self.context.signature(node.state)?;
        let mut entry = self.probe(node, signature);
        let needed_depth = if self.pass.needs_proof { u32::MAX } else { node.depth };
        if !PV && let Some(value) = entry.cut_off(first_window, needed_depth, node.ply) {
            return Ok(value);
        }
        let estimate = self.estimate_to_prune_by::<PV>(node, first_window);
        if let Some(value) = estimate.and_then(|it| self.prune_node(node, it, first_window)) {
            return Ok(value);
        }

        let expanded_before = self.context.meter.expanded();
        self.path.enter(signature, &mut self.context.meter.memory)?;
        let repeated_outside = self.enter_repetitions(node)?;
        let mut moves = self.list_moves(node, entry)?;
        let mut best = self.prune_quiet_moves(node, &mut moves, estimate, first_window);
        let mut best_move = None;
        let mut line = Vec::new();
        let mut window = first_window;
        while let Some(pick) = self.next_move(node, &mut moves)? {
            let state = self.context.game.play(node.state, &pick.mv);
            if self.postpones(node, &moves, &pick, &state)? {
                continue;
            }
            let mut child = self.child::<PV>(node, &moves, &pick, &state);

            // The first move is expected to be the best, and gets the whole window. Each other is
            // first asked only whether it is better, and a late one is first asked at less depth.
            let is_expected_best = PV && pick.number == 0;
            let mut value = Value::NO_MOVE;
            if !is_expected_best {
                loop {
                    value = self.search_child::<false>(node, child, Window::null(window.alpha))?;
                    if value.score <= window.alpha || child.reduction == 0 {
                        break;
                    }
                    // It has beaten alpha at less depth, and has to show that at the full one.
                    child.reduction = 0;
                    self.context.meter.step()?;
                }
            }
            if is_expected_best || (PV && window.contains(value.score)) {
                self.context.meter.step()?;
                value = self.search_child::<PV>(node, child, window)?;
            }

            // Beta cut-off: the opponent has a better way higher up, and would never come here.
            if value.score >= window.beta {
                best = value.after_cut();
                best_move = Some(pick.index);
                self.picker.note_cut(&moves, node, &pick);
                self.report_best_move(node, value.score, &[pick.mv]);
                break;
            }
            // A new best move raises alpha. Of two equal ones, that with a proof is the better.
            let may_win_tie = PV && !line.is_empty() && value.is_safer_tie_with(best);
            if PV
                && (value.score > window.alpha
                    || may_win_tie && self.confirms_tie(node, child, window, &mut value)?)
            {
                window.alpha = value.score;
                best_move = Some(pick.index);
                std::mem::swap(&mut line, &mut self.line);
                line.push(pick.mv);
                self.report_best_move(node, value.score, &line);
            }
            best = best.or(value);
        }
        self.require_move(node, best)?;
        self.picker.close(moves);
        if PV {
            self.line = line;
        }

        self.path.leave();
        let holds_anywhere = self.leave_repetitions(node, repeated_outside);
        if !self.is_restricted(node)
            && entry.update(node, best, best_move, first_window, holds_anywhere)
        {
            self.table.put(
                signature,
                entry.pack(),
                self.context.meter.expanded() - expanded_before,
            );
        }
        Ok(best)
    }

    /// The value of the move to `child`, for the side that makes it, which may be to move again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn search_child<const PV: bool>(
        &mut self,
        parent: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        if PV {
            self.line.clear();
        }
        let state = child.state;
        let ply = parent.ply + 1;
        if let Some(value) = self.value_by_the_rules(state, ply, parent.mover, window)? {
            return Ok(value);
        }
        let depth = match self.is_extended(parent, state) {
            true => parent.depth,
            false => parent.depth.saturating_sub(1 + child.reduction),
        };
        let node = Node {
            state,
            mover: self.context.game.to_move(state),
            ply,
            depth,
            previous: child.key,
        };
        let is_turn_over = node.mover != parent.mover;
        let window = window.negated_if(is_turn_over);
        let value = match depth {
            0 => {
                let estimate = self.config.heuristic.estimate(state);
                self.quiesce::<PV>(&node, estimate, window, self.config.quiescence)?
            }
            // With no quiescence or pruning, the last ply is a plain loop over estimates.
            1 if !PV && self.is_plain && !window.is_about_wins() => self.frontier(&node, window)?,
            _ => self.pvs::<PV>(&node, window)?,
        };
        Ok(value.negated_if(is_turn_over))
    }

    /// What is stored of a position speaks of all its moves, and so not of a restricted root.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn probe(&self, node: &Node<G::State>, signature: u64) -> Entry {
        let stored = self.table.get(signature).filter(|_| !self.is_restricted(node));
        stored.map_or(Entry::UNKNOWN, Entry::unpack).in_epoch(self.config.epoch)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_restricted(&self, node: &Node<G::State>) -> bool {
        node.ply == 0 && !self.pass.only.is_empty()
    }

    /// The estimate for the side to move, if the position is one to prune in: off the principal
    /// variation, not threatened, and with no win at stake.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn estimate_to_prune_by<const PV: bool>(
        &self,
        node: &Node<G::State>,
        window: Window,
    ) -> Option<Score> {
        let may_prune = !PV
            && self.config.futility_margin.is_some()
            && node.ply > 0
            && !window.is_about_wins()
            && !self.context.game.is_threatened(node.state);
        may_prune.then(|| {
            Score::from_estimate(self.config.heuristic.estimate(node.state)).seen_by(node.mover)
        })
    }

    /// *Reverse futility pruning*: cuts a position that stands so far above beta that the opponent
    /// cannot catch up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prune_node(&self, node: &Node<G::State>, estimate: Score, window: Window) -> Option<Value> {
        let worst = selective::worst_case(estimate, self.config.futility_margin, node.depth);
        (worst >= window.beta).then(|| Value::at_least(estimate, false))
    }

    /// A null-window search from outside the main loop, which would grow if this were inlined.
    #[inline(never)]
    pub fn search_aside(
        &mut self,
        node: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        if self.context.is_stack_full(node.state, node.ply)? {
            return self.on_new_segment(|this| this.search_aside(node, child, window));
        }
        self.search_child::<false>(node, child, window)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter_repetitions(&mut self, node: &Node<G::State>) -> Result<u32, Halt> {
        let Some(path) = self.repetitions.as_mut().filter(|_| node.ply > 0) else { return Ok(0) };
        Ok(path
            .enter(repetition_key(self.context.game, node.state), &mut self.context.meter.memory)?)
    }

    /// Call before listing a position's moves.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<(), Halt> {
        if self.context.expand()? {
            self.path.mark();
        }
        Ok(())
    }

    /// The root begins with the best move so far, so that any move which beats it is an
    /// improvement.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn list_moves(&mut self, node: &Node<G::State>, entry: Entry) -> Result<MoveList, Halt> {
        self.expand()?;
        let game = self.context.game;
        let first = match &self.pass.report {
            Some(report) if node.ply == 0 && !self.is_restricted(node) => {
                report.best_move(game, node.state)
            }
            _ => entry.table_move(),
        };
        let first = first.and_then(|index| index.find(game, node.state));
        let mut moves = self.picker.open(first, &mut self.context.meter.memory)?;
        if self.is_restricted(node) {
            self.picker.restrict(&mut moves, &self.pass.only, self.context.meter)?;
        }
        Ok(moves)
    }

    /// *Futility pruning*: drops the quiet moves of a position that is too far below alpha for one
    /// to help. Gives the value that the search of the other moves begins with.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prune_quiet_moves(
        &self,
        node: &Node<G::State>,
        moves: &mut MoveList,
        estimate: Option<Score>,
        window: Window,
    ) -> Value {
        let hope = estimate.map(|estimate| {
            selective::best_case(estimate, self.config.futility_margin, node.depth)
        });
        let hope = hope.filter(|&hope| hope <= window.alpha);
        moves.skips_quiet_moves = hope.is_some();
        hope.map_or(Value::NO_MOVE, |hope| Value::at_most(hope, false))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_move(
        &mut self,
        node: &Node<G::State>,
        moves: &mut MoveList,
    ) -> Result<Option<Pick<G::Move>>, Halt> {
        let game = self.context.game;
        let heuristic = &self.config.heuristic;
        let table = self.table;
        let mut estimate = None;
        let static_score = |mv: &G::Move, meter: &mut Meter| {
            meter.generate()?;
            let child = game.play(node.state, mv);
            table.prefetch(signature(&child));
            let score = match game.payoff(&child) {
                Some(payoff) => Score::from_payoff(payoff, node.ply + 1),
                None => {
                    let estimate = *estimate.get_or_insert_with(|| heuristic.estimate(node.state));
                    meter.step()?;
                    Score::from_estimate(heuristic.update(node.state, estimate, &child))
                }
            };
            Ok(score.seen_by(node.mover))
        };
        let pick = self.picker.next(moves, game, node, static_score, self.context.meter)?;
        if pick.is_some() {
            self.context.meter.generate()?;
        }
        Ok(pick)
    }

    /// Leaves a move until last if another thread is searching it, and says so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn postpones(
        &mut self,
        node: &Node<G::State>,
        moves: &MoveList,
        pick: &Pick<G::Move>,
        state: &G::State,
    ) -> Result<bool, Halt> {
        let may_wait =
            self.path.is_shared() && node.depth >= POSTPONING_DEPTH && moves.may_postpone();
        let is_postponed = may_wait && self.path.is_in_progress(signature(state));
        if is_postponed {
            self.picker.postpone(pick.clone(), &mut self.context.meter.memory)?;
        }
        Ok(is_postponed)
    }

    /// A quiet move that comes late seldom beats alpha, and so is *reduced*.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn child<'s, const PV: bool>(
        &self,
        node: &Node<G::State>,
        moves: &MoveList,
        pick: &Pick<G::Move>,
        state: &'s G::State,
    ) -> Child<'s, G::State> {
        if node.depth > 1 && !self.is_plain {
            self.table.prefetch(signature(state));
        }
        let key = MoveKey::of(&pick.mv, node.mover);
        let mut reduction = 0;
        if self.is_selective && pick.number > 0 && !pick.index.is_noisy {
            let history = || self.picker.history_of(moves, node, key);
            reduction = selective::late_move_reduction(node.depth, pick.number, history, PV);
        }
        Child { state, key, reduction }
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
        let game = self.context.game;
        if let Some(payoff) = game.payoff(state) {
            return Ok(Some(Value::proven(Score::from_payoff(payoff, ply).seen_by(player))));
        }
        self.context.refuse_chance(state)?;
        if self
            .repetitions
            .as_mut()
            .is_some_and(|path| path.is_repeated(repetition_key(game, state)))
        {
            return Ok(Some(Value::proven(Score::DRAW)));
        }
        // Mate-distance pruning: once a win is in hand, only a sooner or larger one matters.
        if window.is_about_wins() {
            let (lowest, highest) = mate_distance_bounds(game.payoff_range(state), ply);
            let Window { alpha: worst, beta: best } =
                Window { alpha: lowest, beta: highest }.seen_by(player);
            if best <= window.alpha {
                return Ok(Some(Value::at_most(best, true)));
            }
            if worst >= window.beta {
                return Ok(Some(Value::at_least(worst, true)));
            }
        }
        Ok(None)
    }

    /// In a selective search a threat does not use up a ply (an *extension*), unless the line is
    /// already twice as long as the pass is deep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_extended(&self, parent: &Node<G::State>, state: &G::State) -> bool {
        self.is_selective
            && self.context.game.is_threatened(state)
            && parent.ply.saturating_add(parent.depth) / 2 < self.pass.depth
    }

    /// Tells of a new best move of the root, with its `line`, the last move first.
    #[inline(always)]
    fn report_best_move(&self, node: &Node<G::State>, score: Score, line: &[G::Move]) {
        if node.ply == 0
            && let Some(report) = &self.pass.report
        {
            report.improve(score, line);
        }
    }

    /// For a move that ties with the best so far, and whose score is a proven lower bound while
    /// that one's is not. A node may claim the proof only if its line begins with the move that has
    /// it. That takes another search, for the line, and `value` loses the proof if this does not
    /// show it again.
    #[inline(never)]
    fn confirms_tie(
        &mut self,
        parent: &Node<G::State>,
        child: Child<G::State>,
        window: Window,
        value: &mut Value,
    ) -> Result<bool, Halt> {
        let window = Window { alpha: Window::just_below(value.score), ..window };
        self.context.meter.step()?;
        let again = self.search_child::<true>(parent, child, window)?;
        let is_confirmed = again.score == value.score && again.is_proven_lower();
        if !is_confirmed {
            *value = Value::at_most(value.score, value.is_proven_upper());
        }
        Ok(is_confirmed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn require_move(&mut self, node: &Node<G::State>, best: Value) -> Result<Value, Halt> {
        match best.score == Score::LOWEST {
            true => Err(self.context.meter.fail(Error::NoMoves { ply: node.ply })),
            false => Ok(best),
        }
    }

    /// Whether what was found of the position holds for every way to it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave_repetitions(&mut self, node: &Node<G::State>, repeated_outside: u32) -> bool {
        let path = self.repetitions.as_mut().filter(|_| node.ply > 0);
        path.is_none_or(|path| path.leave(repeated_outside))
    }
}
