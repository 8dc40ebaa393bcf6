//! The rows that a link adds to a dimension, for facts that have no version.

use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::{MINUS_INFINITY, Time};
use crate::rules::context::Context;
use crate::rules::edits::Decision;
use crate::rules::host::Host;
use crate::rules::load::AuditValues;
use crate::rules::timeline::{Version, inferred, settle};

/// The surrogate key of the unknown member.
pub const UNKNOWN: i64 = -1;

/// A member for the key of this row, whose facts are no older than `earliest`.
pub fn inferred<H: Host>(
    cx: &Context<'_, H>,
    key: &[H::Cell],
    earliest: Time,
    audit: AuditValues,
) -> Result<Decision<H::Cell>> {
    let from = cx
        .binding
        .first_valid_from
        .unwrap_or(earliest - earliest.rem_euclid(cx.binding.axis.step));
    let mut versions = vec![inferred::member(cx.key_only(key), from)];
    cx.require_valid(&versions)?;
    cx.settle(&[], &mut versions, audit)?;
    Ok(settle::edits(Vec::new(), versions).into())
}

/// The unknown member, which has no key or values, and the columns that it sets. `id` is the surrogate key's.
pub fn unknown<H: Host>(
    cx: &Context<'_, H>,
    id: usize,
    audit: AuditValues,
) -> Result<(Row<H::Cell>, Vec<usize>)> {
    let binding = cx.binding;
    let has_infinity = binding.columns[binding.marks.valid_from].ty.is_calendar();
    let from = binding
        .first_valid_from
        .unwrap_or(if has_infinity { MINUS_INFINITY } else { 0 });
    let mut versions = [Version::new(cx.empty_row(), from)];
    cx.settle(&[], &mut versions, audit)?;
    let [Version { mut row, .. }] = versions;
    row[id] = cx.integer_cell(id, UNKNOWN)?;
    let mut set = binding.managed.clone();
    set.retain(|&column| !row[column].is_null());
    Ok((row, set))
}
