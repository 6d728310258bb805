//! Which tiles go together. Tiles that end up close to each other get in each other's way most,
//! so each group is a compact part of the goal. Other 6-6-3 partitions cost up to six times the
//! nodes.

use super::PatternSize;
use crate::fifteen::Board;

pub(super) type Group = Vec<u8>;

/// The groups, the largest first.
pub(super) fn groups(goal: Board, size: PatternSize) -> Vec<Group> {
    let shape = goal.shape();
    let place = place_from_blanks_corner(goal);
    let mut tiles: Vec<u8> = (1..shape.cells() as u8).collect();

    let mut groups: Vec<Group> =
        if (shape.width(), shape.height(), size) == (4, 4, PatternSize::Standard) {
            // The six around the blank, a block of 2×3, and the three along the far edge.
            let block = |tile: &u8| match place(*tile) {
                (1.., 3) => 2,
                (along, _) => along / 2,
            };
            tiles.sort_by_key(block);
            tiles.chunk_by(|a, b| block(a) == block(b)).map(Vec::from).collect()
        } else {
            let most = match size {
                PatternSize::Standard if shape.cells() < 12 => 5,
                PatternSize::Standard => 6,
                PatternSize::Large => 8,
            };
            tiles.sort_by_key(|&tile| place(tile));
            tiles.rchunks(most).map(Vec::from).collect()
        };
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// A tile's place in the goal, along the longer side and across it, counted from the corner
/// nearest to the blank.
fn place_from_blanks_corner(goal: Board) -> impl Fn(u8) -> (usize, usize) {
    let shape = goal.shape();
    let width = shape.width();
    let height = shape.height();
    let blank = shape.row_and_column(goal.blank());
    let from_corner = move |(row, column): (usize, usize)| {
        let row = if 2 * blank.0 >= height { height - 1 - row } else { row };
        (row, if 2 * blank.1 >= width { width - 1 - column } else { column })
    };
    let is_sideways =
        width > height || (width == height && from_corner(blank).0 > from_corner(blank).1);
    move |tile| {
        let (row, column) = from_corner(shape.row_and_column(goal.cell(tile.into())));
        if is_sideways { (column, row) } else { (row, column) }
    }
}
