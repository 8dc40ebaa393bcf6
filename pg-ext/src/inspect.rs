//! `scd2_check` and `scd2_repair`: every key of a target in turn.

use scd2_core::binding::Binding;
use scd2_core::integrity::{self, Violation};
use scd2_core::load::{Counts, Stamp};
use scd2_core::repair::{self, Fix};
use scd2_core::revision::Decision;
use scd2_core::undo::{Journal, Slot};
use scd2_core::{Result, Spec};
use serde_json::Value as Json;

use crate::cells::{Cx, Row};
use crate::companion::{Ledger, LoadKind, Record};
use crate::dimension::Dimension;
use crate::groups::{Group, Groups};
use crate::load::not_registered;
use crate::pg::{self, Relation, Spi};
use crate::target::{Access, Target, once_locked};
use crate::writer::Writer;

/// A target, bound to the spec that was passed or else the one that is remembered.
pub struct Opened {
    pub relation: Relation,
    pub ledger: Option<Ledger>,
    pub binding: Binding,
    pub spec: String,
}

impl Opened {
    pub fn new(spi: Spi, name: &str, spec: Option<String>, access: Access) -> Result<Self> {
        let passed = spec.as_deref().map(Spec::parse).transpose()?;
        let access = if access == Access::Read && spec.is_none() {
            Access::Own
        } else {
            access
        };
        let relation = Target::find(spi, name, passed.as_ref(), access)?.existing()?;
        let ledger = match access {
            Access::Write => Ledger::claim(&relation)?,
            _ if pg::acts_as(relation.owner) => Ledger::find(spi, relation.oid)?,
            _ => None,
        };
        let memory = ledger.as_ref().map(|ledger| &ledger.memory);
        let spec = spec
            .or_else(|| memory?.spec.clone())
            .ok_or_else(|| not_registered("spec"))?;
        let binding = Binding::of_target(
            Spec::parse(&spec)?,
            &relation.fields(),
            memory.and_then(|it| it.state.shape.as_ref()),
        )?;
        Ok(Self {
            relation,
            ledger,
            binding,
            spec,
        })
    }
}

/// Runs read-only work on what the target holds once it can be read.
fn once_readable(
    target: &str,
    spec: Option<String>,
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // This only takes the locks. If it fails, so will the work.
    let opened = Opened::new(Spi::ReadOnly, target, spec, Access::Read);
    once_locked(opened.ok().map(|it| it.relation).as_slice(), work)
}

/// Sorts the whole target, and visits each key's rows. Warns if it has no versions, lest that pass for sound.
fn each_key(
    dimension: &Dimension<'_>,
    mut visit: impl for<'a> FnMut(&'a Cx<'a>, Vec<Row<'a>>) -> Result<()>,
) -> Result<()> {
    let (columns, managed) = (&dimension.columns, &dimension.columns.binding.managed);
    let mut groups = Groups::new(columns, managed.iter().copied(), true)?;
    dimension
        .target
        .scan(columns, managed, ("true", &[]), |row| {
            groups.put(columns, 0, |column| {
                row.get(managed.binary_search(&column).ok()?)
            });
            Ok(())
        })?;
    let mut has_versions = false;
    while columns.batch(None, |cx| {
        let batch = groups.next_batch(cx)?;
        groups.weigh(
            cx,
            batch.len(),
            batch.iter().map(|group| group.rows.len()).sum(),
        );
        let has_more = !batch.is_empty();
        batch.into_iter().try_for_each(|group| {
            pg::check_memory();
            has_versions =
                has_versions || group.rows.iter().any(|(_, row)| !cx.is_placeholder(row));
            visit(cx, group.rows.into_iter().map(|(_, row)| row).collect())
        })?;
        Ok(has_more)
    })? {}
    if !has_versions {
        let target = dimension.target.relation.name.as_regclass();
        pg::warn(&format!(
            "{target}: nothing was checked, since it has no versions, unknown members aside"
        ));
    }
    Ok(())
}

