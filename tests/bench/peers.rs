//! The loaders under test. Each keeps its target, `dim`, in a schema of its own.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::extracts::{by_dlt, by_duckdb, csv, parquet, psql};
use crate::shape::{Night, Shape};
use crate::stage::time;
use crate::support::{Conditions, Database, Relay, Session, literal, root, run, tool};

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Scd2,
    /// With `keep_revisions: all`.
    KeepingRevisions,
    /// Another build of the extension's library, which `BASELINE` names.
    Baseline,
    Command(Feed),
    Handwritten,
    /// From a CSV file, by way of an unlogged table.
    HandwrittenAfterCopy,
    Dbt,
    Sqlmesh,
    Dlt,
    /// From a file into a table of its own, with no Postgres.
    Duckdb(Feed),
    /// Not a loader, but the least that one must do: copy and index, or read both tables.
    Floor,
}

/// Where the command gets its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    Relation,
    /// A relation, with 20 ms added to each round trip.
    Distant,
    Csv,
    Parquet,
}

impl Feed {
    pub const CSV_TYPES: [&str; 6] = [
        "--type=id=bigint",
        "--type=segment=integer",
        "--type=credit_limit=numeric(12,2)",
        "--type=birth_date=date",
        "--type=active=boolean",
        "--type=updated_at=timestamp",
    ];
}

/// One peer's turn.
pub struct Load<'a> {
    pub shape: &'a Shape,
    pub night: &'a Night<'a>,
    pub is_first: bool,
    /// A folder for the peer's project, which lasts for the run.
    pub folder: &'a Path,
}

