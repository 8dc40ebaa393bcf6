//! The kinds of table, and of change, that a stream has.

use super::scene::Scene;

const CUSTOMER: &str = "CREATE TABLE customer (id integer PRIMARY KEY, city text, notes text)";

#[test]
fn only_committed_states_are_versions() {
    let mut scene = Scene::together();
    scene.app.run(&format!(
        "{CUSTOMER}; INSERT INTO customer VALUES (1, 'Oslo'), (2, 'Rome'), (3, 'Bern')"
    ));
    assert_eq!(
        scene.follow("public.customer"),
        "history.customer: read public.customer: 3 added\n"
    );
    scene.commit(&[
        "UPDATE customer SET city = 'passing' WHERE id = 1; UPDATE customer SET city = 'Riga' WHERE id = 1",
        "UPDATE customer SET city = 'passing' WHERE id = 2; UPDATE customer SET city = 'Rome' WHERE id = 2",
        "BEGIN; DELETE FROM customer; ROLLBACK",
        "INSERT INTO customer VALUES (4, 'passing'); DELETE FROM customer WHERE id = 4",
        "DELETE FROM customer WHERE id = 3; INSERT INTO customer VALUES (3, 'Bern')",
        "UPDATE customer SET city = city",
        "DELETE FROM customer WHERE id = 2",
        "INSERT INTO customer VALUES (2, 'Rome')",
        "UPDATE customer SET city = NULL WHERE id = 3",
        "UPDATE customer SET city = '' WHERE id = 3",
        "SELECT pg_logical_emit_message(true, 'other', 'tool')",
    ]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > Riga", "2: Rome / Rome", "3: Bern > - > "]
    );
    assert_eq!(scene.follow(""), "");
}

#[test]
fn a_truncation_closes_every_key() {
    let mut scene = Scene::apart();
    scene.app.run(&format!(
        "{CUSTOMER}; CREATE TABLE visit (id integer PRIMARY KEY REFERENCES customer);
         INSERT INTO customer VALUES (1, 'Oslo'), (2, 'Rome'), (3, 'Bern'); INSERT INTO visit VALUES (1)"
    ));
    scene.follow("customer visit");
    scene.commit(&[
        "INSERT INTO customer VALUES (4, 'passing'); TRUNCATE customer CASCADE; INSERT INTO customer VALUES (1, 'Oslo'), (2, 'Riga')",
        "INSERT INTO customer VALUES (5, 'Kyiv')",
        "TRUNCATE customer, visit RESTART IDENTITY",
        "INSERT INTO customer VALUES (1, 'Oslo')",
    ]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo / Oslo", "2: Rome > Riga.", "3: Bern.", "5: Kyiv."]
    );
    assert_eq!(scene.stories("visit", "id"), ["1: 1."]);
}

#[test]
fn large_values_and_changed_keys_work_under_each_identity() {
    let mut scene = Scene::apart();
    let identities = [
        ("by_default", "DEFAULT"),
        ("by_row", "FULL"),
        ("by_index", "USING INDEX by_index_id_key"),
    ];
    for (table, identity) in identities {
        let key = if table == "by_index" {
            "NOT NULL UNIQUE"
        } else {
            "PRIMARY KEY"
        };
        scene.app.run(&format!(
            "CREATE TABLE {table} (city text, id integer {key}, notes text); ALTER TABLE {table} REPLICA IDENTITY {identity};
             INSERT INTO {table} VALUES ('Oslo', 1, large()), ('Rome', 2, large())"
        ));
    }
    scene.app.run("CREATE TABLE large_key (id text PRIMARY KEY, part integer, city text); ALTER TABLE large_key ALTER id SET STORAGE EXTERNAL");
    scene.follow("by_default by_row by_index large_key");
    for (table, _) in identities {
        let said = scene.commit(&[
            &format!("UPDATE {table} SET city = 'Riga' WHERE id = 1"),
            &format!("UPDATE {table} SET id = 3 WHERE id = 1; UPDATE {table} SET id = 1 WHERE id = 2; UPDATE {table} SET id = 2 WHERE id = 3"),
            &format!("INSERT INTO {table} VALUES ('Bern', 4, large()); UPDATE {table} SET id = 5 WHERE id = 4"),
            &format!("UPDATE {table} SET city = 'Kyiv' WHERE id = 5"),
        ]);
        assert!(!said.contains("read"), "{said}");
        assert_eq!(
            scene.stories(table, "city, length(notes)"),
            [
                "1: Oslo,6400 > Riga,6400 > Rome,6400",
                "2: Rome,6400 > Riga,6400",
                "5: Bern,6400 > Kyiv,6400"
            ]
        );
        scene.assert_current(table);
    }
    scene.commit(&[
        "INSERT INTO large_key VALUES (left(large(), 2300), 1, 'Oslo')",
        "UPDATE large_key SET city = 'Rome'",
    ]);
    assert_eq!(
        scene
            .history
            .value("SELECT count(DISTINCT id), count(*) FROM large_key"),
        "1|2"
    );
    scene.assert_current("large_key");
}

