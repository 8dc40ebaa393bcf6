//! The section on joining histories.

use crate::options::Options;
use crate::report::{count, median, ratio, row, seconds, table};
use crate::stage::{Stage, reset, time};

/// The usual way: every boundary of a key, cut into spans by a window, and a point-in-time join for each. Unlike the
/// join, it leaves equal neighbours apart.
const BY_HAND: &str = "
    CREATE VIEW joining.by_hand AS
    WITH boundary AS (
        SELECT id, valid_from AS t FROM joining.a UNION SELECT id, valid_to FROM joining.a WHERE valid_to IS NOT NULL
        UNION SELECT id, valid_from FROM joining.b UNION SELECT id, valid_to FROM joining.b WHERE valid_to IS NOT NULL
        UNION SELECT id, valid_from FROM joining.c UNION SELECT id, valid_to FROM joining.c WHERE valid_to IS NOT NULL
    ), span AS (SELECT id, t, lead(t) OVER (PARTITION BY id ORDER BY t) AS until FROM boundary)
    SELECT span.id, a.v AS a, b.v AS b, c.v AS c, t AS valid_from, until AS valid_to, until IS NULL AS is_current
    FROM span JOIN joining.a ON a.id = span.id AND a.valid_from <= t AND t < coalesce(a.valid_to, 'infinity')
    LEFT JOIN joining.b ON b.id = span.id AND b.valid_from <= t AND t < coalesce(b.valid_to, 'infinity')
    LEFT JOIN joining.c ON c.id = span.id AND c.valid_from <= t AND t < coalesce(c.valid_to, 'infinity')";

pub fn three(stage: &mut Stage, options: &Options) {
    let (keys, db) = (options.rows / 10, stage.workload(1000));
    reset(db, "joining");
    for (salt, name) in ["a", "b", "c"].into_iter().enumerate() {
        db.run(&format!(
            "CREATE OR REPLACE VIEW joining.source AS
             SELECT id, 'value ' || turn AS v, timestamptz '2024-01-01' + (turn * 720 + abs(hashint4(id * 30 + turn * 3 + {salt}) % 720)) * interval '1 hour' AS at
             FROM generate_series(0, 9) turn, generate_series(1, {keys}) id;
             SELECT scd2_apply('joining.{name}', 'joining.source', '{{key: id, input: changes, time: at, undo_loads: 0}}')"
        ));
    }
    db.run("VACUUM ANALYZE");
    db.run(BY_HAND);
    db.run("SELECT scd2_join('joining.joined', '{from: joining.a, columns: {a: v}, join: [{dimension: joining.b, columns: {b: v}}, {dimension: joining.c, columns: {c: v}}]}')");
    table(
        &format!(
            "Seconds to read three joined dimensions of {} keys, with ten versions each:",
            count(keys)
        ),
        &["", "scd2_join", "By hand", "Its speed"],
    );
    for (title, filter) in [("The whole view", "true"), ("One key", "id = 77")] {
        let read = |view| {
            format!(
                "SELECT count(*), sum(hashtext(concat(id, a, b, c, valid_to - valid_from, is_current))) FROM joining.{view} WHERE {filter}"
            )
        };
        assert_eq!(db.value(&read("joined")), db.value(&read("by_hand")));
        let [ours, theirs] = ["joined", "by_hand"].map(|view| {
            median(Vec::from_iter(
                (0..options.runs).map(|_| time(db, &read(view))),
            ))
        });
        row(title, [seconds(ours), seconds(theirs), ratio(theirs, ours)]);
    }
    reset(db, "joining");
}
