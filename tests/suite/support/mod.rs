//! What every test needs: a database of its own, sessions in it, and further servers.

mod background;
mod client;
mod database;
mod relay;
mod server;
mod session;
mod shell;

use std::path::Path;
use std::process::Command;

pub use background::Background;
pub use client::{Warnings, client};
pub use database::Database;
pub use relay::{Conditions, Relay};
pub use server::Server;
pub use session::{Report, Session, Way};
pub use shell::{Ran, Shell};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Runs a command that must succeed, and returns its standard output without the last newline.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => panic!("cannot start {command:?}: {error}"),
    };
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?} failed:\n{stdout}\n{stderr}"
    );
    stdout.trim_end_matches('\n').to_owned()
}

/// A command for one of the files in `scripts/`.
pub fn script(name: &str) -> Command {
    Command::new(root().join("scripts").join(name))
}

/// A command for a tool that `scripts/tool` installs on first use: `dbt`, `psql`, `pg_dump`...
pub fn tool(name: &str) -> Command {
    let mut command = script("tool");
    command.arg(name);
    command
}

/// Quotes text as an SQL string literal.
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Quotes a name as an SQL identifier.
pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

#[track_caller]
pub fn contents(session: &mut Session, table: &str) -> Vec<String> {
    session.lines(&format!(
        "SELECT whole::text FROM {table} whole ORDER BY whole::text COLLATE \"C\""
    ))
}

/// Every row of every table in the database, companions included, after its table's name.
#[track_caller]
pub fn everything(session: &mut Session) -> Vec<String> {
    let tables = session.lines(
        "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
         WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1",
    );
    let mut lines = Vec::new();
    for table in tables {
        let rows = contents(session, &table);
        lines.extend(rows.iter().map(|row| format!("{table} {row}")));
        lines.push(table);
    }
    lines
}

/// A name that no other test, in this run or a concurrent one, has.
fn unique_name(prefix: &str) -> String {
    use std::sync::atomic::{AtomicU32, Ordering};
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    format!("{prefix}_{}_{number}", std::process::id())
}
