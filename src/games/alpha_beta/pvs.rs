//! Principal-variation search: alpha-beta to a fixed depth. Scores here are from the side to move
//! (*negamax*).

use super::entry::Entry;
use super::pass::{Node, Rules, Searcher};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Recursion};
use crate::games::parts::mate_distance_bounds;
use crate::games::parts::move_picker::{MoveList, Pick};
use crate::games::parts::table::signature;
use crate::model::{Game, Heuristic, Player, Score};

/// Nearer the horizon, ranking the moves or leaving one to another thread costs more than it saves.
const ORDERING_DEPTH: u32 = 3;

impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    /// The algorithm. Only a `PV` node, on the principal variation, needs its true score and its
    /// line. Every other has a *null window*: it is asked only whether it beats alpha, which allows
    /// the most cuts.
    #[inline(never)]
    pub fn pvs<const PV: bool>(
        &mut self,
        node: &Node<G::State>,
        first_window: Window,
    ) -> Result<Value, Halt> {
        if self.is_stack_full()? {
            return self.on_new_segment(|this| this.pvs::<PV>(node, first_window));
        }
        // Table cut-off. A PV node is always searched, so that its line is whole.
        let (signature, mut entry) = self.probe(node);
        if !PV && let Some(value) = entry.cut_off(first_window, self.depth_to_trust(node), node.ply)
        {
            return Ok(value);
        }

        let visit = self.enter(node, signature)?;
        let mut moves = self.list_moves(node, entry)?;
        let (mut window, mut best, mut line) = (first_window, Value::NO_MOVE, Vec::new());
        while let Some((Pick { mv, index, .. }, child)) = self.next_move(node, &mut moves)? {
            // The first move is expected to be the best. Each other is first asked only whether it
            // is better, and is searched again, with the whole window, if it is.
            let mut value = match PV && moves.is_at_first() {
                true => self.move_value::<PV>(node, &child, window)?,
                false => self.move_value::<false>(node, &child, Window::null(window.alpha))?,
            };
            if PV && !moves.is_at_first() && window.contains(value.score) {
                value = self.move_value::<PV>(node, &child, window)?;
            }

            // Beta cut-off: the opponent has a better way higher up, and would never come here.
            if value.score >= window.beta {
                best = value.after_cut();
                entry.set_table_move(index);
                self.picker.note_cut(&moves, mv, node.ply, &mut self.meter.memory);
                break;
            }
            // A new best move raises alpha.
            if PV && self.leads_line(node, &child, window, &mut value, (best, &line))? {
                window.alpha = value.score;
                entry.set_table_move(index);
                std::mem::swap(&mut line, &mut self.line);
                line.push(mv);
            }
            best = best.or(value);
        }
        self.picker.close(moves);
        if PV {
            self.line = line;
        }
        self.leave_and_store(node, visit, entry, (best, first_window));
        Ok(best)
    }

    /// The value of the move to `state`, for the side that makes it, which may be to move again.
    #[inline(always)]
    fn move_value<const PV: bool>(
        &mut self,
        parent: &Node<G::State>,
        state: &G::State,
        window: Window,
    ) -> Result<Value, Halt> {
        if PV {
            self.line.clear();
        }
        let (ply, depth) = (parent.ply + 1, parent.depth - 1);
        if let Some(value) = self.value_by_the_rules(state, ply, parent.mover, window) {
            return Ok(value);
        }
        let child = Node { state, mover: self.rules.game.to_move(state), ply, depth };
        let is_turn_over = child.mover != parent.mover;
        let window = window.negated_if(is_turn_over);
        let value = match depth {
            0 => self.quiesce(
                &child,
                self.rules.heuristic.estimate(state),
                window,
                self.rules.quiescence,
            )?,
            1 if !PV && self.is_plain && !window.is_about_wins() => {
                self.frontier(&child, window.beta)?
            }
            _ => self.pvs::<PV>(&child, window)?,
        };
        Ok(value.negated_if(is_turn_over))
    }

    /// The value of `state` for `player`, if it needs neither a search nor an estimate.
    #[inline(always)]
    pub fn value_by_the_rules(
        &mut self,
        state: &G::State,
        ply: u32,
        player: Player,
        window: Window,
    ) -> Option<Value> {
        if let Some(payoff) = self.rules.game.payoff(state) {
            return Some(Value::proven(Score::from_payoff(payoff, ply).seen_by(player)));
        }
        if self.repetitions.as_mut().is_some_and(|path| path.is_repeated(signature(state))) {
            return Some(Value::proven(Score::DRAW));
        }
        // Mate-distance pruning: once a win is in hand, only a sooner or larger one matters.
        if window.is_about_wins() {
            let (lowest, highest) = mate_distance_bounds(self.rules.game.payoff_range(state), ply);
            let (lowest, highest) = (lowest.seen_by(player), highest.seen_by(player));
            let (worst, best) = (lowest.min(highest), lowest.max(highest));
            if best <= window.alpha {
                return Some(Value::at_most(best, true));
            }
            if worst >= window.beta {
                return Some(Value::at_least(worst, true));
            }
        }
        None
    }

    /// A pass over just one of the root's moves.
    pub fn search_root_move(
        &mut self,
        root: &Node<G::State>,
        mv: &G::Move,
        window: Window,
    ) -> Result<Value, Halt> {
        self.enter(root, signature(root.state))?;
        self.meter.generate()?;
        let value = self.move_value::<true>(root, &self.rules.game.play(root.state, mv), window)?;
        self.line.push(mv.clone());
        Ok(value)
    }

    /// Whether the move to `state` should begin the principal variation.
    ///
    /// It should if it beats alpha. It should also if it ties with the best so far and its score is
    /// a proven lower bound while that one's is not: a node may claim the proof only if its line
    /// begins with the move that has it. That takes another search, for the line, and `value` loses
    /// the proof if this does not show it again.
    #[inline(always)]
    fn leads_line(
        &mut self,
        parent: &Node<G::State>,
        state: &G::State,
        window: Window,
        value: &mut Value,
        (best, line): (Value, &[G::Move]),
    ) -> Result<bool, Halt> {
        if line.is_empty() || !value.is_safer_tie_with(best) {
            return Ok(value.score > window.alpha);
        }
        let window = Window { alpha: value.score.negated().successor().negated(), ..window };
        let again = self.move_value::<true>(parent, state, window)?;
        let is_confirmed = again.score == value.score && again.is_proven_lower();
        if !is_confirmed {
            *value = Value::at_most(value.score, value.is_proven_upper());
        }
        Ok(is_confirmed)
    }
}

