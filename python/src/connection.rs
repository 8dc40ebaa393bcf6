//! The client's calls, each made with the interpreter free for other threads.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use pyo3::prelude::*;
use scd2_core::data::caller::Caller;
use scd2_core::engine::{Correcting, KnownAt, Mend, Showing};
use scd2_core::rules::load::AsOf;
use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};
use scd2_follow::{Event, Follow, Report, Unfollow, Wanted};
use scd2_jobs::{FollowArguments, Following, Job, JoinJob, LinkJob, Occasion, Project};
use scd2_pg_client::{Client, DEFAULT_MEMORY, Observer, Record, Show, closed};

use crate::arguments::{JobArguments, OccasionArguments};
use crate::listener::Listener;
use crate::results::{raised, to_python};

type Reply<'py> = PyResult<Bound<'py, PyAny>>;

#[pyclass(frozen, module = "scd2._native")]
pub struct Connection {
    client: Mutex<Option<Client>>,
    listener: Arc<Listener>,
    /// For a follower, which makes connections of its own.
    db: String,
    memory: usize,
}

/// The schema, the source's connection and the project, as far as they were given.
type Follower = (Option<String>, Option<String>, Option<PathBuf>);

/// What is said of a key over a span.
#[derive(FromPyObject)]
enum Claim {
    Exists(bool),
    /// As JSON.
    Values(String),
}

fn rows(call: impl FnOnce(Show<'_>) -> Result<()>) -> Result<Vec<Record>> {
    let mut rows = Vec::new();
    call(&mut |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

impl Connection {
    /// A second caller is refused: had it waited, its work would land in the first one's transaction.
    fn claim(&self) -> Result<MutexGuard<'_, Option<Client>>> {
        self.client.try_lock().map_err(|failure| match failure {
            TryLockError::WouldBlock => Error::new(
                Code::InvalidArgument,
                "the connection is busy with another call",
            )
            .hint("Give each thread its own."),
            TryLockError::Poisoned(_) => closed(),
        })
    }

    fn call<'py, T: Into<Record>>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut Client) -> Result<T> + Send,
    ) -> Reply<'py> {
        let (done, heard) = py
            .detach(|| {
                let mut client = self.claim()?;
                let done = work(client.as_mut().ok_or_else(closed)?).map(T::into);
                Ok((done, std::mem::take(&mut *self.listener.heard())))
            })
            .map_err(raised)?;
        if let Some(interrupt) = heard.interrupt {
            return Err(interrupt);
        }
        py.import("scd2._errors")?
            .call_method1("pass_on", (heard.remarks,))?;
        to_python(py, &done.map_err(raised)?)
    }

    fn on_job<'py, T: Into<Record>>(
        &self,
        py: Python<'py>,
        job: JobArguments<'py>,
        work: impl FnOnce(Job, &mut Client) -> Result<T> + Send,
    ) -> Reply<'py> {
        let job = job.prepare()?;
        self.call(py, |client| work(job()?, client))
    }

    /// A follower may run for months, so its events are logged as they come.
    fn on_follower<'py>(
        &self,
        py: Python<'py>,
        (into, source_db, project): Follower,
        work: impl FnOnce(Following, &Arc<dyn Observer>, Report<'_>) -> Result<()> + Send,
    ) -> Reply<'py> {
        let log = py.import("scd2._errors")?.getattr("log_event")?.unbind();
        let report = |event: Event| {
            let logged = Python::attach(|py| {
                let fields = to_python(py, &serde_json::json!(event))?;
                log.call1(py, (fields, event.kind.is_warning())).map(drop)
            });
            // A signal's handler may run while Python logs.
            if let Err(raised) = logged {
                self.listener.heard().interrupt.get_or_insert(raised);
            }
        };
        self.call(py, |client| {
            if client.is_in_transaction() {
                let error = Error::new(Code::InvalidArgument, "a follower commits as it goes");
                return Err(error.hint("Call it outside transaction()."));
            }
            let (db, project) = (self.db.clone(), project.as_deref());
            let following = Project::following(FollowArguments {
                db,
                source_db,
                into,
                project,
            })?;
            work(
                following,
                &(self.listener.clone() as Arc<dyn Observer>),
                &report,
            )
        })
    }
}

