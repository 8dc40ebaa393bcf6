//! The bytes of a file or of standard input, gunzipped if need be.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;
use scd2_core::{Error, Result};

use crate::errors::invalid_file;

type Bytes = Box<dyn Read + Send>;

const GZIP: &[u8] = b"\x1f\x8b";

const SAVE_AS_CSV: &str = "Save the sheet as CSV, or unpack the archive.";
const UNPACK: &str = "Unpack it first: only gzip is read as it is.";

/// What people pass by mistake: the first bytes, what they mean, and what to do.
const FOREIGN: [(&[u8], &str, &str); 5] = [
    (
        b"PK\x03\x04",
        "an .xlsx workbook or a zip archive",
        SAVE_AS_CSV,
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an .xls workbook",
        "Save the sheet as CSV.",
    ),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"\xfd7zXZ", "compressed with xz", UNPACK),
    (b"BZh91AY", "compressed with bzip2", UNPACK),
];

pub struct Source {
    bytes: Bytes,
    /// The first bytes, after any gunzipping.
    start: Vec<u8>,
    /// The file, if it can be read in any order.
    seekable: Option<File>,
    size: Option<u64>,
    taken: Arc<AtomicU64>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Self::open_any(path).map_err(unreadable)?;
        match FOREIGN.iter().find(|it| source.start.starts_with(it.0)) {
            Some((_, kind, hint)) => Err(invalid_file(format!("the file is {kind}")).hint(*hint)),
            None => Ok(source),
        }
    }

    fn open_any(path: &Path) -> io::Result<Self> {
        let (mut seekable, mut size) = (None, None);
        let bytes: Bytes = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            if metadata.is_file() {
                (seekable, size) = (Some(file.try_clone()?), Some(metadata.len()));
            }
            Box::new(file)
        };
        let taken = Arc::default();
        let (mut start, mut bytes) = peek(Box::new(Counted(bytes, Arc::clone(&taken))))?;
        if start.starts_with(GZIP) {
            (start, bytes) = peek(Box::new(MultiGzDecoder::new(bytes)))?;
            seekable = None;
        }
        Ok(Self {
            bytes,
            start,
            seekable,
            size,
            taken,
        })
    }

    pub fn starts_as_parquet(&self) -> bool {
        self.start.starts_with(b"PAR1")
    }

    pub fn into_parquet(self) -> Result<File> {
        if !self.starts_as_parquet() {
            return Err(invalid_file("the file does not start as Parquet does")
                .hint("If it has another format, pass --format."));
        }
        self.seekable.ok_or_else(|| {
            invalid_file("Parquet cannot be read from a pipe or through gzip")
                .detail("Its table of contents is at its end.")
                .hint("Save it as a plain file, and pass that.")
        })
    }

    /// Replaces `chunk` with the next bytes. It is left empty at the end.
    pub fn next_chunk(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        chunk.clear();
        let read = self.bytes.by_ref().take(64 << 10).read_to_end(chunk);
        read.map(drop).map_err(unreadable)
    }

    pub fn progress(&self) -> Option<f64> {
        let size = self.size.filter(|size| *size > 0)?;
        Some((self.taken.load(Ordering::Relaxed) as f64 / size as f64).min(1.0))
    }
}

fn unreadable(error: io::Error) -> Error {
    invalid_file(match error.kind() {
        io::ErrorKind::UnexpectedEof => "the gzip data is cut off".to_owned(),
        _ => format!("cannot be read: {error}"),
    })
}

/// The first bytes, and a reader that still has them.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Counts beneath any gunzipping, since only the size on disk is known.
struct Counted(Bytes, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
