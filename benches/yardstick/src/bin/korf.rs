//! `korf [SEED] [large]`: all of Korf's 100 boards with the crate's own 6-6-3 tables, or its 7-8
//! ones.
use spielbaum::IdaStar;
use spielbaum::fifteen::{Board, PatternDatabase, PatternSize, Puzzle};
use yardstick::*;

fn main() {
    let size = if std::env::args().any(|word| word == "large") {
        PatternSize::Large
    } else {
        PatternSize::Standard
    };
    let boards: Vec<Board> =
        Board::parse_many(data("fifteen/korf100.txt")).into_iter().map(Result::unwrap).collect();
    let goal = Board::blank_first(Default::default());
    let tables =
        PatternDatabase::build(goal, size, |_| std::ops::ControlFlow::Continue(())).unwrap();
    let [seconds] = race(
        3,
        [&mut || {
            let mut engine = IdaStar::new(Puzzle::new(goal), tables.clone());
            let moves = boards
                .iter()
                .map(|board| engine.solve(board, &limits()).unwrap().lower_bound())
                .sum::<u32>();
            assert_eq!(moves, 5305);
            moves.into()
        }],
    );
    println!("Korf's 100: {seconds:.2} s");
}
