//! The sections on following a live table. Source and history are on two servers of this machine.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::command::peak_megabytes;
use crate::options::Options;
use crate::report::{count, median, ratio, row, seconds, table};
use crate::shape::Shape;
use crate::stage::Stage;
use crate::support::{Database, Server, Session, root, run, tool};

/// Autovacuum stays on, as a follower never pauses for it.
const SETTINGS: &[&str] = &[
    "wal_level=logical",
    "shared_buffers=2GB",
    "max_wal_size=16GB",
    "wal_retrieve_retry_interval=100ms",
];
const PGBENCH_SECONDS: &str = "30";

fn scd2(source: &Database, history: &Database, words: &str) -> Command {
    let mut command = Command::new(root().join("target/release/scd2"));
    command.args(words.split(' ')).args([
        "--into",
        "history",
        "--source-db",
        source.url().as_str(),
        "--db",
        history.url().as_str(),
    ]);
    command
}

fn seconds_of(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn wait_for(session: &mut Session, condition: &str) {
    while session
        .try_rows(&format!("SELECT WHERE {condition}"))
        .is_ok_and(|it| it.is_empty())
    {
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn speed(options: &Options) {
    let (mut stage, server) = (Stage::start(SETTINGS), Server::start(SETTINGS));
    println!("\nTwo servers, each {}", stage.describe());
    backlog(stage.workload(options.rows), &server, options);
    beside_pgbench(
        stage.workload(options.rows),
        &server.database_without_extension(),
    );
}

fn backlog(source: &mut Database, server: &Server, options: &Options) {
    let rows = options.rows;
    let (mut history, mut subscriber) = (
        server.database_without_extension(),
        server.database_without_extension(),
    );
    source.run("CREATE TABLE live AS TABLE src0; ALTER TABLE live ADD PRIMARY KEY (id); CREATE TABLE done (turn serial PRIMARY KEY); CREATE PUBLICATION peer FOR TABLE live, done");
    let definitions = run(tool("pg_dump").args([
        "--schema-only",
        "--table=live",
        "--table=done",
        source.url().as_str(),
    ]));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), definitions).unwrap();
    subscriber.restore(file.path());
    subscriber.run(&format!(
        "CREATE SUBSCRIPTION peer CONNECTION '{}' PUBLICATION peer",
        source.url()
    ));
    wait_for(
        &mut subscriber,
        "(SELECT every(srsubstate = 'r') FROM pg_subscription_rel)",
    );
    run(&mut scd2(source, &history, "follow --once live"));

    table(
        &format!(
            "Seconds to catch up {} updates, one for each row:",
            count(rows)
        ),
        &["", "scd2", "A subscriber", "scd2's rate"],
    );
    for (title, size, order) in [
        ("1,000 rows a transaction, in key order", 1000, "1"),
        ("One row a transaction, scattered", 1, "7919"),
    ] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..options.runs {
            subscriber.run("ALTER SUBSCRIPTION peer DISABLE");
            source.run("SET synchronous_commit = off");
            source.run(&format!(
                "DO $$ DECLARE first bigint; BEGIN FOR turn IN 0..{rows} / {size} - 1 LOOP
                   first := turn::bigint * {size} * {order} % {rows} + 1;
                   UPDATE live SET updated_at = updated_at + interval '1 day' WHERE id BETWEEN first AND first + {size} - 1; COMMIT;
                 END LOOP; END $$"
            ));
            let turn = source
                .value("RESET synchronous_commit; INSERT INTO done DEFAULT VALUES RETURNING turn");
            for session in [&mut *source, &mut history, &mut subscriber] {
                session.run("VACUUM ANALYZE");
                session.run("CHECKPOINT");
            }
            times[0].push(seconds_of(|| {
                drop(run(&mut scd2(source, &history, "follow --once")))
            }));
            history.run("CHECKPOINT");
            subscriber.run("ALTER SUBSCRIPTION peer ENABLE");
            times[1].push(seconds_of(|| {
                wait_for(
                    &mut subscriber,
                    &format!("EXISTS (SELECT FROM done WHERE turn = {turn})"),
                )
            }));
            assert_eq!(
                history.value("SELECT count(*) FROM history.live"),
                (rows * (turn.parse::<u64>().unwrap() + 1)).to_string()
            );
        }
        let [ours, theirs] = times.map(median);
        row(title, [seconds(ours), seconds(theirs), ratio(theirs, ours)]);
    }
    subscriber.run("DROP SUBSCRIPTION peer");
    run(&mut scd2(source, &history, "unfollow"));
}

fn number(text: &str) -> f64 {
    text.parse().unwrap()
}

