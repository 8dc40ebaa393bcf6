//! Companion format 2, as release 0.2.0 wrote it, with the fills, eras and corrections of that release's rules.

use super::{
    Old, call, contents, each_first_write_migrates, erase_then_undo_everything,
    load_then_undo_everything, old_loads_get_revisions, read_only_calls_write_nothing,
    register_keeps_the_loads, repeat, undo_each_old_load, undo_new_load_then_old_ones,
    undo_straight_to_each_old_load,
};
use crate::support::{Session, everything};

fn restored() -> Old {
    Old::restore("2", 27)
}

/// The restored database, with only the targets that have a recorded call of this name.
fn restored_with(name: &str, dimensions: usize) -> Old {
    let mut old = restored();
    old.targets = old.db.lines(&format!(
        "SELECT target FROM expected.calls WHERE name = '{name}' ORDER BY 1"
    ));
    assert_eq!(old.targets.len(), dimensions);
    old
}

/// The names of a target's start and end.
fn bounds(target: &str) -> (&'static str, &'static str) {
    match target {
        "mart.prepared" => ("since", "until"),
        _ => ("valid_from", "valid_to"),
    }
}

/// For each version that has a city, its surrogate key and a call that corrects the city over just its span.
fn corrections(db: &mut Session, target: &str) -> Vec<(String, String)> {
    let (from, to) = bounds(target);
    let versions = db.lines(&format!(
        r#"SELECT version_id, format('SELECT scd2_correct(%L, %L, %L, %L::text, %L::text)',
                                     '{target}', jsonb_build_object('id', id), '{{"city": "Mended"}}', {from}, {to})
           FROM {target} whole
           WHERE version_id > 0 AND city IS NOT NULL AND NOT to_jsonb(whole) @> '{{"is_deleted": true}}' ORDER BY 1"#
    ));
    assert!(versions.len() >= 2, "{target} has only {versions:?}");
    let pairs = versions.iter().map(|line| line.split_once('|').unwrap());
    pairs
        .map(|(version, sql)| (version.to_owned(), sql.to_owned()))
        .collect()
}

/// The start of the target's newest version.
fn newest_start(db: &mut Session, target: &str) -> String {
    db.value(&format!("SELECT max({}) FROM {target}", bounds(target).0))
}

/// The target's contents, of the versions that meet a condition.
fn contents_where(db: &mut Session, target: &str, condition: &str) -> Vec<String> {
    db.lines(&format!(
        "SELECT line FROM unnest(expected.contents('{target}')) line
         WHERE line::jsonb ->> 'version_id' IN (SELECT version_id::text FROM {target} WHERE {condition})"
    ))
}

/// Loads the whole source again, which must change nothing.
#[track_caller]
fn resend(db: &mut Session, target: &str) {
    let before = contents(db, target);
    let sql = call(db, target, "resend");
    assert_eq!(db.value(&sql), "0|0|0|0|0", "{target}");
    assert_eq!(contents(db, target), before, "{target}");
}

/// Loads a batch for which today's rules give another result than 0.2.0's, and returns these columns of the keys from
/// 3 on. The keys before them must stay as they are, and an undo must take it all back.
#[track_caller]
fn load_by_new_rules(target: &str, batch: &str, columns: &str) -> Vec<String> {
    let db = &mut restored().db;
    let before = contents(db, target);
    let others = contents_where(db, target, "id < 3");
    let sql = call(db, target, batch);
    db.run(&sql);
    let versions = db.lines(&format!(
        "SELECT id, valid_from, valid_to, {columns} FROM {target} WHERE id >= 3 ORDER BY id, valid_from"
    ));
    assert_eq!(contents_where(db, target, "id < 3"), others);
    undo_new_load_then_old_ones(db, target, &before);
    versions
}

#[test]
fn read_only_calls_leave_format_2_as_it_is() {
    let mut old = restored();
    old.db
        .run("SELECT expected.stage(target, 'load') FROM expected.dimensions");
    read_only_calls_write_nothing(old);
}

#[test]
fn any_first_write_migrates_to_format_3() {
    each_first_write_migrates(restored(), |db, target| {
        let prune = format!(
            "SELECT scd2_prune('{target}', '{}'::text, versions => true)",
            newest_start(db, target)
        );
        vec![corrections(db, target).remove(0).1, prune]
    });
}

#[test]
fn sending_everything_again_changes_no_version() {
    restored().for_each(|db, target| {
        // The first migrates, and the second reads what that left.
        resend(db, target);
        resend(db, target);
        repeat(db, target, "check");
        load_then_undo_everything(db, target);
    });
}

