//! A text file, read for a load and for `init`. Its first two bytes choose the flags and the types.

#![no_main]

use std::io::Cursor;

use scd2_core::data::page::Page;
use scd2_core::{Result, SqlType};
use scd2_files::profile::Survey;
use scd2_files::{File, Options};

const TYPES: [&str; 7] = [
    "text",
    "int",
    "numeric",
    "date",
    "timestamptz",
    "jsonb",
    "date[]",
];

fn load(file: File, first_type: usize) -> Result<()> {
    let (mut reader, mut page) = (file.reader(), Page::default());
    let types = TYPES
        .into_iter()
        .cycle()
        .skip(first_type)
        .map(SqlType::parse);
    let wanted = Vec::from_iter((0..reader.layout().headings.len()).zip(types));
    reader.read(&wanted, &mut page)?;
    for row in 0..page.rows() {
        assert_eq!(page.row(row).count(), wanted.len());
    }
    Ok(())
}

fn propose(file: File, options: &Options) -> Result<()> {
    let mut survey = Survey::new(options)?;
    survey.add_file(file, &[])?;
    survey.propose("file", &[]).map(drop)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [flags, first_type, text @ ..] = bytes else {
        return;
    };
    let has = |bit: u8| flags >> bit & 1 == 1;
    let options = Options {
        key: Vec::from_iter(has(0).then(|| "id".to_owned())),
        century_from: has(1).then_some(1950),
        escape: "\\".parse().ok().filter(|_| has(2)),
        null: has(3).then(|| "\\N".to_owned()),
        date_format: has(4).then(|| "%d/%m/%Y".to_owned()),
        skip_last: has(5).then_some(1),
        line_column: has(6).then(|| "line".to_owned()),
        truncate_nanoseconds: has(7),
        ..Options::default()
    };
    let open = || scd2_files::from_bytes("file", Cursor::new(text.to_vec()), &options);
    _ = open().and_then(|file| load(file, (*first_type).into()));
    _ = open().and_then(|file| propose(file, &options));
});
