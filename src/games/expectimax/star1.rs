//! Expectimax with alpha-beta cuts, and Ballard's Star1 cuts at chance positions. Values are from
//! Max's side.

mod outcomes;

use self::outcomes::Outcome;
use super::entry::{Estimated, Lasting};
use super::value::{Value, Window};
use crate::control::{Error, Halt, Meter};
use crate::games::parts::chance::Interval;
use crate::games::parts::context::{Context, Lead, Recursion};
use crate::games::parts::passes::{Passes, Shared};
use crate::games::parts::table::{Table, signature};
use crate::model::{Game, Heuristic, Player};

/// With less depth below it, a position is searched sooner than looked up; with this much, it pays
/// to look for what holds at any depth too.
const TABLE_DEPTH: u32 = 2;
const LASTING_DEPTH: u32 = 3;

const PREFETCHED_CHILDREN: usize = 4;

/// Where a position stands in the search.
#[derive(Clone, Copy)]
struct Node {
    /// The plies to go.
    depth: u32,
    follows_chance: bool,
    /// That of all the chance moves that lead here. It is 0 if there is no cut-off, so that
    /// what is found serves every line.
    probability: f64,
}

impl<G: Game, H: Heuristic<G::State, f64>> Star1<'_, G, H> {
    /// The algorithm: what `state` is worth.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn expectimax(&mut self, state: &G::State, node: Node, window: Window) -> Result<Value, Halt> {
        match self.value_of_leaf(state, node, window)? {
            Some(value) => Ok(value),
            None => self.search(state, node, window),
        }
    }

    /// What `state` is worth, if the game, the window, the cut-off or the depth ends the line
    /// there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_of_leaf(
        &mut self,
        state: &G::State,
        node: Node,
        window: Window,
    ) -> Result<Option<Value>, Halt> {
        let game = self.context.game;
        if let Some(payoff) = game.payoff(state) {
            return Ok(Some(Value::certain(payoff.into())));
        }
        let range = Interval::of(game, state, self.context.meter)?;
        if range != Interval::ANY {
            if range.upper <= window.alpha || range.is_point() {
                return Ok(Some(Value::certain(range.upper)));
            } else if range.lower >= window.beta {
                return Ok(Some(Value::certain(range.lower)));
            }
        }
        let height = if node.follows_chance && node.probability < self.min_probability {
            Value::CUT_OFF
        } else if node.depth == 0 {
            self.horizon.note(game.is_chance(state));
            Value::AT_HORIZON
        } else {
            return Ok(None);
        };
        Ok(Some(Value {
            number: range.admit(self.heuristic.estimate(state), self.context.meter)?,
            height,
        }))
    }

    /// [`expectimax`](Self::expectimax) for an outcome of chance, in a game with no ranges. Most
    /// nodes are the choices that follow, so those get neither a call nor a look-up of their own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_of_outcome(&mut self, state: &G::State, node: Node) -> Result<Value, Halt> {
        let game = self.context.game;
        if let Some(value) = self.value_of_leaf(state, node, Window::FULL)? {
            return Ok(value);
        } else if game.is_chance(state)
            || Interval::of(game, state, self.context.meter)? != Interval::ANY
        {
            return self.search(state, node, Window::FULL);
        }
        self.context.expand()?;
        // With its depth known, the last ply compiles to a plain loop over estimates.
        let (mut value, _) = match node.depth {
            1 => self.choose(state, Node { depth: 1, ..node }, Window::FULL, 0)?,
            _ => self.choose(state, node, Window::FULL, 0)?,
        };
        if value.is_final() {
            value.height += 1;
            self.keep_proof(state, value, Window::FULL)?;
        }
        Ok(value)
    }

    /// The value of a position from those of its children, unless the table has it.
    #[inline(never)]
    fn search(&mut self, state: &G::State, node: Node, window: Window) -> Result<Value, Halt> {
        if self.context.is_stack_full(state, self.depth - node.depth - 1)? {
            return self.on_new_segment(|this| this.search(state, node, window));
        }
        // The choices after a chance move are many, and the chance position above them is looked
        // up.
        if node.depth < TABLE_DEPTH || (node.follows_chance && !self.context.game.is_chance(state))
        {
            let (value, _) = self.expand(state, node, window, 0)?;
            if value.is_final() {
                self.keep_proof(state, value, window)?;
            }
            return Ok(value);
        }
        let signature = self.context.signature(state)?;
        let key = Estimated::key(signature, node.depth);
        let estimated = Estimated::read(self.table, key, node.probability);
        let lasting = (node.depth >= LASTING_DEPTH).then(|| Lasting::read(self.table, signature));
        let known = lasting.and_then(|lasting| lasting.answer(window, node.depth));
        if let Some(value) = known.or_else(|| estimated.answer(window)) {
            return Ok(value);
        }

        let expanded_before = self.context.meter.expanded();
        let first = lasting.map_or(0, |lasting| lasting.best_move);
        let (value, best_move) = self.expand(state, node, window, first)?;
        let work = self.context.meter.expanded() - expanded_before;
        if !value.is_final() || lasting.is_none() {
            estimated.write(value, window, self.table, key, work);
        }
        if value.is_final() || (lasting.is_some() && best_move.is_some_and(|best| best != first)) {
            let mut lasting = Lasting::read(self.table, signature);
            lasting.best_move = best_move.unwrap_or(lasting.best_move);
            if value.is_final() {
                lasting.learn(value, window);
            }
            lasting.write(self.table, signature, work);
        }
        Ok(value)
    }

    /// A later call may need it to bring the win home.
    #[inline(never)]
    fn keep_proof(&mut self, state: &G::State, value: Value, window: Window) -> Result<(), Halt> {
        if value.number == 0.0 {
            return Ok(());
        }
        let signature = self.context.signature(state)?;
        let mut lasting = Lasting::read(self.table, signature);
        lasting.learn(value, window);
        lasting.write(self.table, signature, 1);
        Ok(())
    }

    /// The value, and the place of the best move if that is within the window or cuts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn expand(
        &mut self,
        state: &G::State,
        node: Node,
        window: Window,
        first: u32,
    ) -> Result<(Value, Option<u32>), Halt> {
        self.context.expand()?;
        let range = Interval::of(self.context.game, state, self.context.meter)?;
        let window =
            Window { alpha: window.alpha.max(range.lower), beta: window.beta.min(range.upper) };
        let (value, best_move) = match self.context.game.is_chance(state) {
            false => self.choose(state, node, window, first)?,
            true if range == Interval::ANY => (self.average(state, node)?, None),
            true => (self.average_within(state, node, window)?, None),
        };
        let height = value.height + u32::from(value.is_final());
        Ok((Value { number: range.clamp(value.number), height }, best_move))
    }

    /// The best child for the side to move. The move at the place `first` is tried first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn choose(
        &mut self,
        state: &G::State,
        node: Node,
        mut window: Window,
        first: u32,
    ) -> Result<(Value, Option<u32>), Halt> {
        let game = self.context.game;
        let is_max = game.to_move(state) == Player::Max;
        let below = Node { depth: node.depth - 1, follows_chance: false, ..node };
        let mut best = Value::certain(if is_max { f64::NEG_INFINITY } else { f64::INFINITY });
        let mut best_move = None;
        if below.depth >= TABLE_DEPTH && self.table.is_beyond_cache() {
            self.prefetch_children(state, below.depth)?;
        }
        let mut table_move =
            (first > 0).then(|| game.moves(state).into_iter().nth(first as usize)).flatten();
        let mut others = game.moves(state).into_iter();
        let mut listed = 0;
        loop {
            let (mv, place) = match table_move.take() {
                Some(mv) => (mv, first),
                None => {
                    let Some(mv) = others.next() else { break };
                    listed += 1;
                    if first > 0 && listed - 1 == first {
                        continue;
                    }
                    (mv, listed - 1)
                }
            };
            let child = self.context.play(state, &mv)?;
            let value = self.expectimax(&child, below, window)?;
            best.height = best.height.max(value.height);
            if is_max {
                best.number = if value.number > best.number { value.number } else { best.number };
                best_move = if value.number > window.alpha { Some(place) } else { best_move };
                window.alpha =
                    if value.number > window.alpha { value.number } else { window.alpha };
            } else {
                best.number = if value.number < best.number { value.number } else { best.number };
                best_move = if value.number < window.beta { Some(place) } else { best_move };
                window.beta = if value.number < window.beta { value.number } else { window.beta };
            }
            // The move that cuts is all that the bound rests on.
            if window.alpha >= window.beta {
                return Ok((value, best_move));
            }
        }
        if best.number.is_infinite() {
            return Err(self.context.meter.fail(Error::NoMoves { ply: self.depth - node.depth }));
        }
        Ok((best, best_move))
    }

    /// Starts the look-ups of the first few children, so that their waits for memory overlap.
    #[inline(never)]
    fn prefetch_children(&mut self, state: &G::State, depth: u32) -> Result<(), Halt> {
        let game = self.context.game;
        for mv in game.moves(state).into_iter().take(PREFETCHED_CHILDREN) {
            self.context.meter.step()?;
            let signature = signature(&game.play(state, &mv));
            self.table.prefetch(Estimated::key(signature, depth));
            if depth >= LASTING_DEPTH {
                self.table.prefetch(signature);
            }
        }
        Ok(())
    }
}

