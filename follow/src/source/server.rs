//! The statements that a follower runs on its source.

use std::sync::Arc;
use std::time::{Duration, Instant};

use scd2_core::data::time::Time;
use scd2_core::{Code, Error, Result};
use scd2_pg_client::{Direct, Observer};
use scd2_pg_store::session::{Oid, Texts};
use scd2_pg_store::sql::{self, literal, quote};
use scd2_pg_store::times;
use serde::{Deserialize, Serialize};

use super::catalog::{Description, Sought, Survey};
use crate::stream::{Lsn, spell_lsn};

/// Values are printed as every server reads them, and no row is hidden. A reading may take hours, and a follower that
/// has vanished must let go of its slot.
const SETTINGS: &str = "
    SET search_path = pg_catalog, pg_temp;
    SELECT count(set_config(name, value, false)) FROM (VALUES
        ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '1'),
        ('bytea_output', 'hex'), ('lc_monetary', 'C'), ('quote_all_identifiers', 'off'), ('row_security', 'off'), ('jit', 'off'),
        ('statement_timeout', '0'), ('lock_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
        ('idle_session_timeout', '0'), ('transaction_timeout', '0'),
        ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3')
    ) setting (name, value) WHERE current_setting(name, true) IS NOT NULL";

/// How long a session that has just ended may take to let go of a lock or a slot.
const GRACE: Duration = Duration::from_secs(2);

/// Tells a database from every other but its physical copies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub system: String,
    pub database: String,
}

pub struct Source {
    target: String,
    observer: Arc<dyn Observer>,
    /// An ordinary session, which holds the follower's lock.
    connection: Direct,
    version: u32,
}

fn at_source(error: Error) -> Error {
    match error.code {
        Code::Cancelled => error,
        _ => error.about("the source"),
    }
}

fn cells<const N: usize>(rows: Vec<Texts>) -> [String; N] {
    let mut cells = rows.into_iter().flatten();
    std::array::from_fn(|_| cells.next().flatten().unwrap_or_default())
}

fn cannot(message: &str, hint: &str) -> Error {
    Error::new(Code::CannotFollow, message).hint(hint)
}

impl Source {
    pub fn connect(target: &str, observer: Arc<dyn Observer>) -> Result<Self> {
        let mut source = Self {
            connection: Direct::connect(target).map_err(at_source)?,
            target: target.to_owned(),
            observer,
            version: 0,
        };
        let [version] = cells(source.run(&format!("{SETTINGS}; SHOW server_version_num"))?);
        source.version = version.parse().unwrap_or_default();
        Ok(source)
    }

    fn run(&mut self, sql: &str) -> Result<Vec<Texts>> {
        let observer = &self.observer;
        (self.connection.run(sql, &|| observer.is_interrupted())).map_err(at_source)
    }

    /// Runs statements on a connection that [`Source::replicate`] gave.
    pub fn run_on(&self, connection: &mut Direct, sql: &str) -> Result<Vec<Texts>> {
        (connection.run(sql, &|| self.observer.is_interrupted())).map_err(at_source)
    }

    pub fn replicate(&self) -> Result<Direct> {
        let mut connection = Direct::connect_to_replicate(&self.target).map_err(|error| {
            at_source(error).hint("Following needs a role with REPLICATION, a free WAL sender, and a connection that goes through no pooler.")
        })?;
        self.run_on(&mut connection, SETTINGS).map(|_| connection)
    }

    pub fn identify(&mut self) -> Result<Identity> {
        let rows = self.run_on(&mut self.replicate()?, "IDENTIFY_SYSTEM")?;
        let [system, _timeline, _position, database] = cells(rows);
        Ok(Identity { system, database })
    }

