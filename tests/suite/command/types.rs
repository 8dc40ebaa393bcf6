//! Every type is stored and hashed as the extension does it, whatever the server's settings.

use super::Managed;
use crate::support::{Database, contents, identifier, literal};

const TYPES: &str = "
    CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
    CREATE TYPE mood AS ENUM ('sad', 'Très bien, \"merci\"');
    CREATE DOMAIN amount AS numeric(8, 2) CHECK (VALUE >= 0);
    CREATE TYPE pair AS (at timestamptz, share float8, note text, span interval, moods mood[]);
    CREATE DOMAIN pairs AS pair[]";

/// Each type, whether it can be a key, and distinct values of it.
const VALUES: &[(&str, bool, &[&str])] = &[
    ("boolean", true, &["t", "f"]),
    ("smallint", true, &["-32768", "7"]),
    (
        "bigint",
        true,
        &["-9223372036854775808", "9223372036854775807"],
    ),
    ("oid", true, &["0", "4294967295"]),
    (
        "numeric",
        true,
        &[
            "1.50",
            "-0.000000000000000000001",
            "1e40",
            "NaN",
            "Infinity",
            "0",
        ],
    ),
    ("numeric(5, -2)", true, &["1249", "-50"]),
    ("amount", true, &["1.005", "0"]),
    ("real", true, &["0.1", "-0", "NaN", "3.4028235e38", "1e-45"]),
    (
        "double precision",
        true,
        &["0.30000000000000004", "-Infinity", "5e-324", "1e23"],
    ),
    ("money", true, &["12.34", "-1000000"]),
    (
        "text",
        true,
        &["", " ", "NULL", "\\N", "a\"b,\n'c\\", "Ærø 😀", "00501"],
    ),
    ("varchar(3)", true, &["ab ", "é"]),
    ("character(3)", true, &["a", ""]),
    ("name", true, &["a b", "B"]),
    ("\"char\"", true, &["a", ""]),
    ("citext", true, &["Oslo", "bergen"]),
    ("bytea", true, &["\\x", "\\x005cff"]),
    (
        "date",
        true,
        &["2024-02-03", "0044-03-15 BC", "infinity", "12345-01-02"],
    ),
    (
        "timestamp",
        true,
        &["2024-02-03 04:05:06.000007", "-infinity", "0001-01-01 BC"],
    ),
    (
        "timestamp(0) with time zone",
        true,
        &[
            "2024-10-27 00:30:00.6+00",
            "1883-01-01 12:00+05:53:28",
            "infinity",
        ],
    ),
    ("time", true, &["24:00:00", "00:00:00.5"]),
    ("timetz", true, &["04:05:06+05:30", "23:00-12"]),
    (
        "interval",
        true,
        &[
            "-1 year 2 months -3 days 04:05:06.7",
            "-1 day -1 second",
            "0",
        ],
    ),
    (
        "uuid",
        true,
        &[
            "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
            "00000000-0000-0000-0000-000000000000",
        ],
    ),
    (
        "json",
        false,
        &[
            "{\"b\": 1.0,  \"a\": [null], \"b\": 2}",
            "null",
            "\"\\u0000\"",
        ],
    ),
    (
        "jsonb",
        true,
        &["{\"b\": 1.0, \"aa\": [1e30, \"é\\n\"]}", "null", "[]"],
    ),
    ("xml", false, &["<a b=\"1\"/>", "text <b/>"]),
    ("inet", true, &["192.0.2.1", "2001:db8::1/64"]),
    ("cidr", true, &["192.0.2.0/24", "::/0"]),
    ("macaddr", true, &["08:00:2b:01:02:03", "00:00:00:00:00:00"]),
    ("bit(3)", true, &["101", "000"]),
    ("varbit", true, &["", "10"]),
    ("point", false, &["(0.30000000000000004,-1)", "(1e-320,0)"]),
    ("tsvector", true, &["a:1 'b c':2", ""]),
    ("pg_lsn", true, &["16/B374D848", "0/0"]),
    ("hstore", true, &["a=>1, \"b c\"=>NULL", ""]),
    ("ltree", true, &["a.b", "c"]),
    ("mood", true, &["sad", "Très bien, \"merci\""]),
    ("numrange", true, &["[1.50,2)", "empty", "(,)"]),
    (
        "tstzrange",
        true,
        &["[\"2024-02-03 04:05+01\",infinity]", "(,2024-01-01Z)"],
    ),
    (
        "datemultirange",
        true,
        &["{[2024-02-03,2024-03-02),[2025-01-01,)}", "{}"],
    ),
    (
        "integer[]",
        true,
        &["{}", "{NULL}", "{{1,2},{3,4}}", "[0:1]={1,2}"],
    ),
    (
        "text[]",
        true,
        &["{\"NULL\",NULL,\"\",\"a,\\\\\\\"b\"}", "{é}"],
    ),
    ("float8[]", true, &["{0.30000000000000004}", "{NaN,-0}"]),
    ("bytea[]", true, &["{\"\\\\x005c\"}", "{}"]),
    ("money[]", true, &["{1234.5}", "{}"]),
    (
        "jsonb[]",
        true,
        &["{\"{\\\"a\\\": 1.0}\"}", "{\"null\",NULL}"],
    ),
    ("box[]", false, &["{(1,1),(0,0);(2,2),(0.1,0)}", "{}"]),
    (
        "pair",
        true,
        &[
            "(\"2024-02-03 04:05Z\",0.30000000000000004,\"a \"\"b\",\"-1 day -1 hour\",{sad})",
            "(,,,,)",
        ],
    ),
    (
        "pairs",
        true,
        &["{\"(2024-02-03Z,1,\\\"\\\",,{})\",NULL}", "{}"],
    ),
    ("regclass", true, &["pg_class", "information_schema.tables"]),
];

