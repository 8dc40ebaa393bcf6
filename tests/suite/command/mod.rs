//! The `scd2` program, as users run it. The scenarios and the random tests cover what its loads store.

mod bad_rows;
mod casts;
mod connections;
mod extracts;
mod files;
mod history;
mod interruptions;
mod past;
mod projects;
mod running;
mod sharing;
mod types;
mod usage;

use crate::support::{Database, Session, Shell};

/// A database with no extension, and a shell and a session of a role with only `CREATE` on one schema.
struct Managed {
    shell: Shell,
    sql: Session,
    url: url::Url,
    admin: Database,
}

impl Managed {
    fn new() -> Managed {
        Managed::within(Database::without_extension())
    }

    /// It has a table `source` of three keys, and a file `spec.yaml` for it.
    fn within(mut admin: Database) -> Managed {
        let role = admin.create_role("loader");
        let name = admin.name().to_owned();
        admin.run(&format!("GRANT CREATE ON SCHEMA public TO {role}; REVOKE TEMPORARY ON DATABASE {name} FROM PUBLIC"));
        let (url, mut sql) = (admin.url_as(&role), admin.connect_as(&role));
        sql.run("CREATE TABLE source (id, v) AS VALUES (1, 'a'), (2, 'a'), (3, 'a')");
        let shell = Shell::at(&url);
        shell.write("spec.yaml", "key: id\nmissing: close\n");
        Managed {
            shell,
            sql,
            url,
            admin,
        }
    }

    /// Loaded once. Then key 1 changes, 3 leaves and 4 arrives in the source.
    fn pending(mut self) -> Managed {
        self.shell.run(FIRST);
        self.sql
            .run("UPDATE source SET v = 'b' WHERE id = 1; UPDATE source SET id = 4 WHERE id = 3");
        self
    }

    #[track_caller]
    fn history(&mut self) -> Vec<String> {
        self.sql
            .lines("SELECT id, v, is_current FROM target ORDER BY id, valid_from")
    }

    /// Polls until a query gives a row.
    #[track_caller]
    fn wait_for(&mut self, query: &str) {
        let give_up = std::time::Instant::now() + std::time::Duration::from_secs(120);
        while self.admin.rows(query).is_empty() {
            assert!(
                std::time::Instant::now() < give_up,
                "it never came to {query}"
            );
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }
}

const FIRST: &str = "scd2 apply target --source source --spec spec.yaml --as-of 2024-01-01";
const SECOND: &str = "scd2 apply target --as-of 2024-01-02";

/// The history before and after [`SECOND`].
const BEFORE: [&str; 3] = ["1|a|t", "2|a|t", "3|a|t"];
const AFTER: [&str; 5] = ["1|a|f", "1|b|t", "2|a|t", "3|a|f", "4|a|t"];

/// The command's sessions in this database.
const ITS_SESSIONS: &str =
    "SELECT FROM pg_stat_activity WHERE application_name = 'scd2' AND datname = current_database()";
