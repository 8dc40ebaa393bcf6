//! The sections that compare scd2 with itself at another size.

use std::time::Duration;

use crate::options::Options;
use crate::peers::{Peer, apply};
use crate::race::{Race, median_times};
use crate::report::{count, median, ratio, row, seconds, table, table_of_nights};
use crate::shape::{ATTRIBUTES, Shape};
use crate::stage::{Stage, proc_kilobytes, reset, settle, time};
use crate::support::Session;

const SCHEMA: &str = "scaling";
const TARGET: &str = "scaling.dim";
const FEED_SPEC: &str = "{key: id, input: changes, time: updated_at}";

/// The headline's loads at ten times the rows, with ten times the working memory.
pub fn tenfold(stage: &mut Stage, options: &Options) {
    let sizes = [options.rows, options.rows * 10];
    let larger = stage.workload(sizes[1]);
    let name = larger.name().to_owned();
    for setting in ["work_mem", "maintenance_work_mem"] {
        let kilobytes =
            format!("SELECT setting::bigint * 10 FROM pg_settings WHERE name = '{setting}'");
        let kilobytes = larger.value(&kilobytes);
        larger.run(&format!(
            "ALTER DATABASE {name} SET {setting} = {kilobytes}"
        ));
    }

    let mut times = [Vec::new(), Vec::new()];
    for run in 0..options.runs {
        for (rows, times) in sizes.into_iter().zip(&mut times) {
            let race = Race {
                shape: &Shape::plain(),
                peers: &[Peer::Scd2],
                rows,
            };
            times.extend(race.run(stage, run));
        }
    }
    stage
        .workload(sizes[1])
        .run(&format!("ALTER DATABASE {name} RESET ALL"));

    let [small, large] = times.map(median_times);
    table_of_nights("Seconds at ten times the rows, with ten times the working memory:");
    row(&format!("{} rows", count(sizes[0])), small.map(seconds));
    row(&format!("{} rows", count(sizes[1])), large.map(seconds));
    row(
        "Growth",
        large
            .iter()
            .zip(small)
            .map(|(large, small)| ratio(*large, small)),
    );
}

/// Ten times the rows in the memory that Postgres allows by default.
pub fn memory(stage: &mut Stage, options: &Options) {
    let rows = options.rows * 10;
    let database = stage.workload(rows);
    reset(database, SCHEMA);
    let moved = ATTRIBUTES.replace("city", "'Elsewhere'::text AS city");
    database.run(&format!(
        "CREATE VIEW scaling.moved AS SELECT id, {moved}, updated_at FROM src0"
    ));

    let caption = format!(
        "One run of {} rows with `maintenance_work_mem=64MB work_mem=4MB`:",
        count(rows)
    );
    table(
        &caption,
        &["", "Seconds", "Peak private memory of the backend"],
    );
    for (title, source, date, versions) in [
        ("First load", "src0", "2024-01-01", rows),
        ("No change", "src0", "2024-01-02", rows),
        ("100% changed", "scaling.moved", "2024-01-03", rows * 2),
    ] {
        settle(database, SCHEMA, "src0");
        let mut session = database.connect();
        session.run("SET maintenance_work_mem = '64MB'; SET work_mem = '4MB'");
        let load = apply(TARGET, source, &Shape::plain().spec(), date);
        let (time, kilobytes) = time_and_peak_memory(&mut session, &load);
        expect_versions(database, versions);
        row(title, [seconds(time), format!("{} MB", kilobytes / 1024)]);
    }
}

/// Samples the backend's anonymous memory, which leaves out shared buffers, every 5 ms.
fn time_and_peak_memory(session: &mut Session, sql: &str) -> (f64, u64) {
    let status = format!("{}/status", session.value("SELECT pg_backend_pid()"));
    std::thread::scope(|scope| {
        let load = scope.spawn(|| time(session, sql));
        let mut peak = 0;
        while !load.is_finished() {
            peak = peak.max(proc_kilobytes(&status, "RssAnon").expect("a live backend"));
            std::thread::sleep(Duration::from_millis(5));
        }
        (load.join().unwrap(), peak)
    })
}

/// A change feed's cost should follow the keys that it touches, and grow linearly with one key's.
pub fn changes(stage: &mut Stage, options: &Options) {
    few_changes(stage, options);
    one_long_timeline(stage, options);
}

