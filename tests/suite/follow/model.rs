//! A followed table has the history that a snapshot after each transaction would give, under any spec.

use fastrand::Rng;

use super::scene::{Scene, logical_server};
use crate::support::{Database, literal};

/// They share a follower, as a story's cost is mostly its runs of the command.
const TABLES: usize = 8;
const ROLES: [&str; 6] = [
    "track",
    "track",
    "overwrite",
    "overwrite_current",
    "untracked",
    "ignore",
];

struct Table {
    name: String,
    /// Its settings, in flow style and without the braces.
    spec: String,
    has_added: bool,
}

fn random_table(random: &mut Rng, name: String) -> Table {
    let mut roles = [0; 3].map(|_| ROLES[random.usize(..ROLES.len())]);
    // Only a column that cannot be large may be untracked.
    if roles[2] == "untracked" {
        roles[2] = "track";
    }
    let columns = ["a", "b", "notes"];
    let mut settings = Vec::from_iter(ROLES[2..].iter().filter_map(|role| {
        let named = Vec::from_iter(
            (0..3)
                .filter(|&it| roles[it] == *role)
                .map(|it| columns[it]),
        );
        (!named.is_empty()).then(|| format!("{role}: [{}]", named.join(", ")))
    }));
    settings.push(format!(
        "missing: {}",
        ["close", "tombstone"][random.usize(..2)]
    ));
    let extras = [
        (roles[0] == "track", "previous: {a_before: a}"),
        (roles[1] == "track", "latest: {b_now: b}"),
        (true, "readers: true"),
        (true, "deleted: is_gone"),
        (
            true,
            "layout: {open_end: 9999-12-31, inclusive_end: true, first_valid_from: 1900-01-01}",
        ),
    ];
    settings.extend(
        extras
            .into_iter()
            .filter(|it| it.0 && random.u8(..3) == 0)
            .map(|it| it.1.to_owned()),
    );
    Table {
        name,
        spec: settings.join(", "),
        has_added: false,
    }
}

fn statement(random: &mut Rng, table: &Table) -> String {
    let name = &table.name;
    let (id, other, value) = (
        random.u8(1..6),
        random.u8(1..6),
        format!("nullif({}, 0)", random.u8(..3)),
    );
    match random.u8(..30) {
        0 => format!("TRUNCATE {name}"),
        1..4 => format!("DELETE FROM {name} WHERE id = {id}"),
        4..12 => format!(
            "INSERT INTO {name} VALUES ({id}, {value}, 1, large(), false) ON CONFLICT DO NOTHING"
        ),
        12..15 => format!(
            "UPDATE {name} SET id = {other} WHERE id = {id} AND NOT EXISTS (SELECT FROM {name} WHERE id = {other})"
        ),
        15..17 => format!(
            "UPDATE {name} SET notes = CASE {value} WHEN 1 THEN 'short' WHEN 2 THEN large() END WHERE id = {id}"
        ),
        17 => format!("UPDATE {name} SET is_gone = NOT is_gone WHERE id = {id}"),
        18..21 if table.has_added => format!("UPDATE {name} SET added = {value} WHERE id = {id}"),
        18..25 => format!("UPDATE {name} SET a = {value} WHERE id <= {id}"),
        _ => format!("UPDATE {name} SET b = {value} WHERE id >= {id}"),
    }
}

/// A table's rows after a transaction.
struct Snapshot {
    commit: usize,
    table: usize,
    has_added: bool,
    rows: String,
}

struct Story {
    scene: Scene,
    tables: Vec<Table>,
    commits: usize,
    /// Those that the twins have yet to load.
    snapshots: Vec<Snapshot>,
    told: Vec<String>,
}

impl Story {
    fn commit(&mut self, statements: &[String], touched: &[usize]) {
        self.commits += 1;
        let sql = format!(
            "{}; INSERT INTO commits VALUES ({})",
            statements.join("; "),
            self.commits
        );
        self.scene.app.run(&sql);
        self.told.push(sql);
        for &table in touched {
            let Table {
                name, has_added, ..
            } = &self.tables[table];
            let rows = self.scene.app.value(&format!(
                "SELECT coalesce(json_agg(it), '[]') FROM {name} it"
            ));
            self.snapshots.push(Snapshot {
                commit: self.commits,
                table,
                has_added: *has_added,
                rows,
            });
        }
    }

    fn catch_up(&mut self) {
        let said = self.scene.follow("");
        self.told.push(said);
        for Snapshot {
            commit,
            table,
            has_added,
            rows,
        } in self.snapshots.drain(..)
        {
            let (Table { name, spec, .. }, added) = (
                &self.tables[table],
                if has_added { ", added integer" } else { "" },
            );
            self.scene.history.run(&format!(
                "CREATE TEMPORARY TABLE snapshot ON COMMIT DROP AS
                 SELECT * FROM json_to_recordset({}) it (id integer, a integer, b integer, notes text, is_gone boolean {added});
                 SELECT scd2_apply('public.{name}', 'snapshot', '{{key: id, max_missing_fraction: 1, {spec}}}', (SELECT valid_from FROM commits WHERE id = {commit}))",
                literal(&rows)
            ));
        }
        for Table { name, spec, .. } in &self.tables {
            let [followed, twin] = ["history", "public"].map(|schema| {
                self.scene.history.lines(&format!(
                    "SELECT regexp_replace(jsonb_strip_nulls(to_jsonb(it) - 'version_id' - 'row_hash')::text, '(\\w{{8}})\\w{{99,}}', '\\1') FROM {schema}.{name} it ORDER BY id, valid_from"
                ))
            });
            let its_own = self.told.iter().filter(|it| it.contains(name));
            assert!(
                followed == twin,
                "{spec}\n{}\nfollowed\n{}\ntwin\n{}",
                Vec::from_iter(its_own.cloned()).join("\n"),
                followed.join("\n"),
                twin.join("\n")
            );
        }
    }

