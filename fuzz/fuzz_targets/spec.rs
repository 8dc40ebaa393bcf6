//! A spec, then a NUL and an override.

#![no_main]

use scd2_core::Spec;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (spec, overrides) = text.split_once('\0').unwrap_or((text, ""));
    assert_eq!(Spec::parse(spec).is_ok(), Spec::mistakes(spec).is_empty());
    let _ = Spec::parse_with(spec, Some(overrides));
});
