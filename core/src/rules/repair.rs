//! Mends a key's versions where one answer is clearly right, and reports the rest.

use crate::Result;
use crate::data::row::Row;
use crate::data::time::INFINITY;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::{Host, compare_rows};
use crate::rules::integrity::{self, Rule, Violation};
use crate::rules::timeline::Version;
use crate::rules::timeline::settle::{self, Audit};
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
    audit: Audit,
) -> Result<Repair<H::Cell>> {
    let stored = cx.versions(rows);
    let mut versions = stored.clone();
    let mut fixes = Vec::new();
    remove_surplus(cx, &mut versions, &mut fixes);

    let is_undecidable =
        |found: &Violation| matches!(found.rule, Rule::NullStart | Rule::SameStart);
    let undecidable = integrity::broken(cx, &versions)
        .into_iter()
        .filter(is_undecidable)
        .chain(integrity::null_key(cx, &stored));
    let undecided: Vec<_> = undecidable
        .map(|found| Fix {
            rule: found.rule,
            remedy: Remedy::Undecided,
            detail: found.detail,
        })
        .collect();
    if !undecided.is_empty() {
        return Ok(Repair {
            fixes: undecided,
            edits: KeyEdits::default(),
        });
    }
    // Flags that merely follow a closing are not worth a fix of their own.
    let stale = integrity::stale(cx, &versions)?;
    close_overlaps(cx, &mut versions, &mut fixes);
    fixes.extend(stale.into_iter().map(|found| Fix {
        rule: found.rule,
        remedy: Remedy::Updated,
        detail: found.detail,
    }));
    if fixes.is_empty() {
        return Ok(Repair {
            fixes,
            edits: KeyEdits::default(),
        });
    }
    settle::settle(cx, &stored, &mut versions, audit)?;
    Ok(Repair {
        fixes,
        edits: settle::edits(stored, versions),
    })
}

/// Removes versions that cover no instant, and all but one of each set of duplicates: the one that
/// lasts longest, then the one with the least surrogate key.
fn remove_surplus<H: Host>(
    cx: &Context<'_, H>,
    versions: &mut Vec<Version<H::Cell>>,
    fixes: &mut Vec<Fix>,
) {
    let id = Vec::from_iter(cx.binding.marks.version_id);
    let reach = |version: &Version<H::Cell>| {
        std::cmp::Reverse(cx.stored_end(&version.row).unwrap_or(INFINITY))
    };
    versions.sort_by(|a, b| {
        (a.from, reach(a))
            .cmp(&(b.from, reach(b)))
            .then_with(|| compare_rows(cx.host, &id, &a.row, &b.row))
    });
    let mut kept: Vec<Version<H::Cell>> = Vec::new();
    for version in versions.drain(..) {
        let mut same_start = kept
            .iter()
            .rev()
            .take_while(|other| other.from == version.from);
        let from = cx.show_time(version.from);
        let (rule, detail) = match integrity::covers_nothing(cx, &version) {
            Some(rule) => (rule, format!("the version from {from} covers no instant")),
            None if same_start.any(|other| integrity::is_duplicate(cx, other, &version)) => (
                Rule::Duplicate,
                format!("the version from {from} is a copy"),
            ),
            None => {
                kept.push(version);
                continue;
            }
        };
        fixes.push(Fix {
            rule,
            remedy: Remedy::Removed,
            detail,
        });
    }
    cx.imply_ends(&mut kept);
    *versions = kept;
}

/// Where versions overlap, the later start wins.
fn close_overlaps<H: Host>(
    cx: &Context<'_, H>,
    versions: &mut [Version<H::Cell>],
    fixes: &mut Vec<Fix>,
) {
    if cx.binding.spec.input == Input::Sightings {
        return;
    }
    let several_open = versions
        .iter()
        .filter(|version| cx.is_current(version))
        .count()
        > 1;
    for index in 1..versions.len() {
        let ([.., version], [next, ..]) = versions.split_at_mut(index) else {
            break;
        };
        let (open, overlaps) = (
            cx.is_current(version),
            integrity::overlaps(cx, version, next),
        );
        if !open && !overlaps {
            continue;
        }
        if overlaps {
            version.to = Some(next.from);
        }
        if let Some(flag) = &cx.is_current {
            flag.set(&mut version.row, false);
        }
        let rule = match (open && several_open, overlaps) {
            (true, _) => Rule::SeveralOpen,
            (false, true) => Rule::Overlap,
            (false, false) => Rule::WrongFlag,
        };
        let detail = format!(
            "the version from {} gives way to the one from {}",
            cx.show_time(version.from),
            cx.show_time(next.from)
        );
        fixes.push(Fix {
            rule,
            remedy: Remedy::Closed,
            detail,
        });
    }
}
