//! One connection, with results as text.

use std::str::FromStr;
use std::sync::{Arc, Mutex};

use postgres::error::DbError;
use postgres::{Client, Config, NoTls, SimpleQueryMessage};

/// An error, warning or notice from the server. A field that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub severity: String,
    pub sqlstate: String,
    pub message: String,
    pub detail: String,
    pub hint: String,
}

impl Report {
    /// The message, detail and hint, a line each.
    pub fn text(&self) -> String {
        format!("{}\n{}\n{}", self.message, self.detail, self.hint)
    }
}

impl From<&DbError> for Report {
    fn from(error: &DbError) -> Self {
        Report {
            severity: error.severity().to_owned(),
            sqlstate: error.code().code().to_owned(),
            message: error.message().to_owned(),
            detail: error.detail().unwrap_or_default().to_owned(),
            hint: error.hint().unwrap_or_default().to_owned(),
        }
    }
}

impl From<postgres::Error> for Report {
    /// A lost connection becomes a report with no SQLSTATE.
    fn from(error: postgres::Error) -> Self {
        match error.as_db_error() {
            Some(from_server) => from_server.into(),
            None => Report {
                message: error.to_string(),
                ..Report::default()
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Extension,
    /// As the command does, with no extension.
    Connection,
    /// Either, at random from call to call.
    InTurns,
}

/// A connection. Its methods take one or more statements, and panic on an unexpected outcome.
pub struct Session {
    /// For what the methods do not cover: parameters, COPY, cancelling.
    pub client: Client,
    /// How a rig that is given this session makes its calls.
    pub way: Way,
    pub address: String,
    notices: Arc<Mutex<Vec<Report>>>,
}

impl Session {
    #[track_caller]
    pub fn connect(url: &str) -> Session {
        let notices = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&notices);
        let client = Config::from_str(url)
            .expect("a Postgres URL")
            .notice_callback(move |notice| sink.lock().unwrap().push(Report::from(&notice)))
            .connect(NoTls)
            .expect("a running server");
        Session {
            client,
            way: Way::Extension,
            address: url.to_owned(),
            notices,
        }
    }

    /// The rows of the last statement that has a result, or the error.
    pub fn try_rows(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>, Report> {
        let mut rows = Vec::new();
        for message in self.client.simple_query(sql)? {
            match message {
                SimpleQueryMessage::RowDescription(_) => rows.clear(),
                SimpleQueryMessage::Row(row) => {
                    let cells = (0..row.len()).map(|i| row.get(i).map(str::to_owned));
                    rows.push(cells.collect());
                }
                _ => {}
            }
        }
        Ok(rows)
    }

    /// The rows as Postgres prints them, with `None` for NULL.
    #[track_caller]
    pub fn rows(&mut self, sql: &str) -> Vec<Vec<Option<String>>> {
        match self.try_rows(sql) {
            Ok(rows) => rows,
            Err(error) => panic!("{sql}\nfailed: {error:#?}"),
        }
    }

    #[track_caller]
    pub fn run(&mut self, sql: &str) {
        self.rows(sql);
    }

    /// Each row as one line, such as `1|Oslo|NULL`.
    #[track_caller]
    pub fn lines(&mut self, sql: &str) -> Vec<String> {
        let line = |row: &Vec<Option<String>>| {
            let cells = row.iter().map(|cell| cell.as_deref().unwrap_or("NULL"));
            cells.collect::<Vec<_>>().join("|")
        };
        self.rows(sql).iter().map(line).collect()
    }

    /// The only row, as a line.
    #[track_caller]
    pub fn value(&mut self, sql: &str) -> String {
        let mut lines = self.lines(sql);
        assert_eq!(lines.len(), 1, "{sql}\nshould give one row: {lines:?}");
        lines.remove(0)
    }

    /// The error that the SQL must raise.
    #[track_caller]
    pub fn error(&mut self, sql: &str) -> Report {
        match self.try_rows(sql) {
            Ok(rows) => panic!("{sql}\nshould fail, but gave {rows:?}"),
            Err(error) => error,
        }
    }

    /// The notices and warnings received since the last call.
    pub fn take_notices(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.notices.lock().unwrap())
    }
}
