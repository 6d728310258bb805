//! One thread's part in a depth-first pass.
//!
//! An engine writes its loop over a single [`Worker`], and every thread runs that loop. All talk
//! between them happens inside [`Worker::pop`].

use super::move_pruning::Automaton;
use super::path::Step;
use super::stack::{Stack, StackNode};
use super::table::{Precedence, Table};
use super::work_sharing::WorkerHandle;
use crate::control::Halt;
use crate::model::Problem;
use crate::paths::parts::{Leftovers, Pile, Search};

/// An engine's main loop.
pub type Pass<P, H> = fn(&mut Search<P, H>, &mut Worker<P, H>) -> Result<(), Halt>;

/// What a thread keeps from pass to pass, and after the call, so that freeing it never delays an
/// answer. Aligned, since it is written at every node and lies beside what other threads read.
#[repr(align(128))]
pub struct Workspace<P: Problem> {
    pub stack: Stack<P>,
    pub table: Table<P>,
    leftovers: Leftovers<Finished<P>>,
}

impl<P: Problem> Workspace<P> {
    pub fn new() -> Self {
        Self { stack: Stack::new(), table: Table::new(), leftovers: Leftovers::new() }
    }

    /// Empties it for a meter that has counted none of it.
    pub fn renew(&mut self) {
        let old = Finished {
            stack: std::mem::replace(&mut self.stack, Stack::new()),
            table: std::mem::replace(&mut self.table, Table::new()),
        };
        let is_quick_to_drop = match std::mem::needs_drop::<Step<P>>() {
            true => old.len() <= Leftovers::<Finished<P>>::FEW_ITEMS,
            false => old.len() * size_of::<StackNode<P>>() <= Leftovers::<Finished<P>>::FEW_BYTES,
        };
        if !is_quick_to_drop {
            self.leftovers.add(old);
        }
        self.leftovers.begin_call();
    }
}

pub struct Worker<'w, P: Problem, H> {
    pub space: &'w mut Workspace<P>,
    pub automaton: &'w Automaton,
    /// In a pass that is shared with others.
    pub handle: Option<WorkerHandle<'w, P, H>>,
}

impl<P: Problem, H> Worker<'_, P, H> {
    /// The next node to visit, or `None` when the pass is complete. Its parent is the end of the
    /// path.
    #[inline(always)]
    pub fn pop(&mut self, search: &mut Search<P, H>) -> Result<Option<StackNode<P>>, Halt> {
        search.meter.step()?;
        let Workspace { stack, leftovers, .. } = &mut *self.space;
        leftovers.keep_pace(search.meter.generated());
        if let Some(handle) = &mut self.handle
            && (std::mem::take(&mut search.has_polled) || stack.open.is_empty())
        {
            handle.share(stack, search)?;
        }
        let node = stack.pop(search);
        if self.handle.is_none() && !search.bounds.has_threshold {
            search.bounds.raise_lowest_open(stack.lowest_f);
        }
        if search.bounds.is_solved() {
            return Err(Halt::Done);
        }
        Ok(node.inspect(|node| stack.path.truncate(node.depth as usize, search)))
    }

    /// Makes a node that has been built the end of the path, and says whether it is new: neither in
    /// the table nor the end of a cycle.
    #[inline(always)]
    pub fn enter(&mut self, node: StackNode<P>, search: &mut Search<P, H>) -> Result<bool, Halt> {
        let StackNode { state: Some(state), action, g, depth, .. } = node else { return Ok(false) };
        let may_prune_elsewhere =
            || search.bounds.has_threshold && search.problem().state_class(&state).is_some();
        let precedence = match &self.handle {
            Some(handle) if handle.link.has_remote && may_prune_elsewhere() => {
                Precedence::Shorter(depth)
            }
            _ if self.automaton.is_empty() => Precedence::Any,
            None => Precedence::NoLonger(depth),
            Some(_) => Precedence::Shorter(depth),
        };
        let Workspace { stack, table, .. } = &mut *self.space;
        Ok(!table.is_transposition(search.problem(), &state, g, precedence, &mut search.meter)?
            && !stack.path.push(Step { state, action }, search)?)
    }

    pub fn run(mut self, pass: Pass<P, H>, search: &mut Search<P, H>) -> Result<(), Halt> {
        search.has_polled = true;
        let end = pass(search, &mut self);
        if let Some(handle) = self.handle {
            handle.link.exchange(&mut search.bounds, self.space.stack.lowest_f);
        }
        end
    }
}

/// The containers of a search that was too large to drop at once.
struct Finished<P: Problem> {
    stack: Stack<P>,
    table: Table<P>,
}

impl<P: Problem> Pile for Finished<P> {
    fn len(&self) -> usize {
        self.stack.open.len() + self.stack.path.len() + self.table.len()
    }

    fn shrink(&mut self, count: usize) {
        self.stack.open.0.truncate(self.stack.open.len().saturating_sub(count));
        self.stack.path.shrink(count);
        self.table.shrink(count);
    }
}