/// Under today's spec the older rows have values that they were not loaded with.
#[test]
fn reading_below_the_watermark_changes_no_version() {
    let db = &mut restored().db;
    for target in ["mart.feed_watermarked", "mart.feed_rehashed"] {
        let before = contents(db, target);
        let read = db.value(&format!(
            "SELECT source_rows FROM scd2_apply('{target}', override => 'watermark: null')"
        ));
        let source = target.replace("mart.", "staging.");
        assert_eq!(
            read,
            db.value(&format!("SELECT count(*) FROM {source}")),
            "{target}"
        );
        assert_eq!(contents(db, target), before, "{target}");
    }
}

/// That release did not log a row that a tie-break outranked. Read again, it is new, and today's tie-break ranks it.
#[test]
fn reading_below_the_watermark_applies_a_new_tie_break() {
    let db = &mut restored().db;
    db.run("SELECT scd2_apply('mart.feed_reordered', override => 'watermark: null')");
    assert_eq!(
        db.lines("SELECT id, valid_from, city FROM mart.feed_reordered ORDER BY 1, 2"),
        ["1|10|Olso", "1|30|Bergen", "2|10|Lima", "2|20|Cusco"]
    );
}

#[test]
fn a_load_gives_what_0_2_0_gave_and_the_old_loads_still_undo() {
    restored().for_each(load_then_undo_everything);
}

#[test]
fn a_late_load_gives_what_0_2_0_gave_and_the_old_loads_still_undo() {
    restored_with("late", 20).for_each(|db, target| {
        let before = contents(db, target);
        repeat(db, target, "late");
        undo_new_load_then_old_ones(db, target, &before);
    });
}

#[test]
fn undo_as_the_first_write_takes_back_one_load_after_another() {
    restored().for_each(|db, target| undo_each_old_load(db, target, None));
}

#[test]
fn undo_as_the_first_write_goes_straight_to_any_load() {
    restored().for_each(undo_straight_to_each_old_load);
}

/// Only this shows the event log, the watermarks and the newest `as_of` that an undo restored.
#[test]
fn a_load_after_an_undo_gives_what_0_2_0_gave() {
    restored().for_each(|db, target| repeat(db, target, "undo, then load"));
}

