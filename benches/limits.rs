//! Measures how well limits are kept, and how time and memory grow with the job:
//!
//! `cargo bench --bench limits`
//!
//! Memory and growth are measured in a process of its own for each case, so that none of them
//! inherits warm pages from another. Memory is what Linux reports.

use std::process::Command;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use spielbaum::fifteen::Board;
use spielbaum::*;

/// Those of the first seven end by themselves, and so have rows for their growth too.
const ENGINES: [&str; 18] = [
    "LeastCost",
    "IdaStar",
    "DepthFirst",
    "Beam",
    "Minimax",
    "AlphaBeta",
    "Solver",
    "Dijkstra",
    "Bidirectional",
    "Expectimax",
    "Mcts",
    "Puct",
    "MultiplayerMcts",
    "IdaStar ×2",
    "DepthFirst ×2",
    "AlphaBeta ×2",
    "Solver ×2",
    "Mcts ×2",
];

/// A tree that serves as a problem and as a game. Its ends, if it has any, lie at `depth`. It does
/// not tell the engines what its states own.
struct Work {
    branches: u64,
    depth: u32,
    owned_bytes: usize,
    /// From this moment on, making a child takes a millisecond.
    slow_from: Option<Instant>,
}

const BUSHY: Work = Work { branches: 3, depth: 60, owned_bytes: 0, slow_from: None };
const DEEP: Work = Work { branches: 1, depth: u32::MAX, ..BUSHY };

type State = (u64, u32, Vec<u8>);

impl Problem for Work {
    type State = State;
    type Action = u64;
    type Cost = u32;

    fn actions(&self, state: &State) -> impl IntoIterator<Item = u64> {
        0..if state.1 < self.depth { self.branches } else { 0 }
    }

    fn apply(&self, state: &State, branch: &u64) -> (State, u32) {
        if let Some(now) =
            self.slow_from.map(|_| Instant::now()).filter(|now| Some(*now) > self.slow_from)
        {
            while now.elapsed() < Duration::from_millis(1) {}
        }
        (
            (
                fastrand::Rng::with_seed(state.0 ^ branch).u64(..),
                state.1 + 1,
                vec![1; self.owned_bytes],
            ),
            1,
        )
    }

    fn is_goal(&self, _: &State) -> bool {
        false
    }
}

/// The tree grows backwards too, and its two halves never meet.
impl Reversible for Work {
    fn predecessors(&self, state: &State) -> impl IntoIterator<Item = (State, u32)> {
        self.actions(state).into_iter().map(|branch| self.apply(state, &branch))
    }
}

struct ForThree<'a>(&'a Work);

impl multiplayer::MultiplayerGame for ForThree<'_> {
    type State = State;
    type Move = u64;

    fn players(&self) -> usize {
        3
    }

    fn to_move(&self, state: &State) -> usize {
        state.1 as usize % 3
    }

    fn moves(&self, state: &State) -> impl IntoIterator<Item = u64> {
        self.0.actions(state)
    }

    fn play(&self, state: &State, branch: &u64) -> State {
        self.0.play(state, branch)
    }

    fn is_over(&self, state: &State) -> bool {
        state.1 == self.0.depth
    }

    fn payoff(&self, state: &State, player: usize) -> i32 {
        (state.0 >> player) as i32 & 1
    }
}

impl Game for Work {
    type State = State;
    type Move = u64;

    fn to_move(&self, state: &State) -> Player {
        if state.1.is_multiple_of(2) { Player::Max } else { Player::Min }
    }

    fn moves(&self, state: &State) -> impl IntoIterator<Item = u64> {
        self.actions(state)
    }

    fn play(&self, state: &State, branch: &u64) -> State {
        self.apply(state, branch).0
    }

    fn payoff(&self, state: &State) -> Option<i32> {
        (state.1 == self.depth).then_some((state.0 % 3) as i32 - 1)
    }
}

/// Calls one engine, from the start each time.
type Call<'a> = Box<dyn FnMut(&Limits) -> (Option<StopReason>, Stats) + 'a>;

