use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use proptest::prelude::*;
use spielbaum::{
    AlphaBeta, Decision, Expectation, Expectimax, Game, Limits, Mcts, Minimax, Player, Solver, Zero,
};

use super::{Call, ELSEWHERE, Owned, calls, in_step};
use crate::games::Spot;
use crate::games::oracle::{FOR_EVER, Links, Oracle, games};
use crate::paths::scramble;
use crate::seeded;

/// The listed positions; elsewhere, a tree of 30 plies with pay-offs a hundred times as large. A
/// position there holds its ply in its lowest byte.
struct Board(Vec<Spot>);

impl Board {
    fn spot(&self, state: &Owned) -> Option<&Spot> {
        (*state.0 < ELSEWHERE).then(|| &self.0[*state.0 as usize])
    }
}

impl Game for Board {
    type State = Owned;
    type Move = Owned;

    fn to_move(&self, state: &Owned) -> Player {
        self.spot(state)
            .map_or([Player::Max, Player::Min][*state.0 as usize % 2], |spot| spot.to_move)
    }

    fn moves(&self, state: &Owned) -> impl IntoIterator<Item = Owned> {
        let branches = || {
            [1, 2, 3]
                .map(|branch| {
                    scramble(*state.0 ^ branch << 8) << 8 | ELSEWHERE | ((*state.0 & 0xff) + 1)
                })
                .to_vec()
        };
        self.spot(state)
            .map_or_else(branches, |spot| spot.moves.clone())
            .into_iter()
            .map(Owned::new)
    }

    fn play(&self, _: &Owned, next: &Owned) -> Owned {
        Owned::new(*next.0)
    }

    fn payoff(&self, state: &Owned) -> Option<i32> {
        self.spot(state).map_or(
            (*state.0 & 0xff == 30).then_some((*state.0 >> 60) as i32 * 100 - 750),
            |spot| spot.payoff,
        )
    }

    fn payoff_range(&self, state: &Owned) -> RangeInclusive<i32> {
        self.spot(state).map_or(i32::MIN..=i32::MAX, |spot| spot.range.clone())
    }
}

/// What the engines' results have in common.
#[derive(Debug)]
struct Answer {
    best_move: Option<u64>,
    payoff: Option<i32>,
    expanded: u64,
}

impl From<Decision<Owned>> for Answer {
    fn from(found: Decision<Owned>) -> Self {
        let payoff = found.is_exact().then(|| found.score().value());
        Self {
            best_move: found.best_move().map(|mv| *mv.0),
            payoff,
            expanded: found.stats().expanded(),
        }
    }
}

impl From<Expectation<Owned>> for Answer {
    fn from(found: Expectation<Owned>) -> Self {
        let payoff = found.is_exact().then(|| found.value() as i32);
        Self {
            best_move: found.best_move().map(|mv| *mv.0),
            payoff,
            expanded: found.stats().expanded(),
        }
    }
}

/// `keeps_wins` says whether a win that has been proved is still played on any budget.
fn drive<E>(
    board: &Board,
    calls: &[Call],
    keeps_wins: bool,
    new: impl Fn() -> E,
    ask: impl Fn(&mut E, &Owned, &Limits) -> Answer,
    set: impl Fn(&mut E),
) {
    let mut oracle = Oracle(&board.0, HashMap::new());
    let mut truth = |state: u64| oracle.score(state, FOR_EVER).1;
    let mut reused = new();
    let mut elsewhere = ELSEWHERE;
    let mut last_won = HashSet::new();
    for &call in calls {
        let start = match call {
            Call::Short { start, .. } | Call::Whole { start } | Call::Cancelled { start } => start,
            Call::Elsewhere => ELSEWHERE,
            Call::NearElsewhere { .. } => elsewhere,
            Call::Setter => {
                set(&mut reused);
                continue;
            }
        };
        let state = Owned::new(start);
        let found = in_step(|| ask(&mut reused, &state, &call.limits()));
        let fresh = ask(&mut new(), &state, &call.limits());
        assert_eq!(found.best_move.is_some(), board.payoff(&state).is_none());
        if start >= ELSEWHERE {
            assert!(
                2 * found.expanded >= fresh.expanded,
                "the budget is used: {found:?}, {fresh:?}"
            );
            elsewhere = found.best_move.unwrap();
            last_won.clear();
            continue;
        }
        if fresh.payoff.is_some() && matches!(call, Call::Whole { .. }) {
            assert!(
                found.payoff.is_some() && found.expanded <= 4 * fresh.expanded + 50,
                "{found:?}, {fresh:?}"
            );
        }
        if let Some(payoff) = found.payoff {
            assert_eq!(
                (payoff, found.best_move.map_or(payoff, &mut truth)),
                (truth(start), truth(start))
            );
        }
        let sign = if board.to_move(&state) == Player::Max { 1 } else { -1 };
        if keeps_wins && last_won.contains(&start) {
            assert!(
                found.best_move.is_none_or(|next| sign * truth(next) > 0),
                "a proved win is given up"
            );
        }
        last_won.retain(|&won| won == start);
        last_won.extend(found.payoff.filter(|payoff| sign * payoff > 0).map(|_| start));
    }
}

fn boards() -> impl Strategy<Value = Board> {
    games(Links::Forward, 6, 3).prop_map(Board)
}

impl std::fmt::Debug for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn minimax(board in boards(), calls in calls(4)) {
        let new = || Minimax::new(&board, Zero).with_pruning(true);
        drive(&board, &calls, false, new, |engine, state, limits| engine.search(state, limits).unwrap().into(), |_| {});
    }

    #[test]
    fn alpha_beta(board in boards(), calls in calls(4), is_selective: bool) {
        let new = || AlphaBeta::new(&board, Zero).with_selective_search(is_selective);
        drive(&board, &calls, true, new, |engine, state, limits| engine.search(state, limits).unwrap().into(), |engine| engine.set_history([]));
    }

    #[test]
    fn solver(board in boards(), calls in calls(4)) {
        let ask = |engine: &mut Solver<&Board>, state: &Owned, limits: &Limits| {
            let found = engine.solve(state, limits).unwrap();
            Answer { best_move: found.best_move().map(|mv| *mv.0), payoff: found.payoff(), expanded: found.stats().expanded() }
        };
        drive(&board, &calls, false, || Solver::new(&board), ask, |_| {});
    }

    #[test]
    fn expectimax(board in boards(), calls in calls(4)) {
        let new = || Expectimax::new(&board, Zero);
        drive(&board, &calls, true, new, |engine, state, limits| engine.search(state, limits).unwrap().into(), |engine| engine.set_depth(None));
    }

    #[test]
    fn mcts(board in boards(), calls in calls(4), has_rave: bool) {
        let new = || Mcts::new(&board).with_rave(has_rave);
        drive(&board, &calls, true, new, |engine, state, limits| engine.search(state, limits).unwrap().into(), |_| {});
    }

    #[test]
    fn puct(board in boards(), calls in calls(4), batch in 1..5_usize) {
        let new = || spielbaum::Puct::new(&board, |_: &mut [spielbaum::PuctLeaf<Owned, Owned>]| {}).with_batch_size(batch);
        drive(&board, &calls, true, new, |engine, state, limits| engine.search(state, limits).unwrap().into(), |_| {});
    }
}
