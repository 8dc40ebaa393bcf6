//! What a correction may set, and what it does to a key.

use serde_json::Value as Json;

use super::timeline::portion::Claim;
pub use super::timeline::portion::Correction;
use crate::binding::state::State;
use crate::binding::{Binding, Role, find};
use crate::data::canonical::Tag;
use crate::data::error::nearest;
use crate::data::row::{Cell, copy};
use crate::data::time::{MINUS_INFINITY, Span, Time};
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::feed;
use crate::rules::host::Host;
use crate::rules::kind::LoadKind;
use crate::rules::load::{AsOf, AuditValues, Key, Step, digest};
use crate::rules::timeline::{Proposal, Version, live_at, settle};
use crate::spec::Input;
use crate::{Code, Error, Field, Result};

fn refusal(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message.into())
}

/// What a caller says of a key over a span.
#[derive(Clone, Debug)]
pub enum Mend {
    /// Its columns had these values, given as `{"column": value}`.
    Correct(Json),
    /// It did not exist.
    Retract,
    /// It did.
    Reinstate,
}

impl Claim {
    pub(crate) fn kind(self) -> LoadKind {
        match self {
            Self::Values => LoadKind::Correct,
            Self::Absent => LoadKind::Retract,
            Self::Present => LoadKind::Reinstate,
        }
    }
}

impl Mend {
    pub(crate) fn claim(&self) -> Claim {
        match self {
            Self::Correct(_) => Claim::Values,
            Self::Retract => Claim::Absent,
            Self::Reinstate => Claim::Present,
        }
    }
}

/// A correction's start and end. An end that the target takes for open is none.
pub fn span(binding: &Binding, from: Option<&AsOf>, to: Option<&AsOf>) -> Result<Span> {
    let from = from.map_or(Ok(MINUS_INFINITY), |it| it.on_axis(binding, "valid_from"))?;
    let to = to.map(|it| it.on_axis(binding, "valid_to")).transpose()?;
    if from >= binding.open_from {
        return Err(refusal("valid_from must be earlier than the open end")
            .hint("Leave it out to start at the first version."));
    }
    if to.is_some_and(|to| to <= from) {
        return Err(refusal("valid_to must be later than valid_from")
            .hint("A span includes its start, and excludes its end."));
    }
    let to = to.filter(|&to| to < binding.open_from);
    Ok(Span { from, to })
}

impl<C: Cell> Correction<C> {
    /// Takes the key as `{"column": value}`.
    pub fn new<H: Host<Cell = C>>(
        cx: &Context<'_, H>,
        key: &Json,
        mend: &Mend,
        span: Span,
    ) -> Result<Self> {
        let (mut row, mut columns, claim) = (cx.key_from_json(key)?, Vec::new(), mend.claim());
        let Mend::Correct(values) = mend else {
            return Ok(Self {
                row,
                columns,
                span,
                claim,
            });
        };
        let Some(values) = values.as_object().filter(|it| !it.is_empty()) else {
            return Err(refusal("new_values must name at least one column")
                .hint("Write it as {\"column\": value}."));
        };
        for (name, value) in values {
            let column = settable(cx.binding, name)?;
            if columns.contains(&column) {
                let message = format!("new_values names column \"{name}\" twice");
                return Err(refusal(message).hint("Give it one value."));
            }
            row[column] = cx.cell_from_json(column, value)?;
            columns.push(column);
        }
        Ok(Self {
            row,
            columns,
            span,
            claim,
        })
    }
}

fn settable(binding: &Binding, name: &str) -> Result<usize> {
    let marks = &binding.marks;
    let names = binding.target_columns().iter().map(|it| it.name.as_str());
    let Some(column) = find(name, names.clone())? else {
        let message = format!("the target has no column \"{name}\"");
        let error = Error::new(Code::UnknownColumn, message);
        let hint = nearest(name, names).map(|near| format!("Did you mean \"{near}\"?"));
        return Err(hint.into_iter().fold(error, Error::hint));
    };
    let is_dating = binding.order.contains(&column)
        || [Some(marks.valid_from), marks.valid_to, marks.is_current].contains(&Some(column));
    let (what, hint) = match binding.columns[column].role {
        role if role.is_loaded() && !is_dating => return Ok(column),
        Role::Key => (
            "part of the key",
            "Load the rows under the right key, and erase the wrong one.",
        ),
        Role::Previous | Role::Latest | Role::Parent | Role::Generated => {
            ("derived", "Correct the column that it is worked out from.")
        }
        Role::Unmanaged => ("not loaded", "Change it with an UPDATE."),
        _ => (
            "bookkeeping",
            "Correct the values, and the bookkeeping follows.",
        ),
    };
    let message = format!("column \"{name}\" is {what}, and cannot be corrected");
    Err(refusal(message).hint(hint))
}

