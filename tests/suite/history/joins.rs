//! Views that join histories.

use fastrand::Rng;

use crate::support::{Database, Session, Shell, literal};

const DAYS: u32 = 9;

/// Each is a spec's settings for a table of `id`, `v` and `link`, that is loaded daily.
const LAYOUTS: [&str; 7] = [
    "missing: close",
    "missing: tombstone",
    "missing: close, layout: {time_type: date, inclusive_end: true, open_end: 9999-12-31}",
    "missing: close, layout: {time_type: timestamp, inclusive_end: true, open_end: infinity}",
    "missing: tombstone, time_zone: Asia/Tokyo, layout: {time_type: date, valid_to: false}",
    "missing: close, null_keys: allow, layout: {valid_from: since, valid_to: until, is_current: false}",
    "missing: close, time_zone: America/New_York, layout: {time_type: timestamp, first_valid_from: 1900-01-01}",
];

fn load_at_random(db: &mut Session, rng: &mut Rng, name: &str, layout: &str) {
    let value = |rng: &mut Rng, most| {
        rng.u8(..=most)
            .checked_sub(1)
            .map_or("NULL".to_owned(), |it| it.to_string())
    };
    let mut rows = [const { None }; 4];
    for day in 1..=DAYS {
        for (id, row) in rows.iter_mut().enumerate() {
            let id = if id == 3 && layout.contains("null_keys") {
                "NULL".to_owned()
            } else {
                id.to_string()
            };
            if rng.u8(..3) == 0 {
                *row = (rng.u8(..4) > 0).then(|| {
                    format!(
                        "({id}, {}, {}, {})",
                        value(rng, 2),
                        value(rng, 5),
                        value(rng, 2)
                    )
                });
            }
        }
        let inserts = String::from_iter(
            rows.iter()
                .flatten()
                .map(|it| format!("INSERT INTO source VALUES {it};")),
        );
        db.run(&format!(
            "DELETE FROM source; {inserts}
             SELECT scd2_apply('{name}', 'source', '{{key: id, readers: true, max_missing_fraction: 1, {layout}}}', '2024-01-0{day}'::text)"
        ));
    }
}

#[test]
fn a_join_is_the_point_in_time_join_with_no_needless_row() {
    let mut db = Database::create();
    db.run("CREATE TABLE source (id integer, v integer, link integer, unlisted integer)");
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|it| it.parse::<u64>().unwrap())
    };
    let mut rng = Rng::with_seed(setting("SCD2_SEED").unwrap_or(26));
    for (number, layout) in LAYOUTS.iter().enumerate() {
        load_at_random(&mut db, &mut rng, &format!("d{number}"), layout);
    }
    let mut rows_seen = 0;
    for _ in 0..setting("SCD2_SEEDS").unwrap_or(30) {
        let mut parts = Vec::from_iter(0..LAYOUTS.len());
        rng.shuffle(&mut parts);
        parts.truncate(rng.usize(1..=4));
        // A join with a zoned part is in timestamptz, which is what the readers are given.
        if !parts.iter().any(|it| [0, 1, 5].contains(it)) {
            parts.push(0);
        }
        let first = parts[0];
        let (mut joins, mut tables, mut columns) = (
            Vec::new(),
            format!("(SELECT *, true AS found FROM d{first}_as_of(at)) d{first}"),
            format!("d{first}.v"),
        );
        let mut listed = "id, v".to_owned();
        for (position, &part) in parts.iter().enumerate().skip(1) {
            let (required, earlier) = (rng.u8(..3) == 0, parts[rng.usize(..position)]);
            let (by, earlier, column) = if rng.bool() {
                (format!("by: d{earlier}.link, "), earlier, "link")
            } else {
                (String::new(), first, "id")
            };
            joins.push(format!(
                "{{dimension: d{part}, {by}columns: {{v{part}: v}}, required: {required}}}"
            ));
            tables += &format!(
                " {} JOIN (SELECT *, true AS found FROM d{part}_as_of(at)) d{part} ON d{earlier}.found AND d{part}.id IS NOT DISTINCT FROM d{earlier}.{column}",
                if required { "" } else { "LEFT" }
            );
            columns += &format!(", d{part}.v");
            listed += &format!(", v{part}");
        }
        let spec = format!(
            "{{from: d{first}, columns: v, join: [{}]}}",
            joins.join(", ")
        );
        db.run(&format!("SELECT scd2_join('joined', {})", literal(&spec)));
        let instants = "generate_series(timestamptz '2023-12-31 00:00+00', '2024-01-11', '1 hour') hour, LATERAL (VALUES (hour), (hour - interval '1 microsecond')) instant (at)";
        let expected = db.lines(&format!("SELECT at, it.* FROM {instants}, LATERAL (SELECT d{first}.id, {columns} FROM {tables}) it ORDER BY 1, 2"));
        let given = db.lines(&format!("SELECT at, {listed} FROM {instants}, joined WHERE valid_from <= at AND (at < valid_to OR is_current) ORDER BY 1, 2"));
        assert!(
            given == expected,
            "{spec}\n{}",
            db.lines("TABLE joined").join("\n")
        );
        let needless = format!(
            "SELECT FROM (SELECT ({listed})::text AS row, * FROM joined) a JOIN (SELECT ({listed})::text AS row, valid_from FROM joined) b USING (row) WHERE a.valid_to = b.valid_from
             UNION ALL SELECT FROM joined WHERE valid_to <= valid_from OR is_current <> (valid_to IS NULL)"
        );
        assert_eq!(db.lines(&needless).len(), 0, "{spec}");
        rows_seen += given.len();
    }
    assert!(rows_seen > 10_000);
}

