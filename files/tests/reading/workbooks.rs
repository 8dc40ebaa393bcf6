//! Sheets of .xlsx and .ods workbooks.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use scd2_core::data::page::Reader;
use scd2_core::{Code, Result};
use scd2_files::Options;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::*;

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Box<dyn Reader>> {
    open("a.xlsx", bytes, &Options::default())
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ])
}

/// One whose sheet has this XML in its `sheetData`.
fn raw_xlsx(rows: &str) -> Vec<u8> {
    let mut whole = zip::ZipArchive::new(Cursor::new(xlsx(|_| ()))).unwrap();
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let parts = Vec::from_iter((0..whole.len()).map(|index| {
        let part = whole.by_index(index).unwrap();
        match part.name().unwrap().to_string() {
            name if name.ends_with("sheet1.xml") => (name, sheet.clone()),
            name => (name, std::io::read_to_string(part).unwrap()),
        }
    }));
    zipped(&Vec::from_iter(parts.iter().map(|it| (&*it.0, &*it.1))))
}

#[test]
fn a_cell_is_its_value_whatever_its_format_shows() {
    let bytes = xlsx(|sheet| {
        let shown = |format: &str| Format::new().set_num_format(format);
        let time = |text: &str| ExcelDateTime::parse_from_str(text).unwrap();
        sheet.write(0, 0, "a").unwrap();
        sheet.write(1, 0, "00501").unwrap();
        sheet.write(2, 0, 7).unwrap();
        sheet.write(3, 0, 0.1 + 0.2).unwrap();
        sheet
            .write_with_format(4, 0, 1234.567, &shown("#,##0.0"))
            .unwrap();
        sheet
            .write_with_format(5, 0, time("2024-03-04"), &shown("m/d/yy"))
            .unwrap();
        sheet
            .write_with_format(6, 0, time("2024-03-04 09:30:01"), &shown("d.m.yyyy"))
            .unwrap();
        sheet
            .write_with_format(7, 0, time("09:30"), &shown("h:mm"))
            .unwrap();
        sheet
            .write_with_format(8, 0, 1.5, &shown("[h]:mm"))
            .unwrap();
        sheet
            .write(9, 0, Formula::new("=1+1").set_result("2"))
            .unwrap();
    });
    let expected = [
        "00501",
        "7",
        "0.3",
        "1234.567",
        "2024-03-04",
        "2024-03-04 09:30:01",
        "09:30:00",
        "36:00:00",
        "2",
    ];
    assert_eq!(rows(read(bytes), &[]), expected);
}

#[test]
fn a_stored_number_takes_no_part_in_settling_those_typed_as_text() {
    let bytes = xlsx(|sheet| {
        sheet.write_column(0, 0, ["a", "1.234,5"]).unwrap();
        sheet.write(2, 0, 1.234).unwrap();
    });
    assert_eq!(rows(read(bytes), &["numeric"]), ["1234.5", "1.234"]);
}

