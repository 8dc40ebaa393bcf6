//! Kirimana's `kiri_scd2_dim` macro.

use super::settings::{DBT_GENERAL, Result, Settings, Vocabulary};
use scd2_core::spec::document::Node;
use scd2_core::spec::document::yaml::{Block, list, map, text};

const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        "business_keys",
        "attributes",
        "key_column",
        "ordering_column",
        "surrogate_strategy",
        "scd_type",
    ],
    wrappers: &["config"],
    // The last two only tell dbt how to store what the macro computes.
    passed_over: &[DBT_GENERAL, "source_ref incremental_strategy unique_key"],
};

pub(super) fn import(root: &Node) -> Result<Block> {
    let settings = Settings::read(root, &VOCABULARY)?;
    let key = settings.required("business_keys")?.columns()?;
    let attributes = settings.required("attributes")?.columns_except(&key)?;
    let time = settings.column_or("ordering_column", "_kiri_ingested_at")?;
    let loaded = [key.as_slice(), &attributes].concat();

    let mut spec = Block::default();
    spec.set("key", &list(&key));
    spec.set("input", "changes");
    spec.set("time", &text(&time));
    spec.set("per_load", "latest");
    spec.set("late", "skip");
    if settings.choice("scd_type", &["type_2", "type_1"])? == "type_2" {
        spec.set("track", &list(&attributes));
    } else {
        spec.set("track", "[]");
        spec.set("overwrite", &list(&attributes));
    }
    if !loaded.contains(&time) {
        spec.set("ignore", &text(&time));
    }
    spec.set("others", "ignore");
    spec.nest("layout", layout(&settings, &key, loaded)?);
    Ok(spec)
}

fn layout(settings: &Settings, key: &[String], mut order: Vec<String>) -> Result<Block> {
    let given = settings.required("key_column")?;
    let column = given.column()?;
    let strategy = settings.choice("surrogate_strategy", &["hash", "sequence", "natural"])?;
    let mut layout = Block::default();
    if strategy == "natural" && key == std::slice::from_ref(&column) {
        layout.set("version_id", "false");
    } else if order.contains(&column) {
        return Err(given.mistake("this column is already a business key or an attribute"));
    } else {
        let id = [("column", text(&column)), ("strategy", text(strategy))];
        layout.set("version_id", &map(&id));
        order.insert(0, column);
    }
    order.extend(["row_hash", "*"].map(str::to_owned));
    layout.set("order", &list(&order));
    Ok(layout)
}
