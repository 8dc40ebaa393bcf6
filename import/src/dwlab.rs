//! The metadata-driven dimension loader: a dbt model that is configured under `meta.dwlab`.

use super::settings::{DBT_GENERAL, Result, Settings, Vocabulary};
use scd2_core::spec::document::Node;
use scd2_core::spec::document::yaml::{Block, list, map, text};

const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        "surrogate_key",
        "business_key",
        "version_key",
        "hash_column",
        "status_column",
        "current_value",
        "sequence",
        "parent_key",
        "unique_key",
        "on_schema_change",
        "incremental_strategy",
    ],
    wrappers: &["models", "config", "dwlab"],
    passed_over: &[DBT_GENERAL, "dimension"],
};

pub(super) fn import(root: &Node) -> Result<Block> {
    let settings = Settings::read(root, &VOCABULARY)?;
    settings.keep_apart(&[
        "surrogate_key",
        "business_key",
        "version_key",
        "hash_column",
        "status_column",
    ])?;
    let layout = layout(&settings)?;
    let key = settings.required("business_key")?.columns()?;
    let time = settings.required("version_key")?.column()?;
    check_merge(&settings, &key, &time)?;

    let mut spec = Block::default();
    spec.set("key", &list(&key));
    spec.set("input", "versions");
    spec.set("time", &text(&time));
    let hash = settings.column_or("hash_column", "row_hash")?;
    spec.set("detect", &map(&[("hash", text(&hash))]));
    match settings.choice(
        "on_schema_change",
        &["fail", "ignore", "append_new_columns"],
    )? {
        "fail" => spec.set("new_columns", "error"),
        "ignore" => spec.set("new_columns", "ignore"),
        _ => {}
    }
    if let Some(given) = settings.get("parent_key") {
        let parent = Settings::read(given.0, &Vocabulary::only(&["column", "business_key"]))?;
        let column = parent.required("column")?.column()?;
        let parent_key = parent.required("business_key")?;
        let columns = parent_key.columns()?;
        if columns.len() != key.len() {
            return Err(
                parent_key.mistake("expected as many columns as the model's business_key has")
            );
        }
        spec.set(
            "parent",
            &map(&[("column", text(&column)), ("key", list(&columns))]),
        );
    }
    spec.nest("layout", layout);
    Ok(spec)
}

/// The model has to upsert on the business key and the version key, as `input: versions` does.
fn check_merge(settings: &Settings, key: &[String], time: &String) -> Result<()> {
    settings.choice("incremental_strategy", &["merge", "delete+insert"])?;
    let Some(given) = settings.get("unique_key") else {
        return Ok(());
    };
    let expected = [key, std::slice::from_ref(time)].concat();
    if given.columns()?.len() == expected.len() && given.columns_except(&expected)?.is_empty() {
        return Ok(());
    }
    Err(given.mistake(&format!(
        "expected business_key and version_key: {}",
        list(&expected)
    )))
}

fn layout(settings: &Settings) -> Result<Block> {
    let surrogate = [
        (
            "column",
            text(&settings.required("surrogate_key")?.column()?),
        ),
        (
            "sequence",
            text(settings.text_or("sequence", "{table}_key_seq")?),
        ),
    ];
    let status = [
        (
            "column",
            text(&settings.column_or("status_column", "status")?),
        ),
        (
            "true_value",
            text(settings.text_or("current_value", "Current")?),
        ),
    ];
    let mut layout = Block::default();
    layout.set("version_id", &map(&surrogate));
    layout.set("is_current", &map(&status));
    layout.set("valid_to", "false");
    layout.set("row_hash", "false");
    for audit in [
        "first_run_id",
        "last_run_id",
        "expired_run_id",
        "inserted_at",
        "updated_at",
    ] {
        layout.set(audit, &format!("dw_{audit}"));
    }
    Ok(layout)
}
