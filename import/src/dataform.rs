//! The dataform-scd package.

use super::settings::{Given, Result, Settings, Vocabulary};
use super::sql;
use scd2_core::spec::document::Node;
use scd2_core::spec::document::yaml::{Block, list, map, text};

const VOCABULARY: Vocabulary = Vocabulary {
    known: &["uniqueKey", "timestamp", "hash"],
    wrappers: &[],
    passed_over: &["columns description incrementalConfig name schema source tags"],
};

pub(super) fn import(root: &Node) -> Result<Block> {
    let settings = Settings::read(root, &VOCABULARY)?;
    settings.keep_apart(&["uniqueKey", "timestamp", "hash"])?;
    let mut spec = Block::default();
    spec.set("key", &list(&key(settings.required("uniqueKey")?)?));
    spec.set("input", "changes");
    spec.set("time", &text(&settings.required("timestamp")?.column()?));
    match settings.get("hash") {
        Some(hash) => spec.set("detect", &map(&[("hash", text(&hash.column()?))])),
        None => spec.set("detect", "time"),
    }

    let mut layout = Block::default();
    layout.set("table_suffix", "_updates");
    layout.set("valid_from", "scd_valid_from");
    layout.set("valid_to", "scd_valid_to");
    for absent in ["version_id", "is_current", "row_hash"] {
        layout.set(absent, "false");
    }
    spec.nest("layout", layout);
    Ok(spec)
}

/// The package pastes `uniqueKey` into a `PARTITION BY`, so "a, b" is a composite key.
fn key(given: Given) -> Result<Vec<String>> {
    match given.0.text() {
        Some(_) => sql::list_items(given.text()?)
            .map(|name| given.column_in(name))
            .collect(),
        None => given.columns(),
    }
}
