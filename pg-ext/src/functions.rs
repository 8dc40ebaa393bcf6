//! The SQL functions, as `sql/` declares them: arguments in, rows out.

use scd2_core::data::hash::row_hash;
use scd2_core::engine::{self, Correcting, Loaded, Mend, Pruning, Request};
use scd2_core::results::{AsJson, DiffRow, FixRow, HistoryRow, PlanRow, Timed, ViolationRow};
use scd2_core::{Code, Error, Result, Spec, spec::document};
use scd2_pg_store::{PgStore, housekeeping, overview};
use serde::Serialize;
use serde_json::Value as Json;

use crate::pg::{self, FunctionCall, InServer, Progress, Reply};

fn required(call: &FunctionCall, index: usize, name: &str) -> Result<String> {
    let text = call.text(index).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| missing(name))
}

fn missing(name: &str) -> Error {
    let message = format!("{name} is required, and cannot be NULL or empty");
    Error::new(Code::InvalidArgument, message)
}

/// A NULL is refused, since either reading of it could write what the caller meant to keep.
fn switch(call: &FunctionCall, index: usize, name: &str) -> Result<bool> {
    let refusal = || missing(name).hint("Pass true or false, or leave it out.");
    call.boolean(index).ok_or_else(refusal)
}

fn required_json(call: &FunctionCall, index: usize, name: &str) -> Result<Json> {
    let text = required(call, index, name)?;
    pg::require_room_for_json(text.as_bytes());
    Ok(serde_json::from_str(&text).unwrap_or_default())
}

/// A row of a result, as the text of each column.
fn cells(row: impl Serialize) -> Vec<Option<String>> {
    let row = AsJson::row(row);
    let text = |value: &Json| match value {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        _ => Some(value.to_string()),
    };
    let values = row.as_object().into_iter().flat_map(|it| it.values());
    values.map(text).collect()
}

/// An argument that is about to be parsed as YAML.
fn document(call: &FunctionCall, index: usize) -> Option<String> {
    call.text(index)
        .inspect(|text| pg::require_room(document::bytes_to_read(text)))
}

/// Runs a function of a target, which is its first argument and is named in any error.
fn on_target(
    call: &FunctionCall,
    work: impl FnOnce(&mut PgStore<InServer>, &str) -> Result<Reply>,
) -> Result<Reply> {
    on_target_at(call, 0, work)
}

fn on_target_at(
    call: &FunctionCall,
    index: usize,
    work: impl FnOnce(&mut PgStore<InServer>, &str) -> Result<Reply>,
) -> Result<Reply> {
    let (target, _progress, _tidy) = (required(call, index, "target")?, Progress, pg::Tidy);
    let store = &mut PgStore::new(InServer, &target);
    pg::with_faithful_input(|| work(store, &target)).map_err(|error| error.about(&target))
}

fn request(call: &FunctionCall) -> Request {
    Request {
        source: call.text(1),
        spec: document(call, 2),
        ..Request::default()
    }
}

fn warn_about(target: &str, warnings: &[String]) {
    warnings
        .iter()
        .for_each(|warning| pg::warn(&format!("{target}: {warning}")));
}

/// The row of counts, with the time that `work` took.
fn counted(target: &str, work: impl FnOnce() -> Result<Loaded>) -> Result<Reply> {
    let started = pg::clock();
    let loaded = work()?;
    warn_about(target, &loaded.warnings);
    // A function keeps the columns that it was released with.
    let mut row = AsJson::row(loaded);
    row.as_object_mut().map(|it| it.shift_remove("rejected"));
    Ok(timed(row, started))
}

fn timed(result: impl Serialize, started: i64) -> Reply {
    Reply::Record(cells(Timed::new(result, pg::clock() - started)))
}

#[inline]
pub fn scd2_row_hash(call: &FunctionCall) -> Result<Reply> {
    call.with_canonical_arguments(row_hash).map(Reply::Uuid)
}

#[inline]
pub fn scd2_sift(call: &FunctionCall) -> Result<Reply> {
    Ok(Reply::Boolean(!call.is_settled()))
}

#[inline]
pub fn scd2_bundle(call: &FunctionCall) -> Result<Reply> {
    call.bundle()
}

