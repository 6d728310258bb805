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

    /// Read a plain list as the leaves of a tree in which each node has so many children
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    branching: Option<u32>,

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
    let given: LiteralTree = text.parse()?;
    let game =
        options.branching.map_or(Ok(given.clone()), |count| grouped(&given, count as usize))?;
    let game = game.with_first(if options.min_first { Player::Min } else { Player::Max });
    let name = |&node: &LiteralNode| game.name_of(node);
    let record = |recording| {
        if options.no_pruning {
            game.record_minimax(recording)
        } else {
            game.record_alpha_beta(recording)
        }
    };
    options.tree.draw(&record(Recording::new()).1.diagram_with(name, name))?;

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
    if leaves_of(&game).is_some_and(|leaves| leaves.len() > 3) && options.branching.is_none() {
        say!(
            "This was read as one level. If these are the leaves of a deeper tree, pass --branching N."
        );
    }
    Ok(Exit::Solved)
}

/// The values of a tree that is a plain list.
fn leaves_of(game: &LiteralTree) -> Option<Vec<String>> {
    game.legal_moves(&game.root()).iter().map(|node| Some(node.value()?.to_string())).collect()
}

fn grouped(list: &LiteralTree, branching: usize) -> Fallible<LiteralTree> {
    let mut level = leaves_of(list)
        .filter(|leaves| !leaves.is_empty())
        .ok_or("--branching needs a plain list, like [2,7,8,9]")?;
    let count = level.len();
    while level.len() > 1 {
        if level.len() % branching != 0 {
            return Err(format!(
                "--branching {branching} needs a power of {branching} leaves, but there are {count}"
            )
            .into());
        }
        level =
            level.chunks(branching).map(|children| format!("[{}]", children.join(","))).collect();
    }
    Ok(level.concat().parse()?)
}

/// From left to right.
fn skipped_leaves(
    game: &LiteralTree,
    searched: &std::collections::HashSet<LiteralNode>,
) -> Vec<String> {
    let mut skipped = Vec::new();
    let mut pending = vec![game.root()];
    while let Some(node) = pending.pop() {
        skipped.extend(
            (node.value().is_some() && !searched.contains(&node)).then(|| game.name_of(node)),
        );
        pending.extend(game.legal_moves(&node).into_iter().rev());
    }
    skipped
}
