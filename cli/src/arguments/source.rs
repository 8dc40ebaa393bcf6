//! The flags that name a source, and say how to read a file.

use std::path::PathBuf;

use clap::Args;
use scd2_files::{Character, Format, Options, Quote};
use scd2_jobs::{Files, Input};

#[derive(Args)]
#[command(next_help_heading = "Source, by default the remembered one")]
pub struct Source {
    #[command(flatten)]
    relation: Relation,
    /// CSV, TSV, JSON, a workbook or Parquet, or - for standard input. It may be a glob, and be repeated
    #[arg(long, conflicts_with = "source")]
    pub file: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Relation {
    /// A table or a view
    #[arg(long, value_name = "RELATION", value_parser = relation)]
    source: Option<String>,
    /// The server that has that relation, if it is another
    #[arg(long, value_name = "CONNECTION", requires = "source")]
    source_db: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Reading a file")]
#[group(requires = "file", conflicts_with = "source", multiple = true)]
struct Reading {
    /// Each file is the extract of the date in its name. Those that are already loaded are passed over
    #[arg(long)]
    as_of_from_name: bool,
    /// A column's SQL type, such as price='numeric(10,2)' [default: the target's]
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = column_type)]
    types: Vec<(String, String)>,
    /// csv, tsv, json, jsonl, parquet, xlsx, xls or ods [default: by the file]
    #[arg(long)]
    format: Option<Format>,
    /// A workbook's sheet [default: the first visible one]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The character between cells, or tab [default: by the header]
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<Character>,
    /// The character around cells, or none [default: "]
    #[arg(long, value_name = "CHARACTER")]
    quote: Option<Quote>,
    /// The character that makes the next one mere text [default: a quote is doubled]
    #[arg(long, value_name = "CHARACTER")]
    escape: Option<Character>,
    /// Such as windows-1252 [default: UTF-8, or by a byte-order mark]
    #[arg(long)]
    encoding: Option<String>,
    /// Lines to pass over before looking for the header
    #[arg(long, value_name = "NUMBER")]
    skip_lines: Option<usize>,
    /// Rows to leave out at the end, such as totals. With 0, the last ones are data whatever they look like
    #[arg(long, value_name = "NUMBER")]
    skip_last: Option<usize>,
    /// Leave out last rows that look like totals or notes, in each file that has any
    #[arg(long)]
    skip_totals: bool,
    /// The columns' names, for a file with no header
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// Add a column of this name, with each row's number
    #[arg(long, value_name = "NAME")]
    line_column: Option<String>,
    /// The unquoted cell that means NULL [default: the empty one]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Option<String>,
    /// Numbers are written as 1.234,5, or with =false as 1,234.5 [default: by each column's cells]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    decimal_comma: Option<bool>,
    /// How dates are written, such as %d.%m.%Y [default: by each column's cells]
    #[arg(long, value_name = "FORMAT")]
    date_format: Option<String>,
    /// The earliest year that two digits can mean, such as 1950
    #[arg(long, value_name = "YEAR")]
    century_from: Option<u16>,
    /// Drop the digits past the microsecond, which Postgres cannot keep
    #[arg(long)]
    truncate_nanoseconds: bool,
}

impl From<Source> for Input {
    fn from(
        Source {
            relation,
            file,
            reading,
        }: Source,
    ) -> Self {
        if file.is_empty() {
            let db = relation.source_db;
            return (relation.source)
                .map_or(Input::Remembered, |name| Input::Relation { name, db });
        }
        Input::Files(Box::new(Files {
            types: reading.types,
            as_of_from_name: reading.as_of_from_name,
            options: Options {
                format: reading.format,
                sheet: reading.sheet,
                delimiter: reading.delimiter,
                quote: reading.quote,
                escape: reading.escape,
                encoding: reading.encoding,
                skip_lines: reading.skip_lines.unwrap_or_default(),
                skip_last: reading.skip_last,
                skip_totals: reading.skip_totals,
                columns: reading.columns,
                line_column: reading.line_column,
                null: reading.null,
                decimal_comma: reading.decimal_comma,
                date_format: reading.date_format,
                century_from: reading.century_from,
                truncate_nanoseconds: reading.truncate_nanoseconds,
                key: Vec::new(),
            },
            ..Files::new(file)
        }))
    }
}

#[derive(Args)]
pub struct Init {
    /// One extract, or several with the oldest first
    #[arg(required_unless_present = "source", conflicts_with = "source")]
    file: Vec<PathBuf>,
    /// The dimension's table [default: named after the source]
    #[arg(long, value_parser = relation)]
    pub target: Option<String>,
    /// The key's columns [default: a guess]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub key: Vec<String>,
    #[command(flatten)]
    relation: Relation,
    #[command(flatten)]
    reading: Reading,
}

impl From<Init> for Input {
    fn from(
        Init {
            relation,
            file,
            reading,
            ..
        }: Init,
    ) -> Self {
        Source {
            relation,
            file,
            reading,
        }
        .into()
    }
}

/// A connection string in this place would reach the server's log, password and all.
pub fn relation(name: &str) -> Result<String, &'static str> {
    match name.trim() {
        "" => Err("it needs a name"),
        _ if crate::output::may_hold_password(name) => {
            Err("a connection goes in --db or --source-db")
        }
        _ => Ok(name.to_owned()),
    }
}

fn column_type(text: &str) -> Result<(String, String), &'static str> {
    let parts = text
        .rsplit_once('=')
        .map(|(column, ty)| (column.trim().to_owned(), ty.trim().to_owned()));
    parts
        .filter(|(column, ty)| !column.is_empty() && !ty.is_empty())
        .ok_or("write it as column=type, such as id=bigint")
}
