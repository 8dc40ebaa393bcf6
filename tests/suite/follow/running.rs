//! Starting, stopping, and what goes wrong between.

use serde_json::Value as Json;

use super::scene::{Scene, logical_server};
use crate::support::{Database, Session, Shell, everything};

const CUSTOMER: &str = "CREATE TABLE customer (id integer PRIMARY KEY, city text); INSERT INTO customer VALUES (1, 'Oslo'), (2, 'Rome')";
const DROP_SLOT: &str = "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots";

fn followed(mut scene: Scene) -> Scene {
    scene.app.run(CUSTOMER);
    scene.follow("customer");
    scene
}

#[test]
fn a_start_that_fails_leaves_nothing() {
    let mut scene = Scene::apart();
    scene.app.run(&format!(
        "{CUSTOMER}; CREATE VIEW a_view AS TABLE customer; CREATE TABLE keyless (id integer);
         CREATE UNLOGGED TABLE unlogged (id integer PRIMARY KEY); CREATE TABLE deferred (id integer PRIMARY KEY DEFERRABLE);
         CREATE TABLE nameless (id integer PRIMARY KEY); ALTER TABLE nameless REPLICA IDENTITY NOTHING;
         CREATE TABLE clashing (id integer PRIMARY KEY, valid_to text);
         CREATE TABLE guarded (id integer PRIMARY KEY); ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    ));
    scene
        .admin
        .run("CREATE TABLE others (id integer PRIMARY KEY)");
    for (table, cause) in [
        ("absent", "table absent does not exist"),
        ("a_view", "is not a table"),
        ("keyless", "has no primary key"),
        ("deferred", "has no primary key"),
        ("unlogged", "not logged"),
        ("nameless", "REPLICA IDENTITY"),
        ("others", "must be owner"),
        ("clashing", "valid_to"),
        ("guarded", "row-level security"),
    ] {
        scene.refuses(&format!("follow customer {table}"), &[cause]);
        assert_eq!(scene.traces(), "0|0", "{table}");
        assert_eq!(everything(&mut scene.history), [""; 0], "{table}");
    }
    scene.refuses("follow", &["nothing follows into history"]);
    scene.give_specs(&[("customer", "{ignore: cty}")]);
    scene.refuses("follow", &["\"cty\"", "Did you mean \"city\"?"]);
    for spec in [
        "{untracked: city}",
        "{deleted: {column: city, value: gone}}",
    ] {
        scene.give_specs(&[("customer", spec)]);
        scene.refuses(
            "follow",
            &["could leave a large value", "REPLICA IDENTITY FULL"],
        );
    }
    scene.give_specs(&[("customer", "{}")]);
    scene.follow("");
    scene.refuses("follow keyless", &["has no primary key"]);
    scene.commit(&["UPDATE keyless SET id = 1; UPDATE customer SET city = 'Riga' WHERE id = 1"]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > Riga", "2: Rome"]
    );
}

#[test]
fn a_server_or_role_that_cannot_be_followed_is_told_what_it_needs() {
    let mut plain = Database::without_extension();
    plain.run(CUSTOMER);
    Shell::at(&plain.url()).fail(
        "scd2 follow customer --into history",
        1,
        &["wal_level = replica", "needs logical"],
    );
    let mut scene = Scene::together();
    scene.app.run(CUSTOMER);
    let role = scene.app.value("SELECT current_user");
    scene.admin.run(&format!("ALTER ROLE {role} NOREPLICATION"));
    scene.shell.fail(
        &scene.line("follow customer"),
        3,
        &["a role with REPLICATION"],
    );
    assert_eq!(scene.traces(), "0|0");
}