/// What [`Searcher::leave_and_store`] needs to know of the way in.
struct Visit {
    signature: u64,
    expanded_before: u64,
    repeated_outside: u32,
}

/// The steps that deal with the table and the search path.
impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    fn probe(&self, node: &Node<G::State>) -> (u64, Entry) {
        let signature = signature(node.state);
        (signature, self.table.get(signature ^ self.salt).map_or(Entry::UNKNOWN, Entry::unpack))
    }

    fn depth_to_trust(&self, node: &Node<G::State>) -> u32 {
        if self.needs_proof { u32::MAX } else { node.depth }
    }

    #[inline(always)]
    fn enter(&mut self, node: &Node<G::State>, signature: u64) -> Result<Visit, Halt> {
        self.path.enter(signature, &mut self.meter.memory)?;
        let repeated_outside = match &mut self.repetitions {
            Some(path) => path.enter(signature, node.ply, &mut self.meter.memory)?,
            None => 0,
        };
        Ok(Visit { signature, expanded_before: self.meter.expanded(), repeated_outside })
    }

    #[inline(always)]
    fn leave_and_store(
        &mut self,
        node: &Node<G::State>,
        Visit { signature, expanded_before, repeated_outside }: Visit,
        mut entry: Entry,
        (value, window): (Value, Window),
    ) {
        self.path.leave();
        let holds_anywhere = (self.repetitions.as_mut())
            .is_none_or(|path| path.leave(signature, node.ply, repeated_outside));
        entry.store(value, window, (node.depth, node.ply), holds_anywhere);
        self.table.put(
            signature ^ self.salt,
            entry.pack(),
            self.meter.expanded() - expanded_before,
        );
    }
}

/// The steps that deal with the move picker.
impl<G: Game, H: Heuristic<G::State, i32>> Searcher<'_, G, H> {
    #[inline(always)]
    fn list_moves(&mut self, node: &Node<G::State>, entry: Entry) -> Result<MoveList, Halt> {
        self.expand()?;
        let moves = self.rules.game.moves(node.state);
        let list = self.picker.open(moves, entry.table_move(), node.ply, self.meter)?;
        if list.is_empty() {
            Err(self.meter.fail(Error::NoMoves { ply: node.ply }))
        } else {
            Ok(list)
        }
    }

    /// The next move to search, and where it leads.
    #[inline(always)]
    fn next_move(
        &mut self,
        node: &Node<G::State>,
        moves: &mut MoveList,
    ) -> Result<Option<(Pick<G::Move>, G::State)>, Halt> {
        let is_deep = node.depth >= ORDERING_DEPTH;
        loop {
            if is_deep && moves.needs_ranking() {
                self.rank_moves(node, moves)?;
            }
            let Some(pick) = self.picker.next(moves) else { return Ok(None) };
            self.meter.step()?;
            if pick.static_score.is_none() {
                self.meter.count_child();
            }
            let child = self.rules.game.play(node.state, &pick.mv);
            let may_wait = self.path.is_shared() && is_deep && moves.may_postpone();
            if !(may_wait && self.path.is_in_progress(signature(&child))) {
                return Ok(Some((pick, child)));
            }
            self.picker.postpone(pick, &mut self.meter.memory)?;
        }
    }

    fn rank_moves(&mut self, node: &Node<G::State>, moves: &MoveList) -> Result<(), Halt> {
        let Rules { game, heuristic, .. } = self.rules;
        let estimate = heuristic.estimate(node.state);
        self.picker.rank(moves, |mv| {
            self.meter.generate()?;
            let child = game.play(node.state, mv);
            self.table.prefetch(signature(&child) ^ self.salt);
            let score = match game.payoff(&child) {
                Some(payoff) => Score::from_payoff(payoff, node.ply + 1),
                None => Score::from_estimate(heuristic.update(node.state, estimate, &child)),
            };
            Ok(score.seen_by(node.mover))
        })
    }
}
