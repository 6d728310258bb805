//! Saving and loading a table. The format is in the documentation of [`DistanceTable::save`].

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::table::DistanceTable;
use crate::control::{Error, StopReason};
use crate::util::file::save_atomically;
use crate::util::platform::prefer_huge_pages;
use crate::util::text::quoted;

const MAGIC: &[u8; 8] = b"SPIELDST";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 36;
const CHECKSUM_BYTES: u64 = 4;
const STOPS: [Option<StopReason>; 5] = [
    None,
    Some(StopReason::Time),
    Some(StopReason::Nodes),
    Some(StopReason::Memory),
    Some(StopReason::Cancelled),
];

/// Why a file could not be loaded.
enum Fault {
    Io(io::Error),
    Wrong(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Fault {
    fn of(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Io(error) => Error::Io { path, kind: error.kind(), reason: error.to_string() },
            Self::Wrong(reason) => Error::WrongFile { path, reason },
        }
    }
}

fn require(is_sound: bool, reason: impl FnOnce() -> String) -> Result<(), Fault> {
    if is_sound { Ok(()) } else { Err(Fault::Wrong(reason())) }
}

impl DistanceTable {
    /// Writes the table to `path`, atomically: whatever happens, the path holds either what it held
    /// before or the whole new file. Every later release can [`load`](Self::load) it.
    ///
    /// The `label` is your name for the pattern. Change it whenever the puzzle or its indices
    /// change.
    ///
    /// # Format, version 1
    ///
    /// Numbers are little-endian, and unused bytes are zero.
    ///
    /// | Offset | Bytes | Content |
    /// |---|---|---|
    /// | 0 | 8 | `SPIELDST` |
    /// | 8 | 4 | the version, 1 |
    /// | 12 | 1 | the first unfinished depth, or 255 |
    /// | 13 | 1 | what stopped the build: 0 nothing, 1 time, 2 nodes, 3 memory, 4 a cancel |
    /// | 16 | 8 | the bytes of the label |
    /// | 24 | 8 | the entries |
    /// | 32 | 4 | the CRC-32 (as in zlib) of the bytes before it |
    /// | 36 | | the label in UTF-8, and then the entries, of which none counts for more than that depth |
    /// | | 4 | the CRC-32 of those two |
    ///
    /// # Errors
    ///
    /// [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>, label: &str) -> Result<(), Error> {
        let stop = STOPS.iter().position(|&stop| stop == self.stopped).unwrap_or_default() as u8;
        let mut header = [&MAGIC[..], &VERSION.to_le_bytes(), &[self.depth, stop, 0, 0]].concat();
        header.extend(
            [label.len(), self.distances.len()]
                .map(|length| (length as u64).to_le_bytes())
                .concat(),
        );
        header.extend(crc32fast::hash(&header).to_le_bytes());
        let checksum = checksum(label.as_bytes(), &self.distances);
        let parts = [&header, label.as_bytes(), &self.distances, &checksum];
        save_atomically(path.as_ref(), |file| {
            parts.iter().try_for_each(|part| file.write_all(part))
        })
        .map_err(|error| Fault::Io(error).of(path.as_ref()))
    }

    /// Reads a table that [`save`](Self::save) wrote with this `label`. It never changes the file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], and [`Error::WrongFile`] for one that is cut off, damaged, from a later
    /// release, or something else, such as a table with another label.
    pub fn load(path: impl AsRef<Path>, label: &str) -> Result<Self, Error> {
        Self::read(path.as_ref(), label).map_err(|fault| fault.of(path.as_ref()))
    }

    fn read(path: &Path, label: &str) -> Result<Self, Fault> {
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        let header = read_up_to(&mut file, HEADER_BYTES as u64)?;
        let cut_off = |needed| {
            move || format!("the file is truncated: it has {size} bytes, but needs {needed}")
        };
        let damaged = |what| move || format!("the file was altered or damaged: {what}");
        let is_table = header.iter().zip(MAGIC).all(|(found, expected)| found == expected);
        require(is_table, || "this is not a file of a distance table".to_owned())?;
        require(header.len() == HEADER_BYTES, cut_off(HEADER_BYTES as u64))?;
        let number = |at: usize, bytes| {
            header[at..at + bytes].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        let version = number(8, 4);
        require(version == u64::from(VERSION), || {
            format!(
                "the file has format version {version}, but this release reads only up to {VERSION}"
            )
        })?;
        let is_intact = number(32, 4) == u64::from(crc32fast::hash(&header[..32]));
        require(is_intact, damaged("the checksum of the header does not match"))?;

        let label_bytes = number(16, 8);
        let entries = number(24, 8);
        let needed = label_bytes
            .saturating_add(entries)
            .saturating_add(HEADER_BYTES as u64 + CHECKSUM_BYTES);
        require(size >= needed, cut_off(needed))?;
        require(size == needed, damaged("there are bytes after the table"))?;
        let found = read_up_to(&mut file, label_bytes)?;
        let distances = read_up_to(&mut file, entries)?;
        let is_intact = read_up_to(&mut file, CHECKSUM_BYTES)? == checksum(&found, &distances);
        require(is_intact, damaged("the checksum of the table does not match"))?;
        require(found == label.as_bytes(), || {
            format!(
                "the table has the label {}, not {}",
                quoted(&String::from_utf8_lossy(&found)),
                quoted(label)
            )
        })?;
        let stopped = STOPS.get(usize::from(header[13])).copied();
        let table = Self { distances, depth: header[12], stopped: stopped.flatten() };
        require(
            stopped.is_some() && table.is_finished() == table.stopped.is_none(),
            damaged("the header describes no table"),
        )?;
        Ok(table)
    }
}

fn checksum(label: &[u8], distances: &[u8]) -> [u8; 4] {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(label);
    checksum.update(distances);
    checksum.finalize().to_le_bytes()
}

fn read_up_to(file: &mut File, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(count).unwrap_or(usize::MAX))?;
    prefer_huge_pages(&mut bytes);
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