/// For each transaction, in order, the seconds from its commit until a reader of the history could see it.
fn delays(history: &mut Session, source: &mut Session, pgbench: &mut Child) -> Vec<f64> {
    let (start, mut sightings) = (source.value("SELECT now()"), Vec::new());
    let mut end = None;
    loop {
        let seen = history.value("SELECT extract(epoch FROM clock_timestamp()), extract(epoch FROM last_commit), extract(epoch FROM complete_at) FROM history.scd2_follower");
        let seen = Vec::from_iter(seen.split('|').map(number));
        sightings.push((seen[0], seen[1]));
        end = end.or(pgbench.try_wait().unwrap().map(|_| seen[0]));
        if end.is_some_and(|it| it <= seen[2]) {
            break;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let commits = history.lines(&format!("SELECT extract(epoch FROM valid_from) FROM history.pgbench_accounts WHERE valid_from > '{start}'"));
    let delay = |commit: f64| sightings[sightings.partition_point(|it| it.1 < commit)].0 - commit;
    let mut delays = Vec::from_iter(commits.iter().map(|it| delay(number(it))));
    delays.sort_by(f64::total_cmp);
    delays
}

fn beside_pgbench(source: &mut Database, history: &Database) {
    let url = source.url();
    let pgbench = |words: &str| {
        let mut command = tool("pgbench");
        command
            .args(words.split(' '))
            .arg(url.as_str())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    run(&mut pgbench("--initialize --scale=10"));
    run(&mut scd2(
        source,
        history,
        "follow --once pgbench_accounts pgbench_tellers pgbench_branches",
    ));
    let mut follower = scd2(source, history, "follow")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    table(
        &format!(
            "Seconds from a commit until it is in the history, beside {PGBENCH_SECONDS} s of pgbench with four clients:"
        ),
        &["", "Transactions a second", "Median", "99%", "Longest"],
    );
    for (title, rate) in [
        ("Held to 1,000 a second", " --rate=1000"),
        ("At full speed", ""),
    ] {
        let mut load = pgbench(&format!(
            "--client=4 --no-vacuum --time={PGBENCH_SECONDS}{rate}"
        ))
        .spawn()
        .unwrap();
        let delays = delays(&mut history.connect(), source, &mut load);
        assert!(load.wait().unwrap().success());
        let rate = count((delays.len() as f64 / number(PGBENCH_SECONDS)) as u64);
        let shares = [50, 99, 100].map(|it| seconds(delays[(delays.len() - 1) * it / 100]));
        row(title, [rate].into_iter().chain(shares));
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
}

pub fn memory(options: &Options) {
    let (mut stage, server, rows) = (
        Stage::start(SETTINGS),
        Server::start(SETTINGS),
        options.rows,
    );
    let (source, history) = (stage.workload(rows), server.database_without_extension());
    let copy = |from| {
        format!(
            "SELECT id + {rows} * copy AS id, {} FROM src0, generate_series({from}, {from} + 9) copy",
            Shape::plain().tracked_columns()
        )
    };
    table(
        &format!("The follower, on {} rows:", count(10 * rows)),
        &["", "Seconds", "Peak MB"],
    );
    for (title, sql) in [
        (
            "The first copy",
            format!(
                "CREATE TABLE live AS {}; ALTER TABLE live ADD PRIMARY KEY (id)",
                copy(0)
            ),
        ),
        ("One transaction", format!("INSERT INTO live {}", copy(10))),
    ] {
        source.run(&sql);
        let (start, peak) = (
            Instant::now(),
            peak_megabytes(&mut scd2(source, &history, "follow --once live")),
        );
        row(
            title,
            [seconds(start.elapsed().as_secs_f64()), peak.to_string()],
        );
    }
    assert_eq!(
        history.connect().value("SELECT count(*) FROM history.live"),
        (20 * rows).to_string()
    );
}

/// Batches with no pause between: a row with 90 KB of padding fills one, under the least memory.
pub fn batches(options: &Options) {
    let (server, slice) = (
        Server::start(&["wal_level=logical", "fsync=off"]),
        options.rows / 100,
    );
    let (mut source, mut history) = (
        server.database_without_extension(),
        server.database_without_extension(),
    );
    source.run("CREATE TABLE live AS SELECT generate_series(0, 99) id, 0 AS turn, repeat('.', 90000) AS padding; ALTER TABLE live ADD PRIMARY KEY (id)");
    run(&mut scd2(&source, &history, "follow --once live"));
    table(
        "Batches of one change, over 100 keys:",
        &[
            "After",
            "Milliseconds a batch",
            "Ledger rows",
            "Revisions",
            "KB beside the target",
        ],
    );
    for turn in 1..=10 {
        source.run("SET synchronous_commit = off");
        source.run(&format!("DO $$ BEGIN FOR it IN 1..{slice} LOOP UPDATE live SET turn = turn + 1 WHERE id = it % 100; COMMIT; END LOOP; END $$"));
        let time = seconds_of(|| {
            drop(run(&mut scd2(
                &source,
                &history,
                "follow --once --memory 1",
            )))
        });
        assert_eq!(
            history.value("SELECT count(DISTINCT xmin::text) >= count(*) - 200 FROM history.live"),
            "t"
        );
        let sizes = history.value(
            "SELECT (SELECT count(*) FROM history.live__scd2_ledger), (SELECT count(*) FROM history.live__scd2_revisions), sum(pg_total_relation_size(oid))::int8 / 1024
             FROM pg_class WHERE relnamespace = 'history'::regnamespace AND relkind = 'r' AND relname <> 'live'",
        );
        let each = format!("{:.1}", time * 1000.0 / slice as f64);
        row(
            &count(turn * slice),
            [each]
                .into_iter()
                .chain(sizes.split('|').map(str::to_owned)),
        );
    }
}