/// Who is to move where the depth ran out.
#[derive(Clone, Copy, Default)]
pub struct Horizon {
    pub has_chance: bool,
    pub has_choice: bool,
}

impl Horizon {
    #[inline(always)]
    pub fn note(&mut self, is_chance: bool) {
        *if is_chance { &mut self.has_chance } else { &mut self.has_choice } = true;
    }
}

#[derive(Clone)]
pub struct Config<G, H> {
    pub game: G,
    pub heuristic: H,
    pub min_probability: f64,
}

/// The search of what one root move leads to.
#[derive(Clone)]
pub struct Pass<State> {
    pub state: State,
    pub depth: u32,
    /// That of the move, if chance makes it.
    pub probability: Option<f64>,
}

pub type Star1Passes<G, H> =
    Passes<Config<G, H>, <G as Game>::State, Pass<<G as Game>::State>, (Value, Horizon), 3>;

struct Star1<'a, G: Game, H> {
    context: Context<'a, G>,
    heuristic: &'a H,
    min_probability: f64,
    table: &'a Table<3>,
    /// That of the root.
    depth: u32,
    horizon: Horizon,
    /// Those still to search, of every chance position on the path.
    outcomes: Vec<Outcome<G::State>>,
}

impl<'a, G: Game, H> Recursion<'a, G> for Star1<'a, G, H> {
    fn context(&mut self) -> &mut Context<'a, G> {
        &mut self.context
    }
}

pub fn search_pass<G: Game, H: Heuristic<G::State, f64>>(
    Shared { config, table, .. }: &Shared<Config<G, H>, 3>,
    &Pass { ref state, depth, probability }: &Pass<G::State>,
    meter: &mut Meter,
    lead: Option<Lead<'_, G::State>>,
) -> Result<(Value, Horizon), Halt> {
    let &Config { ref game, ref heuristic, min_probability } = config;
    let mut search = Star1 {
        context: Context::new(game, state, meter, lead.map(Lead::shortened)),
        heuristic,
        min_probability,
        table,
        depth: depth + 1,
        horizon: Horizon::default(),
        outcomes: Vec::new(),
    };
    let node = Node {
        depth,
        follows_chance: probability.is_some(),
        probability: if min_probability > 0.0 { probability.unwrap_or(1.0) } else { 0.0 },
    };
    let value = search.on_guarded_stack(|search| search.expectimax(state, node, Window::FULL))?;
    Ok((value, search.horizon))
}