#[test]
fn a_partitioned_table_is_one_dimension() {
    let mut scene = Scene::apart();
    scene.app.run(
        "CREATE TABLE sale (id integer PRIMARY KEY, city text) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF sale FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (id);
         CREATE TABLE lowest PARTITION OF low DEFAULT;
         CREATE TABLE high (city text, id integer NOT NULL); ALTER TABLE sale ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
         CREATE TABLE spare (LIKE sale); INSERT INTO spare VALUES (21, 'Kyiv');
         INSERT INTO sale VALUES (1, 'Oslo'), (2, 'Riga'), (11, 'Rome')",
    );
    scene.follow("sale");
    scene.refuses("follow --once high", &["have rows in common"]);
    scene.commit(&[
        "UPDATE high SET city = 'Bern'",
        "UPDATE sale SET id = 12 WHERE id = 1",
    ]);
    assert_eq!(
        scene.stories("sale", "city"),
        ["1: Oslo.", "2: Riga", "11: Rome > Bern", "12: Oslo"]
    );
    // The stream shows none of these.
    for migration in [
        "ALTER TABLE sale ATTACH PARTITION spare DEFAULT",
        "TRUNCATE lowest",
        "ALTER TABLE sale DETACH PARTITION high",
        "DROP TABLE spare",
    ] {
        scene.commit(&[migration]);
        scene.assert_current("sale");
    }
    scene.commit(&[
        "UPDATE high SET city = 'detached'",
        "CREATE TABLE rest PARTITION OF sale DEFAULT; INSERT INTO sale VALUES (30, 'Graz')",
        "TRUNCATE sale",
    ]);
    assert_eq!(
        scene.stories("sale", "city"),
        [
            "1: Oslo.",
            "2: Riga.",
            "11: Rome > Bern.",
            "12: Oslo.",
            "21: Kyiv.",
            "30: Graz."
        ]
    );
}

#[test]
fn an_heir_is_a_table_of_its_own() {
    let mut scene = Scene::together();
    scene.app.run(&format!("{CUSTOMER}; CREATE TABLE heir () INHERITS (customer); INSERT INTO customer VALUES (1, 'Oslo'); INSERT INTO heir VALUES (1, 'Rome')"));
    scene.follow("customer");
    // Publishing the heir, which has no key, would have stopped this.
    scene.commit(&["UPDATE customer SET city = city || '!'"]);
    assert_eq!(scene.stories("customer", "city"), ["1: Oslo > Oslo!"]);
}

#[test]
fn generated_columns_are_kept_where_postgres_sends_them() {
    let mut scene = Scene::apart();
    scene.app.run(
        "CREATE TABLE box (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, area integer GENERATED ALWAYS AS (side * side) STORED, side integer);
         ALTER TABLE box REPLICA IDENTITY FULL; INSERT INTO box (side) VALUES (2)",
    );
    scene.follow("box");
    scene.commit(&["UPDATE box SET side = 3"]);
    let story = if scene.version() >= 18 {
        "1: 2,4 > 3,9"
    } else {
        "1: 2,- > 3,-"
    };
    assert_eq!(
        scene.stories("box", "side, to_jsonb(box) -> 'area'"),
        [story]
    );
}

