//! A load, from its arguments to its record; and its plan, which stops short of writing.

use super::batch::Batch;
use super::edit::{Effect, new_record, record_load};
use super::groups::{Group, Groups, keys};
use super::in_order::InOrder;
use super::job::Job;
use super::recorder::Recorder;
use super::request::{Bound, Loaded, Request, reading};
use super::writer::Writer;
use super::{read, retention};
use crate::revisions::Slot;
use crate::rules::context::Context;
use crate::rules::edits::Decision;
use crate::rules::load::{
    AuditValues, Key, Load, Outcome, Reject, SourceLabel, Step, require_stated_zone, resolve_as_of,
};
use crate::rules::undo;
use crate::store::{
    Access, CellOf, HostOf, KeptReject, Ledger, LoadKind, LoadRecord, Loads, Names, Part, RejectId,
    SourceRelation, Store, Tables,
};
use crate::{Code, Error, Result};

/// Takes each step that explains an edit.
type Explain<'e, T> =
    &'e mut dyn for<'b> FnMut(&Context<'_, HostOf<'b, T>>, Step<CellOf<'b, T>>) -> Result<()>;

/// Creates the target if it is absent, and loads it.
pub fn apply<S: Store>(store: &mut S, request: &Request) -> Result<Loaded> {
    apply_explained(store, request, None)
}

/// The same, and shows the edits as [`plan`] would have.
pub fn apply_explained<S: Store>(
    store: &mut S,
    request: &Request,
    explain: Option<Explain<'_, S::Tables>>,
) -> Result<Loaded> {
    // 1. Lock and bind.
    let environment = store.environment();
    let started_at = environment.clock();
    environment.show_progress("waiting for the lock", 0);
    let bound = Bound::for_load(store, request, Access::Write)?;
    let mut load = start(store, &bound, request)?;
    load.require_run_id()?;
    let is_new = store.fields().is_none();
    let job = prepare_tables(store, &bound)?;
    let (ledger, stored) = (store.provide_ledger()?, Stored::of(&job)?);
    require_known_zone(&job, &bound, stored)?;
    if stored == Stored::Nothing {
        // With nothing older on record, a large load needs no revisions.
        retention::expire(&ledger, &job.binding.spec, started_at)?;
    }
    let mut recorder = Recorder::of_load(&job, &ledger, new_slot(&bound, request))?;
    recorder.leave_names(&job.binding, &job.binding.own_names());

    // 2. Sift, and 3. sort.
    let in_order = match stored {
        Stored::Nothing if explain.is_none() => InOrder::open(&job, &mut load, &bound.sources)?,
        _ => None,
    };
    let keys = match in_order {
        Some(rows) => Keys::InOrder(rows),
        None => Keys::Sorted(read::sources(&job, &mut load, &bound.sources)?),
    };
    let kind = load.stream().map_or(LoadKind::Apply, |_| LoadKind::Follow);

    // 4. Decide, and 5. write, a batch at a time.
    let mut writer = Writer::new(&job, &mut recorder)?;
    if stored == Stored::Nothing {
        writer.start_blank();
    }
    if is_new {
        writer.hold_for_parents()?;
    }
    let outcome = decide_and_write(&job, load, keys, stored, writer, explain)?;

    // 6. Record.
    let before = &bound.head.remembered;
    let effect = match undo::takes_slot(before, request.spec.as_deref(), &outcome) {
        true => Effect::Changed,
        false => Effect::Idle,
    };
    ledger.save(&bound.head_after(request, outcome.state))?;
    let (binding, rejected) = (&job.binding, outcome.rejects.len() as u64);
    let record = LoadRecord {
        as_of: (outcome.as_of).map(|as_of| binding.axis.sql_text(as_of, &binding.zone)),
        run_id: request.run_id,
        instants: outcome.instants,
        source: bound.source_names(),
        rejected,
        digest: request.digest.clone(),
        ..new_record(&job, &ledger, kind, outcome.counts, started_at)?
    };
    let load_id = record_load(&job, &ledger, recorder, record, effect)?;
    keep_rejects(&ledger, load_id, effect, outcome.rejects)?;
    Ok(Loaded {
        load_id,
        rejected,
        counts: outcome.counts,
        warnings: outcome.warnings,
        incomplete: outcome.incomplete,
    })
}

/// An idle load has no revisions, so its rejects last as long as those of the next load that has.
fn keep_rejects(
    ledger: &dyn Ledger,
    load_id: i64,
    effect: Effect,
    rejects: Vec<Reject>,
) -> Result<()> {
    if rejects.is_empty() {
        return Ok(());
    }
    let batch = ledger.extent()?.last_batch + i32::from(effect == Effect::Idle);
    let kept = (1..).zip(rejects).map(|(number, reject)| KeptReject {
        id: RejectId { load_id, number },
        batch,
        reject,
    });
    ledger.add_rejects(kept.collect())
}

/// Creates or alters the target, its companions and its readers, to fit the source and the spec.
fn prepare_tables<S: Store>(store: &mut S, bound: &Bound<S>) -> Result<Job<S::Tables>> {
    let binding = &bound.binding;
    if let Some(ledger) = &bound.ledger {
        retention::forget_if_rekeyed(store, ledger, binding)?;
    }
    let tables = store.prepare(binding, &bound.sources[0])?;
    if bound.bears_on_readers() {
        store.provide_readers(binding, Names::AsBound)?;
    }
    Ok(Job::new(binding, tables, store.environment()))
}

fn new_slot<S: Store>(bound: &Bound<S>, request: &Request) -> Slot {
    Slot {
        overrides: request.overrides.clone(),
        renames: bound.binding.renames.clone(),
        ..Slot::new(&bound.binding, bound.head.remembered.clone(), &bound.spec)
    }
}

fn decide_and_write<T: Tables>(
    job: &Job<T>,
    mut load: Load<'_>,
    keys: Keys<T>,
    stored: Stored,
    mut writer: Writer<'_, '_, T>,
    mut explain: Option<Explain<'_, T>>,
) -> Result<Outcome> {
    let goal = explain.as_ref().map_or(Goal::Write, |_| Goal::Explain);
    let mut write = |load: &mut Load<'_>, writer: &mut Writer<'_, '_, T>, keys| {
        decide(job, load, keys, stored, goal, |batch, decisions, steps| {
            if let Some(explain) = &mut explain {
                (steps.into_iter()).try_for_each(|step| explain(&batch.cx, step))?;
            }
            writer.write_numbered(batch, decisions)
        })
    };
    match keys {
        Keys::InOrder(mut rows) if load.starts_all_alike() => {
            // The first keys have revisions, until there are enough to show that the load needs none.
            let first = rows.take(job.limits.first_keys + 1);
            write(&mut load, &mut writer, Keys::InOrder(first))?;
            match writer.can_copy() && !load.is_refused() {
                true => rows.copy(job, &mut load, &mut writer)?,
                false => write(&mut load, &mut writer, Keys::InOrder(rows))?,
            }
        }
        keys => write(&mut load, &mut writer, keys)?,
    }
    let mut outcome = load.finish()?;
    job.enter("finishing");
    writer.release()?;
    job.tables.complete()?;
    outcome.edited |= writer.finish()?;
    Ok(outcome)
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
        let stored = Stored::of(&job)?;
        require_known_zone(&job, &bound, stored)?;
        let groups = read::sources(&job, &mut load, &bound.sources)?;
        decide(
            &job,
            &mut load,
            Keys::Sorted(groups),
            stored,
            Goal::Explain,
            |batch, _, steps| steps.into_iter().try_for_each(|step| show(&batch.cx, step)),
        )?;
        Ok(load.finish()?.warnings)
    })
}

