-- Makes release 0.1.0 store each of its wrong results. A schema is named QUERY__FAULT, for the query in CHANGELOG.md
-- that must find it.
CREATE EXTENSION scd2;
CREATE PROCEDURE start(name text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE SCHEMA %1$I; SET search_path = %1$I, public', name);
END $$;

CALL start('stale__switch_to_time');
CREATE TABLE source (id, at, name, city) AS VALUES (1, date '2024-01-01', 'a', 'Oslo');
SELECT scd2_apply('dim', 'source', '{key: id, time: at, track: name, others: untracked}', '2024-01-01');
UPDATE source SET city = 'Bergen', at = '2024-01-05';
SELECT scd2_apply('dim', 'source', '{key: id, time: at, detect: time}', '2024-01-05');

CALL start('stale__switch_of_hash');
CREATE TABLE source (id, city, md5) AS VALUES (1, 'Oslo', 'a');
SELECT scd2_apply('dim', 'source', '{key: id, detect: {hash: md5}}', '2024-01-01');
ALTER TABLE source ADD sha text DEFAULT 'b';
UPDATE source SET city = 'Bergen';
SELECT scd2_apply('dim', 'source', '{key: id, detect: {hash: sha}, ignore: md5}', '2024-01-02');

CALL start('stale__takeover');
CREATE TABLE source (id, city, changed) AS VALUES (1, 'Bergen', timestamp '2024-02-01');
CREATE TABLE dim (id, city, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to) AS
VALUES (1, 'Oslo', 'a', timestamp '2024-01-01', timestamp '2024-01-01', NULL::timestamp);
SELECT scd2_apply('dim', 'source', scd2_import_spec('dbt', '{unique_key: id, strategy: timestamp, updated_at: changed}'), '2024-02-02');
ALTER TABLE dim ADD valid_to timestamp GENERATED ALWAYS AS (dbt_valid_to) STORED;

CALL start('stale__null_key');
CREATE TYPE code AS (region text, number integer);
CREATE TABLE source (id, city) AS VALUES (ROW(NULL, NULL)::code, 'Oslo');
SELECT scd2_apply('dim', 'source', '{key: id, null_keys: allow}', '2024-01-01');
INSERT INTO source VALUES (NULL, 'Bergen');
SELECT scd2_apply('dim', as_of => '2024-01-02');

CALL start('stale__snapshot_read');
CREATE TABLE source (id, city) AS VALUES (1, 'Bergen');
CREATE TABLE feed (id, at, lsn, city) AS VALUES (1, 500, 1000, 'Oslo'), (1, 200, 1100, 'Bergen');
SELECT scd2_apply('dim', 'feed', '{key: id, input: changes, time: at, tie_break: lsn}');

CALL start('repeated__switch_of_detect');
CREATE TABLE source (id, city) AS VALUES (1, 'Oslo'), (2, 'Bergen');
CREATE VIEW whole AS SELECT *, md5(city) FROM source;
CREATE VIEW part AS SELECT * FROM whole WHERE id = 1;
SELECT scd2_apply('dim', 'source', 'key: id', '2024-01-01');
SELECT scd2_apply('dim', 'part', '{key: id, detect: {hash: md5}}', '2024-01-02');
SELECT scd2_apply('dim', 'whole', as_of => '2024-01-03');

CALL start('repeated__redelivery');
CREATE TABLE source (id, at, city) AS VALUES (1, 1, 'Oslo');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at}');
ALTER TABLE source ADD colour text;
INSERT INTO source VALUES (1, 5, 'Oslo', 'red');
CREATE VIEW recent AS SELECT * FROM source WHERE at > 1;
SELECT scd2_apply('dim', 'recent');
SELECT scd2_apply('dim', 'source');

CALL start('overwritten__snapshot');
CREATE TABLE source (id, town) AS VALUES (1, 'Oslo');
SELECT scd2_apply('dim', 'source', '{key: id, track: town}', '2024-01-01');
ALTER TABLE source RENAME town TO city;
ALTER TABLE dim RENAME town TO city;
UPDATE source SET city = 'Bergen';
SELECT scd2_apply('dim', 'source', '{key: id, track: city}', '2024-01-02');

CALL start('overwritten__feed');
CREATE TABLE source (id, at, town) AS VALUES (1, 1, 'Oslo'), (1, 2, 'Bergen');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, track: town}');
ALTER TABLE source RENAME town TO city;
ALTER TABLE dim RENAME town TO city;
TRUNCATE source;
INSERT INTO source VALUES (1, 3, 'Paris');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, track: city}', override => 'late: error');

