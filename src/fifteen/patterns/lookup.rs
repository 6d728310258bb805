//! Reads a board's estimate from the tables, as fast as can be.

use std::borrow::Cow;

use super::layout::{Layout, spot};
use super::partition::Group;
use super::table_with_capacity;
use crate::fifteen::Board;

/// The most tiles in each of three groups whose spots can index a table as they are.
const DIRECT_TILES: [usize; 3] = [6, 6, 4];

pub(super) struct Lookup {
    /// For each byte of a board's packed cells (two tiles) and each value of it: those tiles'
    /// share of the key, for the board and for its mirror image. A key is four bits a tile, its
    /// spot, group after group.
    keys: Box<[[[u64; 2]; 256]; 8]>,
    tables: Tables,
    groups: Vec<Group>,
    layouts: Vec<Layout>,
}

enum Tables {
    /// Indexed by 24, 24 and 16 bits of the key. Two thirds of it are unused, but it needs no
    /// arithmetic.
    Direct([Vec<u8>; 3]),
    /// Indexed as [`Layout`] says.
    Compact(Vec<Vec<u8>>),
}

impl Lookup {
    /// `tables` are indexed as their `layouts` say.
    pub(super) fn new(
        goal: Board,
        groups: Vec<Group>,
        layouts: Vec<Layout>,
        tables: Vec<Vec<u8>>,
    ) -> Self {
        let is_direct = Self::direct_bytes(&groups).is_some();
        let mut place_in_key = [None; 16];
        let mut first = 0;
        for group in &groups {
            for (&tile, place) in group.iter().zip(first..) {
                place_in_key[usize::from(tile)] = Some(place);
            }
            first += if is_direct { DIRECT_TILES[0] } else { group.len() };
        }
        let tables = match is_direct {
            true => Tables::Direct(std::array::from_fn(|group| {
                layouts
                    .get(group)
                    .map_or_else(|| vec![0], |layout| spread_out(layout, &tables[group]))
            })),
            false => Tables::Compact(tables),
        };
        Self { keys: keys(goal, place_in_key), tables, groups, layouts }
    }

    /// The size of the direct tables, if the groups are small enough for them.
    pub(super) fn direct_bytes(groups: &[Group]) -> Option<usize> {
        let fits = groups.len() <= 3
            && groups.iter().zip(DIRECT_TILES).all(|(group, most)| group.len() <= most);
        fits.then(|| groups.iter().map(|group| 1 << (4 * group.len())).sum())
    }

    pub(super) fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// A group's table, indexed as its layout says.
    pub(super) fn compact_table(&self, group: usize) -> Cow<'_, [u8]> {
        match &self.tables {
            Tables::Compact(tables) => Cow::Borrowed(&tables[group]),
            Tables::Direct(tables) => {
                let mut compact = Vec::with_capacity(self.layouts[group].len());
                self.layouts[group].for_each_placement(|spots| compact.push(tables[group][spots]));
                Cow::Owned(compact)
            }
        }
    }

    #[inline(always)]
    pub(super) fn estimate(&self, board: &Board) -> u32 {
        let shares = self.keys.iter().zip(board.packed_cells().to_le_bytes());
        let shares = shares.map(|(keys, byte)| keys[usize::from(byte)]);
        let [plain, mirrored] =
            shares.fold([0, 0], |all, share| [all[0] | share[0], all[1] | share[1]]);
        match &self.tables {
            Tables::Direct([first, second, third]) => {
                let sum = |key: u64| {
                    u32::from(first[key as usize & 0xff_ffff])
                        + u32::from(second[(key >> 24) as usize & 0xff_ffff])
                        + u32::from(third[(key >> 48) as usize])
                };
                sum(plain).max(sum(mirrored))
            }
            Tables::Compact(tables) => self.compact_estimate(tables, [plain, mirrored]),
        }
    }

    #[inline(never)]
    fn compact_estimate(&self, tables: &[Vec<u8>], mut keys: [u64; 2]) -> u32 {
        let mut sums = [0, 0];
        for (layout, table) in self.layouts.iter().zip(tables) {
            for (sum, key) in sums.iter_mut().zip(&mut keys) {
                // Only a board of another shape can miss the table.
                *sum += table.get(layout.index(*key)).map_or(0, |&moves| u32::from(moves));
                *key >>= 4 * layout.tiles;
            }
        }
        sums[0].max(sums[1])
    }
}

fn spread_out(layout: &Layout, compact: &[u8]) -> Vec<u8> {
    let mut direct = table_with_capacity(1 << (4 * layout.tiles));
    direct.resize(1 << (4 * layout.tiles), 0);
    let mut entries = compact.iter();
    layout.for_each_placement(|spots| direct[spots] = entries.next().copied().unwrap_or(0));
    direct
}

fn keys(goal: Board, place_in_key: [Option<usize>; 16]) -> Box<[[[u64; 2]; 256]; 8]> {
    let shape = goal.shape();
    let mirror = mirror(goal);
    let share = |tile: usize, cell: usize| {
        if tile >= shape.cells() || cell >= shape.cells() {
            return [0, 0];
        }
        // In the mirror, a tile takes the name of the tile whose home its own home is mirrored to.
        [(tile, cell), (goal.tile(mirror[goal.cell(tile)]), mirror[cell])].map(|(tile, cell)| {
            place_in_key[tile].map_or(0, |place| (spot(shape, cell) as u64) << (4 * place))
        })
    };
    let mut keys = Box::new([[[0; 2]; 256]; 8]);
    for (pair, keys) in keys.iter_mut().enumerate() {
        for (byte, key) in keys.iter_mut().enumerate() {
            let low = share(2 * pair, byte % 16);
            let high = share(2 * pair + 1, byte / 16);
            *key = [low[0] | high[0], low[1] | high[1]];
        }
    }
    keys
}

/// Where each cell goes under a reflection that leaves the goal's blank in place, and so keeps
/// every board's distance. If there is none, each cell stays.
fn mirror(goal: Board) -> Vec<usize> {
    let shape = goal.shape();
    let width = shape.width();
    let last_row = shape.height() - 1;
    let last_column = shape.width() - 1;
    let reflect = |axis, cell| {
        let (row, column) = shape.row_and_column(cell);
        match axis {
            0 => column * width + row,
            1 => (last_column - column) * width + last_row - row,
            2 => row * width + last_column - column,
            _ => (last_row - row) * width + column,
        }
    };
    let mut axes = if last_row == last_column { 0..4 } else { 2..4 };
    let axis = axes.find(|&axis| reflect(axis, goal.blank()) == goal.blank());
    (0..shape.cells()).map(|cell| axis.map_or(cell, |axis| reflect(axis, cell))).collect()
}