    /// Makes a call on a table's history, and on its twin.
    fn call(&mut self, random: &mut Rng) {
        let (Table { name, spec, .. }, key) = (
            &self.tables[random.usize(..TABLES)],
            format!("'{{\"id\": {}}}'", random.u8(1..6)),
        );
        let [from, to] = [1, self.commits / 2].map(|first| {
            format!(
                "(SELECT valid_from FROM commits WHERE id = {})",
                first + random.usize(..self.commits / 2)
            )
        });
        // Only under REPLICA IDENTITY FULL can an erased key's row bring its large value to another key.
        let call = match random.u8(..4) {
            0 if spec.contains("deleted") => {
                format!("scd2_erase('TARGET', {key}, suppress => true)")
            }
            0 | 1 => format!("scd2_prune('TARGET', {from}, versions => true)"),
            _ => format!("scd2_correct('TARGET', {key}, '{{\"a\": 9}}', {from}, {to})"),
        };
        let [followed, twin] = ["history", "public"].map(|schema| {
            let sql = format!(
                "SELECT {}",
                call.replace("TARGET", &format!("{schema}.{name}"))
            );
            self.scene
                .history
                .try_rows(&sql)
                .map(drop)
                .map_err(|it| it.sqlstate)
        });
        assert_eq!(followed, twin, "{call}");
        self.told.push(format!("{name}: {call}"));
    }
}

fn tell_story(seed: u64) {
    let (mut random, scene) = (
        Rng::with_seed(seed),
        Scene::new(logical_server(&[]), Some(Database::create())),
    );
    let tables =
        Vec::from_iter((0..TABLES).map(|it| random_table(&mut random, format!("table_{it}"))));
    let mut story = Story {
        scene,
        tables,
        commits: 0,
        snapshots: Vec::new(),
        told: Vec::new(),
    };
    let specs = Vec::from_iter(story.tables.iter().map(|it| format!("{{{}}}", it.spec)));
    let named = story
        .tables
        .iter()
        .zip(&specs)
        .map(|(table, spec)| (table.name.as_str(), spec.as_str()));
    story
        .scene
        .give_specs(&Vec::from_iter(named.chain([("commits", "{}")])));
    story
        .scene
        .app
        .run("CREATE TABLE commits (id integer PRIMARY KEY)");
    let creations = story.tables.iter().map(|Table { name, spec, .. }| {
        let identity = if spec.contains("deleted") { "FULL" } else { "DEFAULT" };
        format!(
            "CREATE TABLE {name} (id integer PRIMARY KEY, a integer, b integer, notes text, is_gone boolean);
             ALTER TABLE {name} REPLICA IDENTITY {identity};
             INSERT INTO {name} SELECT generate_series(1, 3), 1, 1, large(), false"
        )
    });
    story.commit(&Vec::from_iter(creations), &Vec::from_iter(0..TABLES));
    story.catch_up();
    for _ in 0..5 {
        for _ in 0..random.usize(2..50) {
            let touched = [0; 2].map(|_| random.usize(..TABLES));
            let mut statements = Vec::new();
            for _ in 0..random.usize(1..7) {
                let table = &mut story.tables[touched[random.usize(..2)]];
                // The manual has this limit: what is overwritten before a migration stays so.
                let is_overwritten = table.spec.contains("overwrite")
                    && statements
                        .iter()
                        .any(|it: &String| it.contains(&table.name));
                if !table.has_added && !is_overwritten && random.u8(..60) == 0 {
                    table.has_added = true;
                    statements.push(format!("ALTER TABLE {} ADD added integer", table.name));
                }
                statements.push(statement(&mut random, table));
            }
            story.commit(&statements, &touched);
        }
        // A twin takes no correction that ends after its last snapshot.
        story.commit(&[], &Vec::from_iter(0..TABLES));
        story.catch_up();
        (0..3).for_each(|_| story.call(&mut random));
    }
    story.catch_up();
    assert_eq!(
        story
            .scene
            .history
            .lines("SELECT count(*) FROM scd2_audit()"),
        [(2 * TABLES + 1).to_string()]
    );
}

#[test]
fn a_stream_gives_what_its_snapshots_would() {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|it| it.parse::<u64>().unwrap())
    };
    let first = setting("SCD2_SEED").unwrap_or(1);
    for seed in first..first + setting("SCD2_ROUNDS").unwrap_or(1) {
        println!("SCD2_SEED={seed}");
        tell_story(seed);
    }
}
