//! Arrow's types, from a stream and through a Parquet file.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int8Type, Int32Type, IntervalMonthDayNano};
use arrow_array::*;
use arrow_schema::{ArrowError, Field};
use scd2_core::data::page::{Given, Page};
use scd2_core::data::time::{Axis, Zone};
use scd2_files::Options;

use crate::support::*;

/// Asserts the type that an array states, and its cells.
#[track_caller]
fn assert_reads(array: impl Array + 'static, ty: &str, cells: &[&str]) {
    let (batch, options) = (batch([("a", Arc::new(array))]), Options::default());
    // A frame's decimals have the size of its values, and a file's that of its schema.
    let of_frame = if ty.starts_with("numeric(") {
        "numeric"
    } else {
        ty
    };
    for (reader, ty) in [
        (open("a.parquet", parquet(&batch, None), &options), ty),
        (stream(batch, &options), of_frame),
    ] {
        assert_eq!(headings(&reader), [format!("a {ty}")]);
        assert_eq!(rows(reader, &[]), cells);
    }
}

fn cells(array: impl Array + 'static, ty: &str) -> Vec<String> {
    rows(
        stream(batch([("a", Arc::new(array))]), &Options::default()),
        &[ty],
    )
}

#[test]
fn scalars() {
    assert_reads(
        BooleanArray::from(vec![Some(true), None]),
        "boolean",
        &["true", NULL],
    );
    assert_reads(Int8Array::from(vec![-128]), "smallint", &["-128"]);
    assert_reads(
        UInt64Array::from(vec![u64::MAX]),
        "numeric(20,0)",
        &["18446744073709551615"],
    );
    assert_reads(
        Float32Array::from(vec![0.1, f32::NAN]),
        "real",
        &["0.1", "NaN"],
    );
    assert_reads(
        Float64Array::from(vec![f64::NEG_INFINITY]),
        "double precision",
        &["-Infinity"],
    );
    assert_reads(
        StringArray::from(vec![Some("00501"), Some(""), None]),
        "text",
        &["00501", "", NULL],
    );
    assert_reads(
        BinaryArray::from_vec(vec![b"\0\xff", b""]),
        "bytea",
        &["\\x00ff", "\\x"],
    );
}

#[test]
fn decimals_keep_every_digit() {
    let decimals = |units: Vec<i128>, scale| {
        Decimal128Array::from(units)
            .with_precision_and_scale(38, scale)
            .unwrap()
    };
    let expected = [
        "1.50",
        "-0.05",
        "0.00",
        "999999999999999999999999999999999999.99",
    ];
    assert_reads(
        decimals(vec![150, -5, 0, 10_i128.pow(38) - 1], 2),
        "numeric(38,2)",
        &expected,
    );
    assert_eq!(cells(decimals(vec![1000, 150], 2), "int"), ["10", "1.50"]);
    assert_eq!(cells(decimals(vec![12, 0], -2), "numeric"), ["1200", "0"]);
}

#[test]
fn dates_and_times() {
    assert_reads(
        Date32Array::from(vec![-1, 2_932_896, i32::MAX]),
        "date",
        &["1969-12-31", "9999-12-31", "infinity"],
    );
    let times = TimestampMicrosecondArray::from(vec![-1]);
    assert_reads(times.clone(), "timestamp", &["1969-12-31 23:59:59.999999"]);
    assert_reads(
        times.with_timezone("Asia/Tokyo"),
        "timestamptz",
        &["1969-12-31 23:59:59.999999+00"],
    );
    assert_reads(
        Time32MillisecondArray::from(vec![3_600_500]),
        "time without time zone",
        &["01:00:00.5"],
    );
    assert_reads(
        DurationMillisecondArray::from(vec![-1500]),
        "interval",
        &["+0 mons +0 days -00:00:01.500000"],
    );
    let interval = IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(14, -3, 1000)]);
    assert_eq!(
        cells(interval, "interval"),
        ["+14 mons -3 days +00:00:00.000001"]
    );
}

#[test]
fn nanoseconds_are_dropped_only_on_request() {
    let times = batch([(
        "at",
        Arc::new(TimestampNanosecondArray::from(vec![1000, 1999, -1])),
    )]);
    let parts = ["frame, row 2: column \"at\"", "--truncate-nanoseconds"];
    assert_refused(stream(times.clone(), &Options::default()), &[], &parts);
    assert_eq!(
        rows(
            stream(times, &with(|it| it.truncate_nanoseconds = true)),
            &[]
        ),
        [
            "1970-01-01 00:00:00.000001",
            "1970-01-01 00:00:00.000001",
            "1969-12-31 23:59:59.999999"
        ]
    );
}

#[test]
fn integers_turned_to_floats_read_as_before() {
    let integers = [1, 0, -120, (1 << 53) - 1];
    for ty in ["bigint", "numeric", "numeric(20,0)", "text", "jsonb"] {
        let floats = integers.map(|it| it as f64).into_iter().chain([f64::NAN]);
        let before = Int64Array::from_iter(integers.map(Some).into_iter().chain([None]));
        let after = cells(Float64Array::from_iter_values(floats), ty);
        assert_eq!(after, ["1", "0", "-120", "9007199254740991", NULL], "{ty}");
        assert_eq!(after, cells(before, ty), "{ty}");
    }
    let rounded = batch([("a", Arc::new(Float64Array::from(vec![2_f64.powi(53)])))]);
    assert_refused(
        stream(rounded, &Options::default()),
        &["bigint"],
        &["too large to be exact", "Int64"],
    );
}

