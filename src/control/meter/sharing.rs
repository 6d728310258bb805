//! One set of limits for several meters.

use std::sync::Arc;

use super::Meter;
use crate::control::budget::SharedBudget;
use crate::control::stats::Stats;
use crate::util::Memory;

impl Meter {
    /// Meters for `helpers` more threads. All draw their nodes from one budget, and have equal
    /// shares of the memory that is left.
    pub(in crate::control) fn fork(&mut self, helpers: usize) -> (Arc<SharedBudget>, Vec<Self>) {
        let nodes = self.node_limit - self.expanded;
        let budget = Arc::new(SharedBudget::new(helpers + 1, nodes, Arc::clone(&self.signal)));
        let bytes = self.memory.available() / (helpers + 1);
        let helper = Self {
            memory: Memory::new(bytes),
            expanded: 0,
            generated: 0,
            checkpoint: 0,
            node_limit: 0,
            pause_at: self.expansions_to_pause(),
            poll_at: self.clock.expansions_per_poll,
            shared: Some((Arc::clone(&budget), [0, 0])),
            ..self.clone()
        };
        self.memory.lend(helpers * bytes);
        self.node_limit = self.expanded;
        self.checkpoint = self.expanded;
        self.shared = Some((Arc::clone(&budget), [self.expanded, self.generated]));
        budget.add_counts([self.expanded, self.generated]);
        (budget, vec![helper; helpers])
    }

    /// Takes over all that the helpers did and had left.
    pub(in crate::control) fn join(&mut self, helpers: Vec<Self>) {
        self.node_limit += self.shared.take().map_or(0, |(budget, _)| budget.nodes_left());
        self.memory.take_back(helpers.iter().map(|helper| &helper.memory));
        for helper in helpers {
            self.expanded += helper.expanded;
            self.generated += helper.generated;
            self.node_limit += helper.node_limit;
            self.error = self.error.take().or(helper.error);
        }
        self.poll_at = self.expanded + self.clock.expansions_per_poll;
    }

    pub fn threads(&self) -> usize {
        self.shared.as_ref().map_or(1, |(budget, _)| budget.threads)
    }
}

/// For a search whose node limit is in part held elsewhere. Nodes are slow to come from there, so a
/// thread waits for them between two expansions: whenever a poll has come or nodes have been given
/// up, it must [secure](Meter::secure_node) one before it expands again.
#[cfg_attr(not(feature = "mpi"), allow(dead_code))]
impl Meter {
    /// Whether there is a node to expand, drawn now if need be. The last in hand makes a poll.
    pub fn secure_node(&mut self) -> bool {
        if self.expanded >= self.node_limit {
            self.node_limit += self.shared.as_ref().map_or(0, |(budget, _)| budget.draw_nodes());
        }
        self.poll_at = self.poll_at.min(self.node_limit.saturating_sub(1));
        self.checkpoint = self.checkpoint.min(self.poll_at);
        self.expanded < self.node_limit
    }

    /// Puts the nodes in hand back, for the other threads.
    pub fn release_nodes(&mut self) {
        if let Some((budget, _)) = &self.shared {
            budget
                .add_nodes(std::mem::replace(&mut self.node_limit, self.expanded) - self.expanded);
        }
    }

    /// Takes a `share` of the nodes that are left out of the limit.
    pub fn take_nodes(&mut self, share: fn(u64) -> u64) -> u64 {
        if let Some((budget, _)) = &self.shared {
            return budget.take_nodes(share);
        }
        let taken = share(self.node_limit - self.expanded);
        self.node_limit -= taken;
        taken
    }

    pub fn add_nodes(&mut self, nodes: u64) {
        match &self.shared {
            Some((budget, _)) => budget.add_nodes(nodes),
            None => self.node_limit += nodes,
        }
    }

    /// Starts with a poll at every expansion, in case they are slow.
    pub fn poll_at_once(&mut self) {
        self.clock.expansions_per_poll = 1;
        self.poll_at = self.expanded;
    }

    /// Counts the time since the last poll as part of it. If slow talk were taken for slow nodes,
    /// polls would come closer until the search did nothing else.
    pub fn prolong_poll(&mut self) {
        self.clock.prolong_poll();
    }

    /// The work that is done elsewhere, and counts towards this search.
    pub fn other_work(&mut self) -> &mut Stats {
        &mut self.other_work
    }
}