#[test]
fn a_cell_with_no_value_to_trust_is_bad() {
    for (cell, cause) in [
        (r#"<c r="A2" t="e"><v>#REF!</v></c>"#, "#REF!"),
        (
            r#"<c r="A2"><f>B1*2</f></c>"#,
            "a formula with no saved value",
        ),
        (
            r#"<c r="A2"><f>B1*2</f><v/></c>"#,
            "a formula with no saved value",
        ),
        (
            r#"<c r="A2"><v>1.2345678901234E+17</v></c>"#,
            "may have lost its digits",
        ),
    ] {
        let header = r#"<row r="1"><c r="A1" t="inlineStr"><is><t>a</t></is></c></row>"#;
        let bytes = raw_xlsx(&format!(r#"{header}<row r="2">{cell}</row>"#));
        assert_refused(read(bytes), &[], &["a.xlsx, row 2: column \"a\"", cause]);
    }
}

#[test]
fn the_table_is_found_below_a_title_and_right_of_a_margin() {
    let bytes = xlsx(|sheet| {
        sheet
            .merge_range(0, 1, 0, 3, "Staff", &Format::new())
            .unwrap();
        sheet.write_row(2, 1, ["Staff No", "Team", "Name"]).unwrap();
        sheet
            .merge_range(3, 2, 4, 2, "Sales", &Format::new())
            .unwrap();
        sheet.write_column(3, 1, [1, 2]).unwrap();
        sheet.write(3, 3, "Ann").unwrap();
    });
    for options in [keyed("staff_no"), Options::default()] {
        let reader = open("a.xlsx", &bytes, &options);
        assert_eq!(headings(&reader), ["staff no", "team", "name"]);
        assert_eq!(rows(reader, &[]), ["1|Sales|Ann", "2|Sales|∅"]);
    }
}

#[test]
fn the_first_visible_sheet_is_read_unless_one_is_named() {
    let mut workbook = Workbook::new();
    for name in ["Old", "Staff", "Teams"] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_column(0, 0, ["a", name]).unwrap();
        sheet.set_active(name == "Teams").set_hidden(name == "Old");
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let named = |name: &str| open("a.xlsx", &bytes, &with(|it| it.sheet = Some(name.into())));
    assert_eq!(rows(read(&bytes), &[]), ["Staff"]);
    assert_eq!(rows(named("old"), &[]), ["Old"]);
    assert_refused(
        open("a.xlsx", &bytes, &keyed("id")),
        &[],
        &["names the key", "--sheet"],
    );
    assert_refused(
        named("Pay"),
        &[],
        &["no sheet \"Pay\"", "Old, Staff, Teams"],
    );
}

#[test]
fn an_ods_has_dates_times_and_repeated_cells() {
    let text = |it: &str| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{it}</text:p></table:table-cell>"#
        )
    };
    let bytes = ods(&format!(
        r#"<table:table-row>{}</table:table-row><table:table-row>
        <table:table-cell office:value-type="float" office:value="1.5" table:number-columns-repeated="2"/>
        <table:table-cell office:value-type="date" office:date-value="2024-03-04"/>
        <table:table-cell office:value-type="time" office:time-value="PT09H30M00S"/></table:table-row>"#,
        ["a", "b", "c", "d"].map(text).concat()
    ).replace("\n        ", ""));
    assert_eq!(
        rows(open("a.ods", bytes, &Options::default()), &[]),
        ["1.5|1.5|2024-03-04|09:30:00"]
    );
}

#[test]
fn a_few_bytes_that_claim_a_vast_sheet_are_refused() {
    let repeated = ods(
        r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="16000"/></table:table-row>"#,
    );
    let far_apart = xlsx(|sheet| {
        for row in 0..1000 {
            sheet
                .write(row, 0, "a")
                .unwrap()
                .write(row, 16_383, "b")
                .unwrap();
        }
    });
    for bytes in [repeated, far_apart] {
        assert_eq!(
            try_rows(read(bytes), &[]).unwrap_err().code,
            Code::LimitExceeded
        );
    }
}

#[test]
fn a_zip_is_held_to_its_stated_sizes() {
    let honest = zipped(&[("xl/workbook.xml", &"<a/>".repeat(1000))]);
    let stating = |size: u32| {
        let mut bytes = honest.clone();
        let entry = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        bytes[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        read(bytes)
    };
    assert_refused(stating(1 << 30), &[], &["unzips to more than 512 MiB"]);
    assert_refused(stating(10), &[], &["damaged or cut off"]);
}

#[test]
fn a_workbook_is_refused_wherever_it_is_cut() {
    let bytes = xlsx(|sheet| drop(sheet.write_column(0, 0, ["a", "b"])));
    for end in (4..bytes.len()).step_by(97) {
        assert_eq!(
            try_rows(read(&bytes[..end]), &[]).unwrap_err().code,
            Code::InvalidFile
        );
    }
}
