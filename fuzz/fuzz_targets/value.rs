//! A type's name, then a newline and a value.

#![no_main]

use scd2_core::{SqlType, Value, data::time::Zone};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (ty, text) = text.split_once('\n').unwrap_or(("text[]", text));
    let ty = SqlType::parse(ty);
    if let Ok(value) = Value::parse(text, &ty, &Zone::UTC) {
        assert!(value.compare(&value, &ty).is_eq());
        let _ = value.cast(&ty, &Zone::UTC);
    }
});
