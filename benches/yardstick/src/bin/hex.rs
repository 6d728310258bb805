//! Hex on 9x9, which has no good estimate: `Mcts` against that of `minimax`, and against RAVE by hand.
use minimax::{Strategy, Winner};
use spielbaum::arena::{self, Match};
use spielbaum::{Game, Limits, Mcts, Player};
use std::time::Duration;
use yardstick::*;

/// Nine rows of ten bits. Max joins top and bottom.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board([u128; 2]);
const TOP: u128 = 0x1ff;
const LEFT: u128 = {
    let (mut m, mut i) = (0, 0);
    while i < 9 {
        m |= 1 << (10 * i);
        i += 1
    }
    m
};
const ALL: u128 = TOP * LEFT;
const EDGES: [(u128, u128); 2] = [(TOP, TOP << 80), (LEFT, LEFT << 8)];
fn near(s: u128) -> u128 {
    (s | s << 1 | s >> 1 | s << 10 | s >> 10 | s << 9 | s >> 9) & ALL
}
fn flood(mut from: u128, through: u128) -> u128 {
    loop {
        let more = from | near(from) & through;
        if more == from {
            return from;
        }
        from = more;
    }
}
fn joins(stones: u128, side: usize) -> bool {
    flood(stones & EDGES[side].0, stones) & EDGES[side].1 != 0
}
fn cells(mut set: u128) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let c = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        c
    })
}
impl Board {
    fn mover(&self) -> usize {
        (self.0[0] | self.0[1]).count_ones() as usize % 2
    }
    fn free(&self) -> u128 {
        ALL & !self.0[0] & !self.0[1]
    }
    fn with(mut self, cell: u8) -> Self {
        self.0[self.mover()] |= 1 << cell;
        self
    }
    fn is_over(&self) -> bool {
        joins(self.0[1 - self.mover()], 1 - self.mover())
    }
}
const CENTRE: u128 = 0x1f << 22 | 0x1f << 32 | 0x1f << 42 | 0x1f << 52 | 0x1f << 62;
#[derive(Clone, Copy)]
pub struct Hex;
impl Game for Hex {
    type State = Board;
    type Move = u8;
    fn to_move(&self, b: &Board) -> Player {
        [Player::Max, Player::Min][b.mover()]
    }
    fn moves(&self, b: &Board) -> impl IntoIterator<Item = u8> {
        cells(b.free() & CENTRE).chain(cells(b.free() & !CENTRE))
    }
    fn play(&self, b: &Board, &cell: &u8) -> Board {
        b.with(cell)
    }
    fn payoff(&self, b: &Board) -> Option<i32> {
        b.is_over().then(|| [-1, 1][b.mover()])
    }
    fn payoff_range(&self, _: &Board) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}
impl minimax::Game for Hex {
    type S = Board;
    type M = u8;
    fn generate_moves(b: &Board, moves: &mut Vec<u8>) -> Option<Winner> {
        Self::get_winner(b).or_else(|| {
            moves.extend(cells(b.free()));
            None
        })
    }
    fn apply(b: &mut Board, cell: u8) -> Option<Board> {
        Some(b.with(cell))
    }
    fn get_winner(b: &Board) -> Option<Winner> {
        b.is_over().then_some(Winner::PlayerJustMoved)
    }
}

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

fn peer() -> minimax::MonteCarloTreeSearch<Hex> {
    minimax::MonteCarloTreeSearch::new(
        minimax::MCTSOptions::default().with_num_threads(1).with_rollouts_before_expanding(5),
    )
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
        timed >= 85.0 && counted >= 40.0,
        format!(
            "Hex: {timed:.0}% against minimax at equal time (target 85%), {counted:.0}% against RAVE by hand at equal playouts (40%)"
        ),
    )
}
