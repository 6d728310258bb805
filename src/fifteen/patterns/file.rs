//! Saving and loading the tables. The format is in the documentation of [`PatternDatabase::save`].

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use super::layout::Layout;
use super::lookup::Lookup;
use super::partition::Group;
use super::{PatternDatabase, PatternSize};
use crate::fifteen::{Board, Shape};
use crate::util::file::save_atomically;
use crate::util::platform::{can_allocate, prefer_huge_pages};

const MAGIC: &[u8; 8] = b"SPIELPDB";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 64;
const CHECKSUM_BYTES: usize = 4;
const SIZES: [PatternSize; 2] = [PatternSize::Standard, PatternSize::Large];

/// Why a [`PatternDatabase`] could not be built, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The file is something else.
    #[error("this is not a file of pattern tables")]
    NotTables,

    /// The file is from a later release, or damaged.
    #[error("the file has format version {version}, but this release reads only up to {VERSION}")]
    #[non_exhaustive]
    UnknownVersion {
        /// The version that the file names.
        version: u32,
    },

    /// The file ends too soon.
    #[error("the file is truncated: it has {found} bytes, but needs {expected}")]
    #[non_exhaustive]
    Truncated {
        /// The bytes that the file has.
        found: u64,
        /// The bytes that it needs, as far as can be told from them.
        expected: u64,
    },

    /// The file is not what was written.
    #[error("the file was altered or damaged: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What gave it away.
        reason: &'static str,
    },

    /// The file is sound, but for another shape or goal.
    #[error("the tables are for the {} goal {found:#}, not for the {} goal {wanted:#}", .found.shape(), .wanted.shape())]
    #[non_exhaustive]
    OtherGoal {
        /// The goal in the file.
        found: Board,
        /// The goal that was asked for.
        wanted: Board,
    },

    /// The file is sound, but has another partition of the tiles.
    #[error("the tables have the partition of size {found:?}, not {wanted:?}")]
    #[non_exhaustive]
    OtherSize {
        /// The size in the file.
        found: PatternSize,
        /// The size that was asked for.
        wanted: PatternSize,
    },

    /// The system refused the memory.
    #[error("the tables need {} MiB of memory, which the system refused", .bytes >> 20)]
    #[non_exhaustive]
    OutOfMemory {
        /// The bytes that were asked for.
        bytes: usize,
    },

    /// The progress closure asked to stop.
    #[error("building the tables was cancelled")]
    Cancelled,
}

