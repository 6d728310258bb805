//! The chess engine, driven over UCI.

use std::io::{BufRead, BufReader, Write};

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
fn a_bad_line_is_reported_and_the_engine_goes_on() {
    let lines = [
        "frobnicate",
        "position startpos moves e2e5",
        "position startpos moves é2é4",
        "position fen 8/8/8/8/8/8/8/8 w - - 0 1",
        "position",
        "setoption name Hash value lots",
        "setoption name Threads value 0",
        "setoption name Colour value 1",
        "go depth x nodes 5",
    ];
    let output = answers(&format!("position startpos moves e2e4\n{}\n", lines.join("\n")));
    assert_eq!(output.matches("info string error").count(), lines.len(), "{output}");
    assert!(best_move(&output).contains(['7', '8']), "Black is still to move");
}

#[test]
fn an_infinite_search_answers_only_after_stop() {
    let mut engine = spawn("chess", &[]);
    let mut input = engine.stdin.take().unwrap();
    let output = engine.stdout.take().unwrap();
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    let mut until = |command: &str, phrase: &str| {
        writeln!(input, "{command}").unwrap();
        lines.by_ref().take_while(|line| !line.contains(phrase)).collect::<String>()
    };
    until("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo infinite", "mate 1");
    assert!(!until("isready", "readyok").contains("bestmove"));
    until("stop", "bestmove a1a8");
    until("position startpos\ngo infinite", "depth 3");
    assert!(until("quit", "nothing").contains("bestmove") && engine.wait().unwrap().success());
}