/// The call refuses a null, and says how to write its argument.
fn json(text: &str) -> Record {
    serde_json::from_str(text).unwrap_or_default()
}

#[pymethods]
impl Connection {
    #[new]
    fn new(py: Python<'_>, db: &str, megabytes: Option<u32>) -> PyResult<Self> {
        let listener = Arc::<Listener>::default();
        let client = py
            .detach(|| Client::connect(db, listener.clone(), || None))
            .map_err(raised)?;
        let memory = megabytes.map_or(DEFAULT_MEMORY, |it| (it as usize) << 20);
        Ok(Self {
            client: Some(client.within(Limits::within(memory))).into(),
            listener,
            db: db.to_owned(),
            memory,
        })
    }

    fn close(&self) -> PyResult<()> {
        self.claim().map(|mut it| *it = None).map_err(raised)
    }

    fn set_note<'py>(&self, py: Python<'py>, note: Option<String>) -> Reply<'py> {
        self.call(py, |client| client.set_note(note))
    }

    fn begin<'py>(&self, py: Python<'py>) -> Reply<'py> {
        self.call(py, Client::begin)
    }

    fn end<'py>(&self, py: Python<'py>, commits: bool) -> Reply<'py> {
        self.call(py, |client| {
            if commits {
                return client.commit();
            }
            client.rollback();
            Ok(())
        })
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        job: JobArguments<'py>,
        occasion: OccasionArguments,
    ) -> Reply<'py> {
        self.on_job(py, job, |job, client| job.apply(client, &occasion.into()))
    }

    fn plan<'py>(
        &self,
        py: Python<'py>,
        job: JobArguments<'py>,
        occasion: OccasionArguments,
    ) -> Reply<'py> {
        self.on_job(py, job, |job, client| {
            rows(|show| job.plan(client, &occasion.into(), show))
        })
    }

    fn register<'py>(&self, py: Python<'py>, job: JobArguments<'py>) -> Reply<'py> {
        self.on_job(py, job, |job, client| {
            job.run(client, Occasion::default(), Client::register)
        })
    }

    fn validate<'py>(&self, py: Python<'py>, job: JobArguments<'py>) -> Reply<'py> {
        self.on_job(py, job, |job, client| {
            job.mistakes(Some(client), Caller::Python)
        })
    }

    fn check<'py>(&self, py: Python<'py>, job: JobArguments<'py>) -> Reply<'py> {
        self.on_job(py, job, |job, client| {
            job.run(client, Occasion::default(), |client, target, load| {
                rows(|show| client.check(target, load.spec.as_deref(), show))
            })
        })
    }

    fn repair<'py>(&self, py: Python<'py>, job: JobArguments<'py>, dry_run: bool) -> Reply<'py> {
        self.on_job(py, job, |job, client| {
            job.run(client, Occasion::default(), |client, target, load| {
                rows(|show| client.repair(target, load.spec.as_deref(), dry_run, show))
            })
        })
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        file: PathBuf,
        is_plan: bool,
        occasion: OccasionArguments,
    ) -> Reply<'py> {
        self.call(py, |client| {
            let (project, occasion) = (Project::read(&file)?, occasion.into());
            if is_plan {
                rows(|show| project.plan(client, &occasion, show))
            } else {
                project.apply(client, &occasion)
            }
        })
    }

    fn follow<'py>(
        &self,
        py: Python<'py>,
        named: Vec<String>,
        follower: Follower,
        once: bool,
    ) -> Reply<'py> {
        self.on_follower(
            py,
            follower,
            |Following { place, mut tables }, observer, report| {
                tables.extend(named.into_iter().map(|table| Wanted { table, spec: None }));
                let memory = self.memory;
                Follow {
                    place,
                    tables,
                    once,
                    memory,
                }
                .run(observer, report)
            },
        )
    }

    fn unfollow<'py>(
        &self,
        py: Python<'py>,
        tables: Vec<String>,
        follower: Follower,
        leave_slot: bool,
    ) -> Reply<'py> {
        self.on_follower(py, follower, |Following { place, .. }, observer, report| {
            Unfollow {
                place,
                tables,
                leave_slot,
            }
            .run(observer, report)
        })
    }

    fn undo<'py>(&self, py: Python<'py>, target: &str, load_id: Option<i64>) -> Reply<'py> {
        self.call(py, |client| client.undo(target, load_id))
    }

    fn erase<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        key: &str,
        suppress: Option<bool>,
    ) -> Reply<'py> {
        self.call(py, |client| client.erase(target, &json(key), suppress))
    }

    fn diff<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        from_time: &str,
        to_time: Option<&str>,
    ) -> Reply<'py> {
        self.call(py, |client| {
            rows(|show| client.diff(target, from_time, to_time, show))
        })
    }

    fn changes<'py>(&self, py: Python<'py>, target: &str, load_id: Option<i64>) -> Reply<'py> {
        self.call(py, |client| {
            rows(|show| client.changes(target, load_id, show))
        })
    }

    fn rejects<'py>(&self, py: Python<'py>, target: &str, load_id: Option<i64>) -> Reply<'py> {
        self.call(py, |client| client.rejects(target, load_id))
    }

    fn history<'py>(&self, py: Python<'py>, target: &str, key: &str) -> Reply<'py> {
        self.call(py, |client| {
            rows(|show| client.history(target, &json(key), show))
        })
    }

    fn show<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        at: Option<String>,
        known_at: Option<String>,
        key: Option<&str>,
    ) -> Reply<'py> {
        let request = Showing {
            at: at.map(AsOf::Text),
            known_at: known_at.map(KnownAt::Clock),
            key: key.map(json),
        };
        self.call(py, |client| {
            rows(|show| client.show(target, &request, show).map(drop))
        })
    }

    fn link<'py>(
        &self,
        py: Python<'py>,
        fact: String,
        job: JobArguments<'py>,
        rescan: bool,
    ) -> Reply<'py> {
        self.on_job(py, job, |Job { target, spec, .. }, client| {
            let spec = spec.unwrap_or_else(|| String::new().into());
            let link = LinkJob { fact, target, spec };
            link.require_sound().and_then(|()| link.run(client, rescan))
        })
    }

    fn join<'py>(&self, py: Python<'py>, job: JobArguments<'py>) -> Reply<'py> {
        self.on_job(
            py,
            job,
            |Job {
                 target: view, spec, ..
             },
             client| {
                let join = JoinJob {
                    view,
                    spec: spec.unwrap_or_else(|| String::new().into()),
                };
                join.require_sound().and_then(|()| join.run(client))
            },
        )
    }

    fn drop<'py>(&self, py: Python<'py>, target: &str) -> Reply<'py> {
        self.call(py, |client| client.drop_dimension(target))
    }

    fn status<'py>(
        &self,
        py: Python<'py>,
        max_age: Option<&str>,
        source_db: Option<&str>,
        raises: bool,
    ) -> Reply<'py> {
        self.call(py, |client| {
            let connect = |db| Client::connect(db, client.observer(), || None);
            let mut source = source_db.map(connect).transpose()?;
            rows(|show| client.status(max_age, source.as_mut(), raises, show))
        })
    }

    fn mend<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        said: (String, Claim),
        span: [Option<String>; 2],
        run_id: Option<i64>,
        dry_run: bool,
    ) -> Reply<'py> {
        let (key, claim) = said;
        let mend = match claim {
            Claim::Values(values) => Mend::Correct(json(&values)),
            Claim::Exists(false) => Mend::Retract,
            Claim::Exists(true) => Mend::Reinstate,
        };
        let [valid_from, valid_to] = span.map(|it| it.map(AsOf::Text));
        let request = Correcting {
            key: json(&key),
            mend,
            valid_from,
            valid_to,
            run_id,
            dry_run,
        };
        self.call(py, |client| client.correct(target, &request))
    }

    fn prune<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        before: &str,
        versions: bool,
        dry_run: bool,
    ) -> Reply<'py> {
        self.call(py, |client| client.prune(target, before, versions, dry_run))
    }

    fn audit<'py>(&self, py: Python<'py>, raises: bool) -> Reply<'py> {
        self.call(py, |client| rows(|show| client.audit(raises, show)))
    }

    fn loads<'py>(&self, py: Python<'py>, target: Option<&str>) -> Reply<'py> {
        self.call(py, |client| client.loads(target))
    }

    fn dimensions<'py>(&self, py: Python<'py>) -> Reply<'py> {
        self.call(py, Client::dimensions)
    }
}