    /// Fails if the server cannot be followed, or not without harm.
    pub fn require_fit(&mut self) -> Result<()> {
        let [level, is_standby, standbys] = cells(self.run(
            "SELECT current_setting('wal_level'), pg_is_in_recovery(), current_setting('synchronous_standby_names')",
        )?);
        if self.version < 150_000 {
            return Err(cannot(
                "the source is older than Postgres 15",
                "Upgrade it, or load it with `scd2 apply`.",
            ));
        }
        if level != "logical" {
            return Err(cannot(
                &format!("the source has wal_level = {level}, and following needs logical"),
                "Run ALTER SYSTEM SET wal_level = logical, and restart the server. A managed service has a setting of its own for it.",
            ));
        }
        if is_standby == "t" {
            let error = cannot(
                "the source is a standby, which can make no publication",
                "Follow the primary.",
            );
            return Err(error.sqlstate("25006".to_owned()));
        }
        if standbys.contains('*') {
            return Err(cannot(
                "the source would take the follower for a synchronous standby, and have its commits wait for it",
                "Name the standbys in synchronous_standby_names, in place of *.",
            ));
        }
        Ok(())
    }

    /// Asks until the answer is yes, for a moment. Says whether it was.
    fn wait_until(&mut self, question: &str) -> Result<bool> {
        let give_up = Instant::now() + GRACE;
        while cells(self.run(question)?) != ["t"] {
            if Instant::now() > give_up {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(true)
    }

    /// Says whether this session has become the slot's one follower. The slot itself is not always in use.
    pub fn lock(&mut self, slot: &str) -> Result<bool> {
        self.wait_until(&format!(
            "SELECT pg_try_advisory_lock(hashtextextended({}, 0))",
            literal(slot)
        ))
    }

    fn wait_for_slot(&mut self, slot: &str, condition: &str) -> Result<()> {
        let slot = literal(slot);
        self.wait_until(&format!("SELECT every({condition}) IS NOT FALSE FROM pg_replication_slots WHERE slot_name = {slot}"))
            .map(drop)
    }

    pub fn wait_for_confirmation(&mut self, slot: &str, position: Lsn) -> Result<()> {
        self.wait_for_slot(
            slot,
            &format!("confirmed_flush_lsn >= '{}'", spell_lsn(position)),
        )
    }

    /// A place past all that has been committed, which the stream will soon reach even if nothing more is written.
    pub fn end_of_log(&mut self) -> Result<Lsn> {
        let [end] =
            cells(self.run("SELECT pg_current_wal_insert_lsn() - '0/0', pg_current_xact_id()")?);
        Ok(end.parse().unwrap_or_default())
    }

    pub fn clock(&mut self) -> Result<Time> {
        let [micros] = cells(self.run(&format!("SELECT {}", times::micros("clock_timestamp()")))?);
        Ok(times::from_micros(&micros).unwrap_or_default())
    }

    /// The table that the caller means by a name. If there is none, its oid is zero and its schema may be empty.
    pub fn resolve(&mut self, given: &str) -> Result<Sought> {
        let name = literal(given);
        let [oid] = cells(self.run(&format!(
            "SET LOCAL search_path TO DEFAULT; SELECT pg_catalog.to_regclass({name})::pg_catalog.oid"
        ))?);
        let oid: Oid = oid.parse().unwrap_or_default();
        let [schema, name, is_table] = cells(self.run(&format!(
            "SELECT coalesce(nspname, parts[cardinality(parts) - 1]::name), parts[cardinality(parts)]::name, relkind IN ('r', 'p')
             FROM parse_ident({name}) parts LEFT JOIN (pg_class c JOIN pg_namespace n ON n.oid = relnamespace) ON c.oid = {oid}"
        ))?);
        if is_table == "f" {
            return Err(cannot(
                &format!("{given} is not a table"),
                "Follow the tables that it reads, or load it with `scd2 apply`.",
            ));
        }
        Ok(Sought { schema, name, oid })
    }

    pub fn survey(&mut self, slot: &str, sought: &[Sought]) -> Result<Survey> {
        parse_survey(self.run(&survey_query(slot, sought))?)
    }

    /// The survey as another connection's snapshot has it.
    pub fn survey_on(
        &self,
        connection: &mut Direct,
        slot: &str,
        sought: &[Sought],
    ) -> Result<Survey> {
        parse_survey(self.run_on(connection, &survey_query(slot, sought))?)
    }

    /// The names of the history's types for these types and typmods.
    pub fn history_types(&mut self, types: &[(Oid, i32)]) -> Result<Vec<String>> {
        let oids = sql::list(types.iter().map(|it| it.0.to_string()));
        let typmods = sql::list(types.iter().map(|it| it.1.to_string()));
        let arguments = [oids, typmods].map(|it| format!("{{{it}}}"));
        let rows = self.run(&with_arguments(include_str!("types.sql"), arguments))?;
        Ok(rows.into_iter().flatten().flatten().collect())
    }

    /// Makes a new one, in place of any that there is.
    pub fn create_publication(&mut self, name: &str) -> Result<()> {
        // Unless they are published, generated columns stop the updates of a table whose identity is the whole row.
        let generated = if self.version >= 180_000 {
            ", publish_generated_columns = stored"
        } else {
            ""
        };
        let name = quote(name);
        let sql = format!(
            "DROP PUBLICATION IF EXISTS {name}; CREATE PUBLICATION {name} WITH (publish_via_partition_root = true{generated})"
        );
        self.run(&sql)
            .map(drop)
            .map_err(|error| match &*error.sqlstate {
                "42501" => {
                    error.hint("The role needs CREATE on the database, to make a publication.")
                }
                _ => error,
            })
    }

    pub fn publish(&mut self, publication: &str, table: &Description) -> Result<()> {
        self.run(&format!(
            "ALTER PUBLICATION {} ADD TABLE ONLY {}",
            quote(publication),
            table.name
        ))
        .map(drop)
    }

    pub fn withdraw(&mut self, publication: &str, table: &str) -> Result<()> {
        self.run(&format!(
            "ALTER PUBLICATION {} DROP TABLE ONLY {table}",
            quote(publication)
        ))
        .map(drop)
    }

    pub fn drop_publication(&mut self, name: &str) -> Result<()> {
        self.run(&format!("DROP PUBLICATION IF EXISTS {}", quote(name)))
            .map(drop)
    }

    /// This database's lasting slots that nothing reads now, and whose names differ from this one only in the suffix.
    pub fn idle_namesakes(&mut self, slot: &str) -> Result<Vec<String>> {
        let slot = literal(slot);
        let rows = self.run(&format!(
            "SELECT slot_name FROM pg_replication_slots
             WHERE left(slot_name, -8) = left({slot}, -8) AND slot_name <> {slot} AND database = current_database() AND NOT active"
        ))?;
        Ok(rows.into_iter().flatten().flatten().collect())
    }

    /// Makes a lasting slot that starts where a temporary one does.
    pub fn keep_slot(&mut self, temporary: &str, slot: &str) -> Result<()> {
        let [temporary, slot] = [temporary, slot].map(literal);
        self.run(&format!(
            "SELECT pg_copy_logical_replication_slot({temporary}, {slot}, false)"
        ))
        .map(drop)
    }

    pub fn drop_slot(&mut self, slot: &str) -> Result<()> {
        self.wait_for_slot(slot, "NOT active")?;
        let slot = literal(slot);
        self.run(&format!("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = {slot}"))
            .map(drop)
    }

    /// A connection that streams the commits from this place on.
    pub fn start_stream(&mut self, slot: &str, from: Lsn) -> Result<Direct> {
        let mut connection = self.replicate()?;
        self.wait_for_slot(slot, "NOT active")?;
        let (name, from) = (quote(slot), spell_lsn(from));
        let names = name.replace('\'', "''");
        let start = format!(
            "START_REPLICATION SLOT {name} LOGICAL {from} (proto_version '1', publication_names '{names}')"
        );
        self.run_on(&mut connection, &start).map(|_| connection)
    }
}

/// A replication connection takes no parameters, so each goes in as a constant.
fn with_arguments(query: &str, [first, second]: [String; 2]) -> String {
    let (start, rest) = query.split_once("$1").unwrap_or_default();
    let (between, end) = rest.split_once("$2").unwrap_or_default();
    format!(
        "{start}{}{between}{}{end}",
        literal(&first),
        literal(&second)
    )
}

fn survey_query(slot: &str, sought: &[Sought]) -> String {
    let sought = serde_json::json!(sought).to_string();
    with_arguments(include_str!("survey.sql"), [slot.to_owned(), sought])
}

fn parse_survey(rows: Vec<Texts>) -> Result<Survey> {
    let [json] = cells(rows);
    serde_json::from_str(&json).map_err(|cause| {
        Error::new(
            Code::CannotFollow,
            format!("the source's catalog cannot be read: {cause}"),
        )
    })
}
