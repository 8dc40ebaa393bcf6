//! `scd2_undo`: takes loads back from their journals, newest first.

use scd2_core::Result;
use scd2_core::load::Counts;
use scd2_core::undo::{self, Slot};

use crate::cells::Columns;
use crate::companion::Ledger;
use crate::dimension::Dimension;
use crate::pg::{Progress, Relation, Spi};
use crate::schema;
use crate::target::{Access, Target};
use crate::writer::Writer;

/// Returns the oldest load undone, and what undoing did.
pub fn undo(target: &str, load_id: Option<i64>) -> Result<(i64, Counts)> {
    let relation = Target::find(Spi::Writing, target, None, Access::Write)?.existing()?;
    let ledger = Ledger::claim(&relation)?;
    let selected = undo::select(
        &ledger.as_ref().map_or(Ok(Vec::new()), Ledger::standings)?,
        load_id,
    )?;
    let mut counts = Counts::default();
    if let Some(mut ledger) = ledger {
        let progress = Progress::new();
        progress.phase("undoing");
        let mut oldest_slot = None;
        for load in &selected {
            if let Some(slot) = ledger.slot(load.load_id)? {
                reverse(
                    &schema::open(&relation.name)?,
                    &ledger,
                    load.load_id,
                    &slot,
                    &mut counts,
                    &progress,
                )?;
                ledger
                    .memory
                    .state
                    .shape
                    .clone_from(&slot.before.state.shape);
                oldest_slot = Some(slot);
            }
            ledger.mark_undone(load.load_id)?;
        }
        let newest = ledger.instants()?.into_iter().max();
        undo::restore(&mut ledger.memory, oldest_slot, newest);
        ledger.save()?;
    }
    Ok((
        selected
            .last()
            .map(|load| load.load_id)
            .or(load_id)
            .unwrap_or_default(),
        counts,
    ))
}

fn reverse(
    relation: &Relation,
    ledger: &Ledger,
    load_id: i64,
    slot: &Slot,
    counts: &mut Counts,
    progress: &Progress,
) -> Result<()> {
    let (binding, journal) = slot.bind(&relation.fields(), ledger.memory.state.shape.as_ref())?;
    let renames = slot.renames_back(&binding)?;
    // The target's columns may have been widened by hand, and the log's not yet.
    if let Some(log) = binding
        .log
        .as_ref()
        .filter(|_| !slot.checked_in_log.is_empty())
    {
        ledger.provide_event_log(
            &Columns::new(Spi::Writing, &binding, Some(relation), None)?,
            log,
        )?;
    }
    let dimension = Dimension::of_target(Spi::Writing, &binding, relation, Some(ledger))?;
    let mut writer = Writer::new(&dimension, None)?;
    writer.inserted = binding.writable();
    writer
        .inserted
        .retain(|&column| slot.columns.contains(&binding.columns[column].name));
    // The journal restores parents too, unless one of them has been erased since.
    writer.orphans.take_if(|_| !ledger.has_erased);
    // Keys that were written together go back together, as a constraint across them may need.
    for group in ledger
        .whole_journal(load_id)?
        .chunk_by(|a, b| a.group == b.group)
    {
        dimension.columns.batch(None, |cx| {
            let mut entries = Vec::new();
            for &chunk in group {
                let (more, spelling) = ledger.entries(chunk)?;
                entries.extend(more.into_iter().map(|entry| (entry, spelling)));
            }
            let keys = entries
                .iter()
                .map(|(entry, spelling)| cx.host.spelling(*spelling, || journal.key(cx, entry)))
                .collect::<Result<Vec<_>>>()?;
            let members = dimension.fetch(cx, &keys.iter().collect::<Vec<_>>())?;
            let decisions = entries.iter().zip(members).map(|((entry, spelling), now)| {
                cx.host.spelling(*spelling, || {
                    journal.reverse(cx, entry, now.stored, now.logged)
                })
            });
            let decisions = decisions.collect::<Result<Vec<_>>>()?;
            decisions
                .iter()
                .for_each(|decision| counts.count_mending(&binding, &decision.target));
            progress.advance(entries.len() as u64);
            writer.write(cx, &decisions)
        })?;
    }
    writer.finish()?;
    for (from, to) in &renames {
        schema::rename_column(relation, from, to)?;
        schema::rename_in_view(&binding, relation, from, to)?;
    }
    ledger.rename_logged(
        &binding,
        slot.renames.iter().map(|it| (&it.name, &it.known)),
    )
}
