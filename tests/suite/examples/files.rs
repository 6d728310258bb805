//! Files as people bring them: the clean file's result, or a message with the cause.

use serde_json::json;

use super::run;

#[test]
fn prune_reads_leaves_names_and_lisp() {
    let leaves = "[2, 7, 8, 9, 0, 1, 3, 4]";
    run("prune", &[leaves, "--branching", "2"], "")
        .says(0, &["Value: 7", "Skipped leaves: 9, 3, 4"]);
    run("prune", &[leaves], "").says(0, &["Value: 9", "one level", "--branching"]);
    run("prune", &[leaves, "--branching", "3"], "").says(2, &["power of 3"]);
    let named = "['r', ['p', ('a', 2), ('b', 7)], ['q', ('c', 1), ('d', 9)]]";
    run("prune", &[named], "").says(0, &["Value: 2", "skips d", "Skipped leaves: d"]);
    let tree: spielbaum::LiteralTree = named.parse().unwrap();
    assert_eq!(tree.to_string().parse(), Ok(tree));
    run("prune", &["'((2 7) (1 9))"], "").says(0, &["Value: 2"]);
    run("prune", &["{A: [1, 2]}"], "").says(2, &["[[3,12],[2,4]]"]);
}

#[test]
fn a_name_in_a_tree_may_hold_brackets_and_commas() {
    use spielbaum::LiteralTree;
    for (quote, name) in [
        ('\'', "f(x)"),
        ('\'', "a,b"),
        ('\'', "(0, 1)"),
        ('\'', "[#1]"),
        ('\'', "it's (a)"),
        ('"', "g'(x)"),
        ('"', "f('x', y)"),
    ] {
        let tree: LiteralTree = format!("[{quote}{name}{quote},1,2] # 'end'").parse().unwrap();
        assert_eq!(tree.name_of(tree.root()), name);
        assert_eq!(tree.to_string().parse(), Ok(tree));
    }
    let plain = "[[1,2],[3,4]]".parse::<LiteralTree>().unwrap();
    for text in ["'[[1,2],[3,4]]'", "('(1 2) '(3 4))"] {
        assert_eq!(text.parse().as_ref(), Ok(&plain), "{text}");
    }
}

#[test]
fn fifteen_reads_a_goal_after_its_start() {
    let pair = "1 2 3\n4 5 6\n7 0 8\n\n1 2 3\n4 0 6\n7 5 8\n";
    let flags = ["--file", "-", "--heuristic", "manhattan"];
    run("fifteen", &flags, pair).says(0, &["--goal second"]);
    let second = [&flags[..], &["--goal", "second", "--json"]].concat();
    let by_flag = run("fifteen", &["123/456/708", "--goal", "123/406/758", "--json"], "").json();
    assert_eq!(run("fifteen", &second, pair).json()[0]["moves"], by_flag[0]["moves"]);
    run("fifteen", &second, "123/456/708").says(2, &["in pairs"]);
}

#[test]
fn a_seventeenth_number_may_stand_at_either_end() {
    use spielbaum::fifteen::Board;
    let read = |text: &str| {
        Board::parse_many(text)
            .into_iter()
            .map(|board| board.unwrap().tiles().next().unwrap())
            .collect::<Vec<_>>()
    };
    let tiles = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0, 15";
    assert_eq!(read(&format!("{tiles}, 41")), [1]);
    assert_eq!(read(&format!("board,length\n\"[{tiles}]\",41\n\"[{tiles}]\",1")), [1, 1]);
    assert_eq!(read(&format!("{tiles}, 1")), [2], "alone, it is taken to be in front");
    assert_eq!(read(&format!("{tiles}, 1\n{tiles}, 41")), [1, 1]);
}

#[test]
fn tictactoe_reads_lists_data_sets_and_a_mover() {
    let analyse = |text: &str, flags: &[&str]| {
        run("tictactoe", &[&["--analyse", text, "--json"], flags].concat(), "")
    };
    let clean = analyse("XO.......", &[]).json();
    assert_eq!(analyse(r#"[["X","O"," "],[" "," "," "],[" "," "," "]]"#, &[]).json(), clean);
    let clean = analyse("XO..X....", &[]).json();
    for text in ["x,o,b,b,x,b,b,b,b,positive", "O\nXO.\n.X.\n..."] {
        assert_eq!(analyse(text, &[]).json(), clean, "{text}");
    }
    analyse("X\nXO.\n.X.\n...", &[]).says(2, &["X is to move"]);
    analyse("....O....", &[]).says(2, &["--first o"]);
    let swapped = analyse("....O....", &["--first", "o"]).json().remove(0);
    assert_eq!(
        json!([swapped["to_move"], swapped["moves"][1]["winner"], swapped["moves"][1]["value"]]),
        json!(["X", "O", -1])
    );
    run("tictactoe", &["--analyse", "....o....", "--first", "o"], "")
        .says(0, &["X to move", "| O |"]);
}

#[test]
fn tsp_reads_plain_numbers_and_refuses_sections_that_it_cannot_honour() {
    let tsp = |text: &str| run("tsp", &["-", "--json"], text);
    let tsplib =
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 3 0\n4 0 4\n";
    let matrix = "0 5 3 4\n5 0 4 3\n3 4 0 5\n4 3 5 0\n";
    for text in [
        &format!("{tsplib}TOUR_SECTION\n1 2 3 4 -1\n"),
        "4\n0 0\n3 4\n3 0\n0 4",
        matrix,
        &format!("4\n{matrix}"),
    ] {
        assert_eq!(tsp(text).json()[0]["cost"], 14, "{text}");
    }
    tsp(&format!("{tsplib}DISPLAY_DATA_SECTION\n1 0 0\nEDGE_DATA_SECTION\n1 2\n"))
        .says(2, &["line 10", "EDGE_DATA_SECTION"]);
    tsp("5\n0 0\n3 4").says(2, &["line 1", "`x y`"]);
    tsp("3\n0.1 0.2\n0.3 0.4\n0.5 0.1").says(2, &["multiply"]);
}

#[test]
fn knapsack_reads_decimals_and_a_header_on_two_lines() {
    let pack = |text| run("knapsack", &["-", "--json"], text);
    for (text, value) in [
        ("3 5\n5.0 4\n3.5 3\n2.5 2", json!(6)),
        ("3\n5\n5 4\n3 3\n3 2", json!(6)),
        ("3 0.3\n0.4 0.25\n0.25 0.1\n0.2 0.2", json!(0.45)),
    ] {
        let line = pack(text).json().remove(0);
        assert_eq!([&line["value"], &line["items"]], [&value, &json!([2, 3])]);
    }
    for text in ["50 2\n5 4\n3 3", "1 2\n5 4\n3 3"] {
        pack(text).says(2, &["if the capacity comes first"]);
    }
}

#[test]
fn no_position_to_solve_is_an_error() {
    run("connect_four", &["--solve", "-"], "\n").says(2, &["no position"]);
    run("connect_four", &["--solve", "-"], "# nothing\n").says(2, &["no position"]);
}

#[test]
fn connect_four_skips_comments() {
    let solve = |text| run("connect_four", &["--solve", "-"], text);
    let text = "# two boards\n112233# a win\n  #4444\n1122334 # over\n";
    assert_eq!(solve(text).says(0, &[]).out, "112233 18\n1122334 -18\n");
    solve("# one board\n8\n").says(2, &["line 2"]);
}
