//! Pointing each fact at the version that held at its time.

use xxhash_rust::xxh3::xxh3_128;

use super::batch::Batch;
use super::edit::Edit;
use super::groups::{Groups, keys};
use super::past::after;
use super::request::Bound;
use crate::binding::Binding;
use crate::binding::state::LastLink;
use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;
use crate::revisions::{BatchNumber, Call, CallKind, Side};
use crate::rules::history::require_versions;
use crate::rules::load::{Comparison, Condition, Counts};
use crate::rules::members::{self, UNKNOWN};
use crate::spec::{LinkSpec, NullKeys, Unmatched};
use crate::store::{
    Access, Calls, Carrier, CellOf, FactCounts, FactScope, FactStore, Facts, Ledger, LoadKind,
    Opening, Part, RowOf, Selection, SortReason, Store, Tables,
};
use crate::{Code, Error, Result};

/// Past this many revisions, one look at every fact is cheaper than a list of keys.
const MOST_REVISIONS: usize = 50_000;
/// A row's transaction number has 32 bits, so it tells the row's age only this far back.
const MOST_TRANSACTIONS: u64 = 1 << 30;
const KEYS_NAMED: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Linked {
    /// Facts whose column was NULL, and is now set.
    pub linked: u64,
    /// Other facts whose column changed.
    pub relinked: u64,
    /// Facts that were looked at, and have no version.
    pub unmatched: u64,
    /// Members that were inferred.
    pub inferred: u64,
}

pub fn link<S: FactStore>(store: &mut S, fact: &str, spec: &str, rescan: bool) -> Result<Linked> {
    let spec = LinkSpec::parse(spec)?;
    let bound = Bound::to_target(store, None, Access::Write)?;
    let id = require_fit(&bound.binding, &spec)?;
    let opening = Opening {
        with_log: false,
        adds_versions: spec.unmatched == Unmatched::Infer,
        ..Opening::default()
    };
    let edit = bound.open_to_edit(store, opening)?;
    let (job, ledger) = (&edit.job, &edit.ledger);
    job.enter("linking");
    let facts = store.facts(fact, &spec, &job.tables)?;
    let terms = serde_json::json!([facts.identity(), spec, bound.spec]).to_string();
    let terms = format!("{:x}", xxh3_128(terms.as_bytes()));
    let clock = facts.clock()?;
    let last = bound.head.remembered.state.links.get(&facts.name());
    let last = match last.filter(|it| !rescan && it.terms == terms) {
        Some(last) if !facts.has_links_outside(&last.files)? => Some(last),
        _ => None,
    };

    let linked = job.batch(|batch| {
        let since = last.map(|it| since(batch, ledger, it, clock));
        let since = since.transpose()?.flatten();
        let suspects =
            (since.as_ref()).map_or(FactScope::Linked, |it| FactScope::WrittenSince(it.clock));
        let FactCounts { unlinked, in_scope } = facts.count(&suspects)?;
        let edited = since.as_ref().map_or(0, |it| it.keys.len() as u64);
        facts.expect(unlinked + in_scope + edited)?;
        let mut scopes = Vec::new();
        if since.is_some() && job.binding.sequence_column().is_some() {
            scopes.push(FactScope::Unknown);
        }
        scopes.extend((in_scope > 0).then_some(suspects));
        if let Some(Since { keys, clock }) = since.as_ref().filter(|_| edited > 0) {
            scopes.push(FactScope::OfKeys {
                keys,
                before: *clock,
            });
        }
        scopes.extend((unlinked > 0).then_some(FactScope::Unlinked));
        let mut linked = Linked::default();
        match spec.unmatched {
            Unmatched::Unknown if !has_unknown(batch, id)? => {
                let (row, columns) = members::unknown(&batch.cx, id, job.audit(None))?;
                job.tables.insert(Part::Target, &columns, &[&row])?;
            }
            Unmatched::Infer => linked.inferred = infer(&bound, &edit, &facts, &scopes)?,
            _ => {}
        }
        let fallback = (spec.unmatched == Unmatched::Unknown).then_some(UNKNOWN);
        for scope in &scopes {
            let pointed = facts.point(scope)?;
            let (changed, unmatched) = match scope {
                FactScope::Unlinked => (&mut linked.linked, unlinked.saturating_sub(pointed)),
                _ => (&mut linked.relinked, facts.count_unmatched(scope)?),
            };
            *changed += pointed;
            if unmatched > 0 && (fallback.is_some() || !matches!(scope, FactScope::Unlinked)) {
                *changed += facts.set_unmatched(scope, fallback)?;
            }
            linked.unmatched += unmatched;
        }
        Ok(linked)
    })?;
    if spec.unmatched == Unmatched::Error && linked.unmatched > 0 {
        return Err(unmatched(
            fact,
            linked.unmatched,
            &facts.show_unlinked(KEYS_NAMED)?,
        ));
    }

    let this = LastLink {
        terms,
        batch: Some(ledger.extent()?.last_batch),
        clock,
        files: facts.files(),
    };
    let mut head = bound.head.clone();
    head.remembered.state.links.insert(facts.name(), this);
    ledger.save(&head).map(|()| linked)
}

/// What a repeat must look at again: the facts of these keys, and those that were written since this clock.
struct Since<Key> {
    keys: Vec<Key>,
    clock: u64,
}

/// `None` if every fact must be looked at.
fn since<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    ledger: &impl Ledger,
    last: &LastLink,
    now: Option<u64>,
) -> Result<Option<Since<RowOf<'b, T>>>> {
    let (Some(linked), Some(clock), Some(now)) = (last.batch, last.clock, now) else {
        return Ok(None);
    };
    if !(clock..clock.saturating_add(MOST_TRANSACTIONS)).contains(&now) {
        return Ok(None);
    }
    Ok(edited_keys(batch, ledger, linked)?.map(|keys| Since { keys, clock }))
}