fn start<'a, S: Store>(store: &S, bound: &'a Bound<S>, request: &Request) -> Result<Load<'a>> {
    let (binding, as_of) = (&*bound.binding, request.as_of.as_ref());
    let audit = AuditValues {
        run_id: request.run_id,
        now: store.environment().clock(),
    };
    let label = |source: &S::Source| SourceLabel {
        name: source.name().to_owned(),
        numbering: source.numbering().filter(|_| request.following.is_none()),
    };
    let labels = bound.sources.iter().map(label).collect();
    let started = Load::new(binding, &bound.head.remembered.state, as_of, audit, labels);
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
    load.shortens_new_keys = store.environment().limits().shortens_new_keys;
    load.suppressed = bound.suppressed()?;
    if let Some(following) = &request.following {
        load.follow(
            following,
            &bound.sources[0].fields(),
            bound.head.remembered.state.newest,
        );
    }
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

/// What a dimension holds before a load.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    /// Then nothing need be looked up.
    Nothing,
    Rows,
}

impl Stored {
    fn of(job: &Job<impl Tables>) -> Result<Self> {
        let is_blank = job.tables.is_empty(Part::Target)? && job.tables.is_empty(Part::Log)?;
        Ok(if is_blank { Self::Nothing } else { Self::Rows })
    }
}

