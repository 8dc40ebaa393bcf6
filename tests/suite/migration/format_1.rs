//! Companion format 1, as release 0.1.0 wrote it.

use super::{
    Old, assert_migrated, call, each_first_write_migrates, erase_then_undo_everything, format,
    load_then_undo_everything, old_loads_get_revisions, read_only_calls_write_nothing,
    register_keeps_the_loads, repeat, restore_into, rows_and_shapes, undo_each_old_load,
    undo_straight_to_each_old_load,
};
use crate::support::{Background, Server};

/// A dimension with an event log, so that it has every kind of companion.
const FEED: &str = "mart.feed";

/// 0.1.0 did not read the rows at a watermark, and a load now does. Without them its results still stand.
fn restored_without_rows_at(arrival: u32, shop_day: &str) -> Old {
    let mut old = Old::restore("1", 18);
    old.db.run(&format!(
        "DELETE FROM staging.suffixed WHERE arrival = {arrival};
         DELETE FROM staging.web WHERE ldts = '2024-01-08';
         DELETE FROM staging.shop WHERE ldts = '{shop_day}'"
    ));
    old
}

fn restored() -> Old {
    restored_without_rows_at(5, "2024-01-03")
}

#[test]
fn read_only_calls_leave_format_1_as_it_is() {
    read_only_calls_write_nothing(restored());
}

#[test]
fn undo_as_the_first_write_takes_back_one_load_after_another() {
    restored().for_each(|db, target| undo_each_old_load(db, target, None));
}

#[test]
fn undo_as_the_first_write_goes_straight_to_any_load() {
    restored().for_each(undo_straight_to_each_old_load);
}

#[test]
fn a_load_gives_what_0_1_0_gave_and_the_old_loads_still_undo() {
    restored().for_each(load_then_undo_everything);
}

/// Only this shows the event log, the watermarks and the newest `as_of` that an undo restored.
#[test]
fn a_load_after_an_undo_gives_what_0_1_0_gave() {
    restored_without_rows_at(4, "2024-01-01")
        .for_each(|db, target| repeat(db, target, "undo, then load"));
}

#[test]
fn erase_as_the_first_write_reaches_the_old_journal() {
    restored().for_each(erase_then_undo_everything);
}

#[test]
fn the_journal_becomes_revisions() {
    old_loads_get_revisions(restored());
}

#[test]
fn register_as_the_first_write_keeps_the_loads() {
    register_keeps_the_loads(restored());
}

#[test]
fn any_first_write_migrates_to_format_3() {
    each_first_write_migrates(restored(), |_, _| Vec::new());
}

/// Stops the server dead while the feed's first load waits in the function `stall`, which `trigger` calls.
fn crash_at(returns: &str, trigger: &str) {
    let server = Server::start(&["fsync=off"]);
    let mut db = restore_into(server.database_without_extension(), "1");
    let before = rows_and_shapes(&mut db);
    let load = call(&mut db, FEED, "load");
    let last_id = db.value("SELECT last_value FROM mart.feed_version_id_seq");
    db.run(&format!(
        "CREATE FUNCTION stall() RETURNS {returns} LANGUAGE plpgsql AS $$
           BEGIN PERFORM pg_advisory_xact_lock(1); RAISE 'it should not get past the lock'; END $$;
         {trigger} EXECUTE FUNCTION stall();
         SELECT pg_advisory_lock(1)"
    ));
    let load = Background::blocked(&mut db, &load);
    // A commit that wrote flushes the load's log too, so recovery replays its half-done work.
    db.run("UPDATE expected.dimensions SET target = target");
    server.crash();
    load.finish().0.unwrap_err();
    server.restart();

    let mut db = db.connect();
    db.run("DROP FUNCTION stall CASCADE");
    assert_eq!(format(&mut db, FEED), "1");
    assert!(rows_and_shapes(&mut db) == before, "the load left a trace");
    // A sequence is not rolled back, and the recorded load's keys follow on from the dump's.
    db.run(&format!(
        "SELECT setval('mart.feed_version_id_seq', {last_id})"
    ));
    load_then_undo_everything(&mut db, FEED);
    assert_migrated(&mut db, FEED);
}

#[test]
fn a_crash_inside_the_migration_leaves_format_1_whole() {
    crash_at(
        "event_trigger",
        "CREATE EVENT TRIGGER stall ON ddl_command_end WHEN TAG IN ('CREATE INDEX', 'ALTER TABLE')",
    );
}

#[test]
fn a_crash_later_in_the_migrating_load_leaves_format_1_whole() {
    crash_at(
        "trigger",
        "CREATE TRIGGER stall AFTER INSERT ON mart.feed FOR EACH ROW",
    );
}