#[test]
fn it_runs_alone_says_what_happens_and_stops_cleanly() {
    let mut scene = Scene::apart();
    scene.app.run(CUSTOMER);
    let follower = scene.start("customer --json");
    scene.wait_for_log("\"following\"");
    scene.refuses("follow customer", &["another follower is running"]);
    scene.refuses("unfollow", &["another follower is running"]);
    scene
        .app
        .run("UPDATE customer SET city = 'Riga' WHERE id = 1");
    scene.wait_for_log("\"changes\"");
    scene.server.crash();
    scene.wait_for_log("trying again in 1s");
    scene.server.restart();
    scene.reconnect();
    scene.wait_for_follower();
    assert_eq!(follower.stop(), 0);
    let events = Vec::from_iter(
        scene
            .log()
            .lines()
            .map(|it| serde_json::from_str::<Json>(it).unwrap()),
    );
    let mut kinds = Vec::from_iter(events.iter().map(|it| it["event"].as_str().unwrap()));
    kinds.dedup();
    assert_eq!(
        kinds,
        [
            "read",
            "following",
            "changes",
            "retry",
            "following",
            "stopped"
        ]
    );
    assert_eq!(
        [&events[2]["target"], &events[2]["versioned"]],
        [&Json::from("history.customer"), &Json::from(1)]
    );
    assert!(
        scene.log().contains("trying again in 250ms")
            && scene.log().contains("trying again in 500ms")
    );
}

#[test]
fn quiet_tables_hold_no_wal_back() {
    let mut scene = followed(Scene::apart());
    let _follower = scene.start("");
    scene
        .app
        .run("CREATE TABLE busy AS SELECT generate_series(1, 10000)");
    let passed = format!(
        "SELECT restart_lsn > '{}' FROM pg_replication_slots",
        scene.app.value("SELECT pg_current_wal_lsn()")
    );
    scene.wait_until("the slot has moved on", |it| {
        // The slot can only restart from one of the records that this writes.
        it.admin.run("SELECT txid_current(); CHECKPOINT");
        std::thread::sleep(std::time::Duration::from_millis(300));
        it.app.value(&passed) == "t"
    });
    assert_eq!(scene.log().lines().count(), 1, "{}", scene.log());
}

#[test]
fn a_lost_slot_keeps_the_history_and_records_the_gap() {
    let mut scene = followed(Scene::new(
        logical_server(&["max_slot_wal_keep_size=1MB"]),
        None,
    ));
    let publication = scene.app.value("SELECT pubname FROM pg_publication");
    let losses = [
        (DROP_SLOT.to_owned(), "the slot was lost"),
        ("SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots".to_owned(), "had moved on"),
        (format!("DROP PUBLICATION {publication}"), "publication was dropped"),
        (format!("ALTER PUBLICATION {publication} DROP TABLE customer"), "taken out of the publication"),
        ("SELECT pg_switch_wal(); CREATE TABLE a (); SELECT pg_switch_wal(); CREATE TABLE b (); SELECT pg_switch_wal(); CHECKPOINT".to_owned(), "gave the slot up"),
    ];
    for (turn, (loss, cause)) in losses.iter().enumerate() {
        scene
            .app
            .run(&format!("UPDATE customer SET city = '{turn}' WHERE id = 1"));
        scene.admin.run(loss);
        let said = scene.follow("");
        assert!(said.contains("warning") && said.contains(cause), "{said}");
        assert!(
            scene
                .shell
                .run("scd2 loads history.customer --json")
                .contains(cause)
        );
        assert_eq!(scene.traces(), "1|1");
    }
    scene.commit(&["DELETE FROM customer WHERE id = 2"]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > 0 > 1 > 2 > 3 > 4", "2: Rome."]
    );
}

