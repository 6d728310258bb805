//! One pass of alpha-beta to a fixed depth. Scores here are from the side to move ("negamax").

mod horizon;

use super::entry::Entry;
use super::ordering::{Candidate, Candidates};
use super::pass::{Found, OnBeat, Pass, Rules};
use super::repetition::Repetitions;
use super::value::{Value, Window};
use crate::control::{Halt, Meter};
use crate::games::conceivable_scores;
use crate::games::crew::{Busy, Trail};
use crate::games::stack::{Recursion, Stack};
use crate::games::table::{Table, signature};
use crate::{Error, Game, Heuristic, Player, Score};

/// Nearer the horizon, ranking the moves costs more than their order saves.
const RANKING_DEPTH: u32 = 3;

/// A position that is not over.
struct Position<'a, State> {
    state: &'a State,
    mover: Player,
    ply: u32,
    /// The plies left to the horizon.
    depth: u32,
}

pub(super) struct Searcher<'a, 'limits, G: Game, H> {
    rules: &'a Rules<G, H>,
    table: &'a Table<3>,
    meter: &'a mut Meter<'limits>,
    on_beat: OnBeat<'a>,
    needs_proof: bool,
    /// No quiescence and no repetitions.
    is_plain: bool,
    salt: u64,
    repetitions: Option<Repetitions>,
    candidates: Candidates<G::Move>,
    /// The line, last move first, of the latest search that ended inside its window.
    line: Vec<G::Move>,
    trail: Trail<'a>,
    stack: Stack,
}

impl<'a, 'limits, G: Game, H: Heuristic<G::State, i32>> Searcher<'a, 'limits, G, H> {
    pub(super) fn run(
        rules: &'a Rules<G, H>,
        table: &'a Table<3>,
        pass: &Pass<'_, G>,
        busy: Option<&'a Busy>,
        meter: &'a mut Meter<'limits>,
        on_beat: OnBeat<'a>,
    ) -> Found<G> {
        let mut searcher = Self {
            rules,
            table,
            meter,
            on_beat,
            needs_proof: pass.needs_proof,
            is_plain: rules.quiescence == 0 && rules.repetitions.is_none(),
            salt: rules.repetitions.as_ref().map_or(0, Repetitions::salt),
            repetitions: rules.repetitions.clone(),
            candidates: Candidates::new(),
            line: Vec::new(),
            trail: Trail::new(busy),
            stack: Stack::for_states::<G::State>(),
        };
        let Pass { root: state, depth, window, .. } = *pass;
        let root = Position { state, mover: rules.game.to_move(state), ply: 0, depth };
        let value = searcher.with_more_stack(|searcher| match pass.only {
            None if window.is_open() => searcher.search::<true>(&root, window),
            None => searcher.search::<false>(&root, window),
            Some(mv) => searcher.search_only(&root, mv, window),
        });
        let Self { meter, candidates, mut line, trail, repetitions, .. } = searcher;
        meter.memory.release(repetitions.map_or(0, |path| path.bytes_claimed));
        meter.memory.free(candidates.stack);
        trail.free(&mut meter.memory);
        line.reverse();
        Ok((value?, line))
    }

    fn search_only(
        &mut self,
        root: &Position<'_, G::State>,
        mv: &G::Move,
        window: Window,
    ) -> Result<Value, Halt> {
        if let Some(repetitions) = &mut self.repetitions {
            repetitions.enter(signature(root.state), 0, &mut self.meter.memory)?;
        }
        self.meter.generate()?;
        let value =
            self.try_move::<true>(root, &self.rules.game.play(root.state, mv), window, false)?;
        self.line.push(mv.clone());
        Ok(value)
    }

    /// Searches a position before the horizon: from the table if that settles it, else by its moves.
    ///
    /// The window is `OPEN` only along the principal variation. Everywhere else it asks a question
    /// of yes or no, and there is no line to keep.
    #[inline(never)]
    fn search<const OPEN: bool>(
        &mut self,
        position: &Position<'_, G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        if self.stack.is_low() {
            return self.with_more_stack(|searcher| searcher.search::<OPEN>(position, window));
        }
        let Position { state, ply, depth, .. } = *position;
        let signature = signature(state);
        let mut entry = self.table.get(signature ^ self.salt).map_or(Entry::UNKNOWN, Entry::unpack);
        // The principal variation is always searched, so that the expected line is whole.
        let depth_needed = if self.needs_proof { u32::MAX } else { depth };
        if !OPEN && let Some(value) = entry.settles(window, depth_needed, ply) {
            return Ok(value);
        }

