//! A dimension in memory.

use std::collections::BTreeSet;

use scd2_core::data::time::{Time, Zone, from_unix_micros};
use scd2_core::memory::{self, Call, Dimension, Loaded, PlanRow};
use scd2_core::rules::load::AsOf;
use scd2_core::store::{Ledger as _, Limits};
use scd2_core::{Error, Field, SqlType, Value};
use serde_json::{Value as Json, json};

use super::{Counts, Done, Host, Ledger, Load, Outcome, Refusal, Table, empty_plan};

/// A spec or table that was refused is refused again by every call, as in Postgres.
pub struct Memory(Result<Dimension, Error>, &'static str);

impl Memory {
    pub fn new(spec: &str, existing: Option<&Table>) -> Memory {
        let dimension = match existing {
            Some(table) => stored("", table).and_then(|table| Dimension::with_table(spec, table)),
            None => Dimension::new(spec),
        };
        Memory(dimension, "core")
    }

    /// The same, with one key to a batch and every shortcut taken.
    pub fn cramped(self) -> Memory {
        Memory(self.0.map(|it| it.within(Limits::LEAST)), "cramped core")
    }

    fn dimension(&mut self) -> Result<&mut Dimension, Error> {
        self.0.as_mut().map_err(|error| error.clone())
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
        self.1
    }

    fn plan(&mut self, load: &Load) -> Outcome<Table> {
        let row = |row: PlanRow| {
            let key = row.key.iter();
            let key = key.map(|(field, value)| (&field.name, to_json(field, value)));
            let changes = row.changes.iter().map(|(field, old, new)| {
                let pair = json!([to_json(field, old), to_json(field, new)]);
                (&field.name, pair)
            });
            vec![
                Some(Json::from_iter(key).to_string()),
                Some(row.action.name().to_owned()),
                row.valid_from.text(&Zone::UTC),
                Some(Json::from_iter(changes).to_string()),
            ]
        };
        let plan = self.dimension()?.plan(&sources(load)?, &call(load))?;
        Ok(Table {
            rows: plan.into_iter().map(row).collect(),
            ..empty_plan()
        })
    }

    fn apply(&mut self, load: &Load) -> Outcome<Done> {
        let loaded = self.dimension()?.apply(&sources(load)?, &call(load))?;
        Ok(Done {
            counts: counts(&loaded),
            warnings: loaded.warnings,
            ..Done::default()
        })
    }

    fn undo(&mut self, load_id: Option<i64>) -> Outcome<Counts> {
        Ok(counts(&self.dimension()?.undo(load_id)?))
    }

    fn repair(&mut self, dry_run: bool) -> Outcome<Vec<String>> {
        let fixes = self.dimension()?.repair(dry_run, now())?;
        let remedies = fixes.iter().map(|fix| fix.found.remedy.name().to_owned());
        Ok(remedies.collect())
    }

    fn erase(&mut self, key: &Json) -> Outcome<i64> {
        Ok(self.dimension()?.erase(key)? as i64)
    }

    fn check(&mut self) -> Outcome<BTreeSet<String>> {
        let findings = self.dimension()?.check()?;
        let rules = findings.iter().map(|it| it.found.rule.name().to_owned());
        Ok(rules.collect())
    }

    fn ledger(&mut self) -> Ledger {
        let mut ledger = Ledger::default();
        let Some(dimension) = self.0.as_ref().ok().filter(|it| !it.loads().is_empty()) else {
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
        let table = self.0.as_ref().map(Dimension::table).unwrap_or_default();
        let row = |row: &Vec<Value>| row.iter().map(|value| value.text(&Zone::UTC)).collect();
        Table {
            rows: table.rows.iter().map(row).collect(),
            columns: table.fields,
        }
    }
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
