//! The bot, and one search of it told in UCI's words.

use std::io::Write as _;

use cozy_chess::Move;
use cozy_chess::util::display_uci_move;
use spielbaum::{AlphaBeta, CancelToken, Error, Game, Score, Stats};

use crate::estimate::{FUTILITY_MARGIN, estimate};
use crate::rules::{Chess, Position};
use crate::uci::Go;

/// Not a `fn` pointer, so that the search can inline it.
pub struct Estimate;

impl spielbaum::Heuristic<Position, i32> for Estimate {
    fn estimate(&self, position: &Position) -> i32 {
        estimate(position)
    }
}

pub type Bot = AlphaBeta<Chess, Estimate>;

pub fn bot() -> Bot {
    AlphaBeta::new(Chess, Estimate)
        .with_quiescence(16)
        .with_repetition_limit(3)
        .with_selective_search(true)
        .with_futility_margin(FUTILITY_MARGIN)
}

/// If the other program has gone, the end of its input follows, and that ends this one.
pub fn send(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Searches the last position of `game` for so many `lines`, and gives the `bestmove` to send.
pub fn think(
    bot: &mut Bot,
    game: &[Position],
    (go, lines): (&Go, usize),
    stop: &CancelToken,
) -> Result<String, Error> {
    let root = &game[game.len() - 1];
    let limits = go.limits.clone().with_cancel(stop.clone());
    if Chess.payoff(root).is_some() {
        send(format!(
            "info depth 0 score {} 0",
            if Chess.is_threatened(root) { "mate" } else { "cp" }
        ));
        return Ok("bestmove 0000".to_owned());
    }
    bot.set_history(game);
    bot.set_depth(go.depth);
    let tell = |depth: u32, rank: usize, score: Score, line: &[Move], stats: &Stats| {
        let nodes = stats.expanded();
        let time = stats.elapsed();
        let speed = (nodes as f64 / time.as_secs_f64().max(1e-6)) as u64;
        let value = for_mover(root, score);
        let line = spelt(root, line).join(" ");
        let unit = if score.winner().is_some() { "mate" } else { "cp" };
        let time = time.as_millis();
        send(format!(
            "info depth {depth} multipv {rank} score {unit} {value} nodes {nodes} nps {speed} time {time} pv {line}"
        ));
        if score.winner().is_some()
            && go.mate.is_some_and(|moves| (1..=i64::from(moves)).contains(&value))
        {
            stop.cancel();
        }
    };

    let line = if lines > 1 {
        let analysis = bot.analyse_best_with(root, lines, go.moves.as_deref(), &limits, |now| {
            for (rank, scored) in (1..).zip(now.moves()).filter(|_| now.is_improvement()) {
                tell(now.depth(), rank, scored.score(), scored.line(), now.stats());
            }
        })?;
        analysis.best().map_or(Vec::new(), |best| best.line().to_vec())
    } else {
        let progress = |now: &spielbaum::Progress<spielbaum::Decision<Move>>| {
            if now.is_improvement() {
                tell(now.depth(), 1, now.score(), now.line(), now.stats());
            }
        };
        let decision = match &go.moves {
            Some(moves) => bot.search_among_with(root, moves, &limits, progress)?,
            None => bot.search_with(root, &limits, progress)?,
        };
        // A depth that was cut short may have found a better move.
        if decision.stopped().is_some() {
            tell(decision.depth(), 1, decision.score(), decision.line(), decision.stats());
        }
        decision.line().to_vec()
    };
    let moves: Vec<_> = spelt(root, &line).into_iter().take(2).collect();
    Ok(format!("bestmove {}", moves.join(" ponder ")))
}

/// Hundredths of a pawn or moves to the mate, for the side to move.
fn for_mover(root: &Position, score: Score) -> i64 {
    let size = score.plies().map_or(score.value().unsigned_abs(), |plies| plies.div_ceil(2));
    let is_ahead = (score.value() > 0) == (Chess.to_move(root) == spielbaum::Player::Max);
    if is_ahead { size.into() } else { -i64::from(size) }
}

fn spelt(root: &Position, line: &[Move]) -> Vec<String> {
    let spell = |position: &mut Position, mv: &Move| {
        let word = display_uci_move(&position.0, *mv).to_string();
        *position = Chess.play(position, mv);
        Some(word)
    };
    line.iter().scan(root.clone(), spell).collect()
}
