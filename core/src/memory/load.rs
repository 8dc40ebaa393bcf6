//! `apply` and `plan` in memory.

use std::borrow::Cow;
use std::rc::Rc;

use super::inspect::{Members, key_members};
use super::store::{KeyValue, Store, Values};
use super::{Call, Dimension, Loaded, Table, Undo, amend};
use crate::binding::{self, Binding};
use crate::context::Context;
use crate::host::{Cell, Host, Row};
use crate::load::{Action, Counts, Key, Load, Outcome, Stamp, Step, Sweep};
use crate::revision::Decision;
use crate::undo::{self, Journal, Slot};
use crate::{Code, Error, Result, Spec, Value};

/// One row of [`Dimension::plan`].
#[derive(Clone, Debug, PartialEq)]
pub struct PlanRow {
    pub key: Members,
    pub action: Action,
    pub valid_from: Value,
    /// Each column with its old and new value.
    pub changes: Vec<(crate::Field, Value, Value)>,
}

/// A load that is decided but not yet written.
struct Decided {
    binding: Rc<Binding>,
    /// The rows in a new shape, if the binding needs one.
    reshaped: Option<Store>,
    decisions: Vec<(KeyValue, Decision<Value>)>,
    outcome: Outcome,
    last_id: i64,
}

impl Dimension {
    /// Loads a source; or for `input: sightings`, the tables named in `sources`.
    pub fn apply(&mut self, sources: &[Table], call: &Call) -> Result<Loaded> {
        if let Some(spec) = self.spec_of_blank_load(sources, call)? {
            self.memory.spec = Some(spec);
            return Ok(Loaded {
                load_id: self.record(None, Vec::new(), 0),
                counts: Counts::default(),
                warnings: Vec::new(),
            });
        }
        let Decided {
            binding,
            reshaped,
            decisions,
            outcome,
            last_id,
        } = self.decide(sources, call, None)?;
        let spec = call.spec.as_deref().unwrap_or(self.spec());
        let slot = Slot::new(
            &binding,
            self.memory.clone(),
            spec,
            call.overrides.as_deref(),
            false,
        )
        .renaming(&binding);
        let journal = Journal::new(&binding, &slot, None)?;
        let host = Values {
            binding: &binding,
            last_id: last_id.into(),
        };
        let cx = Context::new(&binding, &host)?;
        let mut retyped = self.store.as_ref().map(Store::fields).unwrap_or_default();
        retyped.retain(|old| call.retyped.iter().any(|new| new.name == old.name));
        let entries = match (reshaped, &mut self.store) {
            (None, Some(store)) => {
                let entries = amend::write_all(&cx, store, decisions, Some(&journal))?;
                store.binding = binding.clone();
                entries
            }
            (reshaped, _) => {
                let mut store = reshaped.unwrap_or_else(|| Store::new(binding.clone()));
                let entries = amend::write_all(&cx, &mut store, decisions, Some(&journal))?;
                self.store = Some(store);
                entries
            }
        };
        let outcome = Outcome {
            edited: outcome.edited || !entries.is_empty() || !retyped.is_empty(),
            ..outcome
        };
        let took_slot = undo::takes_slot(&self.memory, call.spec.as_deref(), &outcome);
        let load_id = self.record(
            took_slot.then_some(Undo {
                slot,
                entries,
                retyped,
            }),
            outcome.instants,
            binding.spec.undo_loads(),
        );
        self.memory.spec = call.spec.clone().or(self.memory.spec.take());
        self.memory.state = outcome.state;
        self.last_id = last_id;
        Ok(Loaded {
            load_id,
            counts: outcome.counts,
            warnings: outcome.warnings,
        })
    }

