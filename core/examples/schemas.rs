//! Prints the JSON Schemas that the npm package ships and makes its TypeScript types from.

use scd2_core::binding::Role;
use scd2_core::rules::integrity::Rule;
use scd2_core::rules::load::{Action, Counts};
use scd2_core::rules::repair::Remedy;
use scd2_core::{Code, spec};
use schemars::schema_for;
use serde_json::json;

fn main() {
    let codes: Vec<_> = Code::ALL.iter().map(|code| code.name()).collect();
    let schemas = json!({
        "Spec": spec::json_schema(),
        "Counts": schema_for!(Counts),
        "Action": schema_for!(Action),
        "Role": schema_for!(Role),
        "Rule": schema_for!(Rule),
        "Remedy": schema_for!(Remedy),
        "ErrorCode": { "description": "What went wrong.", "enum": codes },
    });
    println!("{schemas}");
}
