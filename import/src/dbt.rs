//! dbt snapshots.

use super::settings::{DBT_GENERAL, Given, Result, Settings, Vocabulary, distinct, note_hooks};
use super::{expression, layers, sql};
use scd2_core::data::error::excerpt;
use scd2_core::spec::document::yaml::{Block, list, map, text};
use scd2_core::spec::document::{Mistake, Node};

const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        "unique_key",
        "strategy",
        "updated_at",
        "check_cols",
        "hard_deletes",
        "invalidate_hard_deletes",
        "dbt_valid_to_current",
        "snapshot_meta_column_names",
    ],
    wrappers: &["config"],
    // Only incremental models read the second group.
    passed_over: &[
        DBT_GENERAL,
        "incremental_predicates incremental_strategy on_schema_change",
    ],
};

/// In the order that dbt puts them after the source's columns.
const META_COLUMNS: [&str; 5] = [
    "dbt_scd_id",
    "dbt_updated_at",
    "dbt_valid_from",
    "dbt_valid_to",
    "dbt_is_deleted",
];

pub(super) fn import(root: &Node) -> Result<Block> {
    let (
        layers::Merged {
            settings,
            assumed_folder,
        },
        mut spec,
    ) = (layers::read(root, &VOCABULARY)?, Block::default());
    if let Some(folder) = assumed_folder {
        spec.comment(&format!(
            "This has the project's settings for \"{}\". If the snapshot is not in that folder, import it without them.",
            excerpt(folder)
        ));
    }
    note_hooks(root, &mut spec);
    let key = key(essential(&settings, "unique_key")?, &mut spec)?;
    match essential(&settings, "strategy")?.one_of(&["timestamp", "check"])? {
        "timestamp" => timestamp_strategy(&settings, &mut spec)?,
        _ => check_strategy(&settings, &key, &mut spec)?,
    }
    let deletes = hard_deletes(&settings)?;
    match deletes {
        "invalidate" => spec.set("missing", "close"),
        "new_record" => spec.set("missing", "tombstone"),
        _ => {}
    }
    spec.nest("layout", layout(&settings, deletes == "new_record")?);
    Ok(spec)
}

/// A setting without which dbt would not have run, so that it must be somewhere.
fn essential<'a>(settings: &Settings<'a>, name: &str) -> Result<Given<'a>> {
    settings.required(name).map_err(|mut mistake| {
        mistake.message += "; if another file or a macro sets it, import the whole project";
        mistake
    })
}

fn key(given: Given<'_>, spec: &mut Block) -> Result<Vec<String>> {
    let (mut key, mut is_computed, mut allow_null) = (Vec::new(), false, false);
    for item in given.some_items()? {
        if let Some(column) = sql::column(item.text()?) {
            key.push(column);
        } else {
            let parts = expression::key_parts(item.text()?).ok_or_else(|| computed_key(item))?;
            (is_computed, allow_null) = (true, allow_null || parts.allow_null);
            key.extend(parts.columns);
        }
    }
    let key = distinct(key, &[]);
    if is_computed {
        spec.comment(
            "These are the columns of dbt's unique_key. Stored versions keep their dbt_scd_id.",
        );
        spec.comment(
            "New ones get an id made from this list, which is not the one that dbt would give.",
        );
    }
    spec.set("key", &list(&key));
    if allow_null {
        spec.set("null_keys", "allow");
    }
    Ok(key)
}

fn computed_key(given: Given<'_>) -> Mistake {
    let expression = given.0.text().unwrap_or_default().trim();
    given.mistake(&format!(
        "an expression cannot be a key. List several columns as [a, b], or else store it on both sides: \
         ALTER TABLE SNAPSHOT ADD scd_key text; UPDATE SNAPSHOT SET scd_key = ({expression})::text; \
         CREATE VIEW keyed AS SELECT *, ({expression})::text AS scd_key FROM SOURCE; \
         then load from that view, with unique_key: scd_key"
    ))
}

/// Sets `time`, and gives its column.
fn time(given: Given<'_>, spec: &mut Block) -> Result<String> {
    let written = given.text()?.trim();
    let cast = || {
        spec.comment("dbt cast this column. Its table keeps that type, and a load converts to it.");
        spec.comment("If the column is text, or the table is new, cast it in a view.");
        expression::cast_time(written)
    };
    let column = sql::column(written).or_else(cast).ok_or_else(|| {
        given.mistake(&format!(
            "an expression cannot date a row. Compute it first: \
             CREATE VIEW dated AS SELECT *, {written} AS scd_time FROM SOURCE; \
             then load from that view, with updated_at: scd_time"
        ))
    })?;
    spec.set("time", &text(&column));
    Ok(column)
}

