//! A dimension in memory.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicI64, Ordering};

use scd2_core::data::caller::Caller;
use scd2_core::data::time::{Axis, Time, Zone, from_unix_micros};
use scd2_core::engine::{self, KnownAt};
use scd2_core::memory::{self, Dimension, LoadArguments, Loaded};
use scd2_core::results::{AsJson, DiffRow, HistoryRow, PlanRow};
use scd2_core::rules::load::{AsOf, Reject};
use scd2_core::store::{Ledger as _, Limits, Slots};
use scd2_core::{Error, SqlType, Value};
use serde_json::{Value as Json, json};

use super::{
    Cell, Correction, Counts, Done, Host, Ledger, Load, Outcome, Pruning, Refusal, Table,
    empty_history, empty_plan, empty_rejects,
};

pub struct Memory {
    /// A spec or table that was refused is refused again by every call, as in Postgres.
    dimension: Result<Dimension, Error>,
    is_cramped: bool,
}

impl Memory {
    pub fn new(spec: &str, existing: Option<&Table>) -> Memory {
        let dimension = match existing {
            Some(table) => stored("", table).and_then(|table| Dimension::with_table(spec, table)),
            None => Dimension::new(spec),
        };
        Memory {
            dimension,
            is_cramped: false,
        }
    }

    /// The same, with one key to a batch and every shortcut taken.
    pub fn narrow(self) -> Memory {
        Memory {
            dimension: self.dimension.map(|it| it.within(Limits::LEAST)),
            ..self
        }
    }

    /// As [`Memory::narrow`], and saved and restored before each call.
    pub fn cramped(self) -> Memory {
        Memory {
            is_cramped: true,
            ..self
        }
    }

    fn dimension(&mut self) -> Result<&mut Dimension, Error> {
        let dimension = self.dimension.as_mut().map_err(|error| error.clone())?;
        if self.is_cramped {
            let (restored, ()) = Dimension::restore(&dimension.save(&()).unwrap()).unwrap();
            *dimension = restored.within(Limits::LEAST);
        }
        Ok(dimension)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal {
            code: Some(error.code.name()),
            sqlstate: error.code.sqlstate().to_owned(),
            texts: vec![error.for_caller(Caller::Sql).to_string()],
        }
    }
}

impl Host for Memory {
    fn name(&self) -> &'static str {
        if self.is_cramped {
            "cramped core"
        } else {
            "core"
        }
    }

    fn plan(&mut self, load: &Load) -> Outcome<Table> {
        Ok(plan(self.dimension()?.plan(
            &sources(load)?,
            &call(load),
            &AsJson,
        )?))
    }

    fn apply(&mut self, load: &Load) -> Outcome<Done> {
        let loaded = self.dimension()?.apply(&sources(load)?, &call(load))?;
        Ok(Done {
            counts: counts(&loaded),
            warnings: loaded.warnings,
            ..Done::default()
        })
    }

    fn register(&mut self, load: &Load) -> Outcome<()> {
        Ok(self.dimension()?.register(&sources(load)?, &call(load))?)
    }

    fn spec(&mut self) -> String {
        self.dimension
            .as_ref()
            .map(Dimension::spec)
            .unwrap_or_default()
    }

    fn undo(&mut self, load_id: Option<i64>) -> Outcome<Counts> {
        Ok(counts(&self.dimension()?.undo(load_id, now())?))
    }

    fn repair(&mut self, dry_run: bool) -> Outcome<Vec<String>> {
        let fixes = self.dimension()?.repair(dry_run, now(), &AsJson)?;
        let remedies = fixes.iter().map(|fix| fix.action.to_owned());
        Ok(remedies.collect())
    }

    fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Outcome<i64> {
        Ok(self.dimension()?.erase(key, suppress, now())? as i64)
    }

    fn changes(&mut self, load_id: i64) -> Outcome<Table> {
        Ok(plan(self.dimension()?.changes(Some(load_id), &AsJson)?))
    }

    fn diff(&mut self, from: &str, to: Option<&str>) -> Outcome<Table> {
        let rows = self
            .dimension()?
            .diff(&time(from), to.map(time).as_ref(), &AsJson)?;
        let row = |it: DiffRow<Json>| plan_row(&it.key, it.action, None, &it.changes);
        Ok(Table {
            rows: rows.into_iter().map(row).collect(),
            ..empty_plan()
        })
    }

    fn correct(&mut self, correction: &Correction, dry_run: bool) -> Outcome<Table> {
        let request = correction.request(dry_run);
        Ok(plan(
            self.dimension()?.correct(&request, now(), &AsJson)?.steps,
        ))
    }

    fn prune(&mut self, pruning: &Pruning, dry_run: bool) -> Outcome<Counts> {
        let request = engine::Pruning {
            before: time(&pruning.before),
            versions: pruning.versions,
            dry_run,
        };
        let pruned = self.dimension()?.prune(&request, now())?;
        let counts = [("events", pruned.events), ("versions", pruned.versions)];
        Ok(counts.map(|(name, it)| (name.to_owned(), it as i64)).into())
    }

    fn held(&mut self, at: Option<&str>) -> Outcome<Table> {
        let positions = self.dimension()?.as_of(at.map(time).as_ref())?;
        let mut table = self.table();
        table.rows = positions.iter().map(|&it| table.rows[it].clone()).collect();
        Ok(table)
    }

    fn history(&mut self, key: &Json) -> Outcome<Table> {
        let row = |it: HistoryRow<Json>| {
            let call = [it.load_id.to_string(), it.kind.to_owned()].map(Some);
            let edit = plan_row(&Json::Null, it.action, in_utc(it.valid_from), &it.changes);
            [&call, &edit[1..]].concat()
        };
        Ok(Table {
            rows: self
                .dimension()?
                .history(key, &AsJson)?
                .into_iter()
                .map(row)
                .collect(),
            ..empty_history()
        })
    }

    fn rejects(&mut self) -> Outcome<Table> {
        let row = |it: Reject| {
            vec![
                it.key.map(|it| it.to_string()),
                Some(it.code),
                Some(it.row.to_string()),
            ]
        };
        let rejects = self.dimension()?.rejects(None)?;
        Ok(Table {
            rows: rejects.rows.into_iter().map(row).collect(),
            ..empty_rejects()
        })
    }

    fn clock(&mut self) -> String {
        Axis::TIMESTAMPTZ.iso_text(now(), "Z")
    }

    fn known_at(&mut self, clock: &str) -> Outcome<Table> {
        // Saving it before each of these would only take time.
        let dimension = self.dimension.as_ref().map_err(Error::clone)?;
        Ok(as_text(
            dimension.table_at(KnownAt::Clock(clock.to_owned()))?,
        ))
    }

    fn check(&mut self) -> Outcome<BTreeSet<String>> {
        let findings = self.dimension()?.check(&AsJson)?;
        let rules = findings.iter().map(|it| it.rule.to_owned());
        Ok(rules.collect())
    }

    fn ledger(&mut self) -> Ledger {
        let mut ledger = Ledger::default();
        let Some(dimension) = self
            .dimension
            .as_ref()
            .ok()
            .filter(|it| !it.loads().is_empty())
        else {
            return ledger;
        };
        let kept = dimension.ledger();
        ledger.state = json!(kept.head().remembered.state);
        for load in dimension.loads().into_iter().map(|it| it.record) {
            let (id, counts) = (load.load_id, load.counts.in_order());
            ledger.loads.push(json!([
                id,
                load.kind.name(),
                load.as_of,
                load.run_id,
                counts,
                load.instants,
                !dimension.stands(id)
            ]));
            kept.slot(id)
                .unwrap()
                .into_iter()
                .for_each(|slot| ledger.add_slot(id, json!(slot)));
        }
        ledger
    }

    fn table(&mut self) -> Table {
        as_text(
            self.dimension
                .as_ref()
                .map(Dimension::table)
                .unwrap_or_default(),
        )
    }
}

