//! A round trip as a `Problem`, and a lower bound on the rest of one.

use spielbaum::{Heuristic, Problem};

use crate::penalties::{self, SCALE};

/// By city and city; symmetric.
pub type Distances = Vec<Vec<u64>>;

/// A tour under way from city 0. The order of the cities so far makes no difference to the rest,
/// so it is left out, and an engine can merge the tours that differ only in that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Route {
    /// One bit a city. City 0 counts only once the tour has come back to it.
    visited: u64,
    pub city: usize,
}

impl Route {
    pub const START: Self = Self { visited: 0, city: 0 };

    fn unvisited(self, cities: usize) -> impl Iterator<Item = usize> + Clone {
        (1..cities).filter(move |city| self.visited >> city & 1 == 0)
    }
}

pub struct Tours<'a>(pub &'a Distances);

impl Problem for Tours<'_> {
    type State = Route;
    /// The next city.
    type Action = usize;
    type Cost = u64;

    fn actions(&self, route: &Route) -> impl IntoIterator<Item = usize> {
        let unvisited = route.unvisited(self.0.len());
        let home = unvisited.clone().next().is_none().then_some(0);
        unvisited.chain(home)
    }

    fn apply(&self, route: &Route, &city: &usize) -> (Route, u64) {
        (Route { visited: route.visited | 1 << city, city }, self.0[route.city][city])
    }

    fn is_goal(&self, route: &Route) -> bool {
        route.visited & 1 == 1
    }
}

/// The rest of a tour is a step to an unvisited city, a path through all of them, and a step
/// home. That path is a spanning tree of them, so it is no shorter than the shortest one.
///
/// A penalty on a city lengthens both of its edges in every tour alike, so it can be taken off
/// again; but it changes which tree is the shortest. Good penalties (Held and Karp) make that tree
/// nearly a path, and the bound nearly exact.
pub struct SpanningTree {
    /// Scaled, and with the penalties of both ends.
    lengths: Vec<Vec<i64>>,
    penalties: Vec<i64>,
}

impl SpanningTree {
    pub fn new(distances: &Distances, some_tours_length: u64) -> Self {
        let penalties = penalties::find(distances, some_tours_length);
        Self { lengths: penalties::applied(distances, &penalties), penalties }
    }
}

impl Heuristic<Route, u64> for SpanningTree {
    fn estimate(&self, route: &Route) -> u64 {
        let mut cities = [0; 64];
        let mut count = 0;
        for city in route.unvisited(self.lengths.len()) {
            (cities[count], count) = (city, count + 1);
        }
        let cities = &mut cities[..count];
        let nearest = |from: usize| cities.iter().map(|&city| self.lengths[from][city]).min();
        let ends = nearest(route.city)
            .zip(nearest(0))
            .map_or(self.lengths[route.city][0], |(out, home)| out + home);
        let inner: i64 = cities.iter().map(|&city| 2 * self.penalties[city]).sum();
        let penalties = inner + self.penalties[route.city] + self.penalties[0];
        let scaled = ends + penalties::shortest_tree(&self.lengths, cities, |_, _| {}) - penalties;
        // Lengths are whole, so a fraction rounds up.
        (scaled.max(0) as u64).div_ceil(SCALE as u64)
    }
}