/// The columns that no load sets, and that each part of a split version keeps. One with a default gets that.
pub fn inherited(binding: &Binding, fields: &[Field]) -> Vec<usize> {
    let is_copied = |&column: &usize| fields.get(column).is_some_and(|it| !it.has_default);
    Vec::from_iter(binding.unmanaged.iter().copied().filter(is_copied))
}

/// A key's edits, and the rows of a plan for them.
pub type Corrected<C> = (Decision<C>, Vec<Step<C>>);

pub fn correct<H: Host>(
    cx: &Context<'_, H>,
    correction: &Correction<H::Cell>,
    inherited: &[usize],
    key: Key<H::Cell>,
    audit: AuditValues,
) -> Result<Corrected<H::Cell>> {
    let stored = cx.versions(key.stored);
    cx.require_sound(&stored)?;
    require_fit(cx, correction, &stored)?;
    let (amended, outline) = (cx.amend(&stored, correction)?, |it: &Version<_>| {
        (it.span(), it.deleted)
    });
    let is_redrawn = !amended.iter().map(outline).eq(stored.iter().map(outline));
    if !is_redrawn && !stored.iter().any(|version| correction.changes(version)) {
        return Ok(Default::default());
    }
    if !cx.binding.spec.keeps_history() && amended.len() > stored.len() {
        let hint = "A dimension with no history can be mended only at a version's start or end.";
        return Err(refusal("the span would add a version").hint(hint));
    }
    let Proposal { mut versions, log } = match cx.binding.event_log() {
        Some(_) => feed::history::correct(cx, &stored, key.logged, correction)?,
        None => amended.into(),
    };
    cx.require_valid(&versions)?;
    cx.settle(&stored, &mut versions, audit)?;
    for part in versions
        .iter_mut()
        .filter(|it| it.origin.is_none() && !it.deleted)
    {
        live_at(&stored, part.from).inspect(|whole| copy(inherited, &whole.row, &mut part.row));
    }
    let steps = cx.steps(&stored, &versions, correction.claim.kind());
    let target = settle::edits(stored, versions);
    Ok((Decision { target, log }, steps))
}

/// The digests of the source rows that would take a correction back if a watermark read them again.
pub fn corrected_rows<H: Host>(
    cx: &Context<'_, H>,
    correction: &Correction<H::Cell>,
    edits: &KeyEdits<H::Cell>,
) -> Vec<String> {
    let mut stored = cx.versions(edits.before.clone());
    stored.retain(|it| {
        correction.changes(it) && (it.is_live() || cx.binding.spec.input == Input::Versions)
    });
    Vec::from_iter(stored.iter().filter_map(|it| digest(cx.binding, &it.row)))
}

