//! The engines for games, all driven through one kind of game.

mod cases;
mod chance;
mod control;
mod exactness;
mod limits;
mod long_lived;
mod mcts;
mod multiplayer;
mod options;
pub mod oracle;
mod pins;
mod puct;
mod repetition;
mod rook;
mod safety;
mod selective;
#[cfg(not(target_family = "wasm"))]
mod stack;

use std::ops::RangeInclusive;

use spielbaum::{AlphaBeta, Decision, Error, Game, Heuristic, Limits, Minimax, Player};

/// What there is to know of one position.
#[derive(Clone, Debug)]
pub struct Spot {
    pub to_move: Player,
    pub moves: Vec<u64>,
    pub payoff: Option<i32>,
    pub estimate: i32,
    pub range: RangeInclusive<i32>,
    /// All the moves, if `None`.
    pub candidates: Option<Vec<u64>>,
    pub noisy: Vec<u64>,
    /// For each move, if chance makes it.
    pub odds: Option<Vec<f64>>,
}

pub fn turn(to_move: Player, moves: &[u64]) -> Spot {
    let range = i32::MIN..=i32::MAX;
    Spot {
        to_move,
        moves: moves.to_vec(),
        payoff: None,
        estimate: 0,
        range,
        candidates: None,
        noisy: Vec::new(),
        odds: None,
    }
}

pub fn max(moves: &[u64]) -> Spot {
    turn(Player::Max, moves)
}

pub fn min(moves: &[u64]) -> Spot {
    turn(Player::Min, moves)
}

pub fn end(payoff: i32) -> Spot {
    Spot { payoff: Some(payoff), ..max(&[]) }
}

pub fn dice(outcomes: &[(u64, f64)]) -> Spot {
    let (moves, odds): (Vec<_>, _) = outcomes.iter().copied().unzip();
    Spot { odds: Some(odds), ..max(&moves) }
}

/// Max at even numbers, and Min at odd ones.
pub fn alternating(state: u64, moves: &[u64]) -> Spot {
    Spot {
        range: -1..=1,
        ..turn(if state.is_multiple_of(2) { Player::Max } else { Player::Min }, moves)
    }
}

/// A game given by a rule, so that it can be endless. A move is the position that it leads to,
/// and the start is 0.
pub struct Rules(pub Box<dyn Fn(u64) -> Spot + Send + Sync>);

impl Rules {
    pub fn new(rule: impl Fn(u64) -> Spot + Send + Sync + 'static) -> Self {
        Self(Box::new(rule))
    }

    pub fn listed(spots: impl Into<Vec<Spot>>) -> Self {
        let spots = spots.into();
        Self::new(move |state| spots[state as usize].clone())
    }

    /// The same game with the sides swapped.
    pub fn mirrored(self) -> Self {
        Self::new(move |state| {
            let spot = self.0(state);
            let flipped =
                |end: &i32| if end.unsigned_abs() >= i32::MAX as u32 { !end } else { -end };
            Spot {
                to_move: spot.to_move.opponent(),
                payoff: spot.payoff.map(|payoff| -payoff),
                estimate: -spot.estimate,
                range: flipped(spot.range.end())..=flipped(spot.range.start()),
                ..spot
            }
        })
    }

    pub fn estimate(&self) -> Estimate<'_> {
        self
    }

    pub fn alpha_beta(&self) -> AlphaBeta<&Self, Estimate<'_>> {
        AlphaBeta::new(self, self.estimate())
    }
}

/// Each new pair of game and heuristic types takes seconds to compile. So the tests search a
/// `&Rules` with one of these wherever the types are not what they test.
pub type Estimate<'a, Value = i32> = &'a (dyn Heuristic<u64, Value> + Sync);

impl Heuristic<u64, i32> for Rules {
    fn estimate(&self, &state: &u64) -> i32 {
        let spot = self.0(state);
        assert!(spot.payoff.is_none(), "a finished game was estimated");
        spot.estimate
    }
}

impl Game for Rules {
    type State = u64;
    type Move = u64;

    fn to_move(&self, &state: &u64) -> Player {
        let spot = self.0(state);
        assert!(spot.odds.is_none(), "a chance position was asked whose turn it is");
        spot.to_move
    }

    fn is_chance(&self, &state: &u64) -> bool {
        self.0(state).odds.is_some()
    }

    fn odds(&self, &state: &u64, next: &u64) -> f64 {
        let Spot { moves, odds, .. } = self.0(state);
        odds.unwrap()[moves.iter().position(|mv| mv == next).unwrap()]
    }

    fn moves(&self, &state: &u64) -> impl IntoIterator<Item = u64> {
        self.0(state).moves
    }

    fn play(&self, _: &u64, &next: &u64) -> u64 {
        next
    }

    fn payoff(&self, &state: &u64) -> Option<i32> {
        self.0(state).payoff
    }

    fn candidate_moves(&self, &state: &u64) -> impl IntoIterator<Item = u64> {
        let spot = self.0(state);
        spot.candidates.unwrap_or(spot.moves)
    }

    fn payoff_range(&self, &state: &u64) -> RangeInclusive<i32> {
        self.0(state).range
    }

    fn noisy_moves(&self, &state: &u64) -> impl IntoIterator<Item = u64> {
        self.0(state).noisy
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Minimax { is_pruning: bool },
    AlphaBeta { threads: usize, table: usize },
}

pub const ENGINES: [Engine; 5] = [
    Engine::Minimax { is_pruning: false },
    Engine::Minimax { is_pruning: true },
    Engine::AlphaBeta { threads: 1, table: 1 << 26 },
    Engine::AlphaBeta { threads: 1, table: 0 },
    Engine::AlphaBeta { threads: 3, table: 1 << 26 },
];

impl Engine {
    pub fn search(
        self,
        game: &Rules,
        depth: Option<u32>,
        limits: &Limits,
    ) -> Result<Decision<u64>, Error> {
        match self {
            Self::Minimax { is_pruning } => {
                let engine = Minimax::new(game, game.estimate()).with_pruning(is_pruning);
                depth.into_iter().fold(engine, Minimax::with_depth).search(&0, limits)
            }
            Self::AlphaBeta { threads, table } => {
                let engine = game.alpha_beta().with_threads(threads).with_table_size(table);
                depth.into_iter().fold(engine, AlphaBeta::with_depth).search(&0, limits)
            }
        }
    }
}
