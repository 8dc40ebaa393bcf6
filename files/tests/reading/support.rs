//! Makes inputs, and reads them to the end.

use std::io::Write;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use scd2_core::data::caller::Caller;
use scd2_core::data::page::{FaultExtent, Page, Reader};
use scd2_core::{Result, SqlType};
use scd2_files::{File, Options};

/// How [`rows`] shows NULL.
pub const NULL: &str = "∅";

/// The default options, with a change.
pub fn with(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

/// The file is gone on return, but the reader has it open.
pub fn open(name: &str, bytes: impl AsRef<[u8]>, options: &Options) -> Result<Box<dyn Reader>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    scd2_files::open(&path, options).map(File::reader)
}

pub fn csv(text: impl AsRef<[u8]>) -> Result<Box<dyn Reader>> {
    open("a.csv", text, &Options::default())
}

pub fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn stream(batch: RecordBatch, options: &Options) -> Result<Box<dyn Reader>> {
    let schema = batch.schema();
    scd2_files::from_arrow(
        "frame",
        RecordBatchIterator::new([Ok(batch)], schema),
        options,
    )
    .map(File::reader)
}

pub fn parquet(batch: &RecordBatch, properties: Option<WriterProperties>) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Each column's name, and its type if it states one.
pub fn headings(reader: &Result<Box<dyn Reader>>) -> Vec<String> {
    let headings = reader.as_ref().unwrap().layout().headings.iter();
    let shown = headings.map(|it| match &it.ty {
        Some(ty) => format!("{} {ty}", it.name),
        None => it.name.clone(),
    });
    shown.collect()
}

/// Each row, with `|` between its cells, or why it is bad. Columns past the end of `types` take their own type, or text.
pub fn outcomes(reader: Result<Box<dyn Reader>>, types: &[&str]) -> Result<Vec<Result<String>>> {
    let mut reader = reader?;
    let layout = reader.layout().clone();
    let wanted = Vec::from_iter(layout.headings.iter().enumerate().map(|(at, heading)| {
        let given = types.get(at).map(|name| SqlType::parse(name));
        (at, given.or(heading.ty.clone()).unwrap_or(SqlType::Text))
    }));
    let (mut rows, mut page) = (Vec::new(), Page::default());
    loop {
        page.clear();
        reader.read(&wanted, &mut page)?;
        if page.rows() == 0 {
            return Ok(rows);
        }
        let first = rows.len();
        rows.extend((0..page.rows()).map(|row| Ok(shown(&page, row))));
        for fault in page.faults().iter().rev() {
            let error = match fault.extent {
                FaultExtent::Cell(at) => {
                    (fault.error.clone()).about(format!("column \"{}\"", layout.headings[at].name))
                }
                FaultExtent::Row(_) => fault.error.clone(),
            };
            rows[first + fault.row] =
                Err(error.about(layout.numbering.locate(page.number(fault.row))));
        }
    }
}

/// Fails on the first bad row too.
pub fn try_rows(reader: Result<Box<dyn Reader>>, types: &[&str]) -> Result<Vec<String>> {
    outcomes(reader, types)?.into_iter().collect()
}

/// The default options, for a spec with this key.
pub fn keyed(key: &str) -> Options {
    with(|it| it.key = vec![key.to_owned()])
}

/// One column of a CSV file, each cell in quotes.
pub fn column(cells: &[&str], options: &Options) -> Result<Box<dyn Reader>> {
    open(
        "a.csv",
        format!("a\n\"{}\"\n", cells.join("\"\n\"")),
        options,
    )
}

pub fn shown(page: &Page, row: usize) -> String {
    Vec::from_iter(page.row(row).map(|cell| cell.unwrap_or(NULL))).join("|")
}

#[track_caller]
pub fn rows(reader: Result<Box<dyn Reader>>, types: &[&str]) -> Vec<String> {
    try_rows(reader, types).unwrap()
}

/// Asserts that reading fails, and that the message, detail and hint have all these parts.
#[track_caller]
pub fn assert_refused(reader: Result<Box<dyn Reader>>, types: &[&str], parts: &[&str]) {
    let error = try_rows(reader, types).unwrap_err();
    let error = error.for_caller(Caller::Command).to_string();
    for part in parts {
        assert!(error.contains(part), "{part:?} is not in: {error}");
    }
}