impl PatternDatabase {
    /// Writes the tables to `path`, atomically: whatever happens, the path holds either what it
    /// held before or the whole new file. A link and the file's mode are kept. Every later release
    /// can [`load`](Self::load) it.
    ///
    /// # Format, version 1
    ///
    /// Numbers are little-endian, and unused bytes are zero.
    ///
    /// | Offset | Bytes | Content |
    /// |---|---|---|
    /// | 0 | 8 | `SPIELPDB` |
    /// | 8 | 4 | the version, 1 |
    /// | 12 | 2 | the width and the height |
    /// | 14 | 1 | the size: 0 standard, 1 large |
    /// | 16 | 16 | the goal's tiles, row by row |
    /// | 32 | 28 | the partition: each group's tiles (at most 8), then a zero |
    /// | 60 | 4 | the CRC-32 (as in zlib) of the bytes before it |
    /// | 64 | | each group's table: for each placement, one byte of moves |
    /// | | 4 | the CRC-32 of all the tables |
    ///
    /// To find a placement, number the cells along a snake: the first row from left to right,
    /// the second from right to left, and so on. A group of *k* tiles takes *k* of these numbers;
    /// as a bit mask, they are the *s*-th smallest mask with *k* bits, from 0. If the group's
    /// *i*-th tile, from 0, has *dᵢ* earlier tiles at lower numbers, the placement is entry
    /// *s* × *k*! + Σ *dᵢ* × *i*!.
    ///
    /// # Errors
    ///
    /// [`TableError::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), TableError> {
        Ok(save_atomically(path.as_ref(), |file| self.write_to(file))?)
    }

    fn write_to(&self, file: &mut File) -> io::Result<()> {
        let header =
            Header { goal: self.goal, size: self.size, groups: self.lookup.groups().to_vec() };
        file.write_all(&header.to_bytes())?;
        let mut checksum = crc32fast::Hasher::new();
        for group in 0..header.groups.len() {
            let table = self.lookup.compact_table(group);
            checksum.update(&table);
            file.write_all(&table)?;
        }
        file.write_all(&checksum.finalize().to_le_bytes())
    }

    /// Reads tables that [`save`](Self::save) wrote for this `goal` and `size`. It never changes
    /// the file.
    ///
    /// # Errors
    ///
    /// A [`TableError`] that says whether the file is missing, truncated, altered or for
    /// something else.
    pub fn load(
        path: impl AsRef<Path>,
        goal: Board,
        size: PatternSize,
    ) -> Result<Self, TableError> {
        let mut file = File::open(path)?;
        let mut start = Vec::new();
        (&mut file).take(HEADER_BYTES as u64).read_to_end(&mut start)?;
        let header = Header::from_bytes(&start)?;
        if header.goal != goal {
            return Err(TableError::OtherGoal { found: header.goal, wanted: goal });
        }
        if header.size != size {
            return Err(TableError::OtherSize { found: header.size, wanted: size });
        }

        let layouts: Vec<_> =
            header.groups.iter().map(|group| Layout::new(goal.shape(), group.len())).collect();
        let expected =
            (HEADER_BYTES + layouts.iter().map(Layout::len).sum::<usize>() + CHECKSUM_BYTES) as u64;
        match file.metadata()?.len() {
            found if found < expected => return Err(TableError::Truncated { found, expected }),
            found if found > expected => return Err(damaged("there are bytes after the tables")),
            _ => {}
        }

        let bytes = (expected as usize)
            .saturating_add(Lookup::direct_bytes(&header.groups).unwrap_or(0))
            + (1 << 20);
        if !can_allocate(bytes) {
            return Err(TableError::OutOfMemory { bytes });
        }
        let mut tables = Vec::new();
        let mut checksum = crc32fast::Hasher::new();
        for bytes in layouts.iter().map(Layout::len) {
            let mut table = Vec::new();
            table.try_reserve_exact(bytes).map_err(|_| TableError::OutOfMemory { bytes })?;
            prefer_huge_pages(&mut table);
            table.resize(bytes, 0);
            file.read_exact(&mut table)?;
            checksum.update(&table);
            tables.push(table);
        }
        let mut stated = [0; CHECKSUM_BYTES];
        file.read_exact(&mut stated)?;
        if checksum.finalize().to_le_bytes() != stated {
            return Err(damaged("the checksum of the tables does not match"));
        }
        Ok(Self { goal, size, lookup: Arc::new(Lookup::new(goal, header.groups, layouts, tables)) })
    }
}

fn damaged(reason: &'static str) -> TableError {
    TableError::Damaged { reason }
}

struct Header {
    goal: Board,
    size: PatternSize,
    groups: Vec<Group>,
}

impl Header {
    fn to_bytes(&self) -> Vec<u8> {
        let shape = self.goal.shape();
        let size = SIZES.iter().position(|&size| size == self.size).unwrap_or_default();
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        bytes.extend([shape.width(), shape.height(), size, 0].map(|number| number as u8));
        bytes.extend(self.goal.tiles());
        bytes.resize(32, 0);
        bytes.extend(self.groups.join(&0));
        bytes.resize(HEADER_BYTES - CHECKSUM_BYTES, 0);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TableError> {
        if bytes.iter().zip(MAGIC).any(|(found, expected)| found != expected) {
            return Err(TableError::NotTables);
        }
        if bytes.len() < HEADER_BYTES {
            return Err(TableError::Truncated {
                found: bytes.len() as u64,
                expected: HEADER_BYTES as u64,
            });
        }
        let version = u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]);
        if version != VERSION {
            return Err(TableError::UnknownVersion { version });
        }
        let (fields, stated) = bytes.split_at(HEADER_BYTES - CHECKSUM_BYTES);
        if crc32fast::hash(fields).to_le_bytes() != stated {
            return Err(damaged("the checksum of the header does not match"));
        }
        Self::from_fields(fields).ok_or(damaged("the header describes no puzzle"))
    }

    fn from_fields(bytes: &[u8]) -> Option<Self> {
        let shape = Shape::new(bytes[12].into(), bytes[13].into()).ok()?;
        let size = *SIZES.get(usize::from(bytes[14]))?;
        let goal = Board::new(shape, &bytes[16..][..shape.cells()]).ok()?;
        let groups = bytes[32..].split(|&byte| byte == 0).filter(|group| !group.is_empty());
        let groups: Vec<Group> = groups.map(Vec::from).collect();

        let mut tiles = groups.concat();
        tiles.sort_unstable();
        let is_partition = tiles.into_iter().eq(1..shape.cells() as u8);
        (is_partition && groups.iter().all(|group| group.len() <= 8)).then_some(Self {
            goal,
            size,
            groups,
        })
    }
}
