use serde_json::json;

use super::run;
use crate::scratch;

const THREE: &str = "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12";
const KORF_1: &str = "14 13 15 7/11 12 9 5/6 0 2 1/4 8 10 3";

#[test]
fn the_tour_shows_the_method_and_a_random_board() {
    run("fifteen", &[], "").says(
        0,
        &["depth 0 + 3 misplaced = 3", "depth 1 + 4 misplaced = 5", "Optimal:", "your own board"],
    );
}

#[test]
fn every_engine_and_heuristic_gives_the_moves() {
    for (engine, heuristic) in [
        ("least-cost", "misplaced"),
        ("ida-star", "manhattan"),
        ("least-cost", "linear-conflict"),
        ("ida-star", "pdb"),
    ] {
        let line =
            run("fifteen", &[THREE, "--engine", engine, "--heuristic", heuristic, "--json"], "")
                .says(0, &[])
                .json()
                .remove(0);
        let fields =
            ["status", "length", "tiles", "blank_moves", "lower_bound", "expanded", "generated"]
                .map(|key| &line[key]);
        assert_eq!(json!(fields), json!(["optimal", 3, [7, 11, 12], "DRD", 3, 3, 9]));
        assert!(line["seconds"].is_f64());
    }
    run("fifteen", &["2 8 3/1 6 4/7 0 5", "--goal", "snail", "--steps"], "")
        .says(0, &["Goal: 1 2 3/8 0 4/7 6 5", "5 moves", "Move 5: tile 8"]);
    run("fifteen", &["4", "5", "0/1", "2", "3", "--steps"], "").says(0, &["21 moves"]);
    run("fifteen", &["--random", "--seed", "1", "--goal", "1 2/3 0"], "").says(0, &["Optimal"]);
}

#[test]
fn what_was_proved_is_told() {
    let hard = |more: &[&str]| {
        run(
            "fifteen",
            &[&[KORF_1, "--goal", "blank-first", "--heuristic", "manhattan"], more].concat(),
            "",
        )
    };
    run("fifteen", &[KORF_1], "").says(1, &["Unsolvable, by parity", "--goal blank-first"]);
    run("fifteen", &[KORF_1, "--goal", "blank-first", "--threads", "2"], "")
        .says(0, &["Optimal: 57 moves"]);
    hard(&["--time-limit", "0"]).says(1, &["at least 41 moves"]);
    hard(&["--engine", "least-cost", "--memory-limit", "1"]).says(1, &["out of memory"]);
    let line = hard(&["--weight", "2", "--json"]).says(0, &["within-gap"]).json().remove(0);
    assert!(
        (57..=114).contains(&line["length"].as_u64().unwrap())
            && line["lower_bound"].as_u64() <= Some(57)
    );
}

#[test]
#[cfg(unix)]
fn ctrl_c_and_sigterm_tell_the_bound() {
    stop_with("INT");
    stop_with("TERM");
}

#[cfg(unix)]
fn stop_with(signal: &str) {
    use std::io::{BufRead, BufReader, Read, Write};
    let mut child = super::spawn(
        "fifteen",
        &["--file", "-", "--goal", "blank-first", "--heuristic", "misplaced", "--json"],
    );
    write!(child.stdin.take().unwrap(), "0123\n{KORF_1}").unwrap();
    // Once the first board is answered, the handler is in place.
    let mut out = BufReader::new(child.stdout.take().unwrap());
    let mut text = String::new();
    out.read_line(&mut text).unwrap();
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    out.read_to_string(&mut text).unwrap();
    assert!(
        child.wait().unwrap().code() == Some(1) && text.contains(r#""status":"stopped""#),
        "{text}"
    );
}

#[test]
fn a_bad_board_in_a_file_costs_no_other() {
    let result = run("fifteen", &["--file", "-", "--json"], "123456708\n123456788\n213456780\n");
    let statuses: Vec<_> = result
        .says(2, &["line 2: tile 8 appears twice"])
        .json()
        .iter()
        .map(|line| line["status"].clone())
        .collect();
    assert_eq!(statuses, ["optimal", "unsolvable"]);
    run("fifteen", &["--file", "no such file"], "").says(2, &["cannot read no such file"]);
    run("fifteen", &["--file", "-"], &"1 ".repeat(9 << 20)).says(2, &["limit of 16 MiB"]);
    run("fifteen", &["1230", "--goal", "123456780"], "").says(2, &["is 2x2, but the goal is 3x3"]);
}

#[test]
fn tables_and_trees_go_to_files() {
    let folder = scratch("fifteen_files");
    let [tables, picture] =
        ["tables", "tree.svg"].map(|name| folder.join(name).to_str().unwrap().to_owned());
    for _ in ["built", "loaded"] {
        run("fifteen", &["867254301", "--tables", &tables, "--tree", &picture], "")
            .says(0, &["31 moves"]);
    }
    assert!(std::fs::read_to_string(picture).unwrap().contains("expanded #1"));
    run("fifteen", &["867254301", "--tables", &tables, "--goal", "blank-first"], "")
        .says(2, &["the tables are for", "left as it is"]);
    run("fifteen", &[THREE, "--heuristic", "misplaced", "--tree", "-"], "")
        .says(0, &["0 + 3 = 3  expanded #1"]);
    run("fifteen", &[THREE, "--tree", "tree.png"], "").says(2, &[".svg"]);
}
