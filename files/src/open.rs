//! Picks the reader for an input.

use std::path::Path;

use arrow_array::RecordBatchReader;
use scd2_core::Result;
use scd2_core::data::page::Reader;

use crate::columnar::{ColumnarReader, ParquetFile, Stream};
use crate::options::{Format, Options};
use crate::source::Source;
use crate::spelling::Speller;
use crate::text::{DelimitedReader, JsonLinesReader, Lines};

/// Opens a file, or standard input for `-`, and reads its headings.
///
/// Fails if the options make no sense, or the start of the file cannot be read. Damage further on is an error of
/// [`Reader::read`].
pub fn open(path: &Path, options: &Options) -> Result<Box<dyn Reader>> {
    let name = match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    };
    let speller = Speller::new(options)?;
    open_named(&name, path, speller, options).map_err(|error| error.about(&name))
}

/// Reads an Arrow stream, such as a `RecordBatchStreamReader`. Messages call it `name`.
///
/// Fails if the options make no sense, or the columns are past a limit or lack distinct names.
pub fn from_arrow(
    name: &str,
    stream: impl RecordBatchReader + Send + 'static,
    options: &Options,
) -> Result<Box<dyn Reader>> {
    let reader = ColumnarReader::new(name, Stream(stream), Speller::new(options)?, options);
    Ok(Box::new(reader.map_err(|error| error.about(name))?))
}

fn open_named(
    name: &str,
    path: &Path,
    speller: Speller,
    options: &Options,
) -> Result<Box<dyn Reader>> {
    let source = Source::open(path)?;
    let format = options.format.or_else(|| format_by_extension(path));
    if format.map_or(source.starts_as_parquet(), |it| it == Format::Parquet) {
        let file = ParquetFile::open(source.into_parquet()?)?;
        return Ok(Box::new(ColumnarReader::new(name, file, speller, options)?));
    }
    let mut lines = Lines::new(source, options.encoding.as_deref())?;
    let format = match format {
        Some(format) => format,
        None if lines.peek()?.is_some_and(|it| it.starts_with('{')) => Format::JsonLines,
        None => Format::Csv,
    };
    Ok(match format {
        Format::JsonLines => Box::new(JsonLinesReader::new(name, lines, speller, options)?),
        _ => Box::new(DelimitedReader::new(name, lines, format, speller, options)?),
    })
}

fn format_by_extension(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
        "tab" => Some(Format::Tsv),
        "json" => Some(Format::JsonLines),
        extension => extension.parse().ok(),
    }
}
