//! The server for the length of one call: the store's session over a connection.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::time::Instant;

use scd2_core::Result;
use scd2_core::data::time::{Time, from_unix_micros};
use scd2_core::store::{Environment, Limits};
use scd2_pg_store::session::{Listing, Name, Oid, Relation, Session, Texts, TypeFacts, TypeId};
use scd2_pg_store::sql::{self, quote};

use crate::catalog::{Relations, Types};
use crate::executor::settings::{self, CATALOG};
use crate::executor::{Executor, Write, text_argument};
use crate::observer::Progress;

/// Under the others, a value's own text can read back as something else.
const FAITHFUL_INPUT: &str = "SET LOCAL array_nulls = on; SET LOCAL xmloption = content";

/// Or a killed client's statement would run to its end, and hold its locks. Not every system can check.
const WATCH_THE_CLIENT: &str =
    "SELECT pg_catalog.set_config('client_connection_check_interval', '500ms', true)
    WHERE pg_catalog.texticlike(pg_catalog.version(), '%linux%')";

/// Whether a call's transaction may be begun again: only if it is the call's own, and writes nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    Allowed,
    Forbidden,
}

/// The server's clock, kept running by ours. Loads from anywhere are then dated by one clock.
struct Clock {
    server_time: Time,
    read_at: Instant,
}

pub struct Server {
    pub executor: Rc<Executor>,
    pub types: Rc<Types>,
    relations: Relations,
    limits: Limits,
    restart: Restart,
    clock: Clock,
    user: String,
    /// Text has the same order bytewise in the database's encoding as here.
    pub sorts_as_utf8: bool,
    keywords: OnceCell<HashSet<String>>,
    /// How much of a file has been read, while one is.
    pub share: Cell<Option<f64>>,
}

impl Server {
    /// `begin` starts the call's transaction or savepoint.
    pub fn enter(
        executor: Rc<Executor>,
        begin: &str,
        restart: Restart,
        limits: Limits,
    ) -> Result<Self> {
        let own =
            sql::list(settings::NAMES.map(|name| format!("pg_catalog.current_setting('{name}')")));
        let first = format!(
            "{begin}; {FAITHFUL_INPUT}; {WATCH_THE_CLIENT}; SELECT {own}, pg_catalog.getdatabaseencoding(), current_user, EXTRACT(epoch FROM pg_catalog.clock_timestamp())"
        );
        let mut own = Vec::from_iter(
            executor
                .texts(&[], &first, &[])?
                .into_iter()
                .flatten()
                .flatten(),
        );
        let micros = own
            .pop()
            .and_then(|seconds| seconds.replace('.', "").parse().ok());
        let user = own.pop().unwrap_or_default();
        let sorts_as_utf8 = matches!(own.pop().as_deref(), Some("UTF8" | "LATIN1" | "SQL_ASCII"));
        executor.settings.borrow_mut().own = own;
        let types = Rc::new(Types::new(executor.clone()));
        Ok(Self {
            relations: Relations::new(executor.clone(), types.clone()),
            clock: Clock {
                server_time: from_unix_micros(micros.unwrap_or_default()),
                read_at: Instant::now(),
            },
            keywords: OnceCell::new(),
            share: Cell::new(None),
            executor,
            types,
            limits,
            restart,
            user,
            sorts_as_utf8,
        })
    }

    fn value(&self, sql: &str, params: &[Option<&str>]) -> Result<Option<String>> {
        Ok(self.query(sql, params)?.concat().pop().flatten())
    }
}

impl Environment for Server {
    fn clock(&self) -> Time {
        self.clock.server_time + self.clock.read_at.elapsed().as_micros() as Time
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn local_zone(&self) -> Option<String> {
        self.executor.settings.borrow().own_value("TimeZone")
    }

    fn show_progress(&self, phase: &str, rows: u64) {
        self.executor.observer.progress(Progress {
            phase,
            rows,
            share: self.share.get(),
        });
    }

    fn checkpoint(&self) -> Result<()> {
        self.executor.checkpoint()
    }
}

impl Session for Server {
    fn resolve(&self, text: &str) -> Result<Option<Listing>> {
        self.relations.resolve(text)
    }

    fn place_for(&self, text: &str) -> Result<Name> {
        self.relations.place_for(text)
    }

    fn listing(&self, relation: Oid) -> Result<Option<Listing>> {
        self.relations.listing(relation)
    }

    fn named(&self, name: &Name) -> Result<Option<Listing>> {
        self.relations.named(name)
    }

    fn open(&self, relation: Oid) -> Result<Option<Relation>> {
        self.relations.open(relation)
    }

    fn lock_against_writers(&self, relation: Oid) -> Result<()> {
        self.relations.lock_against_writers(relation)
    }

