//! `input: sightings`: each appearance of a key, stored once.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use wildmatch::WildMatchPattern;

use super::{Verdicts, Version};
use crate::data::canonical;
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::{Code, Error, Result};

pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    rows: Vec<SourceRow<H::Cell>>,
    source_names: &[String],
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let (binding, given) = (cx.binding, rows.len());
    let mut incoming = Vec::with_capacity(given);
    for (source, mut row) in rows {
        if let Some(time) = cx.start(&row).filter(|it| binding.time_range.contains(it)) {
            label(cx, source, source_names, &mut row)?;
            incoming.push((source, Version::new(row, time)));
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
    let incoming = incoming.into_iter().map(|(_, version)| version);
    versions.extend(incoming.filter(|version| seen.insert(place(cx, version))));
    versions.sort_by_key(|version| version.from);
    verdicts.unchanged += (stored.len() + given - versions.len()) as u64;
    Ok(versions)
}

/// What makes a key's sighting distinct: its time and record source.
pub(crate) fn place<H: Host>(cx: &Context<'_, H>, version: &Version<H::Cell>) -> (Time, Vec<u8>) {
    let column = cx.binding.marks.record_source;
    let origin = column.map(|it| version.row[it].canonical());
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

/// Writes into a row which source it came from.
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
        [only] => Some(only),
        patterns => cx.text(column, &row[column])?.and_then(|own| {
            patterns
                .iter()
                .find(|it| WildMatchPattern::<'%', '_'>::new(it).matches(&own))
        }),
    };
    let Some(pattern) = pattern else {
        let (name, own) = (&listed.name, cx.show(column, &row[column]));
        let message = format!("a row of \"{name}\" matches none of its record_source patterns");
        return Err(Error::new(Code::UnmatchedRecordSource, message)
            .detail(format!("its record source is {own}"))
            .hint("Add a pattern that matches it, or leave the row out of the source.")
            .blaming(row, &[column]));
    };
    row[column] = cx.host.parse(column, pattern)?;
    Ok(())
}
