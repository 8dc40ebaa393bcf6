//! What the command need not fetch.

use std::sync::atomic::Ordering::SeqCst;

use crate::support::{Conditions, Database, Relay, Shell};

/// Far less than the keys alone of the tables here would take.
const LITTLE: usize = 60_000;

struct Trial {
    db: Database,
    shell: Shell,
    day: u32,
}

impl Trial {
    /// A table `source` of 5,000 rows, and a view `viewed` of it.
    fn new() -> Self {
        let mut db = Database::without_extension();
        db.run(
            r#"CREATE DOMAIN code AS varchar(9) COLLATE "POSIX";
               CREATE TABLE source AS
               SELECT id, (id % 4)::code AS region, nullif(id % 7, 0) * 1.5 AS amount, json_build_array(id) AS doc,
                      ARRAY[id] AS list, 'note' AS note, date '2024-01-01' AS day, 'U' AS op
               FROM generate_series(1, 5000) id;
               CREATE VIEW viewed AS TABLE source"#,
        );
        let shell = Shell::at(&db.url());
        Self { db, shell, day: 0 }
    }

    /// Loads the next day. Gives the counts, and the bytes that the server sent.
    fn load(&mut self, arguments: &str) -> (String, usize) {
        let relay = Relay::to(&self.db.url(), Conditions::default());
        self.day += 1;
        self.shell.run(&format!(
            "scd2 apply target {arguments} --as-of 2024-02-{:02} --db {}",
            self.day, relay.url
        ));
        let counts = self.db.value(
            "SELECT source_rows, added, versioned, closed, unchanged FROM target__scd2_ledger ORDER BY load_id DESC LIMIT 1",
        );
        (counts, relay.traffic.bytes_received.load(SeqCst))
    }
}

#[test]
fn unchanged_rows_of_a_relation_stay_on_the_server() {
    for (source, spec) in [
        (
            "source",
            "{key: id, missing: close, untracked: note, max_rejects: 1}",
        ),
        (
            "source",
            "{key: [region, id], missing: close, scope: region, untracked: note}",
        ),
        (
            "viewed",
            "{key: [region, id], missing: close, scope: region, untracked: note, deleted: {column: op, value: D}}",
        ),
    ] {
        let mut trial = Trial::new();
        trial.shell.write("spec.yaml", spec);
        trial.load(&format!("--source {source} --spec spec.yaml"));
        trial.db.run(
            r#"UPDATE source SET amount = NULL WHERE id = 1; UPDATE source SET amount = 0 WHERE id = 7;
               UPDATE source SET doc = '[]' WHERE id = 2; UPDATE source SET list = '{}' WHERE id = 3;
               UPDATE source SET amount = amount * 1.00, doc = '[ 4 ]', note = 'other' WHERE id = 4;
               UPDATE source SET id = 5001 WHERE id = 5"#,
        );
        let (counts, bytes) = trial.load("");
        assert_eq!(counts, "5000|1|4|1|4995", "{spec}");
        assert!(bytes < LITTLE, "{bytes} bytes came under {spec}");

        // A key that comes twice has all the rows read, since the join could hide its second row.
        trial.db.run("INSERT INTO source SELECT * FROM source WHERE id = 9; DELETE FROM source WHERE id = 10");
        assert_eq!(trial.load("").0, "5000|0|0|1|5000", "{spec}");
    }
}

#[test]
fn a_file_of_ten_rows_has_its_keys_looked_up() {
    let mut trial = Trial::new();
    trial
        .db
        .run("CREATE VIEW narrow AS SELECT id, note FROM source");
    trial.load("--source narrow --key id");
    trial.db.run("ANALYZE target");
    let rows = String::from_iter((1..=10).map(|id| format!("{id},new\n")));
    trial.shell.write("ten.csv", format!("id,note\n{rows}"));
    let (counts, bytes) = trial.load("--file ten.csv");
    assert_eq!(counts, "10|0|10|0|0");
    assert!(bytes < LITTLE, "{bytes} bytes came");
}

#[test]
fn a_second_open_version_is_not_taken_for_a_missing_key() {
    for missing in ["close", "keep"] {
        let mut trial = Trial::new();
        trial
            .shell
            .write("spec.yaml", format!("{{key: id, missing: {missing}}}"));
        trial.load("--source source --spec spec.yaml");
        trial.db.run(
            "CREATE TEMP TABLE twin AS SELECT * FROM target WHERE id = 7;
             UPDATE twin SET version_id = 9999, valid_from = valid_from + '1 hour';
             DO $$ DECLARE name text; BEGIN
                 FOR name IN SELECT indexrelid::regclass FROM pg_index WHERE indrelid = 'target'::regclass AND NOT indisprimary
                 LOOP EXECUTE 'DROP INDEX ' || name; END LOOP;
             END $$;
             INSERT INTO target TABLE twin",
        );
        let load = "scd2 apply target --as-of 2024-03-01";
        trial.shell.fail(load, 1, &["broken_history", "(id)=(7)"]);
        trial.db.run("DELETE FROM source WHERE id = 8");
        trial.shell.fail(load, 1, &["broken_history", "(id)=(7)"]);
    }
}
