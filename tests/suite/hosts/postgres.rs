//! A dimension in Postgres, in a schema of its own.

use std::collections::BTreeSet;

use scd2_core::Spec;
use serde_json::Value as Json;

use super::connection::Connection;
use super::{
    Cell, Correction, Counts, Done, Host, Ledger, Load, Outcome, Pruning, Refusal, SOURCE, Table,
    Warehouse, empty_history, empty_plan, empty_rejects,
};
use crate::support::{Session, Way, identifier, literal};

const COUNTS: [&str; 9] = [
    "load_id",
    "source_rows",
    "added",
    "versioned",
    "updated",
    "closed",
    "removed",
    "unchanged",
    "late",
];

/// A zoned time comes in the spec's zone, and the other host gives it in UTC.
const VALID_FROM: &str =
    "CASE WHEN valid_from ~ ':.*[+-]' THEN valid_from::timestamptz::text ELSE valid_from END";

pub struct Postgres<'a> {
    session: &'a mut Session,
    spec: String,
    /// Once Postgres should know the spec, it is no longer passed.
    remembers: bool,
    connection: Option<Connection>,
    /// For what the extension has no function for.
    reader: Option<Connection>,
    turns: fastrand::Rng,
}

impl<'a> Postgres<'a> {
    /// Starts afresh: what an earlier dimension left in this session is dropped.
    pub fn new(session: &'a mut Session, spec: &str, existing: Option<&Table>) -> Self {
        session.run(
            "DROP SCHEMA IF EXISTS rig CASCADE;
             CREATE SCHEMA rig;
             SET search_path = rig, public;
             SET TimeZone = UTC",
        );
        // Half of all specs get parallel plans. Workers are slow to start, so the leader runs most of those alone.
        let seed = xxhash_rust::xxh3::xxh3_64(spec.as_bytes());
        session.run(&format!(
            "SET min_parallel_table_scan_size = {}; SET parallel_setup_cost = {0}; SET max_parallel_workers = {}",
            if seed.is_multiple_of(2) { 0 } else { 1000 },
            u8::from(seed.is_multiple_of(16)),
        ));
        let mut host = Postgres {
            connection: (session.way != Way::Extension).then(|| Connection::new(&session.address)),
            reader: None,
            turns: fastrand::Rng::with_seed(seed),
            session,
            spec: spec.to_owned(),
            remembers: false,
        };
        if let Some(table) = existing {
            // Under a suffix the versions are in a table beside the target, whose name is a view's.
            let suffix = Spec::parse(spec).unwrap_or_default().layout.table_suffix;
            host.create(&format!("target{}", suffix.unwrap_or_default()), table);
        }
        host
    }

    fn create(&mut self, name: &str, table: &Table) {
        let name = match name.split_once('.') {
            Some((schema, _)) => {
                self.session
                    .run(&format!("CREATE SCHEMA IF NOT EXISTS {schema}"));
                name.to_owned()
            }
            None => format!("rig.{name}"),
        };
        let columns = table.columns.iter();
        let columns = list(columns.map(|it| format!("{} {}", identifier(&it.name), it.ty)));
        let mut sql = format!("DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({columns});");
        if !table.rows.is_empty() {
            let row = |row: &Vec<Cell>| format!("({})", list(row.iter().map(value)));
            let rows = list(table.rows.iter().map(row));
            sql += &format!("INSERT INTO {name} VALUES {rows}");
        }
        self.session.run(&sql);
    }

    /// The connection, if the next call is its turn, with the spec to pass.
    fn turn(&mut self) -> Option<(&mut Connection, Cell)> {
        let (spec, is_its_turn) = (
            self.spec_unless_remembered(),
            self.session.way != Way::InTurns || self.turns.bool(),
        );
        Some((self.connection.as_mut().filter(|_| is_its_turn)?, spec))
    }

    fn spec_unless_remembered(&self) -> Cell {
        (!self.remembers).then(|| self.spec.clone())
    }

    /// The arguments that `scd2_plan` and `scd2_apply` share.
    fn arguments(&self, load: &Load) -> String {
        let has_source = load.sources.iter().any(|(name, _)| name == SOURCE);
        let spec = load.spec.clone().or(self.spec_unless_remembered());
        named([
            ("source", has_source.then(|| SOURCE.to_owned())),
            ("spec", spec),
            ("as_of", load.as_of.clone()),
            ("override", load.overrides.clone()),
        ])
    }

