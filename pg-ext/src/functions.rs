//! The SQL functions, as `sql/` declares them: arguments in, rows out.

use scd2_core::hash::row_hash;
use scd2_core::host::{Cell as _, Host};
use scd2_core::load::Counts;
use scd2_core::{Code, Error, Result, Spec, SqlType, import};
use serde_json::Value as Json;

use crate::cells::{Cell, Cx};
use crate::companion::Ledger;
use crate::load::{self, Request};
use crate::pg::{self, Call, Name, Reply, Spi};
use crate::{erase, inspect, undo};

fn required(call: &Call, index: usize, name: &str) -> Result<String> {
    let text = call.text(index).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| {
        Error::new(
            Code::InvalidArgument,
            format!("{name} is required, and cannot be NULL or empty"),
        )
    })
}

/// An argument that is about to be parsed as YAML.
fn document(call: &Call, index: usize) -> Option<String> {
    call.text(index)
        .inspect(|text| pg::require_room_for_spec(text))
}

/// Runs a function of a target, which is its first argument and is named in any error.
fn on_target(call: &Call, work: impl FnOnce(&str) -> Result<Reply>) -> Result<Reply> {
    let target = required(call, 0, "target")?;
    pg::with_faithful_input(|| work(&target)).map_err(|error| error.about(&target))
}

fn request(call: &Call, target: &str) -> Request {
    Request {
        target: target.to_owned(),
        source: call.text(1),
        spec: document(call, 2),
        ..Request::default()
    }
}

/// The row of counts, with the time that `work` took.
fn counted(work: impl FnOnce() -> Result<(i64, Counts)>) -> Result<Reply> {
    let started = pg::clock();
    let (load_id, counts) = work()?;
    let duration = format!("{} microseconds", pg::clock() - started);
    let counts = counts.in_order().map(|count| count.to_string());
    Ok(Reply::Record(
        [load_id.to_string()]
            .into_iter()
            .chain(counts)
            .chain([duration])
            .map(Some)
            .collect(),
    ))
}

fn texts<const N: usize>(texts: [&dyn ToString; N]) -> [Option<String>; N] {
    texts.map(|text| Some(text.to_string()))
}

#[inline]
pub fn scd2_row_hash(call: &Call) -> Result<Reply> {
    call.with_canonical_arguments(row_hash).map(Reply::Uuid)
}

pub fn scd2_apply(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        let request = Request {
            as_of: call.as_of(3)?,
            run_id: call.integer(4),
            overrides: document(call, 5),
            ..request(call, target)
        };
        counted(|| load::apply(&request))
    })
}

/// A value for a jsonb result. A json one that jsonb cannot hold is given as a string.
fn jsonb<'a>(cx: &Cx<'a>, column: usize, cell: &Cell<'a>) -> Result<Json> {
    if cx.binding.columns[column].ty == SqlType::Json && !cell.is_null() {
        let text = cx.host.text(column, cell)?;
        if !pg::is_jsonb(&text) {
            return Ok(text.into());
        }
    }
    cx.json(column, cell)
}

pub fn scd2_plan(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        let (rows, request) = (
            call.rows(),
            Request {
                as_of: call.as_of(3)?,
                overrides: document(call, 4),
                ..request(call, target)
            },
        );
        load::plan(&request, |cx, step| {
            let change = |(column, old, new): &(usize, _, _)| {
                Ok((
                    cx.binding.columns[*column].name.clone(),
                    vec![jsonb(cx, *column, old)?, jsonb(cx, *column, new)?],
                ))
            };
            let changes: Json = step.changes.iter().map(change).collect::<Result<_>>()?;
            rows.push(&texts([
                &cx.key_json(&step.key)?,
                &step.action.name(),
                &cx.binding.axis.sql_text(step.valid_from, &cx.binding.zone),
                &changes,
            ]));
            Ok(())
        })?;
        Ok(Reply::Nothing)
    })
}

pub fn scd2_register(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        load::register(&request(call, target)).map(|()| Reply::Nothing)
    })
}

pub fn scd2_check(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        let rows = call.rows();
        inspect::check(target, document(call, 1), |key, found| {
            rows.push(&texts([&found.rule.name(), key, &found.detail]))
        })?;
        Ok(Reply::Nothing)
    })
}

