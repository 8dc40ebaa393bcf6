//! Looks through a zipped workbook before the library does, which would hold whatever that unpacks to.

use std::io::{BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use scd2_core::Result;
use zip::ZipArchive;

use crate::errors::{damaged, invalid_file};
use crate::limits::{
    MAX_BYTES, MAX_HELD_CELLS, MAX_SHEET_CELLS, MAX_SHEET_TEXT, MAX_UNZIPPED_BYTES,
    MAX_WORKBOOK_BYTES, too_large,
};

const ODS_CELLS: &str = "content.xml";

/// Each becomes a large struct.
const MAX_STYLE_TAGS: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zipped {
    Xlsx,
    Ods,
}

/// Fails unless it is a workbook within the limits.
pub fn inspect(bytes: &[u8]) -> Result<Zipped> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let limit = || {
        too_large(&format!(
            "unzips to more than {} MiB",
            MAX_UNZIPPED_BYTES >> 20
        ))
    };
    if archive.decompressed_size() > Some(MAX_UNZIPPED_BYTES.into()) {
        return Err(limit());
    }
    let (mut kind, mut left) = (None, MAX_UNZIPPED_BYTES);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let (name, stated) = (
            part.name().map_err(damaged)?.to_ascii_lowercase(),
            part.size(),
        );
        left = left.checked_sub(stated).ok_or_else(limit)?;
        // The stated size may be a lie.
        let shape = Shape::of(part.take(stated + 1))?;
        if shape.bytes > stated {
            return Err(damaged(format!("Its part {name} is larger than it says.")));
        }
        let is_held = name.ends_with("sharedstrings.xml") || name == ODS_CELLS;
        let most_tags = match name.rsplit('/').next() {
            Some("styles.xml" | "workbook.xml") => MAX_STYLE_TAGS,
            _ if is_held => 2 * MAX_SHEET_CELLS,
            _ => usize::MAX,
        };
        if (is_held && stated > MAX_WORKBOOK_BYTES as u64)
            || shape.tags > most_tags
            || (name.ends_with(".xml") && shape.longest_text > MAX_BYTES)
        {
            return Err(too_large(&format!("has too much in its part {name}")));
        }
        match name.as_str() {
            ODS_CELLS => kind = Some(Zipped::Ods),
            _ if name.ends_with("workbook.xml") => kind = Some(Zipped::Xlsx),
            _ => {}
        }
    }
    if kind == Some(Zipped::Ods) {
        count_repeats(archive.by_name(ODS_CELLS).map_err(damaged)?)?;
    }
    kind.ok_or_else(|| {
        invalid_file("the file is a zip archive, but no .xlsx or .ods workbook")
            .hint("Unpack it, or save the workbook as .xlsx.")
    })
}

/// Of one part, taken as XML.
#[derive(Default)]
struct Shape {
    bytes: u64,
    tags: usize,
    longest_text: usize,
}

impl Shape {
    fn of(mut part: impl Read) -> Result<Self> {
        let (mut shape, mut chunk, mut text) = (Self::default(), vec![0; 64 << 10], 0);
        while let read @ 1.. = part.read(&mut chunk).map_err(damaged)? {
            let tags = memchr::memchr_iter(b'<', &chunk[..read]).count();
            // To within a chunk, which is close enough for a limit.
            text = if tags == 0 { text + read } else { 0 };
            shape.bytes += read as u64;
            shape.tags += tags;
            shape.longest_text = shape.longest_text.max(text);
        }
        Ok(shape)
    }
}

/// A few bytes of an .ods can say that a cell repeats across and down the whole sheet, and the library then makes
/// each of them.
fn count_repeats(content: impl Read) -> Result<()> {
    let (mut xml, mut buffer) = (
        quick_xml::Reader::from_reader(BufReader::new(content)),
        Vec::new(),
    );
    let attribute = |tag: &BytesStart<'_>, name: &str| {
        tag.try_get_attribute(name)
            .ok()
            .flatten()
            .map(|it| it.value.parse::<u64>().unwrap_or(1))
    };
    let (mut cells_before, mut text) = (0_u64, 0_u64);
    // The sheet's extent so far, where the present cell ends, and how often it and its row are repeated.
    let ([mut height, mut width], [mut row, mut column], [mut down, mut across]) =
        ([0_u64; 2], [0_u64; 2], [1_u64; 2]);
    loop {
        buffer.clear();
        let length = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => {
                    cells_before += height * width;
                    (height, width, row) = (0, 0, 0);
                    0
                }
                "table:table-row" => {
                    down = attribute(&tag, "table:number-rows-repeated")
                        .unwrap_or(1)
                        .min(1 << 20);
                    (row, column) = (row + down, 0);
                    0
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    across = attribute(&tag, "table:number-columns-repeated")
                        .unwrap_or(1)
                        .min(1 << 14);
                    column += across;
                    let has_content = ["value", "formula"].iter().any(|it| tag.contains(it));
                    if has_content {
                        (height, width) = (row, width.max(column));
                    }
                    if has_content && down * across > 1 {
                        tag.len() as u64
                    } else {
                        0
                    }
                }
                "text:s" => attribute(&tag, "text:c").unwrap_or(1).min(1 << 15),
                _ => 0,
            },
            Event::Text(content) => content.trim().len() as u64,
            Event::CData(content) => content.len() as u64,
            _ => 0,
        };
        text = text.saturating_add(length.saturating_mul(down * across));
        if cells_before.saturating_add(height.saturating_mul(width)) > MAX_HELD_CELLS as u64
            || text > MAX_SHEET_TEXT as u64
        {
            return Err(too_large(&format!(
                "has more than {MAX_HELD_CELLS} cells, or {} MiB of text",
                MAX_SHEET_TEXT >> 20
            )));
        }
    }
}
