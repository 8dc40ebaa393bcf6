//! Results as a person reads them.

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use scd2_core::results::COUNTS;
use scd2_pg_client::Record;
use serde_json::Value as Json;

/// Users' text must not steer the terminal, or pass for another line.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    text.chars().for_each(|it| {
        if it.is_control() {
            shown.extend(it.escape_default())
        } else {
            shown.push(it)
        }
    });
    shown
}

pub fn cell(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => printable(text),
        other => literal(other),
    }
}

/// Text is quoted, so that `"null"`, `""` and `"1"` can be told from their look-alikes.
fn literal(value: &Json) -> String {
    printable(&value.to_string())
}

fn members(object: &Json) -> impl Iterator<Item = (String, &Json)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (printable(name), value))
}

fn key(record: &Record) -> String {
    Vec::from_iter(
        members(&record["key"]).map(|(name, value)| format!("{name}={}", literal(value))),
    )
    .join(" ")
}

pub fn plural(count: u64, one: &str, many: &str) -> String {
    match count {
        0 => format!("no {many}"),
        1 => format!("1 {one}"),
        _ => format!("{count} {many}"),
    }
}

fn listed(items: impl Iterator<Item = String>, none: &str) -> String {
    match Vec::from_iter(items).as_slice() {
        [] => none.to_owned(),
        items => items.join(", "),
    }
}

/// The counts that are not 0. `verb` is what happened to the load.
pub fn counts(target: &str, verb: &str, record: &Record) -> String {
    let [_source_rows, kinds @ ..] = COUNTS;
    let counted = kinds
        .iter()
        .chain(&["rejected"])
        .filter(|it| record[it] != 0)
        .map(|it| format!("{} {it}", record[it]));
    let counted = listed(counted, "no rows");
    let file = record.get("file").map(|it| format!(" of {}", cell(it)));
    format!(
        "{}: {verb} {}{}: {counted}",
        printable(target),
        record["load_id"],
        file.unwrap_or_default()
    )
}

pub fn linked(fact: &str, record: &Record) -> String {
    let counted =
        ["linked", "relinked", "unmatched", "inferred"].map(|it| format!("{} {it}", record[it]));
    format!("{}: {}", printable(fact), counted.join(", "))
}

pub fn pruned(dry_run: bool, record: &Record) -> String {
    let count = |name| record[name].as_u64().unwrap_or_default();
    format!(
        "{} {} and {}.",
        if dry_run {
            "It would remove"
        } else {
            "Removed"
        },
        plural(count("events"), "logged row", "logged rows"),
        plural(count("versions"), "version", "versions")
    )
}

pub fn edit(record: &Record) -> String {
    let action = cell(&record["action"]);
    let (sign, colour) = match action.as_str() {
        "added" => ('+', AnsiColor::Green),
        "closed" | "removed" => ('-', AnsiColor::Red),
        "late" => ('!', AnsiColor::Magenta),
        _ => ('~', AnsiColor::Yellow),
    };
    let style = colour.on_default();
    let time = record
        .get("valid_from")
        .map(|it| format!(" at {}", cell(it)));
    // A key's own history does not name it again.
    let key = record.get("key").map(|_| format!(" {} ", key(record)));
    let mut text = format!(
        "{style}{sign}{}{style:#} {action}{}",
        key.unwrap_or_default(),
        time.unwrap_or_default()
    );
    let [red, green] = [AnsiColor::Red, AnsiColor::Green].map(AnsiColor::on_default);
    for (column, change) in members(&record["changes"]) {
        let old = if sign == '+' {
            String::new()
        } else {
            format!("{red}{}{red:#} -> ", literal(&change[0]))
        };
        text += &format!(
            "\n    {column}: {old}{green}{}{green:#}",
            literal(&change[1])
        );
    }
    text
}

/// The heading over what one load, or its undo, did to a key.
pub fn call(entry: &Record) -> String {
    let (bold, load_id) = (Style::new().bold(), &entry["load_id"]);
    let what = match entry["kind"].as_str().unwrap_or_default() {
        "undo" => format!("Undo of load {load_id}"),
        "apply" => format!("Load {load_id}"),
        kind => format!("Load {load_id} ({kind})"),
    };
    let note = entry["note"]
        .as_str()
        .map(|it| format!(": {}", printable(it)));
    format!(
        "{bold}{what}{bold:#} at {} by {}{}",
        cell(&entry["finished_at"]),
        cell(&entry["loaded_by"]),
        note.unwrap_or_default()
    )
}

/// A plan's edits so far, by action.
#[derive(Default)]
pub struct Tally(IndexMap<String, u64>);

impl Tally {
    pub fn add(&mut self, edit: &Record) {
        *self.0.entry(cell(&edit["action"])).or_default() += 1;
    }

    pub fn summary(&self, title: &str) -> String {
        let counted = self
            .0
            .iter()
            .map(|(action, count)| format!("{count} {action}"));
        format!("{title}: {}.", listed(counted, "no changes"))
    }
}

/// A fault, or a fix for one.
pub fn finding(record: &Record) -> String {
    let (bold, action) = (
        Style::new().bold(),
        record.get("action").map(|it| format!(" ({})", cell(it))),
    );
    format!(
        "{bold}{}{bold:#} {}{}: {}",
        cell(&record["rule"]),
        key(record),
        action.unwrap_or_default(),
        cell(&record["detail"])
    )
}

pub fn mistake(record: &Record) -> String {
    let message = cell(&record["message"]);
    if record["file"].is_null() {
        return message;
    }
    let place = ["file", "line", "column"]
        .map(|it| cell(&record[it]))
        .join(":");
    let cause = message.strip_prefix(&format!("line {}: ", record["line"]));
    format!(
        "{}: {}",
        place.trim_end_matches(':'),
        cause.unwrap_or(&message)
    )
}
