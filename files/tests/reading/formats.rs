//! Which reader a file gets.

use std::sync::Arc;

use arrow_array::Int32Array;
use scd2_files::{File, Format, Options};

use crate::support::*;

fn small_parquet() -> Vec<u8> {
    parquet(&batch([("a", Arc::new(Int32Array::from(vec![7])))]), None)
}

#[test]
fn the_extension_or_the_first_bytes_decide() {
    for (name, bytes) in [
        ("a.CSV.gz", gzip("a\n7\n")),
        ("a.csv", [gzip("a\n"), gzip("7\n")].concat()),
        ("a.ndjson.gz", gzip("{\"a\":7}")),
        ("a", b"{\"a\":7}".to_vec()),
        ("a.json", b" [\n {\"a\": 7}\n]".to_vec()),
        ("a.xls", b"a\n7\n".to_vec()),
        ("a.pq", small_parquet()),
    ] {
        assert_eq!(
            rows(open(name, bytes, &Options::default()), &[]),
            ["7"],
            "{name}"
        );
    }
}

#[test]
fn the_flag_overrules_the_extension() {
    let options = with(|it| it.format = Some(Format::Json));
    assert_eq!(rows(open("a.csv", "{\"a\":7}", &options), &[]), ["7"]);
    assert_eq!("TSV".parse(), Ok(Format::Tsv));
    assert_eq!(
        "avro".parse::<Format>().unwrap_err().message,
        "\"avro\" is not a file format"
    );
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (name, bytes, cause) in [
        ("a.xlsx", b"PK\x03\x04".to_vec(), "cut off"),
        ("a.xls", b"<html><table>".to_vec(), "HTML or XML"),
        (
            "a.csv.zst",
            b"\x28\xb5\x2f\xfd".to_vec(),
            "compressed with zstd",
        ),
        (
            "a.parquet",
            b"a,b\n".to_vec(),
            "does not start as Parquet does",
        ),
        ("a.parquet.gz", gzip(small_parquet()), "through gzip"),
    ] {
        assert_refused(open(name, bytes, &Options::default()), &[], &[name, cause]);
    }
}

#[test]
fn a_missing_file_or_a_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join("absent.csv")] {
        assert_refused(
            scd2_files::open(path, &Options::default()).map(File::reader),
            &[],
            &["cannot be read"],
        );
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_and_seen_to_be_cut_off() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let piped = |bytes: &[u8]| {
        let (output, mut input) = std::io::pipe().unwrap();
        input.write_all(bytes).unwrap();
        drop(input);
        let path = format!("/dev/fd/{}", output.as_raw_fd());
        scd2_files::open(path.as_ref(), &Options::default()).map(File::reader)
    };
    assert_eq!(rows(piped(&gzip("a;b\n1;2\n")), &[]), ["1|2"]);
    assert_eq!(piped(b"a,b\n").unwrap().progress(), None);
    assert_refused(piped(b"a,b\n1,2\n3"), &[], &["line 3", "cut off"]);
    assert_refused(piped(&small_parquet()), &[], &["from a pipe"]);
}
