//! The chess engine, driven over UCI.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use super::{run, spawn};

fn answers(input: &str) -> String {
    run("chess", &[], input).says(0, &[]).out.clone()
}

fn best_move(output: &str) -> &str {
    output.rsplit_once("bestmove ").expect(output).1.split_whitespace().next().unwrap()
}

#[test]
fn mates_are_scored_for_the_side_to_move() {
    let mating = answers("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo depth 4\n");
    assert!(mating.contains("score mate 1 ") && best_move(&mating) == "a1a8", "{mating}");
    assert!(
        answers("position fen 7k/8/6K1/8/8/8/8/R7 b - -\ngo depth 5\n").contains("score mate -1 ")
    );
    assert!(
        answers("position fen 8/8/8/8/8/1k6/7q/K7 b - -\ngo mate 2\n").contains("score mate 1 ")
    );
    let mated = answers("position startpos moves f2f3 e7e5 g2g4 d8h4\ngo depth 1\n");
    assert!(mated.contains("score mate 0") && best_move(&mated) == "0000");
}

#[test]
fn castling_is_spelt_as_the_kings_two_steps() {
    let start = "position fen r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1";
    assert_eq!(best_move(&answers(&format!("{start}\ngo depth 2 searchmoves e1c1\n"))), "e1c1");
    assert_eq!(
        best_move(&answers(&format!("{start} moves e1g1\ngo searchmoves e8c8 nodes 50\n"))),
        "e8c8"
    );
}

#[test]
fn options_and_clocks() {
    let options = "uci\nsetoption name Hash value 1\nsetoption name threads value 2\nsetoption name MultiPV value 3\n";
    let output = answers(&format!("{options}ucinewgame\nisready\ngo depth 4\n"));
    for phrase in ["uciok", "readyok", "depth 4 multipv 3 score cp"] {
        assert!(output.contains(phrase) && !output.contains("error"), "{output}");
    }
    for go in ["movetime 20", "wtime 300 btime 99999999 winc 10 movestogo 1", "wtime -5", "nodes 0"]
    {
        assert_eq!(best_move(&answers(&format!("go {go}\r\n"))).len(), 4);
    }
}

#[test]
fn a_command_may_end_in_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let lines = ["isready", "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - -", "go depth 2", ""];
        let output = answers(&lines.join(end));
        assert!(output.contains("readyok") && !output.contains("error"), "{end:?}: {output}");
        assert_eq!(best_move(&output), "a1a8", "{end:?}");
    }
}

#[test]
fn a_bad_line_is_reported_and_the_engine_goes_on() {
    let lines = [
        "frobnicate",
        "position startpos moves e2e5",
        "position startpos moves é2é4",
        "position fen 8/8/8/8/8/8/8/8 w - - 0 1",
        "position",
        "position fen 4k3/8/8/8/8/8/8/4K3 w X - 0 1",
        "position fen 4k3/8/8/8/8/8/8/4K3 w - z9 0 1",
        "setoption name Hash value lots",
        "setoption name Threads value 0",
        "setoption name Colour value 1",
        "setoption name Ponder value perhaps",
        "position startpos moves e2e4\ngo depth x nodes 5",
    ];
    let output = answers(&format!("{}\n", lines.join("\n")));
    assert_eq!(output.matches("info string error").count(), lines.len(), "{output}");
    assert!(best_move(&output).contains(['7', '8']), "Black is to move");
}

#[test]
fn stale_rights_are_dropped_and_operations_ignored() {
    for rest in [
        "KQkq - 0 1",
        "- e6 0 1",
        "- e3",
        "- - bm Rd8#;",
        "- -;",
        "- - c0 \"1 moves on\"; id \"a\";",
    ] {
        let output =
            answers(&format!("position fen 6k1/5ppp/8/8/8/8/8/3R2K1 w {rest}\ngo depth 2\n"));
        assert!(best_move(&output) == "d1d8" && !output.contains("error"), "{rest}: {output}");
    }
    for (fen, mv, is_legal) in [
        ("4k3/8/8/8/8/8/8/4K2R w KQkq -", "e1g1", true),
        ("4k3/8/8/8/8/8/8/R3K2R w Qk -", "e1g1", false),
        ("4k3/8/8/8/8/8/8/3K3R w K -", "d1h1", false),
        ("4k3/8/8/3pP3/8/8/8/4K3 w KQ d6 bm exd6;", "e5d6", true),
    ] {
        let output = answers(&format!("position fen {fen} moves {mv}\n"));
        assert_eq!(output.is_empty(), is_legal, "{fen}: {output}");
    }
}

