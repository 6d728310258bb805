//! What one pass of alpha-beta is asked, and the state of a thread that answers it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::value::{Value, Window};
use crate::control::{Halt, Meter, OnPoll, Recursion, StackGuard};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::move_history::{HistoryPool, MoveKey};
pub use crate::games::parts::move_picker::Node;
use crate::games::parts::move_picker::{MovePicker, Pick};
use crate::games::parts::passes::{Passes, Shared};
use crate::games::parts::ply_bytes;
use crate::games::parts::repetition::Repetitions;
use crate::games::parts::table::Table;
use crate::model::{Game, Heuristic, Score};

/// All that decides what a position scores at a given depth.
#[derive(Clone)]
pub struct Rules<G, H> {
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
    /// The expansions of the last call.
    pub last_work: u64,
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
        let (root, window) = (root.clone(), Window::FULL);
        Self { root, only: Vec::new(), depth, window, needs_proof: false, report: None }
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

    pub fn take(&self) -> Option<(Score, Vec<Move>)> {
        let mut best = self.lock();
        Some((best.score.take()?, best.line.clone()))
    }
}

/// A pass's value and, if that is inside the window, the principal variation.
pub type Found<G> = (Value, Vec<<G as Game>::Move>);

pub type AlphaBetaPasses<G, H> =
    Passes<Rules<G, H>, Pass<<G as Game>::State, <G as Game>::Move>, Found<G>, 3>;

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
pub struct Searcher<'a, G: Game, H> {
    pub rules: &'a Rules<G, H>,
    pub table: &'a Table<3>,
    pub meter: &'a mut Meter,
    pub pass: &'a Pass<G::State, G::Move>,
    pub is_selective: bool,
    /// No quiescence, no repetitions and no futility margin.
    pub is_plain: bool,
    pub repetitions: Option<Repetitions>,
    pub picker: MovePicker<G>,
    /// The principal variation, last move first, of the latest search that ended inside its window.
    pub line: Vec<G::Move>,
    pub path: SearchPath<'a>,
    /// Whether the root's first move is the best of the pass before.
    has_begun_as_expected: bool,
    on_poll: OnPoll<'a>,
    stack: StackGuard,
}

pub fn search_pass<G: Game, H: Heuristic<G::State, i32>>(
    Shared { rules, table, in_progress }: &Shared<Rules<G, H>, 3>,
    pass: &Pass<G::State, G::Move>,
    meter: &mut Meter,
    on_poll: OnPoll<'_>,
) -> Result<Found<G>, Halt> {
    let root = &pass.root;
    let repetitions =
        rules.drawn.as_ref().map(|keys| Repetitions::after(keys, &mut meter.memory)).transpose()?;
    // A search of a few nodes would not use up what it takes to clear a history.
    let picker = MovePicker::new(
        (pass.depth > 1).then(|| rules.histories.borrow(&mut meter.memory)).flatten(),
    );
    let mut searcher = Searcher {
        rules,
        table,
        meter,
        pass,
        is_selective: rules.is_selective,
        is_plain: rules.quiescence == 0
            && repetitions.is_none()
            && !(rules.is_selective && rules.futility_margin.is_some()),
        repetitions,
        picker,
        has_begun_as_expected: false,
        line: Vec::new(),
        path: SearchPath::new(in_progress),
        on_poll,
        stack: StackGuard::new(ply_bytes(&rules.game, root)),
    };
    let mover = rules.game.to_move(root);
    let root = Node { state: root, mover, ply: 0, depth: pass.depth, previous: MoveKey::NONE };
    let value = searcher.on_guarded_stack(|searcher| match pass.window.is_null() {
        true => searcher.pvs::<false>(&root, pass.window),
        false => searcher.pvs::<true>(&root, pass.window),
    });
    rules.histories.give_back(searcher.picker.history, &mut searcher.meter.memory);
    searcher.line.reverse();
    Ok((value?, searcher.line))
}

impl<G: Game, H> Searcher<'_, G, H> {
    #[inline(always)]
    pub fn is_restricted(&self, node: &Node<G::State>) -> bool {
        node.ply == 0 && !self.pass.only.is_empty()
    }

    /// Call for each move that is picked.
    #[inline(always)]
    pub fn note_pick(&mut self, node: &Node<G::State>, pick: &Pick<G::Move>) {
        if node.ply == 0
            && pick.number == 0
            && let Some(report) = &self.pass.report
        {
            self.has_begun_as_expected = report.lock().line[0] == pick.mv;
        }
    }

    /// Reports a new best move of the root, with its `line`, the last move first. It is an
    /// improvement only if the old best move has been searched before it.
    #[inline(always)]
    pub fn note_best_move(&mut self, node: &Node<G::State>, score: Score, line: &[G::Move]) {
        if node.ply == 0
            && self.has_begun_as_expected
            && let Some(report) = &self.pass.report
        {
            let mut best = report.lock();
            if best.score.is_none_or(|known| score >= known || line.last() == best.line.first()) {
                *best =
                    BestSoFar { line: line.iter().rev().cloned().collect(), score: Some(score) };
            }
        }
    }

    /// Call before listing a position's moves.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<(), Halt> {
        if self.meter.expand()? {
            self.path.mark();
            (self.on_poll)(self.meter);
        }
        Ok(())
    }
}

impl<G: Game, H> Recursion for Searcher<'_, G, H> {
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter) {
        (&mut self.stack, self.meter)
    }
}
