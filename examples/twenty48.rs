//! A game of one player against chance: the bot plays 2048, at 10 ms a move. A seed may follow.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use spielbaum::{Expectimax, Game, Limits, Player, SeededRng};

/// Sixteen exponents of four bits each, row by row; 0 is a free cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub(crate) board: u64,
    is_tile_due: bool,
}

pub(crate) const START: Position = Position { board: 0, is_tile_due: true };

/// The lowest bit of every cell.
const ONES: u64 = 0x1111_1111_1111_1111;

/// For every row that there can be: itself after a slide each way, and how good it looks.
pub(crate) struct Twenty48(Vec<([u16; 2], f32)>);

fn tiles(row: u16) -> [u16; 4] {
    [0, 4, 8, 12].map(|at| row >> at & 15)
}

fn mirrored(row: u16) -> u16 {
    tiles(row).into_iter().fold(0, |row, tile| row << 4 | tile)
}

fn slid_left(row: u16) -> u16 {
    let mut rest = tiles(row).into_iter().filter(|&tile| tile > 0).peekable();
    let mut next =
        || rest.next().map(|tile| tile + u16::from(tile < 15 && rest.next_if_eq(&tile).is_some()));
    [0, 4, 8, 12].map(|at| next().unwrap_or(0) << at).iter().sum()
}

/// A row is good if it has room, merges to come, few large tiles, and its tiles in order.
fn worth(row: u16) -> f32 {
    let room = |row| tiles(row).into_iter().filter(|&tile| tile == 0).count() as f32;
    let powers = |row, power| tiles(row).map(|tile| f32::from(tile).powf(power));
    let rises =
        |row| powers(row, 4.0).windows(2).map(|pair| (pair[1] - pair[0]).max(0.0)).sum::<f32>();
    let merges = room(slid_left(row)) - room(row);
    let bulk: f32 = powers(row, 3.5).iter().sum();
    300.0 * room(row) + 1000.0 * merges - 40.0 * rises(row).min(rises(mirrored(row))) - 10.0 * bulk
}

fn rows(board: u64) -> [u16; 4] {
    [0, 16, 32, 48].map(|at| (board >> at) as u16)
}

fn transposed(board: u64) -> u64 {
    let swap = |board: u64, mask: u64, by: u32| {
        let change = (board ^ board >> by) & mask;
        board ^ change ^ change << by
    };
    swap(swap(board, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24)
}

fn free_cells(board: u64) -> u64 {
    !(board | board >> 1 | board >> 2 | board >> 3) & ONES
}

impl Twenty48 {
    pub(crate) fn new() -> Self {
        let entry = |row| ([slid_left(row), mirrored(slid_left(mirrored(row)))], worth(row));
        Self((0..=u16::MAX).map(entry).collect())
    }

    fn slides(&self, board: u64) -> [u64; 4] {
        let slide = |board: u64, way: usize| {
            let slid = rows(board).map(|row| u64::from(self.0[usize::from(row)].0[way]));
            slid.into_iter().rev().fold(0, |board, row| board << 16 | row)
        };
        let columns = transposed(board);
        [
            slide(board, 0),
            slide(board, 1),
            transposed(slide(columns, 0)),
            transposed(slide(columns, 1)),
        ]
    }

    pub(crate) fn estimate(&self, position: &Position) -> f64 {
        let lines = [position.board, transposed(position.board)].map(rows);
        lines.as_flattened().iter().map(|&row| self.0[usize::from(row)].1).sum::<f32>().into()
    }
}

impl Game for Twenty48 {
    type State = Position;
    /// The board that it leads to, so that no slide is worked out twice.
    type Move = u64;

    fn to_move(&self, _: &Position) -> Player {
        Player::Max
    }

    fn is_chance(&self, position: &Position) -> bool {
        position.is_tile_due
    }

    fn moves(&self, &Position { board, is_tile_due }: &Position) -> impl IntoIterator<Item = u64> {
        // Each free cell gives a bit for a new 2, and one for a new 4.
        let mut tiles = if is_tile_due { 3 * free_cells(board) } else { 0 };
        let new_tiles = std::iter::from_fn(move || {
            let tile = tiles & tiles.wrapping_neg();
            tiles ^= tile;
            (tile != 0).then_some(board | tile)
        });
        let slides = if is_tile_due { [board; 4] } else { self.slides(board) };
        new_tiles.chain(slides.into_iter().filter(move |&next| next != board))
    }

    fn odds(&self, position: &Position, next: &u64) -> f64 {
        if (next ^ position.board) & ONES == 0 { 0.1 } else { 0.9 }
    }

    fn play(&self, position: &Position, &board: &u64) -> Position {
        Position { board, is_tile_due: !position.is_tile_due }
    }

    // The game can only be lost, which is worse than any estimate.
    fn payoff(&self, &Position { board, is_tile_due }: &Position) -> Option<i32> {
        (!is_tile_due && free_cells(board) == 0 && self.slides(board) == [board; 4])
            .then_some(-10_000_000)
    }
}

pub(crate) fn with_new_tile(
    game: &Twenty48,
    position: &Position,
    dice: &mut SeededRng,
) -> Position {
    let boards = game.legal_moves(position);
    game.play(
        position,
        &boards[2 * dice.below(boards.len() / 2) + usize::from(dice.below(10) == 0)],
    )
}

pub(crate) fn largest_tile(board: u64) -> u32 {
    1 << rows(board).map(tiles).as_flattened().iter().fold(0, |most, &tile| tile.max(most))
}

fn drawn(board: u64) -> String {
    let cell = |tile| if tile == 0 { format!("{:>6}", "·") } else { format!("{:6}", 1 << tile) };
    rows(board).map(|row| tiles(row).map(cell).concat() + "\n").concat()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |seed| seed.parse());
    let mut dice = SeededRng::new(seed.map_err(|_| "the seed must be a whole number")?);
    let game = Twenty48::new();
    // Lines that are this unlikely hardly change a value, and are most of the tree.
    let mut bot = Expectimax::new(&game, |position: &Position| game.estimate(position))
        .with_min_probability(1e-4);
    let budget = Limits::none().with_time(Duration::from_millis(10));

    // A game starts with two tiles.
    let first = Position { is_tile_due: true, ..with_new_tile(&game, &START, &mut dice) };
    let mut position = with_new_tile(&game, &first, &mut dice);
    let mut screen = io::stdout();
    let mut moves = 0;
    while largest_tile(position.board) < 2048
        && let Some(slide) = bot.search(&position, &budget)?.best_move()
    {
        position = with_new_tile(&game, &game.play(&position, slide), &mut dice);
        moves += 1;
        if screen.is_terminal() {
            // The cursor goes back up, so that the next board covers this one.
            write!(screen, "{}\x1b[4A", drawn(position.board))?;
        }
    }
    // Unlike `println!`, this does not panic when the reader has gone.
    let _ = writeln!(
        screen,
        "{}Reached {} in {moves} moves.",
        drawn(position.board),
        largest_tile(position.board)
    );
    Ok(())
}
