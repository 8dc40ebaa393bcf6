//! A target's rows as they are, or as they stood after an earlier call.

use serde_json::Value as Json;

use super::groups::Groups;
use super::past::{Past, Since, after};
use super::request::Bound;
use crate::binding::Binding;
use crate::data::row::Row;
use crate::data::time::{Axis, Time};
use crate::revisions::{BatchNumber, Call};
use crate::rules::context::Context;
use crate::rules::history::require_versions;
use crate::rules::host::Host;
use crate::rules::load::AsOf;
use crate::store::{Calls, CellOf, HostOf, Opening, Part, RowOf, Store};
use crate::{Code, Error, Result};

/// The arguments of [`show`].
#[derive(Clone, Debug, Default)]
pub struct Showing {
    /// Only the versions that hold at this time.
    pub at: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    /// Only this key, given as `{"column": value}`.
    pub key: Option<Json>,
}

/// An earlier state of the table.
#[derive(Clone, Debug)]
pub enum KnownAt {
    /// After the last call that had finished by this time. Without a zone, it is in the spec's.
    Clock(String),
    /// After this very call.
    Call(BatchNumber),
}

/// Shows each row, in order of key and start, and returns the names of its columns: those of [`Binding::writable`].
pub fn show<S: Store>(
    store: &mut S,
    request: &Showing,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        &[CellOf<'b, S::Tables>],
    ) -> Result<()>,
) -> Result<Vec<String>> {
    Bound::read_stored(store, |store, bound| {
        let (binding, key) = (&*bound.binding, request.key.as_ref());
        let at = request.at.as_ref().map(|it| {
            require_versions(binding)?;
            it.resolve(binding, "at")
        });
        let at = at.transpose()?;
        match &request.known_at {
            None => keys_now(store, &bound, key, |cx, rows| {
                select(cx, rows, at, &mut show)
            }),
            Some(known_at) => keys_then(store, &bound, key, known_at, |cx, rows| {
                select(cx, rows, at, &mut show)
            }),
        }?;
        Ok(binding.names(&binding.writable()))
    })
}

/// Visits the rows of one key, or of each.
fn keys_now<S: Store>(
    store: &S,
    bound: &Bound<S>,
    key: Option<&Json>,
    mut visit: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Vec<RowOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    let opening = Opening {
        with_log: false,
        ..Opening::default()
    };
    let job = bound.open(store, opening)?;
    match key {
        None => job.each_key(&job.binding.writable(), |batch, rows| {
            visit(&batch.cx, rows)
        }),
        Some(key) => job.batch(|batch| {
            let rows = batch.versions(&[&batch.cx.key_from_json(key)?], None)?;
            visit(&batch.cx, rows.concat())
        }),
    }
}

/// The same, as they stood after an earlier call.
fn keys_then<S: Store>(
    store: &S,
    bound: &Bound<S>,
    key: Option<&Json>,
    known_at: &KnownAt,
    mut visit: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Vec<RowOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    let binding = &*bound.binding;
    let ledger = (bound.revised_ledger()?).ok_or_else(|| not_kept(binding, None))?;
    let since = Since::batch(ledger, find_call(ledger, binding, known_at)?.batch)?;
    let past = Past::open(store, ledger, binding.clone())?;
    let mut groups = Groups::new(&past.job, &[])?;
    if let Some(key) = key {
        (past.job).batch(|batch| batch.cx.key_from_json(key).map(|it| groups.mark(&it)))?;
    } else {
        groups.mark_all_keys(&past.job, Part::Target)?;
        past.mark_revised(&mut groups, &after(since.batch))?;
    }
    past.each_key(groups, &since, |batch, _, mut rewind| {
        rewind.back_to(since.batch);
        visit(&batch.cx, rewind.into_rows())
    })
}

/// Shows one key's rows, or only the version that holds at a time.
fn select<H: Host>(
    cx: &Context<'_, H>,
    mut rows: Vec<Row<H::Cell>>,
    at: Option<Time>,
    show: &mut impl FnMut(&Context<'_, H>, &[H::Cell]) -> Result<()>,
) -> Result<()> {
    if at.is_some() {
        let versions = cx.versions(rows);
        return cx
            .held(&versions, at)
            .map_or(Ok(()), |it| show(cx, &it.row));
    }
    rows.sort_by_key(|row| cx.start(row));
    rows.iter().try_for_each(|row| show(cx, row))
}

fn find_call(ledger: &impl Calls, binding: &Binding, known_at: &KnownAt) -> Result<Call> {
    let call = match known_at {
        KnownAt::Clock(text) => {
            let clock = Axis::TIMESTAMPTZ.parse(text, &binding.zone);
            ledger.call_at(clock.map_err(|error| error.about("known_at"))?)?
        }
        KnownAt::Call(batch) => ledger
            .calls(*batch)?
            .into_iter()
            .find(|it| it.batch == *batch),
    };
    match call {
        Some(call) => Ok(call),
        None => Err(not_kept(binding, ledger.calls(0)?.first())),
    }
}

fn not_kept(binding: &Binding, oldest: Option<&Call>) -> Error {
    let message = "the revisions do not reach back that far";
    let begin = oldest.map_or("There are none yet.".to_owned(), |it| {
        let clock = Axis::TIMESTAMPTZ.sql_text(it.finished_at, &binding.zone);
        format!("The oldest state that is kept is that of {clock}.")
    });
    Error::new(Code::RevisionsGone, message)
        .detail(begin)
        .hint("To keep them from now on, put keep_revisions: all in the spec, or an age such as 400 days.")
}
