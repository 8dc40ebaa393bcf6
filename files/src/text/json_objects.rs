//! Cuts JSON into the texts of its rows, without holding more than one.

use scd2_core::Result;
use scd2_core::data::page::Unit;

use super::lines::Lines;
use crate::errors::invalid_file;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// One object to a line.
    Lines,
    Array,
    /// Objects one after another, each over several lines, as `jq` prints them.
    Sequence,
}

pub struct Objects {
    pub lines: Lines,
    framing: Framing,
    /// How many have been taken.
    count: u64,
    has_ended: bool,
}

impl Objects {
    pub fn new(mut lines: Lines) -> Result<Self> {
        let framing = if lines.opening()?.starts_with('[') {
            Framing::Array
        } else {
            while lines.peek()?.is_some_and(|it| it.trim().is_empty()) {
                lines.take()?;
            }
            match lines.peek()?.is_some_and(|it| it.trim() == "{") {
                true => Framing::Sequence,
                false => Framing::Lines,
            }
        };
        Ok(Self {
            lines,
            framing,
            count: 0,
            has_ended: false,
        })
    }

    /// What [`Self::take`] numbers. An array may be all on one line.
    pub fn unit(&self) -> Unit {
        match self.framing {
            Framing::Lines => Unit::Line,
            Framing::Array | Framing::Sequence => Unit::Row,
        }
    }

    /// Goes back to the first, where the lines must have been marked.
    pub fn rewind(&mut self) {
        self.lines.rewind();
        (self.count, self.has_ended) = (0, false);
    }

    /// The next row's number and text. Only a line's may be blank.
    pub fn take(&mut self) -> Result<Option<(u64, &str)>> {
        if self.framing == Framing::Lines {
            return self.lines.take();
        }
        if self.has_ended {
            return Ok(None);
        }
        let (at, is_first) = (self.lines.next_number(), self.count == 0);
        let refuse = |message: &str| {
            let hint = "The file must be one array of objects, or have one object on each line.";
            Err(invalid_file(message).on_line(at).hint(hint))
        };
        // What comes before the object, and its opening brace.
        let lead = self
            .lines
            .take_through(|byte| matches!(byte, b'{' | b']'))?;
        let lead: String = lead.split_ascii_whitespace().collect();
        match (self.framing, is_first, lead.as_str()) {
            (Framing::Array, true, "[{")
            | (Framing::Array, false, ",{")
            | (Framing::Sequence, _, "{") => {}
            (Framing::Array, true, "[]")
            | (Framing::Array, false, "]")
            | (Framing::Sequence, _, "") => {
                self.has_ended = true;
                return match self.lines.take_through(|it| it.is_ascii_graphic())?.trim() {
                    "" => Ok(None),
                    _ => refuse("the JSON goes on after its array"),
                };
            }
            (_, _, "" | "," | "[") => return refuse("the JSON is cut off"),
            _ => return refuse("the JSON has something other than an object here"),
        }
        self.lines.put_back_byte();
        let mut nesting = Nesting::default();
        let object = self.lines.take_through(|byte| nesting.step(byte) == 0)?;
        self.count += 1;
        match nesting.depth {
            0 => Ok(Some((self.count, object))),
            _ => refuse("the JSON is cut off"),
        }
    }
}

/// Follows the brackets of JSON, byte by byte.
#[derive(Default)]
pub struct Nesting {
    depth: usize,
    is_quoted: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Gives the depth after this byte.
    #[inline]
    pub fn step(&mut self, byte: u8) -> usize {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = true,
            b'"' => self.is_quoted = !self.is_quoted,
            _ if self.is_quoted => {}
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.depth
    }
}