pub fn scd2_apply(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, target| {
        let request = Request {
            as_of: call.time(3, "as_of")?,
            run_id: call.integer(4),
            overrides: document(call, 5),
            ..request(call)
        };
        counted(target, || engine::apply(store, &request))
    })
}

pub fn scd2_plan(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, target| {
        let (rows, request) = (
            call.rows(),
            Request {
                as_of: call.time(3, "as_of")?,
                overrides: document(call, 4),
                ..request(call)
            },
        );
        let warnings = engine::plan(store, &request, |cx, step| {
            PlanRow::new(&AsJson, cx, &step).map(|row| rows.push(&cells(row)))
        })?;
        warn_about(target, &warnings);
        Ok(Reply::Nothing)
    })
}

pub fn scd2_register(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        engine::register(store, &request(call)).map(|()| Reply::Nothing)
    })
}

pub fn scd2_check(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let rows = call.rows();
        let warnings = engine::check(store, document(call, 1).as_deref(), |cx, key, found| {
            ViolationRow::new(&AsJson, cx, key, found).map(|row| rows.push(&cells(row)))
        })?;
        warnings.iter().for_each(|warning| pg::warn(warning));
        Ok(Reply::Nothing)
    })
}

pub fn scd2_audit(call: &FunctionCall) -> Result<Reply> {
    let (rows, audited) = (call.rows(), overview::audit(&InServer, pg::warn)?);
    if call.boolean(0) != Some(false) {
        overview::require_sound(&audited)?;
    }
    for it in &audited {
        rows.push(&cells(it));
    }
    Ok(Reply::Nothing)
}

pub fn scd2_repair(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let (rows, dry_run) = (call.rows(), switch(call, 2, "dry_run")?);
        let warnings = engine::repair(
            store,
            document(call, 1).as_deref(),
            dry_run,
            |cx, key, fix| FixRow::new(&AsJson, cx, key, fix).map(|row| rows.push(&cells(row))),
        )?;
        warnings.iter().for_each(|warning| pg::warn(warning));
        Ok(Reply::Nothing)
    })
}

pub fn scd2_undo(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, target| {
        counted(target, || engine::undo(store, call.integer(1)))
    })
}

pub fn scd2_erase(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let key = required_json(call, 1, "key")?;
        let suppress = (call.argument_count() > 2).then(|| switch(call, 2, "suppress"));
        engine::erase(store, &key, suppress.transpose()?)
            .map(|removed| Reply::Integer(removed as i64))
    })
}

pub fn scd2_diff(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let from = call
            .time(1, "from_time")?
            .ok_or_else(|| missing("from_time"))?;
        let (rows, to) = (call.rows(), call.time(2, "to_time")?);
        engine::diff(store, &from, to.as_ref(), |cx, it| {
            DiffRow::new(&AsJson, cx, &it).map(|row| rows.push(&cells(row)))
        })?;
        Ok(Reply::Nothing)
    })
}

pub fn scd2_changes(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let rows = call.rows();
        engine::changes(store, call.integer(1), |cx, step| {
            PlanRow::new(&AsJson, cx, &step).map(|row| rows.push(&cells(row)))
        })?;
        Ok(Reply::Nothing)
    })
}

pub fn scd2_history(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, _| {
        let (key, rows) = (required_json(call, 1, "key")?, call.rows());
        engine::history(store, &key, |cx, it| {
            HistoryRow::new(&AsJson, cx, it).map(|row| rows.push(&cells(row)))
        })?;
        Ok(Reply::Nothing)
    })
}

pub fn scd2_rejects(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, target| {
        let (rows, rejects) = (call.rows(), engine::rejects(store, call.integer(1))?);
        for mut reject in rejects.rows {
            // A bad row may hold what jsonb refuses.
            let text = reject.row.to_string();
            if !reject.row.is_object() || !pg::is_jsonb(&text) {
                reject.row = serde_json::json!({"text": text});
            }
            rows.push(&cells(reject));
        }
        warn_about(target, &rejects.warnings);
        Ok(Reply::Nothing)
    })
}

