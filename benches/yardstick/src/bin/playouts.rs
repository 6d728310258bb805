//! Playouts a second on the empty 9×9 Hex board: `Mcts` beside that of `minimax`.
use minimax::Strategy;
use spielbaum::Mcts;
use yardstick::{hex::*, *};

const PLAYOUTS: u32 = 50_000;

fn main() {
    let (start, limits) = (Board([0; 2]), limits().with_nodes(PLAYOUTS.into()));
    let ours = |has_rave| {
        Mcts::new(Hex).with_rave(has_rave).search(&start, &limits).unwrap().stats().expanded()
    };
    let theirs = || {
        let mut peer = peer();
        peer.set_max_rollouts(PLAYOUTS);
        peer.choose_move(&start).map_or(0, |_| PLAYOUTS.into())
    };
    let [plain, rave, peer] = race(3, [&mut || ours(false), &mut || ours(true), &mut || theirs()])
        .map(|time| f64::from(PLAYOUTS) / time);
    println!("playouts a second: {plain:.0}, with RAVE {rave:.0}; minimax {peer:.0}");
}