pub fn check(target: &str, spec: Option<String>, show: impl FnMut(&Json, Violation)) -> Result<()> {
    once_readable(target, spec.clone(), || find_violations(target, spec, show))
}

fn find_violations(
    target: &str,
    spec: Option<String>,
    mut show: impl FnMut(&Json, Violation),
) -> Result<()> {
    let Opened {
        relation, binding, ..
    } = Opened::new(Spi::ReadOnly, target, spec, Access::Read)?;
    each_key(
        &Dimension::of_target(Spi::ReadOnly, &binding, &relation, None)?,
        |cx, rows| {
            let key = rows[0].clone();
            for violation in integrity::check(cx, rows)? {
                show(&cx.key_json(&key)?, violation);
            }
            Ok(())
        },
    )
}

pub fn repair(
    target: &str,
    spec: Option<String>,
    dry_run: bool,
    show: impl FnMut(&Json, Fix),
) -> Result<()> {
    if dry_run {
        once_readable(target, spec.clone(), || mend(target, spec, true, show))
    } else {
        mend(target, spec, false, show)
    }
}

fn mend(
    target: &str,
    passed: Option<String>,
    dry_run: bool,
    mut show: impl FnMut(&Json, Fix),
) -> Result<()> {
    let (spi, access) = if dry_run {
        (Spi::ReadOnly, Access::Read)
    } else {
        (Spi::Writing, Access::Write)
    };
    let started_at = pg::clock();
    let Opened {
        relation,
        ledger,
        binding,
        spec,
    } = Opened::new(spi, target, passed, access)?;
    let stamp = Stamp {
        run_id: None,
        now: pg::clock(),
    };
    let mut dimension = Dimension::of_target(spi, &binding, &relation, None)?;
    dimension.target.tell_duplicates_apart();
    let mut mendable = Groups::new(&dimension.columns, [], dimension.target.probes)?;
    let mut has_work = false;
    each_key(&dimension, |cx, rows| {
        let key = rows[0].clone();
        let repair = repair::repair(cx, rows, stamp)?;
        if !dry_run && !repair.revision.is_empty() {
            mendable.mark(binding.key.iter().map(|&column| key[column].datum()), None);
            has_work = true;
        }
        repair
            .fixes
            .into_iter()
            .try_for_each(|fix| cx.key_json(&key).map(|key| show(&key, fix)))
    })?;
    if !has_work {
        return Ok(());
    }

    let mut ledger = ledger.map_or_else(|| Ledger::create(&relation), Ok)?;
    let load_id = ledger.next_load_id()?;
    let slot = Slot::new(
        &binding,
        ledger.memory.clone(),
        &spec,
        None,
        dimension.target.has_triggers,
    );
    let mut writer = Writer::new(
        &dimension,
        Some(ledger.journal_writer(load_id, Journal::new(&binding, &slot, None)?)?),
    )?;
    let mut counts = Counts::default();
    while dimension.columns.batch(None, |cx| {
        let batch = mendable.next_batch(cx)?;
        let members = dimension
            .target
            .fetch(cx, &batch.iter().map(Group::key).collect::<Vec<_>>())?;
        mendable.weigh(cx, batch.len(), members.iter().map(Vec::len).sum());
        let decisions: Vec<Decision<_>> = members
            .into_iter()
            .map(|rows| Ok(repair::repair(cx, rows, stamp)?.revision.into()))
            .collect::<Result<_>>()?;
        decisions
            .iter()
            .for_each(|decision| counts.count_mending(&binding, &decision.target));
        writer.write(cx, &decisions)?;
        Ok(!batch.is_empty())
    })? {}
    writer.finish()?;
    ledger.memory.spec = Some(spec);
    ledger.save()?;
    let record = Record {
        load_id,
        kind: LoadKind::Repair,
        as_of: None,
        run_id: None,
        counts,
        started_at,
        finished_at: pg::clock(),
        instants: Vec::new(),
        slot: Some(slot),
    };
    ledger.record(&record, binding.spec.undo_loads())
}
