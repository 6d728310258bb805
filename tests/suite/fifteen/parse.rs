//! Boards as people write them.

use proptest::prelude::*;
use spielbaum::fifteen::{Board, Shape};

use super::board;
use crate::seeded;

const CLEAN: &str = "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12";
const FLAT: &str = "1 2 3 4 5 6 0 8 9 10 7 11 13 14 15 12";
const GRID: &str = "1 2 3 4\n5 6 0 8\n9 10 7 11\n13 14 15 12\n";

#[test]
fn every_ordinary_form_gives_the_clean_board() {
    let expected =
        Board::new(Shape::default(), &[1, 2, 3, 4, 5, 6, 0, 8, 9, 10, 7, 11, 13, 14, 15, 12])
            .unwrap();
    let rule = "+----+----+----+----+\n";
    let drawn = format!(
        "{rule}|  1 |  2 |  3 |  4 |\n{rule}|  5 |  6 |    |  8 |\n{rule}|  9 | 10 |  7 | 11 |\n{rule}| 13 | 14 | 15 | 12 |\n{rule}"
    );
    let mut forms = vec![
        CLEAN.replace('/', ";"),
        CLEAN.replace('/', " / ") + " /",
        CLEAN.replace('/', " | "),
        format!("[[{}]]", CLEAN.replace(' ', ", ").replace('/', "],\n [")),
        format!("(({}))", CLEAN.replace('/', ") (")),
        format!("7 {CLEAN}"),
        drawn.replace('|', "│").replace('-', "─").replace('+', "┼"),
        drawn,
        GRID.lines().map(|row| format!("| {row} |\n")).collect(),
        GRID.replace(' ', "|").replace("|0|", "| |"),
        GRID.replace(' ', "|").replace('\n', "|\n"),
        GRID.replace('\n', "\n\n"),
        GRID.replace('\n', "\r\n"),
        GRID.replace('\n', "\r"),
        GRID.replace('\n', "  # a row\n# nothing\n"),
        "123456089a7bdefc".to_owned(),
        "123456_89A7BDEFC".to_owned(),
        "1234/5608/9a7b/defc".to_owned(),
        "1234\n5608\n9a7b\ndefc".to_owned(),
        "1 2 3 4 5 6 0 8 9 A 7 B D E F C".to_owned(),
        "01 02 03 04 05 06 00 08 09 10 07 11 13 14 15 12".to_owned(),
        "01020304050600080910071113141512".to_owned(),
    ];
    for base in [CLEAN, FLAT, GRID] {
        forms.extend(
            [" ", "\t", ",", ", ", "|", " | ", "   "].map(|separator| base.replace(' ', separator)),
        );
        forms.extend(
            ["16", "_", "__", "x", "X", ".", "*", "-"]
                .map(|blank| base.replace(" 0 ", &format!(" {blank} "))),
        );
        forms.extend(
            [
                "4\n",
                "4 4\n",
                "4x4\n\n",
                "\u{feff}",
                "Korf 1985, no. 1\n",
                "15-puzzle\n\n4\n",
                "\n \n# hard\n",
            ]
            .map(|first| format!("{first}{base}")),
        );
        forms.extend([format!("[{base}]"), format!("({base})\n\n")]);
    }
    forms.extend([GRID.replace(' ', ";"), FLAT.replace(' ', ";")]);
    forms.extend(["1 ", "100 ", "12: ", "3. ", "3) "].map(|number| format!("{number}{FLAT}")));
    for form in forms {
        assert_eq!(form.parse(), Ok(expected), "{form:?}");
    }
}

#[test]
fn utf_16_needs_its_byte_order_mark() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let read =
            |text: &str| Board::parse_many(text.encode_utf16().flat_map(unit).collect::<Vec<_>>());
        assert_eq!(read(&format!("\u{feff}{GRID}")), [Ok(board(CLEAN))]);
        for text in [GRID, CLEAN] {
            let boards = read(text);
            assert!(boards.iter().all(Result::is_err));
            assert_eq!(boards[0].as_ref().unwrap_err().line(), Some(1));
        }
    }
}

#[test]
fn other_shapes() {
    for (form, clean) in [
        ("123456780", "1 2 3/4 5 6/7 8 0"),
        ("123456789", "1 2 3/4 5 6/7 8 0"),
        ("123;456;78_", "1 2 3/4 5 6/7 8 0"),
        (" 1 | 2 | 3\n---+---+---\n 4 | 5 | 6\n---+---+---\n 7 | 8 |", "1 2 3/4 5 6/7 8 0"),
        ("3\n  | 1 | 2\n3 | 4 | 5\n6 | 7 | 8", "0 1 2/3 4 5/6 7 8"),
        ("2 x 3\n1 4 5\n6 7 8", "2 0 3/1 4 5/6 7 8"),
        ("2 3\n4 5 0\n1 2 3", "4 5 0/1 2 3"),
        ("2 3\n4 5\n0 1\n2 3", "4 5/0 1/2 3"),
        ("2 3\n4 5\n0 1", "2 3/4 5/0 1"),
        ("1 2 3 0", "1 2/3 0"),
        ("1 2 3 0\n4 5 6 7", "1 2 3 0/4 5 6 7"),
        ("cdef\n0123\n4567\n89ab", "12 13 14 15/0 1 2 3/4 5 6 7/8 9 10 11"),
    ] {
        assert_eq!(
            form.parse::<Board>().map(|board| format!("{board:#}")).as_deref(),
            Ok(clean),
            "{form:?}"
        );
    }
}

