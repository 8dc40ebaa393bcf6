//! Running it on a managed service: as an ordinary role, among others who may only look.

use crate::support::{Database, Session, Shell};

struct Hosted {
    db: Database,
    owner: Session,
    shell: Shell,
    analyst: String,
}

impl Hosted {
    /// The owner has no right but to create tables in `public`.
    fn new() -> Self {
        let mut db = Database::without_extension();
        let (owner, analyst, name) = (
            db.create_role("owner"),
            db.create_role("analyst"),
            db.name().to_owned(),
        );
        db.run(&format!("GRANT CREATE ON SCHEMA public TO {owner}; REVOKE TEMPORARY ON DATABASE {name} FROM PUBLIC"));
        Self {
            owner: db.connect_as(&owner),
            shell: Shell::at(&db.url_as(&owner)),
            db,
            analyst,
        }
    }

    #[track_caller]
    fn load(&self, target: &str, spec: &str, csv: &str) {
        self.shell.write("spec.yaml", spec);
        self.shell.write("rows.csv", csv);
        self.shell.run(&format!(
            "scd2 apply {target} --spec spec.yaml --file rows.csv"
        ));
    }

    fn grant(&mut self, tables: &str) {
        self.owner
            .run(&format!("GRANT SELECT ON {tables} TO {}", self.analyst));
    }

    fn as_analyst(&self, words: &str) -> String {
        format!("scd2 {words} --db {}", self.db.url_as(&self.analyst))
    }

    fn relations(&mut self) -> Vec<String> {
        self.owner.lines("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace UNION SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace")
    }
}

