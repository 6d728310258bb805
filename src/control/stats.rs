use std::fmt;
use std::time::Duration;

/// The work that a search did.
///
/// On one thread the counts are the same on every run, but they may change between releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stats {
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) elapsed: Duration,
    pub(crate) peak_memory: usize,
}

impl Stats {
    /// The states whose actions or moves were listed, counted again in each pass of an engine
    /// that makes several.
    #[must_use]
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// The children made. In a problem, a step straight back to the parent makes no child, unless
    /// it is quicker to drop it as a duplicate, as in a large search of a map.
    #[must_use]
    pub fn generated(&self) -> u64 {
        self.generated
    }

    /// The time spent searching.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The most bytes that the engine held, counted as
    /// [`Limits::with_memory`](crate::Limits::with_memory) counts them.
    #[must_use]
    pub fn peak_memory(&self) -> usize {
        self.peak_memory
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { expanded, generated, elapsed, .. } = self;
        write!(f, "{expanded} expanded, {generated} generated, {elapsed:.1?}")
    }
}