/// The starts that a correction's edits add after the newest snapshot, which later ones must be able to precede.
/// Fails if they could not: the correction would start in the future, or end before any snapshot has reached that.
pub fn early_starts<H: Host>(
    cx: &Context<'_, H>,
    correction: &Correction<H::Cell>,
    edits: &KeyEdits<H::Cell>,
    state: &State,
    now: Time,
) -> Result<Vec<Time>> {
    let (binding, newest) = (cx.binding, state.newest);
    let clock = binding.axis.cast(Tag::Timestamptz, now, &binding.zone);
    let last_stored = edits.before.iter().rev().find_map(|row| cx.start(row));
    let loaded = newest.max(last_stored.filter(|it| !binding.early_starts.contains(it)));
    if binding.spec.is_snapshot() {
        let last_end = edits
            .before
            .iter()
            .filter_map(|row| cx.stored_end(row))
            .filter(|it| !binding.early_starts.contains(it))
            .max();
        require_absences_past(cx, edits, newest.and(loaded.max(last_end)).or(clock))?;
    }
    let mut early = Vec::from_iter(edits.after.iter().filter_map(|it| cx.start(&it.row)));
    early.retain(|&it| binding.spec.is_snapshot() && Some(it) > loaded);
    for &start in &early {
        let at = cx.show_time(start);
        if clock.is_some_and(|clock| start > clock) {
            let message = format!("the correction would start a version in the future, at {at}");
            let hint = "Load the new values when they hold, or keep planned changes in a dimension of input: changes.";
            return Err(refusal(message).hint(hint));
        }
        // A followed table that has had no change since is as its last one left it.
        if let Some(newest) =
            newest.filter(|_| Some(start) == correction.span.to && !state.is_followed)
        {
            let of = cx.show_time(newest);
            let message =
                format!("the correction ends at {at}, and the newest snapshot is of {of}");
            let hint = "Load a snapshot from after the span first, or leave valid_to out.";
            return Err(refusal(message).hint(hint));
        }
    }
    Ok(early)
}

/// A snapshot cannot withdraw a gap, so none may begin or end after the last instant that is known.
fn require_absences_past<H: Host>(
    cx: &Context<'_, H>,
    edits: &KeyEdits<H::Cell>,
    known: Option<Time>,
) -> Result<()> {
    let bounds = |rows| {
        let (versions, mut bounds) = (cx.versions(rows), Vec::new());
        for live in versions.iter().filter(|it| !it.deleted) {
            if bounds.pop_if(|end| *end == live.from).is_none() {
                bounds.push(live.from);
            }
            bounds.extend(live.to);
        }
        bounds
    };
    let (before, after) = (
        bounds(edits.before.clone()),
        bounds(edits.after.iter().map(|it| it.row.clone()).collect()),
    );
    let Some((at, known)) = after
        .into_iter()
        .rfind(|it| !before.contains(it))
        .zip(known)
        .filter(|(at, known)| at > known)
    else {
        return Ok(());
    };
    let message = format!(
        "the key would start or end at {}, and the loads reach only to {}",
        cx.show_time(at),
        cx.show_time(known)
    );
    Err(refusal(message).hint("Give a span that lies within what has been loaded."))
}

/// Refuses a span that these versions cannot be corrected over.
fn require_fit<H: Host>(
    cx: &Context<'_, H>,
    correction: &Correction<H::Cell>,
    stored: &[Version<H::Cell>],
) -> Result<()> {
    let (binding, span) = (cx.binding, correction.span);
    if correction.claim != Claim::Values && !binding.spec.derives_intervals() {
        let message = "the source of prepared versions says when a key exists";
        return Err(refusal(message).hint("Load the versions as they should be."));
    }
    if correction.claim == Claim::Absent && cx.retraction_ending().is_none() {
        let message = "the target has no column that could end a key";
        return Err(refusal(message).hint("It needs valid_to, or is_deleted."));
    }
    let mut real = stored.iter().filter(|it| it.is_real());
    let is_shared = |it: &&usize| binding.overwrite.contains(it) || binding.fixed.contains(it);
    if let Some(&column) = correction.columns.iter().find(is_shared)
        && let Some(first) = real.clone().next()
        && !real.all(|it| span.covers(it.span()))
    {
        let (name, start) = (&binding.columns[column].name, cx.show_time(first.from));
        let message = format!(
            "column \"{name}\" is the same in every version, so the span must cover them all"
        );
        let hint = format!("Pass {start} or earlier as valid_from, and no valid_to.");
        return Err(refusal(message).hint(hint));
    }
    let mut changed = stored.iter().filter(|it| correction.changes(it));
    if changed.clone().any(|it| it.inferred) {
        let message = "the span reaches an inferred member, which has no values";
        return Err(refusal(message).hint("Load a row for the key."));
    }
    let can_split = correction.claim != Claim::Values
        || (binding.spec.derives_intervals() && binding.spec.keeps_history());
    if let Some(version) = changed.find(|it| !can_split && !span.covers(it.span())) {
        let start = cx.show_time(version.from);
        let hint = "Prepared versions, and a dimension with no history, can be corrected only in whole versions.";
        return Err(refusal(format!("the span would split the version from {start}")).hint(hint));
    }
    Ok(())
}
