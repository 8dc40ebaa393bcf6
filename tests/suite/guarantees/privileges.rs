//! Nobody needs a superuser, and nobody reads or changes more through scd2 than without it.

use super::{AFTER, BEFORE, LOAD, PENDING, everything, history, ordinary_role};
use crate::support::Database;

const CALLS_THAT_NEED_THE_OWNER: [&str; 9] = [
    "scd2_apply('target')",
    "scd2_apply('target', 'source', 'key: id')",
    "scd2_plan('target')",
    "scd2_register('target', 'source', 'key: id')",
    "scd2_check('target')",
    "scd2_repair('target')",
    "scd2_repair('target', 'key: id', false)",
    "scd2_undo('target')",
    r#"scd2_erase('target', '{"id": 1}')"#,
];

#[test]
fn everything_works_without_a_superuser() {
    let mut db = Database::without_extension();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    let name = db.name().to_owned();
    db.run(&format!("GRANT CREATE ON DATABASE {name} TO {role}"));
    owner.run(&format!("CREATE EXTENSION scd2; {PENDING}"));
    for call in CALLS_THAT_NEED_THE_OWNER {
        owner.run(&format!("SELECT {call}"));
    }
    assert_eq!(owner.value("SELECT ok FROM scd2_audit()"), "t");
    assert_eq!(owner.value("SELECT target FROM scd2_dimensions"), "target");
    let loaders = owner.value("SELECT DISTINCT loaded_by FROM scd2_loads");
    assert_eq!(loaders, role);
    let definers = "SELECT count(*) FROM pg_proc WHERE proname LIKE 'scd2%' AND prosecdef";
    assert_eq!(owner.value(definers), "0");
    owner.run("DROP EXTENSION scd2");
}

#[test]
fn no_grant_on_the_target_stands_in_for_owning_it() {
    let mut db = Database::create();
    let (_, mut owner) = ordinary_role(&mut db, "owner");
    let (_, mut other) = ordinary_role(&mut db, "other");
    owner.run(&format!("{PENDING}; GRANT ALL ON source, target TO PUBLIC"));
    let before = everything(&mut db);
    for call in CALLS_THAT_NEED_THE_OWNER {
        let error = other.error(&format!("SELECT {call}"));
        assert_eq!(error.sqlstate, "42501", "{call}");
    }
    for rows in ["scd2_dimensions", "scd2_loads", "scd2_audit(false)"] {
        assert_eq!(other.lines(&format!("SELECT * FROM {rows}")), [""; 0]);
    }
    assert_eq!(everything(&mut db), before);
}

#[test]
fn a_check_with_a_spec_needs_select_on_every_column() {
    let mut db = Database::create();
    let (role, mut other) = ordinary_role(&mut db, "other");
    db.run(&format!(
        "{PENDING}; UPDATE target SET v = 'x' WHERE id = 1"
    ));
    for function in ["scd2_check", "scd2_repair"] {
        let call = format!("SELECT rule FROM {function}('target', 'key: id')");
        db.run(&format!("REVOKE ALL ON target FROM {role}"));
        assert_eq!(other.error(&call).sqlstate, "42501");
        db.run(&format!("GRANT SELECT (id) ON target TO {role}"));
        assert_eq!(other.error(&call).sqlstate, "42501");
        db.run(&format!("GRANT SELECT ON target TO {role}"));
        assert_eq!(other.value(&call), "stale_hash");
    }
}

#[test]
fn a_source_is_read_with_the_callers_grants_and_policies() {
    let mut db = Database::create();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    db.run("CREATE TABLE source (id, v, pay) AS VALUES (1, 'a', 10), (2, 'a', 20)");
    let refused = |owner: &mut crate::support::Session| {
        for function in ["scd2_apply", "scd2_plan"] {
            let error = owner.error(&format!("SELECT {function}('target', 'source', 'key: id')"));
            assert_eq!(error.sqlstate, "42501", "{function}");
        }
    };
    refused(&mut owner);
    db.run(&format!(
        "GRANT SELECT (id, v) ON source TO {role};
         ALTER TABLE source ENABLE ROW LEVEL SECURITY;
         CREATE POLICY first ON source USING (id = 1)"
    ));
    refused(&mut owner);
    owner.run("SELECT scd2_apply('target', 'source', '{key: id, ignore: pay}')");
    assert_eq!(history(&mut owner, "target"), ["1|a|t"]);
    db.run(&format!("REVOKE ALL ON source FROM {role}"));
    assert_eq!(owner.error("SELECT scd2_apply('target')").sqlstate, "42501");
}