/// Only for the load that takes a table over, since after it the history has scd2's times too.
fn require_known_zone<S: Store>(
    job: &Job<S::Tables>,
    bound: &Bound<S>,
    stored: Stored,
) -> Result<()> {
    if stored == Stored::Nothing || bound.head.remembered.state.shape.is_some() {
        return Ok(());
    }
    let (zone, now) = (job.environment.local_zone(), job.environment.clock());
    require_stated_zone(&job.binding, zone.as_deref(), now)
}

/// The keys that a load is to decide, with their source rows.
enum Keys<T: Tables> {
    Sorted(Groups<T>),
    InOrder(InOrder),
}

impl<T: Tables> Keys<T> {
    fn drain(
        self,
        job: &Job<T>,
        work: impl for<'b> FnMut(&Batch<'_, 'b, T>, &mut Vec<Group<CellOf<'b, T>>>) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Sorted(groups) => groups.drain(job, work),
            Self::InOrder(rows) => rows.drain(job, work),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Write,
    /// Each edit is to be explained by its steps.
    Explain,
}

/// Decides every key, and hands each batch on unless the load is already refused.
fn decide<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    keys: Keys<T>,
    stored: Stored,
    goal: Goal,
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
    let mut next_phase = Some(match goal {
        Goal::Write => "writing",
        Goal::Explain => "planning",
    });
    keys.drain(job, |batch, groups| {
        next_phase.take().inspect(|phase| job.enter(phase));
        let cx = &batch.cx;
        (groups.iter_mut()).for_each(|group| load.drop_replaced(cx, &mut group.rows));
        groups.retain(|group| {
            let is_left = group.is_marked() || !group.rows.is_empty();
            group.is_set_aside
                || (group.needs_recheck && !group.rows.is_empty())
                || (is_left && !load.settles(cx, &group.tags, &group.rows))
        });
        let keys = if stored == Stored::Nothing {
            groups.iter().map(|_| Key::default()).collect()
        } else {
            job.tables.ahead_of_writes(|| fetch(batch, load, groups))?
        };
        let (mut decisions, mut steps) = (Vec::with_capacity(keys.len()), Vec::new());
        for (group, key) in groups.drain(..keys.len()).zip(keys) {
            job.environment.checkpoint()?;
            job.advance(group.rows.len() as u64);
            decisions.push(load.decide(
                cx,
                Key {
                    incoming: group.rows,
                    is_set_aside: group.is_set_aside,
                    ..key
                },
                (goal == Goal::Explain).then_some(&mut steps),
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
    let window = load.window(batch.job.limits.window);
    let (mut found, mut wide) = (batch.fetch_newest(&rows, Some(window))?, Vec::new());
    for (position, (key, group)) in found.iter_mut().zip(groups).enumerate() {
        let needs_recheck = group.needs_recheck || group.is_set_aside || group.tags.len() > 1;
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
