//! Reads a symmetric instance in the TSPLIB format (Reinelt, 1995), or as plain numbers.

use std::collections::BTreeMap;

use crate::common::input::{numbered_lines, quoted};
use crate::tours::Distances;

const MAX_CITIES: usize = 64;
/// Keeps every sum far from overflow.
const LONGEST: f64 = 1e12;

/// A word and its line.
type Word<'text> = (usize, &'text str);
type Metric = fn([f64; 2], [f64; 2]) -> f64;

/// A keyword's line, and the words after it up to the next keyword.
struct Entry<'text> {
    line: usize,
    words: Vec<Word<'text>>,
}

pub fn read(text: &str) -> Result<Distances, String> {
    if text.trim_start().starts_with(|first: char| first.is_ascii_digit()) {
        return plain(text);
    }
    let entries = entries(text)?;
    let entry = |key| entries.get(key).ok_or(format!("the file has no {key}"));
    let value = |key| {
        entry(key).and_then(|entry| {
            entry.words.first().copied().ok_or(format!("line {}: {key} has no value", entry.line))
        })
    };

    if let Ok((line, kind)) = value("TYPE")
        && !kind.eq_ignore_ascii_case("TSP")
    {
        return Err(format!(
            "line {line}: the TYPE {} is not supported, only the symmetric TSP",
            quoted(kind)
        ));
    }
    let cities = match value("DIMENSION").map(|(line, word)| (line, word, word.parse()))? {
        (_, _, Ok(cities @ 1..=MAX_CITIES)) => cities,
        (line, word, _) => {
            return Err(format!(
                "line {line}: the DIMENSION is {}, but the limit is 1 to {MAX_CITIES} cities",
                quoted(word)
            ));
        }
    };
    let (line, kind) = value("EDGE_WEIGHT_TYPE")?;
    let metric: Metric = match kind.to_uppercase().as_str() {
        "EXPLICIT" => {
            return matrix(value("EDGE_WEIGHT_FORMAT")?, entry("EDGE_WEIGHT_SECTION")?, cities);
        }
        "EUC_2D" => rounded,
        "CEIL_2D" => |from, to| squared(from, to).sqrt().ceil(),
        // The specification rounds to nearest and adds one if that was down, which is the ceiling.
        "ATT" => |from, to| (squared(from, to) / 10.0).sqrt().ceil(),
        "GEO" => great_circle,
        _ => {
            let known = "EUC_2D, CEIL_2D, ATT, GEO and EXPLICIT";
            return Err(format!(
                "line {line}: the EDGE_WEIGHT_TYPE {} is not supported, only {known}",
                quoted(kind)
            ));
        }
    };
    Ok(between(&places(entry("NODE_COORD_SECTION")?, cities)?, metric))
}

/// A square matrix, or a count and then that or a line `x y` for each city.
fn plain(text: &str) -> Result<Distances, String> {
    const FORMS: &str =
        "expected TSPLIB, a square matrix, or a count and then a line `x y` for each city";
    let is_break = |letter: char| letter.is_whitespace() || matches!(letter, ',' | ';');
    let words = |(line, text)| {
        str::split(text, is_break)
            .filter(|word| !word.is_empty())
            .map(|word| (line, word))
            .collect()
    };
    let all: Vec<Vec<Word<'_>>> = numbered_lines(text)
        .map(words)
        .filter(|row: &Vec<_>| !row.is_empty())
        .take(MAX_CITIES + 2)
        .collect();
    let (count, rows) = match &all[..] {
        [count, rows @ ..] if count.len() == 1 && !rows.is_empty() => (number(count[0])?, rows),
        rows => (rows[0].len() as f64, rows),
    };
    let line = all[0][0].0;
    let cities = rows.len();
    if count > MAX_CITIES as f64 {
        return Err(format!(
            "line {line}: there are {count} cities, but the limit is {MAX_CITIES} cities"
        ));
    } else if count != cities as f64 {
        return Err(format!(
            "line {line}: that makes {count} cities, but other than {count} lines have one; {FORMS}"
        ));
    }
    let has_zero_diagonal = rows
        .iter()
        .enumerate()
        .all(|(city, row)| row.get(city).is_some_and(|&word| number(word) == Ok(0.0)));
    if rows[0].len() == cities && (cities > 2 || has_zero_diagonal) {
        return matrix((line, "FULL_MATRIX"), &Entry { line, words: rows.concat() }, cities);
    }
    let place = |row: &Vec<Word<'_>>| match row[..] {
        [x, y] => Ok([number(x)?, number(y)?]),
        _ => Err(format!("line {}: {FORMS}", row[0].0)),
    };
    let places = rows.iter().map(place).collect::<Result<Vec<_>, String>>()?;
    let distances = between(&places, rounded);
    if distances.concat().iter().all(|&length| length < 100)
        && places.concat().iter().any(|at| at.fract() != 0.0)
    {
        return Err("distances are rounded to whole numbers, and these are too short for that; multiply the coordinates by 1000".to_owned());
    }
    Ok(distances)
}

