//! Recorded searches and their pictures.

use std::io::Write;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use spielbaum::fifteen::{self, MisplacedTiles, Puzzle};
use spielbaum::tictactoe::{self, OpenLines, TicTacToe};
use spielbaum::{
    Cut, Diagram, Fate, Game, LeastCost, Limits, LiteralNode, LiteralTree, Minimax, Player,
    Recording, Relation,
};

use crate::paths::{Graph, bushy};
use crate::seeded;

const NONE: Limits = Limits::none();
const ALL: Recording = Recording::new().with_max_nodes(usize::MAX);

fn three_moves() -> Diagram {
    let (start, goal) =
        ("1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12".parse().unwrap(), fifteen::Board::default());
    let (_, tree) = LeastCost::new(Puzzle::new(goal), MisplacedTiles::new(goal))
        .record(&start, &NONE, ALL)
        .unwrap();
    assert!(tree.children_of(tree.root()).map(|node| node.note().total()).eq([5, 5, 5, 3]));
    let chosen = tree.nodes().iter().filter(|node| node.is_chosen()).map(|node| node.note().fate());
    assert!(chosen.eq([Fate::Expanded(1), Fate::Expanded(2), Fate::Expanded(3), Fate::Goal]));
    tree.diagram_with(fifteen::Board::to_string, |way| format!("blank {way}"))
}

fn opening() -> Diagram {
    let mut engine = Minimax::new(TicTacToe, OpenLines).with_depth(2).with_pruning(true);
    let (_, tree) = engine.record(&tictactoe::Board::default(), &NONE, ALL).unwrap();
    assert_eq!((tree.nodes().len(), tree.cuts(Cut::Alpha), tree.cuts(Cut::Beta)), (36, 7, 0));
    tree.diagram()
}

fn homework() -> Diagram {
    "[[3,12,8],[2,4,6],[14,5,2]]".parse::<LiteralTree>().unwrap().record_alpha_beta(ALL).1.diagram()
}

