//! Microsoft's AdventureWorks sample publishes its employees' department history, end dates and
//! all. Loading only the start dates must give back those end dates.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::hosts::{Cell, Load, Rig, Table};
use crate::support::{Database, root};

const START: usize = 3;

/// The published history, ordered by employee and start.
fn published() -> Table {
    let folder = root().join("../shared/data/adventureworks");
    let mut table = Table::new([
        ("employee", "integer"),
        ("department", "smallint"),
        ("shift", "smallint"),
        ("valid_from", "date"),
        ("valid_to", "date"),
    ]);
    let text = std::fs::read_to_string(folder.join("EmployeeDepartmentHistory.csv")).unwrap();
    let cell = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let row = |line: &str| line.split('\t').take(5).map(cell).collect::<Vec<_>>();
    table.rows = text.lines().map(row).collect();
    let employee = |row: &[Cell]| row[0].as_ref().unwrap().parse::<i32>().unwrap();
    table
        .rows
        .sort_by_key(|it| (employee(it), it[START].clone()));
    assert_eq!(table.rows.len(), 296);
    table
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn a_snapshot_for_each_start_date() -> Result<()> {
    let published = published();
    let days = published.rows.iter().flat_map(|row| &row[START]);
    let days: BTreeSet<_> = days.collect();
    assert_eq!(days.len(), 170);

    let mut db = Database::create();
    let spec = "{key: employee, missing: close, layout: {time_type: date, inclusive_end: true}}";
    let mut rig = Rig::new(Some(&mut db), spec, None);
    let (mut added, mut versioned) = (0, 0);
    for day in days {
        let begun = published.rows.iter();
        let begun = begun.filter(|row| row[START].as_ref() <= Some(day));
        let held: BTreeMap<_, _> = begun.map(|row| (&row[0], row[..START].to_vec())).collect();
        let snapshot = Table {
            columns: published.columns[..START].to_vec(),
            rows: held.into_values().collect(),
        };
        let counts = rig.must_load(&Load::of(snapshot).dated(day))?;
        added += counts["added"];
        versioned += counts["versioned"];
    }
    assert_eq!((added, versioned), (290, 6));
    let loaded = rig.table().select(&published.names())?;
    loaded.must_equal(&published)
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn a_change_feed_in_random_order() -> Result<()> {
    let published = published();
    let mut feed = published.without(&["valid_to"]);
    feed.columns[START].name = "starts".to_owned();
    let mut db = Database::create();
    let spec = "{key: employee, input: changes, time: starts, layout: {inclusive_end: true}}";
    for seed in 0..3 {
        let mut rng = fastrand::Rng::with_seed(seed);
        rng.shuffle(&mut feed.rows);
        let mut rig = Rig::new(Some(&mut db), spec, None);
        for batch in feed.rows.chunks(rng.usize(10..60)) {
            rig.must_load(&Load::of(Table {
                columns: feed.columns.clone(),
                rows: batch.to_vec(),
            }))?;
        }
        let loaded = rig.table().select(&published.names())?;
        loaded.must_equal(&published)?;
    }
    Ok(())
}
