//! The stated limits on size and nesting.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, StringArray, StructArray};
use scd2_files::Options;

use crate::support::*;

const MIB: usize = 1 << 20;

#[test]
fn a_line_a_row_and_a_cell_hold_16_mib() {
    let cell = "x".repeat(16 * MIB);
    assert_eq!(
        rows(csv(format!("a,b\n1,{}\n", &cell[2..])), &[])[0].len(),
        16 * MIB
    );
    assert_refused(
        csv(format!("a,b\n1,{cell}\n")),
        &[],
        &["line 2: the line is longer than 16 MiB"],
    );
    let open_quote = format!("a,b\n1,\"{}", format!("{}\n", &cell[..MIB]).repeat(17));
    assert_refused(
        csv(open_quote),
        &[],
        &["line 2: the row is longer than 16 MiB", "quote"],
    );
    let table = batch([("a", Arc::new(StringArray::from(vec![cell + "x"])))]);
    assert_refused(
        stream(table, &Options::default()),
        &[],
        &["the cell is longer than 16 MiB"],
    );
}

#[test]
fn there_are_at_most_16384_columns() {
    let header = |width| Vec::from_iter((0..width).map(|it| format!("c{it}"))).join(",");
    assert_eq!(headings(&csv(header(16_384))).len(), 16_384);
    assert_refused(csv(header(16_385)), &[], &["more than 16384 columns"]);
}

#[test]
fn json_nests_127_levels() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let file = |depth| {
        open(
            "a.jsonl",
            format!("{{\"a\":{}}}", nested(depth)),
            &Options::default(),
        )
    };
    assert_eq!(rows(file(127), &["jsonb"]), [nested(127)]);
    for depth in [128, 100_000] {
        assert_refused(file(depth), &["int[]"], &["line 1", "more than 127 levels"]);
    }
}

#[test]
fn arrow_nests_127_levels() {
    let nested = |depth| {
        let leaf: ArrayRef = Arc::new(Int32Array::from(vec![1]));
        let array = (0..depth).fold(leaf, |inner, _| {
            Arc::new(StructArray::from(batch([("a", inner)])))
        });
        stream(batch([("a", array)]), &Options::default())
    };
    assert_eq!(
        rows(nested(127), &[]),
        ["{\"a\":".repeat(127) + "1" + &"}".repeat(127)]
    );
    assert_refused(nested(128), &[], &["more than 127 levels"]);
}

/// A file with no rows. Its footer is spelled out in Thrift, since the writer would overflow the stack.
fn nested_parquet(depth: usize) -> Vec<u8> {
    const VERSION_AND_SCHEMA: &[u8] = b"\x15\x02\x19\xfc";
    const GROUP: &[u8] = b"\x35\x00\x18\x01a\x15\x02\x00";
    const LEAF: &[u8] = b"\x15\x02\x25\x00\x18\x01a\x00";
    const NO_ROWS: &[u8] = b"\x16\x00\x19\x0c\x00";
    let nodes = depth + 2;
    let count = [
        nodes as u8 | 0x80,
        (nodes >> 7) as u8 | 0x80,
        (nodes >> 14) as u8,
    ];
    let footer = [
        VERSION_AND_SCHEMA,
        &count,
        &GROUP.repeat(depth + 1),
        LEAF,
        NO_ROWS,
    ]
    .concat();
    [
        b"PAR1",
        &footer[..],
        &(footer.len() as u32).to_le_bytes(),
        b"PAR1",
    ]
    .concat()
}

#[test]
fn parquet_nests_127_levels() {
    let file = |depth| open("a.parquet", nested_parquet(depth), &Options::default());
    assert_eq!(headings(&file(127)), ["a jsonb"]);
    assert_eq!(rows(file(127), &[]), [""; 0]);
    for depth in [128, 100_000] {
        assert_refused(file(depth), &[], &["more than 127 levels"]);
    }
}
