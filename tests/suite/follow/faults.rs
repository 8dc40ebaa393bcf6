//! Against a trigger's record of every commit, while anything may fail at any moment.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use fastrand::Rng;

use super::scene::{Scene, logical_server};
use crate::support::{Conditions, Relay, Server, Session};

const TABLES: [&str; 2] = ["plain", "parted"];
const STATE: &str = "concat_ws(',', city, md5(notes))";

/// Each transaction adds a row to `commits`, whose history so gives the instant that the follower gave it.
fn create_tables(app: &mut Session) {
    app.run(&format!(
        "CREATE TABLE commits (id bigint PRIMARY KEY);
         CREATE TABLE record (position bigserial, commit_id bigint, key text, state text);
         CREATE TABLE plain (id integer PRIMARY KEY, city text, notes text);
         CREATE TABLE parted (LIKE plain INCLUDING ALL) PARTITION BY HASH (id);
         CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
         CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
         CREATE FUNCTION record() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           INSERT INTO commits VALUES (txid_current()) ON CONFLICT DO NOTHING;
           INSERT INTO record (commit_id, key) SELECT txid_current(), TG_ARGV[0] || OLD.id WHERE TG_OP <> 'INSERT';
           INSERT INTO record (commit_id, key, state)
           SELECT txid_current(), TG_ARGV[0] || id, {STATE} FROM (SELECT NEW.*) it WHERE TG_OP <> 'DELETE';
           RETURN NULL;
         END $$"
    ));
    for table in TABLES {
        app.run(&format!(
            "CREATE TRIGGER record AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW EXECUTE FUNCTION record('{table}');
             INSERT INTO {table} SELECT id, 'old', large() FROM generate_series(1, 20) id"
        ));
    }
}

fn statement(random: &mut Rng) -> String {
    let (table, id, city) = (
        TABLES[random.usize(..2)],
        random.u32(1..40),
        random.u32(..4),
    );
    match random.u32(..12) {
        0 => format!("DELETE FROM {table} WHERE id = {id}"),
        1..4 => format!("INSERT INTO {table} VALUES ({id}, 'new', large()) ON CONFLICT DO NOTHING"),
        4 => format!(
            "UPDATE {table} SET notes = CASE {city} WHEN 0 THEN 'short' WHEN 1 THEN NULL ELSE large() END WHERE id = {id}"
        ),
        5 => format!(
            "UPDATE {table} SET id = {0} WHERE id = {id} AND NOT EXISTS (SELECT FROM {table} WHERE id = {0})",
            random.u32(1..40)
        ),
        6 => format!(
            "SAVEPOINT it; UPDATE {table} SET city = 'never' WHERE id = {id}; ROLLBACK TO it"
        ),
        7 => format!("SAVEPOINT it; UPDATE {table} SET city = 'saved' WHERE id = {id}; RELEASE it"),
        _ => format!("UPDATE {table} SET city = nullif({city}, 0) WHERE id = {id}"),
    }
}

/// Deadlocks, clashes of keys and crashes only add to the rollbacks.
fn write_until(is_over: &AtomicBool, url: &str, mut random: Rng) {
    while !is_over.load(SeqCst) {
        std::thread::sleep(Duration::from_millis(20));
        let Ok(mut client) = postgres::Client::connect(url, postgres::NoTls) else {
            continue;
        };
        while !is_over.load(SeqCst) {
            let mut statements =
                Vec::from_iter((0..random.u32(1..5)).map(|_| statement(&mut random)));
            if random.u32(..150) == 0 {
                statements.insert(1, "SELECT pg_sleep(0.6)".to_owned());
            }
            let end = if random.u32(..8) == 0 {
                "ROLLBACK"
            } else {
                "COMMIT"
            };
            if client
                .batch_execute(&format!("BEGIN; {}; {end}", statements.join("; ")))
                .is_err()
            {
                break;
            }
            std::thread::sleep(Duration::from_millis(8));
        }
    }
}

/// By key, its state from each instant on. `None` while it does not exist.
type Timelines = BTreeMap<String, BTreeMap<i64, Option<String>>>;

fn micros(column: &str) -> String {
    format!("(extract(epoch FROM {column}) * 1e6)::int8")
}

fn number(cell: &Option<String>) -> i64 {
    cell.as_ref().unwrap().parse().unwrap()
}

fn stored_timelines(history: &mut Session) -> Timelines {
    let (mut timelines, from, to) = (Timelines::new(), micros("valid_from"), micros("valid_to"));
    for table in TABLES {
        for row in history.rows(&format!(
            "SELECT '{table}' || id, {from}, {to}, {STATE} FROM history.{table} ORDER BY valid_from"
        )) {
            let timeline = timelines.entry(row[0].clone().unwrap()).or_default();
            timeline.insert(number(&row[1]), row[3].clone());
            timeline.extend(row[2].is_some().then(|| (number(&row[2]), None)));
        }
    }
    timelines
}

/// What the record says, for the commits that have these instants.
fn true_timelines(app: &mut Session, instants: &HashMap<i64, i64>) -> Timelines {
    let mut timelines = Timelines::new();
    for row in app.rows("SELECT commit_id, key, state FROM record ORDER BY position") {
        if let Some(&instant) = instants.get(&number(&row[0])) {
            let timeline = timelines.entry(row[1].clone().unwrap()).or_default();
            assert!(
                timeline.keys().next_back() <= Some(&instant),
                "{row:?} is out of order"
            );
            timeline.insert(instant, row[2].clone());
        }
    }
    for timeline in timelines.values_mut() {
        let mut last = None;
        timeline.retain(|_, state| std::mem::replace(&mut last, state.clone()) != *state);
    }
    timelines.retain(|_, it| !it.is_empty());
    timelines
}

