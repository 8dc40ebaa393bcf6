//! JSON or a number, which must come out as exactly one canonical value.

#![no_main]

use scd2_core::data::canonical::{put_json, put_number, values};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut json, mut number) = (Vec::new(), Vec::new());
    if put_json(&mut json, bytes).is_ok() {
        assert!(values(&json).eq([&json[..]]));
    }
    if put_number(&mut number, &String::from_utf8_lossy(bytes)).is_some() {
        assert!(values(&number).eq([&number[..]]));
    }
});
