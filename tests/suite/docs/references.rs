//! The reference pages cover everything that a user can write or be told.

use std::collections::BTreeSet;

use scd2_core::{Code, data::hash, rules::integrity::Rule, spec};
use serde_json::Value as Json;

use super::page::Page;
use crate::support::Database;

/// The keys of every map in a JSON Schema, and the words that a setting can be.
fn vocabulary(schema: &Json, found: &mut BTreeSet<String>) {
    let keys = schema["properties"].as_object().into_iter().flatten();
    let choices = schema["enum"].as_array().into_iter().flatten();
    let words = choices.chain([&schema["const"]]).filter_map(Json::as_str);
    found.extend(keys.map(|(key, _)| key.clone()));
    found.extend(words.map(str::to_owned));
    match schema {
        Json::Object(members) => members.values().for_each(|it| vocabulary(it, found)),
        Json::Array(items) => items.iter().for_each(|it| vocabulary(it, found)),
        _ => {}
    }
}

/// Requires a row for each name, in the tables whose first column has one of these titles.
#[track_caller]
fn assert_rows(page: &Page, titles: &[&str], names: impl IntoIterator<Item = String>) {
    let names: BTreeSet<String> = names.into_iter().collect();
    assert!(!names.is_empty(), "there is nothing to look for");
    let rows = titles.iter().flat_map(|title| page.rows(title));
    let listed: BTreeSet<String> = rows.map(|row| row[0].clone()).collect();
    let lacking: Vec<_> = names.difference(&listed).collect();
    let surplus: Vec<_> = listed.difference(&names).collect();
    assert!(
        lacking.is_empty() && surplus.is_empty(),
        "{} lacks rows for {lacking:?}, and has rows for {surplus:?}, which do not exist",
        page.path
    );
}

#[test]
fn every_spec_key_has_a_row() {
    let (page, schema) = (Page::read("docs/spec.md"), spec::json_schema());
    let keys = |map: &Json| Vec::from_iter(map["properties"].as_object().unwrap().keys().cloned());
    assert_rows(&page, &["Key"], keys(&schema));
    let layout = &schema["definitions"]["Layout"];
    assert_rows(&page, &["Key under layout"], keys(layout));
}

#[test]
fn every_nested_key_and_choice_is_mentioned() {
    let mut words = BTreeSet::new();
    vocabulary(&spec::json_schema(), &mut words);
    assert!(words.contains("true_value") && words.contains("md5"));
    let code = Page::read("docs/spec.md").code_spans().join(" ");
    for mentioned in code.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
        words.remove(mentioned);
    }
    assert!(words.is_empty(), "docs/spec.md does not mention {words:?}");
}

#[test]
fn every_error_code_has_a_row_with_its_sqlstate() {
    let page = Page::read("docs/errors.md");
    let names = Code::ALL.iter().map(|code| code.name().to_owned());
    assert_rows(&page, &["Code"], names);
    for row in page.rows("Code") {
        let code = Code::ALL.iter().find(|code| code.name() == row[0]).unwrap();
        assert_eq!(row[1], code.sqlstate(), "the SQLSTATE of {}", row[0]);
    }
}

#[test]
fn every_fault_has_a_repair_rule() {
    let mut faults = BTreeSet::new();
    vocabulary(schemars::schema_for!(Rule).as_value(), &mut faults);
    assert_rows(&Page::read("docs/mending.md"), &["rule"], faults);
}

#[test]
fn every_function_has_a_row() {
    // The functions behind the views are documented as the views.
    let functions = Database::create().lines(
        "SELECT proname FROM pg_proc WHERE proname LIKE 'scd2%' AND to_regclass(proname) IS NULL",
    );
    assert_rows(&Page::read("docs/sql.md"), &["Function"], functions);
}

#[test]
fn the_hash_page_shows_the_bytes_that_are_hashed() {
    let mut db = Database::create();
    let vectors = Page::read("core/ROW-HASH.md").rows("Arguments");
    assert!(!vectors.is_empty());
    for vector in vectors {
        let [arguments, bytes, shown] = <[String; 3]>::try_from(vector).unwrap();
        let bytes = hex::decode(bytes.replace(' ', "")).unwrap();
        let of_bytes = hash::to_uuid(xxhash_rust::xxh3::xxh3_128(&bytes).to_be_bytes());
        assert_eq!(of_bytes, shown, "the bytes of {arguments}");
        let in_sql = db.value(&format!("SELECT scd2_row_hash({arguments})"));
        assert_eq!(in_sql, shown, "the hash of {arguments}");
    }
}