#[test]
fn a_row_that_cannot_be_stored_stops_it_loudly_and_loses_nothing() {
    let mut scene = followed(Scene::apart());
    scene
        .history
        .run("ALTER TABLE customer ADD CONSTRAINT fussy CHECK (city <> 'Bern')");
    for city in ["Riga", "Graz", "Bern", "Kyiv"] {
        scene
            .app
            .run(&format!("UPDATE customer SET city = '{city}' WHERE id = 1"));
    }
    scene.refuses(
        "follow",
        &[
            "fussy",
            "every commit before",
            "of the source's WAL",
            "scd2 unfollow",
        ],
    );
    assert_eq!(
        scene.stories("customer", "city")[0],
        "1: Oslo > Riga > Graz"
    );
    assert!(
        scene
            .history
            .value("SELECT problem FROM scd2_follower")
            .contains("fussy")
    );
    scene
        .shell
        .fail("scd2 status", 1, &["follower", "failing", "fussy"]);
    scene
        .history
        .run("ALTER TABLE customer DROP CONSTRAINT fussy");
    scene.follow("");
    assert_eq!(
        scene.stories("customer", "city")[0],
        "1: Oslo > Riga > Graz > Bern > Kyiv"
    );
    assert_eq!(
        scene.history.value("SELECT problem FROM scd2_follower"),
        "NULL"
    );
}

#[test]
fn tables_are_added_and_let_go_and_their_history_stays() {
    let mut scene = followed(Scene::together());
    scene.app.run("CREATE TABLE shop (id integer PRIMARY KEY, city text); INSERT INTO shop VALUES (1, 'Bern'); UPDATE customer SET city = 'Riga' WHERE id = 1");
    scene.follow("shop");
    for call in [
        "undo history.customer",
        "drop history.customer --yes",
        "apply history.customer --source customer",
    ] {
        scene.shell.fail(&format!("scd2 {call}"), 1, &["followed"]);
    }
    scene.shell.run(&scene.line("unfollow customer"));
    scene
        .commit(&["UPDATE customer SET city = 'Graz' WHERE id = 1; UPDATE shop SET city = 'Graz'"]);
    assert_eq!(scene.stories("customer", "city")[0], "1: Oslo > Riga");
    scene.shell.run(&scene.line("unfollow"));
    assert_eq!(scene.traces(), "0|0");
    scene
        .shell
        .run("scd2 apply history.customer --source customer");
    scene.app.run("UPDATE shop SET city = 'Kyiv'");
    assert!(
        scene
            .follow("customer shop")
            .contains("it was not being followed")
    );
    assert_eq!(
        scene.stories("customer", "city")[0],
        "1: Oslo > Riga > Graz"
    );
    assert_eq!(scene.stories("shop", "city"), ["1: Bern > Graz > Kyiv"]);
    scene.history.run("DROP SCHEMA history CASCADE");
    assert!(scene.follow("shop").contains("is idle, and holds WAL"));
}

#[test]
fn a_copy_of_the_history_or_another_source_is_refused() {
    let mut scene = followed(Scene::apart());
    let mut other = scene.server.database_without_extension();
    other.run(CUSTOMER);
    scene.shell.fail(
        &format!(
            "scd2 follow --once --into history --source-db {}",
            other.url()
        ),
        1,
        &["Check --source-db"],
    );
    let copy = Database::without_extension();
    scene.shell.run(&format!(
        "pg_dump --no-owner --schema history | psql {}",
        copy.url()
    ));
    scene.refuses(
        &format!("follow --once --db {}", copy.url()),
        &["is a copy"],
    );
    scene.refuses(&format!("unfollow --db {}", copy.url()), &["is a copy"]);
    scene
        .shell
        .run(&scene.line(&format!("unfollow --leave-slot --db {}", copy.url())));
    scene.commit(&["UPDATE customer SET city = 'Riga' WHERE id = 1"]);
    assert_eq!(scene.stories("customer", "city")[0], "1: Oslo > Riga");
}

