//! Keys given as JSON, of the types that no scenario can hold.

use serde_json::json;

use crate::support::{Database, Shell, literal};

#[test]
fn a_key_that_its_type_would_round_or_cut_erases_nothing() {
    let mut db = Database::create();
    let shell = Shell::at(&db.url());
    db.run("CREATE TYPE pair AS (n numeric(5,0), s text); CREATE DOMAIN whole AS numeric(5,0)");
    let long = "n".repeat(63);
    // The type, the stored key, a key that the type would take for it, and another spelling of it.
    let cases = [
        ("whole", "1", json!(1.4), json!("1.0")),
        ("real", "16777216", json!(16_777_217), json!("1.6777216e7")),
        (
            "numeric(5,1)[]",
            "{{1.5,NULL}}",
            json!([[1.54, null]]),
            json!([["1.50", null]]),
        ),
        ("varchar(2)[]", "{ab}", json!(["ab "]), json!(["ab"])),
        (
            "date",
            "2024-01-02",
            json!("Jan 2 2024 10:00"),
            json!("20240102"),
        ),
        (
            "timestamptz",
            "2024-01-02Z",
            json!("2024-01-02 00:00:00.0000004Z"),
            json!("2024-01-02T01:00+01"),
        ),
        ("time(0)", "10:00", json!("10:00:00.4"), json!("10:00")),
        (
            "interval(0)",
            "1 second",
            json!("1400 milliseconds"),
            json!("00:00:01"),
        ),
        (
            "interval day",
            "1 day",
            json!("1 day 2 hours"),
            json!("1 day"),
        ),
        ("money", "1.5", json!(1.504), json!(1.5)),
        ("name", &long, json!(format!("{long}x")), json!(long)),
        ("\"char\"", "a", json!("ab"), json!("a")),
        (
            "daterange",
            "[2024-01-01,)",
            json!("[2024-01-01 10:00,)"),
            json!("(2023-12-31,)"),
        ),
        ("pair", "(1,a)", json!("(1.4,a)"), json!("(1,a)")),
    ];
    for (number, (ty, stored, other, same)) in cases.into_iter().enumerate() {
        db.run(&format!(
            "CREATE TABLE source{number} AS SELECT '{stored}'::{ty} AS id, 1 AS v;
             SELECT scd2_apply(name || {number}, 'source{number}', 'key: id') FROM unnest('{{inside,outside}}'::text[]) name"
        ));
        let [other, same] = [other, same].map(|id| json!({"id": id}).to_string());
        let call = |key| format!("SELECT scd2_erase('inside{number}', {})", literal(key));
        assert_eq!(db.error(&call(&other)).sqlstate, "22P02", "{ty}");
        assert_eq!(db.value(&call(&same)), "1", "{ty}");

        let command = |key| format!("scd2 erase outside{number} --key '{key}'");
        let left = format!("SELECT count(*) FROM outside{number}");
        shell.fail(&command(&other), 1, &["column \"id\""]);
        shell.run(&command(&same));
        assert_eq!(db.value(&left), "0", "{ty}");
    }
}
