//! Boards as people write them.

use proptest::prelude::*;
use spielbaum::Game;
use spielbaum::tictactoe::{Board, Shape, TicTacToe};

use super::{all_positions, board};
use crate::seeded;

fn forms(cells: &str) -> Vec<String> {
    let rows = [&cells[..3], &cells[3..6], &cells[6..]];
    let spaced =
        |text: &str, gap: &str| text.chars().map(String::from).collect::<Vec<_>>().join(gap);
    let drawn = rows.map(|row| format!(" {} ", spaced(row, " | ")));
    let mut forms = vec![
        cells.to_owned(),
        format!("\u{feff}{cells}\r\n"),
        rows.join("/"),
        rows.join(","),
        rows.join("\n"),
        rows.join("\r\n") + "\r\n",
        spaced(cells, ","),
        rows.map(|row| spaced(row, ",")).join("/"),
        rows.map(|row| spaced(row, ",")).join("\n"),
        rows.map(|row| spaced(row, "|")).join("\n-+-+-\n"),
        drawn.join("\n---+---+---\n"),
        drawn.clone().map(|row| row.trim_end().to_owned()).join("\n-----------\n"),
        format!("+---+---+---+\n|{}|\n+---+---+---+", drawn.join("|\n+---+---+---+\n|")),
    ];
    if !cells.contains(' ') {
        forms.extend([
            spaced(cells, " "),
            spaced(cells, ", "),
            rows.join(" "),
            rows.join(" / "),
            format!("  {}", rows.join("\n  ")),
        ]);
        forms.push(rows.map(|row| spaced(row, " ")).join("\n"));
    }
    forms
}

#[test]
fn every_position_reads_in_every_form() {
    for cells in all_positions().keys() {
        let clean = str::from_utf8(cells).unwrap();
        let numbered: String = clean
            .chars()
            .zip('1'..)
            .map(|(mark, number)| if mark == '.' { number } else { mark })
            .collect();
        let spellings = [
            clean.replace('.', "_"),
            clean.replace('.', "-"),
            clean.replace('.', " "),
            clean.to_lowercase(),
            clean.replace('O', "0"),
            numbered,
        ];
        let expected = Ok(board(clean));
        for form in spellings.iter().flat_map(|spelling| forms(spelling)) {
            assert_eq!(form.parse(), expected, "{form:?}");
            assert_eq!(Board::parse_with_shape(&form, Shape::default()), expected, "{form:?}");
        }
    }
}

#[test]
fn just_the_possible_boards_are_read() {
    let possible = all_positions();
    for number in 0..3_usize.pow(9) {
        let cells: [u8; 9] =
            std::array::from_fn(|place| b"XO."[number / 3_usize.pow(place as u32) % 3]);
        assert_eq!(
            str::from_utf8(&cells).unwrap().parse::<Board>().is_ok(),
            possible.contains_key(&cells)
        );
    }
}

#[test]
fn a_bad_board_is_refused_with_the_cause() {
    for (text, message) in [
        ("XX.......", "X has 2 marks and O has 0"),
        ("XXXOOO...", "two winners"),
        ("XXXOO.O..", "play went on after X had won"),
        ("XXXX/OO.O/XXXX/OO.O/O...", "play went on after X had won"),
        ("XO..X...", "8 cells do not make a square"),
        ("X       ", "8 cells do not make a square"),
        ("XO./.X/...", "row 2 has 2 cells"),
        ("XO./X/...", "row 2 has 1 cell,"),
        ("X", "1 cell does not"),
        ("XOO......", "X has 1 mark and"),
        ("XO./.X.", "name its size"),
        ("XO..Z....", "cell 5 is `Z`"),
        ("XO..4....", "cell 5 is `4`"),
        (&".".repeat(81), "limit of 8x8"),
        (&"X".repeat(1 << 20), "limit of 4096 bytes"),
        ("", "no board"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(board("X........").play(1).unwrap_err().to_string().contains("taken"));
    assert!(board("XXXOO....").play(9).unwrap_err().to_string().contains("over"));
    assert!(Shape::default().with_in_a_row(4).is_err() && Shape::new(0, 3).is_err());
}

#[test]
fn utf_16_needs_its_byte_order_mark() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let read =
            |text: &str| Board::parse_many(text.encode_utf16().flat_map(unit).collect::<Vec<_>>());
        assert_eq!(read("\u{feff}X..\n.O.\n...\n"), [Ok(board("X...O...."))]);
        for text in ["X..\n.O.\n...\n", "X...O...."] {
            let boards = read(text);
            assert!(boards.iter().all(Result::is_err));
            assert_eq!(boards[0].as_ref().unwrap_err().line(), Some(1));
        }
    }
}

#[test]
fn one_bad_board_among_many_costs_no_other() {
    let good = Ok(board("X...O...."));
    for (text, line) in [
        ("X...O....\nXX.......\nX../.O./...", 2),
        ("# three\nX..\n.O.\n...\n\nXX.\n...\n...\n \nX..\n.O.\n...\n", 6),
    ] {
        let boards: Vec<_> = Board::parse_many(text)
            .into_iter()
            .map(|board| board.map_err(|error| error.line()))
            .collect();
        assert_eq!(boards, [good, Err(Some(line)), good]);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn printing_and_parsing_round_trip(width in 1..=8_usize, height in 1..=8_usize, run in 0..8_usize, picks: Vec<u8>) {
        let shape = Shape::new(width, height).unwrap().with_in_a_row(1 + run % width.max(height)).unwrap();
        let mut board = Board::empty(shape);
        for pick in picks {
            let moves = TicTacToe.legal_moves(&board);
            board = moves.get(usize::from(pick) % moves.len().max(1)).map_or(board, |cell| TicTacToe.play(&board, cell));
        }
        prop_assert_eq!(Board::parse_many(format!("{board}\n\n{board:#}\n")), vec![Ok(board); 2]);
        prop_assert_eq!(Board::parse_with_shape(&format!("{board:#}"), shape), Ok(board));
    }

    #[test]
    fn whatever_is_read_prints_and_reads_again(text in "[XO. /|,\n+é1-]{0,20}") {
        for board in Board::parse_many(&text).into_iter().flatten() {
            prop_assert_eq!(board.to_string().parse(), Ok(board));
        }
    }
}
