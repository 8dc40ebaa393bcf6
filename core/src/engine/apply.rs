//! A load, from its arguments to its record; and its plan, which stops short of writing.

use super::batch::Batch;
use super::groups::{Group, Groups, keys};
use super::job::Job;
use super::journal::Recorder;
use super::read;
use super::request::{Bound, Loaded, Request, reading};
use super::writer::Writer;
use crate::rules::context::Context;
use crate::rules::edits::Decision;
use crate::rules::load::{Audit, Key, Load, Step, resolve_as_of};
use crate::rules::undo::{self, Slot};
use crate::store::{
    Access, CellOf, HostOf, Ledger, LoadKind, Part, Record, SourceRelation, Store, Tables,
};
use crate::{Code, Error, Result};

/// Creates the target if it is absent, and loads it.
pub fn apply<S: Store>(store: &mut S, request: &Request) -> Result<Loaded> {
    // 1. Lock and bind.
    let environment = store.environment();
    let started_at = environment.clock();
    environment.show_progress("waiting for the lock", 0);
    let bound = Bound::for_load(store, request, Access::Write)?;
    let (binding, before) = (&bound.binding, &bound.head.remembered);
    let mut load = start(store, &bound, request)?;
    load.require_run_id()?;
    let job = Job::new(
        binding,
        store.prepare(binding, &bound.sources[0])?,
        environment,
    );
    if bound.bears_on_readers() {
        store.provide_readers(binding, true)?;
    }
    let ledger = store.provide_ledger()?;
    let is_blank = is_blank(&job)?;
    let has_triggers = job.tables.nature().has_triggers;
    let slot = Slot::new(
        binding,
        before.clone(),
        &bound.spec,
        request.overrides.as_deref(),
        has_triggers,
    );
    let mut recorder = Recorder::new(&job, &ledger, slot.renaming(binding), is_blank)?;

    // 2. Sift, and 3. sort.
    let groups = read::sources(&job, &mut load, &bound.sources)?;

    // 4. Decide, and 5. write, a batch at a time.
    let mut writer = Writer::new(&job, Some(&mut recorder))?.starting_blank(is_blank);
    decide(
        &job,
        &mut load,
        groups,
        (is_blank, false),
        |batch, decisions, _| writer.write_numbered(batch, decisions),
    )?;
    let mut outcome = load.finish()?;
    job.enter("finishing");
    job.tables.complete()?;
    outcome.edited |= writer.finish()?;

    // 6. Record.
    let takes_slot = undo::takes_slot(before, request.spec.as_deref(), &outcome);
    let mut head = if request.spec.is_some() {
        bound.remembering()
    } else {
        bound.head.clone()
    };
    head.remembered.state = outcome.state;
    ledger.save(&head)?;
    let record = Record {
        as_of: outcome
            .as_of
            .map(|as_of| binding.axis.sql_text(as_of, &binding.zone)),
        run_id: request.run_id,
        instants: outcome.instants,
        ..recorder.record(LoadKind::Apply, outcome.counts, started_at)
    };
    recorder.close(&record, takes_slot)?;
    Ok(Loaded {
        load_id: record.load_id,
        counts: outcome.counts,
        warnings: outcome.warnings,
    })
}

/// Shows each edit that [`apply`] would make, and returns its warnings. Fails where it would.
pub fn plan<S: Store>(
    store: &mut S,
    request: &Request,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Step<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<Vec<String>> {
    let bind = |store: &mut S| Bound::for_load(store, request, Access::Own);
    reading(store, bind, |store, bound| {
        let mut load = start(store, &bound, request)?;
        let job = bound.open_to_preview(store)?;
        let groups = read::sources(&job, &mut load, &bound.sources)?;
        decide(
            &job,
            &mut load,
            groups,
            (is_blank(&job)?, true),
            |batch, _, steps| steps.into_iter().try_for_each(|step| show(&batch.cx, step)),
        )?;
        Ok(load.finish()?.warnings)
    })
}

fn start<'a, S: Store>(store: &S, bound: &'a Bound<S>, request: &Request) -> Result<Load<'a>> {
    let (binding, as_of) = (&*bound.binding, request.as_of.as_ref());
    let audit = Audit {
        run_id: request.run_id,
        now: store.environment().clock(),
    };
    let names = bound
        .sources
        .iter()
        .map(|it| it.name().to_owned())
        .collect();
    let started = Load::new(binding, &bound.head.remembered.state, as_of, audit, names);
    let mut load = match (
        started,
        &bound.ledger,
        resolve_as_of(binding, as_of, audit.now),
    ) {
        (Err(error), Some(ledger), Ok(Some(as_of))) if error.code == Code::LateInput => {
            let undo = ledger
                .first_load_after(as_of)?
                .and_then(|it| store.spell_undo(it));
            return Err(naming_the_undo(error, undo));
        }
        (started, ..) => started?,
    };
    load.suppressed = bound.suppressed()?;
    if let Some(ledger) = bound.ledger.as_ref().filter(|_| load.needs_instants()) {
        load.set_instants(ledger.instants()?);
    }
    Ok(load)
}

