//! Mends a key's versions where one answer is clearly right, and reports the rest.

use std::cmp::Reverse;

use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::INFINITY;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::{Host, compare_rows};
use crate::rules::integrity::{Rule, Violation};
use crate::rules::timeline::Version;
use crate::rules::timeline::settle::{self, AuditValues};
use crate::spec::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename_all = "snake_case")
)]
pub enum Remedy {
    Removed,
    Closed,
    Updated,
    /// Nothing about the key is changed.
    Undecided,
}

impl Remedy {
    fn of(self, Violation { rule, detail }: Violation) -> Fix {
        let remedy = self;
        Fix {
            rule,
            remedy,
            detail,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Closed => "closed",
            Self::Updated => "updated",
            Self::Undecided => "undecided",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub rule: Rule,
    pub remedy: Remedy,
    pub detail: String,
}

pub struct Repair<C> {
    pub fixes: Vec<Fix>,
    pub edits: KeyEdits<C>,
}

pub fn repair<H: Host>(
    cx: &Context<'_, H>,
    rows: Vec<Row<H::Cell>>,
    audit: AuditValues,
) -> Result<Repair<H::Cell>> {
    let stored = cx.versions(rows);
    let (mut fixes, mut edits) = (Vec::new(), KeyEdits::default());
    let mut versions = cx.without_surplus(stored.clone(), &mut fixes);
    let mut undecidable = cx.breaches(&versions);
    undecidable.retain(|it| matches!(it.rule, Rule::NullStart | Rule::SameStart));
    undecidable.extend(cx.null_key_violation(&stored));
    if !undecidable.is_empty() {
        let fixes = undecidable.into_iter().map(|it| Remedy::Undecided.of(it));
        let fixes = fixes.collect();
        return Ok(Repair { fixes, edits });
    }
    // Flags that merely follow a closing are not worth a fix of their own.
    let stale = cx.stale_bookkeeping(&versions)?;
    if cx.binding.spec.input != Input::Sightings {
        cx.close_overlaps(&mut versions, &mut fixes);
    }
    fixes.extend(stale.into_iter().map(|it| Remedy::Updated.of(it)));
    if !fixes.is_empty() {
        cx.settle(&stored, &mut versions, audit)?;
        edits = settle::edits(stored, versions);
    }
    Ok(Repair { fixes, edits })
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Removes versions that cover no instant, and all but one of each set of duplicates: the one that
    /// lasts longest, then the one with the least surrogate key.
    fn without_surplus(&self, mut all: Vec<Version<C>>, fixes: &mut Vec<Fix>) -> Vec<Version<C>> {
        let id = self.binding.marks.version_id.as_slice();
        let end = |version: &Version<C>| Reverse(self.stored_end(&version.row).unwrap_or(INFINITY));
        all.sort_by(|a, b| {
            let by_span = (a.from, end(a)).cmp(&(b.from, end(b)));
            by_span.then_with(|| compare_rows(self.host, id, &a.row, &b.row))
        });
        let mut kept: Vec<Version<C>> = Vec::new();
        for version in all {
            let mut same_start = kept.iter().rev().take_while(|it| it.from == version.from);
            let mut remove = |rule, problem| {
                fixes.push(Remedy::Removed.of(self.violation(rule, &version, problem)))
            };
            if let Some(rule) = self.covers_nothing(&version) {
                remove(rule, "covers no instant");
            } else if same_start.any(|it| self.is_duplicate(it, &version)) {
                remove(Rule::Duplicate, "is a copy");
            } else {
                kept.push(version);
            }
        }
        self.imply_ends(&mut kept);
        kept
    }

    /// Where versions overlap, the later start wins.
    fn close_overlaps(&self, versions: &mut [Version<C>], fixes: &mut Vec<Fix>) {
        let several_open = self.count_open(versions) > 1;
        let mut rest = versions;
        while let [version, later @ ..] = rest
            && let Some(next) = later.first()
        {
            let overlaps = self.overlaps(version, next);
            let rule = match (self.is_current(version), overlaps) {
                (true, _) if several_open => Some(Rule::SeveralOpen),
                (_, true) => Some(Rule::Overlap),
                (is_current, false) => is_current.then_some(Rule::WrongFlag),
            };
            if let Some(rule) = rule {
                version.to = overlaps.then_some(next.from).or(version.to);
                if let Some(flag) = &self.is_current {
                    flag.set(&mut version.row, false);
                }
                let problem = format!("gives way to the one from {}", self.show_time(next.from));
                fixes.push(Remedy::Closed.of(self.violation(rule, version, &problem)));
            }
            rest = later;
        }
    }
}
