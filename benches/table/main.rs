//! Prints the second table in `benches/README.md`, as measured now:
//!
//! `SPIELBAUM_DATA=… cargo bench --bench table [-- ROW…]`

mod games;
mod paths;
#[path = "../workloads/mod.rs"]
mod workloads;

use std::path::Path;
use std::time::Instant;

const ROWS: [(&str, fn()); 7] = [
    ("memory", paths::memory),
    ("pdb", paths::standard_tables),
    ("pdb-large", paths::large_tables),
    ("depth", games::fixed_depth),
    ("match", games::equal_time),
    ("solver-threads", games::threads),
    ("small", paths::small_searches),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [flag, work] = &wanted[..]
        && flag == "--peak-of"
    {
        return paths::print_peak_memory_of(work);
    }
    let names = ROWS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("error: there is no row `{unknown}`; the rows are {}", names.join(", "));
        std::process::exit(2);
    }
    println!("| Work | spielbaum | Peer | Ratio |\n|---|---|---|---|");
    for (name, measure) in ROWS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            measure();
        }
    }
}

fn print_row(work: &str, ours: String, peer: String, ratio: String) {
    println!("| {work} | {ours} | {peer} | {ratio} |");
}

/// A row of the kind "so many times as fast".
fn print_speed_up(work: &str, [ours, peer]: [f64; 2], peer_name: &str) {
    print_row(
        work,
        seconds(ours),
        format!("{peer_name} {}", seconds(peer)),
        format!("{:.1}× as fast", peer / ours),
    );
}

fn seconds(time: f64) -> String {
    format!("{:.2?}", std::time::Duration::from_secs_f64(time))
}

/// The best time of each contestant over some rounds. They take turns, so that a slow spell of
/// the machine hits all alike.
fn race<const N: usize>(rounds: usize, mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            let started = Instant::now();
            contestant();
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    best
}

/// The words of each line of a file of the public data.
fn data(name: &str) -> Vec<Vec<String>> {
    let folder =
        std::env::var("SPIELBAUM_DATA").expect("SPIELBAUM_DATA should name the data folder");
    let text = std::fs::read_to_string(Path::new(&folder).join(name)).expect(name);
    text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect()
}
