//! A recorded search, and its pictures.
//!
//! The engines tell an observer of each thing that they do, and know nothing of this module: their
//! `record` methods are here, with the observers that build a [`Tree`]. That is turned into a
//! [`Diagram`], which knows nothing of searching and has the three renderings.

mod diagram;
mod dot;
mod game;
mod layout;
mod literal;
mod mcts;
mod multiplayer;
mod path;
mod recorded;
mod svg;
mod text;

pub use diagram::Diagram;
pub use game::{Cut, GameNote, Relation};
pub use literal::{LiteralError, LiteralNode, LiteralTree};
pub use mcts::MctsNote;
pub use path::PathNote;
pub use recorded::{Recording, Tree, TreeNode};
