//! Work that a test leaves running, to interrupt it or race with it.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Database, Report, Session};

/// SQL that runs in a session of its own while the test goes on.
pub struct Background {
    pub pid: String,
    thread: JoinHandle<(Result<String, Report>, Session)>,
}

impl Background {
    pub fn start(mut session: Session, sql: &str) -> Self {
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
    pub fn blocked(db: &mut Database, sql: &str) -> Self {
        let background = Self::start(db.connect(), sql);
        background.wait_until(db, "cardinality(pg_blocking_pids(pid)) > 0");
        background
    }

    /// Polls until its row of `pg_stat_activity` meets a condition.
    #[track_caller]
    pub fn wait_until(&self, observer: &mut Session, condition: &str) {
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
    pub fn finish(self) -> (Result<String, Report>, Session) {
        self.thread.join().unwrap()
    }

    #[track_caller]
    pub fn value(self) -> String {
        self.finish().0.unwrap()
    }
}
