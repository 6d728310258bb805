//! Counts that are pinned, so that a loss of pruning or a leak in the count of memory shows without
//! timing anything. A change that lowers them may move the pins.

use spielbaum::{Beam, DepthFirst, IdaStar, LeastCost, Limits, Status};

use super::{ENGINES, Engine, Graph, Options, TestCost, bushy, scramble};

/// Corner to corner over a square of cells, each of which costs 2 to 5 units to enter.
fn terrain<C: TestCost>(side: u64, units: fn(u64) -> C) -> Graph<C> {
    let edges = move |cell: u64| {
        let (x, y) = (cell % side, cell / side);
        let near = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        let cells = near.into_iter().filter(|&(x, y)| x.max(y) < side).map(|(x, y)| y * side + x);
        cells.map(|next| (next, units(2 + scramble(next) % 4))).collect()
    };
    let estimate = move |cell| units(2 * (2 * (side - 1) - cell % side - cell / side));
    Graph::new(side * side - 1, edges).estimated(estimate)
}

fn expansions<C: TestCost>(graph: &Graph<C>, options: &Options<C>) -> Vec<u64> {
    let engines = ENGINES.into_iter().filter(|engine| engine.threads() == 1);
    let solve = |engine: Engine| engine.solve_with(graph, options, &Limits::none(), &mut |_| {});
    engines.map(|engine| solve(engine).unwrap().stats().expanded()).collect()
}

#[test]
fn each_engine_expands_so_many_states() {
    let (whole, float) = (terrain(8, |units| units as u32), terrain(8, |units| units as f64 / 7.0));
    let none = || Options::NONE;
    // LeastCost, IdaStar, IdaStar with a table, DepthFirst, DepthFirst with a table, Beam.
    for (name, options, pinned) in [
        ("plain", none(), [45, 687, 238, 242, 72, 126]),
        ("weight", Options { weight: Some(1.3), ..none() }, [28, 124, 81, 242, 72, 126]),
        (
            "relative gap",
            Options { relative_gap: Some(0.2), ..none() },
            [45, 687, 238, 131, 45, 109],
        ),
        ("absolute gap", Options { absolute_gap: Some(3), ..none() }, [45, 687, 238, 96, 47, 75]),
        ("ceiling", Options { ceiling: Some(36), ..none() }, [18, 127, 76, 42, 19, 34]),
    ] {
        assert_eq!(expansions(&whole, &options), pinned, "{name}");
    }
    assert_eq!(expansions(&float, &Options::NONE), [46, 687, 238, 242, 72, 127], "floats");
}

#[test]
fn cheaper_ways_to_a_state_take_no_room_from_the_beam() {
    let edges = |state: u64| {
        let step = |to| (state / 20 * 20 + 20 + to, 1 + scramble(state << 8 | to) as u32 % 50);
        if state < 160 { (0..20).map(step).collect() } else { vec![(999, 0)] }
    };
    let stats = *Engine::Beam.solve(&Graph::new(999, edges), &Limits::none()).unwrap().stats();
    assert_eq!([stats.expanded(), stats.generated()], [119, 2361], "expanded, generated");
}

#[test]
fn ida_star_leaps_by_the_step_between_its_bounds() {
    let expanded = [1, 1000].map(|step: u32| {
        let corridor = Graph::new(300, move |state| vec![(state + 1, step)]);
        let engine = Engine::IdaStar { threads: 1 };
        engine.solve(&corridor, &Limits::none()).unwrap().stats().expanded()
    });
    assert_eq!(expanded, [1257, 1257], "expansions, with steps of 1 and of 1,000");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit sizes")]
fn least_cost_expands_each_state_of_a_large_map_once() {
    fn counts<C: TestCost>(units: fn(u64) -> C) -> [u64; 3] {
        let stats =
            *Engine::LeastCost.solve(&terrain(130, units), &Limits::none()).unwrap().stats();
        [stats.expanded(), stats.generated(), stats.peak_memory() as u64 / 10_000]
    }
    let found = [
        counts(|units| units as u32),
        counts(|units| units << 40),
        counts(|units| units as f64 / 7.0),
    ];
    assert!(found.iter().all(|counts| counts[0] < 130 * 130));
    // Expanded, generated and peak memory in 10 kB: with small, large and float costs.
    assert_eq!(found, [[16623, 49419, 285], [16623, 49419, 240], [16623, 49419, 241]]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit sizes")]
fn a_reused_or_cleared_engine_does_the_same_work_in_the_same_memory() {
    let (graph, limits) = (Graph { heap_bytes: 100, ..bushy() }, Limits::none().with_nodes(3000));
    macro_rules! peak_of {
        ($engine:expr) => {{
            let mut engine = $engine.with_ceiling(12);
            let [first, reused, cleared] = [false, false, true].map(|clears| {
                if clears {
                    engine.clear();
                }
                let report = engine.solve(&0, &limits).unwrap();
                assert!(matches!(report.status(), Status::Stopped(_)));
                (report.stats().generated(), report.stats().peak_memory())
            });
            assert_eq!([reused, cleared], [first; 2]);
            first.1 / 1000
        }};
    }
    let kilobytes = [
        peak_of!(LeastCost::new(&graph, &graph)),
        peak_of!(IdaStar::new(&graph, &graph)),
        peak_of!(DepthFirst::new(&graph, &graph).with_table_size(50_000)),
        peak_of!(Beam::new(&graph, &graph)),
    ];
    assert_eq!(kilobytes, [1358, 7, 58, 239], "peak kB of LeastCost, IdaStar, DepthFirst and Beam");
}

#[test]
fn a_report_prints_what_was_proved() {
    let graph = Graph::listed(2, &[(0, 2, 10_u32), (0, 1, 1), (1, 2, 1)]).estimated(|_| 1);
    let print = |graph, limits| Engine::LeastCost.solve(graph, &limits).unwrap().to_string();
    let nodes = |nodes| Limits::none().with_nodes(nodes);
    assert_eq!(print(&graph, nodes(0)), "stopped (out of nodes): lower bound 1");
    assert_eq!(print(&graph, nodes(1)), "stopped (out of nodes): cost 10, lower bound 2");
    assert_eq!(print(&graph, nodes(2)), "optimal: cost 2");
    assert_eq!(print(&Graph::listed(2, &[(0, 1, 1)]), nodes(2)), "unsolvable");
}
