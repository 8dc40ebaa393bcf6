//! A link finds a fact's version without trying all those of its key.

use super::{explain_statements, statements};
use crate::support::Database;

const VERSIONS: u64 = 600;

/// The most rows that one step of the plans tried and dropped.
fn most_dropped(plans: &str) -> u64 {
    let (mut loops, mut most) = (1, 0);
    let number = |text: &str| text.trim_end_matches(')').parse::<u64>().unwrap_or(0);
    for line in plans.lines() {
        if let Some((_, count)) = line.rsplit_once("loops=") {
            loops = number(count);
        } else if let Some((_, count)) = line
            .rsplit_once("Filter: ")
            .filter(|_| line.contains("Rows Removed"))
        {
            most = most.max(loops * number(count));
        }
    }
    most
}

#[test]
fn a_long_history_does_not_multiply_the_work_of_its_facts() {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE feed AS SELECT 1 AS id, 2 * g AS t, g AS v, g % 10 = 0 AS gone FROM generate_series(1, {VERSIONS}) g"
    ));
    explain_statements(&mut db);
    for (layout, link) in [
        ("{}", ""),
        ("{inclusive_end: true}", ", unmatched: unknown"),
        ("{is_inferred: true}", ", early: first, unmatched: infer"),
    ] {
        db.run(&format!(
            "SELECT scd2_apply('dim', 'feed', '{{key: id, input: changes, time: t, deleted: gone, layout: {layout}}}');
             CREATE TABLE fact AS SELECT 1 AS id, t FROM generate_series(0, 2 * {VERSIONS}) t; ANALYZE dim, fact"
        ));
        statements(&mut db);
        for rescan in [false, true] {
            db.run(&format!(
                "SELECT scd2_link('fact', 'dim', '{{time: t, column: version{link}}}', {rescan})"
            ));
        }
        let dropped = most_dropped(&statements(&mut db));
        assert!(
            (1..10 * VERSIONS).contains(&dropped),
            "{dropped} rows were tried in vain under {layout}"
        );
        // Every tenth row is a deletion, and the first two facts come before any version.
        let found = db.value(
            "SELECT count(*) FILTER (WHERE v = fact.t / 2), count(v) FROM fact LEFT JOIN dim ON version_id = version",
        );
        assert_eq!(
            found,
            if link.contains("early") {
                "1080|1082"
            } else {
                "1080|1080"
            },
            "{layout}"
        );
        db.run("DROP TABLE fact; SELECT scd2_drop('dim')");
    }
}
