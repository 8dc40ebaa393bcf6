//! A target that Citus distributes on its business key.

use super::cluster::Cluster;
use super::{FEED, MEASURES, STAFF, STAFF_SPEC, Twins};
use crate::support::literal;

fn distribution(twins: &mut Twins, table: &str) -> Vec<String> {
    twins.session.lines(&format!(
        "SELECT distribution_column FROM citus_tables WHERE table_name = '{table}'::regclass"
    ))
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_new_target_follows_its_source_and_matches_a_local_one() {
    let cluster = Cluster::take_turn();
    let mut twins = cluster.twins(STAFF);
    super::live_a_full_life(&mut twins);
    assert_eq!(distribution(&mut twins, "spread.dim"), ["id"]);
    assert!(distribution(&mut twins, "plain.dim").is_empty());
    let filled_workers = twins.session.value(
        "SELECT count(DISTINCT nodeport)
         FROM run_command_on_placements('spread.dim', 'SELECT count(*) FROM %s') WHERE result::int > 0",
    );
    assert_eq!(filled_workers, "2");
    super::leave_nothing_behind(&mut twins);
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_loaded_target_can_be_distributed_and_keeps_its_undo() {
    let cluster = Cluster::take_turn();
    let mut twins = Twins::new(cluster.coordinator(), STAFF);
    twins.run("INSERT INTO src SELECT i, i / 10, 'Oslo' FROM generate_series(1, 100) i");
    twins.load(STAFF_SPEC, 1);
    let first = twins.target("spread");
    twins.run("UPDATE src SET city = 'Lima' WHERE id < 5");
    twins.load(STAFF_SPEC, 2);

    let spread = twins.within("spread");
    spread.run("ALTER TABLE dim DROP CONSTRAINT dim_pkey, ADD PRIMARY KEY (version_id, id)");
    spread.run("SELECT create_distributed_table('dim', 'id')");
    spread.run("SELECT truncate_local_data_after_distributing_table('dim')");
    twins.undo();
    assert_eq!(twins.target("spread"), first);
    assert_eq!(twins.load(STAFF_SPEC, 3), "100|0|4|0|0|0|96|0");
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_source_distributed_off_the_key_gets_a_local_target() {
    let cluster = Cluster::take_turn();
    let mut twins = cluster.twins(STAFF);
    twins.run("INSERT INTO src VALUES (1, NULL, 'Oslo', 'p1')");
    twins.load("key: phone", 1);
    assert!(distribution(&mut twins, "spread.dim").is_empty());
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn an_owner_needs_only_to_read_the_source() {
    let cluster = Cluster::take_turn();
    let mut twins = cluster.twins(STAFF);
    twins.run("INSERT INTO src SELECT i, i / 10, 'Oslo' FROM generate_series(1, 100) i");
    twins
        .session
        .run("GRANT USAGE, CREATE ON SCHEMA plain, spread TO loader");
    twins.run("GRANT SELECT ON src TO loader");
    let mut loader = Twins {
        session: cluster.loader(),
    };
    loader.load(STAFF_SPEC, 1);
    twins.run("UPDATE src SET city = 'Lima' WHERE id < 5");
    assert_eq!(loader.load(STAFF_SPEC, 2), "100|0|4|0|0|0|96|0");
    loader.undo();
    assert_eq!(distribution(&mut twins, "spread.dim"), ["id"]);
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn columns_are_added_and_widened_on_the_workers() {
    let cluster = Cluster::take_turn();
    let mut twins = cluster.twins("id integer, city varchar(4)");
    twins.run("INSERT INTO src SELECT i, 'Oslo' FROM generate_series(1, 100) i");
    twins.load("key: id", 1);
    twins.run("ALTER TABLE src ALTER city TYPE text, ADD floor integer DEFAULT 3");
    twins.run("UPDATE src SET city = 'Trondheim' WHERE id = 1");
    assert_eq!(twins.load("key: id", 2), "100|0|100|0|0|0|0|0");
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_load_keeps_out_writers_on_the_workers() {
    let cluster = Cluster::take_turn();
    let mut twins = cluster.twins(STAFF);
    twins.run("INSERT INTO src VALUES (1, NULL, 'Oslo', 'p1')");
    twins.load(STAFF_SPEC, 1);
    let spec = literal(STAFF_SPEC);
    twins
        .within("spread")
        .run(&format!("BEGIN; SELECT scd2_apply('dim', 'src', {spec})"));
    for mut worker in cluster.workers() {
        let refusal =
            worker.error("SET lock_timeout = '50ms'; DELETE FROM spread.dim WHERE id = 1");
        assert_eq!(refusal.sqlstate, "55P03");
        assert_eq!(worker.value("SELECT count(*) FROM spread.dim"), "1");
    }
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn a_change_feed_matches_a_local_one() {
    let cluster = Cluster::take_turn();
    super::follow_a_feed(&mut cluster.twins(FEED));
}

#[test]
#[cfg_attr(not(has = "citus"), ignore = "this Postgres does not offer Citus")]
fn session_formats_change_no_value() {
    let cluster = Cluster::take_turn();
    super::ignore_the_session_formats(&mut cluster.twins(MEASURES));
}
