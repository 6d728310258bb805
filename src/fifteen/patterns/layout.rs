//! Where a placement of a group's tiles lies in its table. Saved files depend on all of this.
//!
//! Cells are renumbered as *spots* along a snake: the first row from left to right, the second
//! from right to left, and so on. A placement is the set of spots that the tiles take and the
//! order in which they stand along the snake. Its index is `set × tiles! + order`.

use crate::fifteen::Shape;
use crate::fifteen::board::nibble;

/// Turns a cell into its spot, and back.
pub(super) fn spot(shape: Shape, cell: usize) -> usize {
    let (row, column) = shape.row_and_column(cell);
    if row % 2 == 0 { cell } else { row * shape.width() + shape.width() - 1 - column }
}

pub(super) struct Layout {
    pub(super) tiles: usize,
    pub(super) orders: usize,
    /// Every set of `tiles` spots as a bit mask, in rising order.
    pub(super) sets: Vec<u16>,
    /// For each mask, its place in `sets`.
    set_numbers: Vec<u16>,
}

impl Layout {
    pub(super) fn new(shape: Shape, tiles: usize) -> Self {
        let masks = (0..1_u32 << shape.cells()).filter(|mask| mask.count_ones() as usize == tiles);
        let sets: Vec<u16> = masks.map(|mask| mask as u16).collect();
        let mut set_numbers = vec![0; 1 << shape.cells()];
        for (&mask, number) in sets.iter().zip(0..) {
            set_numbers[usize::from(mask)] = number;
        }
        Self { tiles, orders: (1..=tiles).product(), sets, set_numbers }
    }

    /// The length of the table, without making the layout.
    pub(super) fn entries(shape: Shape, tiles: usize) -> usize {
        (0..tiles).map(|placed| shape.cells() - placed).product()
    }

    pub(super) fn len(&self) -> usize {
        self.sets.len() * self.orders
    }

    #[inline]
    pub(super) fn set_number(&self, mask: u16) -> usize {
        self.set_numbers.get(usize::from(mask)).map_or(0, |&number| number.into())
    }

    /// The set and the order of a placement that is given as four bits a tile: its spot.
    ///
    /// The order is the sum over the tiles `i` of `i! ×` the number of earlier tiles at lower
    /// spots.
    #[inline(always)]
    pub(super) fn set_and_order(&self, spots: u64) -> (u16, usize) {
        const FACTORIALS: [usize; 8] = [1, 1, 2, 6, 24, 120, 720, 5040];
        // Four bits a spot: how many of the tiles so far lie below it.
        let mut below = 0_u64;
        let mut mask = 0;
        let mut order = 0;
        for (tile, factorial) in FACTORIALS.into_iter().enumerate().take(self.tiles) {
            let spot = nibble(spots, tile);
            order += nibble(below, spot) * factorial;
            below += 0x1111_1111_1111_1110 << (4 * spot);
            mask |= 1 << spot;
        }
        (mask, order)
    }

    #[inline(always)]
    pub(super) fn index(&self, spots: u64) -> usize {
        let (mask, order) = self.set_and_order(spots);
        self.set_number(mask) * self.orders + order
    }

    /// For each order, four bits a tile: how many of the group's tiles come before it.
    pub(super) fn ranks_by_order(&self) -> Vec<u64> {
        let mut all = vec![0];
        for tile in 0..self.tiles {
            let inserted_at = |rank: usize| {
                let make_way = move |ranks: &u64| {
                    map_nibbles(*ranks, tile, |old| old + usize::from(old >= rank))
                };
                all.iter().map(make_way).map(move |ranks| ranks | (rank as u64) << (4 * tile))
            };
            all = (0..=tile).flat_map(inserted_at).collect();
        }
        all
    }

    /// Calls `visit` with every placement, as four bits a tile, in the order of the table.
    pub(super) fn for_each_placement(&self, mut visit: impl FnMut(usize)) {
        let all_ranks = self.ranks_by_order();
        for mask in &self.sets {
            let spots = (0..16)
                .rev()
                .filter(|spot| mask >> spot & 1 == 1)
                .fold(0, |all, spot| all << 4 | spot);
            for &ranks in &all_ranks {
                visit(map_nibbles(ranks, self.tiles, |rank| nibble(spots, rank)) as usize);
            }
        }
    }
}

/// Applies `change` to each of the first `count` nibbles, and drops the rest.
#[inline]
pub(super) fn map_nibbles(nibbles: u64, count: usize, change: impl Fn(usize) -> usize) -> u64 {
    (0..count).map(|index| (change(nibble(nibbles, index)) as u64) << (4 * index)).sum()
}
