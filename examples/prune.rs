//! Checks a homework tree: its minimax value, and what alpha-beta skips.

mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input;
use common::picture::Picture;
use spielbaum::{Cut, Game, LiteralNode, LiteralTree, Player, Recording};

/// Runs alpha-beta on a tree of leaf values, from left to right, and draws what it did.
#[derive(Parser)]
#[command(name = "prune", allow_negative_numbers = true)]
struct Options {
    /// Nested lists of whole numbers, or `-` to read them from stdin
    #[arg(value_name = "TREE", default_value = "[[3,12,8],[2,4,6],[14,5,2]]")]
    text: String,

    /// Read the tree from a file
    #[arg(long, value_name = "F", conflicts_with = "text")]
    file: Option<PathBuf>,

    /// Let Min move at the root
    #[arg(long)]
    min_first: bool,

    /// Use plain minimax, which skips nothing
    #[arg(long)]
    no_pruning: bool,

    /// Draw the search: to a .txt, .dot or .svg file, or to the terminal for `-`
    #[arg(long, value_name = "FILE", default_value = "-", value_parser = Picture::parse)]
    tree: Picture,
}

fn main() -> ExitCode {
    cli::main(|| run(Options::parse()))
}

fn run(options: Options) -> Fallible<Exit> {
    let path = options.file.or((options.text == "-").then(|| "-".into()));
    let text = path.map_or(Ok(options.text), |path| input::read_text(&path))?;
    let game = text.parse::<LiteralTree>()?.with_first(if options.min_first {
        Player::Min
    } else {
        Player::Max
    });
    let record = |recording| {
        if options.no_pruning {
            game.record_minimax(recording)
        } else {
            game.record_alpha_beta(recording)
        }
    };
    options.tree.draw(&record(Recording::new()).1.diagram())?;

    let (decision, tree) = record(Recording::new().with_max_nodes(usize::MAX));
    let searched = tree
        .nodes()
        .iter()
        .map(|node| *node.state())
        .filter(|node| node.value().is_some())
        .collect();
    let skipped = skipped_leaves(&game, &searched);
    say!("Value: {}", decision.score().value());
    say!("Cuts: {} alpha, {} beta", tree.cuts(Cut::Alpha), tree.cuts(Cut::Beta));
    say!(
        "Skipped leaves: {}",
        if skipped.is_empty() { "none".to_owned() } else { skipped.join(", ") }
    );
    Ok(Exit::Solved)
}

/// From left to right.
fn skipped_leaves(
    game: &LiteralTree,
    searched: &std::collections::HashSet<LiteralNode>,
) -> Vec<String> {
    let (mut skipped, mut pending) = (Vec::new(), vec![game.root()]);
    while let Some(node) = pending.pop() {
        skipped.extend(
            (node.value().is_some() && !searched.contains(&node)).then(|| node.to_string()),
        );
        pending.extend(game.legal_moves(&node).into_iter().rev());
    }
    skipped
}