fn few_changes(stage: &mut Stage, options: &Options) {
    let sizes = [options.rows / 10, options.rows * 10];
    let changes = sizes[0].min(1000);
    for rows in sizes {
        let database = stage.workload(rows);
        reset(database, SCHEMA);
        database.run(&apply(TARGET, "src0", FEED_SPEC, "2024-01-01"));
    }
    let mut times = [Vec::new(), Vec::new()];
    for run in 1..=options.runs as u64 {
        for (rows, times) in sizes.into_iter().zip(&mut times) {
            let database = stage.workload(rows);
            let moved = ATTRIBUTES.replace("city", &format!("'Move {run}'::text AS city"));
            let spacing = rows / changes;
            database.run(&format!(
                "DROP TABLE IF EXISTS scaling.feed;
                 CREATE TABLE scaling.feed AS
                 SELECT id, {moved}, updated_at + interval '{run} days' AS updated_at
                 FROM src0 WHERE (id + {run}) % {spacing} = 0 LIMIT {changes}"
            ));
            settle(database, SCHEMA, "scaling.feed");
            let load = apply(TARGET, "scaling.feed", FEED_SPEC, "2024-01-01");
            times.push(time(&mut database.connect(), &load));
            expect_versions(database, rows + changes * run);
        }
    }
    let caption = format!(
        "{} scattered changes, by the size of the target:",
        count(changes)
    );
    growth(&caption, "Rows", sizes, times);
}

fn one_long_timeline(stage: &mut Stage, options: &Options) {
    let sizes = [options.rows / 100, options.rows / 10];
    let database = stage.workload(sizes[1]);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..options.runs {
        for (versions, times) in sizes.into_iter().zip(&mut times) {
            reset(database, SCHEMA);
            database.run(&format!(
                "CREATE TABLE scaling.feed AS
                 SELECT 1 AS id, {ATTRIBUTES}, updated_at + id * interval '1 second' AS updated_at
                 FROM src0 WHERE id <= {versions}"
            ));
            settle(database, SCHEMA, "scaling.feed");
            let load = apply(TARGET, "scaling.feed", FEED_SPEC, "2024-01-01");
            times.push(time(&mut database.connect(), &load));
            expect_versions(database, versions);
        }
    }
    growth("One key with many versions:", "Versions", sizes, times);
}

/// A feed's first load, in which a tenth of the keys are the parents of all.
pub fn parents(stage: &mut Stage, options: &Options) {
    let (rows, mut times) = (options.rows / 5, [Vec::new(), Vec::new()]);
    let database = stage.workload(rows);
    let with_parent = FEED_SPEC.replace('}', ", parent: {key: boss, column: boss_version}}");
    for _ in 0..options.runs {
        for (spec, times) in [FEED_SPEC, &with_parent].into_iter().zip(&mut times) {
            reset(database, SCHEMA);
            database.run(&format!(
                "CREATE TABLE scaling.feed AS SELECT *, 10 * (1 + id * 7919 % {}) AS boss FROM src0",
                rows / 10
            ));
            settle(database, SCHEMA, "src0");
            times.push(time(
                &mut database.connect(),
                &apply(TARGET, "scaling.feed", spec, "2024-01-01"),
            ));
            expect_versions(database, rows);
        }
    }
    let [without, with] = times.map(median);
    table(
        &format!("The first load of a feed of {} rows:", count(rows)),
        &["", "Seconds", "Growth"],
    );
    for (title, time) in [("Without `parent`", without), ("With `parent`", with)] {
        row(title, [seconds(time), ratio(time, without)]);
    }
}

pub fn growth(caption: &str, unit: &str, sizes: [u64; 2], times: [Vec<f64>; 2]) {
    let times = times.map(median);
    table(caption, &[unit, "Seconds", "Growth"]);
    for (size, time) in sizes.into_iter().zip(times) {
        row(&count(size), [seconds(time), ratio(time, times[0])]);
    }
}

fn expect_versions(session: &mut Session, versions: u64) {
    let found = session.value(&format!("SELECT count(*) FROM {TARGET}"));
    assert_eq!(found, versions.to_string(), "the number of versions");
}
