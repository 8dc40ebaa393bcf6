//! Writing in memory: a load's edits, and `undo`, `repair` and `erase`.

use std::rc::Rc;

use super::inspect::{Finding, key_members};
use super::store::{KeyValue, Member, Store, Values};
use super::{Dimension, Loaded, Undo};
use crate::binding::Binding;
use crate::context::Context;
use crate::host::Row;
use crate::load::{Counts, Stamp};
use crate::repair::{self, Fix};
use crate::revision::{Decision, Revision};
use crate::time::Time;
use crate::undo::{self, Entry, Journal, Slot, Standing};
use crate::{Field, Result, Spec, Value, parent};

type Cx<'a> = Context<'a, Values<'a>>;
type Decisions = Vec<(KeyValue, Decision<Value>)>;

/// Writes every decision, then repoints parents. On failure the store is as it was.
pub(super) fn write_all(
    cx: &Cx<'_>,
    store: &mut Store,
    decisions: Decisions,
    journal: Option<&Journal>,
) -> Result<Vec<Entry>> {
    let (mut entries, mut overwritten) = (Vec::new(), Vec::new());
    let touched: Vec<KeyValue> = decisions
        .iter()
        .filter(|(_, it)| cx.binding.parent.is_some() && !it.target.is_empty())
        .map(|(key, _)| key.clone())
        .collect();
    let mut write = |store: &mut Store, decisions: Decisions| -> Result<()> {
        for (key, decision) in decisions {
            if let Some(journal) = journal.filter(|_| cx.binding.spec.undo_loads() > 0) {
                entries.extend(journal.record(cx, &decision)?);
            }
            overwritten.push((key.clone(), store.write(cx, key, decision)));
        }
        Ok(())
    };
    let written = write(store, decisions)
        .and_then(|()| repointed(cx, store, &touched))
        .and_then(|decisions| write(store, decisions));
    if written.is_err() {
        overwritten
            .into_iter()
            .rev()
            .for_each(|(key, member)| store.put(key, member));
    }
    written.map(|()| entries)
}

/// The parent edits for the `touched` keys, which are in order, and for their children.
fn repointed(cx: &Cx<'_>, store: &Store, touched: &[KeyValue]) -> Result<Decisions> {
    let Some(link) = &cx.binding.parent else {
        return Ok(Vec::new());
    };
    let id_for = |row: &[Value]| {
        let named = store.members.get(&store.key_in(&link.key, row));
        parent::current_id(
            cx,
            named
                .map(|member| member.stored.clone())
                .unwrap_or_default(),
        )
    };
    let is_touched =
        |key: &KeyValue| cx.binding.transition.refresh || touched.binary_search(key).is_ok();
    let mut decisions = Vec::new();
    for (key, member) in &store.members {
        if is_touched(key)
            || member
                .stored
                .iter()
                .any(|row| is_touched(&store.key_in(&link.key, row)))
        {
            let revision = parent::repoint(cx, real_rows(cx, member), id_for)?;
            decisions.extend((!revision.is_empty()).then(|| (key.clone(), revision.into())));
        }
    }
    Ok(decisions)
}

fn real_rows(cx: &Cx<'_>, member: &Member) -> Vec<Row<Value>> {
    member
        .stored
        .iter()
        .filter(|row| !cx.is_placeholder(row))
        .cloned()
        .collect()
}

impl Dimension {
    /// A copy of the rows, bound to a spec with no source.
    pub(super) fn rebound(&self, store: &Store, spec: Spec) -> Result<Store> {
        store.reshaped(Rc::new(Binding::of_target(
            spec,
            &store.fields(),
            self.memory.state.shape.as_ref(),
        )?))
    }

    /// The rows with new types for some columns, and for the columns that follow those.
    pub(super) fn retyped(&self, store: &Store, retyped: &[Field]) -> Result<Store> {
        let (binding, mut fields) = (&store.binding, store.fields());
        for new in retyped {
            let Some(column) = fields.iter().position(|field| field.name == new.name) else {
                continue;
            };
            let followers = binding.previous.iter().chain(&binding.latest);
            let followers = followers.filter(|it| it.of == column).map(|it| it.column);
            for column in followers.chain([column]) {
                fields[column].ty = new.ty.clone();
            }
        }
        let mut binding = Binding::clone(binding);
        binding.renames.clear();
        for (column, field) in binding.columns.iter_mut().zip(fields) {
            (column.ty, column.change) = (field.ty, None);
        }
        store.reshaped(Rc::new(binding))
    }

