//! Surrogate keys for new versions.

use std::collections::HashSet;

use md5::{Digest, Md5};

use super::Version;
use crate::Result;
use crate::data::canonical::{self, Tag};
use crate::data::hash::row_hash;
use crate::data::row::{Cell, Row};
use crate::data::time::Axis;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Strategy;

/// Gives new versions their keys from a sequence, in order (rule 3 of `docs/spec.md`).
/// `draw` is asked once, for them all.
pub(crate) fn number<'r, H: Host<Cell: 'r>>(
    cx: &Context<'_, H>,
    new: impl Iterator<Item = &'r mut Row<H::Cell>>,
    draw: impl FnOnce(usize) -> Result<Vec<i64>>,
) -> Result<()> {
    let Some(column) = cx.binding.sequence_column() else {
        return Ok(());
    };
    let new = Vec::from_iter(new);
    if !new.is_empty() {
        for (id, row) in draw(new.len())?.into_iter().zip(new) {
            row[column] = cx.integer_cell(column, id)?;
        }
    }
    Ok(())
}

/// Gives each new version its key, unless that comes from a sequence (rule 3).
pub(super) fn assign<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) -> Result<()> {
    let binding = cx.binding;
    let strategy = binding.spec.layout.strategy();
    let Some(column) = (binding.marks.version_id).filter(|_| strategy != Strategy::Sequence) else {
        return Ok(());
    };
    let derived = matches!(strategy, Strategy::Hash | Strategy::Md5) && versions.len() > 1;
    let kept = versions
        .iter()
        .filter(|_| derived)
        .filter_map(|version| version.origin);
    let mut taken: HashSet<Vec<u8>> = kept
        .map(|origin| stored[origin].row[column].canonical().to_vec())
        .collect();
    for index in 0..versions.len() {
        let (earlier, [version, ..]) = versions.split_at_mut(index) else {
            break;
        };
        if version.origin.is_some() {
            continue;
        }
        // A version that a splice moved keeps the key made from its old start, which may come up again.
        for attempt in 0.. {
            version.row[column] = match strategy {
                Strategy::Sequence => return Ok(()),
                Strategy::Hash => hashed(cx, column, version, attempt)?,
                Strategy::Md5 => md5(cx, column, earlier.last(), version, attempt)?,
                Strategy::Natural => natural(cx, column, stored, version)?,
            };
            if !derived || taken.insert(version.row[column].canonical().to_vec()) {
                break;
            }
        }
    }
    Ok(())
}

fn natural<H: Host>(
    cx: &Context<'_, H>,
    column: usize,
    stored: &[Version<H::Cell>],
    version: &Version<H::Cell>,
) -> Result<H::Cell> {
    let (binding, row) = (cx.binding, &version.row);
    let printed = match binding.key[..] {
        [only] => cx.convert(only, column, &row[only])?,
        _ => {
            let text = |&part: &usize| Ok(cx.text(part, &row[part])?.unwrap_or_default());
            let texts: Vec<_> = binding.key.iter().map(text).collect::<Result<_>>()?;
            cx.host.parse(column, &texts.join("|"))?
        }
    };
    let ty = &binding.columns[column].ty;
    let is_copy = matches!(binding.key[..], [only] if binding.columns[only].ty == *ty);
    // Release 0.1.0 printed the key where it should have cast it. Facts hold those ids, so such a key keeps its own.
    let is_kept = stored
        .last()
        .is_some_and(|old| old.row[column].same(&printed));
    if is_copy || is_kept || printed.is_null() || !ty.is_text() {
        return Ok(printed);
    }
    cx.host.parse(column, &key_texts(cx, version)?.join("|"))
}

fn hashed<H: Host>(
    cx: &Context<'_, H>,
    column: usize,
    version: &Version<H::Cell>,
    attempt: i64,
) -> Result<H::Cell> {
    let mut bytes = Vec::with_capacity(64);
    for &part in &cx.binding.key {
        bytes.extend_from_slice(version.row[part].canonical());
    }
    canonical::put_i64(&mut bytes, cx.binding.axis.tag, version.from);
    if attempt > 0 {
        canonical::put_i64(&mut bytes, Tag::Integer, attempt);
    }
    cx.hash_cell(column, row_hash(&bytes))
}

/// A tombstone hashes the closed version's id in place of the key, and its time as a plain timestamp.
fn md5<H: Host>(
    cx: &Context<'_, H>,
    column: usize,
    earlier: Option<&Version<H::Cell>>,
    version: &Version<H::Cell>,
    attempt: i64,
) -> Result<H::Cell> {
    let mut parts = match earlier.filter(|_| version.deleted) {
        Some(closed) => vec![cx.text(column, &closed.row[column])?.unwrap_or_default()],
        None => key_texts(cx, version)?,
    };
    let (axis, zone) = (cx.binding.axis, &cx.binding.zone);
    let wall = Axis::TIMESTAMP.cast(axis.tag, version.dated, zone);
    parts.push(match wall.filter(|_| version.deleted) {
        Some(wall) => Axis::TIMESTAMP.sql_text(wall, zone),
        None => cx.show_time(version.dated),
    });
    parts.extend((attempt > 0).then(|| attempt.to_string()));
    cx.hash_cell(column, Md5::digest(parts.join("|")).into())
}

/// Each part as a cast gives it, which for `inet` and the like is not how it prints.
fn key_texts<H: Host>(cx: &Context<'_, H>, version: &Version<H::Cell>) -> Result<Vec<String>> {
    let text = |&part: &usize| match cx.host.cast_text(part, &version.row[part]) {
        Some(text) => Ok(text),
        None => Ok(cx.text(part, &version.row[part])?.unwrap_or_default()),
    };
    cx.binding.key.iter().map(text).collect()
}
