//! The manual's recipes for change feeds, on the input that each is for.

use serde_json::{Value as Json, json};

use super::page::Page;
use crate::support::{Database, Session, literal};

const PLACEHOLDER: &str = "__debezium_unavailable_value";

fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = Page::read(page);
    let blocks = page
        .blocks()
        .into_iter()
        .filter(|it| it.language == language);
    blocks.map(|it| it.content.to_owned()).collect()
}

fn debezium() -> Database {
    let mut db = Database::create();
    db.run(&blocks("examples/debezium.md", "sql")[..2].concat());
    db
}

/// Each event is its `op`, its milliseconds into a day, its `lsn` and its row. Gives the load's warnings.
fn land(db: &mut Session, target: &str, events: &[(&str, i64, i64, Json)]) -> String {
    land_after(db, target, None, events)
}

/// The same, for events that follow the commit at this LSN.
fn land_after(
    db: &mut Session,
    target: &str,
    commit: Option<i64>,
    events: &[(&str, i64, i64, Json)],
) -> String {
    for (op, millisecond, lsn, row) in events {
        let (before, after) = if *op == "d" {
            (row, &Json::Null)
        } else {
            (&Json::Null, row)
        };
        let sequence = json!([commit.map(|it| it.to_string()), lsn.to_string()]).to_string();
        let source = json!({"ts_ms": 1_709_251_200_000 + millisecond, "sequence": sequence});
        let event = json!({"op": op, "before": before, "after": after, "source": source});
        db.run(&format!(
            "INSERT INTO landing (event) VALUES ({})",
            literal(&event.to_string())
        ));
    }
    db.take_notices();
    db.run(&format!("SELECT scd2_apply('{target}')"));
    db.take_notices().iter().map(|it| it.text()).collect()
}

const OPEN: &str = "SELECT id, city, notes FROM dim_customer WHERE is_current ORDER BY id";

const CITIES: &str = "SELECT string_agg(city, ' ' ORDER BY valid_from) FROM dim_customer";

fn living_in(city: &str) -> Json {
    json!({"id": 1, "city": city})
}

#[test]
fn a_change_during_the_start_of_a_snapshot_wins() {
    for (commit, lsn) in [(None, 900), (None, 1000), (None, 1100), (Some(1050), 900)] {
        let mut db = debezium();
        let reads = [
            ("r", 500, 1000, living_in("Oslo")),
            ("r", 500, 1000, json!({"id": 2})),
        ];
        land(&mut db, "dim_customer", &reads);
        let changes = [
            ("u", 200, lsn, living_in("Lund")),
            ("d", 300, lsn + 1, json!({"id": 2})),
        ];
        land_after(&mut db, "dim_customer", commit, &changes);
        assert_eq!(db.lines(OPEN), ["1|Lund|NULL"], "{commit:?}, {lsn}");
    }
}

#[test]
fn a_later_snapshot_follows_the_changes_before_it() {
    let mut db = debezium();
    for (commit, op, millisecond, lsn, city) in [
        (None, "r", 0, 100, "Oslo"),
        (Some(150), "u", 1, 200, "Lund"),
        // An incremental snapshot, and a change that was under way during it.
        (Some(250), "r", 2, 300, "Turku"),
        (Some(310), "u", 3, 290, "Bergen"),
        // A connector that starts afresh.
        (None, "r", 4, 400, "Espoo"),
        (None, "u", 5, 390, "Umeå"),
        // An event that is sent again.
        (Some(150), "u", 1, 200, "Lund"),
    ] {
        let event = (op, millisecond, lsn, living_in(city));
        assert_eq!(land_after(&mut db, "dim_customer", commit, &[event]), "");
    }
    assert_eq!(db.value(CITIES), "Oslo Lund Turku Bergen Espoo Umeå");
}

#[test]
fn a_dimension_with_a_tie_break_can_take_up_the_position() {
    let mut db = debezium();
    db.run(
        "CREATE TABLE recipe AS SELECT spec FROM scd2_dimensions;
         CREATE VIEW older AS SELECT arrival, op, changed_at, lsn, id, city, notes FROM customer_change;
         SELECT scd2_register('dim_customer', 'older', replace(spec, 'position: [place, lsn]', 'tie_break: lsn')) FROM recipe",
    );
    let before = [
        ("c", 0, 100, living_in("Oslo")),
        ("u", 1, 200, living_in("Lund")),
    ];
    land(&mut db, "dim_customer", &before);
    db.run("SELECT scd2_register('dim_customer', 'customer_change', spec) FROM recipe");
    land(
        &mut db,
        "dim_customer",
        &[("u", 2, 300, living_in("Turku"))],
    );
    assert_eq!(db.value(CITIES), "Oslo Lund Turku");
    db.run("SELECT scd2_apply('dim_customer', override => 'watermark: null')");
    assert_eq!(db.value(CITIES), "Oslo Lund Turku");
}