const JOIN: &str = "SELECT scd2_join('c360', '{from: customer, columns: [name, {since: version_id}], join: [{dimension: address, by: address_id, columns: [{street: name}, shape]}]}')";

fn joined() -> Database {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE customers AS SELECT generate_series(1, 2000) id, 'Ann'::varchar(5) AS name, 7 AS address_id;
         CREATE TABLE addresses AS SELECT generate_series(1, 2000) id, 'High St' AS name, json '{{}}' AS shape;
         SELECT scd2_apply('customer', 'customers', 'key: id', '2024-01-01'::text), scd2_apply('address', 'addresses', 'key: id', '2024-01-01'::text);
         ANALYZE; {JOIN}"
    ));
    db
}

#[test]
fn it_follows_loads_undos_renames_and_wider_columns() {
    let mut db = joined();
    let story = |db: &mut Session, column| {
        db.lines(&format!(
            "SELECT {column}, street, is_current FROM c360 WHERE id = 1 ORDER BY valid_from"
        ))
    };
    db.run("UPDATE addresses SET name = 'Low St'; SELECT scd2_apply('address', as_of => '2024-02-01'::text)");
    assert_eq!(story(&mut db, "name"), ["Ann|High St|f", "Ann|Low St|t"]);
    db.run("SELECT scd2_undo('address')");
    assert_eq!(story(&mut db, "name"), ["Ann|High St|t"]);
    db.run(
        "ALTER TABLE addresses RENAME name TO road; SELECT scd2_apply('address', 'addresses', '{key: id, renamed: {road: name}}', '2024-01-01'::text);
         ALTER TABLE customers RENAME name TO called; ALTER TABLE customers ALTER called TYPE text, ALTER id TYPE bigint; UPDATE customers SET called = 'Annabel';
         SELECT scd2_apply('customer', 'customers', '{key: id, renamed: {called: name}}', '2024-03-01'::text)",
    );
    assert_eq!(
        story(&mut db, "called"),
        ["Ann|Low St|f", "Annabel|Low St|t"]
    );
    db.run("SELECT scd2_undo('customer')");
    assert_eq!(story(&mut db, "name"), ["Ann|Low St|t"]);
    db.run("COMMENT ON VIEW c360 IS 'For analysts'; ALTER TABLE customer RENAME TO \"it's\"");
    let refusal = db.error("SELECT scd2_apply('\"it''s\"', 'customers', '{key: id, renamed: {called: name}, layout: {open_end: 9999-12-31}}')");
    assert!(
        refusal.message.contains("the join public.c360 relies on"),
        "{refusal:?}"
    );
    let refusal = db.error("SELECT scd2_drop('address')");
    assert!(
        refusal.message.contains("still used by public.c360"),
        "{refusal:?}"
    );
}