#[test]
fn the_pictures_in_the_docs_are_what_the_code_draws() {
    for (name, diagram) in
        [("three-moves", three_moves()), ("opening", opening()), ("homework", homework())]
    {
        let path = format!("{}/src/guide/{name}.svg", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("SPIELBAUM_REDRAW").is_some() {
            std::fs::write(&path, diagram.to_svg()).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == diagram.to_svg(),
            "{name}.svg is stale; test with SPIELBAUM_REDRAW=1"
        );
    }
}

#[test]
fn every_fate_is_recorded() {
    let edges = [
        (0, 1, 1_u32),
        (0, 2, 5),
        (0, 9, 20),
        (0, 3, 30),
        (0, 4, 1),
        (0, 1, 2),
        (1, 2, 1),
        (1, 5, 15),
        (2, 9, 9),
    ];
    let graph = Graph::listed(9, &edges).estimated(|state| if state == 4 { u32::MAX } else { 0 });
    let mut engine = LeastCost::new(&graph, &graph);
    let (report, tree) = engine.record(&0, &NONE, ALL).unwrap();
    let fates: Vec<_> = tree
        .nodes()
        .iter()
        .map(|node| (*node.state(), node.note().fate(), node.is_chosen()))
        .collect();
    let expected = [
        (0, Fate::Expanded(1), true),
        (1, Fate::Expanded(2), true),
        (2, Fate::Duplicate, false),
        (9, Fate::Goal, false),
        (3, Fate::Bounded, false),
        (4, Fate::DeadEnd, false),
        (1, Fate::Duplicate, false),
        (2, Fate::Expanded(3), true),
        (5, Fate::Live, false),
        (9, Fate::Goal, true),
    ];
    assert_eq!(fates, expected);
    assert_eq!(report.stats().generated(), engine.solve(&0, &NONE).unwrap().stats().generated());
}

#[test]
fn the_caps_hold_and_the_picture_says_what_they_left_out() {
    let graph = bushy();
    for (caps, shown) in
        [(ALL.with_max_nodes(10), 10), (ALL.with_max_depth(2), 7), (ALL.with_max_nodes(0), 1)]
    {
        let (report, tree) =
            LeastCost::new(&graph, &graph).record(&0, &NONE.with_nodes(100), caps).unwrap();
        assert_eq!(
            (tree.nodes().len() as u64, tree.left_out()),
            (shown, report.stats().generated() + 1 - shown)
        );
        assert!(
            tree.diagram_with(u64::to_string, |_| String::new())
                .to_text()
                .contains(&format!("caps: {} nodes", tree.left_out()))
        );
    }
    for (caps, shown) in [
        (ALL.with_max_nodes(500), 82),
        (ALL.with_max_nodes(586), 586),
        (ALL.with_max_depth(1), 10),
        (ALL.with_max_nodes(4), 4),
    ] {
        let (_, tree) = Minimax::new(TicTacToe, OpenLines)
            .record(&tictactoe::Board::default(), &NONE, caps)
            .unwrap();
        assert_eq!((tree.nodes().len() as u64, tree.left_out()), (shown, 549_946 - shown));
        assert!(
            tree.nodes().iter().all(|node| tree
                .children_of(node)
                .all(|child| tree.parent_of(child) == Some(node)))
        );
        assert!(tree.diagram().to_svg().contains("not shown"));
    }
    let (_, stopped) = Minimax::new(TicTacToe, OpenLines)
        .record(&tictactoe::Board::default(), &NONE.with_nodes(3), ALL)
        .unwrap();
    assert!(
        stopped.root().note().score().is_none()
            && stopped.diagram().to_text().contains("unfinished")
    );
}

#[test]
fn a_perfectly_ordered_tree_has_knuth_and_moores_leaves() {
    for (branches, depth) in [(2_usize, 1_u32), (2, 7), (3, 4), (3, 5), (5, 4)] {
        let text = (0..depth)
            .fold("7".to_owned(), |inner, _| format!("[{}]", vec![inner; branches].join(",")));
        let (_, tree) = text.parse::<LiteralTree>().unwrap().record_alpha_beta(ALL);
        let leaves = tree.nodes().iter().filter(|node| node.note().is_leaf()).count();
        assert_eq!(leaves, branches.pow(depth.div_ceil(2)) + branches.pow(depth / 2) - 1);
    }
}

const HOSTILE: &str = "<a href=\"x\">&amp; \\N \\\n\0\u{1b}[31m\u{ffff}\t'end\\";

fn hostile() -> Diagram {
    let (_, tree) = "[[1,2],[0,5]]".parse::<LiteralTree>().unwrap().record_alpha_beta(ALL);
    tree.diagram_with(|_| HOSTILE.to_owned(), |_| HOSTILE.repeat(900))
}

#[test]
fn labels_stay_text() {
    let diagram = hostile();
    for rendering in [diagram.to_text(), diagram.to_dot(), diagram.to_svg()] {
        assert!(!rendering.contains(
            |letter: char| (letter.is_control() && letter != '\n') || letter == '\u{ffff}'
        ));
    }
    assert!(
        diagram.to_svg().contains(r#">&lt;a href="x"&gt;&amp;amp; \N \</text>"#)
            && !diagram.to_svg().contains("<a ")
    );
    assert!(diagram.to_dot().contains(r#"<a href=\"x\">&amp;amp; \\N \\"#));
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_accepts_the_dot() {
    for diagram in [three_moves(), opening(), hostile()] {
        let mut dot = Command::new("dot")
            .arg("-Tsvg")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        dot.stdin.take().unwrap().write_all(diagram.to_dot().as_bytes()).unwrap();
        let output = dot.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn a_literal_tree_is_read_as_people_write_it_or_refused_with_the_line() {
    let clean = "[[3,-12],[2]]".parse::<LiteralTree>();
    assert_eq!("\u{feff} ( (3 −12) ,\r\n\r\n  [+2,] ) # end".parse(), clean);
    for (text, message) in [
        ("[[3,12],\n[2,x]]", "line 2, column 4: `x` is not a whole number"),
        ("[1,\n\n[2,3", "line 3, column 1: a list that opens here is never closed"),
        ("[1,[]]", "empty"),
        ("[−1, 20,,2]", "line 1, column 9: a comma"),
        ("[1)", "expected `]`"),
        ("[1]]", "closes no list"),
        ("[1] [2]", "after the end"),
        ("[3000000000]", "32 bits"),
        (" ", "no tree"),
        (&"[".repeat(100_000), "limit of 1000"),
        (&"1 ".repeat(1 << 20), "limit of 1 MiB"),
    ] {
        let error = text.parse::<LiteralTree>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let deep: LiteralTree = format!("{}4{}", "[".repeat(1000), "]".repeat(1000)).parse().unwrap();
    assert!(deep.record_minimax(ALL).1.diagram().to_svg().contains("Min = 4"));
}

fn value_of(game: &LiteralTree, node: &LiteralNode) -> i32 {
    let values = game.legal_moves(node).into_iter().map(|child| value_of(game, &child));
    if game.to_move(node) == Player::Max { values.max() } else { values.min() }
        .or(node.value())
        .unwrap()
}

/// The left, top, width and height of each card.
fn rectangles(svg: &str) -> Vec<Vec<i64>> {
    let cards = svg.lines().filter(|line| line.starts_with("<rect x="));
    cards
        .map(|line| {
            line.split('"')
                .skip(1)
                .step_by(2)
                .take(4)
                .map(|number| number.parse().unwrap())
                .collect()
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_value_and_bound_is_true_and_no_cards_overlap(
        text in (-4..5).prop_map(|leaf: i32| leaf.to_string()).prop_recursive(5, 80, 4, |inner| {
            prop::collection::vec(inner, 1..5).prop_map(|children| format!("[{}]", children.join(",")))
        }),
    ) {
        let game: LiteralTree = text.parse().unwrap();
        prop_assert_eq!(game.to_string(), text);
        let (_, tree) = game.record_alpha_beta(ALL);
        for node in tree.nodes() {
            let (note, truth) = (node.note(), value_of(&game, node.state()));
            let is_true = match note.relation().unwrap() {
                Relation::Exact => i32::eq,
                Relation::AtMost => i32::le,
                Relation::AtLeast => i32::ge,
            };
            prop_assert!(is_true(&truth, &note.score().unwrap().value()));
            let moves: Vec<_> = tree.children_of(node).map(|child| *child.state()).chain(note.skipped().iter().copied()).collect();
            prop_assert_eq!(moves, game.legal_moves(node.state()));
            prop_assert!(note.cut().is_none_or(|cut| (cut == Cut::Alpha) == (note.to_move() == Some(Player::Min))));
        }
        prop_assert_eq!(tree.root().note().relation(), Some(Relation::Exact));

        let cards = rectangles(&tree.diagram().to_svg());
        for (index, a) in cards.iter().enumerate() {
            let is_clear = |b: &Vec<i64>| (0..2).any(|axis| a[axis] + a[axis + 2] < b[axis] || b[axis] + b[axis + 2] < a[axis]);
            prop_assert!(a[0] > 0 && cards[..index].iter().all(is_clear));
        }
    }
}

#[test]
fn names_may_have_spaces_and_curly_quotes() {
    let tree: LiteralTree = "[‘my root’, (“it's a” 3), ('b', 4)]".parse().unwrap();
    assert_eq!(tree.to_string(), "['my root',('it's a',3),('b',4)]");
    assert_eq!(tree.to_string().parse::<LiteralTree>().unwrap().to_string(), tree.to_string());
}
