//! The bot, and one search of it told in UCI's words.

use std::io::Write as _;

use cozy_chess::Move;
use cozy_chess::util::display_uci_move;
use spielbaum::{AlphaBeta, CancelToken, Error, Game, Limits, Score, Stats};

use crate::estimate::{FUTILITY_MARGIN, estimate};
use crate::options::Options;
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

/// Selective search can overlook a mate for many plies, so `go mate` tries every move.
fn mate_finder() -> Bot {
    AlphaBeta::new(Chess, Estimate).with_quiescence(16).with_repetition_limit(3)
}

pub fn sized(bot: Bot, options: &Options) -> Bot {
    bot.with_table_size(options.table_mebibytes.saturating_mul(1 << 20))
        .with_threads(options.threads)
}

pub const NO_MOVE: &str = "bestmove 0000";

/// All that one search is told.
#[derive(Clone)]
pub struct Question {
    /// Every position so far, if there is a board.
    pub game: Option<Vec<Position>>,
    pub go: Go,
    pub options: Options,
}

/// If the other program has gone, the end of its input follows, and that ends this one.
pub fn send(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Searches the last position of the game, and gives the `bestmove` to send.
pub fn think(bot: &mut Bot, question: &Question, stop: &CancelToken) -> Result<String, Error> {
    let Question { game: Some(game), go, options } = question else {
        send("info string there is no board, since the last `position` was refused");
        return Ok(NO_MOVE.to_owned());
    };
    let root = &game[game.len() - 1];
    // Pondering is on the opponent's time.
    let limits = if go.is_pondering { Limits::none() } else { go.limits.clone() };
    let limits = limits.with_cancel(stop.clone());
    if Chess.payoff(root).is_some() {
        send(format!(
            "info depth 0 score {} 0",
            if Chess.is_threatened(root) { "mate" } else { "cp" }
        ));
        return Ok(NO_MOVE.to_owned());
    }
    let bot = if go.mate.is_some() { &mut sized(mate_finder(), options) } else { bot };
    bot.set_history(game);
    // A mate in n moves takes 2n - 1 plies.
    let mate_depth = go.mate.map(|moves| moves.max(1).saturating_mul(2) - 1);
    bot.set_depth(go.depth.into_iter().chain(mate_depth).min());
    let tell = |depth: u32, rank: usize, score: Score, line: &[Move], stats: &Stats| {
        let nodes = stats.expanded();
        let time = stats.elapsed();
        let speed = (nodes as f64 / time.as_secs_f64().max(1e-6)) as u64;
        let value = for_mover(root, score);
        let line = spelt(root, line).join(" ");
        let unit = if score.winner().is_some() { "mate" } else { "cp" };
        let time = time.as_millis();
        // The estimate is not calibrated to chances, so only a mate has them.
        let wdl = match score.winner().filter(|_| options.shows_wdl) {
            Some(_) if value > 0 => " wdl 1000 0 0",
            Some(_) => " wdl 0 0 1000",
            None => "",
        };
        send(format!(
            "info depth {depth} multipv {rank} score {unit} {value}{wdl} nodes {nodes} nps {speed} time {time} pv {line}"
        ));
    };

    let line = if options.lines > 1 {
        let analysis =
            bot.analyse_best_with(root, options.lines, go.moves.as_deref(), &limits, |now| {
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
