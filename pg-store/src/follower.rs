//! `scd2_follower`: the one row in which the follower of a schema keeps its place. It commits with the versions.

use scd2_core::data::time::Time;
use scd2_core::{Code, Error, Result};

use crate::companion::PgLedger;
use crate::session::{Db, Name, Texts};
use crate::times;

pub const FOLLOWER: &str = "scd2_follower";

const COLUMNS: &str = "
    only_row boolean PRIMARY KEY DEFAULT true, slot pg_catalog.text NOT NULL, position pg_catalog.pg_lsn,
    last_commit pg_catalog.timestamptz, complete_at pg_catalog.timestamptz, wal_held bigint, problem pg_catalog.text,
    home pg_catalog.text, session bigint NOT NULL DEFAULT 0, state pg_catalog.text NOT NULL";

/// Differs in a copy of the database, and after a restore.
const HOME: &str =
    "(SELECT oid FROM pg_database WHERE datname = current_database()) || '/' || tableoid";

/// The slot is confirmed on the strength of the commit, and a first copy may take hours. A follower that has
/// vanished must not keep its locks for as long.
const SETTINGS: &str = "
    SELECT count(set_config(name, value, true)) FROM (VALUES
        ('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'off' THEN 'on' END),
        ('statement_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0'),
        ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3')
    ) setting (name, value) WHERE value IS NOT NULL AND current_setting(name, true) IS NOT NULL";

/// How far a history has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// The place in the source's log up to which every commit is stored. `None` until the tables have been read.
    pub position: Option<u64>,
    /// The instant of the newest transaction or reading.
    pub last_commit: Time,
    /// By the source's clock, the history has all that was committed by then.
    pub complete_at: Time,
    /// The bytes of WAL that the slot held at the last look.
    pub wal_held: u64,
}

#[derive(Clone, Debug)]
pub struct FollowerRow {
    /// The name of the slot, and of the publication.
    pub slot: String,
    pub progress: Progress,
    /// Why it has stopped, or has stopped following some table.
    pub problem: Option<String>,
    /// It was copied or restored from the database that the slot was made for.
    pub is_copy: bool,
    /// Counts the times that a follower has connected. Only the last may write.
    pub session: i64,
    /// The follower's own, as JSON.
    pub state: String,
}

pub struct FollowerTable {
    db: Db,
    name: Name,
}

impl FollowerTable {
    pub fn new(db: Db, schema: &str) -> Result<Self> {
        let parse = "SELECT parts[1]::name FROM parse_ident($1) parts WHERE cardinality(parts) = 1";
        let schema = db.value(parse, &[Some(schema)])?.ok_or_else(|| {
            let message = format!("{schema} is not the name of a schema");
            Error::new(Code::InvalidArgument, message)
                .hint("Give `--into` a schema alone. Each dimension takes its table's name.")
        })?;
        let name = FOLLOWER.to_owned();
        Ok(Self {
            db,
            name: Name { schema, name },
        })
    }

    pub fn schema(&self) -> &str {
        &self.name.schema
    }

    /// `None` if nothing follows into the schema.
    pub fn read(&self) -> Result<Option<FollowerRow>> {
        let Some(found) = self.db.named(&self.name)? else {
            return Ok(None);
        };
        if !self.db.acts_as(found.owner)? {
            let message = format!("must be owner of table {}", self.db.display(&self.name));
            let hint = format!("Work as {}.", self.db.role_sql(found.owner)?);
            return Err(Error::new(Code::NotPermitted, message).hint(hint));
        }
        self.peek().map(Some)
    }

    /// For a caller that need not own the table, which exists.
    pub(crate) fn peek(&self) -> Result<FollowerRow> {
        let [last_commit, complete_at] = ["last_commit", "complete_at"].map(times::micros);
        let sql = format!(
            "SELECT slot, position - '0/0', {last_commit}, {complete_at}, wal_held, problem, home <> {HOME}, session, state FROM {}",
            self.name.sql()
        );
        let row = parse_row(self.db.query(&sql, &[])?.concat());
        row.ok_or_else(|| {
            let message = format!("{} has lost its row", self.db.display(&self.name));
            Error::new(Code::UntrustedCompanion, message)
                .hint("Restore it, or drop it and its slot.")
        })
    }