        let expanded_before = self.meter.expanded();
        self.trail.enter(signature, &mut self.meter.memory)?;
        let outside = match &mut self.repetitions {
            Some(path) => path.enter(signature, ply, &mut self.meter.memory)?,
            None => 0,
        };
        let value = self.search_moves::<OPEN>(position, window, &mut entry)?;
        let holds_anywhere =
            self.repetitions.as_mut().is_none_or(|path| path.leave(signature, ply, outside));
        self.trail.leave();

        entry.learn(value, window, (depth, ply), holds_anywhere);
        self.table.put(
            signature ^ self.salt,
            entry.pack(),
            self.meter.expanded() - expanded_before,
        );
        if self.meter.take_beat() {
            self.trail.announce();
            (self.on_beat)(self.meter);
        }
        Ok(value)
    }

    #[inline(always)]
    fn search_moves<const OPEN: bool>(
        &mut self,
        position: &Position<'_, G::State>,
        mut window: Window,
        entry: &mut Entry,
    ) -> Result<Value, Halt> {
        let Position { state, ply, depth, .. } = *position;
        self.meter.expand()?;
        let first = self.candidates.stack.len();
        let has_favourite =
            self.candidates.list(self.rules.game.moves(state), entry.hint(), ply, self.meter)?;
        let end = self.candidates.stack.len();
        if first == end {
            return Err(self.meter.fail(Error::NoMoves { ply }));
        }
        let rank_at =
            if depth >= RANKING_DEPTH { first + usize::from(has_favourite) } else { usize::MAX };

        let (mut best, mut line) = (Value::NO_MOVE, Vec::new());
        let mut next = first;
        while next < self.candidates.stack.len() {
            if next == rank_at && next + 1 < end {
                self.rank(position, next)?;
            }
            let Candidate { ref mv, index, glance } = self.candidates.stack[next];
            let mv = mv.clone();
            if glance.is_some() {
                self.meter.step()?
            } else {
                self.meter.generate()?
            }
            let child = self.rules.game.play(state, &mv);
            let is_first = next == first;
            next += 1;
            if self.is_busy(&child, depth) && !is_first && next <= end {
                self.meter
                    .memory
                    .push(&mut self.candidates.stack, Candidate { mv, index, glance })?;
                continue;
            }

            let mut value = self.try_move::<OPEN>(position, &child, window, !is_first)?;
            if value.score >= window.beta {
                best = value.cut_off();
                entry.set_hint(index as usize);
                self.candidates.note_cut(mv, ply);
                break;
            }
            let is_safer_tie = OPEN && !line.is_empty() && value.is_safer_tie_with(best);
            if is_safer_tie {
                value = self.confirm_floor(position, &child, window, value)?;
            }
            best = best.or(value);
            if OPEN && (value.score > window.alpha || (is_safer_tie && value.is_floor())) {
                window.alpha = value.score;
                entry.set_hint(index as usize);
                std::mem::swap(&mut line, &mut self.line);
                line.push(mv);
            }
        }
        self.candidates.stack.truncate(first);
        if OPEN {
            self.line = line;
        }
        Ok(best)
    }

    /// Searches again, for its line, a move that is proved to keep the score which the best so far
    /// only seems to. A position may claim that floor only if its line then begins with this move.
    #[cold]
    fn confirm_floor(
        &mut self,
        parent: &Position<'_, G::State>,
        state: &G::State,
        window: Window,
        value: Value,
    ) -> Result<Value, Halt> {
        let window = Window { alpha: value.score.negated().successor().negated(), ..window };
        let again = self.try_move::<true>(parent, state, window, false)?;
        let is_confirmed = again.score == value.score && again.is_floor();
        Ok(if is_confirmed { value } else { Value::at_most(value.score, value.is_ceiling()) })
    }

    /// The value of the move to `state`, for the side that makes it.
    ///
    /// A move that is `expected_to_fail` is first asked only whether it beats alpha, which is
    /// much cheaper to answer, and gets the whole window only if it does.
    #[inline(always)]
    fn try_move<const OPEN: bool>(
        &mut self,
        parent: &Position<'_, G::State>,
        state: &G::State,
        window: Window,
        expected_to_fail: bool,
    ) -> Result<Value, Halt> {
        let ply = parent.ply + 1;
        if OPEN {
            self.line.clear();
        }
        if let Some(value) = self.value_by_the_rules(state, ply, parent.mover, window) {
            return Ok(value);
        }
        let (mover, depth) = (self.rules.game.to_move(state), parent.depth - 1);
        let child = Position { state, mover, ply, depth };
        if !OPEN || expected_to_fail {
            let value = self.descend::<false>(parent.mover, &child, Window::above(window.alpha))?;
            if !OPEN || !window.contains(value.score) {
                return Ok(value);
            }
        }
        self.descend::<OPEN>(parent.mover, &child, window)
    }

    /// The value of `child` for `player`, who may or may not be to move there too.
    #[inline(always)]
    fn descend<const OPEN: bool>(
        &mut self,
        player: Player,
        child: &Position<'_, G::State>,
        window: Window,
    ) -> Result<Value, Halt> {
        let is_same_side = child.mover == player;
        let window = if is_same_side { window } else { window.negated() };
        let value = match child.depth {
            0 => self.quiesce(
                child,
                self.rules.heuristic.estimate(child.state),
                window,
                self.rules.quiescence,
            )?,
            1 if !OPEN && self.is_plain && !window.is_about_wins() => {
                self.glance_at_moves(child, window.beta)?
            }
            _ => self.search::<OPEN>(child, window)?,
        };
        Ok(if is_same_side { value } else { value.negated() })
    }

    /// The value of `state` for `player`, if it needs neither a search nor an estimate.
    #[inline(always)]
    fn value_by_the_rules(
        &mut self,
        state: &G::State,
        ply: u32,
        player: Player,
        window: Window,
    ) -> Option<Value> {
        if let Some(payoff) = self.rules.game.payoff(state) {
            return Some(Value::certain(Score::from_payoff(payoff, ply).seen_by(player)));
        }
        if self.repetitions.as_mut().is_some_and(|path| path.is_repeated(signature(state))) {
            return Some(Value::certain(Score::DRAW));
        }
        // Once a win is in hand, only a sooner or larger one matters, and here there may be none.
        if window.is_about_wins() {
            let (lowest, highest) = conceivable_scores(self.rules.game.payoff_range(state), ply);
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

    /// Sorts the position's moves from `first` on by a glance at where they lead.
    fn rank(&mut self, position: &Position<'_, G::State>, first: usize) -> Result<(), Halt> {
        let Rules { game, heuristic, .. } = self.rules;
        let estimate = heuristic.estimate(position.state);
        for candidate in &mut self.candidates.stack[first..] {
            self.meter.generate()?;
            let child = game.play(position.state, &candidate.mv);
            self.table.prefetch(signature(&child) ^ self.salt);
            let score = match game.payoff(&child) {
                Some(payoff) => Score::from_payoff(payoff, position.ply + 1),
                None => Score::from_estimate(heuristic.update(position.state, estimate, &child)),
            };
            candidate.glance = Some(score.seen_by(position.mover));
        }
        self.candidates.sort_from(first);
        Ok(())
    }

    #[inline(always)]
    fn is_busy(&self, child: &G::State, depth: u32) -> bool {
        self.trail.is_shared() && depth > 2 && self.trail.is_busy(signature(child))
    }
}

impl<State> Clone for Position<'_, State> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State> Copy for Position<'_, State> {}

impl<'limits, G: Game, H> Recursion<'limits> for Searcher<'_, 'limits, G, H> {
    fn stack(&mut self) -> (&mut Stack, &mut Meter<'limits>) {
        (&mut self.stack, self.meter)
    }
}
