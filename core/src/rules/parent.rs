//! `parent`: every version points at the current version of the member that it names.
//!
//! The engine does this after a load's other writes, for the keys that it touched and for their children.

use crate::Result;
use crate::data::row::{Cell, Row};
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;

/// The surrogate key that a member's children get: that of its live version, else NULL.
pub fn current_id<H: Host>(cx: &Context<'_, H>, rows: Vec<Row<H::Cell>>) -> Result<H::Cell> {
    let (Some(parent), Some(id)) = (&cx.binding.parent, cx.binding.marks.version_id) else {
        return Ok(H::Cell::NULL);
    };
    match cx.versions(rows).pop() {
        Some(it) if cx.is_current(&it) && !it.deleted => cx.convert(id, parent.column, &it.row[id]),
        _ => Ok(H::Cell::NULL),
    }
}

/// Whether a row names a parent at all.
pub fn names_parent<H: Host>(cx: &Context<'_, H>, row: &[H::Cell]) -> bool {
    let mut key = cx.binding.parent.iter().flat_map(|it| &it.key);
    key.any(|&column| !row[column].is_null())
}

/// Points a key's rows at their parents. `id_for` is asked for each row that names one.
pub fn repoint<H: Host>(
    cx: &Context<'_, H>,
    rows: Vec<Row<H::Cell>>,
    id_for: impl Fn(&[H::Cell]) -> H::Cell,
) -> KeyEdits<H::Cell> {
    let mut edits = KeyEdits::keeping(rows);
    let Some(parent) = &cx.binding.parent else {
        return edits;
    };
    for edited in &mut edits.after {
        let id = names_parent(cx, &edited.row).then(|| id_for(&edited.row));
        let id = id.unwrap_or(H::Cell::NULL);
        if !edited.row[parent.column].same(&id) {
            edited.set(parent.column, id);
        }
    }
    edits
}
