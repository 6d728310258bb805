//! Importing this with `#[macro_use]` makes every plain `#[test]` one that runs under node.

pub use wasm_bindgen_test::wasm_bindgen_test as test;
