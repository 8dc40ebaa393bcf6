//! The one error type, shared by every host.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::data::row::Cell;

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $sqlstate:literal;)*) => {
        /// What went wrong. The names and SQLSTATEs are stable across releases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            pub fn sqlstate(self) -> &'static str {
                match self {
                    $(Code::$variant => $sqlstate,)*
                }
            }
        }
    };
}

codes! {
    /// The spec, or an override, has a mistake.
    InvalidSpec = "invalid_spec", "22023";
    /// Another tool's configuration cannot be imported.
    InvalidConfig = "invalid_config", "22023";
    /// An argument is missing or unusable.
    InvalidArgument = "invalid_argument", "22023";
    /// A value cannot be read as its column's type.
    InvalidValue = "invalid_value", "22P02";
    /// Input is past a stated limit.
    LimitExceeded = "limit_exceeded", "54000";
    /// The host has no memory left for the work.
    OutOfMemory = "out_of_memory", "53200";
    /// The spec names a column that does not exist.
    UnknownColumn = "unknown_column", "42703";
    /// A name fits several columns, or two columns would share a name.
    AmbiguousColumn = "ambiguous_column", "42702";
    /// The source has a column that the target lacks, under `new_columns: error`.
    NewColumn = "new_column", "42703";
    /// A loaded column left the source.
    MissingColumn = "missing_column", "42703";
    /// A column's type does not suit its job, or changed in a lossy way.
    TypeMismatch = "type_mismatch", "42804";
    /// The spec changed in a way that stored history cannot follow.
    SpecChanged = "spec_changed", "55000";
    /// A source row has a NULL key.
    NullKey = "null_key", "23502";
    /// A source row has a NULL or infinite time.
    NullTime = "null_time", "23502";
    /// The source has different rows for one key and instant.
    DuplicateKey = "duplicate_key", "23505";
    /// A `fixed` column changed.
    FixedChanged = "fixed_changed", "23514";
    /// Input contradicts stored history, under `late: error`.
    LateInput = "late_input", "22000";
    /// A load would close more keys than `max_missing_fraction` allows.
    MassDeletion = "mass_deletion", "23514";
    /// A load would change more keys than `max_changed_fraction` allows.
    MassChange = "mass_change", "23514";
    /// The load would store overlapping, empty or inverted versions.
    InvalidTimeline = "invalid_timeline", "23514";
    /// The versions already stored for a key are broken.
    BrokenHistory = "broken_history", "23000";
    /// A sighting's record source matches none of its source's patterns.
    UnmatchedRecordSource = "unmatched_record_source", "23514";
    /// A fact has no version, under `unmatched: error`.
    UnmatchedFact = "unmatched_fact", "23503";
    /// There is no such load to undo, or its revisions are gone.
    CannotUndo = "cannot_undo", "55000";
    /// The revisions do not reach back to that clock or load.
    RevisionsGone = "revisions_gone", "55000";
    /// The rows were edited after the load to undo.
    RowsChanged = "rows_changed", "55000";
    /// The dimension follows a live table, which rules the call out.
    Followed = "followed", "55000";
    /// A table or its server cannot be followed.
    CannotFollow = "cannot_follow", "55000";
    /// A dimension or a follower is behind.
    Stale = "stale", "55000";
    /// The target has no remembered source or spec.
    NotRegistered = "not_registered", "55000";
    /// The target or source does not exist.
    UnknownRelation = "unknown_relation", "42P01";
    /// The relation cannot serve as a target or source.
    UnsupportedRelation = "unsupported_relation", "42809";
    /// The caller does not own the target, or row security hides its versions.
    NotPermitted = "not_permitted", "42501";
    /// A companion belongs to another role, or is not what it should be.
    UntrustedCompanion = "untrusted_companion", "42501";
    /// A trigger or rule changed what the load wrote.
    WriteAltered = "write_altered", "27000";
    /// Another load committed after this transaction took its snapshot.
    ConcurrentLoad = "concurrent_load", "40001";
    /// A file or a stream of rows cannot be read.
    InvalidFile = "invalid_file", "22P04";
    /// The server cannot be reached, or the connection was lost before the commit.
    ConnectionFailed = "connection_failed", "08006";
    /// The connection was lost during the commit.
    OutcomeUnknown = "outcome_unknown", "08007";
    /// The caller interrupted the call.
    Cancelled = "cancelled", "57014";
    /// The server raised an error of its own, which has its own SQLSTATE.
    DatabaseError = "database_error", "XX000";
}

