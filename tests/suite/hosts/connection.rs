//! The rig's calls over a connection, answered as the SQL functions would answer them.

use std::sync::Arc;

use scd2_core::Error;
use scd2_core::data::caller::Caller;
use scd2_core::engine::{KnownAt, Showing};
use scd2_pg_client::{Client, Load as Arguments, Record, Show, Source};
use serde_json::Value as Json;

use super::{Cell, Correction, Counts, Done, Load, Outcome, Pruning, Refusal, SOURCE};
use crate::support::{Warnings, client};

pub struct Connection(Client, Arc<Warnings>);

fn refusal(error: Error) -> Refusal {
    Refusal {
        code: None,
        sqlstate: error.sqlstate.to_string(),
        texts: vec![error.for_caller(Caller::Sql).to_string()],
    }
}

fn arguments(load: &Load, spec: Cell) -> Arguments {
    let has_source = load.sources.iter().any(|(name, _)| name == SOURCE);
    Arguments {
        source: if has_source {
            Source::Relation(SOURCE.to_owned())
        } else {
            Source::Remembered
        },
        spec: load.spec.clone().or(spec),
        as_of: load.as_of.clone(),
        run_id: load.run_id,
        overrides: load.overrides.clone(),
        ..Default::default()
    }
}

fn counts(record: Record) -> Counts {
    let members = record.as_object().unwrap().iter();
    members
        .filter_map(|(name, value)| Some((name.clone(), value.as_i64()?)))
        .collect()
}

fn rows(call: impl FnOnce(Show<'_>) -> Result<(), Error>) -> Outcome<Vec<Record>> {
    let mut rows = Vec::new();
    let mut show = |row| {
        rows.push(row);
        Ok(())
    };
    call(&mut show).map_err(refusal)?;
    Ok(rows)
}

fn column<T: FromIterator<String>>(rows: Vec<Record>, name: &str) -> T {
    rows.iter()
        .map(|row| row[name].as_str().unwrap().to_owned())
        .collect()
}

impl Connection {
    pub fn new(url: &str) -> Self {
        let (client, warnings) = client(url, "-c search_path=rig,public -c TimeZone=UTC");
        Self(client, warnings)
    }

    pub fn plan(&mut self, load: &Load, spec: Cell) -> Outcome<Json> {
        rows(|show| self.0.plan("target", arguments(load, spec), show)).map(Json::from)
    }

    pub fn apply(&mut self, load: &Load, spec: Cell) -> Outcome<Done> {
        self.1.take();
        let record = self
            .0
            .apply("target", arguments(load, spec))
            .map_err(refusal)?;
        Ok(Done {
            counts: counts(record),
            warnings: self.1.take(),
            ..Done::default()
        })
    }

    pub fn register(&mut self, load: &Load, spec: Cell) -> Outcome<()> {
        (self.0.register("target", arguments(load, spec))).map_err(refusal)
    }

    pub fn undo(&mut self, load_id: Option<i64>) -> Outcome<Counts> {
        self.0.undo("target", load_id).map(counts).map_err(refusal)
    }

    pub fn repair(&mut self, spec: Cell, dry_run: bool) -> Outcome<Vec<String>> {
        Ok(column(
            rows(|show| self.0.repair("target", spec.as_deref(), dry_run, show))?,
            "action",
        ))
    }

    pub fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Outcome<i64> {
        Ok(self.0.erase("target", key, suppress).map_err(refusal)? as i64)
    }

    pub fn changes(&mut self, load_id: i64) -> Outcome<Json> {
        rows(|show| self.0.changes("target", Some(load_id), show)).map(Json::from)
    }

    pub fn history(&mut self, key: &Json) -> Outcome<Json> {
        rows(|show| self.0.history("target", key, show)).map(Json::from)
    }

    pub fn rejects(&mut self) -> Outcome<Json> {
        self.0
            .rejects("target", None)
            .map(Json::from)
            .map_err(refusal)
    }

    pub fn known_at(&mut self, clock: &str) -> Outcome<Json> {
        let request = Showing {
            known_at: Some(KnownAt::Clock(clock.to_owned())),
            ..Showing::default()
        };
        rows(|show| self.0.show("target", &request, show).map(drop)).map(Json::from)
    }

    pub fn diff(&mut self, from: &str, to: Option<&str>) -> Outcome<Json> {
        rows(|show| self.0.diff("target", from, to, show)).map(Json::from)
    }

    pub fn correct(&mut self, correction: &Correction, dry_run: bool) -> Outcome<Json> {
        let rows = self.0.correct("target", &correction.request(dry_run));
        rows.map(Json::from).map_err(refusal)
    }

    pub fn prune(&mut self, pruning: &Pruning, dry_run: bool) -> Outcome<Counts> {
        let pruned = (self.0).prune("target", &pruning.before, pruning.versions, dry_run);
        pruned.map(counts).map_err(refusal)
    }

    pub fn link(&mut self, spec: &str) -> Outcome<Counts> {
        let linked = self.0.link("fact", "target", spec, false);
        linked.map(counts).map_err(refusal)
    }

    pub fn check<T: FromIterator<String>>(&mut self, spec: Cell) -> Outcome<T> {
        Ok(column(
            rows(|show| self.0.check("target", spec.as_deref(), show))?,
            "rule",
        ))
    }

    pub fn spec(&mut self) -> String {
        let dimensions = self.0.dimensions().unwrap();
        let specs = dimensions.iter().filter_map(|it| it["spec"].as_str());
        specs.collect()
    }

    pub fn remembers(&mut self) -> bool {
        !self.0.dimensions().unwrap().is_empty()
    }
}
