//! Files that are cut off or corrupt.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{Decimal128Array, Int64Array, ListArray, StringArray};
use parquet::file::properties::{WriterProperties, WriterVersion};
use scd2_core::{Code, Result};
use scd2_files::Options;

use crate::support::*;

const CSV: &str = "id,born,name\n1,01/02/2024,\"Zoë, \"\"Z\"\"\"\n\"1.234,5\",,\"two\nlines\"\n";
const JSON: &str = "{\"id\":1.0,\"born\":\"01/02/2024\",\"l\":[\"\\u00e9\",[null]]}\n{\"id\":2}\n";

fn sample_parquet(version: WriterVersion) -> Vec<u8> {
    let lists = (0..20).map(|it| Some(vec![Some(it), None]));
    let table = batch([
        ("id", Arc::new(Int64Array::from_iter_values(0..20))),
        (
            "name",
            Arc::new(StringArray::from_iter_values(
                (0..20).map(|it| format!("né {}", it % 5)),
            )),
        ),
        ("price", Arc::new(Decimal128Array::from_iter_values(0..20))),
        (
            "list",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists)),
        ),
    ]);
    let properties = WriterProperties::builder().set_writer_version(version);
    let properties = properties.set_dictionary_enabled(version == WriterVersion::PARQUET_1_0);
    parquet(&table, Some(properties.build()))
}

fn read(name: &str, bytes: &[u8]) -> Result<Vec<String>> {
    try_rows(open(name, bytes, &Options::default()), &[])
}

fn corrupted(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..4) {
            0 => bytes[at] ^= 1 << random.u8(..8),
            1 => bytes[at] = random.u8(..),
            2 => bytes[at] = bytes[random.usize(..bytes.len())],
            _ => bytes[at..]
                .iter_mut()
                .take(random.usize(1..5))
                .for_each(|it| *it = 0xff),
        }
    }
    bytes
}

#[test]
fn gzip_and_parquet_are_refused_wherever_they_are_cut() {
    let parquet = sample_parquet(WriterVersion::PARQUET_1_0);
    for (name, bytes, count) in [
        ("a.csv.gz", gzip(CSV), 2),
        ("a.jsonl.gz", gzip(JSON), 2),
        ("a.parquet", parquet, 20),
    ] {
        assert_eq!(read(name, &bytes).unwrap().len(), count);
        for end in 4..bytes.len() {
            assert_refused(
                open(name, &bytes[..end], &Options::default()),
                &[],
                &["cut off"],
            );
        }
    }
}

#[test]
fn cut_text_is_refused_or_gives_whole_rows() {
    let quoted = "id,name\n1,\"Zoë\"\n2,\"two\nlines\"\n";
    for (name, text) in [("a.csv", quoted), ("a.jsonl", JSON)] {
        let whole = read(name, text.as_bytes()).unwrap();
        for end in text.find('\n').unwrap()..text.len() {
            let cut = &text.as_bytes()[..end];
            match read(name, cut) {
                Err(error) => assert!(error.to_string().contains("cut off"), "{error}"),
                // This looks just like a last cell that is NULL.
                Ok(_) if cut.ends_with(b",") => {}
                Ok(rows) => assert_eq!(rows, whole[..rows.len()], "{name} cut at {end}"),
            }
        }
    }
}

#[test]
fn corrupt_gzip_never_gives_other_rows() {
    let (bytes, mut random) = (gzip(CSV), fastrand::Rng::with_seed(2));
    let whole = read("a.csv.gz", &bytes).unwrap();
    for _ in 0..500 {
        match read("a.csv.gz", &corrupted(&bytes, &mut random)) {
            Ok(rows) => assert_eq!(rows, whole),
            Err(error) => assert_eq!(error.code, Code::InvalidFile),
        }
    }
}

#[test]
fn corrupt_text_is_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(3);
    let options = with(|it| {
        it.encoding = Some("windows-1252".into());
        it.date_format = Some("%d/%m/%Y".into());
        it.decimal_comma = Some(true);
    });
    for (name, text) in [("a.csv", CSV), ("a.jsonl", JSON)] {
        for _ in 0..1000 {
            let reader = open(name, corrupted(text.as_bytes(), &mut random), &options);
            match try_rows(reader, &["int", "date", "text[]"]) {
                Ok(rows) => assert!(rows.len() <= 5, "{rows:?}"),
                Err(error) => assert!(error.message.contains(name), "{error}"),
            }
        }
    }
}

#[test]
fn corrupt_parquet_is_refused_or_keeps_its_row_count() {
    let mut random = fastrand::Rng::with_seed(4);
    for bytes in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0].map(sample_parquet) {
        for _ in 0..1000 {
            match read("a.parquet", &corrupted(&bytes, &mut random)) {
                Ok(rows) => assert_eq!(rows.len(), 20),
                Err(error) => assert!(error.message.contains("a.parquet"), "{error}"),
            }
        }
    }
}

#[test]
fn a_dictionary_that_claims_two_billion_values_is_refused() {
    let table = batch([(
        "a",
        Arc::new(StringArray::from(vec!["long enough to overwrite"])),
    )]);
    let mut bytes = parquet(&table, None);
    // In Thrift: the dictionary's header, and its count of 1. The page gives up the bytes that the count gains.
    let header = bytes
        .windows(3)
        .position(|it| it == b"\x4c\x15\x02")
        .unwrap();
    bytes.splice(header + 2..header + 3, *b"\xfe\xff\xff\xff\x0f");
    let value = bytes.windows(4).position(|it| it == b"long").unwrap();
    bytes.drain(value..value + 4);
    for page_size in [header - 3, header - 1] {
        bytes[page_size] -= 2 * 4;
    }
    let reader = open("a.parquet", bytes, &Options::default());
    assert_refused(
        reader,
        &[],
        &["column \"a\"", "A dictionary counts more values"],
    );
}
