//! Corrections, retractions and reinstatements, against a model that has a value or none for each instant.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::json;

use super::{Trial, cell, one_in, pick, property};
use crate::hosts::{Correction, Load, Pruning, Rig, Table};

const END: usize = 24;

type Value = Option<u8>;
type Timeline = [Value; END];

#[derive(Clone, Copy)]
enum Claim {
    Value(u8),
    Absent,
    Present,
}

#[derive(Clone, Copy)]
struct Mend {
    claim: Claim,
    from: usize,
    to: Option<usize>,
}

impl Mend {
    /// Its bounds are no later than `latest`.
    fn random(rng: &mut Rng, latest: usize) -> Self {
        let (from, value) = (rng.usize(..=latest), Claim::Value(rng.u8(..3)));
        let claim = pick(
            rng,
            &[
                value,
                Claim::Absent,
                Claim::Absent,
                Claim::Present,
                Claim::Present,
            ],
        );
        Self {
            claim,
            from,
            to: Some(from + rng.usize(1..8)).filter(|&it| it <= latest && !one_in(rng, 5)),
        }
    }

    fn of(self, before: Timeline) -> Timeline {
        std::array::from_fn(|time| match self.claim {
            _ if !(self.from..self.to.unwrap_or(END)).contains(&time) => before[time],
            Claim::Value(value) => before[time].and(Some(value)),
            Claim::Absent => None,
            Claim::Present => before[..=time].iter().rev().find_map(|it| *it),
        })
    }

    /// Says whether it changed anything.
    fn make(self, rig: &mut Rig) -> Result<bool> {
        let (values, exists) = match self.claim {
            Claim::Value(value) => (json!({"v": value}), None),
            Claim::Absent => (json!(null), Some(false)),
            Claim::Present => (json!(null), Some(true)),
        };
        let (key, from, to) = (
            json!({"id": 1}),
            Some(self.from.to_string()),
            self.to.map(|it| it.to_string()),
        );
        Ok(!rig
            .correct(&Correction {
                key,
                values,
                exists,
                from,
                to,
            })??
            .rows
            .is_empty())
    }
}

fn source(rows: impl IntoIterator<Item = (usize, Value)>) -> Table {
    let row = |(time, value): (usize, Value)| {
        vec![
            cell(1),
            cell(time),
            value.and_then(cell),
            cell(value.is_none()),
        ]
    };
    Table {
        rows: rows.into_iter().map(row).collect(),
        ..Table::new([
            ("id", "integer"),
            ("at", "integer"),
            ("v", "integer"),
            ("gone", "boolean"),
        ])
    }
}

/// The stored versions say this, and no two that touch say the same.
fn must_be(rig: &mut Rig, expected: Timeline) -> Result<()> {
    rig.must_be_sound()?;
    let (table, mut stored, mut starts) = (rig.table(), [None; END], Vec::new());
    for row in &table.rows {
        let cell = |name| row[table.position(name).ok()?].as_deref();
        let number = |name| cell(name).map(|it| it.parse::<usize>().unwrap());
        let (from, is_tombstone) = (
            number("valid_from").unwrap(),
            cell("is_deleted").is_some_and(|it| it.starts_with('t')),
        );
        stored[from..number("valid_to").unwrap_or(END)]
            .fill(number("v").filter(|_| !is_tombstone).map(|it| it as u8));
        starts.push(from);
    }
    ensure!(
        stored == expected,
        "it must be {expected:?}, and is\n{table}"
    );
    ensure!(
        starts
            .iter()
            .all(|&it| it == 0 || stored[it - 1] != stored[it]),
        "a version is needless in\n{table}"
    );
    Ok(())
}

