-- Under 0.1.0: grants of every kind, and a dimension whose owner is no superuser.
CREATE ROLE loader;
CREATE ROLE analyst;
GRANT USAGE ON SCHEMA mart TO analyst;
GRANT SELECT ON ALL TABLES IN SCHEMA mart TO analyst;
GRANT UPDATE (city) ON mart.plain TO analyst;
REVOKE ALL ON FUNCTION scd2_apply, scd2_erase FROM PUBLIC;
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
