//! Two ways to the same history, compared with each other under specs of every shape.

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::{Trial, batches, cell, one_in, pick, property};
use crate::hosts::{Cell, Load, Rig, Table};

const TIME: usize = 1;
/// What depends on the order of loading.
const NUMBERED: [&str; 2] = ["version_id", "boss_version"];

/// Any role for each of the columns `a`, `b` and `c`, and any derived columns.
fn random_roles(rng: &mut Rng) -> String {
    let roles = ["track", "overwrite", "overwrite_current", "untracked"];
    let chosen = ["a", "b", "c"].map(|column| (column, pick(rng, &roles)));
    let mut spec = "key: id\n".to_owned();
    for role in roles {
        let columns = chosen.iter().filter(|it| it.1 == role).map(|it| it.0);
        spec += &format!("{role}: [{}]\n", columns.collect::<Vec<_>>().join(", "));
    }
    for line in [
        "previous: {a_was: a}\n",
        "latest: {b_now: b}\n",
        "parent: {column: boss_version, key: boss}\n",
    ] {
        spec += pick(rng, &["", line]);
    }
    spec
}

/// The columns that [`random_roles`] gave a role.
fn listed<'a>(spec: &'a str, role: &str) -> Vec<&'a str> {
    let list = |line: &'a str| {
        line.strip_prefix(role)?
            .strip_prefix(": [")?
            .strip_suffix(']')
    };
    spec.lines()
        .find_map(list)
        .unwrap()
        .split_terminator(", ")
        .collect()
}

fn random_layout(rng: &mut Rng) -> String {
    let settings = [
        "first_valid_from: -1",
        "open_end: 99",
        "inclusive_end: true",
        "source_time: copied",
        "row_hash: false",
        "is_current: {true_value: Y, false_value: N}",
    ];
    let chosen: Vec<_> = settings.into_iter().filter(|_| one_in(rng, 4)).collect();
    format!("layout: {{time_type: integer, {}}}\n", chosen.join(", "))
}

fn random_deletions(rng: &mut Rng) -> String {
    let ending = pick(rng, &["close", "tombstone"]);
    format!("deleted: {{column: gone, as: {ending}}}\n")
}

fn random_absence(rng: &mut Rng) -> String {
    let missing = pick(rng, &["keep", "close", "tombstone"]);
    format!("missing: {missing}\nmax_missing_fraction: 1\n")
}

/// At most one row for each key and time, in order of time, and at least one for each time.
fn random_rows(rng: &mut Rng) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for time in 1..7 {
        let present = rng.u8(..3);
        for id in 0..3 {
            if id == present || !one_in(rng, 3) {
                let mut row = vec![cell(id), cell(time)];
                row.extend(
                    [0; 4].map(|_| pick(rng, &[Some(0), Some(0), Some(1), None]).and_then(cell)),
                );
                row.push(cell(one_in(rng, 7)));
                rows.push(row);
            }
        }
    }
    rows
}

fn source(rows: &[Vec<Cell>]) -> Table {
    let numbers = ["id", "at", "a", "b", "c", "boss"].map(|name| (name, "integer"));
    Table {
        rows: rows.to_vec(),
        ..Table::new(numbers.into_iter().chain([("gone", "boolean")]))
    }
}

fn snapshots(rows: &[Vec<Cell>]) -> Vec<Load> {
    let load = |rows: &[Vec<Cell>]| Load::of(source(rows)).dated(rows[0][TIME].as_ref().unwrap());
    rows.chunk_by(|a, b| a[TIME] == b[TIME]).map(load).collect()
}

/// The history that these loads give in memory.
fn history(spec: &str, loads: &[Load]) -> Result<Table> {
    let mut rig = Rig::new(None, spec, None);
    for load in loads {
        rig.must_load(load)?;
    }
    Ok(rig.table().clone())
}

fn must_agree(rig: &Rig, expected: &Table) -> Result<()> {
    let found = rig.table().without(&NUMBERED);
    found.must_equal(&expected.without(&NUMBERED))
}

