//! A hash-partitioned target whose partitions are `postgres_fdw` tables on two other servers.

use url::Url;

use super::{FEED, MEASURES, STAFF, Twins};
use crate::support::{Database, Server, literal};

/// Twins whose target in `spread` has its rows in `shards`. The target's columns are the default layout's.
fn twins(
    local: &Database,
    shards: &mut [Database],
    source: &str,
    stored: &str,
    time: &str,
) -> Twins {
    let mut twins = Twins::new(local.connect(), source);
    let columns = format!(
        "version_id bigint, {stored}, valid_from {time}, valid_to {time}, is_current boolean, row_hash uuid"
    );
    let spread = twins.within("spread");
    spread.run(&format!(
        "CREATE TABLE dim ({columns}) PARTITION BY HASH (id)"
    ));
    for (number, shard) in shards.iter_mut().enumerate() {
        shard.run(&format!(
            "DROP TABLE IF EXISTS dim;
             CREATE TABLE dim ({columns}, PRIMARY KEY (version_id), UNIQUE (id, valid_from))"
        ));
        spread.run(&format!(
            "CREATE FOREIGN TABLE dim_{number} PARTITION OF dim FOR VALUES WITH (MODULUS 2, REMAINDER {number})
             SERVER shard_{number} OPTIONS (schema_name 'public', table_name 'dim')"
        ));
    }
    twins
}

fn link(local: &mut Database, number: usize, url: &Url) {
    local.run(&format!(
        "CREATE SERVER shard_{number} FOREIGN DATA WRAPPER postgres_fdw
         OPTIONS (host '127.0.0.1', port '{}', dbname {}, batch_size '1000', fetch_size '10000');
         CREATE USER MAPPING FOR CURRENT_USER SERVER shard_{number} OPTIONS (user 'postgres', password {})",
        url.port().unwrap(),
        literal(&url.path()[1..]),
        literal(url.password().unwrap())
    ));
}

/// One test, since starting the servers takes longer than the rest.
#[test]
fn foreign_partitions_match_a_local_target() {
    let servers = [(); 2].map(|()| Server::start(&["fsync=off"]));
    let mut shards = servers.each_ref().map(Server::database_without_extension);
    let mut local = Database::create();
    local.run("CREATE EXTENSION postgres_fdw");
    for (number, shard) in shards.iter().enumerate() {
        link(&mut local, number, &shard.url());
    }

    let stored = format!("{STAFF}, boss_version bigint");
    let mut staff = twins(&local, &mut shards, STAFF, &stored, "timestamptz");
    super::live_a_full_life(&mut staff);
    super::leave_nothing_behind(&mut staff);
    let held = shards
        .each_mut()
        .map(|shard| shard.lines("TABLE dim").len());
    assert!(held.iter().all(|&rows| rows > 400), "{held:?}");
    assert_eq!(held.iter().sum::<usize>(), staff.target("plain").len());

    let stored = "id integer, at date, city text";
    super::follow_a_feed(&mut twins(&local, &mut shards, FEED, stored, "date"));
    let mut measures = twins(&local, &mut shards, MEASURES, MEASURES, "timestamptz");
    super::ignore_the_session_formats(&mut measures);

    // A new column reaches the foreign tables, but not the tables behind them.
    let before = measures.target("spread");
    let spread = measures.within("spread");
    spread.run("ALTER TABLE src ADD floor integer DEFAULT 3");
    assert_eq!(spread.error("SELECT scd2_apply('dim')").sqlstate, "42703");
    assert_eq!(measures.target("spread"), before);
    for shard in &mut shards {
        shard.run("ALTER TABLE dim ADD floor integer");
    }
    assert_eq!(
        measures
            .session
            .value("SELECT versioned FROM scd2_apply('dim')"),
        "10"
    );
}