    fn query(&mut self, sql: &str) -> Outcome<Vec<Vec<Cell>>> {
        self.session.try_rows(sql).map_err(|report| Refusal {
            code: None,
            texts: vec![report.text()],
            sqlstate: report.sqlstate,
        })
    }

    /// An empty table with a relation's columns.
    fn columns_of(&mut self, relation: &str) -> Table {
        let columns = self.session.rows(&format!(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
             WHERE attrelid = to_regclass('{relation}') AND attnum > 0 AND NOT attisdropped
             ORDER BY attnum"
        ));
        Table::new(
            columns
                .iter()
                .map(|it| (it[0].as_deref().unwrap(), it[1].as_deref().unwrap())),
        )
    }

    fn number(&mut self, sql: &str) -> Outcome<i64> {
        Ok(self.query(sql)?[0][0].as_ref().unwrap().parse().unwrap())
    }

    fn counts(&mut self, names: &[&str], call: &str) -> Outcome<Counts> {
        let rows = self.query(&format!("SELECT {} FROM {call}", names.join(", ")))?;
        let count = |(name, cell): (&&str, &Cell)| {
            Some((name.to_string(), cell.as_ref()?.parse().unwrap()))
        };
        Ok(names.iter().zip(&rows[0]).filter_map(count).collect())
    }

    /// Rows like a plan's, from the connection if it is its turn, and otherwise from this call.
    fn steps(
        &mut self,
        (call, is_read_only): (String, bool),
        by_connection: impl FnOnce(&mut Connection, Cell) -> Outcome<Json>,
    ) -> Outcome<Table> {
        let steps = match self.turn() {
            Some((connection, spec)) => format!(
                "json_to_recordset({}) AS plan (key jsonb, action text, valid_from text, changes jsonb)",
                literal(&by_connection(connection, spec)?.to_string())
            ),
            None => call,
        };
        let rows = self.query(&format!(
            "SET LOCAL transaction_read_only = {is_read_only};
             SELECT key, action, {VALID_FROM}, changes FROM {steps}"
        ))?;
        Ok(Table {
            rows,
            ..empty_plan()
        })
    }
}

impl Warehouse for Postgres<'_> {
    fn session(&mut self) -> &mut Session {
        self.session
    }

    fn link(&mut self, spec: &str) -> Outcome<Counts> {
        // Until it is analyzed a table counts as large, and a link probes its index instead of joining it.
        if self.turns.u8(..3) == 0 {
            self.session.run("ANALYZE target");
        }
        if let Some((connection, _)) = self.turn() {
            return connection.link(spec);
        }
        let call = format!("scd2_link('fact', 'target', {})", literal(spec));
        self.counts(&["linked", "relinked", "unmatched", "inferred"], &call)
    }
}

