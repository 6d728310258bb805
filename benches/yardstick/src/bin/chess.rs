//! `chess [SEED] [OPENINGS]`: `AlphaBeta` against a hand-written search with the same estimate, at
//! 10 ms a move.
use spielbaum::{Limits, arena::Match};
use std::time::Duration;
use yardstick::{chess::*, chess_by_hand::Hand, *};

const TIME: Duration = Duration::from_millis(10);

fn main() {
    // Both begin each game afresh.
    let (mut ours, mut hand) = (engine().with_selective_search(true), Hand::default());
    let results = Match::new(Chess, level_openings(openings(75)))
        .with_max_plies(300)
        .play(
            ("AlphaBeta", |now, past| {
                if past.len() <= 2 {
                    ours = engine().with_selective_search(true);
                }
                ours.set_history(past);
                ours.search(now, &Limits::none().with_time(TIME))
            }),
            ("by hand", |now, past| {
                if past.len() <= 2 {
                    hand = Hand::default();
                }
                let earlier: Vec<u64> = past[..past.len() - 1].iter().map(|p| p.0.hash()).collect();
                hand.search(&now.0, &earlier, 99, TIME).0
            }),
        )
        .unwrap();
    let share = 100.0 * results.share();
    finish(
        share >= 50.0,
        format!(
            "chess at 10 ms a move: {share:.0}% ({results}) against the hand-written search (target 50%)"
        ),
    )
}
