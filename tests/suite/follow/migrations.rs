//! Tables that are altered while they are followed, or while the follower is away.

use super::scene::Scene;

fn followed() -> Scene {
    let mut scene = Scene::apart();
    scene.app.run(
        "CREATE TABLE customer (id integer PRIMARY KEY, city text, tier integer);
         INSERT INTO customer VALUES (1, 'Oslo', 1), (2, 'Rome', 2)",
    );
    scene.follow("customer");
    scene
}

#[test]
fn columns_come_and_go_in_the_middle_of_a_batch() {
    let mut scene = followed();
    let said = scene.commit(&[
        "UPDATE customer SET city = 'Riga' WHERE id = 1",
        "ALTER TABLE customer ADD zone text DEFAULT 'eu'",
        "UPDATE customer SET tier = 3 WHERE id = 1",
        "ALTER TABLE customer RENAME city TO town",
        "UPDATE customer SET town = 'Bern' WHERE id = 1",
        "UPDATE customer SET tier = 4 WHERE id = 1; ALTER TABLE customer ALTER tier TYPE bigint; UPDATE customer SET tier = 5e9 WHERE id = 1",
    ]);
    for phrase in [
        "\"zone\" was added",
        "\"city\" was renamed to \"town\"",
        "from integer to bigint",
    ] {
        assert!(said.contains(phrase), "{said}");
    }
    assert_eq!(
        scene.stories("customer", "town, tier, zone"),
        [
            "1: Oslo,1,- > Riga,1,- > Riga,3,eu > Bern,3,eu > Bern,5000000000,eu",
            "2: Rome,2,- > Rome,2,eu"
        ]
    );
    scene.commit(&[
        "ALTER TABLE customer DROP tier",
        "UPDATE customer SET town = 'Graz' WHERE id = 2",
    ]);
    assert_eq!(
        scene.stories("customer", "town, tier")[1],
        "2: Rome,2 > Rome,2 > Graz,-"
    );
    scene.assert_current("customer");
}

#[test]
fn what_the_stream_does_not_show_is_read() {
    let mut scene = followed();
    let _follower = scene.start("");
    scene.wait_for_log("following");
    for (turn, migration) in [
        "ADD zone text DEFAULT 'eu'",
        "ALTER tier TYPE integer USING tier * 10",
    ]
    .into_iter()
    .enumerate()
    {
        scene.app.run(&format!("ALTER TABLE customer {migration}"));
        scene.wait_until(migration, |it| {
            it.log().matches("again: 2 versioned").count() > turn
        });
    }
    assert_eq!(
        scene.stories("customer", "tier, zone"),
        ["1: 1,- > 1,eu > 10,eu", "2: 2,- > 2,eu > 20,eu"]
    );
    // These change no row, so they are not worth a reading.
    for harmless in [
        "VACUUM FULL customer",
        "CREATE INDEX ON customer (city)",
        "UPDATE customer SET city = 'Bern' WHERE id = 1",
    ] {
        scene.app.run(harmless);
    }
    scene.wait_for_follower();
    scene.assert_current("customer");
    assert_eq!(scene.log().matches("again").count(), 2, "{}", scene.log());
}

#[test]
fn values_stay_with_their_column_whatever_it_is_called() {
    let mut scene = followed();
    scene.commit(&["ALTER TABLE customer RENAME city TO it; ALTER TABLE customer RENAME tier TO city; ALTER TABLE customer RENAME it TO tier"]);
    assert_eq!(
        scene.stories("customer", "tier, city"),
        ["1: Oslo,1", "2: Rome,2"]
    );
    scene.commit(&[
        "ALTER TABLE customer RENAME tier TO town; ALTER TABLE customer ADD tier text; ALTER TABLE customer RENAME id TO code",
        "UPDATE customer SET tier = 'gold' WHERE code = 1",
        "ALTER TABLE customer RENAME code TO id",
    ]);
    assert_eq!(
        scene.stories("customer", "town, tier"),
        ["1: Oslo,- > Oslo,gold", "2: Rome,-"]
    );
    let said = scene.commit(&[
        "ALTER TABLE customer DROP town; ALTER TABLE customer RENAME tier TO town",
        "UPDATE customer SET town = 'iron' WHERE id = 2",
    ]);
    assert!(said.contains("are now in \"town_old\""), "{said}");
    assert_eq!(
        scene.stories("customer", "town_old, town"),
        ["1: Oslo,- > Oslo,gold", "2: Rome,- > -,iron"]
    );
    scene.assert_current("customer");
}

#[test]
fn a_type_that_cannot_hold_the_old_values_gets_a_column_of_its_own() {
    let mut scene = followed();
    scene.commit(&[
        "ALTER TABLE customer ALTER tier TYPE boolean USING tier > 1",
        "UPDATE customer SET city = 'Riga' WHERE id = 1",
    ]);
    assert_eq!(
        scene.stories("customer", "city, tier_old, tier"),
        ["1: Oslo,1,- > Riga,-,false", "2: Rome,2,- > Rome,-,true"]
    );
    scene.commit(&[
        "ALTER TABLE customer ALTER id TYPE bigint",
        "INSERT INTO customer VALUES (5e9)",
    ]);
    scene.assert_current("customer");
    scene.commit(&[
        "ALTER TABLE customer ALTER id TYPE uuid USING md5(id::text)::uuid",
        "UPDATE customer SET city = 'Bern'",
    ]);
    scene.assert_current("customer");
}

