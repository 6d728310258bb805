//! The rules of Connect Four, and what a solver can know without searching.
//!
//! A set of cells is a `u64`: seven bits a column from the bottom up, of which the top one always
//! stays empty, so that no line runs on into the next column.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use spielbaum::{Game, Player};

pub const WIDTH: u8 = 7;
pub const HEIGHT: u8 = 6;
const CELLS: u8 = WIDTH * HEIGHT;
const BOTTOM: u64 = 0x0408_1020_4081;
const BOARD: u64 = BOTTOM * 0x3f;

/// More lines run through the middle, so its moves are more often the best.
const MIDDLE_FIRST: [u8; 7] = [3, 2, 4, 1, 5, 0, 6];

const fn cells_of(column: u8) -> u64 {
    0x3f << (7 * column)
}

/// The cells, taken or not, that would complete a line of four with `stones`.
fn completions(stones: u64) -> u64 {
    let along = |step: u32| {
        let before = stones << step;
        let after = stones >> step;
        let two_before = before & before << step;
        let two_after = after & after >> step;
        two_before & (stones << (3 * step) | after) | two_after & (stones >> (3 * step) | before)
    };
    stones << 1 & stones << 2 & stones << 3 | along(6) | along(7) | along(8)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    /// The stones of the side to move.
    own: u64,
    taken: u64,
    /// The free cells that would win for the side to move, and for the other.
    own_threats: u64,
    other_threats: u64,
    stones: u8,
    is_won: bool,
}

/// The other fields follow from these two, and their sum is different for every position.
impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.own + self.taken).hash(hasher);
    }
}

impl Position {
    pub fn has_room(&self, column: u8) -> bool {
        self.playable() & cells_of(column) != 0
    }

    pub fn stone_at(&self, column: u8, row: u8) -> Option<Player> {
        let cell = 1 << (7 * column + row);
        let mover = ConnectFour.to_move(self);
        (self.taken & cell != 0).then_some(if self.own & cell != 0 {
            mover
        } else {
            mover.opponent()
        })
    }

    /// How good it looks for Max: threats count most, and then stones near the middle.
    pub fn estimate(&self) -> i32 {
        let worth = |stones: u64, threats: u64| {
            let middle = (stones & cells_of(3)).count_ones();
            let beside = (stones & (cells_of(2) | cells_of(4))).count_ones();
            (6 * threats.count_ones() + 2 * middle + beside) as i32
        };
        self.for_max(
            worth(self.own, self.own_threats) - worth(self.own ^ self.taken, self.other_threats),
        )
    }

    /// Turns the view of the side to move into Max's, and back.
    pub fn for_max(&self, value: i32) -> i32 {
        if self.stones.is_multiple_of(2) { value } else { -value }
    }

    fn playable(&self) -> u64 {
        (self.taken + BOTTOM) & BOARD
    }

    /// The playable cells after which the opponent cannot win at once.
    fn safe(&self) -> u64 {
        let forced = self.playable() & self.other_threats;
        let choice = if forced == 0 { self.playable() } else { forced };
        let has_two_threats = forced & forced.wrapping_sub(1) != 0;
        if has_two_threats { 0 } else { choice & !(self.other_threats >> 1) }
    }

    /// The margin of a win that comes `plies` from now: 22 minus the winner's stones.
    fn margin_after(&self, plies: u8) -> i32 {
        i32::from((CELLS + 2).saturating_sub(self.stones + plies) / 2)
    }
}

/// The first player is Max. A sooner win has a larger margin.
#[derive(Clone, Copy)]
pub struct ConnectFour;

impl Game for ConnectFour {
    type State = Position;
    /// A column, from 0.
    type Move = u8;

    fn to_move(&self, position: &Position) -> Player {
        if position.stones.is_multiple_of(2) { Player::Max } else { Player::Min }
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = u8> {
        MIDDLE_FIRST.into_iter().filter(|&column| position.has_room(column))
    }

    #[inline]
    fn play(&self, position: &Position, &column: &u8) -> Position {
        let cell = position.playable() & cells_of(column);
        let taken = position.taken | cell;
        Position {
            own: position.own ^ position.taken,
            taken,
            own_threats: position.other_threats & !cell,
            other_threats: completions(position.own | cell) & BOARD & !taken,
            stones: position.stones + 1,
            is_won: position.own_threats & cell != 0,
        }
    }

    #[inline]
    fn payoff(&self, position: &Position) -> Option<i32> {
        if position.is_won {
            return Some(position.for_max(-position.margin_after(0)));
        }
        (position.stones == CELLS).then_some(0)
    }

    /// Looking two plies ahead here is cheap, and spares the solver those plies everywhere.
    #[inline]
    fn payoff_range(&self, position: &Position) -> RangeInclusive<i32> {
        let (worst, best) = if position.playable() & position.own_threats != 0 {
            (position.margin_after(1), position.margin_after(1))
        } else if position.safe() == 0 {
            (-position.margin_after(2), -position.margin_after(2))
        } else {
            (-position.margin_after(4), position.margin_after(3))
        };
        let worst = position.for_max(worst);
        let best = position.for_max(best);
        worst.min(best)..=worst.max(best)
    }

    /// A win if there is one; else the safe moves, those that make the most threats first.
    #[inline]
    fn candidate_moves(&self, position: &Position) -> impl IntoIterator<Item = u8> {
        let choices =
            [position.playable() & position.own_threats, position.safe(), position.playable()];
        let mut cells = choices.into_iter().find(|&cells| cells != 0).unwrap_or(0);
        // A bit for each move: the more threats and the nearer the middle, the higher.
        let mut ranked = 0_u64;
        while cells != 0 {
            let column = cells.trailing_zeros() as usize / 7;
            let threats =
                completions(position.own | 1 << cells.trailing_zeros()) & BOARD & !position.taken;
            ranked |= 1 << (8 * threats.count_ones().min(7) + [1, 3, 5, 6, 4, 2, 0][column]);
            cells &= cells - 1;
        }
        std::iter::from_fn(move || {
            let best = ranked.checked_ilog2()?;
            ranked ^= 1 << best;
            Some(MIDDLE_FIRST[6 - best as usize % 8])
        })
    }
}
