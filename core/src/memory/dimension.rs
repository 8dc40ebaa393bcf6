//! The engine's operations, with Rust values for arguments and results.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::data::Data;
use super::ledger::MemoryLedger;
use super::saved;
use super::shaped::Shaped;
use super::source::{Table, choose};
use super::store::{MemoryStore, Moment};
use super::view::{KeyTimeline, Members, field, key_members};
use crate::binding::{Binding, Role};
use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;
use crate::data::row::ColumnChange;
use crate::data::time::Time;
use crate::engine::{self, Correcting, Loaded, Request};
use crate::rules::history::require_versions;
use crate::rules::integrity::Violation;
use crate::rules::load::{Action, AsOf, Counts, Step};
use crate::rules::prune::Pruned;
use crate::rules::repair::Fix;
use crate::store::{Ledger, Limits, LoadKind, Part, Record};
use crate::{Field, Result, Spec, Value};

const LIMITS: Limits = Limits::within(256 << 20);

/// The arguments of a load, other than its source.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub as_of: Option<AsOf>,
    pub run_id: Option<i64>,
    /// A new spec, remembered if the load succeeds.
    pub spec: Option<String>,
    /// Spec keys for this call alone.
    pub overrides: Option<String>,
    /// New types for some of the table's columns, for a host that infers them. Undo restores the old.
    pub retyped: Vec<Field>,
    /// The clock, as a timestamptz: see [`crate::data::time::from_unix_micros`].
    pub now: Time,
}

impl Call {
    pub fn as_of(text: &str) -> Self {
        Self {
            as_of: Some(AsOf::Text(text.to_owned())),
            ..Self::default()
        }
    }
}

/// One row of [`Dimension::plan`].
#[derive(Clone, Debug, PartialEq)]
pub struct PlanRow {
    pub key: Members,
    pub action: Action,
    pub valid_from: Value,
    /// Each column with its old and new value.
    pub changes: Vec<(Field, Value, Value)>,
}

impl PlanRow {
    fn new(binding: &Binding, step: Step<Value>) -> Self {
        Self {
            key: key_members(binding, &step.key),
            action: step.action,
            valid_from: Value::ticks(binding.axis.tag, step.valid_from),
            changes: named(binding, step.changes),
        }
    }
}

fn named(binding: &Binding, changes: Vec<ColumnChange<Value>>) -> Vec<(Field, Value, Value)> {
    let change = |ColumnChange { column, old, new }| (field(binding, column), old, new);
    changes.into_iter().map(change).collect()
}

/// One row of [`Dimension::diff`].
#[derive(Clone, Debug, PartialEq)]
pub struct DiffRow {
    pub key: Members,
    pub action: &'static str,
    pub changes: Vec<(Field, Value, Value)>,
}

/// Something found about a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<T> {
    pub key: Members,
    pub found: T,
}

impl<T> Found<T> {
    fn new(binding: &Binding, row: &[Value], found: T) -> Self {
        let key = key_members(binding, row);
        Self { key, found }
    }
}

/// A call that fails leaves it as it was.
pub struct Dimension {
    /// Its spec is always set.
    data: Rc<Data>,
    limits: Limits,
}

impl Dimension {
    /// Fails if the spec has a mistake.
    pub fn new(spec: &str) -> Result<Self> {
        Spec::parse(spec)?;
        let data = Rc::new(Data::default());
        data.contents.borrow_mut().head.remembered.spec = Some(spec.to_owned());
        Ok(Self {
            data,
            limits: LIMITS,
        })
    }

    /// Takes over an existing table. Fails if it lacks the spec's key or interval columns.
    pub fn with_table(spec: &str, table: Table) -> Result<Self> {
        let (dimension, spec) = (Self::new(spec)?, Spec::parse(spec)?);
        // What a view adds is not stored.
        let is_stored = |&position: &usize| {
            let name = table.fields[position].name.as_str();
            spec.view_interval()
                .is_none_or(|(start, end)| name != start && Some(name) != end)
        };
        let stored: Vec<usize> = (0..table.fields.len()).filter(is_stored).collect();
        let fields: Vec<Field> = stored.iter().map(|&it| table.fields[it].clone()).collect();
        let binding = Binding::of_target(spec, &fields, None)?;
        let target = Shaped::new(Part::Target, &binding);
        let mut last_id = 0;
        for row in table.rows {
            let row: Box<[Value]> = stored
                .iter()
                .map(|&it| row.get(it).cloned().unwrap_or_default())
                .collect();
            let id = binding
                .sequence_column()
                .and_then(|id| canonical::as_i64(row[id].canonical(), Tag::Integer));
            last_id = last_id.max(id.unwrap_or(0));
            target.rows.borrow_mut().insert(row);
        }
        target.rows.borrow_mut().commit();
        let mut contents = dimension.data.contents.borrow_mut();
        (contents.target, contents.last_id) = (Some(target), last_id);
        drop(contents);
        Ok(dimension)
    }

