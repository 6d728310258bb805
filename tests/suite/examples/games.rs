#[path = "../../../examples/connect_four/rules.rs"]
#[allow(dead_code)]
mod connect_four;
#[path = "../../../examples/kalah/rules.rs"]
#[allow(dead_code)]
mod kalah;

use serde_json::json;
use spielbaum::check::{self, Playouts};
use spielbaum::{AlphaBeta, Game, Limits, Solver};

use self::connect_four::ConnectFour;
use super::run;
use crate::{data, data_path};

#[test]
fn tictactoe_plays_itself_with_no_input() {
    assert_eq!(run("tictactoe", &[], "").says(0, &["A draw."]).out.matches("(score: ").count(), 9);
    run("tictactoe", &["--size", "4x3", "--play", "none"], "").says(0, &["X wins."]);
    run("tictactoe", &["--size", "8x8", "--in-a-row", "3", "--play", "none", "--depth", "2"], "")
        .says(0, &["wins."]);
}

#[test]
fn tictactoe_takes_piped_moves_and_commands() {
    let phrases = [
        "no move of yours",
        "`five` is not",
        "no cell 10",
        "Hint: play",
        "cell 1 is taken",
        "O plays 5",
        "unfinished",
    ];
    run("tictactoe", &[], "undo\nfive\n10\nhint\r\n1\n1\nundo\n1\nquit\n").says(0, &phrases);
    run("tictactoe", &[], "o 1 2 3 4 5 6 7 8 9").says(0, &["Your move as O", "X wins."]);
}

#[test]
fn tictactoe_has_levels() {
    let game = |level, seed: u32| {
        run("tictactoe", &["--play", "none", "--level", level, "--seed", &seed.to_string()], "").out
    };
    assert!((0..10).all(|seed| game("perfect", seed).contains("A draw.")));
    assert!(
        ["easy", "medium"]
            .into_iter()
            .all(|level| (0..10).any(|seed| !game(level, seed).contains("A draw.")))
    );
    assert!(game("easy", 1) == game("easy", 1) && game("perfect", 1) != game("perfect", 2));
}

#[test]
fn tictactoe_analyses() {
    let line =
        run("tictactoe", &["--analyse", "--O-O-XX-", "--json"], "").says(0, &[]).json().remove(0);
    assert_eq!(
        json!([line["to_move"], line["best"], line["moves"][4]]),
        json!(["X", 9, {"cell": 9, "value": 1, "winner": "X", "plies": 1}])
    );
    run("tictactoe", &["--analyse", ".........", "--depth", "2", "--tree", "-"], "")
        .says(0, &[" 81\n", " 35\n", "tuned engine", "alpha cut"]);
    run("tictactoe", &["--analyse", "XXX./OO../..../....", "--in-a-row", "3"], "")
        .says(0, &["X has won"]);
    run("tictactoe", &["--analyse", "XXXOOO..."], "").says(2, &["two winners"]);
}

#[test]
fn the_rules_of_connect_four_and_kalah_pass_the_checks() {
    let start = connect_four::Position::default();
    assert_eq!(
        [7, 8, 9].map(|plies| check::perft(ConnectFour, &start, plies)),
        [823_536, 5_673_234, 39_394_572]
    );
    check::game(ConnectFour, connect_four::Position::estimate, &start, Playouts::new(1000))
        .assert_ok();
    let game = kalah::Kalah { holes: 4 };
    check::game(game, kalah::Position::lead, &game.start(6), Playouts::default()).assert_ok();
}

/// A change here is no fault, but must be meant: these counts show a loss of pruning.
#[test]
fn node_counts_are_pinned() {
    let after = |columns: &[u8]| {
        columns
            .iter()
            .fold(Default::default(), |position, column| ConnectFour.play(&position, column))
    };
    let verdict = Solver::new(ConnectFour)
        .solve(&after(&[3, 3, 3, 3, 3, 3, 2, 1, 1, 1, 1, 4]), &Limits::none())
        .unwrap();
    let decision = AlphaBeta::new(ConnectFour, connect_four::Position::estimate)
        .with_depth(14)
        .search(&after(&[3, 3]), &Limits::none());
    assert_eq!(
        [verdict.stats().generated(), decision.unwrap().stats().generated()],
        [2_518_348, 679_647]
    );
}

#[test]
fn connect_four_and_kalah_play_and_solve() {
    run(
        "connect_four",
        &["--time-limit", "0.01"],
        "8 1 1 1 1 1 1 2 2 2 2 2 2 3 3 3 3 3 3 7 7 7 7 7 7",
    )
    .says(0, &["not a column", "O wins."]);
    run("kalah", &["--holes", "4", "--seeds", "1"], "").says(0, &["South wins by 2."]);
    let result = run(
        "connect_four",
        &["--solve", "-"],
        "\u{feff}  112233 anything\r\n\r\n128\n1111111\n11223344\n1122334",
    );
    assert_eq!(
        result.says(2, &["line 3", "line 4", "column 1 is full", "line 5", "already over"]).out,
        "112233 18\n1122334 -18\n"
    );
    run("connect_four", &["--solve", "-", "--time-limit", "0"], "4").says(1, &["4 -"]);
}

fn check_margins(table: &[(u8, &[i32])]) {
    for &(holes, margins) in table {
        for (seeds, margin) in (1..).zip(margins) {
            let flags = [
                "--solve",
                "--holes",
                &holes.to_string(),
                "--seeds",
                &format!("{seeds}"),
                "--json",
                "--threads",
                "2",
            ];
            assert_eq!(
                run("kalah", &flags, "").json()[0]["margin"],
                *margin,
                "{holes} holes, {seeds} seeds"
            );
        }
    }
}

#[test]
fn kalah_has_the_published_margins() {
    check_margins(&[(4, &[2, 6, 8, 2]), (5, &[0, 0, 8]), (6, &[2, 10])]);
}

#[test]
#[ignore = "slow"]
fn kalah_has_the_published_margins_on_larger_boards() {
    check_margins(&[(4, &[2, 6, 8, 2, 2, 0]), (5, &[0, 0, 8, 12]), (6, &[2, 10, 2])]);
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn connect_four_gives_the_exact_scores() {
    for (file, threads) in
        [("Test_L3_R1", "1"), ("Test_L2_R1", "2"), ("Test_L2_R2", "1"), ("Test_L1_R1", "1")]
    {
        let name = format!("connect4/{file}");
        let result = run(
            "connect_four",
            &["--solve", data_path(&name).to_str().unwrap(), "--threads", threads],
            "",
        );
        assert!(
            result.says(0, &[]).out.lines().eq(data(&name).iter().map(|words| words.join(" "))),
            "{file}"
        );
    }
}
