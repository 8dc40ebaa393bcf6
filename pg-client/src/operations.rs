//! What the SQL functions do, with their arguments and their columns.

use std::time::{Duration, Instant};

use scd2_core::engine::{self, Correcting, Loaded, Request};
use scd2_core::rules::context::Context;
use scd2_core::rules::host::Host;
use scd2_core::rules::load::AsOf;
use scd2_core::{Code, Result};
use scd2_pg_store::results::{self, COUNTS};
use scd2_pg_store::{PgStore, overview};
use serde_json::{Value as Json, json};

use crate::codec::{Pending, Remote};
use crate::source::{Load, Source};
use crate::transaction::{Client, Intent};

/// A row of a result: an object with the SQL function's column names, and values as `to_json` gives them.
pub type Record = Json;

/// Takes each row of a result as it comes. An error from it fails the call.
pub type Show<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

fn interval(duration: Duration) -> String {
    let seconds = duration.as_secs();
    format!(
        "{:02}:{:02}:{:02}.{:06}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60,
        duration.subsec_micros()
    )
}

fn time(text: &str) -> AsOf {
    AsOf::Text(text.to_owned())
}

fn spelled<H: Host>(cx: &Context<'_, H>, column: usize, cell: &H::Cell) -> Result<Json> {
    cx.json(column, cell)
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
        (target, load): (&str, Load),
        work: impl FnOnce(&mut PgStore<Remote>, &Request) -> Result<T>,
    ) -> Result<T> {
        self.call(intent, |server| {
            let (request, outside, reader) = load.prepare(server)?;
            let server = server.clone();
            let store = PgStore::new(Remote { server, reader }, target);
            work(&mut store.with_outside(outside), &request)
        })
    }

    /// Runs an operation on a target, which is named in any error.
    fn on_target<T>(
        &mut self,
        intent: Intent,
        (target, load): (&str, Load),
        work: impl FnOnce(&mut PgStore<Remote>, &Request) -> Result<T>,
    ) -> Result<T> {
        let has_own_types = !matches!(load.source, Source::Rows { .. });
        let done = self.on_store(intent, (target, load), work);
        done.map_err(|error| match &error.hint {
            Some(hint)
                if !has_own_types
                    && error.code == Code::TypeMismatch
                    && hint.contains("in a view") =>
            {
                error
                    .hint("Give the column its type with --type COLUMN=TYPE.")
                    .about(target)
            }
            _ => error.about(target),
        })
    }

    fn on_all<T>(&mut self, work: impl FnOnce(&Remote) -> Result<T>) -> Result<T> {
        self.call(Intent::Read, |server| {
            work(&Remote {
                server: server.clone(),
                reader: Pending::default(),
            })
        })
    }

    fn warn(&self, target: Option<&str>, warnings: &[String]) {
        for warning in warnings {
            self.observer
                .warn(&target.map_or(warning.clone(), |target| format!("{target}: {warning}")));
        }
    }

    fn counted(
        &mut self,
        arguments: (&str, Load),
        work: impl FnOnce(&mut PgStore<Remote>, &Request) -> Result<Loaded>,
    ) -> Result<Record> {
        let (started, target) = (Instant::now(), arguments.0);
        let loaded = self.on_target(Intent::Write, arguments, work)?;
        self.warn(Some(target), &loaded.warnings);
        Ok(results::loaded(&loaded, interval(started.elapsed())))
    }

    pub fn apply(&mut self, target: &str, load: Load) -> Result<Record> {
        self.counted((target, load), engine::apply)
    }

    pub fn undo(&mut self, target: &str, load_id: Option<i64>) -> Result<Record> {
        self.counted((target, Load::default()), |store, _| {
            engine::undo(store, load_id)
        })
    }

    pub fn plan(&mut self, target: &str, load: Load, show: Show<'_>) -> Result<()> {
        let warnings = self.on_target(Intent::Read, (target, load), |store, request| {
            engine::plan(store, request, |cx, step| {
                show(results::step(cx, &step, &spelled)?)
            })
        })?;
        self.warn(Some(target), &warnings);
        Ok(())
    }

    pub fn register(&mut self, target: &str, load: Load) -> Result<()> {
        self.on_target(Intent::Write, (target, load), engine::register)
    }

    /// Fails unless the spec fits the source's columns, and the target's if one is given. It reads no row.
    pub fn validate(&mut self, target: Option<&str>, load: Load) -> Result<()> {
        const ABSENT: &str = "pg_catalog.scd2_new_target";
        let arguments = (target.unwrap_or(ABSENT), load);
        self.on_store(Intent::Read, arguments, engine::validate)
            .map_err(|error| match target {
                Some(target) => error.about(target),
                None => error,
            })
    }

    pub fn check(&mut self, target: &str, spec: Option<&str>, show: Show<'_>) -> Result<()> {
        let warnings = self.on_target(Intent::Read, (target, Load::default()), |store, _| {
            engine::check(store, spec, |cx, key, found| {
                show(results::violation(cx, key, &found)?)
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
        let warnings = self.on_target(intent, (target, Load::default()), |store, _| {
            engine::repair(store, spec, dry_run, |cx, key, fix| {
                show(results::fix(cx, key, &fix)?)
            })
        })?;
        self.warn(None, &warnings);
        Ok(())
    }

    /// Returns how many versions the key had.
    pub fn erase(&mut self, target: &str, key: &Json, suppress: Option<bool>) -> Result<u64> {
        self.on_target(Intent::Write, (target, Load::default()), |store, _| {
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
        self.on_target(Intent::Read, (target, Load::default()), |store, _| {
            engine::diff(store, (&from, to.as_ref()), |cx, it| {
                show(results::difference(cx, &it, &spelled)?)
            })
        })
    }

    pub fn changes(&mut self, target: &str, load_id: Option<i64>, show: Show<'_>) -> Result<()> {
        self.on_target(Intent::Read, (target, Load::default()), |store, _| {
            engine::changes(store, load_id, |cx, step| {
                show(results::step(cx, &step, &spelled)?)
            })
        })
    }

    pub fn link(&mut self, fact: &str, target: &str, spec: &str, rescan: bool) -> Result<Record> {
        let started = Instant::now();
        let linked = self.on_target(Intent::Write, (target, Load::default()), |store, _| {
            engine::link(store, fact, spec, rescan)
        })?;
        Ok(results::linked(linked, interval(started.elapsed())))
    }

    /// The edits, once they are made.
    pub fn correct(&mut self, target: &str, request: &Correcting) -> Result<Vec<Record>> {
        let (intent, mut rows) = (Intent::unless_dry(request.dry_run), Vec::new());
        let warnings = self.on_target(intent, (target, Load::default()), |store, _| {
            engine::correct(store, request, |cx, step| {
                results::step(cx, &step, &spelled).map(|row| rows.push(row))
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
        let (pruned, warnings) = self.on_target(
            Intent::unless_dry(dry_run),
            (target, Load::default()),
            |store, _| engine::prune(store, &time(before), (versions, dry_run)),
        )?;
        self.warn(Some(target), &warnings);
        Ok(results::pruned(pruned))
    }

    /// Shows every dimension, and then with `raise` fails unless all are sound.
    pub fn audit(&mut self, raise: bool, show: Show<'_>) -> Result<()> {
        let observer = self.observer.clone();
        let audited =
            self.on_all(|remote| overview::audit(remote, |warning| observer.warn(warning)))?;
        for it in &audited {
            show(results::audited(it))?;
        }
        if raise {
            overview::require_sound(&audited)
        } else {
            Ok(())
        }
    }

    pub fn dimensions(&mut self) -> Result<Vec<Record>> {
        let mut all = Vec::new();
        self.on_all(|remote| {
            overview::dimensions(remote, |target, it| {
                all.push(json!({"target": target, "source": it.source, "spec": it.spec}))
            })
        })?;
        Ok(all)
    }

    /// Those of one target, or of all.
    pub fn loads(&mut self, target: Option<&str>) -> Result<Vec<Record>> {
        let before = ["target", "load_id", "kind", "as_of", "run_id"];
        let after = [
            "duration",
            "loaded_by",
            "started_at",
            "finished_at",
            "undoable",
            "undone_at",
        ];
        let value = |(name, text): (&'static str, Option<String>)| {
            let typed = |text: String| match name {
                "undoable" => (text == "t").into(),
                _ if name.ends_with("_at") => format!("{}:00", text.replace(' ', "T")).into(),
                _ if name.ends_with("_id") || COUNTS.contains(&name) => {
                    text.parse::<i64>().ok().into()
                }
                _ => text.into(),
            };
            (name, text.map_or(Json::Null, typed))
        };
        let mut all = Vec::new();
        let record = |load: Vec<_>| {
            before
                .into_iter()
                .chain(COUNTS)
                .chain(after)
                .zip(load)
                .map(value)
                .collect()
        };
        self.on_all(|remote| overview::loads(remote, target, |load| all.push(record(load))))?;
        Ok(all)
    }
}
