//! Numbers the arrangements of some of the cube's pieces, and tabulates what each turn does to
//! them.

use crate::notation::TURNS;

/// For the faces U, D, R, L, F and B: the places that a quarter turn takes a piece through.
const CORNERS: [[u8; 4]; 6] =
    [[0, 1, 2, 3], [4, 7, 6, 5], [0, 3, 7, 4], [1, 5, 6, 2], [0, 4, 5, 1], [2, 6, 7, 3]];
const EDGES: [[u8; 4]; 6] =
    [[0, 1, 2, 3], [4, 7, 6, 5], [0, 11, 4, 8], [2, 9, 6, 10], [1, 8, 5, 9], [3, 10, 7, 11]];

/// How a corner is twisted as it arrives at each of those places. Only F and B flip edges.
const TWISTS: [[u8; 4]; 6] =
    [[0; 4], [0; 4], [2, 1, 2, 1], [1, 2, 1, 2], [1, 2, 1, 2], [1, 2, 1, 2]];
const FIRST_FLIPPING_FACE: usize = 4;

pub const CORNER_ORDERS: usize = 40_320;
pub const CORNER_TWISTS: usize = 2187;
const EDGE_PLACINGS: usize = 665_280;

/// Six edges: the number of their places, and then six bits for their flips.
pub const SIX_EDGES: usize = EDGE_PLACINGS << 6;

/// For each number, what each turn makes of it.
pub struct TurnTables {
    pub order: Vec<[u16; TURNS]>,
    pub twist: Vec<[u16; TURNS]>,
    /// By the number of the places, for edges that are not flipped.
    edges: Vec<[u32; TURNS]>,
}

impl TurnTables {
    pub fn new() -> Self {
        let order = |number| {
            let places = places_at::<8>(number, 8);
            std::array::from_fn(|turn| {
                number_of(places.map(|place| moved(CORNERS, place, turn)), 8) as u16
            })
        };
        let edges = |number| {
            let places = places_at::<6>(number, 12);
            std::array::from_fn(|turn| turned_edges(places, turn))
        };
        Self {
            order: (0..CORNER_ORDERS).map(order).collect(),
            twist: (0..CORNER_TWISTS)
                .map(|number| std::array::from_fn(|turn| turned_twists(number, turn)))
                .collect(),
            edges: (0..EDGE_PLACINGS).map(edges).collect(),
        }
    }

    #[inline]
    pub fn turn_edges(&self, edges: u32, turn: usize) -> u32 {
        self.edges[edges as usize >> 6][turn] ^ (edges & 63)
    }
}

/// The six edges from `first` on, at home.
pub fn solved_edges(first: u8) -> u32 {
    (number_of([0, 1, 2, 3, 4, 5].map(|edge| first + edge), 12) as u32) << 6
}

/// Where `turn` takes the piece at `place`.
fn moved(cycles: [[u8; 4]; 6], place: u8, turn: usize) -> u8 {
    let cycle = cycles[turn / 3];
    cycle.iter().position(|&at| at == place).map_or(place, |at| cycle[(at + turn % 3 + 1) % 4])
}

fn turned_edges(places: [u8; 6], turn: usize) -> u32 {
    let is_flipping = turn / 3 >= FIRST_FLIPPING_FACE && turn % 3 != 1;
    let flips = places.iter().fold(0, |flips, place| {
        flips << 1 | u32::from(is_flipping && EDGES[turn / 3].contains(place))
    });
    (number_of(places.map(|place| moved(EDGES, place, turn)), 12) as u32) << 6 | flips
}

/// The twists at seven places are the digits of a number in base 3. The eighth follows from them.
fn turned_twists(number: usize, turn: usize) -> u16 {
    let mut twists: [u8; 8] =
        std::array::from_fn(|place| (number / 3_usize.pow(place as u32) % 3) as u8);
    twists[7] = (3 - twists.iter().sum::<u8>() % 3) % 3;
    let cycle = CORNERS[turn / 3].map(usize::from);
    for _ in 0..=turn % 3 {
        let before = cycle.map(|place| twists[place]);
        (0..4).for_each(|at| twists[cycle[at]] = (before[(at + 3) % 4] + TWISTS[turn / 3][at]) % 3);
    }
    twists[..7].iter().rev().fold(0, |number, &twist| 3 * number + u16::from(twist))
}

/// The Lehmer code of `N` different places out of `count`.
fn number_of<const N: usize>(places: [u8; N], count: usize) -> usize {
    (0..N).fold(0, |number, at| {
        let lower_before = places[..at].iter().filter(|&&other| other < places[at]).count();
        number * (count - at) + usize::from(places[at]) - lower_before
    })
}

fn places_at<const N: usize>(mut number: usize, count: usize) -> [u8; N] {
    let mut places = [0; N];
    for at in (0..N).rev() {
        let place = (number % (count - at)) as u8;
        number /= count - at;
        places[at] = place;
        places[at + 1..].iter_mut().for_each(|later| *later += u8::from(*later >= place));
    }
    places
}
