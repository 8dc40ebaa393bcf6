//! The engine's operations, with Rust values for arguments and results.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::data::{Data, Ending};
use super::ledger::MemoryLedger;
use super::saved;
use super::shaped::Shaped;
use super::source::Table;
use super::store::{LIMITS, MemoryStore, Moment};
use crate::binding::Binding;
use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::engine::{self, Correcting, Loaded, Pruning};
use crate::results::{FixRow, PlanRow, Present};
use crate::rules::prune::Pruned;
use crate::store::{Ledger, Limits, LoadListing, Part};
use crate::{Field, Result, Spec, Value};

/// What came of a call, and each thing that it did.
pub struct Explained<T, V> {
    pub outcome: T,
    pub steps: Vec<PlanRow<V>>,
}

/// A call that fails leaves it as it was.
pub struct Dimension {
    /// Its spec is always set.
    pub(super) data: Rc<Data>,
    limits: Limits,
    pub(super) note: Option<String>,
}

impl Dimension {
    pub(super) fn of(data: Rc<Data>) -> Self {
        Self {
            data,
            limits: LIMITS,
            note: None,
        }
    }

    /// Fails if the spec has a mistake.
    pub fn new(spec: &str) -> Result<Self> {
        Spec::parse(spec)?;
        let data = Rc::new(Data::default());
        data.contents.borrow_mut().head.remembered.spec = Some(spec.to_owned());
        Ok(Self::of(data))
    }

    /// Takes over an existing table. Fails if it lacks the spec's key or interval columns.
    pub fn with_table(spec: &str, table: Table) -> Result<Self> {
        let (dimension, spec) = (Self::new(spec)?, Spec::parse(spec)?);
        // What a view adds is not stored.
        let is_stored = |&position: &usize| {
            let name = table.fields[position].name.as_str();
            spec.view_interval()
                .is_none_or(|view| name != view.start && Some(name) != view.end)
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
        contents.parts[Part::Target as usize] = Some(target);
        contents.last_id = last_id;
        drop(contents);
        Ok(dimension)
    }

    /// Bytes that hold all of it, undo included, and whatever the host needs beside it.
    pub fn save(&self, host: &impl Serialize) -> Result<Vec<u8>> {
        saved::write(&self.data, host)
    }

    /// The reverse of [`Dimension::save`].
    ///
    /// Fails if the bytes are damaged, or of a newer format.
    ///
    /// ```
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// let (restored, ()) = Dimension::restore(&dimension.save(&())?)?;
    /// assert_eq!(restored.table(), dimension.table());
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn restore<H: DeserializeOwned>(bytes: &[u8]) -> Result<(Self, H)> {
        let (data, host) = saved::read(bytes)?;
        Ok((Self::of(data), host))
    }

    /// A copy that goes its own way. It shares the values, and so costs far less than saving and restoring.
    pub fn fork(&self) -> Self {
        let mut contents = self.data.contents.borrow().clone();
        contents.parts().for_each(|it| *it = it.fork());
        let (contents, loads) = (contents.into(), self.data.loads.clone());
        Self {
            data: Rc::new(Data { contents, loads }),
            limits: self.limits,
            note: self.note.clone(),
        }
    }

    /// In the table and its companions together.
    pub fn cell_count(&self) -> usize {
        let contents = self.data.contents.borrow();
        let parts = contents.parts.iter().flatten();
        parts
            .map(|it| it.rows.borrow().len() * it.columns().len())
            .sum()
    }

    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Says why the calls that follow are made. It is kept with each load and undo.
    pub fn set_note(&mut self, note: Option<String>) {
        self.note = note.filter(|it| !it.is_empty());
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
        MemoryLedger::new(&self.data, None)
    }

    /// Every load so far, undone or not.
    pub fn loads(&self) -> Vec<LoadListing> {
        let (loads, contents) = (self.data.loads.borrow(), self.data.contents.borrow());
        let rows = loads.iter().map(|it| LoadListing {
            record: it.record.clone(),
            loaded_by: None,
            note: it.note.clone(),
            undoable: contents.slots.contains_key(&it.record.load_id),
            undone_at: (contents.undone.get(&it.record.load_id)).map(|it| it.finished_at),
        });
        rows.collect()
    }

    /// Whether this load happened, and has not been undone.
    pub fn stands(&self, load_id: i64) -> bool {
        self.data.load(load_id).is_some()
            && !self.data.contents.borrow().undone.contains_key(&load_id)
    }

    pub(super) fn target(&self) -> Option<Shaped> {
        self.data.contents.borrow().target().cloned()
    }

    pub(super) fn store(&self, now: Time) -> MemoryStore<'_> {
        let limits = self.limits;
        MemoryStore {
            moment: Moment { now, limits },
            note: self.note.clone(),
            ..MemoryStore::new(&self.data)
        }
    }

