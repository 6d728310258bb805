//! What the path engines are built from. Each part uses only those listed before it.
//!
//! | Part | Job |
//! |---|---|
//! | [`options`], [`observer`] | what the caller will accept, and who watches |
//! | [`bounds`] | the incumbent's cost and the lower bound, as plain data |
//! | [`findings`] | the incumbent and the partial path, traced from an engine's nodes |
//! | [`search`] | one call on one thread, from the root to the report |
//! | [`successors`] | making and judging a child |
//! | [`registry`] | the nodes that are kept, and which are duplicates |
//! | [`open_list`], [`best_first`] | best-first search, a step at a time |
//! | [`path`], [`stack`] | depth-first search: the way here with its cycle check, and the nodes to visit |
//! | [`work_sharing`], [`worker`] | a depth-first pass on any number of threads |

pub(super) mod best_first;
pub(super) mod bounds;
pub(super) mod findings;
pub(super) mod observer;
pub(super) mod open_list;
pub(super) mod options;
pub(super) mod path;
pub(super) mod registry;
pub(super) mod search;
pub(super) mod stack;
pub(super) mod successors;
pub(super) mod work_sharing;
pub(super) mod worker;

/// `Ord::min` for costs, which are never NaN by the time they are compared.
#[inline]
pub fn lesser<C: PartialOrd>(a: C, b: C) -> C {
    if b < a { b } else { a }
}
