//! Bytes into lines of text, numbered as an editor numbers them.

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

use crate::errors::invalid_file;
use crate::limits::{MAX_BYTES, too_long};
use crate::source::Source;

pub struct Lines {
    source: Source,
    decoder: Decoder,
    chunk: Vec<u8>,
    text: String,
    /// Where the next line starts in `text`.
    at: usize,
    /// Of the line last taken.
    number: u64,
    /// The next line's, once it is measured.
    length: Option<usize>,
    /// The `at` and `number` to rewind to.
    mark: Option<(usize, u64)>,
    /// What follows `text`, once that is known. An error waits here until its line is reached.
    end: Option<Result<()>>,
    /// The last line had no ending of its own.
    is_unfinished: bool,
}

/// Python's names that the Encoding Standard lacks, without their hyphens and underscores. That standard also takes
/// ASCII for windows-1252, which would garble a byte that is not ASCII after all.
const ALIASES: [(&str, &str); 14] = [
    ("ascii", "utf-8"),
    ("usascii", "utf-8"),
    ("ansix3.41968", "utf-8"),
    ("utf8sig", "utf-8"),
    ("cp65001", "utf-8"),
    ("utf16", "utf-16le"),
    ("utf16le", "utf-16le"),
    ("utf16be", "utf-16be"),
    ("macroman", "macintosh"),
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
];

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let bare = name
        .trim()
        .to_ascii_lowercase()
        .replace(['-', '_', ' '], "");
    let alias = ALIASES.iter().find(|it| it.0 == bare).map(|it| it.1);
    let labels = [alias.unwrap_or(name), &name.replace('_', "-"), &bare];
    let found = labels
        .iter()
        .find_map(|it| Encoding::for_label_no_replacement(it.as_bytes()));
    found.ok_or_else(|| {
        let message = format!("\"{}\" is not a known encoding", excerpt(name));
        Error::new(Code::InvalidArgument, message)
            .hint("`--encoding` takes names such as utf-8, utf-16le, windows-1252 and shift_jis.")
    })
}

impl Lines {
    pub fn new(source: Source, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map_or(Ok(UTF_8), encoding_named)?;
        Ok(Self {
            source,
            decoder: encoding.new_decoder(),
            chunk: Vec::new(),
            text: String::new(),
            at: 0,
            number: 0,
            length: None,
            mark: None,
            end: None,
            is_unfinished: false,
        })
    }

    /// The next line and its number. It always has an ending: LF, CRLF or CR.
    pub fn take(&mut self) -> Result<Option<(u64, &str)>> {
        let Some(length) = self.peek()?.map(str::len) else {
            return Ok(None);
        };
        let start = self.at;
        self.length = None;
        self.at += length;
        self.number += 1;
        Ok(Some((self.number, &self.text[start..self.at])))
    }

    pub fn peek(&mut self) -> Result<Option<&str>> {
        if self.length.is_none() {
            self.length = self.measure()?;
        }
        Ok(self.length.map(|length| &self.text[self.at..][..length]))
    }

    /// Whether the line just taken was the last, and had no ending of its own, as in a file that is cut off.
    pub fn has_ended_abruptly(&self) -> bool {
        self.is_unfinished && self.at == self.text.len()
    }

    /// The text up to and with the first byte that `is_last`, which must be ASCII, or else all that is left.
    pub fn take_through(&mut self, mut is_last: impl FnMut(u8) -> bool) -> Result<&str> {
        let mut searched = 0;
        let length = loop {
            let rest = &self.text.as_bytes()[self.at..];
            if let Some(found) = rest[searched..].iter().position(|&it| is_last(it)) {
                break searched + found + 1;
            }
            searched = rest.len();
            match &self.end {
                _ if searched > MAX_BYTES => {
                    return Err(too_long("row").on_line(self.next_number()));
                }
                None => self.end = self.decode_chunk().transpose(),
                Some(Ok(())) => break searched,
                Some(Err(error)) => {
                    let lines = memchr::memchr_iter(b'\n', rest).count() as u64;
                    return Err(error.clone().on_line(self.next_number() + lines));
                }
            }
        };
        let taken = &self.text[self.at..][..length];
        self.number += memchr::memchr_iter(b'\n', taken.as_bytes()).count() as u64;
        (self.at, self.length) = (self.at + length, None);
        Ok(taken)
    }