    fn types_named(&self, names: &[String]) -> Result<Vec<TypeId>> {
        self.types.named(CATALOG, names)
    }

    fn describe(&self, ty: TypeId) -> Result<TypeFacts> {
        Ok(self.types.describe(ty)?.facts)
    }

    fn acts_as(&self, role: Oid) -> Result<bool> {
        self.relations.acts_as(role)
    }

    fn role_sql(&self, role: Oid) -> Result<String> {
        let name = self.value(&format!("SELECT pg_get_userbyid({role})"), &[])?;
        Ok(quote(&name.unwrap_or_default()))
    }

    fn identifier(&self, name: &str) -> String {
        let keywords = self.keywords.get_or_init(|| {
            let words = self.query(
                "SELECT word FROM pg_get_keywords() WHERE catcode <> 'U'",
                &[],
            );
            words.into_iter().flatten().flatten().flatten().collect()
        });
        let is_plain = name.starts_with(|it: char| !it.is_ascii_digit())
            && name
                .bytes()
                .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if is_plain && !keywords.contains(name) {
            name.to_owned()
        } else {
            quote(name)
        }
    }

    fn query(&self, sql: &str, params: &[Option<&str>]) -> Result<Vec<Texts>> {
        self.executor.texts(CATALOG, sql, params)
    }

    fn post(&self, sql: &str, params: &[Option<&str>]) -> Result<()> {
        self.executor.post(Write {
            pins: CATALOG.to_vec(),
            sql: sql.to_owned(),
            arguments: params.iter().copied().map(text_argument).collect(),
            rows: None,
        })
    }

    fn ahead_of_writes(&self, work: &mut dyn FnMut()) {
        self.executor.ahead_of_writes(work);
    }

    fn select(&self, sql: &str) -> Result<Vec<Texts>> {
        self.executor.texts(&[], sql, &[])
    }

    fn command(&self, sql: &str) -> Result<Vec<Texts>> {
        self.relations.forget();
        self.select(sql)
    }

    fn command_in_zone(&self, sql: &str, zone: &str) -> Result<Vec<Texts>> {
        self.relations.forget();
        self.executor.texts(&settings::formats(zone), sql, &[])
    }

    fn respell(&self, query: &str, free: &str) -> Result<String> {
        self.query(&format!("CREATE VIEW {free} AS {query}"), &[])?;
        let respelled = self.select(&format!(
            "SELECT pg_catalog.pg_get_viewdef({}::pg_catalog.regclass)",
            sql::literal(free)
        ))?;
        self.select(&format!("DROP VIEW {free}"))?;
        Ok(respelled
            .concat()
            .pop()
            .flatten()
            .unwrap_or_default()
            .trim_end_matches(';')
            .to_owned())
    }

    fn is_in_server(&self) -> bool {
        false
    }

    fn notice(&self, message: &str) {
        self.executor.observer.notice(message);
    }

    /// Only a new transaction can take one snapshot for all its statements. `LOCK TABLE` takes none, so
    /// the tables that were found are locked again first.
    fn with_new_snapshot(&self, work: &mut dyn FnMut()) {
        if self.restart == Restart::Allowed {
            let lock = |name| format!("; LOCK TABLE ONLY {name} IN ACCESS SHARE MODE");
            let locks = String::from_iter(self.relations.take_lockable().iter().map(lock));
            // A failure is kept, for the first statement of the work.
            drop(self.executor.run_script(&format!(
                "ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {FAITHFUL_INPUT}{locks}; {WATCH_THE_CLIENT}"
            )));
            self.executor.settings.borrow_mut().forget_pins();
            self.relations.forget();
        }
        work();
    }

    /// Any function can undo `SET ROLE`.
    fn would_empower(&self, owner: Oid) -> Result<bool> {
        let outranks = "SELECT true FROM pg_roles login, pg_roles owner
                        WHERE login.rolname = session_user AND login.rolsuper AND owner.oid = $1::oid AND NOT owner.rolsuper";
        Ok(self.value(outranks, &[Some(&owner.to_string())])?.is_some())
    }

    fn as_owner(&self, owner: Oid, work: &mut dyn FnMut()) {
        let other = "SELECT rolname FROM pg_roles WHERE oid = $1::oid AND rolname <> $2
                     AND pg_has_role($2::name, oid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END)";
        let Ok(Some(role)) = self.value(other, &[Some(&owner.to_string()), Some(&self.user)])
        else {
            return work();
        };
        let outer = self
            .executor
            .settings
            .borrow_mut()
            .role
            .replace(settings::as_role(role));
        self.relations.forget();
        work();
        self.executor.settings.borrow_mut().role = outer;
        self.relations.forget();
    }
}
