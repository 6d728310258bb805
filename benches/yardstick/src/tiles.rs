//! A 15-puzzle as a user would write it.
use spielbaum::Problem;

pub const GOAL: u64 = 0xFEDC_BA98_7654_3210;
pub const NEIGHBOURS: [&[u8]; 16] = [
    &[1, 4],
    &[0, 2, 5],
    &[1, 3, 6],
    &[2, 7],
    &[0, 5, 8],
    &[1, 4, 6, 9],
    &[2, 5, 7, 10],
    &[3, 6, 11],
    &[4, 9, 12],
    &[5, 8, 10, 13],
    &[6, 9, 11, 14],
    &[7, 10, 15],
    &[8, 13],
    &[9, 12, 14],
    &[10, 13, 15],
    &[11, 14],
];
static DISTANCE: [[u8; 16]; 16] = {
    let (mut table, mut i) = ([[0; 16]; 16], 16usize);
    while i < 256 {
        table[i / 16][i % 16] =
            ((i / 64).abs_diff(i % 16 / 4) + (i / 16 % 4).abs_diff(i % 4)) as u8;
        i += 1;
    }
    table
};

/// It carries its Manhattan distance and where the blank came from, so that every search has both.
#[derive(Clone, Copy, Eq)]
pub struct Board {
    pub tiles: u64,
    pub blank: u8,
    pub came_from: u8,
    pub h: u8,
}
impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles
    }
}
impl std::hash::Hash for Board {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.tiles)
    }
}
impl Board {
    pub fn new(cells: [u8; 16]) -> Self {
        let h = (0..16).map(|c| DISTANCE[cells[c] as usize][c]).sum();
        let tiles = (0..16).map(|c| u64::from(cells[c]) << (4 * c)).sum();
        Self { tiles, blank: cells.iter().position(|&t| t == 0).unwrap() as u8, came_from: 16, h }
    }
    #[inline]
    pub fn slide(&self, from: u8) -> Self {
        let tile = self.tiles >> (4 * from) & 15;
        let distance = &DISTANCE[tile as usize];
        let h = self.h + distance[self.blank as usize & 15] - distance[from as usize & 15];
        Self {
            tiles: self.tiles ^ tile << (4 * from) ^ tile << (4 * self.blank),
            blank: from,
            came_from: self.blank,
            h,
        }
    }
}

pub struct Puzzle;
impl Problem for Puzzle {
    type State = Board;
    type Action = u8;
    type Cost = u32;
    #[inline]
    fn actions(&self, b: &Board) -> impl IntoIterator<Item = u8> {
        let back = b.came_from;
        NEIGHBOURS[b.blank as usize & 15].iter().copied().filter(move |&c| c != back)
    }
    #[inline]
    fn apply(&self, b: &Board, &from: &u8) -> (Board, u32) {
        (b.slide(from), 1)
    }
    #[inline]
    fn is_goal(&self, b: &Board) -> bool {
        b.tiles == GOAL
    }
}

/// Korf's boards, from 1.
pub fn korf(number: usize) -> [u8; 16] {
    let text = crate::data("fifteen/korf100.txt");
    let cells: Vec<u8> = text
        .lines()
        .nth(number - 1)
        .unwrap()
        .split_whitespace()
        .skip(1)
        .map(|tile| tile.parse().unwrap())
        .collect();
    cells.try_into().unwrap()
}

/// `count` of Korf's boards whose plain IDA* search makes a number of children in `range`.
pub fn some_boards(count: usize, range: std::ops::Range<u64>) -> Vec<Board> {
    let answers = crate::data("fifteen/korf100.answers");
    let fits =
        |line: &str| range.contains(&line.split_whitespace().nth(2).unwrap().parse().unwrap());
    let mut boards: Vec<Board> = answers
        .lines()
        .zip(1..)
        .filter(|(line, _)| fits(line))
        .map(|(_, number)| Board::new(korf(number)))
        .collect();
    fastrand::Rng::with_seed(crate::seed()).shuffle(&mut boards);
    boards[..count].to_vec()
}
