//! The manual. These modules hold no code.

#[doc = include_str!("learning.md")]
#[doc = concat!("\n# The pictures\n\n## Three moves\n\n<div style=\"overflow-x: auto\">\n", include_str!("three-moves.svg"), "</div>\n")]
#[doc = concat!("\n## Homework\n\n<div style=\"overflow-x: auto\">\n", include_str!("homework.svg"), "</div>\n")]
#[doc = concat!("\n## Opening\n\n<div style=\"overflow-x: auto\">\n", include_str!("opening.svg"), "</div>\n")]
pub mod learning {}

#[doc = include_str!("problems.md")]
pub mod problems {}

#[doc = include_str!("games.md")]
pub mod games {}

#[doc = include_str!("limits.md")]
pub mod limits {}