/// Without a load id, the undo that a late snapshot needs would pass over idle loads, and take back too much.
fn naming_the_undo(error: Error, undo: Option<String>) -> Error {
    match error.hint.clone().zip(undo) {
        Some((hint, undo)) => error.hint(format!("{}: {undo}.", hint.trim_end_matches('.'))),
        None => error,
    }
}

/// Whether nothing is stored yet, so that nothing need be looked up.
fn is_blank(job: &Job<impl Tables>) -> Result<bool> {
    Ok(job.tables.is_empty(Part::Target)? && job.tables.is_empty(Part::Log)?)
}

/// Decides every key, and hands each batch on unless the load is already refused.
fn decide<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    groups: Groups<T>,
    (is_blank, explains): (bool, bool),
    mut take: impl for<'b> FnMut(
        &Batch<'_, 'b, T>,
        &mut [Decision<CellOf<'b, T>>],
        Vec<Step<CellOf<'b, T>>>,
    ) -> Result<()>,
) -> Result<()> {
    if !job.binding.spec.unchanged_markers.is_empty() {
        job.batch(|batch| batch.cx.require_markers_as_printed())?;
    }
    job.enter("sorting");
    let mut next_phase = Some(if explains { "planning" } else { "writing" });
    groups.drain(job, |batch, groups| {
        next_phase.take().inspect(|phase| job.enter(phase));
        let cx = &batch.cx;
        (groups.iter_mut()).for_each(|group| load.drop_replaced(cx, &mut group.rows));
        groups.retain(|group| {
            let is_left = group.is_marked() || !group.rows.is_empty();
            (group.needs_recheck && !group.rows.is_empty())
                || (is_left && !load.settles(cx, &group.tags, &group.rows))
        });
        let keys = if is_blank {
            groups.iter().map(|_| Key::default()).collect()
        } else {
            fetch(batch, load, groups)?
        };
        let (mut decisions, mut steps) = (Vec::with_capacity(keys.len()), Vec::new());
        for (group, key) in groups.drain(..keys.len()).zip(keys) {
            job.environment.checkpoint()?;
            job.advance(group.rows.len() as u64);
            decisions.push(load.decide(
                cx,
                Key {
                    incoming: group.rows,
                    ..key
                },
                explains.then_some(&mut steps),
            )?);
        }
        if load.is_refused() {
            Ok(())
        } else {
            take(batch, &mut decisions, steps)
        }
    })
}

/// What is stored of as many of the keys as fit, going no further back than their rows can reach.
fn fetch<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    load: &Load<'_>,
    groups: &[Group<CellOf<'b, T>>],
) -> Result<Vec<Key<CellOf<'b, T>>>> {
    let rows = keys(groups);
    if !load.can_narrow() {
        return batch.fetch(&rows);
    }
    let window = batch.job.limits.window;
    let (mut found, mut wide) = (batch.fetch_newest(&rows, Some(window))?, Vec::new());
    for (position, (key, group)) in found.iter_mut().zip(groups).enumerate() {
        let needs_recheck = group.needs_recheck || group.tags.len() > 1;
        if key.stored.len().max(key.logged.len()) >= window
            && (needs_recheck || !load.narrow(&batch.cx, key, &group.rows, window)?)
        {
            wide.push(position);
        }
    }
    let whole = batch.fetch(&Vec::from_iter(wide.iter().map(|&position| rows[position])))?;
    found.truncate(wide.get(whole.len()).map_or(found.len(), |&unread| unread));
    (wide.into_iter().zip(whole)).for_each(|(position, key)| found[position] = key);
    Ok(found)
}
