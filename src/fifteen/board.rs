use std::fmt;
use std::hash::{Hash, Hasher};

use crate::util::SeededRng;

use super::error::Fault;
use super::{BoardError, Direction, Shape};

/// An arrangement of the tiles 1, 2, … and the blank, which is tile 0.
///
/// # As text
///
/// `{}` prints rows on lines and `{:#}` prints them on one line, split by `/`. `parse` reads both
/// back, and [`parse_many`](Self::parse_many) reads a whole file. They take:
///
/// - rows on lines, split by `/` or `;`, or in nested brackets; or flat, if the count is a square;
/// - tiles split by spaces, tabs, commas or `|`, in brackets or a drawn border, and zero-padded;
/// - one character a tile, such as `123456780` or 16 hex digits;
/// - the blank as `0`, the cell count, `_`, `x`, `.`, `*`, `-` or an empty cell between bars;
/// - a size line first, an instance number before 16 tiles, a title, and `#` comments.
///
/// A text may have up to 16 MiB, and a line up to 4,096 bytes before its comment.
///
/// ```
/// use spielbaum::fifteen::Board;
///
/// let board: Board = "[[4, 5, _], [1, 2, 3]]".parse()?;
/// assert_eq!(format!("{board:#}"), "4 5 0/1 2 3");
/// let error = "1 2 3\n4 5 5\n7 8 0".parse::<Board>().unwrap_err();
/// assert_eq!(error.to_string(), "line 2: tile 5 appears twice, and tile 6 is missing");
/// # Ok::<(), spielbaum::fifteen::BoardError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Board {
    /// Four bits a cell: its tile.
    tiles: u64,
    /// Four bits a tile: its cell. The heuristics read this; keeping both spares any search.
    cells: u64,
    shape: Shape,
}

#[inline(always)]
pub(super) fn nibble(packed: u64, index: usize) -> usize {
    (packed >> (4 * index) & 15) as usize
}

impl Board {
    /// The board with these `tiles`, row by row; 0 is the blank.
    ///
    /// # Errors
    ///
    /// Unless each number below the shape's cell count is there exactly once.
    pub fn new(shape: Shape, tiles: &[u8]) -> Result<Self, BoardError> {
        Self::checked(shape, tiles).map_err(|(_, fault)| fault.into())
    }

    /// Like [`new`](Self::new), but tells the cell at fault.
    pub(super) fn checked(shape: Shape, tiles: &[u8]) -> Result<Self, (usize, Fault)> {
        let cells = shape.cells();
        if tiles.len() != cells {
            return Err((0, Fault::WrongCount { cells, found: tiles.len() }));
        }
        for (cell, &tile) in tiles.iter().enumerate() {
            if usize::from(tile) >= cells {
                return Err((cell, Fault::OutOfRange { tile: tile.to_string(), cells }));
            }
            if tiles[..cell].contains(&tile) {
                let missing = (0..16).find(|tile| !tiles.contains(tile)).unwrap_or_default();
                return Err((cell, Fault::Duplicate { tile, missing }));
            }
        }
        Ok(Self::arranged(shape, |cell| tiles[cell].into()))
    }

    fn arranged(shape: Shape, tile_at: impl Fn(usize) -> usize) -> Self {
        let mut tiles = 0;
        let mut cells = 0;
        for cell in 0..shape.cells() {
            tiles |= (tile_at(cell) as u64) << (4 * cell);
            cells |= (cell as u64) << (4 * tile_at(cell));
        }
        Self { tiles, cells, shape }
    }

    /// The usual goal: the tiles in order, then the blank.
    #[must_use]
    pub fn blank_last(shape: Shape) -> Self {
        Self::arranged(shape, |cell| (cell + 1) % shape.cells())
    }

    /// The goal of most papers: the blank, then the tiles in order.
    #[must_use]
    pub fn blank_first(shape: Shape) -> Self {
        Self::arranged(shape, |cell| cell)
    }

    /// The tiles in a clockwise spiral from the top left, with the blank at its end.
    #[must_use]
    pub fn snail(shape: Shape) -> Self {
        use Direction::{Down, Left, Right, Up};
        let mut tiles = [0; 16];
        let mut cell = 0;
        let mut tile = 1;
        for direction in [Right, Down, Left, Up].into_iter().cycle().take(shape.cells()) {
            while let Some(next) = shape.neighbour(cell, direction).filter(|&next| tiles[next] == 0)
            {
                tiles[cell] = tile;
                tile += 1;
                cell = next;
            }
        }
        Self::arranged(shape, |cell| tiles[cell])
    }

