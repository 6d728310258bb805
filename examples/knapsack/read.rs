//! Reads an instance: a line "count capacity", then a line "value weight" for each item.

use crate::common::input::{numbered_lines, quoted};
use crate::packing::{Item, Knapsack};

const MOST_ITEMS: u64 = 1_000_000;
/// With that many items, every sum still fits.
const LARGEST: u64 = 1_000_000_000_000;

pub fn knapsack(text: &str) -> Result<Knapsack, String> {
    let mut lines = numbered_lines(text);
    let (first_line, header) = lines.next().ok_or("the file is empty")?;
    let [count, capacity] = pair(first_line, header, "the number of items and the capacity")?;
    if count > MOST_ITEMS {
        return Err(format!(
            "line {first_line}: {count} items are above the limit of {MOST_ITEMS}"
        ));
    }
    let mut items = Vec::new();
    for number in 1..=count as usize {
        let missing = || {
            format!(
                "line {first_line}: there should be {count} items, but there are {}",
                number - 1
            )
        };
        let (line, text) = lines.next().ok_or_else(missing)?;
        let [value, weight] = pair(line, text, "an item's value and weight")?;
        items.push(Item { number, value, weight });
    }

    // Some published files end with a solution, as a 0 or 1 for each item.
    let is_solution = |text: &str| {
        text.split_whitespace().all(|word| matches!(word, "0" | "1"))
            && text.split_whitespace().count() == items.len()
    };
    match lines.enumerate().find(|&(index, (_, text))| index > 0 || !is_solution(text)) {
        Some((_, (line, _))) => Err(format!(
            "line {line}: there is more after the {count} items that line {first_line} names"
        )),
        None => Ok(Knapsack::new(items, capacity)),
    }
}

fn pair(line: usize, text: &str, meaning: &str) -> Result<[u64; 2], String> {
    let mut numbers =
        text.split_whitespace().map(|word| word.parse().ok().filter(|&number| number <= LARGEST));
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Some(first)), Some(Some(second)), None] => Ok([first, second]),
        _ => Err(format!(
            "line {line}: expected {meaning}, two whole numbers from 0 to {LARGEST:e}, but found {}",
            quoted(text)
        )),
    }
}
