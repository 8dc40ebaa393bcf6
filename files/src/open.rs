//! Picks the reader for an input.

use std::io::Read;
use std::path::Path;

use scd2_core::data::page::{Layout, Reader};
use scd2_core::{Code, Error, Result};

use crate::errors::invalid_file;
use crate::numbered::Numbered;
use crate::options::{Format, Options};
use crate::source::Source;
use crate::spelling::{BarePoint, Settling, Speller};
use crate::table::{Records, TableReader};
use crate::text::{Delimited, JsonReader, Lines};
use crate::workbook::Sheet;

/// An input whose headings have been read. Its dates and numbers are still as they were written.
pub struct File {
    pub(crate) cells: Box<dyn Reader>,
    pub(crate) speller: Speller,
    pub(crate) bare_point: BarePoint,
    /// The line or row that names the columns, if one does.
    pub header_line: Option<u64>,
}

impl File {
    fn new(cells: impl Reader + 'static, options: &Options) -> Result<Self> {
        let file = Self {
            cells: Box::new(cells),
            speller: Speller::new(options)?,
            bare_point: BarePoint::Decimal,
            header_line: None,
        };
        file.numbered(options)
    }

    fn of_table(name: &str, rows: impl Records + 'static, options: &Options) -> Result<Self> {
        let table = TableReader::new(name, rows, options)?;
        Ok(Self {
            header_line: table.header_line(),
            ..Self::new(table, options)?
        })
    }

    /// With the column that `line_column` asks for.
    pub(crate) fn numbered(mut self, options: &Options) -> Result<Self> {
        if let Some(name) = &options.line_column {
            self.cells = Box::new(Numbered::new(self.cells, name)?);
        }
        Ok(self)
    }

    pub fn layout(&self) -> &Layout {
        self.cells.layout()
    }

    /// The reader for a load.
    pub fn reader(self) -> Box<dyn Reader> {
        Box::new(Settling::new(self.cells, self.speller, self.bare_point))
    }
}

/// Opens a file, or standard input for `-`.
///
/// Fails if the options make no sense, or the start of the file cannot be read. Damage further on is an error of
/// [`Reader::read`].
pub fn open(path: &Path, options: &Options) -> Result<File> {
    let name = match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    };
    let file = Source::open(path).and_then(|source| by_format(&name, source, options));
    file.map_err(|error| error.about(&name))
}

/// The same for bytes from anywhere. The extension of `name` counts as a file's does.
pub fn from_bytes(
    name: &str,
    bytes: impl Read + Send + 'static,
    options: &Options,
) -> Result<File> {
    let file =
        Source::new(Box::new(bytes), None).and_then(|source| by_format(name, source, options));
    file.map_err(|error| error.about(name))
}

/// Reads an Arrow stream, such as a data frame's. Messages call it `name`.
///
/// Fails if the options make no sense, or the columns are past a limit or lack distinct names.
#[cfg(feature = "columnar")]
pub fn from_arrow(
    name: &str,
    stream: impl arrow_array::RecordBatchReader + Send + 'static,
    options: &Options,
) -> Result<File> {
    use crate::columnar::{ColumnarReader, Stream};
    let reader = refuse_unused(options, Format::Parquet)
        .and_then(|()| ColumnarReader::new(name, Stream(stream), options));
    File::new(reader.map_err(|error| error.about(name))?, options)
}

fn by_format(name: &str, source: Source, options: &Options) -> Result<File> {
    // Web pages export text under the name of a workbook, so only its bytes can say that it is one.
    let by_name = format_by_extension(name).filter(|it| *it != Format::Workbook);
    let format = options.format.or(source.format()).or(by_name);
    format.map_or(Ok(()), |it| refuse_unused(options, it))?;
    match format {
        Some(Format::Parquet) => return parquet(name, source, options),
        Some(Format::Workbook) => {
            let sheet = Sheet::open(source.into_workbook()?, options)?;
            return File::of_table(name, sheet, options);
        }
        _ => {}
    }
    let mut lines = Lines::new(source, options.encoding.as_deref())?;
    let opening = lines.opening()?;
    let is_json = ["{", "[{", "[]"].iter().any(|it| opening.starts_with(it));
    if format.is_none() && opening.starts_with('<') {
        return Err(invalid_file("the file is HTML or XML")
            .hint("Open it in a spreadsheet, and save it as .xlsx or CSV."));
    }
    if format.map_or(is_json, |it| it == Format::Json) {
        return File::new(JsonReader::new(name, lines, options)?, options);
    }
    let rows = Delimited::open(lines, format.unwrap_or(Format::Csv), options)?;
    Ok(File {
        bare_point: rows.bare_point(),
        ..File::of_table(name, rows, options)?
    })
}

#[cfg(feature = "columnar")]
fn parquet(name: &str, source: Source, options: &Options) -> Result<File> {
    use crate::columnar::{ColumnarReader, ParquetFile};
    let file = ParquetFile::open(source.into_parquet()?)?;
    File::new(ColumnarReader::new(name, file, options)?, options)
}

#[cfg(not(feature = "columnar"))]
fn parquet(_: &str, source: Source, _: &Options) -> Result<File> {
    source.into_parquet()?;
    Err(invalid_file("Parquet cannot be read here"))
}

/// These would leave the caller with other rows than were asked for.
fn refuse_unused(options: &Options, format: Format) -> Result<()> {
    let is_table = matches!(format, Format::Csv | Format::Tsv | Format::Workbook);
    let (option, formats) = if options.sheet.is_some() && format != Format::Workbook {
        ("sheet", "workbooks")
    } else if options.skip_last.is_some_and(|it| it > 0) && !is_table {
        ("skip-last", "CSV, TSV and workbooks")
    } else if !options.columns.is_empty() && !is_table {
        ("columns", "CSV, TSV and workbooks")
    } else {
        return Ok(());
    };
    Err(
        Error::new(Code::InvalidArgument, "an option does not suit this format")
            .hint(format!("`--{option}` is for {formats}.")),
    )
}

fn format_by_extension(name: &str) -> Option<Format> {
    let name = name.to_ascii_lowercase();
    name.trim_end_matches(".gz")
        .rsplit_once('.')?
        .1
        .parse()
        .ok()
}
