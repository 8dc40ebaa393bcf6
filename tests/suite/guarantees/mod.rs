//! The tests that hold the promises of docs/guarantees.md, a module per topic.

mod backups;
mod columns;
mod constraints;
mod erase;
mod faults;
mod limits;
mod memory;
mod names;
mod planted;
mod privileges;
mod races;
mod surroundings;
mod undo;
mod values;

use std::process::Command;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::support::{Database, Report, Session, root, run};

#[test]
fn the_page_names_only_tests_that_exist() {
    let page = std::fs::read_to_string(root().join("docs/guarantees.md")).unwrap();
    let tests = run(Command::new(std::env::current_exe().unwrap()).arg("--list"));
    let last_cells = page
        .lines()
        .filter_map(|line| line.strip_suffix("` |")?.rsplit_once("| `"));
    let names: Vec<_> = last_cells
        .flat_map(|(_, cell)| cell.split("`, `"))
        .collect();
    assert!(!names.is_empty());
    for name in names {
        assert!(
            tests.contains(&format!("{name}:")),
            "no test is called {name}"
        );
    }
}

/// Three keys, loaded once. Then key 1 changes, 3 leaves and 4 arrives in the source.
const PENDING: &str = "
    CREATE TABLE source (id, v) AS VALUES (1, 'a'), (2, 'a'), (3, 'a');
    SELECT scd2_apply('target', 'source', '{key: id, missing: close}', '2024-01-01');
    UPDATE source SET v = 'b' WHERE id = 1;
    UPDATE source SET id = 4 WHERE id = 3";

/// Loads what [`PENDING`] left in the source.
const LOAD: &str =
    "SELECT added, versioned, closed FROM scd2_apply('target', as_of => '2024-01-02')";

/// [`history`] before and after [`LOAD`].
const BEFORE: [&str; 3] = ["1|a|t", "2|a|t", "3|a|t"];
const AFTER: [&str; 5] = ["1|a|f", "1|b|t", "2|a|t", "3|a|f", "4|a|t"];

fn pending() -> Database {
    let mut db = Database::create();
    db.run(PENDING);
    db
}

/// The versions of a target, which must pass `scd2_check`.
#[track_caller]
fn history(session: &mut Session, target: &str) -> Vec<String> {
    assert_sound(session, target);
    session.lines(&format!(
        "SELECT id, v, is_current FROM {target} ORDER BY id, valid_from"
    ))
}

#[track_caller]
fn assert_sound(session: &mut Session, target: &str) {
    let target = crate::support::literal(target);
    let violations = session.lines(&format!("SELECT * FROM scd2_check({target})"));
    assert_eq!(violations, [""; 0]);
}

#[track_caller]
fn contents(session: &mut Session, table: &str) -> Vec<String> {
    session.lines(&format!(
        "SELECT whole::text FROM {table} whole ORDER BY whole::text COLLATE \"C\""
    ))
}

/// Every row of every table in the database, companions included, after its table's name.
#[track_caller]
fn everything(session: &mut Session) -> Vec<String> {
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

/// Makes a role that may create objects in the schema `public`, and connects as it.
fn ordinary_role(db: &mut Database, prefix: &str) -> (String, Session) {
    let role = db.create_role(prefix);
    db.run(&format!("GRANT CREATE ON SCHEMA public TO {role}"));
    let session = db.connect_as(&role);
    (role, session)
}

/// SQL that runs in a session of its own while the test goes on.
struct Background {
    pid: String,
    thread: JoinHandle<(Result<String, Report>, Session)>,
}

impl Background {
    fn start(mut session: Session, sql: &str) -> Self {
        let (pid, sql) = (session.value("SELECT pg_backend_pid()"), sql.to_owned());
        let thread = std::thread::spawn(move || {
            let cells = |rows: Vec<Vec<_>>| rows.into_iter().flatten().flatten();
            let outcome = session.try_rows(&sql);
            let outcome = outcome.map(|rows| cells(rows).collect::<Vec<String>>().join("|"));
            (outcome, session)
        });
        Self { pid, thread }
    }

    /// Starts the SQL, and returns once it waits for a lock.
    #[track_caller]
    fn blocked(db: &mut Database, sql: &str) -> Self {
        let background = Self::start(db.connect(), sql);
        background.wait_until(db, "cardinality(pg_blocking_pids(pid)) > 0");
        background
    }

    /// Polls until its row of `pg_stat_activity` meets a condition.
    #[track_caller]
    fn wait_until(&self, observer: &mut Session, condition: &str) {
        let give_up = Instant::now() + Duration::from_secs(300);
        let sql = format!(
            "SELECT pg_stat_clear_snapshot();
             SELECT 1 FROM pg_stat_activity WHERE pid = {} AND {condition}",
            self.pid
        );
        while observer.rows(&sql).is_empty() {
            assert!(!self.thread.is_finished(), "it ended before {condition}");
            assert!(Instant::now() < give_up, "it never came to {condition}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// The cells of its result as one line, or its error, and then the session.
    fn finish(self) -> (Result<String, Report>, Session) {
        self.thread.join().unwrap()
    }

    #[track_caller]
    fn value(self) -> String {
        self.finish().0.unwrap()
    }
}
