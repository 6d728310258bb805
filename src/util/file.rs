//! Saving a file so that no crash leaves half of one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Gives `write` a draft, which then takes the place of `path`. Whatever happens, the path holds
/// what it held before or the whole new file. A link and the file's mode are kept.
pub(crate) fn save_atomically(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    // Renaming onto a link would replace the link, and not the file that it names.
    let path = fs::canonicalize(path)
        .unwrap_or_else(|_| fs::read_link(path).map_or(path.into(), |to| path.with_file_name(to)));
    let (draft, mut file) = create_draft(&path)?;
    let mode = fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = mode.and_then(|()| write(&mut file)).and_then(|()| file.sync_all());
    drop(file);
    // The first error is the one worth telling.
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A new file beside `path`, which no other thread or process has.
fn create_draft(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        let mut draft = path.as_os_str().to_owned();
        draft.push(format!(".{number}.part"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return Ok((draft.into(), file?)),
        }
    }
}