    /// A board that can reach `goal`, each such board being equally likely. The same `seed` gives
    /// the same board.
    #[must_use]
    pub fn random(goal: Self, seed: u64) -> Self {
        let mut tiles: Vec<u8> = goal.tiles().collect();
        let mut random = SeededRng::new(seed);
        loop {
            for cell in 1..tiles.len() {
                tiles.swap(cell, random.below_u32(cell as u32 + 1) as usize);
            }
            let board = Self::arranged(goal.shape, |cell| tiles[cell].into());
            if board.can_reach(goal) {
                return board;
            }
        }
    }

    /// The width and height.
    #[inline]
    #[must_use]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The tiles, row by row; 0 is the blank.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = u8> + Clone + use<> {
        let tiles = self.tiles;
        (0..self.shape.cells()).map(move |cell| nibble(tiles, cell) as u8)
    }

    /// The tile in `cell`, or `None` if there is no such cell.
    #[must_use]
    pub fn tile_at(&self, cell: usize) -> Option<u8> {
        (cell < self.shape.cells()).then(|| self.tile(cell) as u8)
    }

    /// The cell of `tile`, or `None` if there is no such tile.
    #[must_use]
    pub fn cell_of(&self, tile: u8) -> Option<usize> {
        (usize::from(tile) < self.shape.cells()).then(|| self.cell(tile.into()))
    }

    /// The cell of the blank.
    #[inline]
    #[must_use]
    pub fn blank(&self) -> usize {
        self.cell(0)
    }

    /// The board after the blank has moved one cell, or `None` at the edge.
    #[must_use]
    pub fn slide(&self, direction: Direction) -> Option<Self> {
        self.shape.neighbour(self.blank(), direction).map(|cell| self.with_blank_at(cell))
    }

    /// Whether sliding tiles can turn this board into `goal`. Exactly half of all boards can.
    ///
    /// Each move swaps two cells' contents, and takes the blank one cell further or nearer. So the
    /// number of swaps that would sort the board and the blank's distance from its place change
    /// parity together, and at the goal both are even.
    #[must_use]
    pub fn can_reach(&self, goal: Self) -> bool {
        let home = |cell| goal.cell(self.tile(cell));
        let pairs =
            (0..self.shape.cells()).flat_map(|late| (0..late).map(move |early| (early, late)));
        let inversions = pairs.filter(|&(early, late)| home(early) > home(late)).count();
        self.shape == goal.shape
            && inversions % 2 == self.shape.distance(self.blank(), goal.blank()) % 2
    }

    #[inline(always)]
    pub(super) fn tile(&self, cell: usize) -> usize {
        nibble(self.tiles, cell)
    }

    #[inline(always)]
    pub(super) fn cell(&self, tile: usize) -> usize {
        nibble(self.cells, tile)
    }

    /// Four bits a tile: its cell.
    #[inline(always)]
    pub(super) fn packed_cells(&self) -> u64 {
        self.cells
    }

    #[inline(always)]
    pub(super) fn with_blank_at(&self, cell: usize) -> Self {
        let blank = self.blank();
        let tile = self.tile(cell) as u64;
        let change = (blank ^ cell) as u64;
        let tiles = self.tiles ^ tile << (4 * cell) ^ tile << (4 * blank);
        Self { tiles, cells: self.cells ^ change ^ change << (4 * tile), shape: self.shape }
    }
}

impl PartialEq for Board {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles && self.shape == other.shape
    }
}

impl Eq for Board {}

impl Hash for Board {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.tiles.hash(hasher);
    }
}

/// The solved 15-puzzle.
impl Default for Board {
    fn default() -> Self {
        Self::blank_last(Shape::default())
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.shape.cells() > 10 { 2 } else { 1 };
        for (cell, tile) in self.tiles().enumerate() {
            f.write_str(match cell % self.shape.width() {
                _ if cell == 0 => "",
                0 if f.alternate() => "/",
                0 => "\n",
                _ => " ",
            })?;
            match tile {
                _ if f.alternate() => write!(f, "{tile}")?,
                0 => write!(f, "{:>digits$}", "_")?,
                _ => write!(f, "{tile:>digits$}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({self:#})")
    }
}
