//! The bots. To add a game, implement [`OnPage`] for it, and name it in `with_game!`.
//!
//! The page knows a move by the cell that it fills, and a position by the moves that led to it.

use std::time::Duration;

use js_sys::Function;
use serde::{Deserialize, Serialize};
use spielbaum::tictactoe::{self, OpenLines, TicTacToe};
use spielbaum::{AlphaBeta, Game, Heuristic, Limits, Player, Score, ScoredMove, Stats, Strength};
use wasm_bindgen::prelude::*;

use crate::connect_four::{self, ConnectFour, HEIGHT, WIDTH};
use crate::{Answer, answer, tell, work};

/// The default state is the start, and each move fills one free cell. It may change others too.
trait OnPage: Game<State: Default> + Copy {
    const COLUMNS: usize;
    /// Whether a click anywhere in a column means that column's move.
    const HAS_GRAVITY: bool;
    /// How many in a line win, in a game that is won that way. The page marks them.
    const IN_A_ROW: Option<usize> = None;

    /// Row by row, from the top.
    fn cells(state: &Self::State) -> Vec<Option<Player>>;
    fn name(mv: &Self::Move) -> String;
    fn estimate(state: &Self::State) -> i32;
}

impl OnPage for TicTacToe {
    const COLUMNS: usize = 3;
    const HAS_GRAVITY: bool = false;
    const IN_A_ROW: Option<usize> = Some(3);

    fn cells(board: &tictactoe::Board) -> Vec<Option<Player>> {
        board.marks().map(|mark| mark.map(Player::from)).collect()
    }

    fn name(cell: &tictactoe::Cell) -> String {
        format!("cell {cell}")
    }

    fn estimate(board: &tictactoe::Board) -> i32 {
        OpenLines.estimate(board)
    }
}

impl OnPage for ConnectFour {
    const COLUMNS: usize = WIDTH as usize;
    const HAS_GRAVITY: bool = true;
    const IN_A_ROW: Option<usize> = Some(4);

    fn cells(position: &connect_four::Position) -> Vec<Option<Player>> {
        let row = |row| (0..WIDTH).map(move |column| position.stone_at(column, row));
        (0..HEIGHT).rev().flat_map(row).collect()
    }

    fn name(column: &u8) -> String {
        format!("column {}", column + 1)
    }

    fn estimate(position: &connect_four::Position) -> i32 {
        position.estimate()
    }
}

macro_rules! with_game {
    ($name:expr, $function:ident($($argument:expr),*)) => {
        match $name {
            "tictactoe" => $function(TicTacToe, $($argument),*),
            "connect-four" => $function(ConnectFour, $($argument),*),
            other => Err(JsError::new(&format!("there is no game called {other}"))),
        }
    };
}

/// What there is to draw after the moves of `history`.
#[wasm_bindgen]
pub fn position(game: &str, history: &[usize]) -> Answer {
    with_game!(game, show(history))
}

/// The score of every move after those of `history`, and the one that a bot of this `level` picks.
#[wasm_bindgen]
pub fn analyse(game: &str, history: &[usize], level: JsValue, progress: &Function) -> Answer {
    with_game!(game, search(history, serde_wasm_bindgen::from_value(level)?, progress))
}

#[derive(Deserialize)]
struct Level {
    depth: Option<u32>,
    seconds: f64,
    skill: f64,
    seed: u32,
}

fn search<G: OnPage>(game: G, history: &[usize], level: Level, progress: &Function) -> Answer {
    let state = replay(game, history)?;
    let mut bot = AlphaBeta::new(game, G::estimate);
    bot.set_depth(level.depth);
    let limits = Limits::none().with_time(Duration::try_from_secs_f64(level.seconds)?);
    let analysis = bot.analyse_with(&state, &limits, |now| {
        tell(progress, Scores::new(game, &state, now.moves(), now.depth(), now.stats()));
    })?;

    let pick = Strength::new(level.skill, level.seed.into())?.pick(&analysis);
    answer(Scores {
        pick: pick.and_then(|scored| cell_of(game, &state, scored.mv())),
        ..Scores::new(game, &state, analysis.moves(), analysis.depth(), analysis.stats())
    })
}

