//! The integration tests, as one program so that they build quickly. Those marked `#[ignore]`
//! are slow, or need Graphviz or the public data in the folder that `SPIELBAUM_DATA` names.

mod api;
mod arena;
mod check;
mod chess;
mod examples;
mod fifteen;
mod games;
mod layers;
mod paths;
mod reuse;
mod seeded;
mod tictactoe;
mod tree;

use std::path::PathBuf;

use seeded::seeded;

fn data_path(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("SPIELBAUM_DATA").expect("SPIELBAUM_DATA should name the data folder"),
    )
    .join(name)
}

/// The words of each line of a file of the public data.
fn data(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(data_path(name)).expect(name);
    text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect()
}

/// An empty folder of its own for one test.
fn scratch(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