    /// Takes back the newest load that changed something; or with `load_id`, every load from that one on.
    ///
    /// Fails if one of them is older than `undo_loads`. `now` is the clock.
    ///
    /// ```
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// dimension.apply(&day("Bergen"), &LoadArguments::as_of("2024-02-01"))?;
    /// assert_eq!(dimension.undo(None, 0)?.load_id, 2);
    /// assert_eq!(dimension.table().rows.len(), 1);
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn undo(&mut self, load_id: Option<i64>, now: Time) -> Result<Loaded> {
        self.data.transact(Ending::Commit, || {
            engine::undo(&mut self.store(now), load_id)
        })
    }

    /// Mends what can be mended, as a load that can be undone, and lists the rest as undecided.
    pub fn repair<P: Present<Value>>(
        &mut self,
        dry_run: bool,
        now: Time,
        present: &P,
    ) -> Result<Vec<FixRow<P::Value>>> {
        let mut rows = Vec::new();
        self.on_target(Ending::unless_dry(dry_run), now, |store| {
            store.repair(dry_run, &mut |cx, key, fix| {
                FixRow::new(present, cx, key, fix).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }

    /// Removes a key, given as `{"column": value}`, for good. Returns how many versions it had.
    pub fn erase(
        &mut self,
        key: &serde_json::Value,
        suppress: Option<bool>,
        now: Time,
    ) -> Result<u64> {
        self.on_target(Ending::Commit, now, |store| {
            engine::erase(store, key, suppress)
        })
    }

    /// Corrects, retracts or reinstates one key over a span of time, as a load that can be undone. Its outcome is
    /// its warnings.
    ///
    /// ```
    /// use scd2_core::engine::{Correcting, Mend};
    /// use scd2_core::results::AsJson;
    /// use serde_json::json;
    ///
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// let (key, mend) = (json!({"id": 1}), Mend::Correct(json!({"city": "Olso"})));
    /// let typo = Correcting { key, mend, valid_from: None, valid_to: None, run_id: None, dry_run: false };
    /// assert_eq!(dimension.correct(&typo, 0, &AsJson)?.steps[0].action, "updated");
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn correct<P: Present<Value>>(
        &mut self,
        request: &Correcting,
        now: Time,
        present: &P,
    ) -> Result<Explained<Vec<String>, P::Value>> {
        let mut steps = Vec::new();
        let outcome = self.on_target(Ending::unless_dry(request.dry_run), now, |store| {
            store.correct(request, &mut |cx, step| {
                PlanRow::new(present, cx, &step).map(|row| steps.push(row))
            })
        })?;
        Ok(Explained { outcome, steps })
    }

    /// Removes a feed's old logged rows, and old versions if asked, for good.
    pub fn prune(&mut self, request: &Pruning, now: Time) -> Result<Pruned> {
        self.on_target(Ending::unless_dry(request.dry_run), now, |store| {
            Ok(engine::prune(store, request)?.0)
        })
    }

    /// Before the first load there is no table, and nothing to do.
    pub(super) fn on_target<T: Default>(
        &self,
        ending: Ending,
        now: Time,
        call: impl FnOnce(&mut MemoryStore<'_>) -> Result<T>,
    ) -> Result<T> {
        match self.target() {
            Some(_) => self.data.transact(ending, || call(&mut self.store(now))),
            None => Ok(T::default()),
        }
    }
}
