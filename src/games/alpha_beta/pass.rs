//! What one pass of alpha-beta is asked, and the state of a thread that answers it.

use super::value::{Value, Window};
use crate::control::{Halt, Meter, OnPoll, Recursion, StackGuard};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::move_picker::MovePicker;
use crate::games::parts::passes::{Passes, Shared};
use crate::games::parts::ply_bytes;
use crate::games::parts::repetition::Repetitions;
use crate::games::parts::table::Table;
use crate::model::{Game, Heuristic, Player};

/// All that decides what a position scores at a given depth.
#[derive(Clone)]
pub struct Rules<G, H> {
    pub game: G,
    pub heuristic: H,
    pub quiescence: u32,
    pub repetitions: Option<Repetitions>,
}

#[derive(Clone)]
pub struct Pass<State, Move> {
    pub root: State,
    /// The one root move to search, if not all.
    pub only: Option<Move>,
    pub depth: u32,
    pub window: Window,
    /// Whether to take from the table only bounds that hold at every depth.
    pub needs_proof: bool,
}

/// A pass's value and, if that is inside the window, the principal variation.
pub type Found<G> = (Value, Vec<<G as Game>::Move>);

pub type AlphaBetaPasses<G, H> =
    Passes<Rules<G, H>, Pass<<G as Game>::State, <G as Game>::Move>, Found<G>, 3>;

/// A position that is not over.
pub struct Node<'a, State> {
    pub state: &'a State,
    pub mover: Player,
    pub ply: u32,
    /// The plies left to the horizon.
    pub depth: u32,
}

/// One pass on one thread.
pub struct Searcher<'a, G: Game, H> {
    pub rules: &'a Rules<G, H>,
    pub table: &'a Table<3>,
    pub meter: &'a mut Meter,
    pub needs_proof: bool,
    /// No quiescence and no repetitions.
    pub is_plain: bool,
    /// Mixed into table keys.
    pub salt: u64,
    pub repetitions: Option<Repetitions>,
    pub picker: MovePicker<G::Move>,
    /// The principal variation, last move first, of the latest search that ended inside its window.
    pub line: Vec<G::Move>,
    pub path: SearchPath<'a>,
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
    let mut searcher = Searcher {
        rules,
        table,
        meter,
        needs_proof: pass.needs_proof,
        is_plain: rules.quiescence == 0 && rules.repetitions.is_none(),
        salt: rules.repetitions.as_ref().map_or(0, Repetitions::salt),
        repetitions: rules.repetitions.clone(),
        picker: MovePicker::new(),
        line: Vec::new(),
        path: SearchPath::new(in_progress),
        on_poll,
        stack: StackGuard::new(ply_bytes(&rules.game, root)),
    };
    let root = Node { state: root, mover: rules.game.to_move(root), ply: 0, depth: pass.depth };
    let value = searcher.on_guarded_stack(|searcher| match &pass.only {
        None if pass.window.is_null() => searcher.pvs::<false>(&root, pass.window),
        None => searcher.pvs::<true>(&root, pass.window),
        Some(mv) => searcher.search_root_move(&root, mv, pass.window),
    });
    searcher.line.reverse();
    Ok((value?, searcher.line))
}

impl<G: Game, H> Searcher<'_, G, H> {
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