fn random_feed_spec(rng: &mut Rng) -> String {
    let details = pick(
        rng,
        &[
            "",
            "",
            "unchanged_marker: null\n",
            "detect: time\n",
            "detect: {hash: boss}\n",
        ],
    );
    let spec = random_roles(rng) + &random_layout(rng) + &random_deletions(rng);
    format!("{spec}{details}input: changes\ntime: at\n")
}

property!(events_in_any_order_equal_one_batch);
fn events_in_any_order_equal_one_batch(trial: &mut Trial) -> Result<()> {
    let spec = random_feed_spec(&mut trial.rng);
    trial.with_rig(&spec, None, |rig, rng| {
        let mut rows = random_rows(rng);
        rng.shuffle(&mut rows);
        for batch in batches(rng, &rows) {
            rig.must_load(&Load::of(source(&batch)))?;
        }
        must_agree(rig, &history(&spec, &[Load::of(source(&rows))])?)
    })
}

property!(a_stack_equals_its_snapshots);
fn a_stack_equals_its_snapshots(trial: &mut Trial) -> Result<()> {
    let rng = &mut trial.rng;
    let mut spec = random_roles(rng) + &random_layout(rng) + &random_deletions(rng);
    spec += &random_absence(rng);
    spec += pick(rng, &["", "", "scope: boss\n", "detect: {hash: boss}\n"]);
    let stacked = format!("{spec}input: stacked_snapshots\ntime: at\nignore: at");
    trial.with_rig(&stacked, None, |rig, rng| {
        let rows = random_rows(rng);
        let days: Vec<_> = rows.chunk_by(|a, b| a[TIME] == b[TIME]).collect();
        for batch in batches(rng, &days) {
            rig.must_load(&Load::of(source(&batch.concat())))?;
        }
        must_agree(rig, &history(&(spec + "ignore: at"), &snapshots(&rows))?)
    })
}

property!(a_table_taken_over_carries_on_the_same);
fn a_table_taken_over_carries_on_the_same(trial: &mut Trial) -> Result<()> {
    let rng = &mut trial.rng;
    let spec = match rng.bool() {
        true => random_feed_spec(rng).replace("unchanged_marker: null\n", ""),
        false => random_roles(rng) + &random_layout(rng) + &random_absence(rng) + "ignore: at",
    };
    let loads = snapshots(&random_rows(rng));
    let (earlier, later) = loads.split_at(rng.usize(1..loads.len()));
    trial.with_rig(&spec, Some(&history(&spec, earlier)?), |rig, _| {
        rig.must_be_sound()?;
        for load in later {
            rig.must_load(load)?;
        }
        must_agree(rig, &history(&spec, &loads)?)
    })
}

property!(a_change_of_roles_opens_no_needless_version_and_can_be_undone);
fn a_change_of_roles_opens_no_needless_version_and_can_be_undone(trial: &mut Trial) -> Result<()> {
    let rng = &mut trial.rng;
    let common = random_layout(rng) + &random_absence(rng) + "ignore: at\n";
    let spec = random_roles(rng) + &common;
    trial.with_rig(&spec, None, |rig, rng| {
        let loads = snapshots(&random_rows(rng));
        for load in &loads[..4] {
            rig.must_load(load)?;
        }
        let (before, roles) = (rig.table().clone(), random_roles(rng));
        // Only a column that was untracked can be out of date in the open versions.
        let now_tracked = listed(&roles, "track");
        let may_be_stale = listed(&spec, "untracked")
            .iter()
            .any(|it| now_tracked.contains(it));
        let counts = rig.must_load(&Load {
            spec: Some(roles + &common),
            as_of: loads[4].as_of.clone(),
            ..loads[3].clone()
        })?;
        let reshaping = ["added", "closed", "removed"];
        ensure!(reshaping.iter().all(|it| counts[*it] == 0), "{counts:?}");
        ensure!(may_be_stale || counts["versioned"] == 0, "{counts:?}");
        rig.must_load(&loads[5])?;

        rig.undo(Some(counts["load_id"]))??;
        rig.table().select(&before.names())?.must_equal(&before)?;
        for load in &loads[4..] {
            rig.must_load(load)?;
        }
        let expected = history(&spec, &loads)?.without(&NUMBERED);
        rig.table().select(&expected.names())?.must_equal(&expected)
    })
}