    /// Takes back the newest load that changed something; or with `load_id`, every load from that one on.
    pub fn undo(&mut self, load_id: Option<i64>) -> Result<Loaded> {
        let standings: Vec<Standing> = self.loads.iter().map(|record| record.standing).collect();
        let selected = undo::select(&standings, load_id)?;
        let mut undone = self.clone();
        let mut counts = Counts::default();
        for load in &selected {
            let record = &mut undone.loads[load.load_id as usize - 1];
            (record.standing.undone, record.standing.has_journal) = (true, false);
            let undo = record.undo.take();
            if let (Some(undo), Some(store)) = (&undo, &undone.store) {
                let Undo { slot, entries, .. } = &**undo;
                let (binding, journal) =
                    slot.bind(&store.fields(), undone.memory.state.shape.as_ref())?;
                slot.renames_back(&binding)?;
                let mut store = store.reshaped(Rc::new(binding))?;
                reverse(
                    &mut store,
                    &journal,
                    entries,
                    &mut counts,
                    undone.has_erased,
                )?;
                store.rename(&Vec::from_iter(
                    slot.renames
                        .iter()
                        .map(|it| (it.name.clone(), it.known.clone())),
                ));
                undone.memory = slot.before.clone();
                if !undo.retyped.is_empty() {
                    store = undone.retyped(&store, &undo.retyped)?;
                }
                undone.store = Some(store);
            }
            let newest = undone.instants().max();
            undo::restore(&mut undone.memory, undo.map(|undo| undo.slot), newest);
        }
        *self = undone;
        let load_id = selected
            .last()
            .map(|load| load.load_id)
            .or(load_id)
            .unwrap_or_default();
        Ok(Loaded {
            load_id,
            counts,
            warnings: Vec::new(),
        })
    }

    /// Mends what can be mended, as a load that can be undone, and lists the rest as undecided.
    pub fn repair(&mut self, dry_run: bool, now: Time) -> Result<Vec<Finding<Fix>>> {
        let Some(store) = &self.store else {
            return Ok(Vec::new());
        };
        let mut store = self.rebound(store, Spec::parse(self.spec())?)?;
        let binding = store.binding.clone();
        let host = Values {
            binding: &binding,
            last_id: self.last_id.into(),
        };
        let cx = Context::new(&binding, &host)?;
        let (mut fixes, mut decisions) = (Vec::new(), Vec::new());
        for (key, member) in &store.members {
            let repair = repair::repair(&cx, member.stored.clone(), Stamp { run_id: None, now })?;
            fixes.extend(repair.fixes.into_iter().map(|fix| Finding {
                key: key_members(&binding, &member.stored[0]),
                found: fix,
            }));
            decisions.extend(
                (!repair.revision.is_empty()).then(|| (key.clone(), repair.revision.into())),
            );
        }
        if !dry_run && !decisions.is_empty() {
            let slot = Slot::new(&binding, self.memory.clone(), self.spec(), None, false);
            let entries = write_all(
                &cx,
                &mut store,
                decisions,
                Some(&Journal::new(&binding, &slot, None)?),
            )?;
            let undo = Undo {
                slot,
                entries,
                retyped: Vec::new(),
            };
            self.record(Some(undo), Vec::new(), binding.spec.undo_loads());
            self.store = Some(store);
        }
        Ok(fixes)
    }

    /// Removes a key, given as `{"column": value}`, for good. Returns how many versions it had.
    pub fn erase(&mut self, key: &serde_json::Value) -> Result<u64> {
        let Some(store) = &mut self.store else {
            return Ok(0);
        };
        let binding = store.binding.clone();
        let host = Values {
            binding: &binding,
            last_id: self.last_id.into(),
        };
        let cx = Context::new(&binding, &host)?;
        let key = store.key(&cx.key_from_json(key)?);
        let member = store.members.get(&key).cloned().unwrap_or_default();
        let emptied = |before| Revision {
            before,
            after: Vec::new(),
        };
        let decision = Decision {
            target: emptied(real_rows(&cx, &member)),
            log: emptied(member.logged),
        };
        let removed = decision.target.before.len() as u64;
        write_all(&cx, store, vec![(key.clone(), decision)], None)?;
        for undo in self
            .loads
            .iter_mut()
            .filter_map(|record| record.undo.as_mut())
        {
            let journal = Journal::of_keys(&binding, &undo.slot);
            undo.entries.retain(|entry| {
                !journal
                    .key(&cx, entry)
                    .is_ok_and(|row| store.key(&row) == key)
            });
        }
        self.has_erased = true;
        Ok(removed)
    }
}

fn reverse(
    store: &mut Store,
    journal: &Journal,
    entries: &[Entry],
    counts: &mut Counts,
    has_erased: bool,
) -> Result<()> {
    let binding = store.binding.clone();
    let host = Values {
        binding: &binding,
        last_id: 0.into(),
    };
    let cx = Context::new(&binding, &host)?;
    let mut touched = Vec::new();
    for entry in entries.iter().rev() {
        let key = store.key(&journal.key(&cx, entry)?);
        let member = store.members.get(&key).cloned().unwrap_or_default();
        let decision = journal.reverse(&cx, entry, member.stored, member.logged)?;
        counts.count_mending(&binding, &decision.target);
        store.write(&cx, key.clone(), decision);
        touched.push(key);
    }
    // A restored row may point at a version that has been erased since.
    if has_erased {
        touched.sort();
        for (key, decision) in repointed(&cx, store, &touched)? {
            store.write(&cx, key, decision);
        }
    }
    Ok(())
}
