//! Bytes into lines of text, numbered as an editor numbers them.

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

use crate::errors::{invalid_file, line};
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
}

impl Lines {
    pub fn new(source: Source, encoding: Option<&str>) -> Result<Self> {
        let label = encoding.unwrap_or(UTF_8.name());
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let message = format!("\"{}\" is not a known encoding", excerpt(label));
            Error::new(Code::InvalidArgument, message)
                .hint("--encoding takes names such as utf-8, utf-16le, windows-1252 and shift_jis.")
        })?;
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
                return Err(too_long("line").about(line(self.next_number())));
            }
            match (&rest[searched..], &self.end) {
                ([b'\r', b'\n', ..], _) => return Ok(Some(searched + 2)),
                // The LF of a CRLF may be in the next chunk.
                ([] | [b'\r'], None) => self.end = self.decode_chunk().transpose(),
                ([_, ..], _) => return Ok(Some(searched + 1)),
                ([], Some(Err(error))) => {
                    return Err(error.clone().about(line(self.next_number())));
                }
                ([], Some(Ok(()))) if rest.is_empty() => return Ok(None),
                ([], Some(Ok(()))) => self.text.push('\n'),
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
            return Err(invalid_file("there is a NUL byte, which text cannot hold").hint(
                "If the file is UTF-16, pass --encoding utf-16le or utf-16be. If it is not text, pass --format.",
            ));
        }
        match outcome {
            DecoderResult::InputEmpty => read.map(|()| is_last.then_some(())),
            _ if is_last => Err(invalid_file("the file ends in the middle of a character")
                .hint("It may be cut off. If it is whole, pass its encoding with --encoding.")),
            _ => {
                let encoding = self.decoder.encoding().name();
                Err(invalid_file(format!("the text is not valid {encoding}"))
                    .hint("Pass the file's encoding, such as --encoding windows-1252."))
            }
        }
    }
}