    /// What [`Dimension::apply`] would do. Fails where it would.
    pub fn plan(&self, sources: &[Table], call: &Call) -> Result<Vec<PlanRow>> {
        if self.spec_of_blank_load(sources, call)?.is_some() {
            return Ok(Vec::new());
        }
        let mut steps = Vec::new();
        let binding = self.decide(sources, call, Some(&mut steps))?.binding;
        let field = |column: usize| {
            crate::Field::new(
                &binding.columns[column].name,
                binding.columns[column].ty.clone(),
            )
        };
        let row = |step: Step<Value>| PlanRow {
            key: key_members(&binding, &step.key),
            action: step.action,
            valid_from: Value::ticks(binding.axis.tag, step.valid_from),
            changes: step
                .changes
                .into_iter()
                .map(|(column, old, new)| (field(column), old, new))
                .collect(),
        };
        Ok(steps.into_iter().map(row).collect())
    }

    /// A first load with neither rows nor columns has nothing to make a table from.
    fn spec_of_blank_load(&self, sources: &[Table], call: &Call) -> Result<Option<String>> {
        let is_blank = |table: &Table| table.fields.is_empty() && table.rows.is_empty();
        if self.store.is_some() || !sources.iter().all(is_blank) {
            return Ok(None);
        }
        let spec = call.spec.as_deref().unwrap_or(self.spec());
        choose(&Spec::parse_with(spec, call.overrides.as_deref())?, sources)?;
        Ok(Some(spec.to_owned()))
    }

    fn decide(
        &self,
        sources: &[Table],
        call: &Call,
        mut plan: Option<&mut Vec<Step<Value>>>,
    ) -> Result<Decided> {
        let spec = Spec::parse_with(
            call.spec.as_deref().unwrap_or(self.spec()),
            call.overrides.as_deref(),
        )?;
        let sources = choose(&spec, sources)?;
        let store = match &self.store {
            Some(store) if !call.retyped.is_empty() => {
                Some(Cow::Owned(self.retyped(store, &call.retyped)?))
            }
            store => store.as_ref().map(Cow::Borrowed),
        };
        let target = store.as_deref().map(Store::fields);
        let state = &self.memory.state;
        let binding = Rc::new(Binding::new(
            spec,
            &sources[0].1.fields,
            target.as_deref(),
            state,
        )?);
        let store = match store {
            Some(Cow::Borrowed(store)) if store.fits(&binding) => Cow::Borrowed(store),
            Some(store) => Cow::Owned(store.reshaped(binding.clone())?),
            None => Cow::Owned(Store::new(binding.clone())),
        };
        let host = Values {
            binding: &binding,
            last_id: self.last_id.into(),
        };
        let cx = Context::new(&binding, &host)?;
        let stamp = Stamp {
            run_id: call.run_id,
            now: call.now,
        };
        let mut load = Load::new(
            &binding,
            state,
            call.as_of.as_ref(),
            stamp,
            sources.iter().map(|(name, _)| name.clone()).collect(),
        )?;
        if plan.is_none() {
            load.require_run_id()?;
        }
        if load.needs_instants() {
            load.set_instants(self.instants().collect());
        }
        if store.rows().next().is_none() {
            load.start_empty();
        } else if load.seeds_watermarks() {
            store
                .rows()
                .try_for_each(|row| load.seed_watermark(&cx, row))?;
        }

        if load.weighs_changes() {
            let newest = store
                .members
                .values()
                .filter_map(|it| cx.versions(it.stored.clone()).pop());
            load.set_open_keys(newest.filter(|version| version.is_live()).count() as u64);
        }

        let mut incoming = Vec::new();
        for (position, (_, table)) in sources.iter().enumerate() {
            let rows = read(&cx, &mut load, position, table)?;
            incoming.extend(
                rows.into_iter()
                    .map(|row| (store.key(&row), (position, row))),
            );
        }
        incoming.sort_by(|a, b| a.0.cmp(&b.0));

        let mut decisions = Vec::new();
        let mut incoming = incoming.into_iter().peekable();
        // A sweep meets the stored keys in step with the source's. Otherwise each is looked up.
        let sweeps = load.sweep() != Sweep::None;
        let mut swept = store.members.iter().take_while(|_| sweeps).peekable();
        loop {
            let is_next = |(stored, _): &(&KeyValue, _)| {
                incoming.peek().is_none_or(|(key, _)| *stored <= key)
            };
            let (key, member) = match (swept.next_if(is_next), incoming.peek()) {
                (Some((key, member)), _) => (key.clone(), Some(member)),
                (None, Some((key, _))) => (key.clone(), store.members.get(key)),
                (None, None) => break,
            };
            let rows = std::iter::from_fn(|| incoming.next_if(|(other, _)| *other == key));
            let incoming = rows.map(|(_, row)| row).collect();
            let member = member.cloned().unwrap_or_default();
            let decision = load.decide(
                &cx,
                Key {
                    incoming,
                    stored: member.stored,
                    logged: member.logged,
                },
                plan.as_deref_mut(),
            )?;
            if !decision.is_empty() {
                decisions.push((key, decision));
            }
        }
        let (outcome, last_id) = (load.finish()?, host.last_id.get());
        let reshaped = if let Cow::Owned(store) = store {
            Some(store)
        } else {
            None
        };
        Ok(Decided {
            binding: binding.clone(),
            reshaped,
            decisions,
            outcome,
            last_id,
        })
    }
}