fn as_text(table: memory::Table) -> Table {
    let row = |row: &Vec<Value>| row.iter().map(|value| value.text(&Zone::UTC)).collect();
    Table {
        rows: table.rows.iter().map(row).collect(),
        columns: table.fields,
    }
}

fn time(text: &str) -> AsOf {
    AsOf::Text(text.to_owned())
}

fn plan(rows: Vec<PlanRow<Json>>) -> Table {
    let row = |it: PlanRow<Json>| plan_row(&it.key, it.action, in_utc(it.valid_from), &it.changes);
    Table {
        rows: rows.into_iter().map(row).collect(),
        ..empty_plan()
    }
}

/// A zoned time comes in the spec's zone.
fn in_utc(time: String) -> Cell {
    let is_zoned = (time.split_once(':')).is_some_and(|(_, rest)| rest.contains(['+', '-']));
    if !is_zoned {
        return Some(time);
    }
    let instant = Value::parse(&time, &SqlType::Timestamptz(None), &Zone::UTC);
    instant.unwrap().text(&Zone::UTC)
}

fn plan_row(key: &Json, action: &str, start: Cell, changes: &Json) -> Vec<Cell> {
    vec![
        Some(key.to_string()),
        Some(action.to_owned()),
        start,
        Some(changes.to_string()),
    ]
}

fn stored(name: &str, table: &Table) -> Result<memory::Table, Error> {
    Ok(memory::Table {
        name: name.to_owned(),
        fields: table.columns.clone(),
        rows: table.values()?,
        ..memory::Table::default()
    })
}

fn sources(load: &Load) -> Result<Vec<memory::Table>, Error> {
    let sources = load.sources.iter();
    sources.map(|(name, table)| stored(name, table)).collect()
}

/// No two are equal.
fn now() -> Time {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let clock = from_unix_micros(std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as i64);
    LAST.fetch_max(clock, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed)
}

fn call(load: &Load) -> LoadArguments {
    LoadArguments {
        as_of: load.as_of.clone().map(AsOf::Text),
        run_id: load.run_id,
        spec: load.spec.clone(),
        overrides: load.overrides.clone(),
        now: now(),
        ..LoadArguments::default()
    }
}

fn counts(loaded: &Loaded) -> Counts {
    let mut counts: Counts = serde_json::from_value(json!(loaded.counts)).unwrap();
    counts.insert("load_id".to_owned(), loaded.load_id);
    counts.insert("rejected".to_owned(), loaded.rejected as i64);
    counts
}
