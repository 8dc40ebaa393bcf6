//! The rows that loads set aside: listing them, and erasing one key's.

use serde_json::Value as Json;

use super::request::unknown_target;
use crate::binding::find;
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::load::Reject;
use crate::rules::undo::no_such_load;
use crate::store::{Access, Ledger, Loads, Rejected, Store};
use crate::{Result, Value};

#[derive(Debug, Default)]
pub struct Rejects {
    pub rows: Vec<Reject>,
    pub warnings: Vec<String>,
}

/// Those of one load. The default is the newest.
pub fn rejects<S: Store>(store: &mut S, load_id: Option<i64>) -> Result<Rejects> {
    let ledger = store.find(None, Access::Own)?;
    store.fields().ok_or_else(unknown_target)?;
    let newest = ledger.as_ref().map_or(Ok(0), Loads::last_load_id)?;
    if let Some(load_id) = load_id.filter(|it| !(1..=newest).contains(it)) {
        return Err(no_such_load(load_id));
    }
    let (Some(ledger), load_id) = (ledger, load_id.unwrap_or(newest)) else {
        return Ok(Rejects::default());
    };
    let stored = ledger.rejects(load_id..=load_id)?;
    let rows = Vec::from_iter(stored.into_iter().map(|it| it.reject));
    let warning = match ledger
        .count_rejected(load_id)?
        .saturating_sub(rows.len() as u64)
    {
        0 => None,
        gone => Some(format!(
            "{gone} of the rejects of load {load_id} have been erased, or have gone with its revisions"
        )),
    };
    let warnings = Vec::from_iter(warning);
    Ok(Rejects { rows, warnings })
}

/// Deletes the rejects that are of this key, or may be.
pub(super) fn forget<H: Host>(
    cx: &Context<'_, H>,
    ledger: &dyn Ledger,
    key: &[H::Cell],
) -> Result<()> {
    let wanted = cx.key_json(key)?;
    let mut stored = ledger.rejects(0..=i64::MAX)?;
    stored.retain(|it| may_be_of(cx, &it.reject, &wanted));
    stored.iter().try_for_each(|it| ledger.delete_reject(it.id))
}

/// Columns may have been renamed or retyped since, and a key may not have been readable. Where names do not tell,
/// any cell with the key's value counts.
fn may_be_of(cx: &Context<'_, impl Host>, reject: &Reject, key: &Json) -> bool {
    let members = |object: Option<&Json>| {
        object
            .and_then(Json::as_object)
            .cloned()
            .unwrap_or_default()
    };
    let (own, row) = (members(reject.key.as_ref()), members(Some(&reject.row)));
    // A row of the wrong shape may have its key in any part of any cell.
    let is_misshapen = reject.code == crate::Code::InvalidFile.name();
    cx.binding.key.iter().all(|&column| {
        let column = &cx.binding.columns[column];
        let text = |cell: &Json| {
            cell.as_str()
                .map_or_else(|| cell.to_string(), str::to_owned)
        };
        let wanted = text(&key[&column.name]);
        let parse = |text: &str| Value::parse(text, &column.ty, &cx.binding.zone).ok();
        let is_equal = |cell: &Json| {
            let cell = text(cell);
            let values = parse(&cell).zip(parse(&wanted));
            cell == wanted
                || (is_misshapen && has_word(&cell, &wanted))
                || (column.ty.is_number() && cell.replace([',', '.', ' ', '\''], "") == wanted)
                || values.is_some_and(|(a, b)| a.same(&b))
                || (column.ty.is_citext() && cell.to_lowercase() == wanted.to_lowercase())
        };
        let position = find(&column.name, own.keys().map(String::as_str))
            .ok()
            .flatten();
        match position.and_then(|it| own.values().nth(it)) {
            Some(cell) if !is_misshapen => is_equal(cell),
            _ if own.is_empty() || is_misshapen => own.values().chain(row.values()).any(is_equal),
            _ => own.values().any(is_equal),
        }
    })
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
