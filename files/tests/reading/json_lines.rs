//! JSON Lines.

use scd2_core::Result;
use scd2_core::data::page::Reader;
use scd2_files::Options;

use crate::support::*;

fn jsonl(text: &str) -> Result<Box<dyn Reader>> {
    open("a.jsonl", text, &Options::default())
}

#[test]
fn keys_come_in_any_order_or_not_at_all() {
    let reader = jsonl("{\"id\":1,\"a\":\"\"}\r\n\n{\"B\":true,\"a\":null,\"id\":2}");
    assert_eq!(headings(&reader), ["id", "a", "B"]);
    assert_eq!(rows(reader, &[]), ["1||∅", "2|∅|true"]);
}

#[test]
fn values_are_spelled_for_their_type() {
    for (json, ty, expected) in [
        (
            "12345678901234567890.1234567890",
            "numeric",
            "12345678901234567890.1234567890",
        ),
        ("10.0", "int", "10"),
        ("10.0", "numeric", "10"),
        ("10.0", "text", "10"),
        (r#""10.0""#, "text", "10.0"),
        (r#""\u00e9\n\ud83d\ude00""#, "text", "é\n😀"),
        (r#""x""#, "jsonb", r#""x""#),
        (r#"{"k": [1]}"#, "jsonb", r#"{"k": [1]}"#),
        (
            r#"["a\"", null, "NULL"]"#,
            "text[]",
            r#"{"a\"",NULL,"NULL"}"#,
        ),
        ("[[1, 2.0], [3, 4]]", "int[]", r#"{{"1","2"},{"3","4"}}"#),
    ] {
        assert_eq!(
            rows(jsonl(&format!("{{\"a\": {json}}}")), &[ty]),
            [expected],
            "{json} as {ty}"
        );
    }
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        (r#"{"a":"x"#, "the JSON is cut off"),
        (r#"[{"a":1}]"#, "the line is not a JSON object"),
        (r#"{"a":1}{"a":2}"#, "invalid JSON: trailing characters"),
        (r#"{"a":1,"a":2}"#, "column \"a\" is named twice"),
        (r#"{"a":"\u0000"}"#, "NUL character"),
        (r#"{"a":"\ud83d"}"#, "invalid JSON"),
    ] {
        assert_refused(
            jsonl(&format!("{{\"a\":1}}\n{line}")),
            &[],
            &["line 2: ", cause],
        );
    }
}

#[test]
fn a_key_that_comes_too_late_is_not_dropped() {
    let line = format!("{{\"a\":\"{}\"}}\n", "x".repeat(1 << 20));
    let text = line.repeat(16) + "{\"b\":1}";
    assert_refused(
        jsonl(&text),
        &[],
        &["line 17: column \"b\" is not in the file's first 16 MiB"],
    );
}

#[test]
fn an_array_of_objects_is_read_however_it_is_laid_out() {
    for text in [
        r#"[{"id":1,"a":"],{"},{"id":2}]"#,
        "\u{feff}[\r\n  {\r\n    \"id\": 1,\r\n    \"a\": \"],{\"\r\n  },\r\n  {\"id\": 2}\r\n]\r\n",
    ] {
        assert_eq!(
            rows(open("a.json", text, &Options::default()), &[]),
            ["1|],{", "2|∅"]
        );
    }
    for cut in [r#"[{"id":1}"#, r#"[{"id":1},"#, r#"[{"id":1},{"id""#] {
        assert_refused(open("a.json", cut, &Options::default()), &[], &["cut off"]);
    }
}

#[test]
fn two_spellings_are_two_columns_only_if_an_object_has_both() {
    assert_refused(
        jsonl("{\"V\":1}\n{\"v\":2}"),
        &[],
        &["\"V\", and others column \"v\""],
    );
    assert_eq!(
        rows(jsonl("{\"V\":1}\n{\"v\":2,\"V\":3}"), &[]),
        ["1|∅", "3|2"]
    );
}
