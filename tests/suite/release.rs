//! What a release promises the next one: its version, its SQL objects, and its dumps.

use crate::support::{Database, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The catalog rows of the extension's members.
const MEMBERS: &str = "SELECT classid, objid FROM pg_depend
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'scd2')";

fn read(file: &str) -> String {
    std::fs::read_to_string(root().join(file)).unwrap()
}

#[test]
fn there_is_one_version_number() {
    let mut db = Database::create();
    let extension = db.value("SELECT extversion FROM pg_extension WHERE extname = 'scd2'");
    assert_eq!(extension, VERSION);

    let package: serde_json::Value = serde_json::from_str(&read("wasm/package.json")).unwrap();
    assert_eq!(package["version"], VERSION);

    for member in [
        "core",
        "import",
        "pg-store",
        "pg-ext",
        "pg-client",
        "files",
        "jobs",
        "cli",
        "python",
        "wasm",
    ] {
        let manifest = read(&format!("{member}/Cargo.toml"));
        let inherits = manifest
            .lines()
            .any(|line| line == "version.workspace = true");
        assert!(inherits, "{member} should take the workspace's version");
    }
}

/// Users' code names these objects, so a line of the list may be added but never changed.
#[test]
fn the_sql_objects_are_frozen() {
    let mut db = Database::create();
    let objects = db.lines(&format!(
        "SELECT line FROM ({MEMBERS}) member, LATERAL (
           SELECT format('function %s(%s) returns %s, %s, parallel %s%s', proname,
                    pg_get_function_arguments(oid), pg_get_function_result(oid),
                    CASE provolatile WHEN 'i' THEN 'immutable' WHEN 's' THEN 'stable' ELSE 'volatile' END,
                    CASE proparallel WHEN 's' THEN 'safe' WHEN 'r' THEN 'restricted' ELSE 'unsafe' END,
                    CASE WHEN prosecdef THEN ', security definer' END)
           FROM pg_proc WHERE (classid, objid) = (tableoid, oid)
           UNION ALL
           SELECT pg_describe_object(classid, objid, 0) || coalesce((
                    SELECT '(' || string_agg(attname || ' ' || format_type(atttypid, atttypmod),
                                             ', ' ORDER BY attnum) || ')'
                    FROM pg_attribute JOIN pg_type ON typrelid = attrelid
                    WHERE attnum > 0 AND objid IN (attrelid, pg_type.oid)), '')
           WHERE classid <> 'pg_proc'::regclass AND NOT EXISTS (
                   -- Postgres 17 began to list the array and row types that it makes by itself.
                   SELECT FROM pg_depend implied
                   WHERE (implied.classid, implied.objid, deptype) = (member.classid, member.objid, 'i'))
         ) described (line) ORDER BY line COLLATE \"C\""
    ));
    let frozen = read("tests/fixtures/sql-objects.txt");
    assert!(
        frozen.lines().eq(&objects),
        "the extension's objects differ from sql-objects.txt:\n{}\n",
        objects.join("\n")
    );
}

#[test]
fn every_function_and_view_has_a_comment() {
    let mut db = Database::create();
    let bare = db.lines(&format!(
        "SELECT pg_describe_object(classid, objid, 0) FROM ({MEMBERS}) member
         WHERE classid IN ('pg_proc'::regclass, 'pg_class'::regclass)
           AND obj_description(objid, classid::regclass::name) IS NULL"
    ));
    assert_eq!(bare, [""; 0]);
}

#[test]
fn every_releases_dump_carries_on_loading_and_undoing() {
    let dumps = root().join("tests/fixtures/dumps");
    let ours = dumps.join(format!("{VERSION}.sql"));
    assert!(ours.exists(), "run scripts/dump-fixture for this version");
    for dump in dumps.read_dir().unwrap() {
        let mut db = Database::without_extension();
        db.restore(&dump.unwrap().path());
        snapshots_carry_on(&mut db);
        changes_carry_on(&mut db);
    }
}

fn snapshots_carry_on(db: &mut Database) {
    let table = "SELECT version_id, id, city, phone, valid_from::date, valid_to::date
                 FROM mart.customer ORDER BY id, valid_from";
    let dumped = [
        "1|1|Oslo|111|2024-01-01|2024-01-02",
        "3|1|Bergen|111|2024-01-02|NULL",
        "2|2|Lima|200|2024-01-01|2024-01-02",
    ];
    assert_eq!(db.lines(table), dumped);
    assert_eq!(
        db.lines("SELECT * FROM scd2_check('mart.customer')"),
        [""; 0]
    );

    // The source, the spec, the hashes and the sequence all came through.
    db.run("INSERT INTO staging.customer VALUES (2, 'Cusco', '200')");
    let load =
        "SELECT versioned, unchanged FROM scd2_apply('mart.customer', as_of => '2024-01-03')";
    assert_eq!(db.value(load), "1|1");
    assert_eq!(db.lines(table)[3..], ["4|2|Cusco|200|2024-01-03|NULL"]);

    db.run("SELECT scd2_undo('mart.customer')");
    assert_eq!(db.lines(table), dumped);

    // This undo reads what was recorded before the dump.
    db.run("SELECT scd2_undo('mart.customer')");
    assert_eq!(
        db.lines(table),
        [
            "1|1|Oslo|100|2024-01-01|NULL",
            "2|2|Lima|200|2024-01-01|NULL"
        ]
    );
}

fn changes_carry_on(db: &mut Database) {
    let table = "SELECT tier, valid_from, valid_to FROM mart.account ORDER BY valid_from";
    assert_eq!(db.lines(table), ["free|5|NULL"]);

    // Only the event log knows that the account was free again at 15.
    db.run(
        "TRUNCATE staging.account; INSERT INTO staging.account VALUES (1, 'paid', 12);
         SELECT scd2_apply('mart.account')",
    );
    assert_eq!(db.lines(table), ["free|5|12", "paid|12|15", "free|15|NULL"]);

    db.run("SELECT scd2_undo('mart.account')");
    assert_eq!(db.lines(table), ["free|5|NULL"]);
}