/// A position in a document. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// Such as `layout.valid_to` or `track[1]`; empty for the whole document.
    pub path: String,
    pub line: u64,
    pub column: u64,
}

/// A refusal: what is wrong, the facts, and what to do about it.
///
/// ```
/// use scd2_core::{Code, Error};
///
/// let error = Error::new(Code::NullKey, "a key is NULL").hint("Filter it out.").about("dim");
/// assert_eq!(error.message, "dim: a key is NULL");
/// assert_eq!(error.code.sqlstate(), "23502");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub code: Code,
    pub message: String,
    pub detail: Option<String>,
    pub hint: Option<String>,
    /// Where in the spec the cause lies.
    pub place: Option<Place>,
    /// The code's, unless a server gave another.
    pub sqlstate: Cow<'static, str>,
    /// One for each key that the error is about.
    pub clues: Vec<Clue>,
    /// Set by a host whose source rows have an order.
    pub rows: Option<SourceRows>,
    /// The line of a file, or its row, that the message names.
    pub line: Option<u64>,
}

/// Cells that tell the source rows at fault from the rest: a binding's columns, with canonical bytes.
pub type Clue = Vec<(usize, Vec<u8>)>;

#[derive(Clone, Debug, PartialEq)]
pub struct SourceRows {
    /// Empty for a lone source.
    pub source: String,
    pub indexes: Vec<usize>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Report {
            code,
            message: message.into(),
            detail: None,
            hint: None,
            place: None,
            sqlstate: code.sqlstate().into(),
            clues: Vec::new(),
            rows: None,
            line: None,
        }))
    }

    pub fn sqlstate(mut self, sqlstate: String) -> Self {
        self.0.sqlstate = sqlstate.into();
        self
    }

    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.0.detail = Some(detail.into());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Narrows the rows at fault to those that agree with `row` in these columns.
    pub fn blaming<'a>(
        mut self,
        row: &[impl Cell],
        columns: impl IntoIterator<Item = &'a usize>,
    ) -> Self {
        let mut clue = self.0.clues.pop().unwrap_or_default();
        clue.extend(
            columns
                .into_iter()
                .map(|&it| (it, row[it].canonical().to_vec())),
        );
        self.clues(vec![clue])
    }

    pub fn clues(mut self, clues: Vec<Clue>) -> Self {
        self.0.clues = clues;
        self
    }

    pub fn in_rows(mut self, source: &str, indexes: Vec<usize>) -> Self {
        let source = source.to_owned();
        self.0.rows = Some(SourceRows { source, indexes });
        self
    }

    pub(super) fn in_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Points at a line of a file, in the message too.
    pub fn on_line(self, line: u64) -> Self {
        self.about(format_args!("line {line}")).in_line(line)
    }

    /// Points at a line of the spec, in the message too.
    pub fn at(mut self, place: Option<&Place>) -> Self {
        if let Some(place) = place {
            self.0.message = format!("{} (line {})", self.message, place.line);
            self.0.place = Some(place.clone());
        }
        self
    }

    /// The message without the line that [`Error::at`] added.
    pub fn cause(&self) -> &str {
        let line = self
            .place
            .as_ref()
            .map(|place| format!(" (line {})", place.line));
        line.and_then(|line| self.message.strip_suffix(&line))
            .unwrap_or(&self.message)
    }

    /// Names its place in another way, such as by a file and a line of that.
    pub fn located(mut self, location: &str) -> Self {
        self.0.message = format!("{location}: {}", self.cause());
        self
    }

    /// Puts what the error is about, such as the target's name, before the message.
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.message);
        self
    }
}

impl std::ops::Deref for Error {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for (label, text) in [("DETAIL", &self.detail), ("HINT", &self.hint)] {
            if let Some(text) = text {
                write!(f, "\n{label}: {text}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            let lower = candidate.to_lowercase();
            let edits = strsim::normalized_damerau_levenshtein(&name, &lower);
            (
                edits.max(strsim::jaro_winkler(&name, &lower) - 0.3),
                candidate,
            )
        })
        .filter(|(likeness, _)| *likeness >= 0.45)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The start of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
