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
pub(super) struct Rules<G, H> {
    pub(super) game: G,
    pub(super) heuristic: H,
    pub(super) quiescence: u32,
    pub(super) repetitions: Option<Repetitions>,
}

pub(super) struct Pass<G: Game> {
    pub(super) root: G::State,
    /// The one root move to search, if not all.
    pub(super) only: Option<G::Move>,
    pub(super) depth: u32,
    pub(super) window: Window,
    /// Whether to take from the table only bounds that hold at every depth.
    pub(super) needs_proof: bool,
}

impl<G: Game> Clone for Pass<G> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), only: self.only.clone(), ..*self }
    }
}

/// A pass's value and, if that is inside the window, the principal variation.
pub(super) type Found<G> = (Value, Vec<<G as Game>::Move>);

pub(super) type AlphaBetaPasses<G, H> = Passes<Rules<G, H>, Pass<G>, Found<G>, 3>;

/// A position that is not over.
pub(super) struct Node<'a, State> {
    pub(super) state: &'a State,
    pub(super) mover: Player,
    pub(super) ply: u32,
    /// The plies left to the horizon.
    pub(super) depth: u32,
}

/// One pass on one thread.
pub(super) struct Searcher<'a, G: Game, H> {
    pub(super) rules: &'a Rules<G, H>,
    pub(super) table: &'a Table<3>,
    pub(super) meter: &'a mut Meter,
    pub(super) needs_proof: bool,
    /// No quiescence and no repetitions.
    pub(super) is_plain: bool,
    /// Mixed into table keys.
    pub(super) salt: u64,
    pub(super) repetitions: Option<Repetitions>,
    pub(super) picker: MovePicker<G::Move>,
    /// The principal variation, last move first, of the latest search that ended inside its window.
    pub(super) line: Vec<G::Move>,
    pub(super) path: SearchPath<'a>,
    on_poll: OnPoll<'a>,
    stack: StackGuard,
}

pub(super) fn search_pass<G: Game, H: Heuristic<G::State, i32>>(
    Shared { rules, table, in_progress }: &Shared<Rules<G, H>, 3>,
    pass: &Pass<G>,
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

    let Searcher { meter, picker, mut line, path, repetitions, .. } = searcher;
    picker.free(&mut meter.memory);
    path.free(&mut meter.memory);
    repetitions.into_iter().for_each(|repetitions| repetitions.free(&mut meter.memory));
    line.reverse();
    Ok((value?, line))
}

impl<G: Game, H> Searcher<'_, G, H> {
    /// Call before listing a position's moves.
    #[inline(always)]
    pub(super) fn expand(&mut self) -> Result<(), Halt> {
        if self.meter.expand()? {
            self.poll();
        }
        Ok(())
    }

    #[cold]
    fn poll(&mut self) {
        self.path.mark();
        (self.on_poll)(self.meter);
    }
}

impl<G: Game, H> Recursion for Searcher<'_, G, H> {
    #[inline(always)]
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter) {
        (&mut self.stack, self.meter)
    }
}