/// Under this strategy dbt does not read `check_cols`, which a project file may hand down.
fn timestamp_strategy(settings: &Settings, spec: &mut Block) -> Result<()> {
    time(essential(settings, "updated_at")?, spec)?;
    spec.set("detect", "time");
    Ok(())
}

fn check_strategy(settings: &Settings, key: &[String], spec: &mut Block) -> Result<()> {
    let time = match settings.get("updated_at") {
        Some(given) if sql::is_clock(given.text()?) => {
            return Err(given.mistake(
                "the clock is no column; remove this setting, and loads are dated by the clock",
            ));
        }
        given => given.map(|it| time(it, spec)).transpose()?,
    };
    if let Some(checked) = checked_columns(essential(settings, "check_cols")?)? {
        spec.set("track", &list(&distinct(checked, key)));
        spec.set("others", "untracked");
    } else if let Some(time) = time.filter(|time| !key.contains(time)) {
        // dbt's "all" takes in updated_at, which a spec compares only if it is named.
        spec.set("track", &text(&time));
        spec.set("others", "track");
    }
    Ok(())
}

/// `None` for all of them. dbt selects the list's items, and compares the columns named as the results are.
fn checked_columns(given: Given<'_>) -> Result<Option<Vec<String>>> {
    if given.0.text() == Some("all") {
        return Ok(None);
    }
    let (mut columns, mut has_star) = (Vec::new(), false);
    for item in given.some_items()? {
        for written in sql::list_items(item.text()?) {
            match written.trim() {
                "*" => has_star = true,
                all if all.eq_ignore_ascii_case("all") => {
                    return Err(item.mistake("to compare every column, write check_cols: all, in lower case and not in a list"));
                }
                written => columns.push(
                    expression::cast_any(written).map_or_else(|| item.column_in(written), Ok)?,
                ),
            }
        }
    }
    Ok((!has_star).then_some(columns))
}

fn hard_deletes(settings: &Settings) -> Result<&'static str> {
    if let (Some(legacy), Some(_)) = (
        settings.get("invalidate_hard_deletes"),
        settings.get("hard_deletes"),
    ) {
        return Err(legacy.mistake("this setting cannot go with hard_deletes, which replaces it"));
    }
    if settings.is_true("invalidate_hard_deletes")? {
        return Ok("invalidate");
    }
    settings.choice("hard_deletes", &["ignore", "invalidate", "new_record"])
}

fn layout(settings: &Settings, has_tombstones: bool) -> Result<Block> {
    let names = meta_columns(settings)?;
    let [id, updated_at, valid_from, valid_to, is_deleted] =
        names.each_ref().map(|name| text(name));
    let mut layout = Block::default();
    layout.set(
        "version_id",
        &map(&[("column", id), ("strategy", text("md5"))]),
    );
    layout.set("source_time", &updated_at);
    layout.set("valid_from", &valid_from);
    layout.set("valid_to", &valid_to);
    let is_null = |end: &Given<'_>| {
        end.0
            .text()
            .is_some_and(|it| it.eq_ignore_ascii_case("null"))
    };
    if let Some(end) = settings
        .get("dbt_valid_to_current")
        .filter(|it| !is_null(it))
    {
        let constant = sql::time_constant(end.text()?).ok_or_else(|| {
            end.mistake("expected a constant time, such as \"'9999-12-31'::timestamp\"")
        })?;
        layout.set("open_end", &text(&constant));
    }
    if settings.get("updated_at").is_none() {
        layout.set("time_type", "timestamp");
    }
    if has_tombstones {
        let flag = [
            ("column", is_deleted),
            ("true_value", text("True")),
            ("false_value", text("False")),
        ];
        layout.set("is_deleted", &map(&flag));
    }
    layout.set("is_current", "false");
    layout.set("row_hash", "false");
    let present = if has_tombstones {
        &names[..]
    } else {
        &names[..4]
    };
    layout.set("order", &list(&[&["*".to_owned()], present].concat()));
    Ok(layout)
}

fn meta_columns(settings: &Settings) -> Result<[String; 5]> {
    let mut names = META_COLUMNS.map(str::to_owned);
    let Some(given) = settings.get("snapshot_meta_column_names") else {
        return Ok(names);
    };
    let renamed = Settings::read(given.0, &Vocabulary::only(&META_COLUMNS))?;
    for name in &mut names {
        *name = renamed.column_or(name, name)?;
    }
    match (1..names.len()).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => {
            Err(given.mistake(&format!("two columns would be named \"{}\"", names[index])))
        }
        None => Ok(names),
    }
}
