//! Keying facts, beside the `UPDATE` that one would write by hand.

use crate::options::Options;
use crate::peers::apply;
use crate::report::{count, median, ratio, row, seconds, table};
use crate::shape::ATTRIBUTES;
use crate::stage::{Stage, reset, settle, time};
use crate::support::Database;

const SCHEMA: &str = "link";
const SPEC: &str = "{key: id, input: changes, time: at}";
const LINK: &str = "SELECT scd2_link('link.fact', 'link.dim', '{time: sold_on, column: version}')";
const BY_HAND: &str = "UPDATE link.fact f SET version = d.version_id FROM link.dim d
    WHERE d.id = f.id AND d.valid_from <= f.sold_on AND (f.sold_on < d.valid_to OR d.valid_to IS NULL)";

/// Five facts for each of the benchmark's rows, and a tenth as many keys, each with three versions.
pub fn facts(stage: &mut Stage, options: &Options) {
    let (keys, facts) = (options.rows / 10, options.rows * 5);
    let database = stage.workload(keys);
    let moved = ATTRIBUTES.replace("city", "'Move ' || move AS city");
    let mut times: [Vec<f64>; 3] = Default::default();
    for run in 0..options.runs {
        reset(database, SCHEMA);
        database.run(&format!(
            "CREATE TABLE link.feed AS
             SELECT id, {moved}, date '2024-01-01' + 120 * move AS at FROM src0, generate_series(0, 2) move;
             {}",
            apply("link.dim", "link.feed", SPEC, "2024-01-01")
        ));
        let mut sums = Vec::new();
        for turn in [run % 2, 1 - run % 2] {
            database.run(&format!(
                "DROP TABLE IF EXISTS link.fact;
                 CREATE TABLE link.fact AS
                 SELECT sale, 1 + sale * 7919 % {keys} AS id, date '2024-01-01' + (sale * 365 / {facts})::int AS sold_on,
                        (sale % 1000)::numeric(8,2) AS amount, NULL::bigint AS version
                 FROM generate_series(1, {facts}::bigint) sale"
            ));
            settle(database, SCHEMA, "link.feed");
            times[turn].push(time(&mut database.connect(), [LINK, BY_HAND][turn]));
            sums.push(database.value("SELECT count(version), sum(version) FROM link.fact"));
        }
        assert_eq!(sums[0], sums[1], "the facts' keys");

        database.run(&format!(
            "{LINK};
             CREATE INDEX ON link.fact (id); CREATE INDEX ON link.fact (version);
             DELETE FROM link.feed WHERE (id, at) <> (7, '2024-01-01');
             UPDATE link.feed SET at = '2024-02-01', city = 'Late';
             SELECT scd2_apply('link.dim')"
        ));
        settle(database, SCHEMA, "link.feed");
        times[2].push(time(&mut database.connect(), LINK));
        assert_ne!(
            database.value("SELECT count(version), sum(version) FROM link.fact"),
            sums[0]
        );
    }
    let [first, by_hand, again] = times.map(median);
    table(
        &format!("{} facts of {} keys:", count(facts), count(keys)),
        &["", "Seconds", "Speed against the `UPDATE`"],
    );
    for (title, time) in [
        ("Hand-written `UPDATE`", by_hand),
        ("First link", first),
        ("Again, after one late event", again),
    ] {
        row(title, [seconds(time), ratio(by_hand, time)]);
    }
    one_long_history(database, keys);
}

/// As many facts as versions, which belong to as many keys or to one.
fn one_long_history(database: &mut Database, versions: u64) {
    table(
        &format!("{} facts and as many versions:", count(versions)),
        &["", "Seconds"],
    );
    for (title, key) in [("Each of a key of its own", "id"), ("All of one key", "1")] {
        reset(database, SCHEMA);
        database.run(&format!(
            "CREATE TABLE link.feed AS SELECT {key} AS id, id AS at, email FROM src0;
             CREATE TABLE link.fact AS SELECT id, at AS sold_on FROM link.feed;
             SELECT scd2_apply('link.dim', 'link.feed', '{SPEC}')"
        ));
        settle(database, SCHEMA, "link.feed");
        row(title, [seconds(time(&mut database.connect(), LINK))]);
        assert_eq!(
            database.value("SELECT count(DISTINCT version) FROM link.fact"),
            versions.to_string()
        );
    }
}
