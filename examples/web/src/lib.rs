//! What the page calls. The rules run on the page itself, and each search in a worker, where it
//! gets a function for its progress as the last argument. An `Err` is thrown, with its message.

#[path = "../../connect_four/rules.rs"]
mod connect_four;
mod games;
mod puzzle;
mod trees;

use js_sys::Function;
use serde::Serialize;
use spielbaum::Stats;
use wasm_bindgen::prelude::*;

type Answer = Result<JsValue, JsError>;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

fn answer(value: impl Serialize) -> Answer {
    Ok(serde_wasm_bindgen::to_value(&value)?)
}

/// Gives whether the page has asked the search to stop.
fn tell(progress: &Function, value: impl Serialize) -> bool {
    // The search is worth finishing even if nobody hears of its progress.
    let reply = answer(value).ok().and_then(|value| progress.call1(&JsValue::NULL, &value).ok());
    reply.is_some_and(|reply| reply.is_truthy())
}

/// As in `1 move` and `1,000 moves`.
fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    let digits = js_sys::Number::from(count as f64).to_locale_string("en");
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

fn work(stats: &Stats) -> String {
    format!("{} in {:.1?}", counted(stats.generated(), "node"), stats.elapsed())
}
