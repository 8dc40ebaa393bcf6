//! A time, on every axis.

#![no_main]

use scd2_core::SqlType;
use scd2_core::data::time::{Axis, Zone};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let zone = Zone::named("Europe/Oslo").unwrap();
    let axes = ["bigint", "date", "timestamp(0)", "timestamptz"]
        .map(|ty| Axis::of(&SqlType::parse(ty)).unwrap());
    for axis in axes {
        let Ok(time) = axis.parse(text, &zone) else {
            continue;
        };
        for other in axes {
            if let Some(time) = other.cast(axis.tag, time, &zone) {
                other.sql_text(time, &zone);
            }
        }
    }
});
