-- Under the old release: grants of every kind, and a dimension whose owner is no superuser.
CREATE ROLE loader;
CREATE ROLE analyst;
GRANT USAGE ON SCHEMA mart TO analyst;
GRANT SELECT ON ALL TABLES IN SCHEMA mart TO analyst;
SELECT format('GRANT UPDATE (city) ON %s TO analyst', min(target)) FROM expected.dimensions \gexec
REVOKE ALL ON FUNCTION scd2_apply, scd2_erase(text, jsonb) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION scd2_apply TO loader WITH GRANT OPTION;
REVOKE ALL ON scd2_loads FROM PUBLIC;
GRANT SELECT ON scd2_loads TO loader;

CREATE SCHEMA owned AUTHORIZATION loader;
SET ROLE loader;
CREATE TABLE owned.feed (id, at, city) AS VALUES (1, 10, 'Oslo');
SELECT scd2_apply('owned.dim', 'owned.feed', '{key: id, input: changes, time: at}');
INSERT INTO owned.feed VALUES (1, 30, 'Bergen');
SELECT scd2_apply('owned.dim');
GRANT USAGE ON SCHEMA owned TO analyst;
GRANT SELECT ON owned.dim TO analyst;
RESET ROLE;