#[test]
fn an_open_transaction_is_waited_for_and_not_lost() {
    let mut scene = Scene::apart();
    scene.app.run(CUSTOMER);
    let mut slow = Session::connect(&scene.app.address);
    slow.run("BEGIN; UPDATE customer SET city = 'Riga' WHERE id = 1");
    let is_waiting =
        |it: &mut Scene| it.app.value("SELECT count(*) FROM pg_replication_slots") == "1";
    let follower = scene.start("customer");
    scene.wait_until("it makes its slot", is_waiting);
    assert_eq!(follower.stop(), 0);
    assert_eq!(scene.traces(), "0|0");
    let _follower = scene.start("customer");
    scene.wait_until("it makes its slot", is_waiting);
    slow.run("COMMIT");
    scene.wait_for_log("following");
    assert_eq!(scene.stories("customer", "city"), ["1: Riga", "2: Rome"]);
}

#[test]
fn batches_leave_nothing_behind_but_versions() {
    let mut scene = followed(Scene::apart());
    let companions = "SELECT (SELECT count(*) FROM customer__scd2_ledger), (SELECT count(*) FROM customer__scd2_revisions), count(*)
        FROM pg_tables WHERE schemaname = 'history'";
    scene.commit(&["UPDATE customer SET city = 'first'"]);
    let before = scene.history.value(companions);
    for turn in 0..4 {
        scene.commit(&[&format!("UPDATE customer SET city = '{turn}'")]);
    }
    assert_eq!(scene.history.value(companions), before);
    let loads = scene.shell.json("scd2 loads history.customer");
    let follow = loads.iter().find(|it| it["kind"] == "follow").unwrap();
    assert_eq!(follow["versioned"], 10);
}

#[test]
fn corrections_erasures_links_and_readers_work() {
    let mut scene = Scene::apart();
    scene.app.run(CUSTOMER);
    scene.give_specs(&[("customer", "{readers: true}")]);
    scene.follow("");
    let _follower = scene.start("");
    scene
        .app
        .run("UPDATE customer SET city = 'Riga' WHERE id = 1");
    scene.wait_for_follower();
    scene.history.run("CREATE TABLE sale AS SELECT id, valid_from AS sold_at, NULL::bigint AS version FROM customer WHERE id = 1");
    scene
        .shell
        .write("link.yaml", "time: sold_at\ncolumn: version");
    scene
        .shell
        .run("scd2 link history.sale history.customer --spec link.yaml");
    assert_eq!(
        scene
            .history
            .lines("SELECT city FROM sale JOIN customer ON version = version_id ORDER BY sold_at"),
        ["Oslo", "Riga"]
    );
    scene
        .shell
        .run(r#"scd2 correct history.customer --key '{"id": 1}' --new-values '{"city": "Rīga"}'"#);
    scene
        .shell
        .run(r#"scd2 erase history.customer --key '{"id": 2}'"#);
    scene.app.run("UPDATE customer SET city = 'Bern'");
    scene.wait_for_follower();
    assert_eq!(scene.stories("customer", "city"), ["1: Rīga > Bern"]);
    assert_eq!(
        scene.history.value("SELECT city FROM customer_current"),
        "Bern"
    );
}

/// The steps in the changelog.
#[test]
fn a_history_from_elsewhere_is_taken_over() {
    let mut scene = Scene::together();
    scene.app.run(CUSTOMER);
    scene
        .app
        .run("CREATE VIEW feed AS SELECT *, now() - interval '1 day' AS changed_at FROM customer");
    scene
        .shell
        .write("feed.yaml", "{key: id, input: changes, time: changed_at}");
    scene
        .shell
        .run("scd2 apply dim_customer --source feed --spec feed.yaml");
    scene.app.run(
        "CREATE SCHEMA history; CREATE TABLE history.customer AS SELECT version_id, id, city, valid_from, valid_to, is_current FROM dim_customer;
         UPDATE customer SET city = 'Riga' WHERE id = 1",
    );
    scene.follow("public.customer");
    scene.commit(&["DELETE FROM customer WHERE id = 1"]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > Riga.", "2: Rome"]
    );
    assert_eq!(
        scene
            .history
            .value("SELECT count(DISTINCT version_id) FROM customer"),
        "3"
    );
}