#[test]
fn a_changed_key_keeps_its_large_values_or_warns() {
    let mut db = debezium();
    let row = |id, notes| json!({"id": id, "city": "Oslo", "notes": notes});
    land(
        &mut db,
        "dim_customer",
        &[
            ("c", 0, 1, row(1, "first")),
            ("u", 1, 2, row(1, "long")),
            ("u", 2, 3, row(1, PLACEHOLDER)),
        ],
    );
    let warnings = land(
        &mut db,
        "dim_customer",
        &[
            ("d", 3, 4, json!({"id": 1})),
            ("c", 3, 4, row(2, PLACEHOLDER)),
        ],
    );
    assert_eq!(
        (db.value(OPEN).as_str(), warnings.as_str()),
        ("2|Oslo|long", "")
    );

    db.run("TRUNCATE landing");
    let warnings = land(
        &mut db,
        "dim_customer",
        &[
            ("d", 4, 5, json!({"id": 2})),
            ("c", 4, 5, row(3, PLACEHOLDER)),
        ],
    );
    assert!(
        warnings.contains("(id)=(3)") && warnings.contains("\"notes\""),
        "{warnings}"
    );
}

#[test]
fn every_form_of_the_placeholder_means_as_before() {
    let mut db = debezium();
    let markers = Page::read("examples/debezium.md").rows("Column");
    let [numbers, uuids, pairs, map] = [0, 1, 2, 3].map(|it| &markers[it][1]);
    let spec = |pairs: &str| {
        literal(&format!(
        "{{key: id, input: changes, time: changed_at, unchanged_marker: {PLACEHOLDER},
          unchanged_markers: {{ints: {numbers}, bigints: {numbers}, uuids: {uuids}, pairs: {pairs}, map: {map}}}}}"
    ))
    };
    db.run(&format!(
        "CREATE EXTENSION hstore;
         CREATE FUNCTION texts(list jsonb) RETURNS text[] RETURN ARRAY(SELECT jsonb_array_elements_text(list));
         CREATE VIEW item_change AS
         SELECT id, changed_at, texts(after -> 'ints')::integer[] AS ints, texts(after -> 'ints')::bigint[] AS bigints,
                texts(after -> 'uuids')::uuid[] AS uuids, texts(after -> 'words') AS words,
                decode(after ->> 'bytes', 'base64') AS bytes, ARRAY[decode(after ->> 'bytes', 'base64')] AS blobs,
                (after ->> 'pairs')::jsonb AS map,
                (SELECT hstore(array_agg(key), array_agg(value)) FROM jsonb_each_text((after ->> 'pairs')::jsonb)) AS pairs
         FROM landed_whole WHERE op <> 'd';
         SELECT scd2_register('dim_item', 'item_change', {})",
        spec(pairs)
    ));
    let first = json!({"id": 1, "ints": [1, 2], "uuids": ["00000000-0000-4000-8000-000000000001"],
                       "words": ["five"], "bytes": "Bgc=", "pairs": r#"{"size":"L"}"#});
    let unchanged = |id| {
        json!({"id": id, "ints": PLACEHOLDER.as_bytes(), "uuids": ["b68a35a7-17ad-35b3-af2a-ae46edb4545a"],
        "words": [PLACEHOLDER], "bytes": "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==", "pairs": json!({PLACEHOLDER: PLACEHOLDER}).to_string()})
    };
    let events = [
        ("c", 0, 1, first),
        ("u", 1, 2, unchanged(1)),
        ("d", 2, 3, json!({"id": 1})),
        ("c", 2, 3, unchanged(2)),
    ];
    assert_eq!(land(&mut db, "dim_item", &events), "");
    let versions =
        "SELECT count(*), count(DISTINCT row_hash), min(ints), min(pairs::text) FROM dim_item";
    assert_eq!(db.value(versions), r#"2|1|{1,2}|"size"=>"L""#);

    let error = db.error(&format!(
        "SELECT scd2_apply('dim_item', spec => {})",
        spec("'a => b'")
    ));
    assert_eq!(error.hint, r#"Write it as "a"=>"b"."#);
}