#[test]
fn a_refused_board_gets_no_move() {
    for bad in ["fen 8/8/8/8/8/8/8/8 w - - 0 1", "startpos moves e2e5"] {
        let output = answers(&format!("position startpos\nposition {bad}\ngo depth 1\n"));
        assert_eq!(best_move(&output), "0000");
    }
}

#[test]
fn go_mate_ends_with_or_without_a_mate() {
    let none = answers("position startpos\ngo mate 1\n");
    assert!(!none.contains("score mate") && best_move(&none).len() == 4, "{none}");
    // Morphy's problem, whose quiet key leaves Black in zugzwang.
    let zugzwang = "position fen kbK5/pp6/1P6/8/8/8/8/R7 w - -\ngo mate 2\n";
    let found = answers(&format!("setoption name UCI_ShowWDL value true\n{zugzwang}"));
    assert!(found.contains("mate 2 wdl 1000 0 0") && best_move(&found) == "a1a6", "{found}");
}

#[test]
fn the_overhead_and_pondering_change_the_time_allowed() {
    for (option, clock, allowed) in [
        ("Move Overhead value 0", "1000 movestogo 1", 750),
        ("Move Overhead value 600", "1000 movestogo 1", 300),
        ("Ponder value false", "10000", 1200),
        ("Ponder value true", "10000", 1500),
    ] {
        let output =
            answers(&format!("debug on\nsetoption name {option}\ngo depth 1 wtime {clock}\n"));
        assert!(output.contains(&format!("at most {allowed} ms")), "{output}");
    }
}

struct Dialogue {
    engine: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Dialogue {
    fn new() -> Self {
        let mut engine = spawn("chess", &[]);
        let lines = BufReader::new(engine.stdout.take().unwrap()).lines();
        Self { engine, lines }
    }

    /// What the engine says to `commands` before `phrase`, which must come.
    fn until(&mut self, commands: &str, phrase: &str) -> String {
        self.until_line(commands, |line| line.contains(phrase))
    }

    /// A position that was searched before goes on from the depth it had reached, which may be more.
    fn until_depth(&mut self, commands: &str, depth: u32) -> String {
        self.until_line(commands, |line| {
            let reached = line.strip_prefix("info depth ").and_then(|rest| rest.split(' ').next());
            reached.is_some_and(|reached| reached.parse::<u32>().unwrap() >= depth)
        })
    }

    fn until_line(&mut self, commands: &str, is_awaited: impl Fn(&str) -> bool) -> String {
        writeln!(self.engine.stdin.as_ref().unwrap(), "{commands}").unwrap();
        let mut before = String::new();
        loop {
            let line = self.lines.next().expect(commands).unwrap();
            if is_awaited(&line) {
                return before;
            }
            before += &line;
        }
    }

    fn quit_in_mid_search(mut self) {
        self.until("quit", "bestmove");
        assert!(self.engine.wait().unwrap().success());
    }
}

#[test]
fn an_infinite_search_answers_only_after_stop() {
    let mut uci = Dialogue::new();
    uci.until("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo infinite", "mate 1");
    assert!(!uci.until("isready", "readyok").contains("bestmove"));
    uci.until("stop", "bestmove a1a8");
    uci.until_depth("position startpos\ngo infinite", 3);
    uci.quit_in_mid_search();
}

#[test]
fn ponderhit_goes_on_within_the_limits() {
    let output = answers("go ponder depth 9 wtime 99999999\nponderhit\n");
    assert!(output.contains("depth 9 ") && output.matches("bestmove").count() == 1, "{output}");

    // The limits count only from `ponderhit` on.
    let mut uci = Dialogue::new();
    assert!(!uci.until_depth("go ponder wtime 1 nodes 1", 7).contains("bestmove"));
    uci.until("ponderhit", "bestmove");
    uci.until("go ponder wtime 1", "info depth");
    uci.until("stop", "bestmove");
    uci.until("go ponder wtime 1", "info depth");
    uci.quit_in_mid_search();
}

#[test]
fn commands_that_wait_for_a_search_keep_no_other_unheard() {
    for waiting in ["ucinewgame", "setoption name Hash value 2", "go depth 1"] {
        let mut uci = Dialogue::new();
        uci.until_depth("go depth 99", 6);
        assert!(!uci.until(&format!("{waiting}\nisready"), "readyok").contains("bestmove"));
        uci.until("stop", "bestmove");
        uci.until_depth(&format!("go depth 99\n{waiting}"), 5);
        uci.quit_in_mid_search();
    }
}
