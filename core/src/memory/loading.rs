//! The calls that take a source: loading, planning and registering.

use super::answers::Show;
use super::data::Ending;
use super::dimension::{Dimension, Explained};
use super::ledger::MemoryLedger;
use super::shaped::Shaped;
use super::source::{Table, choose};
use super::store::MemoryStore;
use crate::binding::{Destination, Outside};
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::engine::{self, Loaded, Request};
use crate::results::{PlanRow, Present};
use crate::rules::load::{AsOf, Counts, Step};
use crate::store::{Ledger, LoadKind, LoadRecord, Loads};
use crate::{Field, Result, Spec, Value};

/// The arguments of a load, other than its source.
#[derive(Clone, Debug, Default)]
pub struct LoadArguments {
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

impl LoadArguments {
    pub fn as_of(text: &str) -> Self {
        Self {
            as_of: Some(AsOf::Text(text.to_owned())),
            ..Self::default()
        }
    }
}

impl Dimension {
    /// The spec that a load would go by.
    pub fn spec_for(&self, arguments: &LoadArguments) -> Result<Spec> {
        let spec = arguments.spec.clone().unwrap_or_else(|| self.spec());
        Spec::parse_with(&spec, arguments.overrides.as_deref())
    }

    /// The names and types that a file's columns would take.
    pub fn fields_for(&self, outside: &Outside, spec: &Spec) -> Result<Vec<Field>> {
        let (target, ledger) = (self.target(), self.ledger());
        let fields = target.as_ref().map(|it| it.fields()).unwrap_or_default();
        let is_empty = |name: &str| {
            let place = fields.iter().position(|it| it.name == name);
            let has_value = |(target, place): (&Shaped, usize)| {
                (target.rows.borrow().all()).any(|(_, row)| !row[place].is_null())
            };
            Ok(!target.as_ref().zip(place).is_some_and(has_value))
        };
        outside.fields(Destination {
            spec,
            target: &fields,
            last: ledger.head().remembered.state.shape.as_ref(),
            is_empty: &is_empty,
        })
    }

    /// The positions of the fields that a load would read of a lone source, whose rows it need not have yet.
    pub fn fed_fields(&self, source: &Table, arguments: &LoadArguments) -> Result<Vec<usize>> {
        self.data.transact(Ending::RollBack, || {
            match self.begin_load(std::slice::from_ref(source), arguments)? {
                Some((mut store, request)) => engine::fed_fields(&mut store, &request),
                None => Ok(Vec::new()),
            }
        })
    }

    /// Retypes the table as the call says. `None` for a first load with neither rows nor columns,
    /// which has nothing to make a table from.
    fn begin_load<'a>(
        &'a self,
        sources: &'a [Table],
        arguments: &LoadArguments,
    ) -> Result<Option<(MemoryStore<'a>, Request)>> {
        let sources = choose(&self.spec_for(arguments)?, sources)?;
        let mut old_types = match self.target() {
            None if sources
                .iter()
                .all(|it| it.table.fields.is_empty() && it.table.rows.is_empty()) =>
            {
                return Ok(None);
            }
            target => target.map(|it| it.fields()).unwrap_or_default(),
        };
        old_types.retain(|old| arguments.retyped.iter().any(|new| new.name == old.name));
        if !old_types.is_empty() {
            let mut contents = self.data.contents.borrow_mut();
            contents.retype(&arguments.retyped)?;
            contents
                .retyped
                .insert(self.data.loads.borrow().len() as i64 + 1, old_types);
        }
        let request = Request {
            source: (sources.len() == 1).then(|| sources[0].name.clone()),
            spec: arguments.spec.clone(),
            as_of: arguments.as_of.clone(),
            run_id: arguments.run_id,
            overrides: arguments.overrides.clone(),
            ..Request::default()
        };
        Ok(Some((
            MemoryStore {
                sources,
                ..self.store(arguments.now)
            },
            request,
        )))
    }

    /// Loads a source; or for `input: sightings`, the tables named in `sources`.
    pub fn apply(&mut self, sources: &[Table], arguments: &LoadArguments) -> Result<Loaded> {
        self.load(sources, arguments, None)
    }

    /// The same, with what [`Dimension::plan`] would have said.
    pub fn apply_explained<P: Present<Value>>(
        &mut self,
        sources: &[Table],
        arguments: &LoadArguments,
        present: &P,
    ) -> Result<Explained<Loaded, P::Value>> {
        let mut steps = Vec::new();
        let outcome = self.load(
            sources,
            arguments,
            Some(&mut |cx, step| PlanRow::new(present, cx, &step).map(|row| steps.push(row))),
        )?;
        Ok(Explained { outcome, steps })
    }

    fn load(
        &mut self,
        sources: &[Table],
        arguments: &LoadArguments,
        show: Option<Show<'_, Step<Value>>>,
    ) -> Result<Loaded> {
        self.data.transact(Ending::Commit, || {
            match self.begin_load(sources, arguments)? {
                Some((mut store, request)) => store.apply(&request, show),
                None => self.record_blank_load(arguments),
            }
        })
    }

    /// Remembers the call's spec, if it fits the source's columns, and loads nothing.
    pub fn register(&mut self, sources: &[Table], arguments: &LoadArguments) -> Result<()> {
        self.data.transact(Ending::Commit, || {
            match self.begin_load(sources, arguments)? {
                Some((mut store, request)) => engine::register(&mut store, &request),
                None => Ok(()),
            }
        })
    }

    fn record_blank_load(&self, arguments: &LoadArguments) -> Result<Loaded> {
        let ledger = MemoryLedger::new(&self.data, self.note.clone());
        let mut head = ledger.head().clone();
        head.remembered.spec = arguments.spec.clone().or(head.remembered.spec);
        ledger.save(&head)?;
        let record = LoadRecord {
            load_id: ledger.last_load_id()? + 1,
            kind: LoadKind::Apply,
            as_of: None,
            run_id: arguments.run_id,
            counts: Counts::default(),
            rejected: 0,
            digest: None,
            started_at: arguments.now,
            finished_at: arguments.now,
            instants: Vec::new(),
            source: None,
        };
        ledger.add_load(&record, None)?;
        Ok(Loaded {
            load_id: record.load_id,
            ..Loaded::default()
        })
    }

    /// What [`Dimension::apply`] would do. Fails where it would.
    ///
    /// ```
    /// use scd2_core::results::AsJson;
    /// use serde_json::json;
    ///
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// let plan = dimension.plan(&day("Bergen"), &LoadArguments::as_of("2024-02-01"), &AsJson)?;
    /// assert_eq!(plan[0].changes, json!({"city": ["Oslo", "Bergen"]}));
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn plan<P: Present<Value>>(
        &self,
        sources: &[Table],
        arguments: &LoadArguments,
        present: &P,
    ) -> Result<Vec<PlanRow<P::Value>>> {
        let mut rows = Vec::new();
        self.data.transact(Ending::RollBack, || {
            let Some((mut store, request)) = self.begin_load(sources, arguments)? else {
                return Ok(());
            };
            store.plan(&request, &mut |cx, step| {
                PlanRow::new(present, cx, &step).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }
}
