use serde_json::{Value, json};

use super::run;
use crate::{data, data_path};

const ENGINES: [&str; 4] = ["least-cost", "ida-star", "depth-first", "beam"];

fn tsp(body: &str) -> super::Run {
    run("tsp", &["-", "--json"], &format!("\u{feff}NAME : test \r\nTYPE: TSP\r\n\r\n{body}"))
}

fn numbers(list: &Value) -> Vec<usize> {
    list.as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize).collect()
}

#[test]
fn the_built_in_instances_close_in_on_the_optimum() {
    for (name, best, bound) in
        [("tsp", "cost", "lower_bound"), ("knapsack", "value", "upper_bound")]
    {
        run(name, &[], "").says(0, &[" s  ", "optimal"]);
        let optimum = run(name, &["--json"], "").json()[0][best].as_f64().unwrap();
        for (flags, code, status) in
            [(["--gap", "0.1"], 0, "within-gap"), (["--time-limit", "0"], 1, "stopped")]
        {
            let line = run(name, &[flags[0], flags[1], "--json"], "")
                .says(code, &[status])
                .json()
                .remove(0);
            let best = line[best].as_f64().unwrap();
            let bound = line[bound].as_f64().unwrap();
            assert!(
                (best.min(bound)..=best.max(bound)).contains(&optimum)
                    && (code == 1 || (best - bound).abs() <= 0.1 * best)
            );
        }
    }
}

#[test]
fn every_matrix_format_reads_the_same() {
    let matrix =
        [[0, 3, 9, 4, 20], [3, 0, 5, 11, 8], [9, 5, 0, 30, 1], [4, 11, 30, 0, 2], [20, 8, 1, 2, 0]];
    for format in [
        "FULL_MATRIX",
        "UPPER_ROW",
        "LOWER_ROW",
        "UPPER_DIAG_ROW",
        "LOWER_DIAG_ROW",
        "UPPER_COL",
        "LOWER_COL",
        "UPPER_DIAG_COL",
        "LOWER_DIAG_COL",
    ] {
        let cells = (0..25).map(|index| {
            if format.ends_with("COL") { (index % 5, index / 5) } else { (index / 5, index % 5) }
        });
        let listed = cells.filter(|(row, column)| match &format[..1] {
            _ if row == column => format.contains("DIAG") || format.contains("FULL"),
            "U" => row < column,
            "L" => row > column,
            _ => true,
        });
        let weights: String = listed
            .map(|(row, column): (usize, usize)| format!(" {}", matrix[row][column]))
            .collect();
        let line = tsp(&format!("DIMENSION: 5\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {format}\nEDGE_WEIGHT_SECTION\n{weights}")).json().remove(0);
        assert_eq!(line["cost"], 15, "{format}");
        assert!([vec![1, 2, 3, 5, 4], vec![1, 4, 5, 3, 2]].contains(&numbers(&line["tour"])));
    }
}

#[test]
fn distances_follow_the_specification() {
    // √104 = 10.2, √10.4 = 3.2, and 10°30' along the equator are 1168.9 km.
    for (kind, place, distance) in [
        ("EUC_2D", "10 2", 10),
        ("CEIL_2D", "10 2", 11),
        ("ATT", "10 2", 4),
        ("GEO", "0 10.30", 1169),
    ] {
        let result = tsp(&format!(
            "DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n 2 {place}\n 1 0 0\nEOF\n"
        ));
        assert_eq!(result.json()[0]["cost"], 2 * distance, "{kind}");
    }
    assert_eq!(
        tsp("DIMENSION: 1\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 5 5").json()[0]["tour"],
        json!([1])
    );
}

#[test]
fn bad_files_are_refused_by_name_and_line() {
    tsp("DIMENSION: 65").says(2, &["line 4", "64 cities"]);
    tsp("DIMENSION: 2\nEDGE_WEIGHT_TYPE: MAN_3D").says(2, &["line 5", "MAN_3D"]);
    tsp("DIMENSION: 2\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0\n2 0 NaN")
        .says(2, &["line 8", "NaN"]);
    tsp("DIMENSION: 2\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0")
        .says(2, &["lacks city 2"]);
    tsp("DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1\n2 0").says(2, &["line 9", "not symmetric"]);
    run("tsp", &["-"], "TYPE: ATSP").says(2, &["ATSP"]);
    for (text, message) in [
        ("2 9\n1 1\n1 -1", "line 3"),
        ("3 9\n1 1", "3 items, but there are 1"),
        ("1 9\n1 1\n\n5 5", "line 4"),
        ("", "empty"),
    ] {
        run("knapsack", &["-"], text).says(2, &[message]);
    }
}

#[test]
fn every_engine_packs_what_trying_every_subset_packs() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let items: Vec<(u64, u64)> =
            (0..2 * seed).map(|_| (random.u64(..30), random.u64(..30))).collect();
        let total = |chosen: &dyn Fn(usize) -> bool| {
            (0..items.len())
                .filter(|&index| chosen(index))
                .fold((0, 0), |sum, index| (sum.0 + items[index].0, sum.1 + items[index].1))
        };
        let best = (0..1 << items.len())
            .map(|set| total(&|index| set >> index & 1 == 1))
            .filter(|sum| sum.1 <= 50)
            .max()
            .unwrap()
            .0;
        let text: String =
            items.iter().map(|(value, weight)| format!("\r\n {value}\t{weight} \r\n")).collect();
        for engine in ENGINES {
            let line = run(
                "knapsack",
                &["-", "--json", "--engine", engine],
                &format!("\u{feff}{} 50{text}", items.len()),
            )
            .json()
            .remove(0);
            let (value, weight) = total(&|index| numbers(&line["items"]).contains(&(index + 1)));
            assert_eq!(
                json!([line["status"], line["value"], line["upper_bound"], value, weight <= 50]),
                json!(["optimal", best, best, best, true])
            );
        }
    }
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn every_public_instance_is_proved_optimal() {
    for (name, folder, count, best) in
        [("tsp", "tsplib", 16, "cost"), ("knapsack", "knapsack", 24, "value")]
    {
        let optima = data(&format!("{folder}/optima.txt"));
        assert_eq!(optima.len(), count);
        for words in optima {
            let line =
                run(name, &[data_path(folder).join(&words[0]).to_str().unwrap(), "--json"], "")
                    .json()
                    .remove(0);
            assert_eq!(
                (line["status"].as_str(), line[best].to_string()),
                (Some("optimal"), words[1].clone()),
                "{}",
                words[0]
            );
        }
    }
    for engine in ENGINES {
        let result =
            run("tsp", &[data_path("tsplib/bays29.tsp").to_str().unwrap(), "--engine", engine], "");
        result.says(0, &["optimal: cost 2020"]);
    }
}