/// The tables to read, with their names, in the order of the spec's `sources`.
fn choose<'a>(spec: &Spec, tables: &'a [Table]) -> Result<Vec<(String, &'a Table)>> {
    let wrong = |message: String| Error::new(Code::InvalidArgument, message);
    match (spec.sources.as_slice(), tables) {
        ([], [table]) => Ok(vec![(table.name.clone(), table)]),
        ([], _) => Err(wrong(
            "a load takes one source, unless the spec lists sources".to_owned(),
        )),
        ([listed], [table]) if table.name.is_empty() => Ok(vec![(listed.name.clone(), table)]),
        (listed, _) => {
            if let Some(extra) = tables
                .iter()
                .find(|table| listed.iter().all(|source| source.name != table.name))
            {
                return Err(wrong(format!(
                    "source \"{}\" is not among the spec's sources",
                    extra.name
                )));
            }
            let find = |source: &crate::spec::Source| {
                let table = tables.iter().find(|table| table.name == source.name);
                table
                    .map(|table| (source.name.clone(), table))
                    .ok_or_else(|| {
                        wrong(format!("no rows were given for source \"{}\"", source.name))
                    })
            };
            listed.iter().map(find).collect()
        }
    }
}

/// A source's rows above its watermark, as the target's columns would store them.
fn read(
    cx: &Context<'_, Values<'_>>,
    load: &mut Load<'_>,
    source: usize,
    table: &Table,
) -> Result<Vec<Row<Value>>> {
    let binding = cx.binding;
    let feeds = binding::feeds(binding, source, &table.name, &table.fields)?;
    let floor = binding
        .watermark
        .zip(load.watermark(source))
        .map(|(column, mark)| cx.host.parse(column, mark))
        .transpose()?;
    let mut peak = floor.clone();
    let mut rows = Vec::with_capacity(table.rows.len());
    for values in &table.rows {
        let mut row = cx.empty_row();
        for &(column, field) in &feeds {
            let (value, to) = (
                values.get(field).unwrap_or(&Value::NULL),
                &binding.columns[column],
            );
            row[column] = if to.ty == table.fields[field].ty {
                value.clone()
            } else {
                value
                    .convert(&table.fields[field].ty, &to.ty, &binding.zone)
                    .map_err(|error| error.about(format_args!("column \"{}\"", to.name)))?
            };
        }
        let mark = binding.watermark.map(|column| (column, &row[column]));
        let is_above = |other: &Option<Value>| {
            mark.is_some_and(|(column, mark)| {
                !mark.is_null()
                    && other
                        .as_ref()
                        .is_none_or(|other| cx.host.compare(column, mark, other).is_gt())
            })
        };
        if floor.is_some() && !is_above(&floor) {
            continue;
        }
        if load.observe(|column| row[column].canonical()) && is_above(&peak) {
            peak = mark.map(|(_, mark)| mark.clone());
        }
        rows.push(row);
    }
    if let (Some(column), Some(mark)) = (
        binding.watermark,
        peak.filter(|peak| Some(peak) != floor.as_ref()),
    ) {
        load.set_watermark(source, cx.host.text(column, &mark)?);
    }
    Ok(rows)
}