fn between(places: &[[f64; 2]], metric: Metric) -> Distances {
    let cities = places.len();
    let distance = |from: usize, to: usize| {
        if from == to { 0 } else { metric(places[from], places[to]) as u64 }
    };
    (0..cities).map(|from| (0..cities).map(|to| distance(from, to)).collect()).collect()
}

fn entries(text: &str) -> Result<BTreeMap<&'static str, Entry<'_>>, String> {
    const KEYWORDS: [&str; 16] = [
        "NAME",
        "TYPE",
        "COMMENT",
        "DIMENSION",
        "CAPACITY",
        "EDGE_WEIGHT_TYPE",
        "EDGE_WEIGHT_FORMAT",
        "EDGE_DATA_FORMAT",
        "NODE_COORD_TYPE",
        "DISPLAY_DATA_TYPE",
        "NODE_COORD_SECTION",
        "EDGE_WEIGHT_SECTION",
        "DISPLAY_DATA_SECTION",
        "TOUR_SECTION",
        "DEMAND_SECTION",
        "DEPOT_SECTION",
    ];
    let mut entries = BTreeMap::new();
    let mut section = None;
    for (line, text) in numbered_lines(text) {
        let mut words = text
            .split(|letter: char| letter.is_whitespace() || letter == ':')
            .filter(|word| !word.is_empty())
            .peekable();
        let first = words.peek().copied().unwrap_or_default();
        let key = match KEYWORDS.into_iter().find(|key| key.eq_ignore_ascii_case(first)) {
            Some(key) if key != "COMMENT" && entries.contains_key(key) => {
                return Err(format!("line {line}: {key} appears twice"));
            }
            Some(key) => {
                words.next();
                section = key.ends_with("SECTION").then_some(key);
                key
            }
            None if first.eq_ignore_ascii_case("EOF") => break,
            // Any other section, such as one of fixed or allowed edges, would change the answer.
            None if first.to_uppercase().ends_with("SECTION") => {
                return Err(format!("line {line}: {} is not supported", quoted(first)));
            }
            None => section
                .ok_or_else(|| format!("line {line}: {} is not a TSPLIB keyword", quoted(first)))?,
        };
        entries
            .entry(key)
            .or_insert(Entry { line, words: Vec::new() })
            .words
            .extend(words.map(|word| (line, word)));
    }
    Ok(entries)
}

fn number((line, word): Word<'_>) -> Result<f64, String> {
    let number = word.parse().ok().filter(|number: &f64| number.abs() <= LONGEST);
    number.ok_or_else(|| {
        format!("line {line}: {} is not a number of at most {LONGEST:e}", quoted(word))
    })
}