#[test]
fn schemas_and_sequences_keep_their_privileges() {
    let mut db = Database::create();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    db.run("CREATE SCHEMA closed; CREATE SEQUENCE shared START 100");
    owner.run("CREATE TABLE source AS SELECT 1 AS id");
    let elsewhere = "SELECT scd2_apply('closed.target', 'source', 'key: id')";
    db.run(&format!("GRANT USAGE ON SCHEMA closed TO {role}"));
    assert_eq!(owner.error(elsewhere).sqlstate, "42501");
    let load = "SELECT scd2_apply('target', 'source',
                  '{key: id, layout: {version_id: {sequence: shared}}}')";
    assert_eq!(owner.error(load).sqlstate, "42501");
    db.run(&format!("GRANT USAGE ON shared TO {role}"));
    owner.run(load);
    assert_eq!(owner.value("SELECT version_id FROM target"), "100");
}

#[test]
fn row_security_that_would_hide_versions_is_refused() {
    let mut db = Database::create();
    let (_, mut owner) = ordinary_role(&mut db, "owner");
    let (_, mut other) = ordinary_role(&mut db, "other");
    owner.run(&format!(
        "{PENDING}; GRANT SELECT ON target TO PUBLIC;
         ALTER TABLE target ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
         CREATE POLICY current ON target USING (is_current)"
    ));
    for call in CALLS_THAT_NEED_THE_OWNER {
        let error = owner.error(&format!("SELECT {call}"));
        assert!(error.message.contains("row security"), "{call}: {error:?}");
    }
    assert_eq!(db.value("SELECT ok FROM scd2_audit()"), "t");
    owner.run("ALTER TABLE target NO FORCE ROW LEVEL SECURITY");
    assert_eq!(owner.value(LOAD), "1|1|1");
    let error = other.error("SELECT scd2_check('target', 'key: id')");
    assert!(error.message.contains("row security"), "{error:?}");
}

#[test]
fn companions_ignore_default_grants() {
    let mut db = Database::create();
    let (_, mut owner) = ordinary_role(&mut db, "owner");
    let (role, mut reader) = ordinary_role(&mut db, "reader");
    owner.run(&format!(
        "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;
         ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO {role} WITH GRANT OPTION;
         CREATE TABLE source AS SELECT 1 AS id, 1 AS at;
         SELECT scd2_apply('target', 'source', '{{key: id, input: changes, time: at}}')"
    ));
    let reachable = reader.lines(
        "SELECT tablename, has_table_privilege(tablename,
                  'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER')
         FROM pg_tables WHERE tablename LIKE 'target%' AND schemaname = 'public' ORDER BY 1",
    );
    assert_eq!(
        reachable,
        [
            "target|t",
            "target__scd2_events|f",
            "target__scd2_ledger|f",
            "target__scd2_revisions|f",
            "target__scd2_undo|f"
        ]
    );
}

#[test]
fn what_a_member_or_superuser_creates_belongs_to_the_targets_owner() {
    let mut db = Database::create();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    let (name, mut member) = ordinary_role(&mut db, "member");
    db.run(&format!("GRANT {role} TO {name}"));
    owner.run(PENDING);
    for (session, copy) in [(&mut member, "by_member"), (&mut *db, "by_superuser")] {
        owner.run(&format!("CREATE TABLE {copy} AS TABLE target"));
        session.run(&format!(
            "SELECT scd2_apply('{copy}', 'source', '{{key: id, missing: close}}')"
        ));
        assert_eq!(history(&mut owner, copy), AFTER);
        owner.run(&format!("SELECT scd2_undo('{copy}')"));
        assert_eq!(owner.lines(&format!("TABLE {copy}")).len(), BEFORE.len());
    }
    let owners = "SELECT DISTINCT relowner::regrole FROM pg_class WHERE relname LIKE 'by\\_%'";
    assert_eq!(db.value(owners), role);
}

#[test]
fn views_keep_their_owner_grants_and_options_when_columns_change() {
    let mut db = Database::create();
    let (role, mut other) = ordinary_role(&mut db, "other");
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 1 AS at, 1 AS v;
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at,
           layout: {table_suffix: _rows, version_id: false, is_current: false, row_hash: false}}');
         ALTER VIEW target SET (security_invoker = true);
         ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC",
    );
    db.run(&format!("GRANT SELECT (id) ON target TO {role}"));
    other.run("CREATE VIEW theirs WITH (security_barrier) AS SELECT v FROM target_rows");
    let views = "SELECT relname, relowner::regrole, reloptions,
                        has_table_privilege('public', oid, 'SELECT'),
                        (SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND attnum = 1)
                 FROM pg_class c WHERE relname IN ('target', 'theirs') ORDER BY 1";
    let before = db.lines(views);
    for change in ["ADD w integer", "ALTER v TYPE bigint"] {
        db.run(&format!(
            "ALTER TABLE source {change}; SELECT scd2_apply('target')"
        ));
        assert_eq!(db.lines(views), before, "{change}");
    }
    assert_eq!(other.error("TABLE theirs").sqlstate, "42501");
}
