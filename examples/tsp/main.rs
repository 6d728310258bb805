//! The travelling salesperson, by branch-and-bound. The problem and its bound are in `tours.rs`.

#[path = "../common/mod.rs"]
mod common;
mod penalties;
mod quick_tour;
mod tours;
mod tsplib;

use std::process::ExitCode;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input;
use common::optimise::{self, Engine, Job};
use serde_json::json;
use tours::{Distances, Route, SpanningTree, Tours};

/// Finds the shortest round trip through the cities of a symmetric TSPLIB file, with a proof.
///
/// It reads up to 64 cities, as EUC_2D, CEIL_2D, ATT, GEO or an explicit matrix. A bare
/// matrix will do too, or a count and then a line `x y` for each city, which is read as EUC_2D.
#[derive(Parser)]
#[command(name = "tsp", allow_negative_numbers = true)]
struct CommandLine {
    #[command(flatten)]
    search: optimise::Options,
}

fn main() -> ExitCode {
    cli::main(|| run(&CommandLine::parse().search))
}

fn run(options: &optimise::Options) -> Fallible<Exit> {
    options.join_cluster()?;
    let distances = match &options.file {
        Some(path) => tsplib::read(&input::read_text(path)?)?,
        None => built_in(),
    };
    if !options.json {
        say!(
            "{} cities{}",
            distances.len(),
            if options.file.is_none() { ", built in" } else { "" }
        );
    }
    let tour = quick_tour::find(&distances);
    let job = Job {
        heuristic: SpanningTree::new(&distances, quick_tour::length(&distances, &tour)),
        start: Route::START,
        problem: Tours(&distances),
        usual_engine: Engine::DepthFirst,
        known: tour.into_iter().skip(1).chain([0]).collect(),
    };
    let report =
        job.run(options, |cost, bound| format!("best tour {cost}, lower bound {bound}"))?;

    let solution = report.solution().ok_or("the search lost the tour that it started from")?;
    // Numbered from 1 as in the file, and without the return to the first city.
    let tour: Vec<_> =
        solution.states().iter().take(distances.len()).map(|route| route.city + 1).collect();
    let cost = solution.cost();
    let bound = report.lower_bound();
    let stats = report.stats();
    if options.json {
        let status = cli::status_word(report.status());
        let seconds = stats.elapsed().as_secs_f64();
        say!(
            "{}",
            json!({
                "status": status, "cost": cost, "lower_bound": bound, "tour": tour,
                "expanded": stats.expanded(), "generated": stats.generated(), "seconds": seconds,
            })
        );
    } else {
        say!("{}: cost {cost}, lower bound {bound} ({stats})", report.status());
        say!("Tour: {}", tour.iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    }
    Ok(Exit::after(report.status()))
}

/// Forty cities, scattered over a square.
fn built_in() -> Distances {
    let mut random = fastrand::Rng::with_seed(5);
    let cities: Vec<[f64; 2]> =
        (0..40).map(|_| [(); 2].map(|()| random.u16(..1000).into())).collect();
    let distance =
        |from: &[f64; 2], to: &[f64; 2]| (from[0] - to[0]).hypot(from[1] - to[1]).round() as u64;
    cities.iter().map(|from| cities.iter().map(|to| distance(from, to)).collect()).collect()
}
