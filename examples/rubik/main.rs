//! Solves a Rubik's cube in the fewest turns. It is the template for a large puzzle of your own:
//! `cube.rs` describes it, `tabulate` makes the heuristic, and `IdaStar` does the rest.

#[path = "../common/mod.rs"]
mod common;
mod coordinates;
mod cube;
mod notation;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use coordinates::TurnTables;
use cube::{Cube, Pattern};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use spielbaum::{Dijkstra, DistanceTable, Error, IdaStar, Limits, Problem};

/// Solves a scrambled Rubik's cube in the fewest turns. A half turn counts as one.
#[derive(Parser)]
struct Options {
    /// The turns that scrambled it, such as "R U R' F2".
    #[arg(default_value = "R U2 F' L D B2 R' U F2 D' L2 B")]
    scramble: Vec<String>,

    /// The folder for the tables, which are built once and take 173 MB.
    #[arg(long, value_name = "FOLDER", default_value = "target/rubik")]
    tables: PathBuf,

    /// Stop the search after so long, with a bound. Ctrl-C does the same.
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,

    /// 0 is one on each core.
    #[arg(long, default_value = "0", value_parser = cli::parse_threads)]
    threads: usize,
}

fn main() -> ExitCode {
    cli::main(|| run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<Exit> {
    let scramble = notation::parse(&options.scramble.join(" "))?;
    say!("Scramble: {}", notation::spelt(&scramble));
    let token = cli::cancel_on_interrupt()?;
    let turn_tables = TurnTables::new();
    let cube = Cube::new(&turn_tables);
    let mut tables = Vec::new();
    for pattern in cube.patterns {
        let table =
            load_or_build(pattern, &options.tables, &Limits::none().with_cancel(token.clone()))?;
        if table.stopped().is_some() {
            say!("Stopped while building the table of the {}.", pattern.name);
            return Ok(Exit::NotSolved);
        }
        tables.push(table);
    }

    // Solving the cube solves every pattern, so it takes at least as many turns as the hardest.
    let hardest = |state: &[u32; 3]| {
        (0..3).map(|part| tables[part].get(state[part] as usize)).fold(0, u8::max)
    };
    let start = scramble.iter().fold(cube.solved(), |state, turn| cube.apply(&state, turn).0);
    let limits = cli::time_limit(options.time_limit).with_cancel(token);
    let spinner = cli::spinner();
    let report = IdaStar::new(&cube, hardest).with_threads(options.threads).solve_with(
        &start,
        &limits,
        |progress| {
            spinner.set_message(format!("at least {} turns", progress.lower_bound()));
        },
    )?;
    drop(spinner);
    match report.solution().map(|solution| solution.actions()) {
        Some([]) => say!("It is solved already."),
        Some(turns) => say!(
            "Solution: {} (length {}, {})",
            notation::spelt(turns),
            turns.len(),
            report.status()
        ),
        None => say!("Stopped: it takes at least {} turns.", report.lower_bound()),
    }
    say!("{}", report.stats());
    Ok(Exit::after(report.status()))
}

fn load_or_build(pattern: Pattern, folder: &Path, limits: &Limits) -> Fallible<DistanceTable> {
    let file = folder.join(format!("{}.table", pattern.name));
    let label = format!("rubik {}", pattern.name);
    match DistanceTable::load(&file, &label) {
        Err(Error::Io { kind: ErrorKind::NotFound, .. }) => {}
        Err(error @ Error::WrongFile { .. }) => {
            return Err(format!("{error}. Remove it, and it is built anew").into());
        }
        loaded => return Ok(loaded?),
    }
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    let bar = ProgressBar::new(pattern.len as u64)
        .with_style(ProgressStyle::with_template(
            "Building the table of the {msg} {wide_bar} {percent}%",
        )?)
        .with_message(pattern.name)
        .with_finish(ProgressFinish::AndClear);
    // Turns can be undone, so the distance from the goal is also the distance to it.
    let table = Dijkstra::new(pattern).tabulate_with(
        [pattern.solved],
        pattern.len,
        |index| index as u32,
        limits,
        |progress| {
            bar.set_position(progress.stats().expanded());
        },
    )?;
    if table.stopped().is_none() {
        table.save(&file, &label)?;
    }
    Ok(table)
}
