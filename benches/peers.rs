//! `cargo bench`: the engines beside their peers, under criterion. See `README.md` here.

mod workloads;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use workloads::tiles::{BOARD_2, Usual};
use workloads::{connect_four, grid::Grid, small};

fn long_runs<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_millis(100));
    group
}

fn puzzle(criterion: &mut Criterion) {
    let fifteen = Usual::new();
    let start = fifteen.state(BOARD_2);

    let mut group = long_runs(criterion, "ida_star on Korf 2");
    group.throughput(Throughput::Elements(fifteen.ida_star(start, 1).expanded));
    group.bench_function("spielbaum", |bencher| bencher.iter(|| fifteen.ida_star(start, 1)));
    group.throughput(Throughput::Elements(fifteen.peer_idastar(start).expanded));
    group.bench_function("pathfinding", |bencher| bencher.iter(|| fifteen.peer_idastar(start)));
    group.finish();

    let mut group = long_runs(criterion, "least_cost on Korf 2");
    group.bench_function("spielbaum", |bencher| bencher.iter(|| fifteen.least_cost(start)));
    group.bench_function("pathfinding", |bencher| bencher.iter(|| fifteen.peer_astar(start)));
}

fn grids(criterion: &mut Criterion) {
    let grid = Grid::new();
    let mut group = long_runs(criterion, "least_cost on a grid");
    group.bench_function("u32/spielbaum", |bencher| bencher.iter(|| grid.least_cost_whole()));
    group.bench_function("u32/pathfinding", |bencher| bencher.iter(|| grid.peer_whole()));
    group.bench_function("f64/spielbaum", |bencher| bencher.iter(|| grid.least_cost_float()));
    group.bench_function("f64/pathfinding", |bencher| bencher.iter(|| grid.peer_float()));
}

fn games(criterion: &mut Criterion) {
    // Every sixth opening, which has each first move and each reply.
    let openings = || connect_four::openings().into_iter().step_by(6);
    let mut group = long_runs(criterion, "alpha_beta to depth 14");
    group.bench_function("spielbaum", |bencher| {
        bencher.iter(|| {
            openings().map(|board| connect_four::alpha_beta(board, 14)).collect::<Vec<_>>()
        });
    });
    group.bench_function("minimax", |bencher| {
        let options = connect_four::tuned_peer_options();
        bencher.iter(|| {
            openings().map(|board| connect_four::peer(board, 14, options)).collect::<Vec<_>>()
        });
    });
}

fn small_searches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ten nodes");
    group.bench_function("least_cost/spielbaum", |bencher| bencher.iter(small::least_cost));
    group.bench_function("least_cost/pathfinding", |bencher| bencher.iter(small::peer_astar));
    group.bench_function("ida_star/spielbaum", |bencher| bencher.iter(small::ida_star));
    group.bench_function("ida_star/pathfinding", |bencher| bencher.iter(small::peer_idastar));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for benchmarks in [puzzle, grids, games, small_searches] {
        benchmarks(&mut criterion);
    }
    criterion.final_summary();
}