property!(they_lie_over_a_feed_whenever_its_rows_come);
fn they_lie_over_a_feed_whenever_its_rows_come(trial: &mut Trial) -> Result<()> {
    let ending = pick(&mut trial.rng, &["close", "tombstone"]);
    let spec =
        format!("{{key: id, input: changes, time: at, deleted: {{column: gone, as: {ending}}}}}");
    trial.with_rig(&spec, None, |rig, rng| {
        // Each mend comes with the time after which the first row ends it, if it has no end.
        let (mut rows, mut mends, mut pruned) = (
            BTreeMap::from([(3, Some(0))]),
            Vec::<(Mend, usize)>::new(),
            0,
        );
        let history = |rows: &BTreeMap<usize, Value>, mends: &[(Mend, usize)]| {
            let sent = std::array::from_fn(|time| *rows.range(..=time).next_back()?.1);
            mends.iter().fold(sent, |timeline, &(mend, known)| {
                let to = mend.to.or(rows.range(known + 1..).next().map(|it| *it.0));
                Mend { to, ..mend }.of(timeline)
            })
        };
        rig.must_load(&Load::of(source(rows.clone())))?;
        for _ in 0..14 {
            match rng.u8(..12) {
                0 => {
                    pruned = pruned.max(rng.usize(..12));
                    rig.prune(&Pruning {
                        before: pruned.to_string(),
                        versions: false,
                    })??;
                }
                1 => drop(rig.must_load(&Load::of(source(rows.clone().split_off(&pruned))))?),
                2..7 => {
                    let (time, value) = (
                        rng.usize(pruned..END - 2),
                        (!one_in(rng, 3)).then(|| rng.u8(..3)),
                    );
                    rows.insert(time, value);
                    rig.must_load(&Load::of(source([(time, value)])))?;
                }
                _ => {
                    let (mend, before) = (Mend::random(rng, END - 2), history(&rows, &mends));
                    ensure!(mend.make(rig)? == (mend.of(before) != before));
                    mends.extend(
                        (mend.of(before) != before)
                            .then_some((mend, mend.from.max(*rows.keys().next_back().unwrap()))),
                    );
                }
            }
            must_be(rig, history(&rows, &mends))?;
        }
        Ok(())
    })
}

property!(they_edit_snapshots_and_the_next_one_loads);
fn they_edit_snapshots_and_the_next_one_loads(trial: &mut Trial) -> Result<()> {
    let ending = pick(&mut trial.rng, &["close", "tombstone"]);
    let spec = format!(
        "{{key: id, ignore: [at, gone], missing: {ending}, max_missing_fraction: 1, layout: {{time_type: integer}}}}"
    );
    trial.with_rig(&spec, None, |rig, rng| {
        let mut timeline = [None; END];
        for time in (2..END - 1).step_by(2) {
            let value = (time == 2 || !one_in(rng, 3)).then(|| rng.u8(..3));
            rig.must_load(&Load::of(source(value.map(|it| (time, Some(it))))).dated(time))?;
            timeline[time..].fill(value);
            if rng.bool() {
                let mend = Mend::random(rng, time);
                ensure!(mend.make(rig)? == (mend.of(timeline) != timeline));
                timeline = mend.of(timeline);
            }
            must_be(rig, timeline)?;
        }
        Ok(())
    })
}

#[test]
fn a_pruned_key_that_is_retracted_whole_gets_no_first_start() -> Result<()> {
    let spec = "{key: id, input: changes, time: at, deleted: gone, layout: {first_valid_from: 0}}";
    let (rows, retraction) = (
        Load::of(source([(3, Some(0)), (5, Some(1)), (9, Some(2))])),
        |to| Mend {
            claim: Claim::Absent,
            from: 0,
            to,
        },
    );
    for earlier in [None, Some(4)] {
        let mut rig = Rig::new(None, spec, None);
        rig.must_load(&rows)?;
        earlier
            .map(|to| retraction(Some(to)).make(&mut rig))
            .transpose()?;
        rig.prune(&Pruning {
            before: "10".to_owned(),
            versions: false,
        })??;
        retraction(None).make(&mut rig)?;
        must_be(&mut rig, [None; END])?;
        rig.must_load(&rows)?;
        must_be(&mut rig, [None; END])?;
    }
    Ok(())
}