    /// Leaves the last byte of [`Self::take_through`] to be read again. It must not be a line's ending.
    pub fn put_back_byte(&mut self) {
        self.at -= 1;
    }

    /// The first few characters that are not white space, which tell JSON from other text. They are left to be read.
    pub fn opening(&mut self) -> Result<String> {
        const ENOUGH: usize = 2;
        self.mark();
        let mut seen = 0;
        let text = self.take_through(|byte| {
            seen += usize::from(!byte.is_ascii_whitespace());
            seen >= ENOUGH && byte.is_ascii()
        })?;
        let opening = text.split_ascii_whitespace().collect();
        self.rewind();
        Ok(opening)
    }

    pub fn next_number(&self) -> u64 {
        self.number + 1
    }

    /// Passes over lines, up to and including the one with this number.
    pub fn skip_through(&mut self, number: usize) -> Result<()> {
        while self.number < number as u64 && self.take()?.is_some() {}
        Ok(())
    }

    /// Keeps the lines from here on, for [`Self::rewind`].
    pub fn mark(&mut self) {
        self.mark = Some((self.at, self.number));
    }

    pub fn bytes_since_mark(&self) -> usize {
        self.mark.map_or(0, |(at, _)| self.at - at)
    }

    pub fn rewind(&mut self) {
        if let Some(mark) = self.mark.take() {
            (self.at, self.number) = mark;
            self.length = None;
        }
    }

    pub fn progress(&self) -> Option<f64> {
        self.source.progress()
    }

    /// Decodes until the next line is whole, and gives its length.
    fn measure(&mut self) -> Result<Option<usize>> {
        let mut searched = 0;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let found = memchr::memchr2(b'\n', b'\r', &rest[searched..]);
            searched = found.map_or(rest.len(), |found| searched + found);
            if searched > MAX_BYTES {
                return Err(too_long("line").on_line(self.next_number()));
            }
            match (&rest[searched..], &self.end) {
                ([b'\r', b'\n', ..], _) => return Ok(Some(searched + 2)),
                // The LF of a CRLF may be in the next chunk.
                ([] | [b'\r'], None) => self.end = self.decode_chunk().transpose(),
                ([_, ..], _) => return Ok(Some(searched + 1)),
                ([], Some(Err(error))) => {
                    return Err(error.clone().on_line(self.next_number()));
                }
                ([], Some(Ok(()))) if rest.is_empty() => return Ok(None),
                ([], Some(Ok(()))) => {
                    self.is_unfinished = true;
                    self.text.push('\n');
                }
            }
        }
    }

    /// Gives `Some` at the end of the input.
    fn decode_chunk(&mut self) -> Result<Option<()>> {
        if self.mark.is_none() {
            self.text.drain(..self.at);
            self.at = 0;
        }
        let read = self.source.next_chunk(&mut self.chunk);
        let is_last = read.is_ok() && self.chunk.is_empty();
        let start = self.text.len();
        let room = self
            .decoder
            .max_utf8_buffer_length_without_replacement(self.chunk.len());
        self.text.reserve(room.unwrap_or_default());
        let (outcome, _) = (self.decoder).decode_to_string_without_replacement(
            &self.chunk,
            &mut self.text,
            is_last,
        );
        if let Some(nul) = memchr::memchr(0, &self.text.as_bytes()[start..]) {
            self.text.truncate(start + nul);
            return Err(
                invalid_file("there is a NUL byte, which text cannot hold").hint(
                    "If the file is UTF-16, pass `--encoding utf-16le` or `--encoding utf-16be`.",
                ),
            );
        }
        match outcome {
            DecoderResult::InputEmpty => read.map(|()| is_last.then_some(())),
            _ if is_last => Err(invalid_file("the file ends in the middle of a character")
                .hint("It may be cut off. If it is whole, pass its encoding with `--encoding`.")),
            _ => {
                let encoding = self.decoder.encoding().name();
                Err(invalid_file(format!("the text is not valid {encoding}"))
                    .hint("Pass the file's encoding, such as `--encoding windows-1252`."))
            }
        }
    }
}
