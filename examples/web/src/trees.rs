//! Searches, recorded and drawn.

use serde::{Deserialize, Serialize};
use spielbaum::fifteen::{MisplacedTiles, Puzzle};
use spielbaum::tictactoe::{self, OpenLines, TicTacToe};
use spielbaum::{
    Cut, Decision, Diagram, GameNote, LeastCost, Limits, LiteralNode, LiteralTree, Minimax, Player,
    Recording, Status, StopReason, Tree,
};
use wasm_bindgen::prelude::*;

use crate::{Answer, answer, counted, games, puzzle};

/// A larger picture could not be read, and a longer search would only add to what it leaves out.
const RECORDING: Recording = Recording::new().with_max_nodes(300);
const MAX_EXPANSIONS: u64 = 1_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    kind: Kind,
    text: String,
    depth: u32,
    is_pruning: bool,
    is_min_first: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Homework,
    TicTacToe,
    Puzzle,
}

#[derive(Serialize)]
struct Picture {
    svg: String,
    text: String,
    summary: String,
}

/// The picture of a search.
#[wasm_bindgen]
pub fn draw(question: JsValue) -> Answer {
    let question: Question = serde_wasm_bindgen::from_value(question)?;
    let limits = Limits::none().with_nodes(MAX_EXPANSIONS);
    let (diagram, summary) = match question.kind {
        Kind::Homework => homework(&question)?,
        Kind::TicTacToe => opening(&question, &limits)?,
        Kind::Puzzle => least_cost(&question, &limits)?,
    };
    answer(Picture { svg: diagram.to_svg(), text: diagram.to_text(), summary })
}

fn homework(question: &Question) -> Result<(Diagram, String), JsError> {
    let first = if question.is_min_first { Player::Min } else { Player::Max };
    let game = question.text.parse::<LiteralTree>()?.with_first(first);
    let (decision, tree) = match question.is_pruning {
        true => game.record_alpha_beta(RECORDING),
        false => game.record_minimax(RECORDING),
    };
    let name = |&node: &LiteralNode| game.name_of(node);
    let value = decision.score().value().to_string();
    Ok((tree.diagram_with(name, name), summary(&decision, &value, &tree)))
}

fn opening(question: &Question, limits: &Limits) -> Result<(Diagram, String), JsError> {
    let board: tictactoe::Board = question.text.parse()?;
    let engine = Minimax::new(TicTacToe, OpenLines).with_pruning(question.is_pruning);
    let (decision, tree) = engine.with_depth(question.depth).record(&board, limits, RECORDING)?;
    let value = games::describe(decision.score(), decision.is_exact());
    Ok((tree.diagram(), summary(&decision, &value, &tree)))
}

fn summary<State, Move>(
    decision: &Decision<Move>,
    value: &str,
    tree: &Tree<State, Move, GameNote<Move>>,
) -> String {
    let nodes = counted(decision.stats().generated(), "node");
    let alpha = tree.cuts(Cut::Alpha);
    let beta = tree.cuts(Cut::Beta);
    let result = match decision.stopped() {
        Some(StopReason::Memory) => "The tree is too deep for a browser's stack.".to_owned(),
        Some(_) => format!("Stopped after {nodes}."),
        None => format!("Value: {value}. Cuts: {alpha} alpha, {beta} beta. It made {nodes}."),
    };
    result + &left_out(tree)
}

fn left_out<State, Step, Note>(tree: &Tree<State, Step, Note>) -> String {
    match tree.left_out() {
        0 => String::new(),
        count => format!(" The picture leaves out {}.", counted(count, "node")),
    }
}

fn least_cost(question: &Question, limits: &Limits) -> Result<(Diagram, String), JsError> {
    let (board, goal) = puzzle::read(&question.text)?;
    let mut engine = LeastCost::new(Puzzle::new(goal), MisplacedTiles::new(goal));
    let (report, tree) = engine.record(&board, limits, RECORDING)?;
    let expanded = counted(report.stats().expanded(), "board");
    let moves = || counted(report.lower_bound(), "move");
    let summary = match report.status() {
        Status::Unsolvable => puzzle::why_unsolvable(board, goal),
        Status::Optimal => format!("Solved in {}, with {expanded} expanded.", moves()),
        _ => format!("Stopped with {expanded} expanded: it needs at least {}.", moves()),
    };
    Ok((tree.diagram(), summary + &left_out(&tree)))
}
