//! A `Game` of your own: Nim. Take any number of stones from one heap; the last stone wins.

use spielbaum::{AlphaBeta, Error, Game, Limits, Player, Zero};

struct Nim;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    heaps: [u8; 3],
    to_move: Player,
}

impl Game for Nim {
    type State = Position;
    /// A heap, and how many stones to take from it.
    type Move = (usize, u8);

    fn to_move(&self, position: &Position) -> Player {
        position.to_move
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = (usize, u8)> {
        (0..3).flat_map(|heap| (1..=position.heaps[heap]).map(move |stones| (heap, stones)))
    }

    fn play(&self, position: &Position, &(heap, stones): &(usize, u8)) -> Position {
        let mut heaps = position.heaps;
        heaps[heap] -= stones;
        Position { heaps, to_move: position.to_move.opponent() }
    }

    // Always from Max's side. Whoever is to move with no stones left has lost.
    fn payoff(&self, position: &Position) -> Option<i32> {
        (position.heaps == [0; 3]).then_some(if position.to_move == Player::Max { -1 } else { 1 })
    }

    // There is no larger win to look for, so the search can stop at the first that it proves.
    fn payoff_range(&self, _: &Position) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}

fn main() -> Result<(), Error> {
    // The game is small enough to search to the end, so it needs no estimate.
    let mut bot = AlphaBeta::new(Nim, Zero);
    let mut position = Position { heaps: [3, 4, 5], to_move: Player::Max };
    let mut story = String::new();
    while Nim.payoff(&position).is_none() {
        let decision = bot.search(&position, &Limits::none())?;
        let Some(&(heap, stones)) = decision.best_move() else { break };
        let Position { heaps, to_move } = position;
        let score = decision.score();
        story +=
            &format!("{heaps:?}  {to_move} takes {stones} from heap {}  ({score})\n", heap + 1);
        position = Nim.play(&position, &(heap, stones));
    }
    story += &format!("{} took the last stone, and wins.\n", position.to_move.opponent());
    // Unlike `print!`, this does not panic when the reader has gone.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), story.as_bytes());
    Ok(())
}
