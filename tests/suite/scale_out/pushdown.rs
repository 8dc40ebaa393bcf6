//! The sift on Citus's workers: it sends few rows, and changes no outcome.

use super::Twins;
use super::cluster::Cluster;
use crate::support::Report;

const COLUMNS: &str = "id integer, region text, city text, note text, at date, gone boolean";

/// The most that a pushed-down load sends, where only a few keys differ.
const FEW: u64 = 20;

/// Each of the four shards sends its count of rows, and of keys.
const COUNTS: u64 = 8;

struct Trial<'a> {
    cluster: &'a Cluster,
    twins: Twins,
    spec: String,
    day: u32,
}

impl<'a> Trial<'a> {
    /// 400 keys in four regions, loaded once.
    fn new(cluster: &'a Cluster, spec: &str) -> Self {
        let mut twins = cluster.twins(COLUMNS);
        twins.run(
            "INSERT INTO src SELECT i, 'r' || i % 4, 'Oslo', 'n', date '2024-01-01', false
             FROM generate_series(1, 400) i",
        );
        twins.load(spec, 1);
        Trial {
            cluster,
            twins,
            spec: spec.to_owned(),
            day: 1,
        }
    }

    /// Changes the source and loads it. Gives the outcome, and the rows that one reading of the source sends.
    #[track_caller]
    fn load(&mut self, change: &str) -> (Result<String, Report>, u64) {
        self.twins.run(change);
        self.day += 1;
        let day = self.day;
        let mut outcome = None;
        let sent = self
            .cluster
            .source_rows_sent(|| outcome = Some(self.twins.try_load(&self.spec, day)));
        // The preview reads it too.
        (outcome.unwrap(), sent / 2)
    }

    #[track_caller]
    fn pushed_down(&mut self, change: &str) -> Result<String, Report> {
        let (outcome, sent) = self.load(change);
        assert!(sent <= FEW, "{sent} rows were sent after {change}");
        outcome
    }

    #[track_caller]
    fn read_whole(&mut self, change: &str) -> String {
        let (counts, sent) = self.load(change);
        let counts = counts.unwrap();
        assert_eq!(
            counts.split('|').next(),
            Some(&*sent.to_string()),
            "{}",
            self.spec
        );
        counts
    }
}

