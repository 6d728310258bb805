//! Hex on 9x9, which has no good estimate: `Mcts` against that of `minimax`, and against RAVE by
//! hand.
use minimax::Strategy;
use spielbaum::arena::{self, Match};
use spielbaum::{Limits, Mcts};
use std::time::Duration;
use yardstick::{hex::*, *};

/// UCT with RAVE; a playout fills the board.
#[derive(Default)]
struct Node {
    cell: u8,
    wins: f32,
    visits: f32,
    rave_wins: f32,
    rave_visits: f32,
    children: Vec<Node>,
}
fn simulate(node: &mut Node, b: Board, random: &mut fastrand::Rng) -> (usize, Board) {
    let mover = b.mover();
    let (winner, end) = if b.is_over() {
        (1 - mover, b)
    } else if node.visits < 8.0 {
        let (mut free, mut end): (arrayvec::ArrayVec<u8, 81>, _) = (cells(b.free()).collect(), b);
        random.shuffle(&mut free);
        free.iter().enumerate().for_each(|(i, cell)| end.0[(mover + i) % 2] |= 1 << cell);
        (usize::from(!joins(end.0[0], 0)), end)
    } else {
        if node.children.is_empty() {
            node.children = cells(b.free())
                .map(|cell| Node { cell, rave_wins: 4.0, rave_visits: 8.0, ..Node::default() })
                .collect()
        }
        let worth = |n: &Node| {
            let beta =
                n.rave_visits / (n.rave_visits + n.visits + n.rave_visits * n.visits / 1000.0);
            (1e6 * (beta * n.rave_wins / n.rave_visits + (1.0 - beta) * n.wins / n.visits.max(1.0)))
                as i32
        };
        let child = node.children.iter_mut().max_by_key(|n| worth(n)).unwrap();
        let (winner, end) = simulate(child, b.with(child.cell), random);
        for n in node.children.iter_mut().filter(|n| end.0[mover] >> n.cell & 1 == 1) {
            (n.rave_visits, n.rave_wins) =
                (n.rave_visits + 1.0, n.rave_wins + f32::from(winner == mover));
        }
        (winner, end)
    };
    (node.visits, node.wins) = (node.visits + 1.0, node.wins + f32::from(winner != mover));
    (winner, end)
}

fn main() {
    const TIME: Duration = Duration::from_millis(30);
    const PLAYOUTS: u64 = 1500;
    let ours = |limits: Limits| {
        let mut engine = Mcts::new(Hex).with_seed(seed()).with_rave(true);
        move |board: &Board, _: &[Board]| engine.search(board, &limits)
    };
    let (mut peer, mut random) = (peer(), fastrand::Rng::with_seed(seed()));
    peer.set_timeout(TIME);
    let by_hand = |board: &Board, _: &[Board]| {
        let mut root = Node::default();
        for _ in 0..PLAYOUTS {
            simulate(&mut root, *board, &mut random);
        }
        root.children.iter().max_by_key(|n| n.visits as u32).unwrap().cell
    };
    let games = Match::new(Hex, arena::openings(Hex, &Board([0; 2]), 2, openings(30), seed()));
    let timed = games
        .play(
            ("Mcts", ours(Limits::none().with_time(TIME))),
            ("minimax", |board, _| peer.choose_move(board).unwrap()),
        )
        .unwrap();
    let counted = games
        .play(("Mcts", ours(Limits::none().with_nodes(PLAYOUTS))), ("by hand", by_hand))
        .unwrap();
    let [timed, counted] = [timed, counted].map(|results| 100.0 * results.share());
    finish(
        timed >= 85.0 && counted >= 50.0,
        format!(
            "Hex: {timed:.0}% against minimax at equal time (target 85%), {counted:.0}% against RAVE by hand at equal playouts (50%)"
        ),
    )
}
