//! The bytes of a zip file. One on the disk is neither mapped nor kept open: a build may rewrite it during a long
//! session, which would kill a process that has it mapped, and which Windows would refuse.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use prost::bytes::Bytes;

/// What tells one state of a file from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// A reproducible build gives each version the same time, and may give it the same length.
    #[cfg(unix)]
    inode_and_mode: (u64, u32),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_and_mode: (metadata.ino(), metadata.mode()),
        }
    }
}

#[derive(Clone)]
pub(in crate::library) enum Source {
    Memory(Cursor<Bytes>),
    Disk(OnDisk),
}

pub(in crate::library) struct OnDisk {
    path: Arc<Path>,
    stamp: Stamp,
    position: u64,
    /// From the first read on, with its own position.
    open: Option<(BufReader<File>, u64)>,
}

impl Source {
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::Disk(OnDisk { path: path.into(), stamp: Stamp::of(&path.metadata()?), position: 0, open: None }))
    }
}

/// The clone is closed.
impl Clone for OnDisk {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), open: None, ..*self }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let OnDisk { path, stamp, position, open } = match self {
            Self::Memory(bytes) => return bytes.read(buffer),
            Self::Disk(own) => own,
        };
        let (file, reached) = match open {
            Some(open) => open,
            None => {
                let file = File::open(path)?;
                if Stamp::of(&file.metadata()?) != *stamp {
                    return Err(io::Error::other("the file has changed since it was opened"));
                }
                open.insert((BufReader::new(file), 0))
            }
        };
        file.seek_relative(position.wrapping_sub(*reached) as i64)?;
        *reached = *position;
        let count = file.read(buffer)?;
        *position += count as u64;
        *reached = *position;
        Ok(count)
    }
}

impl Seek for Source {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let own = match self {
            Self::Memory(bytes) => return bytes.seek(target),
            Self::Disk(own) => own,
        };
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => own.stamp.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => own.position.checked_add_signed(offset),
        };
        own.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(own.position)
    }
}
