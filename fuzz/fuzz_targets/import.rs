//! A configuration, for every importer.

#![no_main]

use scd2_core::Spec;
use scd2_import::import_spec;

libfuzzer_sys::fuzz_target!(|config: &str| {
    for tool in ["dataform", "datavault", "dbt", "dwlab", "kirimana"] {
        if let Ok(spec) = import_spec(tool, config) {
            Spec::parse(&spec).expect("an importer gives a valid spec");
        }
    }
});