fn engine_for<'a>(engine: &str, work: &'a Work) -> Call<'a> {
    const START: State = (0, 0, Vec::new());
    let threads = if engine.ends_with("×2") { 2 } else { 1 };
    macro_rules! calling {
        ($engine:expr, $method:ident, $stopped:expr) => {{
            let mut engine = $engine;
            Box::new(move |limits| {
                let found = engine.$method(&START, limits).unwrap();
                ($stopped(&found), *found.stats())
            })
        }};
    }
    let stopped = |report: &Report<_, _, _>| match report.status() {
        Status::Stopped(why) => Some(why),
        _ => None,
    };
    let depth_first = || DepthFirst::new(work, Zero).with_table_size(usize::MAX);
    match engine.trim_end_matches(" ×2") {
        "LeastCost" => calling!(LeastCost::new(work, Zero), solve, stopped),
        "IdaStar" => calling!(IdaStar::new(work, Zero).with_threads(threads), solve, stopped),
        "DepthFirst" => calling!(depth_first().with_threads(threads), solve, stopped),
        "Beam" => calling!(Beam::new(work, Zero), solve, stopped),
        "Minimax" => calling!(Minimax::new(work, Zero), search, Decision::stopped),
        "AlphaBeta" => {
            calling!(AlphaBeta::new(work, Zero).with_threads(threads), search, Decision::stopped)
        }
        "Dijkstra" => {
            // The distances are kept, so that freeing them is not timed.
            let mut kept = Vec::new();
            Box::new(move |limits| {
                let found = Dijkstra::new(work).explore([START], limits).unwrap();
                let end = (found.stopped(), *found.stats());
                kept.push(found);
                end
            })
        }
        "Bidirectional" => {
            let mut engine = Bidirectional::new(work);
            Box::new(move |limits| {
                let report = engine.solve(&START, &(1 << 40, 0, Vec::new()), limits).unwrap();
                (stopped(&report), *report.stats())
            })
        }
        "Expectimax" => calling!(Expectimax::new(work, Zero), search, Expectation::stopped),
        "Mcts" => calling!(Mcts::new(work).with_threads(threads), search, Expectation::stopped),
        "Puct" => calling!(
            Puct::new(work, |_: &mut [PuctLeaf<State, u64>]| {}),
            search,
            Expectation::stopped
        ),
        "MultiplayerMcts" => calling!(
            multiplayer::MultiplayerMcts::new(ForThree(work)),
            search,
            Expectation::stopped
        ),
        _ => calling!(Solver::new(work).with_threads(threads), solve, Verdict::stopped),
    }
}

fn lateness(call: &mut Call<'_>, time: Duration) -> String {
    let started = Instant::now();
    assert_eq!(call(&Limits::none().with_time(time)).0, Some(StopReason::Time));
    format!("{:.2}", (started.elapsed().as_secs_f64() - time.as_secs_f64()) * 1e3)
}

fn lateness_of_cancel(call: &mut Call<'_>) -> String {
    let (token, cancelled_at) = (CancelToken::new(), OnceLock::new());
    let returned_at = thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(100));
            cancelled_at.get_or_init(Instant::now);
            token.cancel();
        });
        call(&Limits::none().with_cancel(token.clone()));
        Instant::now()
    });
    format!("{:.2}", (returned_at - *cancelled_at.wait()).as_secs_f64() * 1e3)
}

fn resident_peak() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .split("VmHWM:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next()?.parse().ok())
        .unwrap_or(f64::NAN)
        * 1024.0
}

/// Runs in a process of its own.
fn print_memory_case(engine: &str, case: &str) {
    const LIMIT: usize = 64 << 20;
    // A full tree ends no Monte Carlo search, so those get simulations enough to fill one.
    let is_sampling = engine.contains("Mcts") || engine == "Puct";
    let work = match case {
        _ if is_sampling => {
            Work { depth: 24, owned_bytes: if case == "owning" { 1000 } else { 0 }, ..BUSHY }
        }
        "owning" => Work { owned_bytes: 1000, ..DEEP },
        _ if ["LeastCost", "Dijkstra", "Bidirectional"].contains(&engine) => BUSHY,
        _ => DEEP,
    };
    let before = resident_peak();
    let limits = if case == "capped" { Limits::none() } else { Limits::none().with_memory(LIMIT) };
    let limits = if is_sampling { limits.with_nodes(1_500_000) } else { limits };
    let (stopped, _) = engine_for(engine, &work)(&limits);
    assert_eq!(stopped, Some(if is_sampling { StopReason::Nodes } else { StopReason::Memory }));
    print!(
        "{}",
        if case == "capped" {
            "stops".to_owned()
        } else {
            format!("{:.0}%", (resident_peak() - before) / LIMIT as f64 * 100.0)
        }
    );
}

