//! Ctrl-C, kills and broken connections: a load is whole or absent, and the command says which.

use std::process::{Child, Command};
use std::sync::atomic::Ordering;

use super::{AFTER, BEFORE, FIRST, ITS_SESSIONS, Managed, SECOND};
use crate::support::{Conditions, Ran, Relay, everything, run};

fn signal(mut child: Child, name: &str) -> Ran {
    run(Command::new("bash").args(["-c", &format!("kill -{name} {}", child.id())]));
    // Closing it would end the input in good order.
    let input = child.stdin.take();
    child.wait().unwrap();
    drop(input);
    child.wait_with_output().unwrap().into()
}

impl Managed {
    fn wait_until_it_has_gone(&mut self) {
        self.wait_for(&format!("SELECT WHERE NOT EXISTS ({ITS_SESSIONS})"));
    }
}

const SLEEPY_TRIGGER: &str = "
    CREATE FUNCTION sleep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END';
    CREATE TRIGGER sleep AFTER INSERT ON target FOR EACH ROW EXECUTE FUNCTION sleep()";

#[test]
fn ctrl_c_cancels_on_the_server_too() {
    for (setup, flags, waits) in [
        ("BEGIN; LOCK TABLE target", "", "wait_event_type = 'Lock'"),
        (
            "BEGIN; SELECT FROM target FOR UPDATE",
            "",
            "wait_event_type = 'Lock'",
        ),
        (
            "CREATE VIEW slow AS SELECT source.* FROM source, pg_sleep(600)",
            "--source slow",
            "wait_event = 'PgSleep'",
        ),
        (
            "CREATE VIEW slow AS SELECT source.* FROM source, pg_sleep(600)",
            "--source slow --source-db ''",
            "wait_event = 'PgSleep'",
        ),
        (SLEEPY_TRIGGER, "", "wait_event = 'PgSleep'"),
        (
            "",
            "--file -",
            "state = 'idle' AND state_change < now() - interval '0.5 s'",
        ),
        (
            "",
            "--file <(echo id,v; seq -f %.0f,changed 200000; exec cat)",
            "pid IN (SELECT pid FROM pg_locks WHERE relation = 'target'::regclass)",
        ),
    ] {
        for (name, status) in [("INT", 130), ("TERM", 143)] {
            let mut it = Managed::new().pending();
            it.sql.run(setup);
            let child = it.shell.start(&format!("exec {SECOND} {flags}"));
            it.wait_for(&format!("{ITS_SESSIONS} AND {waits}"));
            let ran = signal(child, name);
            assert!(
                ran.status == status && ran.err.starts_with("error[cancelled]"),
                "{setup} {flags}: {ran:?}"
            );
            it.wait_until_it_has_gone();
            assert_eq!(it.history(), BEFORE);
        }
    }
}

#[test]
fn a_killed_load_does_not_keep_its_lock() {
    let mut it = Managed::new().pending();
    it.sql.run(SLEEPY_TRIGGER);
    let child = it.shell.start(SECOND);
    it.wait_for(&format!("{ITS_SESSIONS} AND wait_event = 'PgSleep'"));
    assert_eq!(signal(child, "KILL").status, 137);
    it.wait_until_it_has_gone();
    assert_eq!(it.history(), BEFORE);
}

#[test]
fn a_connection_that_is_cut_at_any_byte_leaves_nothing() {
    for (prepare, line) in [
        (std::convert::identity as fn(_) -> _, FIRST),
        (Managed::pending, SECOND),
    ] {
        let (mut it, twin) = (prepare(Managed::new()), prepare(Managed::new()));
        let whole = Relay::to(&twin.url, Conditions::default());
        twin.shell.run(&format!("{line} --db {}", whole.url));
        // Short of the commit and the farewell.
        let length = whole.traffic.bytes_sent.load(Ordering::SeqCst) - 60;
        let (before, mut rng) = (everything(&mut it.sql), fastrand::Rng::with_seed(1));
        for part in 0..40 {
            let breaks_after = Some(rng.usize(length * part / 40..length * (part + 1) / 40));
            let relay = Relay::to(
                &it.url,
                Conditions {
                    breaks_after,
                    ..Conditions::default()
                },
            );
            it.shell.fail(
                &format!("{line} --db {}", relay.url),
                3,
                &["error[connection_failed]"],
            );
            it.wait_until_it_has_gone();
            assert_eq!(
                everything(&mut it.sql),
                before,
                "cut after {breaks_after:?} bytes"
            );
        }
    }
}

#[test]
fn a_connection_lost_in_the_commit_says_how_to_find_the_outcome() {
    let mut it = Managed::new().pending();
    for (is_delivered, poolers_word, outcome, history) in [
        (false, None, "aborted", &BEFORE[..]),
        (false, Some("ERROR"), "aborted", &BEFORE),
        (true, Some("FATAL"), "committed", &AFTER),
        (true, None, "committed", &AFTER),
    ] {
        let relay = Relay::to(
            &it.url,
            Conditions {
                delivers_commit: Some(is_delivered),
                poolers_word,
                ..Conditions::default()
            },
        );
        let said = it.shell.fail(
            &format!("{SECOND} --db {}", relay.url),
            3,
            &["error[outcome_unknown]"],
        );
        it.wait_until_it_has_gone();
        let query = &said[said.find("SELECT").unwrap()..said.find(" says").unwrap()];
        assert_eq!(it.sql.value(query), outcome);
        assert_eq!(it.history(), history);
    }
}

#[test]
fn round_trips_do_not_grow_with_the_rows() {
    let trips = |rows: usize| {
        let mut it = Managed::new();
        it.sql.run(&format!("DROP TABLE source; CREATE TABLE source AS
            SELECT ('10.0.0.0'::inet + i) AS id, 'a' AS v, int4range(i, i + 1) AS span, ARRAY[i] AS list FROM generate_series(1, {rows}) i"));
        let relay = Relay::to(&it.url, Conditions::default());
        let changed =
            "psql -c \"\\copy (SELECT id, 'b' AS v, span, list FROM source) TO STDOUT CSV HEADER\"";
        for line in [
            FIRST,
            &format!("{changed} | {SECOND} --file -"),
            "scd2 plan target",
            "scd2 check target",
            "scd2 undo target",
        ] {
            it.shell.run(&format!("{line} --db {}", relay.url));
        }
        relay.traffic.round_trips.load(Ordering::SeqCst)
    };
    let (few, many) = (trips(10), trips(2000));
    assert!(
        many < few + 60,
        "{few} round trips for 10 rows, and {many} for 2000"
    );
}
