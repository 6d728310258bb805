//! Every engine on a problem made of closures. `.ci/run` compiles this as a user's plain
//! `cargo build` does, since such types can crash the compiler when it writes full debug info.

use spielbaum::{
    Beam, DepthFirst, Dijkstra, FnProblem, IdaStar, LeastCost, Limits, Recording, Zero, check,
};

#[test]
fn every_engine_takes_a_problem_of_closures() -> Result<(), spielbaum::Error> {
    let steps = |&n: &u32| [(n + 1, 1_u32), (n * 2, 3)].into_iter().filter(|step| step.0 <= 20);
    let (problem, none) = (FnProblem::new(steps, |&n| n == 20), Limits::none());
    let reports = [
        LeastCost::new(problem, Zero).solve(&1, &none)?,
        LeastCost::new(problem, Zero).solve_all(&1, &none)?.report().clone(),
        LeastCost::new(problem, Zero).record(&1, &none, Recording::new())?.0,
        IdaStar::new(problem, Zero).with_threads(2).solve(&1, &none)?,
        DepthFirst::new(problem, Zero).with_threads(2).solve(&1, &none)?,
        Beam::new(problem, Zero).solve(&1, &none)?,
    ];
    assert_eq!(reports.map(|report| report.lower_bound()), [10; 6]);
    assert_eq!(Dijkstra::new(problem).explore([1], &none)?.cost(&20), Some(10));
    assert!(check::heuristic(problem, Zero, &1, 100).is_ok());
    Ok(())
}