/// Runs in a process of its own.
fn print_growth_case(engine: &str, job: &str, size: u32) {
    let (work, limits) = match job {
        "nodes" => (BUSHY, Limits::none().with_nodes(size.into())),
        "path" => (Work { depth: size / 4, ..DEEP }, Limits::none()),
        _ => (Work { branches: size.into(), depth: 1, ..BUSHY }, Limits::none()),
    };
    let (_, stats) = engine_for(engine, &work)(&limits);
    print!("{} {}", stats.elapsed().as_secs_f64(), stats.peak_memory());
}

fn own_process(engine: &str, case: &str) -> String {
    let script = format!(
        "{}exec \"$0\" --case \"$1\" {case}",
        if case == "capped" { "ulimit -v 200000; " } else { "" }
    );
    let output = Command::new("sh")
        .args(["-c", &script])
        .arg(std::env::current_exe().unwrap())
        .arg(engine)
        .output()
        .unwrap();
    if output.status.success() {
        String::from_utf8_lossy(&output.stdout).into_owned()
    } else {
        format!("FAILED: {}", output.status)
    }
}

/// The time and the memory of a job ten times the size, as multiples.
fn growth(engine: &str, job: &str) -> String {
    let [small, large] = [400_000, 4_000_000].map(|size| {
        let measure = |_| -> Vec<f64> {
            let printed = own_process(engine, &format!("{job} {size}"));
            printed.split(' ').map(|number| number.parse().expect(&printed)).collect()
        };
        (0..2).map(measure).min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
    });
    format!("{:.0}× / {:.0}×", large[0] / small[0], large[1] / small[1])
}

fn print_limits(engine: &str) {
    let (short, long) = (Duration::from_millis(100), Duration::from_secs(2));
    let mut cells = vec![lateness(&mut engine_for(engine, &BUSHY), short)];
    let turning_slow = Work { slow_from: Some(Instant::now() + short / 2), ..BUSHY };
    cells.push(lateness(&mut engine_for(engine, &turning_slow), short));
    let mut reused = engine_for(engine, &BUSHY);
    cells.extend([long, Duration::from_millis(10)].map(|time| lateness(&mut reused, time)));
    drop(reused);
    cells.push(lateness(&mut engine_for(engine, &DEEP), short));
    cells.extend([BUSHY, DEEP].map(|work| lateness_of_cancel(&mut engine_for(engine, &work))));
    cells.extend(["plain", "owning", "capped"].map(|case| own_process(engine, case)));
    println!("| `{engine}` | {} |", cells.join(" | "));
}

fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag, engine, case] if flag == "--case" => return print_memory_case(engine, case),
        [flag, engine, job, size] if flag == "--case" => {
            return print_growth_case(engine, job, size.parse().unwrap());
        }
        _ => {}
    }
    print!("| Engine | ms late: 100 ms | turning slow | 2 s | 10 ms after that | on one path ");
    println!("| cancel | on one path | Peak of 64 MiB | owning states | 200 MB of addresses |");
    println!("{}|", "|---".repeat(11));
    ENGINES.into_iter().for_each(print_limits);

    println!("\n| Time / memory at 10× the | nodes | path length | branching |\n|---|---|---|---|");
    for engine in &ENGINES[..7] {
        let cells = ["nodes", "path", "branching"].map(|job| growth(engine, job));
        println!("| `{engine}` | {} |", cells.join(" | "));
    }
    let [small, large] = [30_000, 300_000].map(|count| {
        let text: String = (0..count)
            .map(|seed| format!("{:#}\n", Board::random(Board::default(), seed)))
            .collect();
        let started = Instant::now();
        assert_eq!(Board::parse_many(text).len() as u64, count);
        started.elapsed()
    });
    println!(
        "\nReading ten times the boards takes {:.0}× the time.",
        large.div_duration_f64(small)
    );
}
