//! A night's source as a file, for the loaders that read one.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Database, root, run, script, tool};

pub fn psql(database: &Database, commands: &[&str]) -> Command {
    // By its path, so that finding it is not timed.
    let mut psql = Command::new(run(script("tool").args(["--path", "psql"])));
    psql.args([
        database.url().as_str(),
        "--no-psqlrc",
        "--set=ON_ERROR_STOP=1",
    ]);
    psql.args(commands.iter().map(|it| format!("--command={it}")));
    psql
}

pub fn by_dlt(action: &str) -> Command {
    let dlt = PathBuf::from(run(script("tool").args(["--path", "dlt"])));
    let mut python = Command::new(dlt.with_file_name("python"));
    python
        .arg(root().join("tests/bench/by_dlt.py"))
        .arg(action)
        .env("RUNTIME__DLTHUB_TELEMETRY", "false");
    python
}

/// Each kind of file has a database of its own in the folder.
pub fn by_duckdb(action: &str, name: &str, folder: &Path) -> Command {
    let mut python = tool("duckdb");
    python
        .arg(root().join("tests/bench/by_duckdb.py"))
        .arg(action)
        .arg(folder.join(format!("{name}.db")));
    python
}

/// Each is written on first use.
pub fn csv(database: &Database, source: &str, folder: &Path) -> PathBuf {
    let file = folder.join(format!("{source}.csv"));
    if !file.exists() {
        run(&mut psql(
            database,
            &[&format!(
                "\\copy (TABLE {source}) TO '{}' CSV HEADER",
                file.display()
            )],
        ));
    }
    file
}

pub fn parquet(database: &Database, source: &str, folder: &Path) -> PathBuf {
    let file = folder.join(format!("{source}.parquet"));
    if !file.exists() {
        run(by_dlt("convert")
            .arg(csv(database, source, folder))
            .arg(&file));
    }
    file
}
