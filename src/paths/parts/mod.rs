//! What the path engines are built from. Each part uses only those listed before it.
//!
//! | Part | Job |
//! |---|---|
//! | [`options`], [`builders`], [`observer`] | what the caller will accept, and who watches |
//! | [`goalless`] | a problem without its goals, for the searches that need none |
//! | [`bounds`] | the incumbent's cost and the lower bound, as plain data |
//! | [`findings`] | the incumbent and the partial path, traced from an engine's nodes |
//! | [`search`] | one call on one thread, from the root to the report |
//! | [`successors`] | making and judging a child |
//! | [`registry`] | the nodes that are kept, and which are duplicates |
//! | [`open_list`], [`best_first`] | best-first search, a step at a time |
//! | [`path`], [`stack`] | depth-first search: the way here with its cycle check, and the nodes to visit |
//! | [`work_sharing`], [`worker`] | a depth-first pass on any number of threads |

mod best_first;
mod bounds;
mod builders;
mod findings;
mod goalless;
mod observer;
mod open_list;
mod options;
mod path;
mod registry;
mod search;
mod stack;
mod successors;
mod work_sharing;
mod worker;

pub(super) use self::builders::option_builders;
pub(super) use self::findings::{Ancestor, Ancestors, Findings, UNSTAMPED};
pub(super) use self::goalless::Goalless;
pub use self::observer::{Fate, PathObserver};
pub(super) use self::options::{KnownSolution, Options, Purpose, Tolerance};
pub(super) use self::stack::{OpenNode, OpenNodes, Stack};
pub(super) use self::{best_first::BestFirst, bounds::Bounds, open_list::Entry};
pub(super) use self::{
    path::Path, path::Step, registry::Node, registry::NodeId, registry::Registry,
};
pub(super) use self::{search::Model, search::Search, worker::Worker, worker::Workers};
#[cfg(feature = "mpi")]
pub(super) use self::{
    stack::Task,
    work_sharing::{Holdings, Remote, Seat},
};
pub(super) use successors::{Evaluation, Parent};

/// `Ord::min` for costs, which are never NaN by the time they are compared.
#[inline]
pub fn lesser<C: PartialOrd>(a: C, b: C) -> C {
    if b < a { b } else { a }
}