#[test]
fn a_bad_board_is_refused_with_the_cause() {
    let five_by_five: Vec<_> = (0..25).map(|tile| tile.to_string()).collect();
    for (text, message) in [
        ("1 2 3\n4 5 6\n7 7 0", "line 3: tile 7 appears twice, and tile 8 is missing"),
        ("1 2 3\n4 0 6\n7 _ 8", "line 3: the blank appears twice, and tile 5 is missing"),
        ("1 2 3\n4 55 6\n7 8 0", "line 2: tile `55` is out of range"),
        ("1 2 3/4 5 6/7 9 0", "tile `9` is out of range"),
        ("1 2 3\n4 5\n6 7 0", "line 2: the row `4 5` has 2 tiles, but the other rows have 3"),
        ("1 2 3\n4 -5 6\n7 8 0", "line 2: `-5` is not a tile"),
        ("1 2 3 4 5 6 8 0", "8 tiles do not make a square (tile 7 is missing)"),
        ("4 5 0 1 2 3", "split the rows with `/`"),
        ("2 3\n4 5 0 1 2 3", "does not say which number is the width"),
        ("4\n1 2 3\n4 5 6\n7 8 0", "line 1: the size `4` does not fit the 9 tiles"),
        ("7 eight 6\n1 2 3\n4 5 0", "`eight` is not a tile"),
        (&five_by_five.join(" "), "25 cells, above the limit of 16"),
        (
            &five_by_five.chunks(5).map(|row| row.join(" ") + "\n").collect::<String>(),
            "25 cells, above the limit of 16",
        ),
        ("1 2 3/4/6 7 0", "has 1 tile, but"),
        ("1", "1 tile does not make a square"),
        ("1/2/0", "at least 2 columns"),
        ("", "no board"),
        ("banana", "`banana` is not a tile"),
        ("1230\n1203", "2 boards"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error}");
    }
}

#[test]
fn one_bad_board_among_many_costs_no_other() {
    let outcomes = |text: &str| {
        Board::parse_many(text)
            .into_iter()
            .map(|board| board.map_err(|error| error.line()))
            .collect::<Vec<_>>()
    };
    let good = Ok(board(CLEAN));
    for bad in ["1 2 3", "not a board", &FLAT.replace("15", "14"), "12345678o"] {
        assert_eq!(
            outcomes(&format!("{FLAT}\n{bad}\n{CLEAN}")),
            [good, Err(Some(2)), good],
            "{bad}"
        );
    }
    assert_eq!(
        outcomes(&format!("Board 1\n{GRID}\n{}\nBoard 3\n{GRID}", GRID.replace("10", "9"))),
        [good, Err(Some(9)), good]
    );
    assert_eq!(
        outcomes("1 2 3 0\n1 2 2 0\n1 2 0 3"),
        [Ok(board("1230")), Err(Some(2)), Ok(board("1203"))]
    );
}

#[test]
fn huge_input_gets_a_short_refusal() {
    for text in [
        "1 ".repeat(9 << 20),
        "[".repeat(1 << 20),
        "7".repeat(4000),
        "1 2\n".repeat(1 << 20),
        "1\n\n".repeat(1 << 20),
    ] {
        let boards = Board::parse_many(text);
        assert!((1..=10_001).contains(&boards.len()));
        assert!(
            boards
                .iter()
                .all(|board| board.as_ref().is_err_and(|error| error.to_string().len() < 150))
        );
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn printing_and_parsing_round_trip(width in 2..=8_usize, height in 2..=8_usize, seed: u64) {
        let board = Board::random(Board::snail(Shape::new(width, height.min(16 / width)).unwrap()), seed);
        prop_assert_eq!(Board::parse_many(format!("{board}\n\n{board:#}\n{board:#}\n\n{board}")), vec![Ok(board); 4]);
    }

    #[test]
    fn whatever_is_read_is_a_real_board(text in damaged_boards()) {
        for board in Board::parse_many(&text).into_iter().flatten() {
            let mut tiles: Vec<_> = board.tiles().map(usize::from).collect();
            tiles.sort_unstable();
            let cells = board.shape().width() * board.shape().height();
            prop_assert_eq!(tiles, (0..cells).collect::<Vec<_>>());
        }
    }
}

/// Boards of every shape with up to two words replaced, since random text is almost never a board.
fn damaged_boards() -> impl Strategy<Value = String> {
    let slip = (any::<prop::sample::Index>(), "1?[0-9]|[0-9a-f _x/;|,\n\\[\\]#é│-]{0,3}");
    let parts = (2..=8_usize, 2..=8_usize, any::<u64>(), prop::collection::vec(slip, 0..=2));
    parts.prop_map(|(width, height, seed, slips)| {
        let goal = Board::blank_last(Shape::new(width, height.min(16 / width)).unwrap());
        let mut words: Vec<_> =
            Board::random(goal, seed).tiles().map(|tile| tile.to_string()).collect();
        for (place, word) in slips {
            *place.get_mut(&mut words) = word;
        }
        words.chunks(width).map(|row| row.join(" ") + "\n").collect()
    })
}
