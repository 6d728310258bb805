//! The 0/1 knapsack, by branch-and-bound. `packing.rs` shows how to pose a maximisation.

#[path = "../common/mod.rs"]
mod common;
mod packing;
mod read;

use std::process::ExitCode;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input;
use common::optimise::{self, Engine, Job};
use packing::{Item, Knapsack};
use serde_json::json;
use spielbaum::Gain;

/// Finds the most valuable items that fit into a knapsack, with a proof.
///
/// A file has a line "count capacity", and then a line "value weight" for each item. Numbers may
/// have decimals. Items are numbered from 1.
#[derive(Parser)]
#[command(name = "knapsack", allow_negative_numbers = true)]
struct CommandLine {
    #[command(flatten)]
    search: optimise::Options,
}

fn main() -> ExitCode {
    cli::main(|| run(&CommandLine::parse().search))
}

fn run(options: &optimise::Options) -> Fallible<Exit> {
    options.join_cluster()?;
    let (knapsack, scale) = match &options.file {
        Some(path) => read::knapsack(&input::read_text(path)?)?,
        None => (built_in(), 1),
    };
    let job = Job {
        problem: &knapsack,
        heuristic: &knapsack,
        start: knapsack.start(),
        usual_engine: Engine::DepthFirst,
        known: knapsack.greedy(),
    };
    let shown = |Gain(units): Gain<i64>| match units as u64 {
        units if units.is_multiple_of(scale) => json!(units / scale),
        units => json!(units as f64 / scale as f64),
    };
    let describe = |value, bound| format!("value {}, upper bound {}", shown(value), shown(bound));
    let report = job.run(options, describe)?;

    let solution = report.solution().ok_or("the search lost the packing that it started from")?;
    let taken = knapsack.items.iter().zip(solution.actions()).filter(|&(_, &takes)| takes);
    let mut items: Vec<_> = taken.map(|(item, _)| item.number).collect();
    items.sort_unstable();
    if options.json {
        let value = shown(solution.cost());
        let bound = shown(report.lower_bound());
        let status = cli::status_word(report.status());
        let seconds = report.stats().elapsed().as_secs_f64();
        say!(
            "{}",
            json!({"status": status, "value": value, "upper_bound": bound, "items": items, "seconds": seconds})
        );
    } else {
        say!(
            "{}: {} ({})",
            report.status(),
            describe(solution.cost(), report.lower_bound()),
            report.stats()
        );
        say!("Items: {}", items.iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    }
    Ok(Exit::after(report.status()))
}

/// A hundred items whose values follow their weights closely, which is the hard kind.
fn built_in() -> Knapsack {
    let mut random = fastrand::Rng::with_seed(1);
    let item = |number| {
        let weight = random.u64(10..1000);
        Item { number, value: weight + random.u64(90..110), weight }
    };
    Knapsack::new((1..=100).map(item).collect(), 10_000)
}
