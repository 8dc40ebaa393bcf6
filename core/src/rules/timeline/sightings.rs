//! `input: sightings`: each appearance of a key, stored once.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use wildmatch::WildMatchPattern;

use super::{Verdicts, Version};
use crate::data::canonical;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::{Code, Error, Result};

/// `rows` come with the position of their source in `sources`.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    rows: Vec<(usize, Row<H::Cell>)>,
    source_names: &[String],
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let binding = cx.binding;
    let mut incoming = Vec::with_capacity(rows.len());
    for (source, mut row) in rows {
        match cx
            .start(&row)
            .filter(|time| binding.time_range.contains(time))
        {
            Some(time) => {
                label(cx, source, source_names, &mut row)?;
                incoming.push((source, Version::new(row, time)));
            }
            None => verdicts.unchanged += 1,
        }
    }
    // Of rows that differ only in extra columns, the same one is kept whatever their order.
    incoming.sort_by(|(a_source, a), (b_source, b)| {
        let values = |column: &usize| a.row[*column].canonical().cmp(b.row[*column].canonical());
        let by_place = (place(cx, a), a_source).cmp(&(place(cx, b), b_source));
        binding
            .loaded
            .iter()
            .map(values)
            .fold(by_place, Ordering::then)
    });
    let mut seen: BTreeSet<_> = stored.iter().map(|version| place(cx, version)).collect();
    let mut versions = stored.to_vec();
    for (_, version) in incoming {
        if seen.insert(place(cx, &version)) {
            versions.push(version);
        } else {
            verdicts.unchanged += 1;
        }
    }
    versions.sort_by_key(|version| version.from);
    Ok(versions)
}

/// What makes a key's sighting distinct: its time and record source.
pub(crate) fn place<H: Host>(cx: &Context<'_, H>, version: &Version<H::Cell>) -> (Time, Vec<u8>) {
    let origin = cx
        .binding
        .marks
        .record_source
        .map(|column| version.row[column].canonical());
    let origin = origin.map(|bytes| canonical::as_text(bytes).map_or(bytes, str::as_bytes));
    (version.from, origin.unwrap_or_default().to_vec())
}

/// A relation's name as `layout.source_name` stores it: without its schema, in upper case.
pub(crate) fn stage_name(relation: &str) -> String {
    let bare = match relation.strip_suffix('"') {
        Some(quoted) => quoted
            .rsplit_once(".\"")
            .map_or(quoted.trim_start_matches('"'), |(_, name)| name),
        None => relation.rsplit('.').next().unwrap_or(relation),
    };
    bare.replace("\"\"", "\"").to_uppercase()
}

fn label<H: Host>(
    cx: &Context<'_, H>,
    source: usize,
    source_names: &[String],
    row: &mut [H::Cell],
) -> Result<()> {
    let marks = &cx.binding.marks;
    if let (Some(column), Some(name)) = (marks.source_name, source_names.get(source)) {
        row[column] = cx.host.parse(column, &stage_name(name))?;
    }
    let (Some(column), Some(listed)) = (marks.record_source, cx.binding.spec.sources.get(source))
    else {
        return Ok(());
    };
    let pattern = match listed.record_source.as_slice() {
        [] => return Ok(()),
        [only] => only,
        patterns => {
            let own = cx.text(column, &row[column])?;
            let matches = |pattern: &&String| {
                own.as_ref()
                    .is_some_and(|own| WildMatchPattern::<'%', '_'>::new(pattern).matches(own))
            };
            patterns.iter().find(matches).ok_or_else(|| {
                Error::new(
                    Code::UnmatchedRecordSource,
                    format!(
                        "a row of \"{}\" matches none of its record_source patterns",
                        listed.name
                    ),
                )
                .detail(format!(
                    "its record source is {}",
                    cx.show(column, &row[column])
                ))
                .hint("Add a pattern that matches it, or filter the row out in a view.")
                .blaming(row, &[column])
            })?
        }
    };
    row[column] = cx.host.parse(column, pattern)?;
    Ok(())
}
