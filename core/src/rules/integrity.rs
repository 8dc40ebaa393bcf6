//! Rule 1 of `docs/spec.md`, and the rest of what `scd2_check` looks for.

use std::collections::BTreeSet;

use crate::data::row::{Cell, Row, differ};
use crate::data::time::MINUS_INFINITY;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::{Version, sightings};
use crate::spec::{Input, NullKeys};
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
    let mut found = broken(cx, &versions);
    found.extend(null_key(cx, &versions));
    found.extend(stale(cx, &versions)?);
    Ok(found)
}

pub(crate) fn null_key<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
) -> Option<Violation> {
    let (binding, row) = (cx.binding, &versions.first()?.row);
    let column = binding
        .key
        .iter()
        .find(|&&column| row[column].is_null() && binding.spec.null_keys == NullKeys::Error)?;
    Some(Violation {
        rule: Rule::NullKey,
        detail: format!("key column \"{}\" is NULL", binding.columns[*column].name),
    })
}

pub(crate) fn is_duplicate<H: Host>(
    cx: &Context<'_, H>,
    a: &Version<H::Cell>,
    b: &Version<H::Cell>,
) -> bool {
    match cx.binding.spec.input {
        Input::Sightings => sightings::place(cx, a) == sightings::place(cx, b),
        _ => {
            (a.from, a.deleted) == (b.from, b.deleted)
                && !differ(&cx.binding.loaded, &a.row, &b.row)
        }
    }
}

/// Whether a version's own end leaves it no instant.
pub(crate) fn covers_nothing<H: Host>(
    cx: &Context<'_, H>,
    version: &Version<H::Cell>,
) -> Option<Rule> {
    match version
        .to
        .filter(|_| cx.binding.marks.valid_to.is_some())?
        .cmp(&version.from)
    {
        std::cmp::Ordering::Less => Some(Rule::Inverted),
        std::cmp::Ordering::Equal => Some(Rule::Empty),
        std::cmp::Ordering::Greater => None,
    }
}

/// Whether a version runs past the next one's start. A prepared version's inclusive end may fall on it.
pub(crate) fn overlaps<H: Host>(
    cx: &Context<'_, H>,
    version: &Version<H::Cell>,
    next: &Version<H::Cell>,
) -> bool {
    let slack = if cx.binding.spec.input == Input::Versions {
        cx.end_gap()
    } else {
        0
    };
    version
        .to
        .is_none_or(|end| end.saturating_sub(slack) > next.from)
}

/// Breaches of rule 1, in versions in order of their making or, if stored, of their start.
pub(crate) fn broken<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
) -> Vec<Violation> {
    let binding = cx.binding;
    let mut found = Vec::new();
    let mut report = |rule, detail| found.push(Violation { rule, detail });
    let from = |version: &Version<H::Cell>| cx.show_time(version.from);
    if binding.spec.input == Input::Sightings {
        let mut seen = BTreeSet::new();
        for version in versions
            .iter()
            .filter(|version| !seen.insert(sightings::place(cx, version)))
        {
            report(
                Rule::Duplicate,
                format!("the sighting at {} is stored more than once", from(version)),
            );
        }
        return found;
    }
    let open = versions
        .iter()
        .filter(|version| cx.is_current(version))
        .count();
    if open > 1 {
        report(Rule::SeveralOpen, format!("{open} versions are open"));
    }
    let mut earlier: Option<&Version<H::Cell>> = None;
    for version in versions {
        if version.origin.is_some()
            && version.from == MINUS_INFINITY
            && version.row[binding.marks.valid_from].is_null()
        {
            report(Rule::NullStart, "a version has no start".to_owned());
            continue;
        }
        if let (Some(rule), Some(end)) = (covers_nothing(cx, version), version.to) {
            report(
                rule,
                format!(
                    "the version from {} ends at {}",
                    from(version),
                    cx.show_time(end)
                ),
            );
            continue;
        }
        if version.from >= binding.open_from && version.origin.is_none() {
            report(
                Rule::Inverted,
                format!(
                    "the version from {} starts at or after the open end",
                    from(version)
                ),
            );
        }
        match earlier.replace(version) {
            Some(earlier) if is_duplicate(cx, earlier, version) => report(
                Rule::Duplicate,
                format!(
                    "the version from {} is stored more than once",
                    from(version)
                ),
            ),
            Some(earlier) if earlier.from == version.from => report(
                Rule::SameStart,
                format!("different versions start at {}", from(version)),
            ),
            Some(earlier) if open > 1 && cx.is_current(earlier) => {}
            Some(earlier) if overlaps(cx, earlier, version) || earlier.from > version.from => {
                report(
                    Rule::Overlap,
                    format!(
                        "the version from {} overlaps the one from {}",
                        from(earlier),
                        from(version)
                    ),
                );
            }
            Some(earlier) if cx.is_current(earlier) => report(
                Rule::WrongFlag,
                format!(
                    "the version from {} is current, but not the newest",
                    from(earlier)
                ),
            ),
            _ => {}
        }
    }
    found
}

pub(crate) fn broken_history(damage: &Violation) -> Error {
    Error::new(Code::BrokenHistory, "the stored history is broken")
        .detail(&damage.detail)
        .hint("See scd2_check for what is wrong, and scd2_repair to mend it.")
}

/// Refuses to build on stored versions that break rule 1.
pub(crate) fn require_sound<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
) -> Result<()> {
    broken(cx, stored).first().map_or(Ok(()), |damage| {
        Err(broken_history(damage).about(format_args!("key {}", cx.show_key(&stored[0].row))))
    })
}

/// Refuses to store versions that break rule 1.
pub(crate) fn require_valid<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
) -> Result<()> {
    broken(cx, versions).first().map_or(Ok(()), |breach| {
        Err(Error::new(
            Code::InvalidTimeline,
            "the load would store a broken timeline",
        )
        .detail(&breach.detail)
        .hint("Check as_of and the source's times against the stored versions."))
    })
}

/// Bookkeeping that disagrees with the data. A load that touches the key rewrites it.
pub(crate) fn stale<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
) -> Result<Vec<Violation>> {
    let mut found = Vec::new();
    for version in versions {
        let mut report = |rule, problem| {
            found.push(Violation {
                rule,
                detail: format!("the version from {} {problem}", cx.show_time(version.from)),
            })
        };
        match cx
            .is_current
            .as_ref()
            .map(|flag| (flag.is_set(&version.row), cx.is_current(version)))
        {
            Some((true, false)) => report(Rule::WrongFlag, "is closed, but marked current"),
            Some((false, true)) => report(Rule::WrongFlag, "is open, but not marked current"),
            _ => {}
        }
        if let Some(column) = cx.binding.marks.row_hash
            && !version.row[column].same(&cx.hash_cell(column, cx.row_hash(&version.row))?)
        {
            report(Rule::StaleHash, "has a hash that does not match its values");
        }
    }
    Ok(found)
}
