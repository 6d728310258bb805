//! The `serde` feature. The texts here were written by the first release, and must read for ever.
#![cfg(feature = "serde")]

use serde_json::{from_str, to_string};
use spielbaum::fifteen::{self, Direction};
use spielbaum::tictactoe::{self, Cell, OpenLines, TicTacToe};
use spielbaum::{
    AlphaBeta, Analysis, Decision, IdaStar, Limits, Report, Score, Solver, Status, StopReason,
};

const STATS: &str =
    r#""stats":{"expanded":1,"generated":2,"elapsed":{"secs":0,"nanos":3},"peak_memory":4}"#;

#[test]
fn the_first_releases_forms_read_and_write_back() {
    let text = format!(
        r#"{{"status":{{"Stopped":"Time"}},"solution":{{"actions":["Right"],"states":["1 2/0 3","1 2/3 0"],"cost":1}},"partial_path":null,"lower_bound":0,{STATS}}}"#
    );
    let report: Report<fifteen::Board, Direction, u32> = from_str(&text).unwrap();
    assert_eq!(
        (report.status(), to_string(&report).unwrap()),
        (Status::Stopped(StopReason::Time), text)
    );

    let text = format!(
        r#"{{"line":[9],"score":{{"value":-1,"plies":3}},"depth":3,"is_exact":true,"stopped":null,{STATS}}}"#
    );
    let decision: Decision<Cell> = from_str(&text).unwrap();
    assert_eq!(
        (decision.score().to_string(), to_string(&decision).unwrap()),
        ("Min wins by 1 in 3 plies".to_owned(), text)
    );
    assert_eq!(
        from_str::<tictactoe::Board>(r#""X...\n....\n....\n....\n4x4, 3 in a row""#)
            .unwrap()
            .shape()
            .in_a_row(),
        3
    );
}

#[test]
fn results_round_trip_even_with_an_infinite_bound() {
    let (board, none) = ("XO..X....".parse().unwrap(), Limits::none());
    let unsolvable = IdaStar::new(fifteen::Puzzle::default(), spielbaum::Zero)
        .solve(&"1230".parse().unwrap(), &none)
        .unwrap();
    let report: Report<fifteen::Board, Direction, f64> =
        from_str(&to_string(&unsolvable).unwrap()).unwrap();
    assert_eq!(report.lower_bound(), f64::INFINITY);
    let analysis = AlphaBeta::new(TicTacToe, OpenLines).analyse(&board, &none).unwrap();
    let all = (report, analysis, Solver::new(TicTacToe).solve(&board, &none).unwrap(), board);
    assert_eq!(all, from_str(&to_string(&all).unwrap()).unwrap());
}

#[test]
fn what_could_not_have_been_written_is_refused() {
    assert!(from_str::<fifteen::Board>(r#""1 1/2 0""#).unwrap_err().to_string().contains("twice"));
    assert!(
        from_str::<tictactoe::Board>(r#""XXX......""#).is_err() && from_str::<Cell>("65").is_err()
    );
    assert!(from_str::<Score>(r#"{"value":0,"plies":3}"#).is_err());
    let empty_line = r#""moves":[{"line":[],"score":{"value":0,"plies":null},"is_exact":true}]"#;
    let text = format!(r#"{{"to_move":"Max",{empty_line},"depth":1,"stopped":null,{STATS}}}"#);
    assert!(from_str::<Analysis<u8>>(&text).unwrap_err().to_string().contains("a move"));
}

#[test]
fn a_format_may_leave_none_out() {
    use spielbaum::{FnProblem, LeastCost, Limits, Report, Zero};
    let problem = FnProblem::unit_cost(|_: &u8| None, |_| false);
    let report = LeastCost::new(problem, Zero).solve(&0, &Limits::none()).unwrap();
    let mut stored = serde_json::to_value(&report).unwrap();
    stored.as_object_mut().unwrap().retain(|_, field| !field.is_null());
    assert_eq!(serde_json::from_value::<Report<u8, (u8, u32), u32>>(stored).unwrap(), report);
}

#[test]
fn an_expectation_and_a_gain_read_back() {
    use spielbaum::tictactoe::{Cell, TicTacToe};
    use spielbaum::{Expectation, Gain, Limits, Mcts};
    let found =
        Mcts::new(TicTacToe).search(&Default::default(), &Limits::none().with_nodes(9)).unwrap();
    let read: Expectation<Cell> =
        serde_json::from_str(&serde_json::to_string(&found).unwrap()).unwrap();
    assert_eq!((read, serde_json::to_string(&Gain(3)).unwrap()), (found, "3".to_owned()));
}

/// `postcard` names no fields. These bytes were written by the second release.
#[test]
fn the_second_releases_positional_forms_read() {
    let bytes = include_bytes!("files/results-v2.postcard");
    type All = (
        Analysis<Cell>,
        spielbaum::Payoffs<Cell>,
        spielbaum::Expectation<Cell>,
        Report<fifteen::Board, Direction, u32>,
        spielbaum::arena::Results,
        u8,
    );
    let all: All = postcard::from_bytes(bytes).unwrap();
    assert_eq!((all.0.moves().len(), all.1.moves().len(), all.2.stats().expanded()), (6, 6, 9));
    assert_eq!(
        (all.3.partial_path().is_some(), all.4.wins() + all.4.draws() + all.4.losses(), all.5),
        (true, 2, 77)
    );
    assert_eq!(postcard::from_bytes::<All>(&postcard::to_stdvec(&all).unwrap()).unwrap(), all);
}

#[test]
fn a_stored_analysis_keeps_its_best_move() {
    for board in ["XO..X....", "....X....", ".........", "X...O...X"] {
        for depth in 1..6 {
            let mut engine = AlphaBeta::new(TicTacToe, OpenLines).with_depth(depth);
            let analysis = engine.analyse(&board.parse().unwrap(), &Limits::none()).unwrap();
            let named: Analysis<Cell> = from_str(&to_string(&analysis).unwrap()).unwrap();
            let unnamed: Analysis<Cell> =
                postcard::from_bytes(&postcard::to_stdvec(&analysis).unwrap()).unwrap();
            assert_eq!([named.best_move(), unnamed.best_move()], [analysis.best_move(); 2]);
        }
    }
}