/// At any moment, the history has whole transactions and exactly their states. Gives their instants.
fn assert_true_so_far(scene: &mut Scene) -> HashMap<i64, i64> {
    if scene.history.value("SELECT to_regclass('history.commits')") == "NULL" {
        return HashMap::new();
    }
    scene.history.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
    let commits = scene.history.rows(&format!(
        "SELECT id, {} FROM history.commits",
        micros("valid_from")
    ));
    let instants = HashMap::from_iter(commits.iter().map(|it| (number(&it[0]), number(&it[1]))));
    assert_eq!(instants.len(), commits.len());
    let stored = stored_timelines(&mut scene.history);
    scene.history.run("COMMIT");
    let expected = true_timelines(&mut scene.app, &instants);
    for key in expected.keys().chain(stored.keys()) {
        assert_eq!(stored.get(key), expected.get(key), "{key}\n{}", scene.log());
    }
    instants
}

/// Every commit is there. After the first copy, each has its own time, unless that is not after the last one's.
fn assert_all_are_dated(app: &mut Session, instants: &HashMap<i64, i64>) {
    let commits = app.rows(&format!(
        "SELECT id, {} FROM commits",
        micros("pg_xact_commit_timestamp(id::text::xid)")
    ));
    let mut dated = Vec::from_iter(
        commits
            .iter()
            .map(|it| (instants[&number(&it[0])], number(&it[1]))),
    );
    dated.sort_unstable();
    let copied = dated.iter().take_while(|it| it.0 == dated[0].0).count();
    assert!(
        dated[..copied]
            .iter()
            .all(|(instant, committed)| committed <= instant)
    );
    assert!(
        dated.len() > copied + 100,
        "only {} commits were streamed",
        dated.len() - copied
    );
    for pair in dated[copied - 1..].windows(2) {
        assert_eq!(pair[1].0, pair[1].1.max(pair[0].0 + 1));
    }
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Kill,
    Stop,
    Cut,
    SourceCrash,
    HistoryCrash,
}

fn survives_faults(mut scene: Scene, history_server: Option<&Server>) {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|it| it.parse::<u64>().unwrap())
    };
    let mut random = Rng::with_seed(setting("SCD2_SEED").unwrap_or(25));
    let mut faults = [
        Fault::Kill,
        Fault::Kill,
        Fault::Kill,
        Fault::Stop,
        Fault::Cut,
        Fault::Cut,
        Fault::SourceCrash,
        Fault::HistoryCrash,
    ]
    .repeat(setting("SCD2_ROUNDS").unwrap_or(1) as usize);
    random.shuffle(&mut faults[2..]);
    create_tables(&mut scene.app);
    let relays = [&scene.app, &scene.history]
        .map(|it| Relay::to(&it.address.parse().unwrap(), Conditions::default()));
    scene.flags = match history_server {
        Some(_) => format!(
            "--into history --source-db {} --db {}",
            relays[0].url, relays[1].url
        ),
        None => format!("--into history --db {}", relays[0].url),
    };
    let (is_over, url, tables) = (
        AtomicBool::new(false),
        scene.app.address.clone(),
        "plain parted commits",
    );
    std::thread::scope(|scope| {
        for _ in 0..3 {
            let (is_over, url, random) = (&is_over, &url, random.fork());
            scope.spawn(move || write_until(is_over, url, random));
        }
        let _ends_writers = SetOnDrop(&is_over);
        let mut follower = scene.start(tables);
        for (turn, fault) in faults.into_iter().enumerate() {
            // The first two come before or during the first copy.
            if turn == 2 {
                scene.wait_for_log("following 3 tables");
            } else if turn > 2 && !matches!(fault, Fault::Kill) {
                scene.wait_for_follower();
            }
            std::thread::sleep(Duration::from_millis(
                random.u64(..if turn < 2 { 400 } else { 900 }),
            ));
            assert!(follower.is_running(), "{}", scene.log());
            match fault {
                Fault::Kill => {
                    drop(follower);
                    follower = scene.start(tables);
                }
                Fault::Stop => {
                    assert_eq!(follower.stop(), 0, "{}", scene.log());
                    follower = scene.start(tables);
                }
                Fault::Cut => relays[random.usize(..=usize::from(history_server.is_some()))].cut(),
                Fault::SourceCrash | Fault::HistoryCrash => {
                    let server = history_server
                        .filter(|_| matches!(fault, Fault::HistoryCrash))
                        .unwrap_or(&scene.server);
                    server.crash();
                    server.restart();
                    scene.reconnect();
                }
            }
            assert_true_so_far(&mut scene);
        }
        scene.wait_for_follower();
    });
    scene.follow("");
    let instants = assert_true_so_far(&mut scene);
    assert_all_are_dated(&mut scene.app, &instants);
    TABLES.iter().for_each(|it| scene.assert_current(it));
    assert!(!scene.log().contains("gap"), "{}", scene.log());
    assert_eq!(scene.traces(), "1|1");
    println!("{} commits", instants.len());
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

const SETTINGS: [&str; 2] = ["track_commit_timestamp=on", "deadlock_timeout=50ms"];

#[test]
fn two_servers_keep_every_committed_state() {
    // A commit that is not waited for would be lost in a crash, after the slot had moved on.
    let history_server = Server::start(&[
        "fsync=off",
        "synchronous_commit=off",
        "wal_writer_delay=10s",
    ]);
    let scene = Scene::new(
        logical_server(&SETTINGS),
        Some(history_server.database_without_extension()),
    );
    survives_faults(scene, Some(&history_server));
}

#[test]
fn one_database_keeps_every_committed_state() {
    survives_faults(Scene::new(logical_server(&SETTINGS), None), None);
}
