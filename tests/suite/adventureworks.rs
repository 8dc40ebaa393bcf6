//! Microsoft's AdventureWorks sample publishes its employees' department history, end dates and
//! all. Loading only the start dates must give back those end dates.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::hosts::{Cell, Load, Rig, Table};
use crate::support::{Database, Session, literal, root};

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

/// Requires that each payment points at the version that a plain join finds.
fn assert_keyed(db: &mut Session, since: &str) {
    let wrong = db.lines(&format!(
        "SELECT pay.* FROM pay LEFT JOIN dim ON dim.employee = pay.employee
             AND paid_on BETWEEN valid_from AND coalesce(valid_to, 'infinity')
         WHERE paid_on >= '{since}' AND version IS DISTINCT FROM version_id"
    ));
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn the_whole_life_of_a_dimension() {
    let mut db = Database::create();
    let folder = root().join("../shared/data/adventureworks");
    let lines = |file: &str| {
        let text = literal(
            std::fs::read_to_string(folder.join(file))
                .unwrap()
                .trim_end(),
        );
        format!("string_to_table({text}, E'\\n') line, string_to_array(line, E'\\t', '') cell")
    };
    // Each employee is paid on the 28th of every month since their first rate. Employee 4's move is held back.
    db.run(&format!(
        "CREATE TABLE published AS
         SELECT cell[1]::int AS employee, cell[2]::int AS department, cell[4]::date AS starts, cell[5]::date AS ends FROM {};
         CREATE TABLE pay AS
         SELECT employee, (month + '27 days')::date AS paid_on
         FROM (SELECT cell[1]::int AS employee, min(cell[2]::timestamp) AS since FROM {} GROUP BY 1) rate,
              generate_series(date_trunc('month', since) + '1 month', '2014-06-01', '1 month') month;
         CREATE TABLE feed AS SELECT employee, department, starts FROM published WHERE (employee, department) <> (4, 2);
         SELECT scd2_apply('dim', 'feed', '{{key: employee, input: changes, time: starts, readers: true, layout: {{inclusive_end: true}}}}')",
        lines("EmployeeDepartmentHistory.csv"),
        lines("EmployeePayHistory.csv"),
    ));
    let link = "SELECT linked, relinked, unmatched FROM scd2_link('pay', 'dim', '{time: paid_on, column: version}')";
    // Some rates are older than their employee's first department.
    let counts = db.value(
        "SELECT count(*) FILTER (WHERE paid_on >= hired), 0, count(*) FILTER (WHERE paid_on < hired)
         FROM pay JOIN (SELECT employee, min(starts) AS hired FROM published GROUP BY 1) first USING (employee)",
    );
    assert_eq!(db.value(link), counts);
    assert_keyed(&mut db, "-infinity");

    db.run("TRUNCATE feed; INSERT INTO feed SELECT employee, department, starts FROM published; SELECT scd2_apply('dim')");
    // From June 2010 to June 2014.
    assert_eq!(db.value(link), "0|49|11");
    assert_keyed(&mut db, "-infinity");
    let history =
        db.lines("SELECT employee, department, valid_from, valid_to FROM dim ORDER BY 1, 3");
    assert_eq!(history, db.lines("SELECT * FROM published ORDER BY 1, 3"));

    db.run(r#"SELECT scd2_correct('dim', '{"employee": 4}', '{"department": 6}', '2012-03-01', '2012-06-01')"#);
    // From March 2012 on, since the version's two later parts are new.
    assert_eq!(db.value(link), "0|28|11");
    assert_keyed(&mut db, "-infinity");
    assert_eq!(
        db.value("SELECT versioned + updated FROM scd2_apply('dim')"),
        "0"
    );

    let report =
        "SELECT department, count(*) FROM pay JOIN LATERAL dim_as_of(paid_on) held USING (employee)
                  WHERE paid_on >= '2012-04-01' GROUP BY 1 ORDER BY 1";
    let before = db.lines(report);
    let ended = db.value("SELECT count(*) FROM dim WHERE valid_to < '2012-04-01'");
    assert_eq!(
        db.value("SELECT versions FROM scd2_prune('dim', '2012-04-01', true)"),
        ended
    );
    assert_eq!(db.value(link), "0|0|11");
    assert_eq!(
        db.value("SELECT added + versioned + updated, late > 0 FROM scd2_apply('dim')"),
        "0|t"
    );
    assert_keyed(&mut db, "2012-04-01");
    assert_eq!(db.lines(report), before);
    assert_eq!(db.lines("SELECT * FROM scd2_check('dim')"), [""; 0]);
}