/// No rows, or only sound ones, must not pass for all clear.
fn warn_of_gaps(audited: usize) -> Result<()> {
    const MOST_NAMED: usize = 5;
    if audited == 0 {
        pg::warn("the audit checked nothing, since the caller owns no dimension that it can read");
    }
    let left_out = Ledger::left_out(Spi::ReadOnly)?;
    if !left_out.is_empty() {
        let more = match left_out.len().saturating_sub(MOST_NAMED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        pg::warn(&format!(
            "the audit left out the dimensions of {}{more}; audit them as their owner, or call scd2_check for the reason",
            left_out[..left_out.len().min(MOST_NAMED)].join(", ")
        ));
    }
    Ok(())
}

pub fn scd2_audit(call: &Call) -> Result<Reply> {
    let rows = call.rows();
    let mut failures = Vec::new();
    let mut dimensions = dimensions()?;
    dimensions.retain(|(_, ledger)| ledger.memory.spec.is_some());
    warn_of_gaps(dimensions.len())?;
    for (target, ledger) in dimensions {
        let (mut violations, mut first) = (0u64, None);
        // In full, since `$user` on `search_path` is about to mean the owner.
        let name = Name::of(ledger.target).map_or(target.clone(), |(name, _)| name.sql());
        let check = || {
            inspect::check(&name, None, |key, found| {
                violations += 1;
                first.get_or_insert_with(|| format!("key {key}: {}", found.detail));
            })
        };
        let checked = pg::with_scratch(|| pg::as_owner(ledger.owner, check));
        let detail = checked.err().map(|error| error.message.clone()).or(first);
        failures.extend(
            detail
                .iter()
                .map(|detail| (target.clone(), format!("{target}: {detail}."))),
        );
        rows.push(&[
            Some(target),
            Some(detail.is_none().to_string()),
            Some(violations.to_string()),
            detail,
        ]);
    }
    if failures.is_empty() || call.boolean(0) == Some(false) {
        return Ok(Reply::Nothing);
    }
    let (targets, details): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
    Err(Error::new(
        Code::BrokenHistory,
        format!("the audit failed for {}", targets.join(", ")),
    )
    .detail(details.join("\n"))
    .hint("See scd2_check for what is wrong, and scd2_repair to mend it."))
}

pub fn scd2_repair(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        let (rows, dry_run) = (call.rows(), call.boolean(2) != Some(false));
        inspect::repair(target, document(call, 1), dry_run, |key, fix| {
            rows.push(&texts([
                &fix.rule.name(),
                key,
                &fix.remedy.name(),
                &fix.detail,
            ]))
        })?;
        Ok(Reply::Nothing)
    })
}

pub fn scd2_undo(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        counted(|| undo::undo(target, call.integer(1)))
    })
}

pub fn scd2_erase(call: &Call) -> Result<Reply> {
    on_target(call, |target| {
        let key = serde_json::from_str(&required(call, 1, "key")?).unwrap_or_default();
        erase::erase(target, &key).map(|removed| Reply::Integer(removed as i64))
    })
}

pub fn scd2_validate_spec(call: &Call) -> Result<Reply> {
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

pub fn scd2_import_spec(call: &Call) -> Result<Reply> {
    import::import_spec(
        &required(call, 0, "tool")?,
        &document(call, 1).unwrap_or_default(),
    )
    .map(Reply::Text)
}

/// The caller's dimensions, each named as `regclass` would name it, in order.
fn dimensions() -> Result<Vec<(String, Ledger)>> {
    let named = Ledger::all(Spi::ReadOnly)?
        .into_iter()
        .filter_map(|ledger| Some((Name::of(ledger.target)?.0.as_regclass(), ledger)));
    let mut dimensions: Vec<_> = named.collect();
    dimensions.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(dimensions)
}

pub fn scd2_dimensions(call: &Call) -> Result<Reply> {
    let rows = call.rows();
    for (target, ledger) in dimensions()?
        .into_iter()
        .filter(|(_, ledger)| ledger.memory.spec.is_some())
    {
        rows.push(&[Some(target), ledger.memory.source, ledger.memory.spec]);
    }
    Ok(Reply::Nothing)
}

pub fn scd2_loads(call: &Call) -> Result<Reply> {
    let rows = call.rows();
    for (target, ledger) in dimensions()? {
        for load in pg::as_owner(ledger.owner, || ledger.loads())? {
            rows.push(&[vec![Some(target.clone())], load].concat());
        }
    }
    Ok(Reply::Nothing)
}
