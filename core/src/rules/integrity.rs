//! Rule 1 of `docs/spec.md`, and the rest of what `scd2_check` looks for.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::data::row::{Cell, Row, differ};
use crate::data::time::MINUS_INFINITY;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::{Version, sightings};
use crate::spec::Input;
use crate::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename_all = "snake_case")
)]
pub enum Rule {
    NullKey,
    NullStart,
    /// Two versions with the same start and values.
    Duplicate,
    /// Two versions with the same start and different values.
    SameStart,
    SeveralOpen,
    Overlap,
    Inverted,
    Empty,
    WrongFlag,
    StaleHash,
}

impl Rule {
    fn broken(self, detail: impl Into<String>) -> Violation {
        let detail = detail.into();
        Violation { rule: self, detail }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NullKey => "null_key",
            Self::NullStart => "null_start",
            Self::Duplicate => "duplicate",
            Self::SameStart => "same_start",
            Self::SeveralOpen => "several_open",
            Self::Overlap => "overlap",
            Self::Inverted => "inverted",
            Self::Empty => "empty",
            Self::WrongFlag => "wrong_flag",
            Self::StaleHash => "stale_hash",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    pub detail: String,
}

/// Everything that is wrong with one key's stored rows.
pub fn check<H: Host>(cx: &Context<'_, H>, rows: Vec<Row<H::Cell>>) -> Result<Vec<Violation>> {
    let versions = cx.versions(rows);
    let mut found = cx.breaches(&versions);
    found.extend(cx.null_key_violation(&versions));
    found.extend(cx.stale_bookkeeping(&versions)?);
    Ok(found)
}

pub(crate) fn broken_history(damage: &Violation) -> Error {
    Error::new(Code::BrokenHistory, "the stored history is broken")
        .detail(&damage.detail)
        .hint("See `scd2 check` for what is wrong, and `scd2 repair` to mend it.")
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Says of a version that it has a problem, such as "is a copy".
    pub(crate) fn violation(&self, rule: Rule, version: &Version<C>, problem: &str) -> Violation {
        let from = self.show_time(version.from);
        rule.broken(format!("the version from {from} {problem}"))
    }

    pub(crate) fn null_key_violation(&self, versions: &[Version<C>]) -> Option<Violation> {
        Some(Rule::NullKey.broken(self.null_key(&versions.first()?.row)?))
    }

    pub(crate) fn is_duplicate(&self, a: &Version<C>, b: &Version<C>) -> bool {
        if self.binding.spec.input == Input::Sightings {
            return sightings::place(self, a) == sightings::place(self, b);
        }
        (a.from, a.deleted) == (b.from, b.deleted) && !differ(&self.binding.loaded, &a.row, &b.row)
    }

    /// Whether a version's own end leaves it no instant.
    pub(crate) fn covers_nothing(&self, version: &Version<C>) -> Option<Rule> {
        match self
            .binding
            .marks
            .valid_to
            .and(version.to)?
            .cmp(&version.from)
        {
            Ordering::Less => Some(Rule::Inverted),
            Ordering::Equal => Some(Rule::Empty),
            Ordering::Greater => None,
        }
    }

    /// Whether a version runs past the next one's start. A prepared version's inclusive end may fall on it.
    pub(crate) fn overlaps(&self, version: &Version<C>, next: &Version<C>) -> bool {
        let slack = match self.binding.spec.input {
            Input::Versions => self.end_gap(),
            _ => 0,
        };
        version
            .to
            .is_none_or(|end| end.saturating_sub(slack) > next.from)
    }

    pub(crate) fn count_open(&self, versions: &[Version<C>]) -> usize {
        versions.iter().filter(|it| self.is_current(it)).count()
    }

    /// Breaches of rule 1, in versions in order of their making or, if stored, of their start.
    pub(crate) fn breaches(&self, versions: &[Version<C>]) -> Vec<Violation> {
        let (binding, mut found) = (self.binding, Vec::new());
        if binding.spec.input == Input::Sightings {
            let mut seen = BTreeSet::new();
            let is_copy = |it: &&Version<C>| !seen.insert(sightings::place(self, it));
            for copy in versions.iter().filter(is_copy) {
                let at = self.show_time(copy.from);
                let detail = format!("the sighting at {at} is stored more than once");
                found.push(Rule::Duplicate.broken(detail));
            }
            return found;
        }
        let open = self.count_open(versions);
        if open > 1 {
            found.push(Rule::SeveralOpen.broken(format!("{open} versions are open")));
        }
        let mut earlier = None;
        for version in versions {
            let is_stored = version.origin.is_some();
            if is_stored
                && version.from == MINUS_INFINITY
                && version.row[binding.marks.valid_from].is_null()
            {
                found.push(Rule::NullStart.broken("a version has no start"));
            } else if let (Some(rule), Some(end)) = (self.covers_nothing(version), version.to) {
                let problem = format!("ends at {}", self.show_time(end));
                found.push(self.violation(rule, version, &problem));
            } else {
                if !is_stored && version.from >= binding.open_from {
                    let problem = "starts at or after the open end";
                    found.push(self.violation(Rule::Inverted, version, problem));
                }
                let earlier = earlier.replace(version);
                found.extend(earlier.and_then(|it| self.clash(it, version, open)));
            }
        }
        found
    }

    /// What is wrong between a version and the next, in a key that has so many `open`.
    fn clash(&self, version: &Version<C>, next: &Version<C>, open: usize) -> Option<Violation> {
        let start = || self.show_time(next.from);
        Some(if self.is_duplicate(version, next) {
            self.violation(Rule::Duplicate, next, "is stored more than once")
        } else if version.from == next.from {
            Rule::SameStart.broken(format!("different versions start at {}", start()))
        } else if open > 1 && self.is_current(version) {
            return None;
        } else if self.overlaps(version, next) || version.from > next.from {
            let problem = format!("overlaps the one from {}", start());
            self.violation(Rule::Overlap, version, &problem)
        } else if self.is_current(version) {
            self.violation(Rule::WrongFlag, version, "is current, but not the newest")
        } else {
            return None;
        })
    }

    /// Refuses to build on stored versions that break rule 1.
    pub(crate) fn require_sound(&self, stored: &[Version<C>]) -> Result<()> {
        self.breaches(stored).first().map_or(Ok(()), |damage| {
            Err(broken_history(damage).about(format_args!("key {}", self.show_key(&stored[0].row))))
        })
    }

    /// Refuses to store versions that break rule 1.
    pub(crate) fn require_valid(&self, versions: &[Version<C>]) -> Result<()> {
        self.breaches(versions).first().map_or(Ok(()), |breach| {
            let message = "the load would store a broken timeline";
            Err(Error::new(Code::InvalidTimeline, message)
                .detail(&breach.detail)
                .hint("Check `--as-of` and the source's times against the stored versions."))
        })
    }

    /// Bookkeeping that disagrees with the data. A load that touches the key rewrites it.
    pub(crate) fn stale_bookkeeping(&self, versions: &[Version<C>]) -> Result<Vec<Violation>> {
        let mut found = Vec::new();
        for version in versions {
            let mut report = |rule, problem| found.push(self.violation(rule, version, problem));
            let is_marked = self.is_current.as_ref().map(|it| it.is_set(&version.row));
            match (is_marked, self.is_current(version)) {
                (Some(true), false) => report(Rule::WrongFlag, "is closed, but marked current"),
                (Some(false), true) => report(Rule::WrongFlag, "is open, but not marked current"),
                _ => {}
            }
            if let Some(column) = self.binding.marks.row_hash
                && !version.row[column].same(&self.hash_cell(column, self.row_hash(&version.row))?)
            {
                report(Rule::StaleHash, "has a hash that does not match its values");
            }
        }
        Ok(found)
    }
}
