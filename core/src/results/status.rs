//! Whether dimensions and their followers are up to date.

use serde::Serialize;

use super::present::AsJson;
use super::rows::interval;
use crate::data::time::Time;
use crate::rules::kind::LoadKind;
use crate::spec::Lookback;
use crate::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Dimension,
    Follower,
    /// The companions of a target that is gone.
    Companions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Stale,
    /// A follower has stopped, or has let go of a table.
    Failing,
    Orphaned,
}

/// A row of `scd2 status`.
#[derive(Clone, Debug, Serialize)]
pub struct StatusRow {
    pub kind: Subject,
    pub name: String,
    pub state: Health,
    /// The end of its last load, or the time up to which a follower has every commit.
    pub loaded_at: Option<String>,
    /// Since then, as an SQL interval.
    pub age: Option<String>,
    /// By that load.
    pub rejected: Option<u64>,
    /// In bytes.
    pub wal_held: Option<u64>,
    pub detail: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Freshness {
    now: Time,
    max_age: Option<Time>,
}

impl Freshness {
    /// Without `max_age`, nothing is stale.
    pub fn new(now: Time, max_age: Option<&str>) -> Result<Self> {
        let parse = |text: &str| match Lookback::parse(text) {
            Some(Lookback::Microseconds(age)) => Ok(age),
            _ => Err(Error::new(
                Code::InvalidArgument,
                format!("\"{text}\" is not a span of time"),
            )
            .hint("Write it in days or smaller units, as in `--max-age 26h`.")),
        };
        Ok(Self {
            now,
            max_age: max_age.map(parse).transpose()?,
        })
    }

    /// Whether a load of this kind brings news from the source. A correction does not.
    pub fn counts(kind: LoadKind) -> bool {
        matches!(kind, LoadKind::Apply | LoadKind::Follow)
    }

    pub fn row(self, kind: Subject, name: String, loaded_at: Option<Time>) -> StatusRow {
        const SECOND: Time = 1_000_000;
        let age = loaded_at.map(|it| self.now - it);
        StatusRow {
            state: match self.max_age {
                _ if kind == Subject::Companions => Health::Orphaned,
                Some(most) if age.is_none_or(|it| it > most) => Health::Stale,
                _ => Health::Ok,
            },
            loaded_at: loaded_at.map(AsJson::clock),
            age: age.map(|it| interval(it / SECOND * SECOND).replace(".000000", "")),
            rejected: None,
            wal_held: None,
            detail: None,
            kind,
            name,
        }
    }
}

/// Fails if anything is behind. Seeing nothing must not pass for all clear.
pub fn require_fresh(rows: &[StatusRow]) -> Result<()> {
    if rows.iter().all(|it| it.kind == Subject::Companions) {
        let hint = "Check `--db`. A role that does not own a dimension needs SELECT on its ledger.";
        return Err(Error::new(Code::NotRegistered, "no dimension could be seen").hint(hint));
    }
    let behind = rows
        .iter()
        .filter(|it| matches!(it.state, Health::Stale | Health::Failing));
    match Vec::from_iter(behind.map(|it| it.name.as_str()))[..] {
        [] => Ok(()),
        ref names => Err(Error::new(
            Code::Stale,
            format!("not up to date: {}", names.join(", ")),
        )),
    }
}