    /// Bytes that hold all of it, undo included, and whatever the host needs beside it.
    pub fn save(&self, host: &impl Serialize) -> Result<Vec<u8>> {
        saved::write(&self.data, host)
    }

    /// The reverse of [`Dimension::save`].
    pub fn restore<H: DeserializeOwned>(bytes: &[u8]) -> Result<(Self, H)> {
        let (data, host) = saved::read(bytes)?;
        Ok((
            Self {
                data: Rc::new(data),
                limits: LIMITS,
            },
            host,
        ))
    }

    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The remembered spec.
    pub fn spec(&self) -> String {
        self.ledger()
            .head()
            .remembered
            .spec
            .clone()
            .unwrap_or_default()
    }

    pub fn ledger(&self) -> impl Ledger + use<> {
        MemoryLedger::new(&self.data)
    }

    /// Every load so far, undone or not.
    pub fn loads(&self) -> Vec<Record> {
        self.data
            .loads
            .borrow()
            .iter()
            .map(|(record, _)| record.clone())
            .collect()
    }

    /// Whether this load happened, and has not been undone.
    pub fn stands(&self, load_id: i64) -> bool {
        (1..=self.data.loads.borrow().len() as i64).contains(&load_id)
            && !self.data.contents.borrow().undone.contains(&load_id)
    }

    fn target(&self) -> Option<Shaped> {
        self.data.contents.borrow().target.clone()
    }