fn places(section: &Entry<'_>, cities: usize) -> Result<Vec<[f64; 2]>, String> {
    let mut places = vec![None; cities];
    for words in section.words.chunk_by(|a, b| a.0 == b.0) {
        let &[(line, name), x, y] = words else {
            return Err(format!(
                "line {}: expected a city's number and two coordinates",
                words[0].0
            ));
        };
        match name.parse().ok().and_then(|city: usize| places.get_mut(city.checked_sub(1)?)) {
            Some(place @ None) => *place = Some([number(x)?, number(y)?]),
            Some(Some(_)) => {
                return Err(format!("line {line}: city {} appears twice", quoted(name)));
            }
            None => {
                return Err(format!(
                    "line {line}: {} is not a city from 1 to {cities}",
                    quoted(name)
                ));
            }
        }
    }
    let missing = |city| {
        format!("line {}: the NODE_COORD_SECTION lacks city {city} of {cities}", section.line)
    };
    places.into_iter().zip(1..).map(|(place, city)| place.ok_or_else(|| missing(city))).collect()
}

fn matrix(
    (line, format): Word<'_>,
    section: &Entry<'_>,
    cities: usize,
) -> Result<Distances, String> {
    // In a symmetric matrix, one triangle by columns is the other by rows.
    let is_listed: fn(usize, usize) -> bool = match format.to_uppercase().as_str() {
        "FULL_MATRIX" => |_, _| true,
        "UPPER_ROW" | "LOWER_COL" => |row, column| column > row,
        "LOWER_ROW" | "UPPER_COL" => |row, column| column < row,
        "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |row, column| column >= row,
        "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |row, column| column <= row,
        _ => {
            return Err(format!(
                "line {line}: the EDGE_WEIGHT_FORMAT {} is not supported",
                quoted(format)
            ));
        }
    };
    let all = (0..cities).flat_map(|row| (0..cities).map(move |column| (row, column)));
    let cells: Vec<_> = all.filter(|&(row, column)| is_listed(row, column)).collect();
    let mut distances = vec![vec![0; cities]; cities];
    for (&(row, column), &word) in cells.iter().zip(&section.words) {
        let line = word.0;
        let length = number(word)?;
        if length < 0.0 || length.fract() != 0.0 {
            return Err(format!(
                "line {line}: the distance {} is not a whole number of zero or more",
                quoted(word.1)
            ));
        }
        if column < row && is_listed(column, row) && distances[row][column] != length as u64 {
            return Err(format!(
                "line {line}: the matrix is not symmetric at the cities {} and {}",
                column + 1,
                row + 1
            ));
        }
        if row != column {
            (distances[row][column], distances[column][row]) = (length as u64, length as u64);
        }
    }
    let needed = cells.len();
    let found = section.words.len();
    if found != needed {
        let line =
            section.words.get(needed).or(section.words.last()).map_or(section.line, |word| word.0);
        return Err(format!(
            "line {line}: {format} for {cities} cities needs {needed} numbers, but there are {found}"
        ));
    }
    Ok(distances)
}

fn rounded(from: [f64; 2], to: [f64; 2]) -> f64 {
    (squared(from, to).sqrt() + 0.5).floor()
}

fn squared(from: [f64; 2], to: [f64; 2]) -> f64 {
    (from[0] - to[0]).powi(2) + (from[1] - to[1]).powi(2)
}

/// Kilometres between places given as latitude and longitude, each as degrees.minutes.
fn great_circle(from: [f64; 2], to: [f64; 2]) -> f64 {
    // The published optima rest on this short π, and on degrees that are truncated.
    #[allow(clippy::approx_constant)]
    let radians = |angle: f64| 3.141_592 * (angle.trunc() + 5.0 * angle.fract() / 3.0) / 180.0;
    let [latitude, longitude] = from.map(radians);
    let [other_latitude, other_longitude] = to.map(radians);
    let across = (longitude - other_longitude).cos();
    let cosine = 0.5
        * ((1.0 + across) * (latitude - other_latitude).cos()
            - (1.0 - across) * (latitude + other_latitude).cos());
    (6378.388 * cosine.clamp(-1.0, 1.0).acos() + 1.0).floor()
}