const ODD_SETTINGS: &str = "PGOPTIONS='-c DateStyle=SQL,DMY -c IntervalStyle=sql_standard -c TimeZone=Asia/Kathmandu \
    -c extra_float_digits=-3 -c bytea_output=escape -c array_nulls=off -c xmloption=document -c quote_all_identifiers=on \
    -c standard_conforming_strings=off -c backslash_quote=off -c transform_null_equals=on -c client_encoding=LATIN1'";

fn with_types() -> Managed {
    let mut db = Database::create();
    db.run(TYPES);
    Managed::within(db)
}

/// Loads these snapshots in SQL and, from each kind of source, with the command. Then each undoes the other's last.
#[track_caller]
fn assert_alike(it: &mut Managed, spec: &str, snapshots: [&str; 2]) {
    it.shell.write("spec.yaml", spec);
    for (day, snapshot) in (1..).zip(snapshots) {
        it.sql.run(&format!("CREATE TABLE s{day} AS {snapshot}; SELECT scd2_apply('in_sql', 's{day}', {}, '2024-01-0{day}')", literal(spec)));
        it.shell
            .run(&format!("psql -c '\\copy s{day} TO s{day}.csv CSV HEADER'"));
    }
    let loaded = contents(&mut it.sql, "in_sql");
    it.shell.run(&format!("{ODD_SETTINGS} scd2 undo in_sql"));
    let undone = contents(&mut it.sql, "in_sql");
    assert_ne!(loaded, undone);
    for (target, source) in [
        ("by_relation", "--source sN"),
        ("by_file", "--file sN.csv --skip-last 0 --quote '\"'"),
        ("by_server", "--source sN --source-db ''"),
    ] {
        it.shell.run(&format!(
            "scd2 register {target} --source s1 --spec spec.yaml"
        ));
        for day in ["1", "2"] {
            it.shell.run(&format!(
                "{ODD_SETTINGS} scd2 apply {target} {} --as-of 2024-01-0{day}",
                source.replace('N', day)
            ));
        }
        assert_eq!(
            contents(&mut it.sql, target),
            loaded,
            "{snapshots:?} {target}"
        );
        assert_eq!(
            it.sql
                .lines(&format!("SELECT * FROM scd2_plan('{target}', 's2')")),
            [""; 0],
            "{snapshots:?} {target}"
        );
        it.sql.run(&format!("SELECT scd2_undo('{target}')"));
        assert_eq!(
            contents(&mut it.sql, target),
            undone,
            "{snapshots:?} {target}"
        );
    }
    it.sql
        .run("DROP TABLE s1, s2, in_sql, by_relation, by_file, by_server");
}

fn array(values: &[&str]) -> String {
    format!(
        "ARRAY[{}]",
        Vec::from_iter(values.iter().map(|it| literal(it))).join(", ")
    )
}

#[test]
fn as_values() {
    let snapshot = |shift: usize| {
        let column = |(number, (ty, _, values)): (usize, &(&str, bool, &[&str]))| {
            format!(
                "({})[id - {shift}]::{ty} AS {}",
                array(values),
                identifier(&format!("c{number}"))
            )
        };
        format!(
            "SELECT id, {} FROM generate_series(1, 8) id",
            Vec::from_iter(VALUES.iter().enumerate().map(column)).join(", ")
        )
    };
    assert_alike(&mut with_types(), "key: id", [&snapshot(0), &snapshot(1)]);
}

#[test]
fn as_keys() {
    let mut it = with_types();
    for (ty, _, values) in VALUES.iter().filter(|it| it.1) {
        let snapshot = |v: &str| {
            format!(
                "SELECT id::{ty}, {v} AS v FROM unnest({} || NULL::text) WITH ORDINALITY r (id, n)",
                array(values)
            )
        };
        assert_alike(
            &mut it,
            "{key: id, null_keys: allow}",
            [&snapshot("n"), &snapshot("n % 2")],
        );
    }
}

#[test]
fn in_another_encoding() {
    let mut db = Database::with_options("ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0");
    db.run("CREATE EXTENSION scd2");
    let (mut it, name) = (Managed::within(db), "é".repeat(40));
    it.sql.run(&format!("CREATE TABLE {name} (id) AS VALUES ('Š'), ('é'), ('€'), ('z'); SELECT scd2_apply('in_sql', '{name}', 'key: id')"));
    it.shell.run(&format!(
        "scd2 apply {name}_2 --source {name} --spec spec.yaml"
    ));
    let keys = |table: &str| format!("SELECT id FROM {table} ORDER BY version_id");
    assert_eq!(
        it.sql.lines(&keys(&format!("{name}_2"))),
        it.sql.lines(&keys("in_sql"))
    );
}