#[test]
fn an_old_correction_that_is_undone_leaves_nothing_in_the_log() {
    let name = "undo the corrections, then load";
    restored_with(name, 2).for_each(|db, target| repeat(db, target, name));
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
fn a_correction_as_the_first_write_leaves_the_other_versions_as_they_are() {
    restored().for_each(|db, target| {
        let before = contents(db, target);
        for (version, correct) in corrections(db, target) {
            // A tombstone copies the version before it, so it is corrected with that.
            let is_live = format!(
                r#"NOT to_jsonb({}) @> '{{"is_deleted": true}}'"#,
                &target["mart.".len()..]
            );
            let is_other = format!("version_id <> {version} AND {is_live}");
            let others = contents_where(db, target, &is_other);
            db.run(&format!("BEGIN; {correct}"));
            let mended = db.lines(&format!(
                "SELECT version_id FROM {target} WHERE city = 'Mended' AND {is_live}"
            ));
            assert_eq!(mended, [version.as_str()], "{correct}");
            assert_eq!(contents_where(db, target, &is_other), others, "{correct}");
            undo_new_load_then_old_ones(db, target, &before);
            db.run("ROLLBACK");
        }
    });
}

#[test]
fn pruning_the_log_as_the_first_write_changes_no_version_and_no_later_load() {
    let mut old = restored();
    old.targets.retain(|target| target.starts_with("mart.feed"));
    let mut pruned = 0;
    old.for_each(|db, target| {
        let before = contents(db, target);
        let time = newest_start(db, target);
        let events = db.value(&format!(
            "SELECT events FROM scd2_prune('{target}', '{time}'::text)"
        ));
        pruned += events.parse::<u32>().unwrap();
        assert_eq!(contents(db, target), before, "{target}");
        resend(db, target);
        repeat(db, target, "load");
    });
    assert!(pruned > 0);
}

#[test]
fn pruning_versions_as_the_first_write_leaves_the_others_as_they_are() {
    restored().for_each(|db, target| {
        let time = newest_start(db, target);
        let to = bounds(target).1;
        let before = contents(db, target);
        let kept = contents_where(db, target, &format!("{to} IS NULL OR {to} > '{time}'"));
        assert_ne!(kept, before, "{target} has nothing to prune");
        db.run(&format!(
            "SELECT scd2_prune('{target}', '{time}'::text, versions => true)"
        ));
        assert_eq!(contents(db, target), kept, "{target}");
        // Here 0.2.0 removed the tombstone of a feed's inferred member, whose only other version was pruned.
        resend(db, target);
    });
}

#[test]
fn a_suppressed_key_stays_out_until_it_is_let_in() {
    let db = &mut restored().db;
    for target in ["mart.feed_suppressed", "mart.snapshot_pruned"] {
        let load = call(db, target, "load");
        db.run(&load);
        undo_each_old_load(db, target, None);
        let secret = format!("SELECT count(*) FROM {target} WHERE id = 9");
        assert_eq!(db.value(&secret), "0", "{target}");
    }
    let traces: Vec<_> = everything(db)
        .into_iter()
        .filter(|row| row.starts_with("mart.") && row.contains("secret"))
        .collect();
    assert_eq!(traces, [""; 0]);

    // The source does hold it, and its hash is still the one that lifts the suppression.
    let target = "mart.snapshot_pruned";
    db.run(&format!(
        r#"SELECT scd2_erase('{target}', '{{"id": 9}}', suppress => false);
           SELECT scd2_apply('{target}', as_of => '2024-02-01')"#
    ));
    assert_eq!(
        db.value(&format!("SELECT city FROM {target} WHERE id = 9")),
        "secret"
    );
}

#[test]
fn a_pending_fill_of_a_snapshot_becomes_an_ordinary_change() {
    assert_eq!(
        load_by_new_rules("mart.snapshot_pending", "fill", "phone, region"),
        [
            "3|2024-01-01|2024-01-15|300|NULL",
            "3|2024-01-15|NULL|300|east",
            // A NULL opens nothing, and a column that was untracked is compared with what is stored.
            "4|2024-01-01|NULL|400|NULL",
            "5|2024-01-01|2024-01-15|500|NULL",
            "5|2024-01-15|NULL|555|NULL",
        ]
    );
}

#[test]
fn a_pending_fill_of_a_feed_becomes_an_ordinary_change() {
    assert_eq!(
        load_by_new_rules("mart.feed_filled", "fill", "region"),
        ["3|10|50|NULL", "3|50|NULL|east", "4|10|NULL|NULL"]
    );
}

#[test]
fn a_marker_carries_a_late_value_where_the_old_log_still_gives_the_versions() {
    assert_eq!(
        load_by_new_rules("mart.feed_tracked", "before a marker", "city, tier"),
        [
            "3|10|20|Lund|free",
            "3|20|30|Malmö|gold",
            "3|30|40|Umeå|gold",
            "3|40|NULL|Umeå|free"
        ]
    );
}

#[test]
fn an_old_watermark_holds_and_the_rows_at_it_are_read() {
    assert_eq!(
        load_by_new_rules("mart.feed_watermarked", "around the mark", "city"),
        ["4|60|NULL|at", "5|60|NULL|above"]
    );
}

#[test]
fn a_load_that_could_not_be_undone_does_not_stop_the_conversion() {
    for (damage, cause) in [
        (
            "UPDATE mart.feed_tracked SET city = 'By hand'",
            "have changed since",
        ),
        (
            "DELETE FROM mart.feed_tracked__scd2_journal",
            "has lost rows",
        ),
        (
            "DROP TABLE mart.feed_tracked__scd2_journal",
            "has lost rows",
        ),
        (
            "UPDATE mart.feed_tracked__scd2_journal SET entries = '[7]'",
            "unreadable",
        ),
    ] {
        let (db, target) = (&mut restored().db, "mart.feed_tracked");
        db.run(damage);
        let before = contents(db, target);
        db.run(&format!("SELECT scd2_register('{target}')"));
        let notice = db.take_notices().pop().unwrap().message;
        assert!(
            notice.contains("no longer be undone") && notice.contains(cause),
            "{notice}"
        );
        assert_eq!(contents(db, target), before);
        assert_eq!(
            db.error(&format!("SELECT scd2_undo('{target}')")).sqlstate,
            "55000"
        );
    }
}

#[test]
fn the_past_is_refused_until_the_first_write() {
    let error = restored()
        .db
        .error(r#"SELECT scd2_history('mart.feed_tracked', '{"id": 1}')"#);
    assert!(error.hint.contains("register it again"), "{error:?}");
}
