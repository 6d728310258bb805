//! What this rank's workers hold, as the other ranks see it through their link to the pool.

use crate::model::{Cost, Problem};
use crate::paths::depth_first::stack::Task;
use crate::paths::depth_first::work_sharing::PoolLink;
use crate::paths::parts::{Bounds, lesser};

/// All that the workers of a pool hold at one moment.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Holdings<C> {
    pub bounds: Bounds<C>,
    /// `None` if there is no work.
    pub lowest_f: Option<C>,
    pub has_spare_task: bool,
    pub is_starved: bool,
}

impl<P: Problem> PoolLink<P> {
    pub fn holdings(&self) -> Holdings<P::Cost> {
        let pool = self.pool();
        let workers = pool.lowest_f[..self.number].iter().flatten().copied();
        let lowest_f = workers.chain(pool.tasks.iter().map(|task| task.lowest_f)).reduce(lesser);
        let has_spare_task = !pool.tasks.is_empty();
        let is_starved = pool.is_starved;
        Holdings { bounds: pool.bounds, lowest_f, has_spare_task, is_starved }
    }

    /// The oldest, which is likely to be the largest.
    pub fn take_spare_task(&self) -> Option<Task<P>> {
        let tasks = &mut self.pool().tasks;
        (!tasks.is_empty()).then(|| tasks.remove(0))
    }

    /// Takes in what all ranks together held. If that was no work, the pass is complete.
    pub fn update(&self, mut bounds: Bounds<P::Cost>, lowest_f: Option<P::Cost>) {
        self.exchange(&mut bounds, lowest_f.unwrap_or(P::Cost::INFINITY));
        let mut pool = self.pool();
        pool.lowest_f[self.number] = lowest_f;
        pool.is_starved = false;
        self.wake_all();
    }
}
