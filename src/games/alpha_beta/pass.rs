//! What one pass of alpha-beta is asked, and running it on one thread or on several.

use super::repetition::Repetitions;
use super::search::Searcher;
use super::value::{Value, Window};
use crate::control::{Halt, Meter, work_together};
use crate::games::crew::Busy;
use crate::games::table::Table;
use crate::{Game, Heuristic};

/// All that decides what a position scores at a given depth.
#[derive(Clone)]
pub(super) struct Rules<G, H> {
    pub(super) game: G,
    pub(super) heuristic: H,
    pub(super) quiescence: u32,
    pub(super) repetitions: Option<Repetitions>,
}

pub(super) struct Pass<'a, G: Game> {
    pub(super) root: &'a G::State,
    /// The one move to search, if not all.
    pub(super) only: Option<&'a G::Move>,
    pub(super) depth: u32,
    pub(super) window: Window,
    /// Whether to take from the table only bounds that hold at every depth.
    pub(super) needs_proof: bool,
}

/// A pass's value and, if that is inside the window, the line that leads to it.
pub(super) type Found<G> = Result<(Value, Vec<<G as Game>::Move>), Halt>;
pub(super) type OnBeat<'a> = &'a mut dyn FnMut(&mut Meter<'_>);
pub(super) type Runner<G, H> =
    fn(&Rules<G, H>, &Table<3>, &Pass<'_, G>, usize, &mut Meter<'_>, OnBeat<'_>) -> Found<G>;

pub(super) fn run_alone<G: Game, H: Heuristic<G::State, i32>>(
    rules: &Rules<G, H>,
    table: &Table<3>,
    pass: &Pass<'_, G>,
    _threads: usize,
    meter: &mut Meter<'_>,
    on_beat: OnBeat<'_>,
) -> Found<G> {
    Searcher::run(rules, table, pass, None, meter, on_beat)
}

pub(super) fn run_together<G, H>(
    rules: &Rules<G, H>,
    table: &Table<3>,
    pass: &Pass<'_, G>,
    threads: usize,
    meter: &mut Meter<'_>,
    on_beat: OnBeat<'_>,
) -> Found<G>
where
    G: Game<State: Sync, Move: Send + Sync> + Sync,
    H: Heuristic<G::State, i32> + Sync,
{
    let busy = Busy::new(threads);
    work_together(
        threads,
        meter,
        |meter| Searcher::run(rules, table, pass, Some(&busy), meter, on_beat),
        |meter| Searcher::run(rules, table, pass, Some(&busy), meter, &mut |_| {}),
    )
}
