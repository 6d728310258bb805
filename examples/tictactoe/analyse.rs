//! `--analyse`: every move of a board, with its score.

use serde_json::json;
use spielbaum::tictactoe::{Board, Cell, Mark, TicTacToe};
use spielbaum::{Analysis, Player, ScoredMove};

use crate::common::cli::{self, Fallible};
use crate::common::play::Playable;
use crate::options::Options;
use crate::say;

pub fn run(options: &Options, board: Board) -> Fallible {
    let limits = options.limits(board.shape()).with_cancel(cli::cancel_on_interrupt()?);
    let spinner = cli::spinner();
    let analysis = options.engine().analyse_with(&board, &limits, |progress| {
        if !progress.is_improvement() {
            spinner.set_message(format!("{} plies searched (Ctrl-C stops)", progress.depth()));
        }
    })?;
    drop(spinner);
    if options.json {
        say!("{}", as_json(board, &analysis));
    } else {
        in_words(board, &analysis)?;
    }
    Ok(())
}

fn as_json(board: Board, analysis: &Analysis<Cell>) -> serde_json::Value {
    let scored = |scored: &ScoredMove<Cell>| {
        json!({
            "cell": scored.mv().number(),
            "value": scored.score().value(),
            "winner": scored.score().winner().map(TicTacToe::side),
            "plies": scored.score().plies(),
        })
    };
    json!({
        "to_move": board.to_move().to_string(),
        "best": analysis.best_move().map(|cell| cell.number()),
        "moves": analysis.moves().iter().map(scored).collect::<Vec<_>>(),
        "depth": analysis.depth(),
        "exact": analysis.is_exact(),
    })
}

fn in_words(board: Board, analysis: &Analysis<Cell>) -> Fallible {
    say!("{board:#}\n");
    let Some(best) = analysis.best() else {
        let result = board.winner().map_or("a draw".to_owned(), |winner| format!("{winner} has won"));
        say!("The game is over: {result}.");
        return Ok(());
    };
    let reach = match analysis.stopped() {
        _ if analysis.is_exact() => "exact".to_owned(),
        Some(reason) => format!("{} plies deep, then {reason}", analysis.depth()),
        None => format!("{} plies deep", analysis.depth()),
    };
    say!("{} to move. Scores are from {}'s side ({reach}).", board.to_move(), Mark::from(Player::Max));
    for scored in analysis.moves() {
        let mark = if scored.score() == best.score() { "  <- best" } else { "" };
        say!("  cell {:>2}: {}{mark}", scored.mv(), TicTacToe::describe(scored.score(), scored.is_exact()));
    }
    say!("Expected play: {}", best.line().iter().map(Cell::to_string).collect::<Vec<_>>().join(" "));
    Ok(())
}
