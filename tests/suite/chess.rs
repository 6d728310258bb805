//! Someone else's game plugs in: chess, by the `cozy-chess` crate.

#[path = "../../examples/chess/estimate.rs"]
mod estimate;
#[path = "../../examples/chess/rules.rs"]
mod rules;

use estimate::{FUTILITY_MARGIN, estimate};
use rules::{Chess, Position};
use spielbaum::{AlphaBeta, Game, Heuristic, Limits, Zero, check};

fn position(fen: &str) -> Position {
    Position(format!("{fen} - - 0 1").parse().unwrap())
}

#[test]
fn the_rules_pass_perft_and_the_checks() {
    assert_eq!(check::perft(Chess, &Position::default(), 4), 197_281);
    check::game(Chess, estimate, &Position::default(), check::Playouts::new(20)).assert_ok();
}

#[test]
fn quiescence_answers_a_check_and_so_sees_a_fork() {
    let mut engine = AlphaBeta::new(Chess, estimate).with_quiescence(8).with_depth(1);
    let decision =
        engine.search(&position("q3k3/2p4p/8/1N6/8/8/1P5P/4K3 w"), &Limits::none()).unwrap();
    assert_eq!(decision.line()[0].to_string(), "b5c7");
    assert!(decision.score().value() > 200, "{decision}");
}

#[test]
fn a_perpetual_check_is_a_draw_though_the_counter_runs_on() {
    for is_selective in [false, true] {
        let engine = AlphaBeta::new(Chess, estimate).with_quiescence(8).with_depth(7);
        let mut engine = engine.with_repetition_limit(3).with_selective_search(is_selective);
        let decision = engine.search(&position("6k1/6p1/8/7Q/8/8/rrq3PP/7K w"), &Limits::none());
        assert_eq!(decision.unwrap().score().to_string(), "0");
    }
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn mates_come_at_the_exact_distance() {
    let selective = AlphaBeta::new(Chess, estimate).with_selective_search(true).with_quiescence(4);
    assert_eq!(share_of_mates(AlphaBeta::new(Chess, Zero), &Limits::none()), 1.0);
    // Pruning may hide a mate for long, but what is announced must be true.
    let selective = selective.with_futility_margin(FUTILITY_MARGIN).with_repetition_limit(3);
    assert!(share_of_mates(selective, &Limits::none().with_nodes(300_000)) > 0.5);
}

/// The share that is proved within `limits`.
fn share_of_mates(
    mut engine: AlphaBeta<Chess, impl Heuristic<Position, i32>>,
    limits: &Limits,
) -> f64 {
    let mut proved = 0;
    let mut all = 0;
    for (file, distances) in
        [("chess/matetrack_1to5.epd", 1..=3), ("chess/matedtrack_1to4.epd", -2..=-1)]
    {
        let mut tested = 0;
        for words in crate::data(file) {
            let mate: i32 = words[5].trim_matches(['#', ';']).parse().unwrap();
            if distances.contains(&mate) {
                let position = Position(format!("{} 0 1", words[..4].join(" ")).parse().unwrap());
                let mover = Chess.to_move(&position);
                let (winner, plies) =
                    if mate > 0 { (mover, 2 * mate - 1) } else { (mover.opponent(), -2 * mate) };
                let decision = engine.search(&position, limits).unwrap();
                let score = decision.score();
                let plies = plies as u32;
                let is_true = |found| score.winner() == Some(winner) && found >= plies;
                assert!(score.plies().is_none_or(is_true), "{words:?}");
                if decision.is_exact() {
                    assert_eq!(score.plies(), Some(plies), "{words:?}");
                    assert_eq!(decision.line().len(), plies as usize, "{words:?}");
                    proved += 1;
                }
                tested += 1;
            }
        }
        assert!(tested >= 10, "only {tested} positions in {file}");
        all += tested;
    }
    f64::from(proved) / f64::from(all)
}
