//! The bytes of a file or of standard input, gunzipped if need be.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;
use scd2_core::{Error, Result};

use crate::errors::invalid_file;
use crate::limits::{MAX_WORKBOOK_BYTES, too_large};
use crate::options::Format;

type Bytes = Box<dyn Read + Send>;

const GZIP: &[u8] = b"\x1f\x8b";

/// The first bytes of the compressions that are not read.
const COMPRESSIONS: [(&[u8], &str); 3] = [
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh91AY", "bzip2"),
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
        if path == Path::new("-") {
            return Self::new(Box::new(io::stdin()), None);
        }
        let file = File::open(path).map_err(unreadable)?;
        let is_plain = file.metadata().map_err(unreadable)?.is_file();
        let seekable = is_plain.then(|| file.try_clone()).transpose();
        Self::new(Box::new(file), seekable.map_err(unreadable)?)
    }

    pub fn new(bytes: Bytes, mut seekable: Option<File>) -> Result<Self> {
        let size = seekable
            .as_ref()
            .and_then(|it| Some(it.metadata().ok()?.len()));
        let taken = Arc::default();
        let (mut start, mut bytes) = peek(Box::new(Counted(bytes, Arc::clone(&taken))))?;
        if start.starts_with(GZIP) {
            (start, bytes) = peek(Box::new(MultiGzDecoder::new(bytes)))?;
            seekable = None;
        }
        if let Some((_, name)) = COMPRESSIONS.iter().find(|it| start.starts_with(it.0)) {
            return Err(invalid_file(format!("the file is compressed with {name}"))
                .hint("Unpack it first: only gzip is read as it is."));
        }
        Ok(Self {
            bytes,
            start,
            seekable,
            size,
            taken,
        })
    }

    /// The one that its first bytes show. Text shows none.
    pub fn format(&self) -> Option<Format> {
        match self.start.first_chunk()? {
            b"PAR1" => Some(Format::Parquet),
            b"PK\x03\x04" | b"\xd0\xcf\x11\xe0" => Some(Format::Workbook),
            _ => None,
        }
    }

    pub fn into_workbook(self) -> Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), MAX_WORKBOOK_BYTES as u64);
        if self.size <= Some(limit) {
            let read = self.bytes.take(limit + 1).read_to_end(&mut bytes);
            read.map_err(unreadable)?;
        }
        match self.size.max(Some(bytes.len() as u64)) <= Some(limit) {
            true => Ok(bytes),
            false => Err(too_large(&format!("is larger than {} MiB", limit >> 20))),
        }
    }

    pub fn into_parquet(self) -> Result<File> {
        if self.format() != Some(Format::Parquet) {
            return Err(invalid_file("the file does not start as Parquet does")
                .hint("If it has another format, pass `--format`."));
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
fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes
        .by_ref()
        .take(8)
        .read_to_end(&mut start)
        .map_err(unreadable)?;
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