    fn store(&self, now: Time) -> MemoryStore<'_> {
        MemoryStore {
            data: &self.data,
            moment: Moment(now, self.limits),
            sources: Vec::new(),
            opened: None.into(),
        }
    }

    /// Retypes the table as the call says. `None` for a first load with neither rows nor columns,
    /// which has nothing to make a table from.
    fn begin_load<'a>(
        &'a self,
        sources: &'a [Table],
        call: &Call,
    ) -> Result<Option<(MemoryStore<'a>, Request)>> {
        let spec = call.spec.clone().unwrap_or_else(|| self.spec());
        let sources = choose(
            &Spec::parse_with(&spec, call.overrides.as_deref())?,
            sources,
        )?;
        let mut old_types = match self.target() {
            None if sources
                .iter()
                .all(|it| it.1.fields.is_empty() && it.1.rows.is_empty()) =>
            {
                return Ok(None);
            }
            target => target.map(|it| it.fields()).unwrap_or_default(),
        };
        old_types.retain(|old| call.retyped.iter().any(|new| new.name == old.name));
        if !old_types.is_empty() {
            let mut contents = self.data.contents.borrow_mut();
            contents.retype(&call.retyped)?;
            contents
                .retyped
                .insert(self.data.loads.borrow().len() as i64 + 1, old_types);
        }
        let request = Request {
            source: (sources.len() == 1).then(|| sources[0].0.clone()),
            spec: call.spec.clone(),
            as_of: call.as_of.clone(),
            run_id: call.run_id,
            overrides: call.overrides.clone(),
        };
        Ok(Some((
            MemoryStore {
                sources,
                ..self.store(call.now)
            },
            request,
        )))
    }

    /// Loads a source; or for `input: sightings`, the tables named in `sources`.
    pub fn apply(&mut self, sources: &[Table], call: &Call) -> Result<Loaded> {
        self.data
            .transact(true, || match self.begin_load(sources, call)? {
                Some((mut store, request)) => {
                    engine::apply(&mut store, &request).map_err(|error| store.locate(error))
                }
                None => self.record_blank_load(call),
            })
    }

    /// Remembers the call's spec, if it fits the source's columns, and loads nothing.
    pub fn register(&mut self, sources: &[Table], call: &Call) -> Result<()> {
        self.data
            .transact(true, || match self.begin_load(sources, call)? {
                Some((mut store, request)) => engine::register(&mut store, &request),
                None => Ok(()),
            })
    }

    fn record_blank_load(&self, call: &Call) -> Result<Loaded> {
        let ledger = self.ledger();
        let mut head = ledger.head().clone();
        head.remembered.spec = call.spec.clone().or(head.remembered.spec);
        ledger.save(&head)?;
        let record = Record {
            load_id: ledger.last_load_id()? + 1,
            kind: LoadKind::Apply,
            as_of: None,
            run_id: call.run_id,
            counts: Counts::default(),
            started_at: call.now,
            finished_at: call.now,
            instants: Vec::new(),
            chunks: 0,
        };
        ledger.add_load(&record, None)?;
        Ok(Loaded {
            load_id: record.load_id,
            ..Loaded::default()
        })
    }

    /// What [`Dimension::apply`] would do. Fails where it would.
    pub fn plan(&self, sources: &[Table], call: &Call) -> Result<Vec<PlanRow>> {
        let mut rows = Vec::new();
        self.data.transact(false, || {
            let Some((mut store, request)) = self.begin_load(sources, call)? else {
                return Ok(Vec::new());
            };
            engine::plan(&mut store, &request, |cx, step| {
                rows.push(PlanRow::new(cx.binding, step));
                Ok(())
            })
            .map_err(|error| store.locate(error))
        })?;
        Ok(rows)
    }

    /// Takes back the newest load that changed something; or with `load_id`, every load from that one on.
    pub fn undo(&mut self, load_id: Option<i64>) -> Result<Loaded> {
        self.data
            .transact(true, || engine::undo(&mut self.store(0), load_id))
    }

    /// Integrity violations and stale hashes; none when the table is sound.
    pub fn check(&self) -> Result<Vec<Found<Violation>>> {
        let mut all = Vec::new();
        self.on_target(false, 0, |store| {
            engine::check(store, None, |cx, key, found| {
                all.push(Found::new(cx.binding, key, found));
                Ok(())
            })
        })?;
        Ok(all)
    }

    /// Mends what can be mended, as a load that can be undone, and lists the rest as undecided.
    pub fn repair(&mut self, dry_run: bool, now: Time) -> Result<Vec<Found<Fix>>> {
        let mut all = Vec::new();
        self.on_target(!dry_run, now, |store| {
            engine::repair(store, None, dry_run, |cx, key, found| {
                all.push(Found::new(cx.binding, key, found));
                Ok(())
            })
        })?;
        Ok(all)
    }

    /// Removes a key, given as `{"column": value}`, for good. Returns how many versions it had.
    pub fn erase(&mut self, key: &serde_json::Value, suppress: Option<bool>) -> Result<u64> {
        self.on_target(true, 0, |store| engine::erase(store, key, suppress))
    }

    /// Each key that differs between two times; or without the second, between one and the open versions.
    pub fn diff(&self, from: &AsOf, to: Option<&AsOf>) -> Result<Vec<DiffRow>> {
        let mut rows = Vec::new();
        self.on_target(false, 0, |store| {
            engine::diff(store, (from, to), |cx, it| {
                rows.push(DiffRow {
                    key: key_members(cx.binding, &it.key),
                    action: it.action,
                    changes: named(cx.binding, it.changes),
                });
                Ok(())
            })
        })?;
        Ok(rows)
    }

    /// The plan of a load that can still be undone; by default, of the newest that changed something.
    pub fn changes(&self, load_id: Option<i64>) -> Result<Vec<PlanRow>> {
        let mut rows = Vec::new();
        self.on_target(false, 0, |store| {
            engine::changes(store, load_id, |cx, step| {
                rows.push(PlanRow::new(cx.binding, step));
                Ok(())
            })
        })?;
        Ok(rows)
    }

    pub fn correct(&mut self, request: &Correcting, now: Time) -> Result<Vec<PlanRow>> {
        let mut rows = Vec::new();
        self.on_target(!request.dry_run, now, |store| {
            engine::correct(store, request, |cx, step| {
                rows.push(PlanRow::new(cx.binding, step));
                Ok(())
            })
        })?;
        Ok(rows)
    }

    pub fn prune(
        &mut self,
        before: &AsOf,
        (versions, dry_run): (bool, bool),
        now: Time,
    ) -> Result<Pruned> {
        self.on_target(!dry_run, now, |store| {
            Ok(engine::prune(store, before, (versions, dry_run))?.0)
        })
    }

    /// Before the first load there is no table, and nothing to do.
    fn on_target<T: Default>(
        &self,
        commits: bool,
        now: Time,
        call: impl FnOnce(&mut MemoryStore<'_>) -> Result<T>,
    ) -> Result<T> {
        match self.target() {
            Some(_) => self.data.transact(commits, || call(&mut self.store(now))),
            None => Ok(T::default()),
        }
    }

    /// The columns of [`Dimension::table`], with their roles. Empty before the first load.
    pub fn columns(&self) -> Vec<(Field, Role)> {
        self.target().map(|it| it.roles()).unwrap_or_default()
    }

    /// Every row, in order of key and start. Under `layout.table_suffix`, as the view shows them.
    pub fn table(&self) -> Table {
        self.target().map(|it| it.table()).unwrap_or_default()
    }

    /// Each key's versions as intervals, in the order of [`Dimension::table`].
    pub fn timelines(&self) -> Result<Vec<KeyTimeline>> {
        self.read(|target, binding| target.timelines(binding))
    }

    /// The positions in [`Dimension::table`] of the versions that hold at a time; or with none, of the open ones.
    pub fn as_of(&self, time: Option<&AsOf>) -> Result<Vec<usize>> {
        self.read(|target, binding| {
            require_versions(binding)?;
            target.held(
                binding,
                time.map(|it| it.resolve(binding, "time")).transpose()?,
            )
        })
    }

    fn read<T>(
        &self,
        read: impl FnOnce(&Shaped, &Rc<Binding>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let Some(target) = self.target() else {
            return Ok(Vec::new());
        };
        let shape = self.ledger().head().remembered.state.shape.clone();
        let binding =
            Binding::of_target(Spec::parse(&self.spec())?, &target.fields(), shape.as_ref())?;
        read(&target, &Rc::new(binding))
    }
}
