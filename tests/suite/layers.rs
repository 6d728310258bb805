//! The source's own order: imports go one way, and the guide's links lead somewhere.

use std::path::Path;

/// A module may use only those before it.
const LAYERS: [&str; 6] = ["model", "util", "control", "paths", "games", "tree"];

fn code_in(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn the_core_imports_only_the_layers_below() {
    for (height, layer) in LAYERS.into_iter().enumerate().take(5) {
        let code = code_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        for import in code.lines().filter_map(|line| line.trim().strip_prefix("use crate::")) {
            let is_below = LAYERS[..=height].iter().any(|below| import.starts_with(below));
            assert!(is_below, "`{layer}` imports `{import}`");
        }
    }
}

#[test]
fn every_link_of_the_guide_has_a_file_and_a_place_in_rustdoc() {
    let guide = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/guide");
    let in_rustdoc = code_in(&guide.join("rustdoc-links.txt"));
    for page in ["learning.md", "problems.md", "games.md", "limits.md"]
        .map(|name| code_in(&guide.join(name)))
    {
        let links: Vec<_> = page.lines().filter_map(|line| line.split_once("]: ")).collect();
        assert!(!links.is_empty() && !page.contains("](crate::"));
        for (name, file) in links {
            assert!(
                guide.join(file).exists() && in_rustdoc.contains(&format!("{name}]: ")),
                "{name}"
            );
        }
    }
}