impl Host for Postgres<'_> {
    fn name(&self) -> &'static str {
        match self.session.way {
            Way::Extension => "Postgres",
            Way::Connection => "the connection",
            Way::InTurns => "Postgres and the connection",
        }
    }

    fn stage(&mut self, load: &Load) {
        for (name, table) in &load.sources {
            self.create(name, table);
        }
    }

    fn plan(&mut self, load: &Load) -> Outcome<Table> {
        let call = format!("scd2_plan('target'{})", self.arguments(load));
        self.steps((call, true), |it, spec| it.plan(load, spec))
    }

    fn apply(&mut self, load: &Load) -> Outcome<Done> {
        if let Some((connection, spec)) = self.turn() {
            return connection
                .apply(load, spec)
                .inspect(|_| self.remembers = true);
        }
        self.session.take_notices();
        let run_id = named([("run_id", load.run_id.map(|id| id.to_string()))]);
        let arguments = self.arguments(load);
        let mut counts =
            self.counts(&COUNTS, &format!("scd2_apply('target'{arguments}{run_id})"))?;
        self.remembers = true;
        let notices = self.session.take_notices();
        // The function's result was released with no column for this.
        let recorded = format!("scd2_loads WHERE load_id = {}", counts["load_id"]);
        counts.extend(self.counts(&["rejected"], &recorded)?);
        let warnings = notices.iter().filter(|it| it.severity == "WARNING");
        Ok(Done {
            counts,
            warnings: warnings.map(|it| it.text()).collect(),
            ..Done::default()
        })
    }

    fn register(&mut self, load: &Load) -> Outcome<()> {
        match self.turn() {
            Some((connection, spec)) => connection.register(load, spec)?,
            None => {
                _ = self.query(&format!(
                    "SELECT scd2_register('target'{})",
                    self.arguments(load)
                ))?
            }
        }
        self.remembers = true;
        Ok(())
    }

    fn spec(&mut self) -> String {
        if let Some(connection) = &mut self.connection {
            return connection.spec();
        }
        let rows = self.session.rows("SELECT spec FROM scd2_dimensions");
        rows.into_iter().flatten().flatten().collect()
    }

    fn undo(&mut self, load_id: Option<i64>) -> Outcome<Counts> {
        if let Some((connection, _)) = self.turn() {
            let counts = connection.undo(load_id)?;
            self.remembers = connection.remembers();
            return Ok(counts);
        }
        let load_id = named([("load_id", load_id.map(|id| id.to_string()))]);
        let mut counts = self.counts(&COUNTS, &format!("scd2_undo('target'{load_id})"))?;
        counts.insert("rejected".to_owned(), 0);
        let remembered = "SELECT count(spec) FROM scd2_dimensions";
        self.remembers = self.number(remembered)? > 0;
        Ok(counts)
    }

    fn repair(&mut self, dry_run: bool) -> Outcome<Vec<String>> {
        if let Some((connection, spec)) = self.turn() {
            return connection.repair(spec, dry_run);
        }
        let spec = named([("spec", self.spec_unless_remembered())]);
        let rows = self.query(&format!(
            "SELECT action FROM scd2_repair('target'{spec}, dry_run => {dry_run})"
        ))?;
        Ok(rows.into_iter().flatten().flatten().collect())
    }

    fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Outcome<i64> {
        if let Some((connection, _)) = self.turn() {
            return connection.erase(key, suppress);
        }
        let key = literal(&key.to_string());
        let suppress = named([("suppress", suppress.map(|it| it.to_string()))]);
        self.number(&format!("SELECT scd2_erase('target', {key}{suppress})"))
    }

    fn changes(&mut self, load_id: i64) -> Outcome<Table> {
        let call = format!("scd2_changes('target', {load_id})");
        self.steps((call, true), |it, _| it.changes(load_id))
    }

    fn diff(&mut self, from: &str, to: Option<&str>) -> Outcome<Table> {
        let times = named([
            ("from_time", Some(from.to_owned())),
            ("to_time", to.map(str::to_owned)),
        ]);
        let call = format!("scd2_diff('target'{times}), cast(NULL AS text) valid_from");
        self.steps((call, true), |it, _| it.diff(from, to))
    }

    fn correct(&mut self, correction: &Correction, dry_run: bool) -> Outcome<Table> {
        let arguments = named([
            ("key", Some(correction.key.to_string())),
            (
                "new_values",
                correction
                    .exists
                    .is_none()
                    .then(|| correction.values.to_string()),
            ),
            ("valid_from", correction.from.clone()),
            ("valid_to", correction.to.clone()),
        ]);
        let name = correction
            .exists
            .map_or("correct", |it| if it { "reinstate" } else { "retract" });
        let call = format!("scd2_{name}('target'{arguments}, dry_run => {dry_run})");
        self.steps((call, dry_run), |it, _| it.correct(correction, dry_run))
    }

    fn prune(&mut self, pruning: &Pruning, dry_run: bool) -> Outcome<Counts> {
        if let Some((connection, _)) = self.turn() {
            return connection.prune(pruning, dry_run);
        }
        let (before, versions) = (literal(&pruning.before), pruning.versions);
        let call = format!("scd2_prune('target', {before}, {versions}, {dry_run})");
        self.counts(&["events", "versions"], &call)
    }

    fn held(&mut self, time: Option<&str>) -> Outcome<Table> {
        let rows = self.query(&match time {
            Some(time) => format!("SELECT * FROM target_as_of({})", literal(time)),
            None => "TABLE target_current".to_owned(),
        })?;
        Ok(Table {
            rows,
            ..self.table()
        })
    }

    fn history(&mut self, key: &Json) -> Outcome<Table> {
        let entries = match self.turn() {
            Some((connection, _)) => format!(
                "json_to_recordset({}) AS it (load_id bigint, kind text, action text, valid_from text, changes jsonb)",
                literal(&connection.history(key)?.to_string())
            ),
            None => format!("scd2_history('target', {})", literal(&key.to_string())),
        };
        let rows = self.query(&format!(
            "SET LOCAL transaction_read_only = on; SELECT load_id, kind, action, {VALID_FROM}, changes FROM {entries}"
        ))?;
        Ok(Table {
            rows,
            ..empty_history()
        })
    }

    fn rejects(&mut self) -> Outcome<Table> {
        let rejects = match self.turn() {
            Some((connection, _)) => format!(
                "json_to_recordset({}) AS it (key jsonb, code text, \"row\" jsonb)",
                literal(&connection.rejects()?.to_string())
            ),
            None => "scd2_rejects('target')".to_owned(),
        };
        Ok(Table {
            rows: self.query(&format!("SELECT key, code, \"row\" FROM {rejects}"))?,
            ..empty_rejects()
        })
    }

    fn clock(&mut self) -> String {
        self.session.value("SELECT clock_timestamp()")
    }

    /// By the reader if there is one, and otherwise as `scd2 show` does.
    fn known_at(&mut self, clock: &str) -> Outcome<Table> {
        let reader =
            "SELECT prorettype::regtype FROM pg_proc WHERE oid = to_regproc('target_known_at')";
        let mut table = self.columns_of("target");
        let query = match self.session.lines(reader).pop() {
            Some(stored) => {
                table = self.columns_of(&stored);
                format!("SELECT * FROM target_known_at({})", literal(clock))
            }
            None => {
                let reader = self
                    .reader
                    .get_or_insert_with(|| Connection::new(&self.session.address));
                let mut rows = reader.known_at(clock)?;
                // The rows have the names of a registered spec, which the table gets only with its next load.
                let spec = Spec::parse(&self.spec()).unwrap_or_default();
                for row in rows.as_array_mut().into_iter().flatten() {
                    for (name, former) in spec.renamed.iter() {
                        if table.position(name).is_err() && row.get(name).is_some() {
                            row[former] = row[name].take();
                        }
                    }
                }
                let rows = literal(&rows.to_string());
                format!("SELECT * FROM json_populate_recordset(NULL::target, {rows})")
            }
        };
        Ok(Table {
            rows: self.query(&query)?,
            ..table
        })
    }

    fn warehouse(&mut self) -> Option<&mut dyn Warehouse> {
        Some(self)
    }

    fn check(&mut self) -> Outcome<BTreeSet<String>> {
        if let Some((connection, spec)) = self.turn() {
            return connection.check(spec);
        }
        let spec = named([("spec", self.spec_unless_remembered())]);
        let rows = self.query(&format!("SELECT rule FROM scd2_check('target'{spec})"))?;
        Ok(rows.into_iter().flatten().flatten().collect())
    }

    fn ledger(&mut self) -> Ledger {
        let mut ledger = Ledger::default();
        let stems = "SELECT left(relname, -6) FROM pg_class WHERE relnamespace = 'rig'::regnamespace AND relname ~ '__scd2_ledger$'";
        let Some(stem) = self.session.lines(stems).pop() else {
            return ledger;
        };
        let json = |cell: &Cell| cell.as_ref().map(|text| text.parse::<Json>().unwrap());
        let id = |row: &[Cell]| row[0].as_ref().unwrap().parse().unwrap();
        let counts = COUNTS[1..].join(", ");
        for row in self.session.rows(&format!(
            "SELECT load_id, state, slot, json_build_array(load_id, kind, as_of, run_id, ARRAY[{counts}], instants, undone_at IS NOT NULL)
             FROM {stem}ledger ORDER BY load_id"
        )) {
            match json(&row[1]) {
                Some(state) => ledger.state = state,
                None => ledger.loads.extend(json(&row[3])),
            }
            json(&row[2]).into_iter().for_each(|slot| ledger.add_slot(id(&row), slot));
        }
        ledger
    }

    fn table(&mut self) -> Table {
        let mut table = self.columns_of("target");
        if !table.columns.is_empty() {
            table.rows = self.session.rows("TABLE target");
        }
        table
    }
}

fn value(cell: &Cell) -> String {
    cell.as_deref().map_or("NULL".to_owned(), literal)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// Further arguments of a call, less those that are absent.
fn named<const N: usize>(arguments: [(&str, Cell); N]) -> String {
    let argument = |(name, cell): (&str, Cell)| Some(format!(", {name} => {}", literal(&cell?)));
    arguments.into_iter().filter_map(argument).collect()
}