#[derive(Serialize)]
struct Scores {
    moves: Vec<Scored>,
    /// Until the search has ended, the best so far.
    pick: Option<usize>,
    summary: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scored {
    cell: Option<usize>,
    name: String,
    score: String,
    is_best: bool,
}

impl Scores {
    fn new<G: OnPage>(
        game: G,
        state: &G::State,
        moves: &[ScoredMove<G::Move>],
        depth: u32,
        stats: &Stats,
    ) -> Self {
        let scores = moves.iter().map(ScoredMove::score);
        let best = if game.to_move(state) == Player::Max { scores.max() } else { scores.min() };
        let scored = |scored: &ScoredMove<G::Move>| Scored {
            cell: cell_of(game, state, scored.mv()),
            name: G::name(scored.mv()),
            score: describe(scored.score(), scored.is_exact()),
            is_best: Some(scored.score()) == best,
        };
        let mut moves: Vec<_> = moves.iter().map(scored).collect();
        let pick = moves.iter().find(|scored| scored.is_best).and_then(|scored| scored.cell);
        moves.sort_by(|a, b| a.name.cmp(&b.name));
        Self { moves, pick, summary: format!("depth {depth}, {}", work(stats)) }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    columns: usize,
    has_gravity: bool,
    cells: Vec<&'static str>,
    playable: Vec<usize>,
    /// `None` when the game is over.
    to_move: Option<&'static str>,
    winner: Option<&'static str>,
    winning_cells: Vec<usize>,
}

fn show<G: OnPage>(game: G, history: &[usize]) -> Answer {
    let state = replay(game, history)?;
    let payoff = game.payoff(&state);
    let moves = game.legal_moves(&state);
    let winner = |payoff: i32| mark(if payoff > 0 { Player::Max } else { Player::Min });
    answer(Position {
        columns: G::COLUMNS,
        has_gravity: G::HAS_GRAVITY,
        cells: G::cells(&state).into_iter().map(|cell| cell.map_or("", mark)).collect(),
        playable: moves.iter().filter_map(|mv| cell_of(game, &state, mv)).collect(),
        to_move: payoff.is_none().then(|| mark(game.to_move(&state))),
        winner: payoff.filter(|&payoff| payoff != 0).map(winner),
        winning_cells: winning_cells::<G>(&G::cells(&state)),
    })
}

fn winning_cells<G: OnPage>(cells: &[Option<Player>]) -> Vec<usize> {
    let Some(length) = G::IN_A_ROW else { return Vec::new() };
    let mut winning = Vec::new();
    for start in (0..cells.len()).filter(|&cell| cells[cell].is_some()) {
        for (down, right) in [(0, 1), (1, -1), (1, 0), (1, 1)] {
            let next = |&cell: &usize| {
                let column = (cell % G::COLUMNS).checked_add_signed(right)?;
                (column < G::COLUMNS).then_some((cell / G::COLUMNS + down) * G::COLUMNS + column)
            };
            let line = std::iter::successors(Some(start), next).take(length);
            if line.clone().filter(|&cell| cells.get(cell) == Some(&cells[start])).count() == length
            {
                winning.extend(line);
            }
        }
    }
    winning
}

/// Short enough to fit a cell.
pub fn describe(score: Score, is_exact: bool) -> String {
    match score.winner().zip(score.plies()) {
        Some((winner, 0)) => format!("{} has won", mark(winner)),
        Some((winner, plies)) => format!("{} in {plies}", mark(winner)),
        None if is_exact => "draw".to_owned(),
        None if score.value() == 0 => "0".to_owned(),
        None => format!("{:+}", score.value()),
    }
}

fn mark(player: Player) -> &'static str {
    if player == Player::Max { "X" } else { "O" }
}

fn cell_of<G: OnPage>(game: G, state: &G::State, mv: &G::Move) -> Option<usize> {
    let after = G::cells(&game.play(state, mv));
    G::cells(state)
        .into_iter()
        .zip(after)
        .position(|(before, after)| before.is_none() && after.is_some())
}

fn replay<G: OnPage>(game: G, history: &[usize]) -> Result<G::State, JsError> {
    history.iter().try_fold(G::State::default(), |state, &cell| {
        let mut moves = game.legal_moves(&state).into_iter();
        let mv = moves.find(|mv| cell_of(game, &state, mv) == Some(cell));
        Ok(game.play(&state, &mv.ok_or_else(|| JsError::new("that move is not legal"))?))
    })
}