const VALUES: [(&str, &str); 40] = [
    ("boolean", "true"),
    ("smallint", "-32768"),
    ("bigint", "9223372036854775807"),
    ("real", "1.1754944e-38"),
    ("double precision", "0.30000000000000004"),
    ("double precision", "-Infinity"),
    ("numeric", "NaN"),
    ("numeric", "1.500"),
    ("numeric(12,2)", "-1234.50"),
    ("money", "12.34"),
    ("text", "a\t\"b\"\\N\n'' æ 😀 "),
    ("varchar(5)", "NULL"),
    ("char(4)", "ab"),
    ("name", "n"),
    ("bytea", "\\x00ff"),
    ("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("date", "0044-03-15 BC"),
    ("date", "infinity"),
    ("time", "24:00:00"),
    ("timetz", "04:05:06.789-08"),
    ("timestamp(3)", "2024-03-31 02:30:00.123"),
    ("timestamptz", "1883-11-18 12:00:00.000001-05"),
    ("interval", "-1 year 2 days -00:00:03.5"),
    ("json", "{\"b\": 1,  \"a\": null}"),
    ("jsonb", "null"),
    ("xml", "<a>b</a>"),
    ("inet", "10.0.0.1/8"),
    ("macaddr", "08:00:2b:01:02:03"),
    ("bit(3)", "101"),
    ("point", "(1.5,2)"),
    ("tsvector", "a:1 b"),
    ("tstzrange", "[2024-01-01,)"),
    ("int4multirange", "{[1,3),[5,7)}"),
    ("integer[]", "[0:1][1:2]={{1,NULL},{3,4}}"),
    ("text[]", "{\"a,b\",NULL,\"NULL\",\"\"}"),
    ("timestamptz[]", "{2024-01-01}"),
    ("mood", "glad"),
    ("mood[]", "{sad,glad}"),
    ("pair", "(1,\"a b\")"),
    ("code", "00501"),
];

#[test]
fn every_type_is_the_same_copied_or_streamed() {
    let mut scene = Scene::apart();
    let columns = String::from_iter(
        VALUES
            .iter()
            .enumerate()
            .map(|(it, (ty, _))| format!(", \"Column {it}\" {ty}")),
    );
    let values = String::from_iter(VALUES.iter().map(|(_, value)| format!(", '{value}'")));
    let table = "\"Odd; name\"";
    scene.app.run(&format!(
        "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (a integer, b text); CREATE DOMAIN code AS varchar(5) CHECK (VALUE <> '');
         CREATE TABLE {table} (id integer PRIMARY KEY {columns}); INSERT INTO {table} VALUES (1 {values});
         ALTER ROLE CURRENT_USER SET DateStyle = 'German'; ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Kolkata';
         ALTER ROLE CURRENT_USER SET IntervalStyle = sql_standard; ALTER ROLE CURRENT_USER SET extra_float_digits = -3;
         ALTER ROLE CURRENT_USER SET bytea_output = escape; ALTER ROLE CURRENT_USER SET client_encoding = LATIN1"
    ));
    scene.follow(&format!("'{table}'"));
    scene.commit(&[
        &format!("INSERT INTO {table} VALUES (2 {values}); INSERT INTO {table} VALUES (3)"),
        &format!("UPDATE {table} SET id = id"),
    ]);
    scene.assert_current(table);
    assert_eq!(
        scene.history.value(&format!(
            "SELECT count(*), count(DISTINCT row_hash) FROM {table}"
        )),
        "3|2"
    );
    scene.commit(&["ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'"]);
    scene.assert_current(table);
}

#[test]
fn a_batch_is_bounded_by_what_one_key_can_gain() {
    let mut scene = Scene::apart();
    scene.app.run(
        "CREATE TABLE tally (id integer PRIMARY KEY, turn integer); INSERT INTO tally SELECT generate_series(1, 100), 0",
    );
    scene.follow("tally");
    // As many changes each time, of which one batch could not hold all as one key's.
    let batches = [(1000, 1), (10, 100)].map(|(transactions, rows)| {
        let start = scene.history.value("SELECT max(version_id) FROM history.tally");
        scene.app.run(&format!(
            "DO $$ BEGIN FOR it IN 1..{transactions} LOOP UPDATE tally SET turn = turn + 1 WHERE id <= {rows}; COMMIT; END LOOP; END $$"
        ));
        scene.follow("--memory 1");
        scene.history.value(&format!(
            "SELECT count(*), count(DISTINCT xmin::text) > 1 FROM history.tally WHERE version_id > {start}"
        ))
    });
    assert_eq!(batches, ["1000|t", "1000|f"]);
    scene.assert_current("tally");
}

#[test]
fn a_key_that_one_transaction_changes_without_end_fits_in_memory() {
    let mut scene = Scene::apart();
    scene.app.run(&format!(
        "{CUSTOMER}; INSERT INTO customer VALUES (1, 'Oslo', large())"
    ));
    scene.follow("customer");
    scene.app.run(
        "DO $$ BEGIN FOR turn IN 1..3000 LOOP
           UPDATE customer SET city = turn || repeat('.', 1500);
           IF turn = 5 THEN UPDATE customer SET notes = large(); END IF;
         END LOOP; END $$",
    );
    scene.follow("--memory 16");
    assert_eq!(
        scene.stories("customer", "city::char(4), length(notes)"),
        ["1: Oslo,6400 > 3000,6400"]
    );
    scene.assert_current("customer");
}
