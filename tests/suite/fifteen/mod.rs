//! The sliding puzzle: its rules, its heuristics, and boards with known answers.

mod parse;
mod tables;

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;

use spielbaum::fifteen::{
    Board, Direction, LinearConflict, Manhattan, MisplacedTiles, PatternDatabase, PatternSize,
    Puzzle, Shape,
};
use spielbaum::{Beam, DepthFirst, Heuristic, IdaStar, LeastCost, Limits, Problem, Status};

use crate::data;

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

/// The distance of the `most` boards nearest to the goal, by breadth-first search.
fn distances(goal: Board, most: usize) -> HashMap<Board, u32> {
    let (mut distances, mut queue) = (HashMap::from([(goal, 0)]), VecDeque::from([goal]));
    while let Some(board) = queue.pop_front().filter(|_| distances.len() < most) {
        for next in [Direction::Up, Direction::Down, Direction::Left, Direction::Right]
            .into_iter()
            .filter_map(|way| board.slide(way))
        {
            if !distances.contains_key(&next) {
                distances.insert(next, distances[&board] + 1);
                queue.push_back(next);
            }
        }
    }
    distances
}

/// From the weakest to the strongest.
fn heuristics(goal: Board) -> [Box<dyn Heuristic<Board, u32> + Send + Sync>; 4] {
    [
        Box::new(MisplacedTiles::new(goal)),
        Box::new(Manhattan::new(goal)),
        Box::new(LinearConflict::new(goal)),
        Box::new(PatternDatabase::new(goal)),
    ]
}

fn check_heuristics(goal: Board, distances: &HashMap<Board, u32>) {
    let (puzzle, heuristics) = (Puzzle::new(goal), heuristics(goal));
    for (board, &distance) in distances {
        let [misplaced, manhattan, conflict, patterns] =
            [0, 1, 2, 3].map(|index| heuristics[index].estimate(board));
        assert!(board.can_reach(goal));
        assert!(
            misplaced <= manhattan
                && manhattan <= conflict.min(patterns)
                && conflict.max(patterns) <= distance,
            "{board:?} to {goal:?}"
        );
        for (child, _) in puzzle.actions(board).into_iter().map(|way| puzzle.apply(board, &way)) {
            for heuristic in &heuristics {
                assert_eq!(
                    heuristic.update(board, heuristic.estimate(board), &child),
                    heuristic.estimate(&child)
                );
            }
        }
    }
}

#[test]
fn every_heuristic_is_admissible_on_every_board_of_the_eight_puzzle() {
    let shape = Shape::new(3, 3).unwrap();
    for goal in [Board::blank_last(shape), Board::snail(shape)] {
        let distances = distances(goal, usize::MAX);
        assert_eq!(distances.len(), 181_440);
        check_heuristics(goal, &distances);
        let exact = PatternDatabase::build(goal, PatternSize::Large, |_| ControlFlow::Continue(()))
            .unwrap();
        assert!(distances.iter().all(|(board, &distance)| exact.estimate(board) == distance));
    }
}

#[test]
fn every_shape_and_any_goal_works() {
    let shapes =
        (2..=8).flat_map(|width| (2..=8).filter_map(move |height| Shape::new(width, height).ok()));
    for (shape, seed) in shapes.zip(0..) {
        let goal = Board::random(Board::snail(shape), seed);
        check_heuristics(goal, &distances(goal, 3000));
    }
}

#[test]
fn exactly_half_of_all_boards_can_reach_a_goal_and_random_ones_are_uniform_among_them() {
    let goal = board("3 0 1/2 5 4");
    let reachable = distances(goal, usize::MAX);
    let digits =
        |number: u32| (0..6).map(|place| (number / 6_u32.pow(place) % 6) as u8).collect::<Vec<_>>();
    let all: Vec<_> =
        (0..46_656).filter_map(|number| Board::new(goal.shape(), &digits(number)).ok()).collect();
    assert_eq!((all.len(), reachable.len()), (720, 360));
    assert!(all.iter().all(|board| board.can_reach(goal) == reachable.contains_key(board)));
    assert!(!Board::default().can_reach(goal));

    let mut counts: HashMap<_, _> = reachable.keys().map(|&board| (board, 0)).collect();
    (0..72_000).for_each(|seed| *counts.get_mut(&Board::random(goal, seed)).unwrap() += 1);
    assert!(counts.values().all(|count| (140..260).contains(count)));
    assert_eq!(Board::random(goal, 7), Board::random(goal, 7));
}

#[test]
fn the_named_goals() {
    let snail = |width, height| format!("{:#}", Board::snail(Shape::new(width, height).unwrap()));
    assert_eq!(
        [snail(3, 3), snail(2, 2), snail(2, 3)],
        ["1 2 3/8 0 4/7 6 5", "1 2/0 3", "1 2/0 3/5 4"]
    );
    assert_eq!(snail(4, 4), "1 2 3 4/12 13 14 5/11 0 15 6/10 9 8 7");
    assert_eq!(format!("{:#}", Board::blank_first(Shape::new(3, 2).unwrap())), "0 1 2/3 4 5");
}

