//! `--analyse`: every move of a board, with its score.

use indicatif::HumanCount;
use serde_json::json;
use spielbaum::tictactoe::{Board, Cell, OpenLines, TicTacToe};
use spielbaum::{AlphaBeta, Analysis, Minimax, Recording, ScoredMove};

use crate::common::cli::{self, Fallible};
use crate::common::picture::Picture;
use crate::common::play::Playable;
use crate::options::Options;
use crate::say;

pub fn run(options: &Options, board: Board) -> Fallible {
    Picture::check(options.tree.as_ref(), options.json)?;
    let limits = options.limits(board.shape()).with_cancel(cli::cancel_on_interrupt()?);
    let spinner = cli::spinner();
    let analysis = options.engine().analyse_with(&board, &limits, |progress| {
        if !progress.is_improvement() {
            spinner.set_message(format!("{} plies searched (Ctrl-C stops)", progress.depth()));
        }
    })?;
    drop(spinner);
    if options.json {
        say!("{}", as_json(options, board, &analysis));
    } else {
        say!("{}", options.shown(in_words(board, &analysis)));
    }

    // The textbook engines make one pass, so they look as far as the analysis came.
    let depth = options.depth.unwrap_or(if analysis.is_exact() {
        board.shape().cells() as u32
    } else {
        analysis.depth()
    });
    let minimax =
        |is_pruning| Minimax::new(TicTacToe, OpenLines).with_pruning(is_pruning).with_depth(depth);
    if !options.json && !board.is_over() {
        let limits = limits.clone().with_nodes(1_000_000);
        say!("\nPositions generated to find the best move:");
        for (name, decision) in [
            ("minimax", minimax(false).search(&board, &limits)?),
            ("textbook alpha-beta", minimax(true).search(&board, &limits)?),
            (
                "tuned engine",
                AlphaBeta::new(TicTacToe, OpenLines).with_depth(depth).search(&board, &limits)?,
            ),
        ] {
            let (more, stopped) =
                if decision.stopped().is_some() { ("over ", " (stopped)") } else { ("", "") };
            say!(
                "  {name:<20}{:>15}{stopped}",
                format!("{more}{}", HumanCount(decision.stats().generated()))
            );
        }
    }
    if let Some(picture) = &options.tree {
        let (_, tree) =
            minimax(true).record(&board, &limits, Recording::new().with_max_nodes(300))?;
        let rows = |board: &Board| {
            options.shown(board).lines().take(board.shape().height()).collect::<Vec<_>>().join("\n")
        };
        picture.draw(&tree.diagram_with(rows, Cell::to_string))?;
    }
    Ok(())
}

fn as_json(options: &Options, board: Board, analysis: &Analysis<Cell>) -> serde_json::Value {
    let scored = |scored: &ScoredMove<Cell>| {
        json!({
            "cell": scored.mv().number(),
            "value": scored.score().value() * if options.is_swapped() { -1 } else { 1 },
            "winner": scored.score().winner().map(|winner| options.shown(TicTacToe::side(winner))),
            "plies": scored.score().plies(),
        })
    };
    json!({
        "to_move": options.shown(board.to_move()),
        "best": analysis.best_move().map(|cell| cell.number()),
        "moves": analysis.moves().iter().map(scored).collect::<Vec<_>>(),
        "depth": analysis.depth(),
        "exact": analysis.is_exact(),
    })
}

fn in_words(board: Board, analysis: &Analysis<Cell>) -> String {
    let Some(best) = analysis.best() else {
        let result =
            board.winner().map_or("a draw".to_owned(), |winner| format!("{winner} has won"));
        return format!("{board:#}\n\nThe game is over: {result}.");
    };
    let reach = match analysis.stopped() {
        _ if analysis.is_exact() => "exact".to_owned(),
        Some(reason) => format!("{} plies deep, then {reason}", analysis.depth()),
        None => format!("{} plies deep", analysis.depth()),
    };
    let mut text =
        format!("{board:#}\n\n{} to move. Scores are from X's side ({reach}).\n", board.to_move());
    for scored in analysis.moves() {
        let mark = if scored.score() == best.score() { "  <- best" } else { "" };
        let score = TicTacToe::describe(scored.score(), scored.is_exact());
        text += &format!("  cell {:>2}: {score}{mark}\n", scored.mv());
    }
    text + "Expected play: "
        + &best.line().iter().map(Cell::to_string).collect::<Vec<_>>().join(" ")
}