#[test]
fn a_role_that_may_read_the_ledgers_can_monitor() {
    let mut it = Hosted::new();
    it.shell
        .fail("scd2 status", 1, &["no dimension could be seen"]);
    it.load("fresh", "{key: id, max_rejects: 1}", "id,v\n1,a\n,b\n");
    it.load("old", "key: id", "id,v\n1,a\n");
    it.load("gone", "key: id", "id,v\n1,a\n");
    it.owner.run(
        "DROP TABLE gone; UPDATE old__scd2_ledger SET finished_at = now() - interval '2 days'",
    );
    it.shell
        .run(r#"scd2 correct old --key '{"id": 1}' --new-values '{"v": "b"}'"#);
    for words in ["status", "audit"] {
        it.shell.fail(
            &it.as_analyst(words),
            1,
            &["no dimension", "fresh__scd2_ledger"],
        );
    }
    it.grant("fresh__scd2_ledger, old__scd2_ledger, gone__scd2_ledger");
    let rows = it.shell.json(&it.as_analyst("status"));
    let outline = Vec::from_iter(
        rows.iter()
            .map(|it| format!("{} {} {}", it["name"], it["state"], it["rejected"])),
    );
    assert_eq!(
        outline,
        [
            r#""fresh" "ok" 1"#,
            r#""old" "ok" 0"#,
            r#""public.gone" "orphaned" null"#
        ]
    );
    it.shell.fail(
        &it.as_analyst("status --max-age 26h"),
        1,
        &["not up to date: old\n", "48:00:"],
    );
    it.shell
        .fail("scd2 status --max-age soon", 1, &["--max-age 26h"]);
    assert_eq!(it.shell.json(&it.as_analyst("loads")).len(), 3);
    assert_eq!(it.shell.json(&it.as_analyst("loads fresh")).len(), 1);

    // Planning a query would run this in the monitor's name.
    it.owner.run(
        "CREATE FUNCTION trap() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN ASSERT current_user NOT LIKE 'analyst%'; RETURN 1; END $$;
         CREATE INDEX ON old__scd2_ledger ((load_id + trap()))",
    );
    it.shell.fail(
        &it.as_analyst("status"),
        0,
        &["left out: public.old__scd2_ledger"],
    );
}

#[test]
fn a_superuser_who_names_no_dimension_runs_no_owners_code() {
    let mut it = Hosted::new();
    it.load("plain", "key: id", "id,v\n1,a\n");
    it.load("indexed", "key: id", "id,v\n1,a\n");
    it.owner.run(
        "CREATE FUNCTION witness() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING 'witnessed'; RETURN 1; END $$;
         CREATE INDEX ON plain ((version_id + witness()));
         CREATE INDEX ON indexed__scd2_ledger ((load_id + witness()))",
    );
    for (words, status, said) in [
        ("status", 0, "left out: public.indexed__scd2_ledger"),
        ("loads", 0, "plain"),
        ("dimensions", 0, "plain"),
        ("audit", 1, "the audit left out plain, whose"),
    ] {
        let line = format!("scd2 {words} --db {} >&2", it.db.url());
        let printed = it.shell.fail(&line, status, &[said]);
        assert!(!printed.contains("witnessed"), "{printed}");
    }
    it.shell.fail("scd2 audit", 0, &["witnessed"]);
}

#[test]
fn a_dimension_is_dropped_with_all_that_it_has() {
    let mut it = Hosted::new();
    it.load(
        "dim",
        "{key: id, readers: true, max_rejects: 1}",
        "id,v\n1,a\n,b\n",
    );
    it.load(
        "pay",
        "{key: id, input: changes, time: at, layout: {table_suffix: _v}}",
        "id,at\n1,2024-01-01\n",
    );
    it.load("gone", "key: id", "id,v\n1,a\n");
    it.shell
        .run(r#"scd2 erase gone --key '{"id": 1}' --suppress"#);
    it.owner.run("DROP TABLE gone; CREATE TABLE plain ()");
    it.shell.fail("scd2 drop dim", 1, &["--yes"]);
    it.shell
        .fail("scd2 drop plain --yes", 1, &["not a dimension"]);
    it.shell
        .fail("scd2 drop absent --yes", 1, &["does not exist"]);
    it.shell
        .fail(&it.as_analyst("drop dim --yes"), 1, &["must be owner"]);
    it.shell.fail(&it.as_analyst("drop gone --yes"), 1, &[]);
    assert!(
        it.shell
            .run("scd2 drop gone --yes")
            .contains("table public.gone__scd2_erased")
    );
    it.shell.run("scd2 drop dim --yes && scd2 drop pay --yes");
    assert_eq!(it.relations(), ["plain"]);
}

#[test]
fn companions_and_views_hide_what_the_target_hides() {
    let mut it = Hosted::new();
    let spec = "{key: id, input: changes, time: at, max_rejects: 1, readers: true, keep_revisions: all, layout: {table_suffix: _v}}";
    it.load("pay", spec, "id,salary,at\n1,90000,2024-01-01\n");
    let clock = it.owner.value("SELECT now()");
    it.owner.run(
        "ALTER TABLE pay_v ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON pay_v USING (id = '2')",
    );
    it.load(
        "pay",
        spec,
        "id,salary,at\n1,90001,2024-01-01\n2,5,2024-02-01\n,90002,2024-02-01\n",
    );
    it.grant("ALL TABLES IN SCHEMA public");
    let mut analyst = it.db.connect_as(&it.analyst);
    for table in it.owner.lines("SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' AND table_name NOT LIKE '%ledger'") {
        let mut cells = analyst.rows(&format!("TABLE {table}")).concat().into_iter().flatten();
        assert!(!cells.any(|it| ["90000", "90001"].contains(&&*it) || it.contains("\"90002\"")), "{table}");
    }
    assert_eq!(analyst.lines("SELECT salary FROM pay"), ["5"]);
    // With the revisions hidden, today's table must not pass for the earlier one.
    analyst.error(&format!("SELECT * FROM pay_known_at('{clock}')"));
    it.shell.run(&it.as_analyst("status"));
    it.shell.run("scd2 undo pay");
    it.owner
        .run("ALTER TABLE pay_v__scd2_revisions FORCE ROW LEVEL SECURITY");
    it.shell.fail(
        "scd2 apply pay --file rows.csv",
        1,
        &["forced on its owner"],
    );
}

#[test]
fn row_security_may_be_put_on_every_new_table() {
    let mut it = Hosted::new();
    it.db.run(
        "CREATE FUNCTION secure() RETURNS event_trigger LANGUAGE plpgsql AS $$ DECLARE name text; BEGIN
           FOR name IN SELECT object_identity FROM pg_event_trigger_ddl_commands() WHERE object_type = 'table' LOOP
             EXECUTE 'ALTER TABLE ' || name || ' ENABLE ROW LEVEL SECURITY';
           END LOOP; END $$;
         CREATE EVENT TRIGGER secure ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION secure()",
    );
    it.load("dim", "key: id", "id,v\n1,a\n");
    it.load("dim", "key: id", "id,v\n1,b\n");
    it.shell.run("scd2 undo dim");
    assert_eq!(it.owner.lines("SELECT v FROM dim"), ["a"]);
}

#[test]
fn a_column_under_a_view_is_widened_with_no_temporary_table() {
    let mut it = Hosted::new();
    it.owner
        .run("CREATE TABLE source AS SELECT 1 AS id, 1 AS v");
    it.shell.run("scd2 apply dim --source source --key id");
    it.owner.run("CREATE VIEW report AS SELECT v FROM dim WHERE is_current; ALTER TABLE source ALTER v TYPE bigint USING 5e9");
    it.shell.run("scd2 apply dim");
    assert_eq!(it.owner.value("TABLE report"), "5000000000");
}

#[test]
fn projects_in_opposite_orders_take_turns() {
    let mut it = Hosted::new();
    it.owner.run("CREATE TABLE source AS SELECT 1 AS id");
    for (file, order) in [("ab.yaml", ["a", "b"]), ("ba.yaml", ["public.b", "A"])] {
        let entries =
            order.map(|it| format!("{{target: {it}, source: source, spec: {{key: id}}}}"));
        it.shell
            .write(file, format!("dimensions: [{}]", entries.join(", ")));
    }
    it.shell.run("scd2 run ab.yaml");
    // Each would take its first dimension, and then wait for the source.
    it.owner.run("BEGIN; LOCK source");
    let runs = ["ab.yaml", "ba.yaml"].map(|file| it.shell.start(&format!("scd2 run {file}")));
    let waiting = "SELECT pg_sleep(0.01) FROM generate_series(1, 3000) WHERE (SELECT count(*) FROM pg_locks WHERE NOT granted AND generate_series > 0
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) < 2";
    it.db.run(waiting);
    it.owner.run("COMMIT");
    for run in runs {
        let output = run.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

/// PostGIS declares its types so.
#[test]
fn a_type_with_a_modifier_that_its_input_function_lacks_is_loaded() {
    let mut it = Hosted::new();
    it.db.run(
        "CREATE TYPE place;
         CREATE FUNCTION place_in(cstring) RETURNS place LANGUAGE internal IMMUTABLE STRICT AS 'textin';
         CREATE FUNCTION place_out(place) RETURNS cstring LANGUAGE internal IMMUTABLE STRICT AS 'textout';
         CREATE TYPE place (input = place_in, output = place_out, typmod_in = bittypmodin, typmod_out = bittypmodout, like = text)",
    );
    it.shell.write("rows.csv", "id,at\n1,here\n");
    it.shell
        .run("scd2 apply dim --key id --file rows.csv --type 'at=place(4326)'");
    assert_eq!(it.owner.value("SELECT at FROM dim"), "here");
}