#[test]
fn dictionaries_and_runs_give_their_values() {
    let words = [Some("a"), Some("a"), None, Some("b")];
    assert_reads(
        DictionaryArray::<Int8Type>::from_iter(words),
        "text",
        &["a", "a", NULL, "b"],
    );
    assert_eq!(
        cells(RunArray::<Int32Type>::from_iter(words).slice(1, 3), "text"),
        ["a", NULL, "b"]
    );
}

#[test]
fn lists_are_arrays_or_json() {
    let lists = [Some(vec![Some(1), None]), Some(vec![]), None];
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(lists);
    assert_reads(lists.clone(), "integer[]", &["{\"1\",NULL}", "{}", NULL]);
    assert_eq!(cells(lists.slice(1, 2), "int[]"), ["{}", NULL]);
    assert_eq!(cells(lists.clone(), "jsonb"), ["[1,null]", "[]", NULL]);
    let item = Arc::new(Field::new_list_field(lists.data_type().clone(), true));
    let ragged = FixedSizeListArray::new(item, 3, Arc::new(lists), None);
    assert_reads(ragged, "jsonb", &["[[1,null],[],null]"]);
}

#[test]
fn structs_and_maps_are_json() {
    let members = batch([
        ("say \"", Arc::new(StringArray::from(vec!["{\n"]))),
        ("on", Arc::new(Date32Array::from(vec![0]))),
    ]);
    assert_reads(
        StructArray::from(members),
        "jsonb",
        &[r#"{"say \"":"{\n","on":"1970-01-01"}"#],
    );
    let mut map = MapBuilder::new(None, Int32Builder::new(), StringBuilder::new());
    map.keys().append_slice(&[1, 2]);
    map.values().extend([Some("x"), None]);
    map.append(true).unwrap();
    assert_reads(map.finish(), "jsonb", &[r#"{"1":"x","2":null}"#]);
}

#[test]
fn strings_and_bytes_take_the_wanted_type() {
    let bytes = FixedSizeBinaryArray::try_from_iter([[0xab; 16]].into_iter()).unwrap();
    assert_eq!(
        cells(bytes, "uuid"),
        ["abababab-abab-abab-abab-abababababab"]
    );
    assert_eq!(
        cells(BinaryArray::from_vec(vec!["é".as_bytes()]), "text"),
        ["é"]
    );
    let days = batch([("a", Arc::new(StringViewArray::from(vec!["01/02/2024"])))]);
    let options = with(|it| it.date_format = Some("%d/%m/%Y".into()));
    assert_eq!(rows(stream(days, &options), &["date"]), ["2024-02-01"]);
}

#[test]
fn the_row_numbers_of_pandas_are_left_out() {
    let column = |value| Arc::new(Int32Array::from(vec![value]));
    let reader = stream(
        batch([("__index_level_0__", column(0)), ("Id", column(7))]),
        &Options::default(),
    );
    assert_eq!(headings(&reader), ["Id integer"]);
    assert_eq!(rows(reader, &[]), ["7"]);
}

#[test]
fn a_batch_larger_than_a_page_loses_no_row() {
    let numbers = cells(Int32Array::from_iter_values(0..200_000), "int");
    assert!(
        numbers
            .into_iter()
            .eq((0..200_000).map(|it| it.to_string()))
    );
}

#[test]
fn a_stream_that_fails_or_panics_is_an_error() {
    let first = batch([("a", Arc::new(NullArray::new(1)))]);
    let failure = || Err(ArrowError::ComputeError("the query died".into()));
    for end in [failure, || panic!("the query died")] {
        let batches = [Ok(first.clone())]
            .into_iter()
            .chain(std::iter::once_with(end));
        let batches = RecordBatchIterator::new(batches, first.schema());
        let reader = scd2_files::from_arrow("frame", batches, &Options::default());
        let reader = reader.map(scd2_files::File::reader);
        assert_refused(reader, &[], &["frame: ", "the query died"]);
    }
}

#[test]
fn a_value_that_is_not_printed_is_the_one_that_would_be() {
    // The last two days and times are left to be printed: infinity, and a time before the year 1.
    let days = vec![
        Some(0),
        Some(-719_162),
        Some(2_932_896),
        None,
        Some(i32::MAX),
        Some(-719_163),
    ];
    let micros = vec![
        Some(-1),
        Some(1_700_000_000_123_456),
        Some(0),
        None,
        Some(i64::MAX),
        Some(-62_135_596_800_000_001),
    ];
    let times = TimestampMicrosecondArray::from(micros.clone());
    let arrays: [(ArrayRef, usize); 5] = [
        (Arc::new(Int32Array::from(days.clone())), 5),
        (Arc::new(Int64Array::from(micros)), 5),
        (Arc::new(Date32Array::from(days)), 3),
        (Arc::new(times.clone()), 3),
        (Arc::new(times.with_timezone("+05:00")), 3),
    ];
    for (array, unprinted) in arrays {
        let open = || stream(batch([("a", array.clone())]), &Options::default());
        let (printed, mut reader, mut page) = (rows(open(), &[]), open().unwrap(), Page::default());
        let ty = reader.layout().headings[0].ty.clone().unwrap();
        page.takes_ticks = true;
        reader.read(&[(0, ty.clone())], &mut page).unwrap();
        let mut ticks = 0;
        for (index, text) in printed.iter().enumerate() {
            match page.cell(index) {
                Given::Null => assert_eq!(text, NULL),
                Given::Text(same) => assert_eq!(text, same),
                Given::Ticks(count) => {
                    assert_eq!(Axis::of(&ty).unwrap().parse(text, &Zone::UTC), Ok(count));
                    ticks += 1;
                }
            }
        }
        assert_eq!(ticks, unprinted, "{ty}");
    }
}
