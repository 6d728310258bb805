//! Where `IdaStar` leaves nodes unchecked, and where it looks them up in its table.

use spielbaum::{Error, Limits, Status};

use super::{Engine, Graph, Options, TestCost};

/// Gives the start so many dead ends that a pass finds its checks fruitless, and relaxes them.
pub fn padded<C: TestCost>(graph: Graph<C>) -> Graph<C> {
    const FIRST: u64 = 1 << 40;
    let Graph { edges, estimate, .. } = graph;
    let edges = Box::new(move |state| match state {
        0 => (FIRST..FIRST + 600).map(|end| (end, C::ZERO)).chain(edges(0)).collect(),
        FIRST.. => Vec::new(),
        _ => edges(state),
    });
    let estimate = Box::new(move |state| if state < FIRST { estimate(state) } else { C::ZERO });
    Graph { edges, estimate, ..graph }
}

const PLAIN: Engine = Engine::IdaStar { threads: 1 };
const WITH_TABLE: Engine = Engine::IdaStarWithTable { threads: 1, table: 1 << 20 };

#[test]
fn an_overflow_on_the_second_lap_of_a_cycle_is_no_error() {
    let cycle = [(0, 1, 1_u8), (1, 2, 150), (2, 3, 1), (3, 1, 1)];
    for engine in [PLAIN, WITH_TABLE] {
        let status = |edges: &[_]| {
            let report = engine.solve(&padded(Graph::listed(9, edges)), &Limits::none());
            report.map(|report| report.status())
        };
        assert_eq!(status(&cycle), Ok(Status::Unsolvable));
        let hidden = status(&[&cycle[..], &[(3, 9, 150)]].concat());
        assert!(matches!(hidden, Err(Error::CostOverflow { .. })));
    }
}

#[test]
fn a_cycle_that_costs_next_to_nothing_is_not_gone_round_up_to_the_threshold() {
    let edges = [(0, 1, 1_u32), (1, 2, 1), (2, 3, 1), (3, 1, 1), (3, 9, 1_000_000_000)];
    let graph =
        Graph::listed(9, &edges).estimated(|state| if state == 0 { 999_999_999 } else { 0 });
    let report = PLAIN.solve(&padded(graph), &Limits::none().with_nodes(10_000)).unwrap();
    assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 1_000_000_003));
}

#[test]
fn a_path_too_deep_for_one_recursion_comes_back_whole() {
    let edges = |state| vec![(state + 1, 1_u32), (state + 1_000_000, 1)];
    let graph = Graph::new(50_000, edges).estimated(|state| 50_000_u32.abs_diff(state as u32));
    let report = PLAIN.solve(&graph, &Limits::none().with_nodes(50_000)).unwrap();
    assert_eq!(report.solution().map(|solution| solution.actions().len()), Some(50_000));
    let stopped = PLAIN.solve(&graph, &Limits::none().with_nodes(30_000)).unwrap();
    assert_eq!(stopped.partial_path().map(|path| *path.end()), Some(30_000));
}

#[test]
fn a_table_makes_a_lattice_tractable_even_after_a_tree() {
    let lattice = || {
        let edges = |state| vec![(state + 1, 1_u32), (state + 100, 1)];
        Graph::new(u64::MAX, move |state| if state < 10_000 { edges(state) } else { Vec::new() })
            .estimated(|state| 40_u32.saturating_sub((state % 100 + state / 100) as u32))
    };
    let (options, limits) =
        (Options { ceiling: Some(40), ..Options::NONE }, Limits::none().with_nodes(200_000));
    let solve = |engine: Engine, graph| engine.solve_with(&graph, &options, &limits, &mut |_| {});
    assert!(matches!(solve(PLAIN, lattice()).unwrap().status(), Status::Stopped(_)));
    assert_eq!(solve(WITH_TABLE, lattice()).unwrap().stats().expanded(), 41 * 42 / 2);
    assert_eq!(solve(WITH_TABLE, padded(lattice())).unwrap().status(), Status::AboveCeiling);
}
