//! Tic-tac-toe, against an oracle that shares no code with it.

mod parse;

use std::collections::HashMap;

use spielbaum::check::{self, Playouts};
use spielbaum::tictactoe::{Board, OpenLines, Shape, TicTacToe};
use spielbaum::{AlphaBeta, Game, Heuristic, Limits, Minimax, Outcome, Player, Solver};

const NONE: Limits = Limits::none();
const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// Each position's result for X: 100 minus the plies to a win, and its negative for a loss.
fn oracle(cells: [u8; 9], mover: u8, known: &mut HashMap<[u8; 9], i32>) -> i32 {
    let has_won = |mark| LINES.iter().any(|line| line.iter().all(|&cell| cells[cell] == mark));
    let result = match known.get(&cells) {
        Some(&result) => result,
        None if has_won(b'X') => 100,
        None if has_won(b'O') => -100,
        None => {
            let results = (0..9).filter(|&cell| cells[cell] == b'.').map(|cell| {
                let mut next = cells;
                next[cell] = mover;
                let result = oracle(next, b'X' + b'O' - mover, known);
                result - result.signum()
            });
            if mover == b'X' { results.max() } else { results.min() }.unwrap_or(0)
        }
    };
    *known.entry(cells).or_insert(result)
}

pub fn all_positions() -> HashMap<[u8; 9], i32> {
    let mut known = HashMap::new();
    oracle([b'.'; 9], b'X', &mut known);
    known
}

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

#[test]
fn every_engine_is_right_on_every_position() {
    let positions = all_positions();
    assert_eq!(positions.len(), 5478);
    let truth: HashMap<Board, i32> = positions
        .iter()
        .map(|(cells, &result)| (board(str::from_utf8(cells).unwrap()), result))
        .collect();
    let mut reused = AlphaBeta::new(TicTacToe, OpenLines);
    let mut solver = Solver::new(TicTacToe);
    for (board, &result) in &truth {
        let expected =
            (result.signum(), (result != 0).then_some(100 - result.unsigned_abs()), true);
        for decision in [
            reused.search(board, &NONE),
            AlphaBeta::new(TicTacToe, OpenLines).search(board, &NONE),
            Minimax::new(TicTacToe, OpenLines).with_pruning(true).search(board, &NONE),
        ] {
            let decision = decision.unwrap();
            assert_eq!(
                (decision.score().value(), decision.score().plies(), decision.is_exact()),
                expected,
                "{board:?}"
            );
            let after = decision.best_move().map(|cell| truth[&TicTacToe.play(board, cell)]);
            assert_eq!(after, (!board.is_over()).then_some(result + result.signum()));
        }
        assert_eq!(solver.solve(board, &NONE).unwrap().payoff(), Some(result.signum()));
    }
}

#[test]
fn the_whole_tree() {
    fn count_games(board: Board, games: &mut [u32; 3]) {
        match TicTacToe.payoff(&board) {
            Some(payoff) => games[(payoff + 1) as usize] += 1,
            None => TicTacToe
                .legal_moves(&board)
                .iter()
                .for_each(|cell| count_games(TicTacToe.play(&board, cell), games)),
        }
    }
    let mut games = [0; 3];
    count_games(Board::default(), &mut games);
    assert_eq!(games, [77_904, 46_080, 131_184]);
    assert_eq!(
        (0..=9).map(|plies| check::perft(TicTacToe, &Board::default(), plies)).sum::<u64>(),
        549_946
    );
}

#[test]
fn the_textbook_counts() {
    for (depth, is_pruning, children) in
        [(2, false, 81), (2, true, 35), (9, false, 549_945), (9, true, 20_865)]
    {
        let mut engine =
            Minimax::new(TicTacToe, OpenLines).with_depth(depth).with_pruning(is_pruning);
        assert_eq!(engine.search(&Board::default(), &NONE).unwrap().stats().generated(), children);
    }
}

#[test]
fn every_move_has_its_own_score() {
    let scores = |text| {
        let analysis = AlphaBeta::new(TicTacToe, OpenLines).analyse(&board(text), &NONE).unwrap();
        let words = analysis.moves().iter().map(|scored| {
            format!(
                "{}:{}/{}",
                scored.mv(),
                scored.score().value(),
                scored.score().plies().unwrap_or(0)
            )
        });
        words.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(scores("X........"), "2:1/6 3:1/6 4:1/6 5:0/0 6:1/6 7:1/6 8:1/6 9:1/6");
    assert_eq!(
        scores("..O.O.XX.").split(' ').filter(|word| word.contains(":1/")).collect::<Vec<_>>(),
        ["1:1/3", "4:1/3", "9:1/1"]
    );
    assert_eq!(scores("XO..X...."), "3:1/2 4:1/2 6:1/2 7:1/2 8:1/2 9:1/4");
}

fn empty(width: usize, height: usize, in_a_row: usize) -> Board {
    Board::empty(Shape::new(width, height).unwrap().with_in_a_row(in_a_row).unwrap())
}

#[test]
fn larger_boards_have_the_published_results() {
    let wins = Outcome::Win(Player::Max);
    let draw = Outcome::Draw;
    for (board, outcome) in [
        (empty(4, 3, 3), wins),
        (empty(4, 4, 3), wins),
        (empty(4, 4, 4), draw),
        (empty(5, 4, 4), draw),
        (empty(5, 5, 4), draw),
    ] {
        assert_eq!(Solver::new(TicTacToe).solve(&board, &NONE).unwrap().outcome(), Some(outcome));
    }
}

#[test]
fn lines_are_counted_on_every_shape() {
    for (width, height) in (1..=8).flat_map(|width| (1..=8).map(move |height| (width, height))) {
        for in_a_row in 1..=usize::max(width, height) {
            let start = empty(width, height, in_a_row);
            let fits = |side: usize| (side + 1).saturating_sub(in_a_row);
            let lines =
                fits(width) * height + fits(height) * width + 2 * fits(width) * fits(height);
            // Each line is closed to O once for each of its cells.
            let closed: i32 = (1..=width * height)
                .map(|cell| OpenLines.estimate(&start.play(cell).unwrap()))
                .sum();
            assert_eq!(
                closed as usize,
                if in_a_row == 1 { width * height } else { lines * in_a_row },
                "{start:?}"
            );
            check::game(TicTacToe, OpenLines, &start, Playouts::new(5)).assert_ok();
        }
    }
}

/// A change here is no fault, but must be meant: these counts show a loss of pruning.
#[test]
fn node_counts_are_pinned() {
    let engine = || AlphaBeta::new(TicTacToe, OpenLines);
    let counts = [
        engine().search(&Board::default(), &NONE).unwrap().stats().generated(),
        engine().search(&empty(4, 3, 3), &NONE).unwrap().stats().generated(),
        engine().with_depth(7).search(&empty(6, 6, 4), &NONE).unwrap().stats().generated(),
        Solver::new(TicTacToe).solve(&empty(4, 4, 4), &NONE).unwrap().stats().generated(),
    ];
    assert_eq!(
        counts,
        [8731, 16_977, 952_839, 230_905],
        "generated: 3×3, 4×3, 6×6 to depth 7, and 4×4 solved"
    );
}
