//! What the SQL functions do, with their arguments and their columns.

use std::time::Instant;

use scd2_core::Result;
use scd2_core::engine::{self, Correcting, Loaded, Pruning, Recalled, Request, Showing};
use scd2_core::results::{self, AsJson, DiffRow, FixRow, HistoryRow, PlanRow, Timed, ViolationRow};
use scd2_core::rules::load::AsOf;
use scd2_core::store::Access;
use scd2_pg_store::{PgStore, overview};
use serde::Serialize;
use serde_json::Value as Json;

use crate::codec::{ClientDriver, PendingRows};
use crate::source::{Load, Prepared};
use crate::transaction::{Client, Intent};

/// A row of a result: an object with the SQL function's column names, and values as `to_json` gives them.
pub type Record = Json;

/// Takes each row of a result as it comes. An error from it fails the call.
pub type Show<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

fn timed(result: impl Serialize, started: Instant) -> Record {
    AsJson::row(Timed::new(result, started.elapsed().as_micros() as i64))
}

fn time(text: &str) -> AsOf {
    AsOf::Text(text.to_owned())
}

impl Intent {
    fn unless_dry(dry_run: bool) -> Self {
        if dry_run { Self::Read } else { Self::Write }
    }
}

impl Client {
    fn on_store<T>(
        &mut self,
        intent: Intent,
        target: &str,
        load: Load,
        work: impl FnOnce(&mut PgStore<ClientDriver>, &Request) -> Result<T>,
    ) -> Result<T> {
        self.call(intent, |server| {
            let Prepared {
                request,
                outside,
                rows,
            } = load.prepare(server)?;
            let server = server.clone();
            let store = PgStore::new(ClientDriver { server, rows }, target);
            work(&mut store.with_outside(outside), &request)
        })
    }

    /// Runs an operation that reads no source. The target is named in any error.
    pub(crate) fn on_target<T>(
        &mut self,
        intent: Intent,
        target: &str,
        work: impl FnOnce(&mut PgStore<ClientDriver>) -> Result<T>,
    ) -> Result<T> {
        self.on_load(intent, target, Load::default(), |store, _| work(store))
    }

    /// Runs an operation that reads a source. The target is named in any error.
    pub(crate) fn on_load<T>(
        &mut self,
        intent: Intent,
        target: &str,
        load: Load,
        work: impl FnOnce(&mut PgStore<ClientDriver>, &Request) -> Result<T>,
    ) -> Result<T> {
        let done = self.on_store(intent, target, load, work);
        done.map_err(|error| error.about(target))
    }

    pub(crate) fn on_all<T>(
        &mut self,
        intent: Intent,
        work: impl FnOnce(&ClientDriver) -> Result<T>,
    ) -> Result<T> {
        self.call(intent, |server| {
            work(&ClientDriver {
                server: server.clone(),
                rows: PendingRows::default(),
            })
        })
    }

    fn warn(&self, target: Option<&str>, warnings: &[String]) {
        for warning in warnings {
            self.observer
                .warn(&target.map_or(warning.clone(), |target| format!("{target}: {warning}")));
        }
    }

    /// Passes on a finished load's warnings, and gives its counts.
    fn counts(&self, target: &str, loaded: &Loaded, started: Instant) -> Record {
        self.warn(Some(target), &loaded.warnings);
        timed(loaded, started)
    }

    pub fn apply(&mut self, target: &str, load: Load) -> Result<Record> {
        let started = Instant::now();
        let loaded = self.on_load(Intent::Write, target, load, engine::apply)?;
        Ok(self.counts(target, &loaded, started))
    }

    pub fn undo(&mut self, target: &str, load_id: Option<i64>) -> Result<Record> {
        let started = Instant::now();
        let loaded = self.on_target(Intent::Write, target, |store| engine::undo(store, load_id))?;
        Ok(self.counts(target, &loaded, started))
    }

    pub fn plan(&mut self, target: &str, load: Load, show: Show<'_>) -> Result<()> {
        let warnings = self.on_load(Intent::Read, target, load, |store, request| {
            engine::plan(store, request, |cx, step| {
                show(AsJson::row(PlanRow::new(&AsJson, cx, &step)?))
            })
        })?;
        self.warn(Some(target), &warnings);
        Ok(())
    }

    pub fn register(&mut self, target: &str, load: Load) -> Result<()> {
        self.on_load(Intent::Write, target, load, engine::register)
    }

    /// Fails unless the spec fits the source's columns, and the target's if one is given. It reads no row.
    pub fn validate(&mut self, target: Option<&str>, load: Load) -> Result<()> {
        const ABSENT: &str = "pg_catalog.scd2_new_target";
        self.on_store(
            Intent::Read,
            target.unwrap_or(ABSENT),
            load,
            engine::validate,
        )
        .map_err(|error| match target {
            Some(target) => error.about(target),
            None => error,
        })
    }

    pub fn check(&mut self, target: &str, spec: Option<&str>, show: Show<'_>) -> Result<()> {
        let warnings = self.on_target(Intent::Read, target, |store| {
            engine::check(store, spec, |cx, key, found| {
                show(AsJson::row(ViolationRow::new(&AsJson, cx, key, found)?))
            })
        })?;
        self.warn(None, &warnings);
        Ok(())
    }

