//! The examples, run as a user would run them.

mod bots;
mod chess;
mod files;
mod games;
mod optimise;
mod puzzle;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Run {
    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    #[track_caller]
    fn says(&self, code: i32, phrases: &[&str]) -> &Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(
            self.code == code && phrases.iter().all(|phrase| all.contains(phrase)),
            "exit {}:\n{all}",
            self.code
        );
        assert_eq!(self.err.is_empty(), code != 2, "{}", self.err);
        self
    }
}

fn spawn(name: &str, arguments: &[&str]) -> Child {
    // `cargo test` builds the examples beside the folder that holds the tests.
    let folder: PathBuf =
        std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let mut command = Command::new(folder.join(name));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().expect("the examples should be built, as `cargo test` does")
}

fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(name: &str, arguments: &[&str], input: &str) -> Run {
    let mut child = spawn(name, arguments);
    // An example that refuses its flags or its input need not read it all.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    finish(child)
}

const WITH_FLAGS: [&str; 8] =
    ["hearts", "fifteen", "tictactoe", "connect_four", "kalah", "tsp", "knapsack", "prune"];

#[test]
fn the_ones_to_copy_need_no_input() {
    run("nim", &[], "").says(0, &["Max takes 2 from heap 1", "Max took the last stone"]);
    run("maze", &[], "").says(0, &["optimal: cost 42"]);
    run("hex", &[], "").says(0, &["Max takes", " wins."]);
    run("pig", &[], "").says(0, &["hold at 20", " =0 "]);
    let cube = run("pocket_cube", &[], "");
    assert_eq!(cube.says(0, &["68040 states"]).out.matches("optimal: cost 10").count(), 2);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    for name in WITH_FLAGS.into_iter().chain(["nim", "maze", "pocket_cube", "hex"]) {
        let mut child = spawn(name, &[]);
        drop(child.stdout.take());
        finish(child).says(0, &[]);
    }
}

#[test]
fn bad_flags_are_errors() {
    for name in WITH_FLAGS {
        run(name, &["--help"], "").says(0, &["Usage"]);
        run(name, &["--no-such-flag"], "").says(2, &["--no-such-flag"]);
        for seconds in ["-1", "NaN", "inf", "1e300", "soon"].into_iter().filter(|_| name != "prune")
        {
            run(name, &["--time-limit", seconds], "").says(2, &["seconds from 0"]);
        }
    }
}

#[test]
fn prune_checks_homework() {
    run("prune", &["[[3,12,8],[2,4,6],[14,5,2]]"], "")
        .says(0, &["Value: 3", "Min ≤ 2", "Skipped leaves: 4, 6"]);
    run("prune", &["-", "--min-first"], "[[3,12],\r\n[14,[1,2]]]")
        .says(0, &["Value: 12", "0 alpha, 1 beta", "Skipped leaves: 1, 2"]);
    run("prune", &["5"], "").says(0, &["Alpha-beta: value 5;"]);
    run("prune", &["[1,\n[]]"], "").says(2, &["line 2"]);
}
