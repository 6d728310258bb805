//! What several families of game engines are built from.

pub(super) mod abdada;
pub(super) mod chance;
pub(super) mod context;
pub(super) mod cycles;
pub(super) mod move_key;
pub(super) mod passes;
pub(super) mod rules;
pub(super) mod sample;
pub(super) mod table;
