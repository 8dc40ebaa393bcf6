//! A dimension in memory.

use std::collections::BTreeSet;

use scd2_core::data::time::{Time, Zone, from_unix_micros};
use scd2_core::memory::{self, Call, DiffRow, Dimension, Loaded, PlanRow};
use scd2_core::rules::load::AsOf;
use scd2_core::store::{Ledger as _, Limits};
use scd2_core::{Error, Field, SqlType, Value};
use serde_json::{Value as Json, json};

use super::{
    Cell, Correction, Counts, Done, Host, Ledger, Load, Outcome, Pruning, Refusal, Table,
    empty_plan,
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
            texts: vec![error.to_string()],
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
        Ok(plan(self.dimension()?.plan(&sources(load)?, &call(load))?))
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
        Ok(counts(&self.dimension()?.undo(load_id)?))
    }

    fn repair(&mut self, dry_run: bool) -> Outcome<Vec<String>> {
        let fixes = self.dimension()?.repair(dry_run, now())?;
        let remedies = fixes.iter().map(|fix| fix.found.remedy.name().to_owned());
        Ok(remedies.collect())
    }

    fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Outcome<i64> {
        Ok(self.dimension()?.erase(key, suppress)? as i64)
    }

    fn changes(&mut self, load_id: i64) -> Outcome<Table> {
        Ok(plan(self.dimension()?.changes(Some(load_id))?))
    }

    fn diff(&mut self, from: &str, to: Option<&str>) -> Outcome<Table> {
        let rows = self.dimension()?.diff(&time(from), to.map(time).as_ref())?;
        let row = |it: DiffRow| plan_row(&it.key, it.action, None, &it.changes);
        Ok(Table {
            rows: rows.into_iter().map(row).collect(),
            ..empty_plan()
        })
    }

    fn correct(&mut self, correction: &Correction, dry_run: bool) -> Outcome<Table> {
        let request = correction.request(dry_run);
        Ok(plan(self.dimension()?.correct(&request, now())?))
    }

    fn prune(&mut self, pruning: &Pruning, dry_run: bool) -> Outcome<Counts> {
        let (before, how) = (time(&pruning.before), (pruning.versions, dry_run));
        let pruned = self.dimension()?.prune(&before, how, now())?;
        let counts = [("events", pruned.events), ("versions", pruned.versions)];
        Ok(counts.map(|(name, it)| (name.to_owned(), it as i64)).into())
    }

    fn held(&mut self, at: Option<&str>) -> Outcome<Table> {
        let positions = self.dimension()?.as_of(at.map(time).as_ref())?;
        let mut table = self.table();
        table.rows = positions.iter().map(|&it| table.rows[it].clone()).collect();
        Ok(table)
    }

    fn check(&mut self) -> Outcome<BTreeSet<String>> {
        let findings = self.dimension()?.check()?;
        let rules = findings.iter().map(|it| it.found.rule.name().to_owned());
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
        for load in dimension.loads() {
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
            for chunk in kept.chunks(id).unwrap().into_iter().rev() {
                ledger.add_chunk(id, &kept.read_chunk(chunk).unwrap());
            }
        }
        ledger
    }

    fn table(&mut self) -> Table {
        let table = self
            .dimension
            .as_ref()
            .map(Dimension::table)
            .unwrap_or_default();
        let row = |row: &Vec<Value>| row.iter().map(|value| value.text(&Zone::UTC)).collect();
        Table {
            rows: table.rows.iter().map(row).collect(),
            columns: table.fields,
        }
    }
}

fn time(text: &str) -> AsOf {
    AsOf::Text(text.to_owned())
}

fn plan(rows: Vec<PlanRow>) -> Table {
    let row = |it: PlanRow| {
        let start = it.valid_from.text(&Zone::UTC);
        plan_row(&it.key, it.action.name(), start, &it.changes)
    };
    Table {
        rows: rows.into_iter().map(row).collect(),
        ..empty_plan()
    }
}

fn plan_row(
    key: &[(Field, Value)],
    action: &str,
    start: Cell,
    changes: &[(Field, Value, Value)],
) -> Vec<Cell> {
    let key = key
        .iter()
        .map(|(field, value)| (&field.name, to_json(field, value)));
    let changes = changes.iter().map(|(field, old, new)| {
        let pair = json!([to_json(field, old), to_json(field, new)]);
        (&field.name, pair)
    });
    vec![
        Some(Json::from_iter(key).to_string()),
        Some(action.to_owned()),
        start,
        Some(Json::from_iter(changes).to_string()),
    ]
}

fn stored(name: &str, table: &Table) -> Result<memory::Table, Error> {
    Ok(memory::Table {
        name: name.to_owned(),
        fields: table.columns.clone(),
        rows: table.values()?,
    })
}

fn sources(load: &Load) -> Result<Vec<memory::Table>, Error> {
    let sources = load.sources.iter();
    sources.map(|(name, table)| stored(name, table)).collect()
}

fn now() -> Time {
    from_unix_micros(std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as i64)
}

fn call(load: &Load) -> Call {
    Call {
        as_of: load.as_of.clone().map(AsOf::Text),
        run_id: load.run_id,
        spec: load.spec.clone(),
        overrides: load.overrides.clone(),
        retyped: Vec::new(),
        now: now(),
    }
}

fn counts(loaded: &Loaded) -> Counts {
    let mut counts: Counts = serde_json::from_value(json!(loaded.counts)).unwrap();
    counts.insert("load_id".to_owned(), loaded.load_id);
    counts
}

/// The value as Postgres's `to_jsonb` gives it.
fn to_json(field: &Field, value: &Value) -> Json {
    let Some(text) = value.text(&Zone::UTC) else {
        return Json::Null;
    };
    let is_literal = matches!(field.ty, SqlType::Boolean | SqlType::Json | SqlType::Jsonb);
    match value.time() {
        Some((axis, time)) if field.ty.is_calendar() => axis.iso_text(time, "+00:00").into(),
        _ if is_literal || field.ty.is_number() => text.parse().unwrap_or(text.into()),
        _ => text.into(),
    }
}
