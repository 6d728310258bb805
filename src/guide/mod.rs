//! The manual. These modules hold no code.

// Each page ends with its links, as they work in Markdown. The first definition of a link wins, so
// in rustdoc those of `rustdoc-links.txt` do.
macro_rules! page {
    ($file:literal $(, $picture:literal is $svg:literal)*) => {
        concat!(
            include_str!("rustdoc-links.txt"),
            include_str!($file),
            $("\n# ", $picture, "\n\n<div style=\"overflow-x: auto\">\n", include_str!($svg), "</div>\n",)*
        )
    };
}

#[doc = page!("learning.md", "Three moves" is "three-moves.svg", "Homework" is "homework.svg", "Opening" is "opening.svg")]
pub mod learning {}

#[doc = page!("problems.md")]
pub mod problems {}

#[doc = page!("games.md")]
pub mod games {}

#[doc = page!("cards.md")]
pub mod cards {}

#[doc = page!("recipes.md")]
pub mod recipes {}

#[doc = page!("limits.md")]
pub mod limits {}

#[doc = page!("changes.md")]
pub mod changes {}
