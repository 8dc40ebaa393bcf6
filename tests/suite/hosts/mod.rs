//! One interface to a dimension, in memory or in Postgres by either way, and a rig that drives both in step.

mod connection;
mod memory;
mod past;
mod postgres;
mod rig;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use scd2_core::engine::{Correcting, Mend};
use scd2_core::rules::load::AsOf;
use serde_json::Value as Json;

pub use rig::Rig;
pub use table::{Cell, Table};

/// The source's name, where the spec does not list its sources.
pub const SOURCE: &str = "source";

#[derive(Clone, Debug, Default)]
pub struct Load {
    pub sources: Vec<(String, Table)>,
    pub spec: Option<String>,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub overrides: Option<String>,
}

impl Load {
    pub fn of(rows: Table) -> Load {
        Load {
            sources: vec![(SOURCE.to_owned(), rows)],
            ..Load::default()
        }
    }

    pub fn dated(self, as_of: impl ToString) -> Load {
        Load {
            as_of: Some(as_of.to_string()),
            ..self
        }
    }
}

#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub key: Json,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub values: Json,
    /// In place of values: false retracts the key, and true reinstates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exists: Option<bool>,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Correction {
    fn request(&self, dry_run: bool) -> Correcting {
        Correcting {
            key: self.key.clone(),
            mend: match self.exists {
                None => Mend::Correct(self.values.clone()),
                Some(false) => Mend::Retract,
                Some(true) => Mend::Reinstate,
            },
            valid_from: self.from.clone().map(AsOf::Text),
            valid_to: self.to.clone().map(AsOf::Text),
            run_id: None,
            dry_run,
        }
    }
}

#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pruning {
    pub before: String,
    #[serde(default)]
    pub versions: bool,
}

/// The count row, less its duration.
pub type Counts = BTreeMap<String, i64>;

/// The counts that stand for an edit.
pub const EDITS: [&str; 5] = ["added", "versioned", "updated", "closed", "removed"];

/// What a step that succeeded reported.
#[derive(Clone, Debug, Default)]
pub struct Done {
    pub counts: Counts,
    pub warnings: Vec<String>,
    pub plan: Table,
    /// In the columns of [`empty_rejects`].
    pub rejects: Table,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("refused with {sqlstate}: {}", texts.join("\n"))]
pub struct Refusal {
    /// Postgres shows only the SQLSTATE.
    pub code: Option<&'static str>,
    pub sqlstate: String,
    /// The message, detail and hint, from each host that was asked.
    pub texts: Vec<String>,
}

pub type Outcome<T> = Result<T, Refusal>;

/// What a dimension keeps besides its rows, less clocks and the names of relations.
#[derive(Debug, Default, PartialEq)]
struct Ledger {
    /// What the last load left for the next.
    state: Json,
    /// Each load's id, kind, `as_of`, run id, counts and instants, and whether it is undone.
    loads: Vec<Json>,
    slots: BTreeMap<i64, Json>,
}

impl Ledger {
    /// A salt is random, only Postgres has facts to link, and only memory's source is no relation.
    fn forget_particulars(&mut self) {
        let earlier = self.slots.values_mut().map(|slot| &mut slot["before"]);
        for state in earlier
            .chain([&mut self.state])
            .flat_map(Json::as_object_mut)
        {
            state.retain(|name, _| !["salt", "links", "unmended"].contains(&name.as_str()));
        }
    }

    fn add_slot(&mut self, load_id: i64, mut slot: Json) {
        // Memory knows its spec before the first load, and its source has no name.
        slot["before"] = slot["before"]["state"].take();
        // Each host fills its batches in its own way.
        slot["batches"].take();
        self.slots.insert(load_id, slot);
    }
}

trait Host {
    fn name(&self) -> &'static str;

    /// Puts the load's rows where the next preview and load will read them.
    fn stage(&mut self, _: &Load) {}

    /// The preview, in the columns of [`empty_plan`].
    fn plan(&mut self, load: &Load) -> Outcome<Table>;

    fn apply(&mut self, load: &Load) -> Outcome<Done>;

    fn register(&mut self, load: &Load) -> Outcome<()>;

    /// The spec that it remembers.
    fn spec(&mut self) -> String;

    fn undo(&mut self, load_id: Option<i64>) -> Outcome<Counts>;

    /// The action of each fix.
    fn repair(&mut self, dry_run: bool) -> Outcome<Vec<String>>;

    /// How many rows were removed.
    fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Outcome<i64>;

    /// In the columns of a plan, as are the next two.
    fn changes(&mut self, load_id: i64) -> Outcome<Table>;

    /// It has no `valid_from`.
    fn diff(&mut self, from: &str, to: Option<&str>) -> Outcome<Table>;

    fn correct(&mut self, correction: &Correction, dry_run: bool) -> Outcome<Table>;

    fn prune(&mut self, pruning: &Pruning, dry_run: bool) -> Outcome<Counts>;

    /// The versions that hold at a time, or the open ones. Postgres needs `readers`.
    fn held(&mut self, time: Option<&str>) -> Outcome<Table>;

    /// In the columns of [`empty_history`].
    fn history(&mut self, key: &Json) -> Outcome<Table>;

    /// The newest load's, in the columns of [`empty_rejects`].
    fn rejects(&mut self) -> Outcome<Table>;

    /// A time between its last call and its next.
    fn clock(&mut self) -> String;

    /// The target as it stood then.
    fn known_at(&mut self, clock: &str) -> Outcome<Table>;

    /// The host as one that can hold facts.
    fn warehouse(&mut self) -> Option<&mut dyn Warehouse> {
        None
    }

    /// The rules that are broken.
    fn check(&mut self) -> Outcome<BTreeSet<String>>;

    /// The whole target, which has no columns until it exists.
    fn table(&mut self) -> Table;

    fn ledger(&mut self) -> Ledger;
}

pub trait Warehouse {
    fn session(&mut self) -> &mut crate::support::Session;

    /// Links the table `fact`.
    fn link(&mut self, spec: &str) -> Outcome<Counts>;
}

fn empty_plan() -> Table {
    Table::new([
        ("key", "jsonb"),
        ("action", "text"),
        ("valid_from", "text"),
        ("changes", "jsonb"),
    ])
}

fn empty_history() -> Table {
    let mut table = empty_plan().without(&["key"]);
    let call = Table::new([("load_id", "bigint"), ("kind", "text")]);
    table.columns.splice(0..0, call.columns);
    table
}

fn empty_rejects() -> Table {
    Table::new([("key", "jsonb"), ("code", "text"), ("row", "jsonb")])
}
