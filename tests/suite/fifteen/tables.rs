//! Saving and loading pattern databases.

use std::fs;
use std::ops::ControlFlow;

use spielbaum::Heuristic;
use spielbaum::fifteen::{Board, PatternDatabase, PatternSize, Shape, TableError};

use super::{board, distances};
use crate::scratch;

/// Written by the first release. It must load for ever, so it is never written again.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/tables-v1-3x2.bin");

#[test]
fn a_version_1_file_loads() {
    let goal = board("1 2 3/4 5 0");
    let tables = PatternDatabase::load(VERSION_1, goal, PatternSize::Standard).unwrap();
    assert!(
        distances(goal, usize::MAX)
            .iter()
            .all(|(board, &distance)| tables.estimate(board) == distance)
    );
}

#[test]
fn saved_tables_load_the_same_and_leave_no_other_file() {
    let folder = scratch("saved_tables");
    let (path, goal) = (folder.join("tables"), Board::snail(Shape::new(5, 2).unwrap()));
    for size in [PatternSize::Standard, PatternSize::Large] {
        let mut shares = Vec::new();
        let built = PatternDatabase::build(goal, size, |done| {
            shares.push(done);
            ControlFlow::Continue(())
        });
        assert!(shares.is_sorted() && shares.len() > 10 && shares.last() == Some(&1.0));
        built.as_ref().unwrap().save(&path).unwrap();
        let (built, loaded) = (built.unwrap(), PatternDatabase::load(&path, goal, size).unwrap());
        assert!(
            (0..5000)
                .map(|seed| Board::random(goal, seed))
                .all(|board| built.estimate(&board) == loaded.estimate(&board))
        );
    }
    fs::create_dir(folder.join("taken")).unwrap();
    assert!(matches!(
        PatternDatabase::new(goal).save(folder.join("taken")),
        Err(TableError::Io(_))
    ));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
    assert!(matches!(
        PatternDatabase::build(goal, PatternSize::Large, |_| ControlFlow::Break(())),
        Err(TableError::Cancelled)
    ));
}

#[test]
fn a_file_that_is_not_right_is_refused_with_the_reason_and_left_alone() {
    let (path, goal, sound) = (
        scratch("refused_tables").join("tables"),
        board("1 2 3/4 5 0"),
        fs::read(VERSION_1).unwrap(),
    );
    let refusal = |bytes: &[u8], goal, size| {
        fs::write(&path, bytes).unwrap();
        let error = PatternDatabase::load(&path, goal, size).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), bytes);
        error.to_string()
    };
    for index in 0..sound.len() {
        assert!(refusal(&sound[..index], goal, PatternSize::Standard).contains("truncated"));
        let mut altered = sound.clone();
        altered[index] ^= 2;
        let reason = match index {
            0..8 => "not a file of pattern tables",
            8..12 => "format version",
            _ => "checksum",
        };
        assert!(refusal(&altered, goal, PatternSize::Standard).contains(reason));
    }
    assert!(
        refusal(&[&sound[..], &[0]].concat(), goal, PatternSize::Standard).contains("bytes after")
    );
    assert!(
        refusal(&sound, board("0 1 2/3 4 5"), PatternSize::Standard)
            .contains("for the 3x2 goal 1 2 3/4 5 0")
    );
    assert!(refusal(&sound, goal, PatternSize::Large).contains("partition"));

    let mut forged = sound;
    forged[33] = forged[32];
    let checksum = crc32fast::hash(&forged[..60]);
    forged[60..64].copy_from_slice(&checksum.to_le_bytes());
    assert!(refusal(&forged, goal, PatternSize::Standard).contains("describes no puzzle"));
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_the_mode_and_the_draft_of_another() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, goal) = (crate::scratch("link"), "1 2 3/4 5 0".parse().unwrap());
    let [file, link, draft] = ["tables", "link", "tables.0.part"].map(|name| folder.join(name));
    [&file, &draft].into_iter().for_each(|path| std::fs::write(path, "old").unwrap());
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("tables", &link).unwrap();
    PatternDatabase::new(goal).save(&link).unwrap();
    assert!(link.is_symlink() && PatternDatabase::load(&file, goal, PatternSize::Standard).is_ok());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(std::fs::read(draft).unwrap(), b"old");
}
