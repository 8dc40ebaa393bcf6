//! `scd2_apply`, `scd2_plan` and `scd2_register`.
//!
//! A load is a straight line: lock and bind, sift, sort, decide, write, record.

mod pushdown;
mod read;
mod request;
mod run;
mod sift;

use scd2_core::binding::Binding;
use scd2_core::load::{Counts, Load, Stamp, Step, resolve_as_of};
use scd2_core::undo::{self, Journal, Slot};
use scd2_core::{Code, Result, state::State};

pub use request::{Request, not_registered};

use crate::cells::{Cell, Columns, Cx};
use crate::companion::{Ledger, LoadKind, Record};
use crate::dimension::Dimension;
use crate::pg::{self, Progress, Relation, Spi};
use crate::schema;
use crate::sequence::Sequence;
use crate::target::{Access, Target, once_locked};
use crate::writer::Writer;
use request::Bound;
use run::Run;

/// A load of this many keys into a target with no index on the key earns a notice.
const WORTH_AN_INDEX: u64 = 100_000;

pub fn apply(request: &Request) -> Result<(i64, Counts)> {
    let (spi, started_at, progress) = (Spi::Writing, pg::clock(), Progress::new());
    progress.phase("waiting for the lock");
    let Bound {
        target,
        ledger,
        binding,
        sources,
        spec,
    } = request.bind(spi, Access::Write)?;
    let stamp = Stamp {
        run_id: request.run_id,
        now: pg::clock(),
    };
    let mut load = start(request, &binding, ledger.as_ref(), stamp, &sources)?;
    load.require_run_id()?;

    let is_new = target.relation().is_none();
    let (columns, relation, mut ledger) = provide_tables(&binding, target, ledger, &sources[0])?;
    ledger.rename_logged(
        &binding,
        binding.renames.iter().map(|it| (&it.known, &it.name)),
    )?;
    let is_new_log = binding
        .log
        .as_ref()
        .map(|log| ledger.provide_event_log(&columns, log))
        .transpose()?
        == Some(true);
    let mut dimension = Dimension::new(spi, columns, relation.clone(), Some(&ledger), true)?;
    let sequence = Sequence::open(&binding, &relation, dimension.target.has_triggers)?;
    // Both get their index before anything is looked up in them.
    dimension.target.probes |= is_new && !dimension.target.is_distributed;
    dimension.log.iter_mut().for_each(|log| log.probes = true);

    let load_id = ledger.next_load_id()?;
    let slot = Slot::new(
        &binding,
        ledger.memory.clone(),
        &spec,
        request.overrides.as_deref(),
        dimension.target.has_triggers,
    )
    .renaming(&binding);
    let journal = (binding.spec.undo_loads() > 0)
        .then(|| ledger.journal_writer(load_id, Journal::new(&binding, &slot, None)?));
    let mut writer = Writer::new(&dimension, journal.transpose()?)?;
    let mut run = Run::read(
        &mut load,
        &dimension.columns,
        Some(&dimension),
        &sources,
        &progress,
    )?;
    writer.fill_in_bulk(is_new, is_new_log);
    progress.phase("writing");
    run.decide(&mut load, sequence.as_ref(), false, |cx, decisions, _| {
        writer.write(cx, decisions)
    })?;
    writer.end_bulk();
    let mut outcome = load.finish()?;

    progress.phase("finishing");
    sequence.as_ref().map_or(Ok(()), Sequence::finish)?;
    if is_new {
        schema::complete_target(&binding, &relation, sequence.as_ref())?;
    }
    if is_new_log {
        ledger.index_event_log(&dimension.columns)?;
    }
    writer.finish()?;
    outcome.edited |= writer.has_written;

    let takes_slot = undo::takes_slot(&ledger.memory, request.spec.as_deref(), &outcome);
    request.remember(&mut ledger.memory, &sources);
    ledger.memory.state = outcome.state;
    ledger.save()?;
    let record = Record {
        load_id,
        kind: LoadKind::Apply,
        as_of: outcome
            .as_of
            .map(|as_of| binding.axis.sql_text(as_of, &binding.zone)),
        run_id: request.run_id,
        counts: outcome.counts,
        started_at,
        finished_at: pg::clock(),
        instants: outcome.instants,
        slot: takes_slot.then_some(slot),
    };
    ledger.record(&record, binding.spec.undo_loads())?;
    for warning in outcome.warnings {
        pg::warn(&format!("{}: {warning}", request.target));
    }
    if !dimension.target.probes
        && !dimension.target.is_distributed
        && run.looked_up >= WORTH_AN_INDEX
    {
        pg::notice(&format!(
            "loads would be faster after CREATE INDEX ON {} ({})",
            relation.name.display(),
            schema::column_list(&binding, &binding.key)
        ));
    }
    Ok((load_id, outcome.counts))
}