#[test]
fn one_key_is_read_through_the_indexes_with_the_callers_rights() {
    let mut db = joined();
    let plan = db
        .lines("EXPLAIN SELECT * FROM c360 WHERE id = 5")
        .join("\n");
    assert!(!plan.contains("Seq Scan"), "{plan}");
    let analyst = db.create_role("analyst");
    db.run(&format!(
        "GRANT SELECT ON customer TO {analyst}; GRANT SELECT (id, shape) ON c360 TO {analyst}; {}",
        JOIN.replace(", shape", "")
    ));
    assert!(
        db.connect_as(&analyst)
            .error("SELECT id FROM c360")
            .message
            .contains("permission denied for table address")
    );
    db.run(&format!("GRANT SELECT ON address TO {analyst}"));
    assert_eq!(
        db.connect_as(&analyst).value("SELECT count(*) FROM c360"),
        "2000"
    );
    let copy = Database::create();
    Shell::at(&db.url()).run(&format!(
        "pg_dump --no-privileges | psql -v ON_ERROR_STOP=1 {}",
        copy.url()
    ));
    assert_eq!(copy.connect().value("SELECT count(*) FROM c360"), "2000");
}

#[test]
fn a_join_that_cannot_be_right_is_refused() {
    let mut db = joined();
    db.run("SELECT scd2_apply('counted', 'addresses', '{key: id, layout: {time_type: integer}}', 1); CREATE VIEW mine AS SELECT 1");
    for (view, spec, cause) in [
        ("v", "{columns: name}", "\"from\" is required"),
        (
            "v",
            "{from: customer, columns: nme}",
            "Did you mean \"name\"?",
        ),
        ("v", "{from: customers}", "customers: no spec"),
        (
            "v",
            "{from: customer, columns: valid_to}",
            "two columns called \"valid_to\"",
        ),
        (
            "v",
            "{from: customer, columns: name, join: [{dimension: address, columns: name}]}",
            "two columns called \"name\"",
        ),
        (
            "v",
            "{from: customer, join: [{dimension: counted}]}",
            "cannot be compared",
        ),
        (
            "v",
            "{from: customer, join: [{dimension: address, by: name}]}",
            "has the key (id integer)",
        ),
        (
            "v",
            "{from: customer, join: [{dimension: address, by: address.id}]}",
            "not among the dimensions before it",
        ),
        ("mine", "{from: customer}", "is not a join"),
        ("customer", "{from: customer}", "is not a join"),
    ] {
        let refusal = db
            .error(&format!("SELECT scd2_join('{view}', '{spec}')"))
            .text();
        assert!(refusal.contains(cause), "{spec}: {refusal}");
    }
    db.run("SELECT scd2_join('v', '{from: counted, columns: name}')");
    assert_eq!(
        db.value("SELECT * FROM v WHERE id = 1"),
        "1|High St|1|NULL|t"
    );
}

#[test]
fn a_key_is_matched_by_its_own_equality() {
    let mut db = joined();
    db.run(
        "CREATE EXTENSION citext; CREATE TABLE names AS SELECT citext 'ANN' AS name, 3 AS letters;
         SELECT scd2_apply('given', 'names', 'key: name', '2024-01-01'::text);
         SELECT scd2_join('v', '{from: customer, join: [{dimension: given, by: name, columns: letters}]}')",
    );
    assert_eq!(db.value("SELECT letters FROM v WHERE id = 1"), "3");
}