impl Peer {
    pub const ALL: [Peer; 6] = [
        Peer::Scd2,
        Peer::Baseline,
        Peer::Handwritten,
        Peer::Dbt,
        Peer::Sqlmesh,
        Peer::Floor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Peer::Scd2 => "scd2",
            Peer::KeepingRevisions => "keeping",
            Peer::Baseline => "baseline",
            Peer::Command(Feed::Relation) => "relation",
            Peer::Command(Feed::Distant) => "distant",
            Peer::Command(Feed::Csv) => "csv",
            Peer::Command(Feed::Parquet) => "parquet",
            Peer::Handwritten => "sql",
            Peer::HandwrittenAfterCopy => "sql_after_copy",
            Peer::Dlt => "dlt",
            Peer::Duckdb(Feed::Parquet) => "duckdb_parquet",
            Peer::Duckdb(_) => "duckdb_csv",
            Peer::Dbt => "dbt",
            Peer::Sqlmesh => "sqlmesh",
            Peer::Floor => "floor",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Peer::Scd2 => "scd2",
            Peer::KeepingRevisions => "scd2, with `keep_revisions: all`",
            Peer::Baseline => "Baseline",
            Peer::Command(Feed::Relation) => "Command, from a relation",
            Peer::Command(Feed::Distant) => "Command, from a relation 20 ms away",
            Peer::Command(Feed::Csv) => "Command, from CSV",
            Peer::Command(Feed::Parquet) => "Command, from Parquet",
            Peer::Handwritten => "Hand-written SQL",
            Peer::HandwrittenAfterCopy => "`\\copy` and hand-written SQL",
            Peer::Dlt => "dlt",
            Peer::Duckdb(Feed::Parquet) => "DuckDB, from Parquet",
            Peer::Duckdb(_) => "DuckDB, from CSV",
            Peer::Dbt => "dbt snapshot",
            Peer::Sqlmesh => "SQLMesh",
            Peer::Floor => "Floor",
        }
    }

    pub fn schema(self) -> String {
        format!("by_{}", self.name())
    }

    pub fn target(self) -> String {
        match self {
            Peer::Handwritten | Peer::HandwrittenAfterCopy => {
                format!("{}.handwritten_dim", self.schema())
            }
            _ => format!("{}.dim", self.schema()),
        }
    }

    /// The columns that hold a version's start and end.
    pub fn interval(self, shape: &Shape) -> (&'static str, &'static str) {
        if self == Peer::Dbt || shape.dbt_layout {
            ("dbt_valid_from", "dbt_valid_to")
        } else if self == Peer::Dlt {
            ("_dlt_valid_from", "_dlt_valid_to")
        } else {
            ("valid_from", "valid_to")
        }
    }

    /// Loads one night's source, and returns the seconds that count.
    pub fn load(self, database: &mut Database, load: &Load) -> f64 {
        let (source, date) = (load.shape.source(load.night), load.night.date);
        let (schema, target) = (self.schema(), self.target());
        let sql = match (self, load.is_first) {
            (Peer::Dbt, _) => return time_in_server(dbt(database, load), database, &source),
            (Peer::Sqlmesh, _) => return time_in_server(sqlmesh(database, load), database, &source),
            (Peer::Command(feed), _) => return by_command(database, &target, feed, load),
            (Peer::Dlt, _) => {
                let mut dlt = by_dlt("load");
                dlt.arg(parquet(database, &source, load.folder)).args([database.url().as_str(), &schema]).arg(load.folder);
                return run(&mut dlt).parse().unwrap();
            }
            (Peer::Duckdb(feed), _) => {
                let write = if feed == Feed::Parquet { parquet } else { csv };
                let file = write(database, &source, load.folder);
                return run(by_duckdb("load", self.name(), load.folder).arg(file).arg(date)).parse().unwrap();
            }
            (Peer::HandwrittenAfterCopy, is_first) => {
                let stage = format!("CREATE UNLOGGED TABLE {schema}.staged (LIKE {source})");
                let copy = format!("\\copy {schema}.staged FROM '{}' CSV HEADER", csv(database, &source, load.folder).display());
                let call = handwritten(&schema, "staged", date, is_first);
                let mut psql = psql(database, &[&stage, &copy, &call]);
                let seconds = time_whole(&mut psql);
                database.run(&format!("DROP TABLE {schema}.staged"));
                return seconds;
            }
            (Peer::Scd2, _) => apply(&target, &source, &load.shape.spec(), date),
            (Peer::KeepingRevisions, _) => apply(&target, &source, &(load.shape.spec() + "keep_revisions: all"), date),
            (Peer::Baseline, _) => return by_baseline(database, &apply(&target, &source, &load.shape.spec(), date)),
            (Peer::Handwritten, is_first) => handwritten(&schema, &source, date, is_first),
            (Peer::Floor, true) => format!(
                "CREATE TABLE {target} AS
                 SELECT row_number() OVER () AS sk, *, timestamp '{date}' AS valid_from FROM {source};
                 ALTER TABLE {target} ADD PRIMARY KEY (sk), ADD UNIQUE (id, valid_from)"
            ),
            // Counting the last column makes Postgres walk through each whole row.
            (Peer::Floor, false) => format!(
                "SELECT count(updated_at) FROM {source}; SELECT count(updated_at) FROM {target}"
            ),
        };
        // A new connection, as a nightly job would have, and as dbt and SQLMesh do.
        time(&mut database.connect(), &sql)
    }

    /// Gives each key its closed versions directly, since ten more loads would take minutes.
    pub fn add_closed_versions(self, session: &mut Session, shape: &Shape) {
        let (target, key) = (self.target(), shape.key_columns());
        let (from, to) = self.interval(shape);
        let tracked = shape.tracked_columns();
        let older = tracked.replace("city", "city || age");
        let (columns, values) = match self {
            Peer::Scd2 | Peer::Baseline => (
                "version_id, is_current, row_hash",
                format!("version_id + age * 1e12, false, scd2_row_hash({older})"),
            ),
            Peer::Dbt => (
                "dbt_scd_id, dbt_updated_at",
                "md5(dbt_scd_id || age), dbt_updated_at".to_owned(),
            ),
            _ => unreachable!("only scd2 and dbt load the other shapes"),
        };
        session.run(&format!(
            "INSERT INTO {target} ({key}, {tracked}, updated_at, {from}, {to}, {columns})
             SELECT {key}, {older}, updated_at,
                    {from} - age * interval '1 day', {from} - (age - 1) * interval '1 day', {values}
             FROM generate_series({}, 1, -1) age, {target}",
            shape.closed_versions
        ));
    }
}