    /// Makes the schema and the table, unless another follower has just done so. `stem` begins the slot's name.
    pub fn create(&self, stem: &str, state: &str) -> Result<()> {
        let (db, table) = (&self.db, self.name.sql());
        db.reserve(&self.name)?;
        if db.named(&self.name)?.is_some() {
            return Ok(());
        }
        let schema = "SELECT oid FROM pg_namespace WHERE nspname = $1";
        if db.value(schema, &[Some(self.schema())])?.is_none() {
            db.define(&format!("CREATE SCHEMA {}", self.name.schema_sql()))?;
        }
        db.define(&format!(
            "CREATE TABLE {table} ({COLUMNS}); COMMENT ON TABLE {table} IS 'scd2: how far the follower of this schema has come'"
        ))?;
        db.make_private(&table)?;
        let insert = format!(
            "INSERT INTO {table} (slot, state) VALUES ($1 || '_' || left(gen_random_uuid()::text, 8), $2)"
        );
        db.query(&insert, &[Some(stem), Some(state)]).map(drop)
    }

    /// Starts a session. It waits for a commit that an earlier one left under way, and bars any later one of its.
    pub fn claim(&self) -> Result<Option<FollowerRow>> {
        let table = self.name.sql();
        self.db.run(&format!(
            "UPDATE {table} SET session = session + 1, home = {HOME}"
        ))?;
        self.read()
    }

    /// Comes first in each of a session's transactions. Fails if a later session has begun.
    pub fn enter(&self, session: i64) -> Result<()> {
        self.db.run(SETTINGS)?;
        let own = format!(
            "SELECT session FROM {} WHERE session = {session} FOR UPDATE",
            self.name.sql()
        );
        match self.db.value(&own, &[])? {
            Some(_) => Ok(()),
            None => Err(Error::new(
                Code::ConcurrentLoad,
                "another follower has taken over",
            )),
        }
    }

    pub fn save(&self, progress: &Progress, problem: Option<&str>, state: &str) -> Result<()> {
        // A state that stays as it is need not be stored again, however long it is.
        let sql = format!(
            "UPDATE {} SET position = '0/0'::pg_lsn + $1::numeric, last_commit = {}, complete_at = {}, wal_held = {},
                           problem = $2, state = CASE state WHEN $3 THEN state ELSE $3 END",
            self.name.sql(),
            times::clock(progress.last_commit),
            times::clock(progress.complete_at),
            progress.wal_held,
        );
        let position = progress.position.map(|it| it.to_string());
        (self
            .db
            .query(&sql, &[position.as_deref(), problem, Some(state)]))
        .map(drop)
    }

    pub fn drop_table(&self) -> Result<()> {
        self.db
            .define(&format!("DROP TABLE IF EXISTS {}", self.name.sql()))
    }

    /// The names of the caller's dimensions in the schema that are followed.
    pub fn followed(&self) -> Result<Vec<String>> {
        let all = PgLedger::all(&self.db)?.into_iter();
        let own = all.filter(|(target, ledger)| {
            target.name.schema == self.name.schema && ledger.is_followed()
        });
        Ok(own.map(|(target, _)| target.name.name).collect())
    }
}

fn parse_row(row: Texts) -> Option<FollowerRow> {
    let [
        slot,
        position,
        last_commit,
        complete_at,
        wal_held,
        problem,
        is_copy,
        session,
        state,
    ] = <[_; 9]>::try_from(row).ok()?;
    let time = |text: Option<String>| {
        text.and_then(|it| times::from_micros(&it))
            .unwrap_or_default()
    };
    Some(FollowerRow {
        slot: slot?,
        progress: Progress {
            position: position.and_then(|it| it.parse().ok()),
            last_commit: time(last_commit),
            complete_at: time(complete_at),
            wal_held: wal_held.and_then(|it| it.parse().ok()).unwrap_or_default(),
        },
        problem,
        is_copy: is_copy.as_deref() == Some("t"),
        session: session?.parse().ok()?,
        state: state?,
    })
}
