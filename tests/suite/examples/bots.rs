//! The examples `hearts`, `rubik` and `twenty48`.

use super::run;

#[test]
fn hearts_reads_cards_as_people_type_them_and_explains_a_wrong_one() {
    let flags = ["--seed", "1", "--time-limit", "0"];
    let watched = run("hearts", &[&flags[..], &["--watch"]].concat(), "");
    watched.says(0, &["plays 2♣.", "Result: South"]);
    assert_eq!(watched.out.matches(" plays ").count(), 52);

    // Whoever offers every card in every trick gets to the end.
    let offers = |spell: fn(&str, usize) -> String| {
        let ranks = ["2", "3", "4", "5", "6", "7", "8", "9", "T", "J", "Q", "K", "A"];
        let deck: String =
            (0..52).map(|card| spell(ranks[card % 13], card / 13) + "\r\n").collect();
        let game = run("hearts", &flags, &format!("1x {}", deck.repeat(13)));
        game.says(0, &["`1x` is no card", "you do not hold", "Result: South"]);
        game.out.lines().filter(|line| line.contains(" plays ")).collect::<String>()
    };
    let plain = offers(|rank, suit| format!("{rank}{}", ["H", "S", "D", "C"][suit]));
    assert_eq!(
        plain,
        offers(|rank, suit| format!("{}{}", rank.to_lowercase(), ["h", "s", "d", "c"][suit]))
    );
    assert_eq!(
        plain,
        offers(|rank, suit| format!(
            "{}{}",
            rank.replace('T', "10"),
            ["♥\u{fe0f}", "♠", "♦", "♣"][suit]
        ))
    );
    run("hearts", &flags, "quit").says(0, &["left unfinished"]);
}

#[test]
fn rubik_names_the_token_that_is_no_turn() {
    for (scramble, token) in [
        ("R U x", "`x`"),
        ("R3 U", "`R3`"),
        ("RUr'F", "`Ur\\'`"),
        ("R '", "`\\'`"),
        ("F’’", "`F’’`"),
    ] {
        run("rubik", &[scramble], "").says(2, &[token, "is no turn"]);
    }
}

#[test]
#[ignore = "builds the tables"]
fn rubik_solves_in_the_fewest_turns_from_tables_that_it_keeps() {
    let folder = crate::scratch("rubik");
    let solve = |words: &[&str]| {
        run("rubik", &[&["--tables", folder.to_str().unwrap()], words].concat(), "")
    };
    solve(&["RU’R'F2"]).says(0, &["Solution: F2 R U R' (length 4, optimal)"]);
    solve(&[&"R U ".repeat(105)]).says(0, &["solved already"]);
    // A known way to cycle three corners, which no shorter sequence does.
    solve(&["U R U' L' U R' U' L"]).says(0, &["length 8"]);
    let superflip = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2";
    solve(&[superflip, superflip]).says(0, &["solved already"]);
    solve(&[superflip, "--time-limit", "0.2"]).says(1, &["at least 1"]);
    std::fs::write(folder.join("corners.table"), "no table").unwrap();
    solve(&["R"]).says(2, &["corners.table", "Remove it"]);
}

#[path = "../../../examples/twenty48.rs"]
#[allow(dead_code)]
mod twenty48;

#[test]
fn twenty48_reaches_its_tile() {
    use spielbaum::{Expectimax, Game, Limits, SeededRng, Zero, check};
    use twenty48::{Position, START, Twenty48, largest_tile, with_new_tile};

    let game = Twenty48::new();
    check::game(&game, Zero, &START, check::Playouts::new(5)).assert_ok();
    let mut bot = Expectimax::new(&game, |position: &Position| game.estimate(position))
        .with_depth(5)
        .with_min_probability(1e-3);
    let mut dice = SeededRng::new(1);
    let mut position = with_new_tile(&game, &START, &mut dice);
    while largest_tile(position.board) < 2048 {
        let slide = *bot
            .search(&position, &Limits::none())
            .unwrap()
            .best_move()
            .expect("the game is not lost");
        position = with_new_tile(&game, &game.play(&position, &slide), &mut dice);
    }
    assert_eq!(largest_tile(position.board), 2048);
}