fn handwritten(schema: &str, source: &str, date: &str, is_first: bool) -> String {
    let procedure = if is_first {
        "handwritten_first"
    } else {
        "handwritten_next"
    };
    format!("SET LOCAL search_path = {schema}, public; CALL {procedure}('{source}', '{date}')")
}

/// With the program's start.
pub fn time_whole(command: &mut Command) -> f64 {
    let start = Instant::now();
    run(command);
    start.elapsed().as_secs_f64()
}

/// `scd2 apply`, still without a source.
pub fn command(url: &url::Url, target: &str, (spec, date): (&str, &str), folder: &Path) -> Command {
    write(folder, "spec.yaml", spec);
    let mut command = Command::new(root().join("target/release/scd2"));
    command
        .current_dir(folder)
        .args(["apply", target, "--spec=spec.yaml", "--as-of", date]);
    command.arg(format!("--db={url}"));
    command
}

fn by_command(database: &Database, target: &str, feed: Feed, load: &Load) -> f64 {
    let source = load.shape.source(load.night);
    let relay = Relay::to(
        &database.url(),
        Conditions {
            delay: Duration::from_millis(20),
            ..Conditions::default()
        },
    );
    let url = if feed == Feed::Distant {
        relay.url.clone()
    } else {
        database.url()
    };
    let mut command = command(
        &url,
        target,
        (&load.shape.spec(), load.night.date),
        load.folder,
    );
    time_whole(match feed {
        Feed::Relation | Feed::Distant => command.args(["--source", &source]),
        Feed::Csv => command
            .arg("--file")
            .arg(csv(database, &source, load.folder))
            .args(Feed::CSV_TYPES),
        Feed::Parquet => command
            .arg("--file")
            .arg(parquet(database, &source, load.folder)),
    })
}

/// Points all the extension's functions at the other library, since a load's workers call some of them too.
/// Each load has a backend of its own, so the two libraries never meet.
fn by_baseline(database: &mut Database, load: &str) -> f64 {
    let (ours, theirs) = (
        "'$libdir/scd2'",
        literal(&std::env::var("BASELINE").unwrap()),
    );
    let point = |database: &mut Database, from: &str, to: &str| {
        let moved = database.lines(&format!(
            "UPDATE pg_proc SET probin = {to} WHERE probin = {from} RETURNING proname"
        ));
        assert!(moved.iter().any(|it| it == "scd2_apply"), "{moved:?}");
    };
    point(database, ours, &theirs);
    let seconds = time(&mut database.connect(), load);
    point(database, &theirs, ours);
    seconds
}

pub fn apply(target: &str, source: &str, spec: &str, as_of: &str) -> String {
    let spec = literal(spec);
    format!("SELECT * FROM scd2_apply('{target}', '{source}', {spec}, as_of => '{as_of}')")
}

/// Runs a tool that reads the view `tonight`, and returns the seconds that the server spent on its
/// statements. That leaves out its start-up, and all of its own work between statements.
fn time_in_server(mut command: Command, database: &mut Database, source: &str) -> f64 {
    database.run(&format!(
        "DROP VIEW IF EXISTS tonight; CREATE VIEW tonight AS TABLE {source}"
    ));
    // Or this session's earlier work could be reported late, and land in the tool's time.
    database.run("SELECT pg_stat_force_next_flush()");
    let before = active_seconds(database);
    run(&mut command);
    active_seconds(database) - before
}

