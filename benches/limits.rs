//! Measures how well limits are kept, and how time and memory grow with the job:
//!
//! `cargo bench --bench limits`
//!
//! Memory is measured in a process of its own for each case, by what Linux reports.

use std::process::Command;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use spielbaum::fifteen::Board;
use spielbaum::*;

const ENGINES: [&str; 10] = [
    "LeastCost",
    "IdaStar",
    "DepthFirst",
    "Beam",
    "Minimax",
    "AlphaBeta",
    "Solver",
    "IdaStar ×2",
    "AlphaBeta ×2",
    "Solver ×2",
];

/// A tree that serves as a problem and as a game. Its ends, if it has any, lie at `depth`.
struct Work {
    branches: u64,
    depth: u32,
    heap_bytes: usize,
    /// From this moment on, making a child takes a millisecond.
    slow_from: Option<Instant>,
}

const BUSHY: Work = Work { branches: 3, depth: 60, heap_bytes: 0, slow_from: None };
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
                vec![1; self.heap_bytes],
            ),
            1,
        )
    }

    fn is_goal(&self, _: &State) -> bool {
        false
    }

    fn heap_bytes(&self, state: &State) -> usize {
        state.2.capacity()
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

/// Why the call stopped, its statistics, and when it returned, which is before the engine is dropped.
fn run(engine: &str, work: &Work, limits: &Limits) -> (Option<StopReason>, Stats, Instant) {
    let (start, threads) = ((0, 0, Vec::new()), if engine.ends_with("×2") { 2 } else { 1 });
    let path = |report: Report<_, _, _>| {
        (
            if let Status::Stopped(why) = report.status() { Some(why) } else { None },
            *report.stats(),
            Instant::now(),
        )
    };
    let game = |decision: Decision<_>| (decision.stopped(), *decision.stats(), Instant::now());
    match engine.trim_end_matches(" ×2") {
        "LeastCost" => LeastCost::new(work, Zero).solve(&start, limits).map(path),
        "IdaStar" => IdaStar::new(work, Zero).with_threads(threads).solve(&start, limits).map(path),
        "DepthFirst" => {
            DepthFirst::new(work, Zero).with_table_size(usize::MAX).solve(&start, limits).map(path)
        }
        "Beam" => Beam::new(work, Zero).solve(&start, limits).map(path),
        "Minimax" => Minimax::new(work, Zero).search(&start, limits).map(game),
        "AlphaBeta" => {
            AlphaBeta::new(work, Zero).with_threads(threads).search(&start, limits).map(game)
        }
        _ => Solver::new(work)
            .with_threads(threads)
            .solve(&start, limits)
            .map(|found| (found.stopped(), *found.stats(), Instant::now())),
    }
    .unwrap()
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64() * 1e3)
}

fn lateness(engine: &str, work: &Work, time: Duration) -> String {
    let deadline = Instant::now() + time;
    milliseconds(run(engine, work, &Limits::none().with_time(time)).2 - deadline)
}

fn lateness_of_cancel(engine: &str) -> String {
    let (token, cancelled_at) = (CancelToken::new(), OnceLock::new());
    let returned_at = thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(200));
            cancelled_at.get_or_init(Instant::now);
            token.cancel();
        });
        run(engine, &BUSHY, &Limits::none().with_cancel(token.clone())).2
    });
    milliseconds(returned_at - *cancelled_at.wait())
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
    const LIMIT: usize = 200_000_000;
    let is_game = ["Minimax", "AlphaBeta", "Solver"].iter().any(|name| engine.starts_with(name));
    let work = match case {
        "owning" if !is_game => Work { heap_bytes: 1000, ..DEEP },
        _ if engine == "LeastCost" => BUSHY,
        _ => DEEP,
    };
    let before = resident_peak();
    let (stopped, ..) = run(
        engine,
        &work,
        &if case == "capped" { Limits::none() } else { Limits::none().with_memory(LIMIT) },
    );
    assert_eq!(stopped, Some(StopReason::Memory));
    print!(
        "{}",
        if case == "capped" {
            "stops".to_owned()
        } else {
            format!("{:.0}%", (resident_peak() - before) / LIMIT as f64 * 100.0)
        }
    );
}

fn memory_case(engine: &str, case: &str) -> String {
    let script = format!(
        "{}exec \"$0\" --case \"$1\" {case}",
        if case == "capped" { "ulimit -v 500000; " } else { "" }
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
fn growth(engine: &str, job: impl Fn(u32) -> (Work, Limits)) -> String {
    let [small, large] = [100_000, 1_000_000].map(|size| {
        let (work, limits) = job(size);
        (0..3).map(|_| run(engine, &work, &limits).1).min_by_key(Stats::elapsed).unwrap()
    });
    let memory = large.peak_memory() as f64 / small.peak_memory() as f64;
    format!("{:.0}× / {memory:.0}×", large.elapsed().div_duration_f64(small.elapsed()))
}

fn main() {
    if let [_, flag, engine, case] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--case"
    {
        return print_memory_case(engine, case);
    }
    println!(
        "| Engine | ms late: 100 ms | turning slow | 4 s | 100 ms on one path | cancel | Peak of 200 MB | owning states | 500 MB of addresses |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for engine in ENGINES {
        let (short, long) = (Duration::from_millis(100), Duration::from_secs(4));
        let cells = [
            lateness(engine, &BUSHY, short),
            lateness(engine, &Work { slow_from: Some(Instant::now() + short / 2), ..BUSHY }, short),
            lateness(engine, &BUSHY, long),
            lateness(engine, &DEEP, short),
            lateness_of_cancel(engine),
            memory_case(engine, "plain"),
            memory_case(engine, "owning"),
            memory_case(engine, "capped"),
        ];
        println!("| `{engine}` | {} |", cells.join(" | "));
    }

    println!("\n| Time / memory at 10× the | nodes | path length | branching |\n|---|---|---|---|");
    for engine in &ENGINES[..7] {
        let cells = [
            growth(engine, |size| (BUSHY, Limits::none().with_nodes(size.into()))),
            growth(engine, |depth| (Work { depth: depth / 4, ..DEEP }, Limits::none())),
            growth(engine, |size| {
                (Work { branches: size.into(), depth: 1, ..BUSHY }, Limits::none())
            }),
        ];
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
