//! The tests that hold the promises of docs/guarantees.md, a module per topic.

mod backups;
mod columns;
mod constraints;
mod erase;
mod faults;
mod growth;
mod limits;
mod memory;
mod names;
mod planted;
mod privileges;
mod races;
mod surroundings;
mod undo;
mod values;
mod watermarks;

use std::process::Command;

use crate::support::{Background, Database, Session, contents, everything, root, run};

#[test]
fn the_page_names_only_tests_that_exist() {
    let page = std::fs::read_to_string(root().join("tests/suite/guarantees/README.md")).unwrap();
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

/// Makes a role that may create objects in the schema `public`, and connects as it.
fn ordinary_role(db: &mut Database, prefix: &str) -> (String, Session) {
    let role = db.create_role(prefix);
    db.run(&format!("GRANT CREATE ON SCHEMA public TO {role}"));
    let session = db.connect_as(&role);
    (role, session)
}
