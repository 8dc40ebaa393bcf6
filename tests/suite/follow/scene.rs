//! An application's server, a history, and the command between them.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::support::{Database, Ran, Server, Session, Shell, run};

/// `large()` is stored out of line, so the stream leaves it out of an update that does not change it.
const LARGE: &str = "CREATE FUNCTION large() RETURNS text
    RETURN (SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 200))";

/// Making a slot waits for every transaction on its server, so no two tests share one.
pub fn logical_server(settings: &[&str]) -> Server {
    Server::start(&[&["wal_level=logical", "fsync=off"], settings].concat())
}

/// A session of a new role that has the rights which the manual names, and no others.
fn ordinary_session(db: &mut Database, attributes: &str) -> Session {
    let (role, name) = (db.create_role("user"), db.name().to_owned());
    db.run(&format!(
        "ALTER ROLE {role} {attributes}; GRANT CREATE ON DATABASE {name} TO {role}; GRANT CREATE ON SCHEMA public TO {role}"
    ));
    db.connect_as(&role)
}

pub struct Scene {
    /// The role that owns the tables, and follows them.
    pub app: Session,
    /// The role that owns the history, with its schema first in the search path.
    pub history: Session,
    pub shell: Shell,
    /// What every command is given.
    pub flags: String,
    /// The source's superuser.
    pub admin: Database,
    _warehouse: Option<Database>,
    pub server: Server,
}

impl Scene {
    /// The history is on the suite's server, which has no logical WAL.
    pub fn apart() -> Scene {
        Scene::new(logical_server(&[]), Some(Database::without_extension()))
    }

    pub fn together() -> Scene {
        Scene::new(logical_server(&[]), None)
    }

    pub fn new(server: Server, mut warehouse: Option<Database>) -> Scene {
        let mut admin = server.database_without_extension();
        let mut app = ordinary_session(&mut admin, "REPLICATION");
        app.run(LARGE);
        let (history, source_flag) = match &mut warehouse {
            Some(it) => (
                ordinary_session(it, "NOREPLICATION"),
                format!("--source-db {}", app.address),
            ),
            None => (Session::connect(&app.address), String::new()),
        };
        let mut scene = Scene {
            shell: Shell::at(&history.address.parse().unwrap()),
            flags: format!("--into history {source_flag}"),
            app,
            history,
            admin,
            _warehouse: warehouse,
            server,
        };
        scene.reconnect();
        scene
    }

    pub fn reconnect(&mut self) {
        self.app = Session::connect(&self.app.address);
        self.history = Session::connect(&self.history.address);
        self.history.run("SET search_path = history, public");
    }

    pub fn version(&mut self) -> u32 {
        self.app
            .value("SHOW server_version_num")
            .parse::<u32>()
            .unwrap()
            / 10_000
    }

    pub fn line(&self, words: &str) -> String {
        format!("scd2 {words} {}", self.flags)
    }

    /// Catches up, and gives all that the command said.
    #[track_caller]
    pub fn follow(&self, tables: &str) -> String {
        self.shell
            .fail(&self.line(&format!("follow --once {tables}")), 0, &[])
    }

    /// Runs each statement in a transaction of its own, and then catches up.
    #[track_caller]
    pub fn commit(&mut self, transactions: &[&str]) -> String {
        transactions.iter().for_each(|sql| self.app.run(sql));
        self.follow("")
    }

    #[track_caller]
    pub fn refuses(&self, words: &str, phrases: &[&str]) {
        self.shell.fail(&self.line(words), 1, phrases);
    }

    /// Gives tables their specs, which are in flow style.
    pub fn give_specs(&self, specs: &[(&str, &str)]) {
        let tables = String::from_iter(
            specs
                .iter()
                .map(|(table, spec)| format!("    {table}: {spec}\n")),
        );
        self.shell.write(
            "scd2.yaml",
            format!("follow:\n  into: history\n  tables:\n{tables}"),
        );
    }

    /// What it says goes to the end of the file `log`.
    pub fn start(&self, words: &str) -> Follower {
        Follower(Some(self.shell.start(&format!(
            "exec {} >>log 2>&1",
            self.line(&format!("follow {words}"))
        ))))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.shell.folder().join("log")).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Scene) -> bool) {
        let give_up = Instant::now() + Duration::from_secs(60);
        while !holds(self) {
            assert!(
                Instant::now() < give_up,
                "it never came to this: {what}\n{}",
                self.log()
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, phrase: &str) {
        self.wait_until(phrase, |it| it.log().contains(phrase));
    }

    /// Waits until the history has all that is committed now.
    #[track_caller]
    pub fn wait_for_follower(&mut self) {
        let sql = format!(
            "SELECT 1 FROM scd2_follower WHERE complete_at >= '{}'",
            self.app.value("SELECT clock_timestamp()")
        );
        self.wait_until("it has caught up", |it| {
            it.history.try_rows(&sql).is_ok_and(|rows| !rows.is_empty())
        });
    }

    /// Each key's versions on a line: these columns, then `>` if the next follows at once, `/` before a gap, and `.`
    /// at the key's end.
    #[track_caller]
    pub fn stories(&mut self, table: &str, columns: &str) -> Vec<String> {
        self.history.lines(&format!(
            "SELECT id || ': ' || string_agg(text, '' ORDER BY valid_from) FROM (
                 SELECT id, valid_from, array_to_string(ARRAY[{}], ',', '-') || CASE
                     WHEN valid_to IS NULL THEN ''
                     WHEN lead(valid_from) OVER key IS NULL THEN '.'
                     WHEN lead(valid_from) OVER key = valid_to THEN ' > ' ELSE ' / ' END AS text
                 FROM history.{table} WINDOW key AS (PARTITION BY id ORDER BY valid_from)) version
             GROUP BY id ORDER BY id",
            Vec::from_iter(columns.split(", ").map(|it| format!("({it})::text"))).join(", ")
        ))
    }

    /// The open versions have the table's rows, in all the columns that are not generated.
    #[track_caller]
    pub fn assert_current(&mut self, table: &str) {
        let columns = self.app.value(&format!(
            "SELECT string_agg(format('%I::text', attname), ', ') FROM pg_attribute
             WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''"
        ));
        let mut stored = self.history.rows(&format!(
            "SELECT {columns} FROM history.{table} WHERE is_current"
        ));
        let mut live = self.app.rows(&format!("SELECT {columns} FROM {table}"));
        stored.sort();
        live.sort();
        assert_eq!(stored, live, "{columns}");
        self.shell.run(&format!("scd2 check 'history.{table}'"));
    }

    /// The source's slots and publications.
    pub fn traces(&mut self) -> String {
        self.app.value("SELECT (SELECT count(*) FROM pg_replication_slots WHERE NOT temporary), count(*) FROM pg_publication")
    }
}

/// A follower that is running. It is killed with this value.
pub struct Follower(Option<Child>);

impl Follower {
    pub fn is_running(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_none()
    }

    /// Sends SIGTERM, and gives its exit status.
    pub fn stop(mut self) -> i32 {
        let child = self.0.take().unwrap();
        run(Command::new("bash").args(["-c", &format!("kill -TERM {}", child.id())]));
        Ran::from(child.wait_with_output().unwrap()).status
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