const MOVE_TWO: &str = "UPDATE src SET city = city || '!' WHERE id <= 2";

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn only_differences_reach_the_coordinator() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(&cluster, "{key: id, missing: close}");
    assert_eq!(
        trial.load(""),
        (Ok("400|0|0|0|0|0|400|0".to_owned()), COUNTS)
    );
    // A changed or new key sends its row, and a missing one its key.
    let change = format!("{MOVE_TWO}; DELETE FROM src WHERE id = 9; INSERT INTO src VALUES (401)");
    assert_eq!(
        trial.load(&change),
        (Ok("400|1|2|0|1|0|397|0".to_owned()), COUNTS + 4)
    );
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn other_layouts_and_roles_are_pushed_down() {
    let cluster = Cluster::take_turn();
    for spec in [
        "{key: id}",
        "{key: [region, id], missing: tombstone}",
        "{key: id, missing: close, layout: {row_hash: false, open_end: '9999-12-31'}}",
        "{key: id, missing: tombstone, layout: {valid_to: false, version_id: {strategy: hash}}}",
        "{key: id, missing: close, detect: {hash: city}}",
        "{key: id, missing: close, scope: note, untracked: note}",
        "{key: id, missing: close, track: [], others: untracked}",
    ] {
        let mut trial = Trial::new(&cluster, spec);
        trial.pushed_down(MOVE_TWO).unwrap();
        trial.pushed_down("DELETE FROM src WHERE id = 9").unwrap();
        trial
            .pushed_down("INSERT INTO src VALUES (9, 'r1', 'Oslo', 'n', '2024-01-01', false)")
            .unwrap();
    }
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn duplicates_are_found_beside_an_unchanged_row() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(&cluster, "{key: id, untracked: note, missing: close}");
    let exact = trial
        .load("INSERT INTO src SELECT * FROM src WHERE id = 5")
        .0;
    assert_eq!(exact.unwrap(), "401|0|0|0|0|0|401|0");
    for differing in ["'Lima', note", "city, 'other'"] {
        let change = format!(
            "INSERT INTO src SELECT id, region, {differing}, at, gone FROM src WHERE id = 77"
        );
        let refusal = trial.load(&change).0.unwrap_err();
        assert!(refusal.text().contains("77"), "{refusal:?}");
        trial
            .twins
            .run("DELETE FROM src WHERE city = 'Lima' OR note = 'other'");
    }
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn rows_that_matter_though_unchanged_are_decided() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(&cluster, "{key: [id, region], time: at, deleted: gone}");
    let deleted = trial.pushed_down("UPDATE src SET gone = CASE id WHEN 1 THEN true END");
    assert_eq!(deleted.unwrap(), "400|0|0|0|1|0|399|0");
    for fault in ["at = NULL", "at = 'infinity'", "region = NULL"] {
        trial
            .pushed_down(&format!("UPDATE src SET {fault} WHERE id = 4"))
            .unwrap_err();
        trial
            .twins
            .run("UPDATE src SET at = '2024-01-01', region = 'r0' WHERE id = 4");
    }
    let second_open_version =
        "INSERT INTO dim (version_id, id, region, city, note, at, valid_from, is_current, row_hash)
         SELECT 9999, id, region, city, note, at, valid_from + 1, true, row_hash FROM dim WHERE id = 8";
    let refusal = trial.load(second_open_version).0.unwrap_err();
    assert!(refusal.message.contains("broken"), "{refusal:?}");
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn null_keys_are_matched_on_the_coordinator() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(
        &cluster,
        "{key: [id, region], null_keys: allow, missing: close}",
    );
    let renamed = trial.pushed_down("UPDATE src SET region = NULL WHERE id = 1");
    assert_eq!(renamed.unwrap(), "400|1|0|0|1|0|399|0");
    assert_eq!(trial.pushed_down("").unwrap(), "400|0|0|0|0|0|400|0");
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn the_guard_counts_the_keys_that_stayed_on_the_workers() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(
        &cluster,
        "{key: id, missing: close, max_missing_fraction: 0.01}",
    );
    let refusal = trial.pushed_down(&format!("{MOVE_TWO}; DELETE FROM src WHERE id > 395"));
    assert!(refusal.unwrap_err().message.contains("5 of 400"));
    let allowed = trial.pushed_down("INSERT INTO src VALUES (400)");
    assert_eq!(allowed.unwrap(), "396|0|3|0|4|0|393|0");
    let (emptied, _) = trial.load("TRUNCATE src");
    assert!(emptied.unwrap_err().message.contains("the source is empty"));
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn unchanged_rows_set_the_scope() {
    let cluster = Cluster::take_turn();
    let spec = "{key: id, missing: close, scope: region, max_missing_fraction: 0.01}";
    let mut trial = Trial::new(&cluster, spec);
    // Only unchanged rows show that r0 is in the extract, and only a key that moved shows r9. Each shard also sends
    // a count for each region.
    let (counts, sent) = trial.load(
        "DELETE FROM src WHERE region = 'r1' AND id > 1 OR id = 4;
         UPDATE src SET region = 'r9' WHERE id = 1",
    );
    assert_eq!(
        (counts.unwrap().as_str(), sent),
        ("300|0|1|0|1|0|299|0", 118)
    );
    let (refusal, _) = trial.load("UPDATE src SET region = 'r9' WHERE id % 4 = 2; DELETE FROM src WHERE id IN (8, 12, 16, 20)");
    assert!(refusal.unwrap_err().message.contains("4 of 399"));
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn the_whole_source_is_read_where_a_condition_fails() {
    let cluster = Cluster::take_turn();
    let moved = "400|0|2|0|0|0|398|0";
    for obstacle in [
        "SELECT update_distributed_table_colocation('spread.src', colocate_with => 'none')",
        "SELECT alter_distributed_table('spread.src', distribution_column => 'region')",
        "ALTER TABLE spread.src ALTER city TYPE varchar(10)",
    ] {
        let mut trial = Trial::new(&cluster, "{key: [id, note], missing: close}");
        trial.twins.session.run(obstacle);
        assert_eq!(trial.read_whole(MOVE_TWO), moved, "{obstacle}");
    }

    let mut trial = Trial::new(&cluster, "{key: id, watermark: at, untracked: at}");
    // The second time, every row lies at the mark. Each shard also sends its greatest value.
    for change in ["UPDATE src SET at = at + 1", ""] {
        let (counts, sent) = trial.load(change);
        assert_eq!(counts.unwrap(), "400|0|0|0|0|0|400|0");
        assert!(sent >= 400, "{sent}");
    }
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_small_extract_is_looked_up() {
    let cluster = Cluster::take_turn();
    let mut trial = Trial::new(&cluster, "key: id");
    trial
        .twins
        .run("INSERT INTO src SELECT generate_series(401, 4000)");
    trial.load("").0.unwrap();
    trial.twins.run("DELETE FROM src WHERE id > 8");
    assert_eq!(trial.read_whole("ANALYZE src, dim"), "8|0|0|0|0|0|8|0");
}