    pub fn repair(
        &mut self,
        target: &str,
        spec: Option<&str>,
        dry_run: bool,
        show: Show<'_>,
    ) -> Result<()> {
        let intent = Intent::unless_dry(dry_run);
        let warnings = self.on_target(intent, target, |store| {
            engine::repair(store, spec, dry_run, |cx, key, fix| {
                show(AsJson::row(FixRow::new(&AsJson, cx, key, fix)?))
            })
        })?;
        self.warn(None, &warnings);
        Ok(())
    }

    /// Returns how many versions the key had.
    pub fn erase(&mut self, target: &str, key: &Json, suppress: Option<bool>) -> Result<u64> {
        self.on_target(Intent::Write, target, |store| {
            engine::erase(store, key, suppress)
        })
    }

    pub fn diff(
        &mut self,
        target: &str,
        from_time: &str,
        to_time: Option<&str>,
        show: Show<'_>,
    ) -> Result<()> {
        let (from, to) = (time(from_time), to_time.map(time));
        self.on_target(Intent::Read, target, |store| {
            engine::diff(store, &from, to.as_ref(), |cx, it| {
                show(AsJson::row(DiffRow::new(&AsJson, cx, &it)?))
            })
        })
    }

    pub fn changes(&mut self, target: &str, load_id: Option<i64>, show: Show<'_>) -> Result<()> {
        self.on_target(Intent::Read, target, |store| {
            engine::changes(store, load_id, |cx, step| {
                show(AsJson::row(PlanRow::new(&AsJson, cx, &step)?))
            })
        })
    }

    /// The source rows that a load set aside; by default, the newest.
    pub fn rejects(&mut self, target: &str, load_id: Option<i64>) -> Result<Vec<Record>> {
        let rejects = self.on_target(Intent::Read, target, |store| {
            engine::rejects(store, load_id)
        })?;
        self.warn(Some(target), &rejects.warnings);
        Ok(rejects.rows.into_iter().map(AsJson::row).collect())
    }

    /// With [`Access::Write`], other loads of the target wait until the transaction ends.
    pub fn recall(&mut self, target: &str, spec: Option<&str>, access: Access) -> Result<Recalled> {
        let intent = Intent::unless_dry(access != Access::Write);
        self.on_target(intent, target, |store| engine::recall(store, spec, access))
    }

    pub fn history(&mut self, target: &str, key: &Json, show: Show<'_>) -> Result<()> {
        self.on_target(Intent::Read, target, |store| {
            engine::history(store, key, |cx, it| {
                show(AsJson::row(HistoryRow::new(&AsJson, cx, it)?))
            })
        })
    }

    /// Returns the names of the columns, which a caller needs even if there is no row.
    pub fn show(&mut self, target: &str, request: &Showing, show: Show<'_>) -> Result<Vec<String>> {
        self.on_target(Intent::Read, target, |store| {
            engine::show(store, request, |cx, row| {
                show(results::version(&AsJson, cx, row)?)
            })
        })
    }

    pub fn link(&mut self, fact: &str, target: &str, spec: &str, rescan: bool) -> Result<Record> {
        let started = Instant::now();
        let linked = self.on_target(Intent::Write, target, |store| {
            engine::link(store, fact, spec, rescan)
        })?;
        Ok(timed(linked, started))
    }

    /// The edits, once they are made.
    pub fn correct(&mut self, target: &str, request: &Correcting) -> Result<Vec<Record>> {
        let (intent, mut rows) = (Intent::unless_dry(request.dry_run), Vec::new());
        let warnings = self.on_target(intent, target, |store| {
            engine::correct(store, request, |cx, step| {
                PlanRow::new(&AsJson, cx, &step).map(|row| rows.push(AsJson::row(row)))
            })
        })?;
        self.warn(Some(target), &warnings);
        Ok(rows)
    }

    pub fn prune(
        &mut self,
        target: &str,
        before: &str,
        versions: bool,
        dry_run: bool,
    ) -> Result<Record> {
        let request = Pruning {
            before: time(before),
            versions,
            dry_run,
        };
        let (pruned, warnings) = self.on_target(Intent::unless_dry(dry_run), target, |store| {
            engine::prune(store, &request)
        })?;
        self.warn(Some(target), &warnings);
        Ok(AsJson::row(pruned))
    }

    /// Shows every dimension, and then with `raise` fails unless all are sound.
    pub fn audit(&mut self, raise: bool, show: Show<'_>) -> Result<()> {
        let observer = self.observer.clone();
        let audited = self.on_all(Intent::Read, |remote| {
            overview::audit(remote, |warning| observer.warn(warning))
        })?;
        for it in &audited {
            show(AsJson::row(it))?;
        }
        if raise {
            overview::require_sound(&audited)
        } else {
            Ok(())
        }
    }

    pub fn dimensions(&mut self) -> Result<Vec<Record>> {
        let all = self.on_all(Intent::Read, overview::dimensions)?;
        Ok(all.into_iter().map(AsJson::row).collect())
    }

    /// Those of one target, or of all.
    pub fn loads(&mut self, target: Option<&str>) -> Result<Vec<Record>> {
        let mut all = Vec::new();
        self.on_all(Intent::Read, |remote| {
            overview::loads(remote, target, |load| all.push(AsJson::row(load)))
        })?;
        Ok(all)
    }
}
