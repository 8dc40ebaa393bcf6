//! What Parquet has and Arrow streams lack.

use std::sync::Arc;

use arrow_array::{Int32Array, StringArray};
use parquet::basic::Compression;
use parquet::data_type::{DataType, FixedLenByteArrayType, Int96, Int96Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use scd2_core::SqlType;
use scd2_core::data::page::Page;
use scd2_files::Options;

use crate::support::*;

/// A file of one cell with no Arrow schema, as Spark and DuckDB write them.
fn bare<T: DataType>(column: &str, value: T::T) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ required {column}; }}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column
        .typed::<T>()
        .write_batch(&[value], None, None)
        .unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[track_caller]
fn assert_reads(bytes: Vec<u8>, heading: &str, cell: &str) {
    let reader = open("a.parquet", bytes, &Options::default());
    assert_eq!(headings(&reader), [heading]);
    assert_eq!(rows(reader, &[]), [cell]);
}

#[test]
fn an_interval_keeps_its_months() {
    let parts = [14, 3, 700 * 3_600_000].map(u32::to_le_bytes).concat();
    let bytes =
        bare::<FixedLenByteArrayType>("fixed_len_byte_array(12) a (INTERVAL)", parts.into());
    assert_reads(bytes, "a interval", "+14 mons +3 days +700:00:00");
}

#[test]
fn a_uuid_is_known_by_its_annotation() {
    let bytes =
        bare::<FixedLenByteArrayType>("fixed_len_byte_array(16) a (UUID)", vec![1; 16].into());
    assert_reads(bytes, "a uuid", "01010101-0101-0101-0101-010101010101");
}

#[test]
fn an_int96_timestamp_is_an_instant_and_reaches_the_year_9999() {
    let julian_day = 5_373_484;
    let bytes = bare::<Int96Type>("int96 a", Int96::from(vec![0, 0, julian_day]));
    assert_reads(bytes, "a timestamptz", "9999-12-31 00:00:00+00");
}

#[test]
fn wanted_columns_are_read_across_row_groups_under_each_compression() {
    let table = batch([
        ("a", Arc::new(Int32Array::from(vec![1, 2, 3]))),
        ("b", Arc::new(StringArray::from(vec!["\0"; 3]))),
        ("c", Arc::new(StringArray::from(vec!["x", "y", "z"]))),
    ]);
    for compression in [
        Compression::SNAPPY,
        Compression::LZ4_RAW,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
    ] {
        let properties = WriterProperties::builder()
            .set_compression(compression)
            .set_max_row_group_row_count(Some(2));
        let bytes = parquet(&table, Some(properties.build()));
        let mut reader = open("a.parquet", &bytes, &Options::default()).unwrap();
        let mut page = Page::default();
        reader
            .read(&[(2, SqlType::Text), (0, SqlType::Integer)], &mut page)
            .unwrap();
        assert_eq!(
            [0, 1, 2].map(|row| shown(&page, row)),
            ["x|1", "y|2", "z|3"]
        );
        assert_eq!(page.number(2), 3);
        assert_eq!(reader.progress(), Some(1.0));
        let all = open("a.parquet", bytes, &Options::default());
        assert_refused(all, &[], &["row 1: column \"b\"", "NUL character"]);
    }
}
