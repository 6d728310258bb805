//! The source's own order: imports go one way, and the guide's links lead somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A module's path, such as `["paths", "beam"]`.
type Module = Vec<String>;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code of each module at or below `path`, without its unit tests.
fn read_modules(path: &Path, modules: &mut BTreeMap<Module, String>) {
    if let Ok(entries) = std::fs::read_dir(path) {
        entries.for_each(|entry| read_modules(&entry.unwrap().path(), modules));
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let name = path.strip_prefix(source()).unwrap().with_extension("");
        let module = name
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .filter(|part| part != "mod" && part != "lib");
        let code = std::fs::read_to_string(path).unwrap();
        modules.insert(module.collect(), code.split("#[cfg(test)]").next().unwrap().to_owned());
    }
}

/// The full path of each name that `module` imports from the crate.
fn imports(module: &Module, code: &str, modules: &BTreeMap<Module, String>) -> Vec<Module> {
    let mut paths = Vec::new();
    let code =
        format!("\n{code}").replace("\npub use ", "\nuse ").replace("\npub(crate) use ", "\nuse ");
    for statement in code.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let (prefix, names) = statement.split_once('{').unwrap_or(("", statement));
        for name in
            names.trim_end_matches('}').split(',').map(str::trim).filter(|name| !name.is_empty())
        {
            let mut path = module.clone();
            for part in format!("{prefix}{name}").split("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" => {}
                    _ => path.push(part.to_owned()),
                }
            }
            let is_own =
                ["crate", "super", "self"].iter().any(|start| statement.starts_with(start));
            let is_child =
                path.get(..=module.len()).is_some_and(|child| modules.contains_key(child));
            paths.extend((is_own || is_child).then_some(path));
        }
    }
    paths
}

/// The module that defines what `path` names, through any re-exports.
fn home(path: &Module, modules: &BTreeMap<Module, String>) -> Module {
    let length = (0..=path.len()).rfind(|&length| modules.contains_key(&path[..length])).unwrap();
    let module = path[..length].to_vec();
    let passed_on = imports(&module, &modules[&module], modules)
        .into_iter()
        .find(|import| import.last() == path.get(length) && import != path);
    passed_on.map_or(module, |import| home(&import, modules))
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut modules = BTreeMap::new();
    read_modules(&source(), &mut modules);
    // An import is an edge between the two entries of the innermost folder that holds both ends. A
    // module and those inside it are one piece of code.
    let mut edges = BTreeSet::new();
    for (module, code) in &modules {
        for target in imports(module, code, &modules).iter().map(|path| home(path, &modules)) {
            if let Some(fork) = module.iter().zip(&target).position(|(own, other)| own != other) {
                edges.insert((module[..=fork].join("/"), target[..=fork].join("/")));
            }
        }
    }
    assert!(edges.len() > 150 && edges.contains(&("games".to_owned(), "control".to_owned())));
    // What is left once no edge has a loose end lies on a circle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from)
        });
        if edges == before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

#[test]
fn every_link_of_the_guide_has_a_file_and_a_place_in_rustdoc() {
    let guide = source().join("guide");
    let read = |name: &str| std::fs::read_to_string(guide.join(name)).unwrap();
    let in_rustdoc = read("rustdoc-links.txt");
    for page in [
        "learning.md",
        "problems.md",
        "games.md",
        "cards.md",
        "recipes.md",
        "limits.md",
        "changes.md",
    ]
    .map(read)
    {
        assert!(!page.contains("](crate::"));
        for (name, file) in page
            .lines()
            .filter(|line| line.starts_with('['))
            .filter_map(|line| line.split_once("]: "))
        {
            assert!(
                guide.join(file).exists() && in_rustdoc.contains(&format!("{name}]: ")),
                "{name}"
            );
        }
    }
}
