//! Reads an instance: a line "count capacity", then a line "value weight" for each item.

use crate::common::input::{numbered_lines, quoted};
use crate::packing::{Item, Knapsack};

const MAX_ITEMS: u64 = 1_000_000;
/// With that many items, every sum still fits.
const LARGEST: u64 = 1_000_000_000_000;

/// Numbers are read in millionths, and then counted in the largest unit in which all are whole.
const FINEST: u128 = 1_000_000;

/// The instance in whole numbers, and how many of its units of value make one of the file's.
pub fn knapsack(text: &str) -> Result<(Knapsack, u64), String> {
    let mut lines = numbered_lines(text).peekable();
    let (first_line, header) = lines.next().ok_or("the file is empty")?;
    let is_one_word = |text: &str| !text.contains(char::is_whitespace);
    let second = lines.next_if(|&(_, text)| is_one_word(header) && is_one_word(text));
    let header = second.map_or(header.to_owned(), |(_, capacity)| format!("{header} {capacity}"));
    let [count, capacity] = pair(first_line, &header, "the number of items and the capacity")?;
    let following = lines.clone().count() as u128 * FINEST;
    let hint = if following == capacity {
        "; if the capacity comes first, swap the two numbers"
    } else {
        ""
    };
    if count % FINEST != 0 || count / FINEST > MAX_ITEMS.into() {
        return Err(format!(
            "line {first_line}: the items must be a whole number up to the limit of {MAX_ITEMS}{hint}"
        ));
    }
    let count = count / FINEST;
    let mut items = Vec::new();
    for found in 0..count {
        let missing = || {
            format!("line {first_line}: there should be {count} items, but there are {found}{hint}")
        };
        let (line, text) = lines.next().ok_or_else(missing)?;
        items.push(pair(line, text, "an item's value and weight")?);
    }

    // Some published files end with a solution, as a 0 or 1 for each item.
    let is_solution = |text: &str| {
        text.split_whitespace().all(|word| matches!(word, "0" | "1"))
            && text.split_whitespace().count() == items.len()
    };
    if let Some((_, (line, _))) =
        lines.enumerate().find(|&(index, (_, text))| index > 0 || !is_solution(text))
    {
        return Err(format!(
            "line {line}: there is more after the {count} items that line {first_line} names{hint}"
        ));
    }
    let values = unit_of(items.iter().map(|item| item[0]))?;
    let weights = unit_of(items.iter().map(|item| item[1]).chain([capacity]))?;
    let item = |([value, weight], number): ([u128; 2], _)| Item {
        number,
        value: (value / values) as u64,
        weight: (weight / weights) as u64,
    };
    let knapsack =
        Knapsack::new(items.into_iter().zip(1..).map(item).collect(), (capacity / weights) as u64);
    Ok((knapsack, (FINEST / values) as u64))
}

fn unit_of(numbers: impl Iterator<Item = u128> + Clone) -> Result<u128, String> {
    let is_whole = |unit: &u128| numbers.clone().all(|number| number % unit == 0);
    let unit = (0..=6).rev().map(|zeros| 10_u128.pow(zeros)).find(is_whole).unwrap_or(1);
    match numbers.max().is_some_and(|largest| largest / unit > LARGEST.into()) {
        true => {
            Err(format!("without its decimal point, a number is above the limit of {LARGEST:e}"))
        }
        false => Ok(unit),
    }
}

fn millionths(word: &str) -> Option<u128> {
    let (whole, decimals) = word.split_once('.').unwrap_or((word, ""));
    let decimals = Some(decimals.trim_end_matches('0'))
        .filter(|decimals| decimals.len() <= 6 && word != ".")?;
    format!("{whole}{decimals:0<6}")
        .parse()
        .ok()
        .filter(|&number| number <= u128::from(LARGEST) * FINEST)
}

fn pair(line: usize, text: &str, meaning: &str) -> Result<[u128; 2], String> {
    let mut numbers = text.split_whitespace().map(millionths);
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Some(first)), Some(Some(second)), None] => Ok([first, second]),
        _ => Err(format!(
            "line {line}: expected {meaning}, two numbers from 0 to {LARGEST:e} with up to six decimals, but found {}",
            quoted(text)
        )),
    }
}