CALL start('rebuild__new_column');
CREATE TABLE source (id, at, name, city) AS VALUES (1, 1, 'a', 'Oslo'), (1, 5, 'b', 'same');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, unchanged_marker: same}');
ALTER TABLE source ADD colour text;
CREATE TABLE archive AS TABLE source;
TRUNCATE source;
INSERT INTO source VALUES (1, 7, 'b', 'same', 'red');
SELECT scd2_apply('dim');
INSERT INTO archive TABLE source;
TRUNCATE source;
INSERT INTO source VALUES (1, 3, 'a', 'Bergen', NULL);
SELECT scd2_apply('dim');
INSERT INTO archive TABLE source;

CALL start('rebuild__undone_ignore');
CREATE TABLE source (id, at, name, city) AS VALUES (1, 1, 'a', 'Oslo'), (1, 2, 'a', 'Lund'), (1, 5, 'b', 'same');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, unchanged_marker: same}');
CREATE TABLE archive AS TABLE source;
TRUNCATE source;
INSERT INTO source VALUES (1, 7, 'c', 'same');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, unchanged_marker: same, ignore: city}', override => 'late: error');
SELECT scd2_undo('dim');
TRUNCATE source;
INSERT INTO source VALUES (1, 3, 'a', 'Bergen');
SELECT scd2_apply('dim');
INSERT INTO archive TABLE source;

CALL start('rebuild__corrected_extract');
CREATE TABLE archive (day, id, name, city) AS VALUES (3, 1, 'a', 'Bergen');
SELECT scd2_apply('dim', 'archive',
  '{key: id, input: stacked_snapshots, time: day, missing: close, late: splice, track: name, overwrite_current: city}');
TRUNCATE archive;
INSERT INTO archive VALUES (2, 1, 'a', 'Oslo'), (3, 1, 'b', 'Bergen'), (4, 1, 'b', 'Bergen');
SELECT scd2_apply('dim');

CALL start('closed__short_extract');
CREATE TABLE source AS
SELECT day, id FROM (VALUES (date '2024-01-01', 10), ('2024-02-01', 1), ('2024-03-01', 100)) it (day, keys), generate_series(1, keys) id;
CREATE VIEW whole AS SELECT * FROM source WHERE day <> '2024-02-01';
CREATE VIEW february AS SELECT * FROM source WHERE day = '2024-02-01';
SELECT scd2_apply('dim', 'whole', '{key: id, input: stacked_snapshots, time: day, missing: close, max_missing_fraction: 0.5}');
SELECT scd2_apply('dim', 'february', override => 'late: splice');

CALL start('first__same_day');
CREATE TABLE source (id, city) AS VALUES (1, 'Olso');
SELECT scd2_apply('dim', 'source', '{key: id, layout: {time_type: date, first_valid_from: 1900-01-01}}', '2024-01-01');
UPDATE source SET city = 'Oslo';
SELECT scd2_apply('dim', as_of => '2024-01-01');

CALL start('marker__first_row');
CREATE TABLE source (id, at, city) AS VALUES (1, 1, 'same'), (2, 1, 'Oslo'), (2, 2, 'same');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, unchanged_marker: same}');

CALL start('placeholder__other_types');
CREATE TABLE source (id integer, at integer, numbers integer[], uuids uuid[], pairs jsonb);
INSERT INTO source VALUES
  (1, 1, '{95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101}', NULL, NULL),
  (2, 1, NULL, '{b68a35a7-17ad-35b3-af2a-ae46edb4545a}', NULL),
  (3, 1, NULL, NULL, '{"__debezium_unavailable_value": "__debezium_unavailable_value"}');
SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, unchanged_marker: __debezium_unavailable_value}');

CALL start('zone__abbreviation');
CREATE TABLE source (id) AS VALUES (1);
SELECT scd2_apply('dim', 'source', 'key: id', '2024-07-01 12:00 CET');

CALL start('inet__md5');
CREATE TABLE source (id, seen) AS VALUES (inet '192.0.2.1', timestamp '2024-01-01');
SELECT scd2_apply('dim', 'source', scd2_import_spec('dbt', '{unique_key: id, strategy: timestamp, updated_at: seen}'));

-- The amount goes wrong only under a second locale, which the server may lack. The query asks for less.
CALL start('money__undone');
CREATE TABLE source (id, price) AS VALUES (1, money '12.34');
SELECT scd2_apply('dim', 'source', '{key: id, overwrite: price}', '2024-01-01');
UPDATE source SET price = 56.78;
SELECT scd2_apply('dim', as_of => '2024-01-02');
SELECT scd2_undo('dim');

CALL start('import__comment');
CREATE TABLE source (id, city) AS VALUES (1, 'Oslo');
CREATE TABLE snapshot (file) AS VALUES ($${% snapshot shop %}
{{ config(unique_key='id', strategy='check', check_cols='all') }}
-- reads exports/*.csv
{{ config(hard_deletes='invalidate') }}
select * from shop
{% endsnapshot %}$$);
SELECT scd2_apply('dim', 'source', scd2_import_spec('dbt', file), '2024-01-01') FROM snapshot;
