//! The section on the command: from a relation, from files, from afar, and its memory.

use std::process::Stdio;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use crate::extracts::csv;
use crate::options::Options;
use crate::peers::{Feed, Peer, apply, command, time_whole};
use crate::race::Race;
use crate::report::{count, row, seconds, table, table_of_nights};
use crate::scaling::growth;
use crate::sections::speed_ups;
use crate::shape::Shape;
use crate::stage::{Stage, proc_kilobytes, reset, settle};
use crate::support::{Conditions, Database, Relay, run};

/// Each of the command's ways, and what it is compared with.
const MATCHES: [(Feed, Peer); 6] = [
    (Feed::Relation, Peer::Handwritten),
    (Feed::Relation, Peer::Dbt),
    (Feed::Csv, Peer::HandwrittenAfterCopy),
    (Feed::Csv, Peer::Duckdb(Feed::Csv)),
    (Feed::Parquet, Peer::Duckdb(Feed::Parquet)),
    (Feed::Parquet, Peer::Dlt),
];

pub fn build() {
    let arguments = ["build", "--quiet", "--release", "--package", "scd2-cli"];
    run(std::process::Command::new("cargo")
        .current_dir(crate::support::root())
        .args(arguments));
}

pub fn speed(stage: &mut Stage, options: &Options) {
    let is_chosen = |peer: &Peer| {
        options
            .peers
            .iter()
            .any(|it| peer.name().split('_').next() == Some(it))
    };
    let matches = Vec::from_iter(MATCHES.into_iter().filter(|it| is_chosen(&it.1)));
    let ways = [Feed::Relation, Feed::Distant, Feed::Csv, Feed::Parquet].map(Peer::Command);
    let peers = Vec::from_iter(
        [Peer::Scd2]
            .into_iter()
            .chain(ways)
            .chain(matches.iter().map(|it| it.1)),
    );
    let times = Race {
        shape: &Shape::plain(),
        peers: &peers,
        rows: options.rows,
    }
    .medians(stage, options.runs);

    table_of_nights(&format!("Seconds to load {} rows:", count(options.rows)));
    peers
        .iter()
        .zip(&times)
        .for_each(|(peer, times)| row(peer.title(), times.map(seconds)));
    table_of_nights("The command's speed as a multiple of each:");
    let of = |peer| &times[peers.iter().position(|&it| it == peer).unwrap()];
    for (feed, rival) in matches {
        let ours = Peer::Command(feed);
        row(
            &format!("{}, against {}", ours.title(), rival.title()),
            speed_ups(of(ours), of(rival)),
        );
    }
    traffic(stage.workload(options.rows));
}

/// Loads the last night's relation once more, through a relay that counts.
fn traffic(database: &Database) {
    let (relay, folder) = (
        Relay::to(&database.url(), Conditions::default()),
        tempfile::tempdir().unwrap(),
    );
    let (target, spec) = (
        Peer::Command(Feed::Relation).target(),
        Shape::plain().spec(),
    );
    run(&mut command(
        &relay.url,
        &target,
        (&spec, "2024-02-01"),
        folder.path(),
    ));
    let bytes = relay.traffic.bytes_sent.load(SeqCst) + relay.traffic.bytes_received.load(SeqCst);
    println!(
        "\nWith no change, {} bytes cross the wire.",
        count(bytes as u64)
    );
}

/// A small file's cost should not follow the size of the target.
pub fn ten_rows(stage: &mut Stage, options: &Options) {
    let (database, folder) = (stage.workload(options.rows), tempfile::tempdir().unwrap());
    let sizes = [3 * options.rows / 100, 3 * options.rows];
    let times = sizes.map(|keys| {
        reset(database, "small");
        database.run(&format!(
            "CREATE TABLE small.source AS SELECT id, 'Oslo' AS city FROM generate_series(1, {keys}) id; {}",
            apply("small.dim", "small.source", "key: id", "2024-01-01")
        ));
        let night = |night: usize| {
            let rows = (1..=10).map(|it| format!("{},Night {night}\n", it * keys / 10));
            std::fs::write(folder.path().join("ten.csv"), format!("id,city\n{}", String::from_iter(rows))).unwrap();
            settle(database, "small", "small.source");
            let date = format!("{}-01-01", 2025 + night);
            time_whole(command(&database.url(), "small.dim", ("key: id", &date), folder.path()).arg("--file=ten.csv"))
        };
        (0..options.runs).map(night).collect()
    });
    growth(
        "A file of ten changes, by the size of the target:",
        "Keys",
        sizes,
        times,
    );
}

pub fn memory(stage: &mut Stage, options: &Options) {
    let (rows, folder) = (options.rows, tempfile::tempdir().unwrap());
    let (database, peer) = (stage.workload(rows), Peer::Command(Feed::Csv));
    reset(database, &peer.schema());
    table(
        &format!(
            "The command, on {} rows of CSV in random order:",
            count(10 * rows)
        ),
        &["", "Seconds", "Peak MB"],
    );
    for (title, source, date) in [
        ("First load", "src0", "2024-01-01"),
        ("1% changed", "src1", "2024-01-02"),
    ] {
        database.run(&format!(
            "CREATE OR REPLACE VIEW shuffled AS SELECT id + {rows} * copy AS id, {}, updated_at
             FROM {source}, generate_series(0, 9) copy ORDER BY random()",
            Shape::plain().tracked_columns()
        ));
        let file = csv(database, "shuffled", folder.path());
        let mut load = command(
            &database.url(),
            &peer.target(),
            (&Shape::plain().spec(), date),
            folder.path(),
        );
        load.arg("--file").arg(&file).args(Feed::CSV_TYPES);
        let (start, peak) = (Instant::now(), peak_megabytes(&mut load));
        row(
            title,
            [seconds(start.elapsed().as_secs_f64()), peak.to_string()],
        );
        std::fs::remove_file(file).unwrap();
    }
    assert_eq!(
        database.value(&format!("SELECT count(*) FROM {}", peer.target())),
        (10 * (rows + rows / 100)).to_string()
    );
    reset(database, &peer.schema());
}

/// Runs a command that must succeed.
pub fn peak_megabytes(command: &mut std::process::Command) -> u64 {
    let (mut child, mut peak) = (command.stdout(Stdio::null()).spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        peak = proc_kilobytes(&format!("{}/status", child.id()), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success());
    peak / 1000
}