pub fn scd2_link(call: &FunctionCall) -> Result<Reply> {
    on_target_at(call, 1, |store, _| {
        let (started, spec) = (
            pg::clock(),
            document(call, 2).ok_or_else(|| missing("spec"))?,
        );
        let (fact, rescan) = (required(call, 0, "fact")?, switch(call, 3, "rescan")?);
        let linked = engine::link(store, &fact, &spec, rescan)?;
        Ok(timed(linked, started))
    })
}

pub fn scd2_join(call: &FunctionCall) -> Result<Reply> {
    let (view, _tidy) = (required(call, 0, "view")?, pg::Tidy);
    let spec = document(call, 1).ok_or_else(|| missing("spec"))?;
    housekeeping::join(&InServer, &view, &spec).map_err(|error| error.about(&view))?;
    Ok(Reply::Nothing)
}

pub fn scd2_drop(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |_, target| {
        let rows = call.rows();
        for dropped in housekeeping::drop_dimension(&InServer, target)? {
            rows.push(&cells(dropped));
        }
        Ok(Reply::Nothing)
    })
}

pub fn scd2_correct(call: &FunctionCall) -> Result<Reply> {
    mend(call, 3, || {
        required_json(call, 2, "new_values").map(Mend::Correct)
    })
}

pub fn scd2_retract(call: &FunctionCall) -> Result<Reply> {
    mend(call, 2, || Ok(Mend::Retract))
}

pub fn scd2_reinstate(call: &FunctionCall) -> Result<Reply> {
    mend(call, 2, || Ok(Mend::Reinstate))
}

/// `span` is the index of `valid_from`, which the other arguments follow.
fn mend(call: &FunctionCall, span: usize, mend: impl FnOnce() -> Result<Mend>) -> Result<Reply> {
    on_target(call, |store, target| {
        let request = Correcting {
            key: required_json(call, 1, "key")?,
            mend: mend()?,
            valid_from: call.time(span, "valid_from")?,
            valid_to: call.time(span + 1, "valid_to")?,
            run_id: call.integer(span + 2),
            dry_run: switch(call, span + 3, "dry_run")?,
        };
        let rows = call.rows();
        let warnings = engine::correct(store, &request, |cx, step| {
            PlanRow::new(&AsJson, cx, &step).map(|row| rows.push(&cells(row)))
        })?;
        warn_about(target, &warnings);
        Ok(Reply::Nothing)
    })
}

pub fn scd2_prune(call: &FunctionCall) -> Result<Reply> {
    on_target(call, |store, target| {
        let before = call.time(1, "before")?.ok_or_else(|| missing("before"))?;
        let request = Pruning {
            before,
            versions: switch(call, 2, "versions")?,
            dry_run: switch(call, 3, "dry_run")?,
        };
        let (pruned, warnings) = engine::prune(store, &request)?;
        warn_about(target, &warnings);
        Ok(Reply::Record(cells(pruned)))
    })
}

pub fn scd2_validate_spec(call: &FunctionCall) -> Result<Reply> {
    let rows = call.rows();
    let spec = document(call, 0).unwrap_or_default();
    for mistake in Spec::mistakes(&spec) {
        rows.push(
            &[&mistake.place.path, &mistake.with_line()]
                .map(|text| Some(pg::spelled_within(&spec, text))),
        );
    }
    Ok(Reply::Nothing)
}

pub fn scd2_import_spec(call: &FunctionCall) -> Result<Reply> {
    scd2_import::import_spec(
        &required(call, 0, "tool")?,
        &document(call, 1).unwrap_or_default(),
    )
    .map(Reply::Text)
}

pub fn scd2_dimensions(call: &FunctionCall) -> Result<Reply> {
    let rows = call.rows();
    for it in overview::dimensions(&InServer)? {
        rows.push(&cells(it));
    }
    Ok(Reply::Nothing)
}

/// A function keeps the columns that it was released with, and the view of this name has gained more since.
pub fn scd2_loads(call: &FunctionCall) -> Result<Reply> {
    const COLUMNS: usize = 19;
    let rows = call.rows();
    overview::loads(&InServer, None, |load| rows.push(&cells(load)[..COLUMNS]))?;
    Ok(Reply::Nothing)
}

pub fn scd2_load_rows(call: &FunctionCall) -> Result<Reply> {
    let rows = call.rows();
    overview::loads(&InServer, None, |load| rows.push(&cells(load)))?;
    Ok(Reply::Nothing)
}
