//! Held and Karp's penalties, found once before the search by subgradient ascent.

use crate::tours::Distances;

/// Penalties are fractions of a unit of length; scaling keeps all sums exact.
pub const SCALE: i64 = 1024;

pub fn applied(distances: &Distances, penalties: &[i64]) -> Vec<Vec<i64>> {
    let row = |(row, own): (&Vec<u64>, &i64)| {
        row.iter()
            .zip(penalties)
            .map(|(&length, other)| length as i64 * SCALE + own + other)
            .collect()
    };
    distances.iter().zip(penalties).map(row).collect()
}

/// The length of the shortest tree that joins `cities` (Prim), telling `on_edge` of its edges.
#[inline]
pub fn shortest_tree(
    lengths: &[Vec<i64>],
    cities: &mut [usize],
    mut on_edge: impl FnMut(usize, usize),
) -> i64 {
    // The cities before `outside` are not yet joined; each has its shortest link to those that are.
    let mut links = [(i64::MAX, 0); 64];
    let mut total = 0;
    for outside in (1..cities.len()).rev() {
        let joined = cities[outside];
        let mut nearest = 0;
        for index in 0..outside {
            let length = lengths[joined][cities[index]];
            links[index] = if length < links[index].0 { (length, joined) } else { links[index] };
            nearest = if links[index].0 < links[nearest].0 { index } else { nearest };
        }
        total += links[nearest].0;
        on_edge(cities[nearest], links[nearest].1);
        cities.swap(nearest, outside - 1);
        links.swap(nearest, outside - 1);
    }
    total
}

/// A tour has two edges at every city. So raise the penalty where the shortest tree has more,
/// lower it where it has fewer, and keep the penalties that gave the highest bound.
pub fn find(distances: &Distances, some_tours_length: u64) -> Vec<i64> {
    let count = distances.len();
    let mut penalties = vec![0; count];
    let mut best = (i64::MIN, vec![0; count]);
    let mut pace = 2.0;
    for _ in (0..1500).filter(|_| count >= 3) {
        let lengths = applied(distances, &penalties);
        let mut surplus = vec![-2_i64; count];
        let mut add_edge =
            |from: usize, to: usize| [from, to].into_iter().for_each(|city| surplus[city] += 1);

        // A tree of the other cities, and the two shortest edges of city 0.
        let mut others: Vec<usize> = (1..count).collect();
        let mut bound =
            shortest_tree(&lengths, &mut others, &mut add_edge) - 2 * penalties.iter().sum::<i64>();
        others.sort_by_key(|&city| lengths[0][city]);
        for &city in &others[..2] {
            bound += lengths[0][city];
            add_edge(0, city);
        }

        if bound > best.0 {
            best = (bound, penalties.clone());
        }
        let norm: i64 = surplus.iter().map(|surplus| surplus * surplus).sum();
        let step = pace * (some_tours_length as i64 * SCALE - best.0) as f64 / norm.max(1) as f64;
        penalties
            .iter_mut()
            .zip(surplus)
            .for_each(|(penalty, surplus)| *penalty += (step * surplus as f64).round() as i64);
        pace *= 0.995;
    }
    best.1
}
