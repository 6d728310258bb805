//! What several families of path engines are built from. Each part uses only those before it.
//!
//! | Part | Job |
//! |---|---|
//! | [`options`], [`builders`] | what the caller will accept |
//! | [`leftovers`] | what earlier calls left, freed in step with this one's work |
//! | [`bounds`] | the incumbent's cost and the lower bound, as plain data |
//! | [`incumbent`] | the best solution and the partial path, traced from an engine's nodes |
//! | [`search`] | one call on one thread, from the root to the report |
//! | [`successors`] | making and judging a child |
//! | [`registry`] | the nodes that are kept, and which are duplicates |
//! | [`open_node`] | the order in which those are expanded |

mod bounds;
mod builders;
mod incumbent;
mod leftovers;
mod open_node;
mod options;
mod registry;
mod search;
mod successors;

pub(super) use bounds::Bounds;
pub(super) use builders::{Change, option_builders};
pub(super) use incumbent::{Ancestor, Ancestors, Incumbent, Successor, Trail, UNSTAMPED};
pub(super) use leftovers::{Leftovers, Pile};
pub(super) use open_node::OpenNode;
pub(super) use options::{Config, KnownSolution, Options, Purpose, lesser};
pub(super) use registry::{Admission, ChunkedVec, LARGE, Node, NodeId, Registry, Tag, covers};
pub(super) use search::{Model, Search};
pub use successors::{Child, Fate};
pub(super) use successors::{Evaluation, Parent};