/// Decides everything that [`apply`] would, and writes nothing.
pub fn plan(
    request: &Request,
    show: impl for<'a> FnMut(&Cx<'a>, Step<Cell<'a>>) -> Result<()>,
) -> Result<()> {
    // This binding only takes the locks. If it fails, so will the next.
    let sources = request
        .bind(Spi::ReadOnly, Access::Own)
        .map(|bound| bound.sources);
    once_locked(&sources.unwrap_or_default(), || plan_locked(request, show))
}

fn plan_locked(
    request: &Request,
    mut show: impl for<'a> FnMut(&Cx<'a>, Step<Cell<'a>>) -> Result<()>,
) -> Result<()> {
    let (spi, progress) = (Spi::ReadOnly, Progress::new());
    let Bound {
        target,
        ledger,
        binding,
        sources,
        ..
    } = request.bind(spi, Access::Own)?;
    let mut load = start(
        request,
        &binding,
        ledger.as_ref(),
        Stamp {
            run_id: None,
            now: pg::clock(),
        },
        &sources,
    )?;
    let columns = || Columns::new(spi, &binding, target.relation(), Some(&sources[0]));
    let dimension = target
        .relation()
        .map(|relation| Dimension::new(spi, columns()?, relation.clone(), ledger.as_ref(), false))
        .transpose()?;
    let columns = columns()?;
    let mut run = Run::read(&mut load, &columns, dimension.as_ref(), &sources, &progress)?;
    progress.phase("planning");
    run.decide(&mut load, None, true, |cx, _, steps| {
        steps.into_iter().try_for_each(|step| show(cx, step))
    })?;
    load.finish()?
        .warnings
        .iter()
        .for_each(|warning| pg::warn(&format!("{}: {warning}", request.target)));
    Ok(())
}

/// Remembers a source and spec that fit each other. A target that is absent is created empty.
pub fn register(request: &Request) -> Result<()> {
    let Bound {
        target,
        ledger,
        binding,
        sources,
        spec,
    } = request.bind(Spi::Writing, Access::Write)?;
    let mut ledger = match target {
        Target::Existing(relation) => ledger.map_or_else(|| Ledger::create(&relation), Ok)?,
        Target::Absent(_) => {
            let (_, relation, ledger) = provide_tables(&binding, target, ledger, &sources[0])?;
            schema::complete_target(
                &binding,
                &relation,
                Sequence::open(&binding, &relation, false)?.as_ref(),
            )?;
            ledger
        }
    };
    Request {
        spec: Some(spec),
        ..request.clone()
    }
    .remember(&mut ledger.memory, &sources);
    ledger.save()
}

fn start<'a>(
    request: &Request,
    binding: &'a Binding,
    ledger: Option<&Ledger>,
    stamp: Stamp,
    sources: &[Relation],
) -> Result<Load<'a>> {
    let first = State::default();
    let state = ledger.map_or(&first, |ledger| &ledger.memory.state);
    let mut load = Load::new(
        binding,
        state,
        request.as_of.as_ref(),
        stamp,
        sources.iter().map(|source| source.name.sql()).collect(),
    )
    .or_else(|error| {
        match (
            ledger,
            resolve_as_of(binding, request.as_of.as_ref(), stamp.now),
        ) {
            (Some(ledger), Ok(Some(as_of))) if error.code == Code::LateInput => {
                Err(request.naming_the_undo(error, ledger.first_load_after(as_of)?))
            }
            _ => Err(error),
        }
    })?;
    if let Some(ledger) = ledger.filter(|_| load.needs_instants()) {
        load.set_instants(ledger.instants()?);
    }
    Ok(load)
}

/// Creates or alters the target to fit the binding, and makes sure that it has a ledger.
fn provide_tables<'a>(
    binding: &'a Binding,
    target: Target,
    ledger: Option<Ledger>,
    source: &Relation,
) -> Result<(Columns<'a>, Relation, Ledger)> {
    let columns = Columns::new(Spi::Writing, binding, target.relation(), Some(source))?;
    let relation = match target {
        Target::Existing(relation) => schema::alter_target(&columns, relation)?,
        Target::Absent(name) => schema::create_target(&name, &columns, source)?,
    };
    schema::provide_view(binding, &relation)?;
    let ledger = ledger.map_or_else(|| Ledger::create(&relation), Ok)?;
    Ok((columns, relation, ledger))
}