/// Gives the surrogate key's column.
fn require_fit(binding: &Binding, spec: &LinkSpec) -> Result<usize> {
    require_versions(binding)?;
    let refuse = |message: &str, hint| Err(Error::new(Code::InvalidSpec, message).hint(hint));
    match binding.marks.version_id {
        None => refuse(
            "the dimension has no surrogate key to link to",
            "Join on its key and time instead.",
        ),
        _ if !spec.key.is_empty() && spec.key.len() != binding.key.len() => refuse(
            &format!(
                "key must name a column for each of {}",
                binding.names(&binding.key).join(", ")
            ),
            "List the fact's columns in the order of the dimension's key.",
        ),
        _ if spec.unmatched == Unmatched::Unknown && binding.sequence_column().is_none() => refuse(
            "unmatched: unknown needs surrogate keys from a sequence",
            "Use empty, error or infer.",
        ),
        _ if spec.unmatched == Unmatched::Infer && binding.marks.is_inferred.is_none() => refuse(
            "unmatched: infer needs layout.is_inferred in the dimension's spec",
            "Load the dimension once with layout: {is_inferred: true}.",
        ),
        Some(id) => Ok(id),
    }
}

/// The keys that have been edited after this batch. `None` if that cannot be told, or they are many.
fn edited_keys<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    ledger: &impl Ledger,
    linked: BatchNumber,
) -> Result<Option<Vec<RowOf<'b, T>>>> {
    let (binding, mut keys) = (batch.cx.binding, Vec::new());
    if ledger.extent()?.last_batch == linked {
        return Ok(Some(keys));
    }
    let calls = ledger.calls(linked)?;
    let has_revisions = |it: &Call| it.kind != CallKind::FirstLoad;
    if !matches!(&calls[..], [last, later @ ..] if last.batch == linked && later.iter().all(has_revisions))
    {
        return Ok(None);
    }
    batch.scan_revisions(Side::Target, &after(linked), &binding.key, |row| {
        if keys.len() <= MOST_REVISIONS {
            keys.push(T::Carrier::keep(batch.cx.host, row, &binding.key)?);
        }
        Ok(())
    })?;
    if keys.len() > MOST_REVISIONS {
        return Ok(None);
    }
    // No list of keys matches a NULL.
    let has_null = |row: &RowOf<'b, T>| binding.key.iter().any(|&it| row[it].is_null());
    Ok(Some(keys)
        .filter(|keys| binding.spec.null_keys == NullKeys::Error || !keys.iter().any(has_null)))
}

fn has_unknown<T: Tables>(batch: &Batch<'_, '_, T>, id: usize) -> Result<bool> {
    let (value, mut is_there) = (batch.cx.integer_cell(id, UNKNOWN)?, false);
    let member = Selection {
        part: Part::Target,
        columns: &[id],
        conditions: &[Condition {
            column: id,
            comparison: Comparison::Equal,
            value,
            or_null: false,
        }],
        is_distinct: true,
    };
    batch.job.tables.scan(&member, |_| {
        is_there = true;
        Ok(())
    })?;
    Ok(is_there)
}

/// Adds a member for each key that has facts and no version, and says how many.
fn infer<S: Store>(
    bound: &Bound<S>,
    edit: &Edit<S>,
    facts: &impl Facts<S::Tables>,
    scopes: &[FactScope<'_, CellOf<'_, S::Tables>>],
) -> Result<u64> {
    let job = &edit.job;
    let (binding, audit, suppressed) = (&*job.binding, job.audit(None), bound.suppressed()?);
    let mut strangers = Groups::new(job, &[binding.marks.valid_from])?;
    for scope in scopes {
        facts.strangers(scope, |row| {
            strangers.put(SortReason::Source(0), row);
            Ok(())
        })?;
    }
    // For facts that have no time.
    let clock = binding
        .axis
        .cast(Tag::Timestamptz, audit.now, &binding.zone);
    let present = bound
        .head
        .remembered
        .state
        .newest
        .or(clock)
        .unwrap_or_default();
    let counts = edit.as_load(LoadKind::Infer, audit, |writer| {
        let mut counts = Counts::default();
        strangers.drain(job, |batch, groups| {
            // A fact's key may be a stored one once it has the key's type.
            let (cx, found) = (&batch.cx, batch.versions(&keys(groups), Some(1))?);
            let mut decisions = Vec::new();
            for (group, stored) in groups.drain(..found.len()).zip(found) {
                let starts = group
                    .rows
                    .iter()
                    .map(|(_, row)| row[binding.marks.valid_from].canonical());
                let earliest = starts
                    .filter_map(|it| canonical::as_i64(it, binding.axis.tag))
                    .min();
                if stored.is_empty() && !suppressed.holds(binding, group.key()) {
                    decisions.push(members::inferred(
                        cx,
                        group.key(),
                        earliest.unwrap_or(present),
                        audit,
                    )?);
                }
            }
            counts.added += decisions.len() as u64;
            writer.write_numbered(batch, &mut decisions)
        })?;
        Ok(counts)
    })?;
    Ok(counts.added)
}

fn unmatched(fact: &str, count: u64, keys: &[String]) -> Error {
    let verb = if count == 1 { "fact has" } else { "facts have" };
    Error::new(Code::UnmatchedFact, format!("in {fact}, {count} {verb} no version: {}", keys.join(", ")))
        .hint("Load the dimension first, or set unmatched to empty, unknown or infer. For facts older than their keys, set early: first.")
}