/// The time that all sessions have spent running statements in the database.
fn active_seconds(database: &Database) -> f64 {
    // The observer connects elsewhere, to stay out of its own count.
    let mut observer = Session::connect(database.url().join("postgres").unwrap().as_str());
    let this = format!("WHERE datname = '{}'", database.name());
    // A session reports its time as it ends. Only the harness's own stays.
    let sessions =
        format!("SELECT count(*) FROM pg_stat_activity {this} AND backend_type = 'client backend'");
    while observer.value(&sessions) != "1" {
        std::thread::sleep(Duration::from_millis(10));
    }
    let seconds = observer.value(&format!(
        "SELECT active_time / 1000 FROM pg_stat_database {this}"
    ));
    seconds.parse().unwrap()
}

fn connection(database: &Database) -> Value {
    let url = database.url();
    json!({
        "type": "postgres",
        "host": url.host_str(),
        "port": url.port(),
        "user": url.username(),
        "password": url.password(),
        "database": database.name(),
    })
}

fn write(folder: &Path, file: &str, content: impl ToString) {
    let path = folder.join(file);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content.to_string()).unwrap();
}

fn dbt(database: &Database, load: &Load) -> Command {
    let folder = load.folder.join("dbt");
    if load.is_first {
        let mut output = connection(database);
        output["schema"] = Peer::Dbt.schema().into();
        let list = |columns: String| json!(columns.split(", ").collect::<Vec<_>>());
        let snapshot = format!(
            "{{% snapshot dim %}}
             {{{{ config(strategy='check', unique_key={}, check_cols={}, hard_deletes='{}') }}}}
             SELECT * FROM public.tonight
             {{% endsnapshot %}}",
            list(load.shape.key_columns()),
            list(load.shape.tracked_columns()),
            if load.shape.feed {
                "ignore"
            } else {
                "invalidate"
            },
        );
        write(&folder, "snapshots/dim.sql", snapshot);
        write(
            &folder,
            "dbt_project.yml",
            json!({"name": "bench", "profile": "bench"}),
        );
        write(
            &folder,
            "profiles.yml",
            json!({"bench": {"target": "bench", "outputs": {"bench": output}}}),
        );
    }
    let mut command = tool("dbt");
    command
        .current_dir(folder)
        .args(["snapshot", "--profiles-dir", "."]);
    command
}

fn sqlmesh(database: &Database, load: &Load) -> Command {
    let folder = load.folder.join("sqlmesh");
    let mut command = tool("sqlmesh");
    command
        .current_dir(&folder)
        .env("SQLMESH_HOME", load.folder);
    if !load.is_first {
        command.args(["run", "--skip-janitor", "--end", load.night.date]);
        return command;
    }
    // Its own state goes in a file, so that keeping it is not counted.
    let config = json!({
        "gateways": {"bench": {
            "connection": connection(database),
            "state_connection": {"type": "duckdb", "database": "state.db"},
        }},
        "model_defaults": {"dialect": "postgres"},
    });
    let columns = database.connect().lines(&format!(
        "SELECT attname || '::' || format_type(atttypid, atttypmod) FROM pg_attribute
         WHERE attrelid = '{}'::regclass AND attnum > 0 ORDER BY attnum",
        load.shape.source(load.night)
    ));
    let model = format!(
        "MODEL (name {}, cron '@daily', start '2023-12-31', kind SCD_TYPE_2_BY_COLUMN (
           unique_key ({}), columns [{}], invalidate_hard_deletes true));
         SELECT {} FROM public.tonight",
        Peer::Sqlmesh.target(),
        load.shape.key_columns(),
        load.shape.tracked_columns(),
        columns.join(", "),
    );
    write(&folder, "config.yaml", config);
    write(&folder, "models/dim.sql", model);
    command.args([
        "plan",
        "--auto-apply",
        "--no-prompts",
        "--execution-time",
        load.night.date,
    ]);
    command
}
