//! Using a history from SQL. The scenarios and the stories cover what corrections and prunings store.

mod changes;
mod joins;
mod keeping;
mod keys;
mod links;
mod members;
mod past;
mod readers;
mod suppression;

use crate::support::{Database, Session};

/// Key 1 is in Oslo from January 1 and in Bergen from February 1. Key 2 is in Lund until February 1.
fn customers(more_spec: &str) -> Database {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE customer (id, city) AS VALUES (1, 'Oslo'), (2, 'Lund');
         SELECT scd2_apply('dim', 'customer', $${{key: id, missing: close, {more_spec}}}$$, '2024-01-01');
         UPDATE customer SET city = 'Bergen';
         DELETE FROM customer WHERE id = 2;
         SELECT scd2_apply('dim', as_of => '2024-02-01')"
    ));
    db
}

/// Gives the counts: linked, relinked, unmatched and inferred.
#[track_caller]
fn link(session: &mut Session, more_spec: &str) -> String {
    session.value(&linking(more_spec))
}

fn linking(more_spec: &str) -> String {
    format!(
        "SELECT linked, relinked, unmatched, inferred
         FROM scd2_link('sale', 'dim', '{{time: sold_on, column: version, {more_spec}}}')"
    )
}

#[track_caller]
fn pointers(session: &mut Session) -> Vec<String> {
    session.lines("SELECT version FROM sale ORDER BY id, sold_on")
}

#[track_caller]
fn refused(session: &mut Session, sql: &str, sqlstate: &str, phrase: &str) {
    let error = session.error(sql);
    assert!(
        error.sqlstate == sqlstate && error.text().contains(phrase),
        "{sql}\n{error:?}"
    );
}
