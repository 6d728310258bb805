//! What one pass of alpha-beta is asked, and the state of a thread that answers it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::move_history::HistoryPool;
use super::move_picker::{MoveIndex, MovePicker, Node};
use super::repetition::Repetitions;
use super::value::{Value, Window};
use crate::control::{Halt, Meter};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::context::{Context, Lead, Recursion};
use crate::games::parts::move_key::MoveKey;
use crate::games::parts::passes::{Passes, Shared};
use crate::games::parts::table::Table;
use crate::model::{Game, Heuristic, Score};

/// All that decides what a position scores at a given depth.
#[derive(Clone)]
pub struct Config<G, H> {
    pub game: G,
    pub heuristic: H,
    pub quiescence: u32,
    pub is_selective: bool,
    pub futility_margin: Option<i32>,
    /// With draws by repetition: the keys of the positions that are draws on every path, which the
    /// root is one of.
    pub drawn: Option<Vec<u64>>,
    /// Changes whenever `drawn` does. What was stored in another epoch is no proof.
    pub epoch: u16,
    pub histories: HistoryPool,
}

#[derive(Clone)]
pub struct Pass<State, Move> {
    pub root: State,
    /// The root moves to search, in this order. If it is empty, all are.
    pub only: Vec<Move>,
    pub depth: u32,
    pub window: Window,
    /// Whether to take from the table only bounds that hold at every depth.
    pub needs_proof: bool,
    pub report: Option<RootReport<Move>>,
}

impl<State: Clone, Move> Pass<State, Move> {
    pub fn new(root: &State, depth: u32) -> Self {
        Self {
            root: root.clone(),
            only: Vec::new(),
            depth,
            window: Window::FULL,
            needs_proof: false,
            report: None,
        }
    }
}

/// Where a pass leaves each new best root move, in case it is stopped.
#[derive(Clone)]
pub struct RootReport<Move>(Arc<Mutex<BestSoFar<Move>>>);

struct BestSoFar<Move> {
    line: Vec<Move>,
    /// For the side to move. `None` while the line is that of the pass before.
    score: Option<Score>,
}

impl<Move: Clone + Eq> RootReport<Move> {
    pub fn expecting(best: &Move) -> Self {
        Self(Arc::new(Mutex::new(BestSoFar { line: vec![best.clone()], score: None })))
    }

    fn lock(&self) -> MutexGuard<'_, BestSoFar<Move>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    pub fn best_move<G: Game<Move = Move>>(&self, game: &G, root: &G::State) -> Option<MoveIndex> {
        let best = self.lock().line[0].clone();
        let index = game.moves(root).into_iter().position(|mv| mv == best)?;
        Some(MoveIndex { index: index as u32, is_noisy: false })
    }

    /// `line` has its last move first.
    #[cold]
    pub fn improve(&self, score: Score, line: &[Move]) {
        let mut best = self.lock();
        if best.score.is_none_or(|known| score >= known || line.last() == best.line.first()) {
            *best = BestSoFar { line: line.iter().rev().cloned().collect(), score: Some(score) };
        }
    }

    pub fn take(&self) -> Option<(Score, Vec<Move>)> {
        let mut best = self.lock();
        Some((best.score.take()?, best.line.clone()))
    }
}

/// A pass's value and, if that is inside the window, the principal variation.
pub type Found<G> = (Value, Vec<<G as Game>::Move>);

pub type AlphaBetaPasses<G, H> = Passes<
    Config<G, H>,
    <G as Game>::State,
    Pass<<G as Game>::State, <G as Game>::Move>,
    Found<G>,
    3,
>;

/// Where a move leads.
pub struct Child<'a, State> {
    pub state: &'a State,
    pub key: MoveKey,
    /// The plies by which its search is to fall short.
    pub reduction: u32,
}

impl<State> Clone for Child<'_, State> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State> Copy for Child<'_, State> {}

/// One pass on one thread.
pub struct Pvs<'a, G: Game, H> {
    pub context: Context<'a, G>,
    pub config: &'a Config<G, H>,
    pub table: &'a Table<3>,
    pub pass: &'a Pass<G::State, G::Move>,
    pub is_selective: bool,
    /// No quiescence, no repetitions and no futility margin.
    pub is_plain: bool,
    pub repetitions: Option<Repetitions>,
    pub picker: MovePicker<G>,
    /// The principal variation, last move first, of the latest search that ended inside its window.
    pub line: Vec<G::Move>,
    pub path: SearchPath<'a>,
}

pub fn search_pass<G: Game, H: Heuristic<G::State, i32>>(
    Shared { config, table, in_progress }: &Shared<Config<G, H>, 3>,
    pass: &Pass<G::State, G::Move>,
    meter: &mut Meter,
    lead: Option<Lead<'_, G::State>>,
) -> Result<Found<G>, Halt> {
    let root = &pass.root;
    let repetitions = config
        .drawn
        .as_ref()
        .map(|keys| Repetitions::after(keys, &mut meter.memory))
        .transpose()?;
    // A search of a few nodes would not use up what it takes to clear a history.
    let history = (pass.depth > 1).then(|| config.histories.borrow(&mut meter.memory)).flatten();
    let mut search = Pvs {
        context: Context::new(&config.game, root, meter, lead.map(Lead::shortened)),
        config,
        table,
        pass,
        is_selective: config.is_selective,
        is_plain: config.quiescence == 0
            && repetitions.is_none()
            && config.futility_margin.is_none(),
        repetitions,
        picker: MovePicker::new(history),
        line: Vec::new(),
        path: SearchPath::new(in_progress),
    };
    let mover = config.game.to_move(root);
    let root = Node { state: root, mover, ply: 0, depth: pass.depth, previous: MoveKey::NONE };
    let value = search.on_guarded_stack(|search| match pass.window.is_null() {
        true => search.pvs::<false>(&root, pass.window),
        false => search.pvs::<true>(&root, pass.window),
    });
    config.histories.give_back(search.picker.history, &mut search.context.meter.memory);
    search.line.reverse();
    Ok((value?, search.line))
}

impl<'a, G: Game, H> Recursion<'a, G> for Pvs<'a, G, H> {
    fn context(&mut self) -> &mut Context<'a, G> {
        &mut self.context
    }
}