#[test]
fn a_rename_does_not_bring_an_ignored_column_in() {
    let mut scene = Scene::together();
    scene.app.run("CREATE TABLE person (id integer PRIMARY KEY, name text, secret text); INSERT INTO person VALUES (1, 'Ann', 'hidden')");
    scene.give_specs(&[("person", "{ignore: secret, overwrite: name}")]);
    scene.follow("");
    scene.commit(&[
        "ALTER TABLE person RENAME secret TO token; ALTER TABLE person RENAME name TO alias",
        "UPDATE person SET alias = 'Bo', token = 'hidden too'",
    ]);
    assert_eq!(
        scene.stories("person", "alias, person::text LIKE '%hidden%'"),
        ["1: Bo,false"]
    );
}

#[test]
fn a_table_may_be_renamed_replaced_or_dropped() {
    let mut scene = followed();
    scene.commit(&[
        "ALTER TABLE customer RENAME TO client",
        "UPDATE client SET city = 'Riga' WHERE id = 1",
    ]);
    scene.commit(&["ALTER TABLE client RENAME TO customer"]);
    let said = scene.commit(&[
        "CREATE TABLE copy (LIKE customer INCLUDING ALL); INSERT INTO copy SELECT * FROM customer; UPDATE copy SET city = 'Bern' WHERE id = 2",
        "ALTER TABLE customer RENAME TO retired; ALTER TABLE copy RENAME TO customer",
    ]);
    assert!(said.contains("another table took its name"), "{said}");
    let said = scene.commit(&[
        "UPDATE retired SET city = 'never'",
        "UPDATE customer SET city = 'Graz' WHERE id = 1",
        "DROP TABLE customer",
    ]);
    assert!(said.contains("its table was dropped"), "{said}");
    scene.commit(&["CREATE TABLE customer (city text, id integer PRIMARY KEY); INSERT INTO customer VALUES ('Kyiv', 1)"]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > Riga > Graz / Kyiv", "2: Rome > Bern."]
    );
}

#[test]
fn a_table_that_loses_its_key_is_let_go_until_it_has_one() {
    let mut scene = followed();
    scene
        .app
        .run("ALTER TABLE customer DROP CONSTRAINT customer_pkey");
    scene.refuses("follow --once", &["has no primary key"]);
    // Postgres would refuse this while the table was published.
    scene
        .app
        .run("UPDATE customer SET city = 'Riga' WHERE id = 1");
    let said = scene.commit(&["ALTER TABLE customer ADD PRIMARY KEY (id)"]);
    assert!(said.contains("a gap until"), "{said}");
    scene.commit(&["DELETE FROM customer WHERE id = 2"]);
    assert_eq!(
        scene.stories("customer", "city"),
        ["1: Oslo > Riga", "2: Rome."]
    );
}

#[test]
fn an_ignored_column_stays_out_when_its_rename_leaves_no_trace() {
    let mut scene = Scene::together();
    let endings = [
        "ALTER TABLE person DROP token",
        "ALTER TABLE person DROP token, ADD passing text; ALTER TABLE person DROP passing",
        "CREATE TABLE copy (LIKE person INCLUDING ALL); INSERT INTO copy TABLE person; DROP TABLE person; ALTER TABLE copy RENAME TO person",
    ];
    scene.give_specs(&[("person", "{ignore: secret}")]);
    for ending in endings {
        scene.app.run("CREATE TABLE person (id integer PRIMARY KEY, name text, secret text); INSERT INTO person VALUES (1, 'Ann', 'hidden')");
        scene.follow("");
        scene.commit(&[
            "ALTER TABLE person RENAME secret TO token",
            "UPDATE person SET name = 'Bo'",
            ending,
        ]);
        assert_eq!(
            scene.stories("person", "name, person::text LIKE '%hidden%'"),
            ["1: Ann,false > Bo,false"]
        );
        scene.shell.run(&scene.line("unfollow"));
        scene
            .app
            .run("DROP TABLE person; DROP SCHEMA history CASCADE");
    }
}

#[test]
fn a_namesake_never_writes_into_the_column_that_it_replaced() {
    let mut scene = followed();
    scene.commit(&[
        "ALTER TABLE customer DROP tier; ALTER TABLE customer ADD tier text",
        "UPDATE customer SET tier = '5' WHERE id = 1",
    ]);
    assert_eq!(
        scene.stories("customer", "tier_old, tier")[0],
        "1: 1,- > -,5"
    );
    let said = scene.commit(&[
        "ALTER TABLE customer DROP tier; ALTER TABLE customer ADD tier text",
        "UPDATE customer SET tier = 'gold' WHERE id = 1",
    ]);
    assert!(said.contains("replaced by another of its name"), "{said}");
    assert_eq!(
        scene.stories("customer", "tier_old2, tier")[0],
        "1: -,- > 5,- > -,gold"
    );
    // Here the stream shows each step.
    let said = scene.commit(&[
        "UPDATE customer SET tier = 'iron'",
        "ALTER TABLE customer ADD heir text; UPDATE customer SET heir = upper(tier)",
        "ALTER TABLE customer DROP tier; ALTER TABLE customer RENAME heir TO tier",
        "UPDATE customer SET tier = 'TIN'",
    ]);
    assert!(!said.contains("gap"), "{said}");
    scene.assert_current("customer");
}
