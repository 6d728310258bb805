use proptest::prelude::*;
use spielbaum::{
    Beam, Bidirectional, DepthFirst, IdaStar, LeastCost, Limits, Problem, Report, Reversible,
    Status, Zero,
};

use super::{Call, ELSEWHERE, Owned, calls, in_step};
use crate::paths::oracle::{STATES, bellman_ford, recipes};
use crate::seeded;

const GOAL: u64 = STATES - 1;

struct Map(Vec<(u64, u64, u32)>);

impl Problem for Map {
    type State = Owned;
    type Action = (u64, u32);
    type Cost = u32;

    fn actions(&self, state: &Owned) -> impl IntoIterator<Item = (u64, u32)> {
        let here = *state.0;
        let endless = [0, 1]
            .map(|branch| ((here.wrapping_mul(0x9e37_79b9_7f4a_7c15) + branch) | ELSEWHERE, 1));
        let listed =
            self.0.iter().filter(move |edge| edge.0 == here).map(|&(_, to, cost)| (to, cost));
        listed.chain(endless.into_iter().filter(move |_| here >= ELSEWHERE))
    }

    fn apply(&self, _: &Owned, &(to, cost): &(u64, u32)) -> (Owned, u32) {
        (Owned::new(to), cost)
    }

    fn is_goal(&self, state: &Owned) -> bool {
        *state.0 == GOAL
    }
}

/// Elsewhere, what leads to a state is made up: the two searches never meet there.
impl Reversible for Map {
    fn predecessors(&self, state: &Owned) -> impl IntoIterator<Item = (Owned, u32)> {
        let here = *state.0;
        let listed =
            self.0.iter().filter(move |edge| edge.1 == here).map(|&(from, _, cost)| (from, cost));
        listed
            .chain(self.actions(state).into_iter().filter(move |_| here >= ELSEWHERE))
            .map(|(from, cost)| (Owned::new(from), cost))
    }
}

type Found = Report<Owned, (u64, u32), u32>;

fn drive<E>(
    map: &Map,
    calls: &[Call],
    new: impl Fn() -> E,
    solve: impl Fn(&mut E, u64, &Limits) -> Found,
    set: impl Fn(&mut E),
) {
    let truth = bellman_ford(STATES, &map.0, &[GOAL]);
    let mut reused = new();
    for &call in calls {
        let start = match call {
            Call::Short { start, .. } | Call::Whole { start } | Call::Cancelled { start } => start,
            Call::Elsewhere | Call::NearElsewhere { .. } => ELSEWHERE,
            Call::Setter => {
                set(&mut reused);
                continue;
            }
        };
        let found = in_step(|| solve(&mut reused, start, &call.limits()));
        let fresh = solve(&mut new(), start, &call.limits());
        let summary = |found: &Found| {
            (
                found.status(),
                found.lower_bound(),
                found.solution().map(|solution| solution.cost()),
                found.stats().expanded(),
            )
        };
        assert_eq!(summary(&found), summary(&fresh), "{call:?}");
        if let Call::Whole { start } = call {
            let optimum = truth[start as usize];
            assert_eq!(found.solution().map(|solution| solution.cost()), optimum);
            assert_eq!(
                found.status(),
                if optimum.is_some() { Status::Optimal } else { Status::Unsolvable }
            );
        }
    }
}

macro_rules! properties {
    ($($name:ident: $new:expr;)*) => {proptest! {
        #![proptest_config(seeded(60))]

        $(#[test]
        fn $name(recipe in recipes(), calls in calls(STATES)) {
            let map = Map(recipe.edges);
            drive(&map, &calls, || $new(&map), |engine, start, limits| engine.solve(&Owned::new(start), limits).unwrap(), |engine| *engine.heuristic_mut() = Zero);
        })*
    }};
}

properties! {
    least_cost: |map| LeastCost::new(map, Zero);
    ida_star: |map| IdaStar::new(map, Zero).with_table_size(1 << 20);
    depth_first: |map| DepthFirst::new(map, Zero).with_table_size(1 << 20);
    beam: |map| Beam::new(map, Zero);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn bidirectional(recipe in recipes(), calls in calls(STATES)) {
        let map = Map(recipe.edges);
        let solve = |engine: &mut Bidirectional<&Map>, start, limits: &Limits| {
            let goal = if start == ELSEWHERE { ELSEWHERE + 2 } else { GOAL };
            engine.solve(&Owned::new(start), &Owned::new(goal), limits).unwrap()
        };
        drive(&map, &calls, || Bidirectional::new(&map), solve, |_| {});
    }
}
