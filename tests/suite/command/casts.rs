//! A table gives the same history with and without `--source-db`, whatever its types and the target's.

use scd2_pg_client::{ForeignRelation, Load, Source};

use crate::support::{Database, client, contents, literal};

/// Each type, and a value that other types would round, cut or refuse.
const TYPES: [(&str, &str); 22] = [
    ("boolean", "true"),
    ("smallint", "7"),
    ("bigint", "9007199254740993"),
    ("numeric", "2.50"),
    ("numeric(4,1)", "1.5"),
    ("real", "0.1"),
    ("double precision", "2.5"),
    ("money", "1.25"),
    ("text", "007"),
    ("varchar(2)", "7 "),
    ("character(4)", "7"),
    ("bytea", "\\x37"),
    ("date", "2024-03-31"),
    ("timestamp", "2024-03-31 02:30:00.6"),
    ("timestamptz", "2024-03-31 23:30:00.6+00"),
    ("time(0)", "23:30"),
    ("interval", "25 hours"),
    ("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("json", "{\"a\":  1.0}"),
    ("jsonb", "7"),
    ("inet", "192.0.2.1"),
    ("real[]", "{0.1}"),
];

#[test]
fn every_pair_of_types() {
    let mut db = Database::without_extension();
    let (url, spec) = (
        db.url().to_string(),
        "{key: id, time_zone: Europe/Oslo, undo_loads: 0}",
    );
    let (mut client, warnings) = client(&url, "-c TimeZone=Asia/Tokyo -c synchronous_commit=off");
    let elsewhere = format!("{url}?options=-cTimeZone%3DAmerica/Lima");
    let (mut stored, mut differing) = (0, Vec::new());
    for (number, (ty, value)) in TYPES.iter().enumerate() {
        db.run(&format!(
            "CREATE TABLE s{number} AS SELECT 1 AS id, {}::{ty} AS v",
            literal(value)
        ));
    }
    for (from, to) in (0..TYPES.len()).flat_map(|from| (0..TYPES.len()).map(move |to| (from, to))) {
        let source = format!("s{from}");
        let [here, there] = [false, true].map(|is_elsewhere| {
            db.run(&format!(
                "DROP TABLE IF EXISTS target;
                 CREATE TABLE target (version_id serial, id int, v {}, valid_from date, valid_to date, is_current boolean, row_hash uuid)",
                TYPES[to].0
            ));
            let load = Load {
                source: match is_elsewhere {
                    true => ForeignRelation::open(&elsewhere, &source, warnings.clone()).unwrap().into(),
                    false => Source::Relation(source.clone()),
                },
                spec: Some(spec.to_owned()),
                as_of: Some("2024-01-01".to_owned()),
                ..Load::default()
            };
            let loaded = client.apply("target", load).ok();
            loaded.map(|_| contents(&mut db, "(SELECT *, pg_typeof(v) FROM target)"))
        });
        stored += usize::from(here.is_some());
        differing.extend((here != there).then(|| {
            format!(
                "{} into {}: {here:?}, {there:?}",
                TYPES[from].0, TYPES[to].0
            )
        }));
    }
    assert_eq!(differing, [""; 0]);
    assert!(stored > 3 * TYPES.len(), "only {stored} pairs were loaded");
}
