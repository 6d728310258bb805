//! Walks the paths through the graph of optimal solutions, each once, by depth-first search.

use super::optimal_steps::{NONE, OptimalSteps};

/// The mark of a state on the path.
const ON_PATH: u64 = u64::MAX;

pub struct Walk<'a, State, Action, C> {
    graph: &'a OptimalSteps<State, Action, C>,
    /// The steps of the last solution.
    path: Vec<u32>,
    /// A state that the path has cut off from every goal is marked with the `round`. That holds
    /// until the path gives up a state that does lead to one, so a first solution takes linear
    /// time.
    marks: Vec<u64>,
    round: u64,
}

impl<'a, State, Action, C> Walk<'a, State, Action, C> {
    pub fn new(graph: &'a OptimalSteps<State, Action, C>) -> Self {
        Self { graph, path: Vec::new(), marks: vec![0; graph.states.len()], round: 0 }
    }

    /// The steps of the next solution.
    pub fn advance(&mut self) -> Option<&[u32]> {
        let graph = self.graph;
        // So many steps at the start of the path are known to lead to a goal.
        let mut viable = self.path.len();
        let mut next = NONE;
        if self.round == 0 {
            self.round = 1;
            next = graph.states.get(graph.start as usize)?.1;
            if next == NONE {
                return Some(&[]);
            }
        }
        loop {
            let Some(step) = graph.steps.get(next as usize) else {
                let last = &graph.steps[self.path.pop()? as usize];
                self.marks[last.to as usize] = self.round;
                if self.path.len() < viable {
                    viable = self.path.len();
                    self.round += 1;
                }
                next = last.sibling;
                continue;
            };
            let mark = &mut self.marks[step.to as usize];
            if *mark >= self.round {
                next = step.sibling;
                continue;
            }
            *mark = ON_PATH;
            self.path.push(next);
            next = graph.states[step.to as usize].1;
            if next == NONE {
                return Some(&self.path);
            }
        }
    }
}