/// One type for all heuristics, so that each engine is compiled once.
type Estimate<'a> = &'a (dyn Heuristic<Board, u32> + Sync);

#[test]
fn small_boards_on_every_engine() {
    for (start, goal, moves) in [
        ("1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12", None, 3),
        ("1 2 3 4/5 6 7 8/9 10 11 12/0 13 14 15", None, 3),
        ("1 2 3/4 5 6/7 0 8", None, 1),
        ("3 8 1/6 5 4/0 2 7", None, 26),
        ("8 6 7/2 5 4/3 0 1", None, 31),
        ("2 8 3/1 6 4/7 0 5", Some("1 2 3/8 0 4/7 6 5"), 5),
        ("4 5 0/1 2 3", None, 21),
    ] {
        let (start, none) = (board(start), Limits::none());
        let goal = goal.map_or(Board::blank_last(start.shape()), board);
        let puzzle = Puzzle::new(goal);
        let estimate: Estimate = &LinearConflict::new(goal);
        for report in [
            LeastCost::new(puzzle, estimate).solve(&start, &none),
            IdaStar::new(puzzle, estimate).solve(&start, &none),
            IdaStar::new(puzzle, estimate).with_threads(2).solve(&start, &none),
            DepthFirst::new(puzzle, estimate).with_ceiling(40).solve(&start, &none),
            Beam::new(puzzle, estimate).solve(&start, &none),
        ] {
            assert_eq!(
                report.map(|report| (report.status(), report.lower_bound())),
                Ok((Status::Optimal, moves))
            );
        }
    }
    assert_eq!(MisplacedTiles::new(board("123456780")).estimate(&board("123456708")), 1);
}

#[test]
fn parity_needs_no_search() {
    for text in [
        "1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0",
        "14 13 15 7/11 12 9 5/6 0 2 1/4 8 10 3",
        "123456780",
    ] {
        let report = IdaStar::new(Puzzle::default(), &Manhattan::new(Board::default()) as Estimate)
            .solve(&board(text), &Limits::none())
            .unwrap();
        assert_eq!((report.status(), report.stats().expanded()), (Status::Unsolvable, 0));
    }
}

/// A change here is no fault, but must be meant: these counts show a loss of pruning.
#[test]
fn node_counts_are_pinned() {
    let (start, goal, none) =
        (board("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2"), Board::default(), Limits::none());
    let puzzle = Puzzle::new(goal);
    let tables: Estimate = &PatternDatabase::new(goal);
    let counts = [
        IdaStar::new(puzzle, tables).solve(&start, &none),
        LeastCost::new(puzzle, tables).solve(&start, &none),
        Beam::new(puzzle, tables).solve(&start, &none),
        DepthFirst::new(puzzle, tables).with_ceiling(54).solve(&start, &none),
        IdaStar::new(puzzle, &LinearConflict::new(goal) as Estimate).solve(&start, &none),
    ]
    .map(|report| report.map(|report| (report.lower_bound(), report.stats().generated())).unwrap());
    assert_eq!(
        counts,
        [122_457, 41_107, 273_765, 236_031, 11_348_449].map(|generated| (52, generated)),
        "generated with tables by IdaStar, LeastCost, Beam and DepthFirst, and with linear conflicts"
    );
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn the_eight_puzzle_has_the_published_depths() {
    let mut counts = [0; 32];
    distances(board("123456780"), usize::MAX)
        .values()
        .for_each(|&distance| counts[distance as usize] += 1);
    assert!(
        data("fifteen/eight_puzzle_depths.txt")
            .iter()
            .map(|line| line[1].parse::<u32>().unwrap())
            .eq(counts)
    );
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn korfs_hundred() {
    let goal = Board::blank_first(Shape::default());
    let tables: Estimate = &PatternDatabase::new(goal);
    let mut engine = IdaStar::new(Puzzle::new(goal), tables);
    let mut generated = 0;
    let boards = Board::parse_many(std::fs::read(crate::data_path("fifteen/korf100.txt")).unwrap());
    assert_eq!(boards.len(), 100);
    for (start, answer) in
        boards.into_iter().map(Result::unwrap).zip(data("fifteen/korf100.answers"))
    {
        let report = engine.solve(&start, &Limits::none()).unwrap();
        let moves = report.solution().unwrap().actions();
        assert_eq!(
            (report.status(), moves.len().to_string()),
            (Status::Optimal, answer[1].clone())
        );
        assert_eq!(moves.iter().try_fold(start, |board, &way| board.slide(way)), Some(goal));
        generated += report.stats().generated();
    }
    assert!(generated <= 100 * 450_000, "{generated}");
}

#[test]
fn a_seed_gives_the_board_of_the_first_release() {
    let tiles: Vec<_> = Board::random(Board::default(), 1).tiles().collect();
    assert_eq!(tiles, [6, 5, 7, 12, 2, 14, 3, 8, 15, 13, 1, 9, 0, 11, 10, 4]);
}
