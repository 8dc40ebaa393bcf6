//! Bytes that are not plain UTF-8.

use crate::support::*;

const TEXT: &str = "id,name\r\n1,Zoë 😀\r\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_byte_order_mark_settles_the_encoding() {
    let marked = format!("\u{feff}{TEXT}");
    let options = with(|it| it.encoding = Some("windows-1252".into()));
    for bytes in [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into_bytes(),
    ] {
        assert_eq!(rows(csv(&bytes), &[]), ["1|Zoë 😀"]);
        assert_eq!(rows(open("a.csv", bytes, &options), &[]), ["1|Zoë 😀"]);
    }
}

#[test]
fn windows_1252_needs_the_flag() {
    let bytes = b"id,name\n1,Bo\n2,Zo\xeb \x80\n";
    assert_refused(
        csv(bytes),
        &[],
        &["line 3", "not valid UTF-8", "--encoding windows-1252"],
    );
    let options = with(|it| it.encoding = Some("windows-1252".into()));
    assert_eq!(
        rows(open("a.csv", bytes, &options), &[]),
        ["1|Bo", "2|Zoë €"]
    );
}

#[test]
fn unmarked_utf_16_needs_the_flag() {
    let bytes = utf16(TEXT, u16::to_le_bytes);
    assert_refused(csv(&bytes), &[], &["line 1", "--encoding utf-16le"]);
    let options = with(|it| it.encoding = Some("utf-16le".into()));
    assert_eq!(rows(open("a.csv", bytes, &options), &[]), ["1|Zoë 😀"]);
}

#[test]
fn a_bad_byte_far_down_is_found_on_its_line() {
    let bytes = [b"a,b\n", "1,é\n".repeat(50_000).as_bytes(), b"2,\xff\n"].concat();
    assert_refused(csv(bytes), &[], &["line 50002:"]);
}

#[test]
fn an_unknown_encoding_is_refused() {
    let options = with(|it| it.encoding = Some("klingon".into()));
    assert_refused(
        open("a.csv", TEXT, &options),
        &[],
        &["\"klingon\" is not a known encoding"],
    );
}

#[test]
fn the_names_that_python_uses_are_known() {
    for (name, bytes) in [
        ("latin-1", &b"a\nZo\xeb\n"[..]),
        ("latin_1", b"a\nZo\xeb\n"),
        ("cp1252", b"a\nZo\xeb\n"),
        ("utf-8-sig", "\u{feff}a\nZoë\n".as_bytes()),
        ("utf_8", "a\nZoë\n".as_bytes()),
        ("mac_roman", b"a\nZo\x91\n"),
    ] {
        let options = with(|it| it.encoding = Some(name.into()));
        assert_eq!(rows(open("a.csv", bytes, &options), &[]), ["Zoë"], "{name}");
    }
}
