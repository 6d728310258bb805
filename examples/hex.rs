//! A game with no good estimate: Hex. Max (X) joins top and bottom, and Min (O) left and right.

use spielbaum::{Error, Game, Limits, Mcts, Player};

/// A board is a bit for each cell, in seven rows of eight. The eighth bit keeps the rows apart.
const TOP: u64 = 0x7f;
const LEFT: u64 = 0x01_0101_0101_0101;
const CELLS: u64 = TOP * LEFT;

struct Hex;

/// Whether `stones` lead from one edge to the other.
fn joins(stones: u64, from: u64, to: u64) -> bool {
    let mut reached = stones & from;
    let mut before = 0;
    while reached != before {
        before = reached;
        reached |= stones
            & [1, 7, 8].into_iter().fold(0, |near, step| near | before << step | before >> step);
    }
    reached & to != 0
}

impl Game for Hex {
    /// The stones of Max, and of Min.
    type State = [u64; 2];
    type Move = u32;

    fn to_move(&self, [x, o]: &[u64; 2]) -> Player {
        if x.count_ones() == o.count_ones() { Player::Max } else { Player::Min }
    }

    fn moves(&self, &[x, o]: &[u64; 2]) -> impl IntoIterator<Item = u32> {
        (0..56).filter(move |cell| (CELLS & !x & !o) >> cell & 1 == 1)
    }

    fn play(&self, &[x, o]: &[u64; 2], cell: &u32) -> [u64; 2] {
        if self.to_move(&[x, o]) == Player::Max { [x | 1 << cell, o] } else { [x, o | 1 << cell] }
    }

    fn payoff(&self, &[x, o]: &[u64; 2]) -> Option<i32> {
        joins(x, TOP, TOP << 48).then_some(1).or(joins(o, LEFT, LEFT << 6).then_some(-1))
    }

    // With this, one win is a proof, since there is no larger one to look for.
    fn payoff_range(&self, _: &[u64; 2]) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}

fn main() -> Result<(), Error> {
    // In Hex a cell is worth much the same whenever it is taken, which is what RAVE needs.
    let mut bot = Mcts::new(Hex).with_rave(true);
    let limits = Limits::none().with_nodes(5000);
    let mut board = [0, 0];
    let mut story = String::new();
    while let expectation = bot.search(&board, &limits)?
        && let Some(cell) = expectation.best_move()
    {
        let column = char::from(b'a' + *cell as u8 % 8);
        let row = cell / 8 + 1;
        story += &format!(
            "{} takes {column}{row}  ({:+.2})\n",
            Hex.to_move(&board),
            expectation.value()
        );
        board = Hex.play(&board, cell);
    }
    for row in 0..7 {
        let stone = |cell: usize| {
            [" .", " X", " O"][(board[0] >> cell & 1 | (board[1] >> cell & 1) << 1) as usize]
        };
        story += &format!(
            "{}{}\n",
            " ".repeat(row),
            (8 * row..8 * row + 7).map(stone).collect::<String>()
        );
    }
    story += &format!("{} wins.\n", Hex.to_move(&board).opponent());
    // Unlike `print!`, this does not panic when the reader has gone.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), story.as_bytes());
    Ok(())
}
