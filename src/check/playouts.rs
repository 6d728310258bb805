/// How many positions are kept, to compare with later ones.
pub(super) const MAX_REMEMBERED: usize = 200_000;

/// The random games that [`game`](super::game()) and [`multiplayer_game`](super::multiplayer_game)
/// play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Playouts {
    pub(super) count: usize,
    pub(super) seed: u64,
    pub(super) max_plies: usize,
}

impl Playouts {
    /// `count` games with the seed 0, each of at most 500 plies.
    pub const fn new(count: usize) -> Self {
        Self { count, seed: 0, max_plies: 500 }
    }

    /// Other games.
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives up a game that has not ended after so many plies.
    pub const fn with_max_plies(self, max_plies: usize) -> Self {
        Self { max_plies, ..self }
    }
}

/// Five hundred games.
impl Default for Playouts {
    fn default() -> Self {
        Self::new(500)
    }
}
