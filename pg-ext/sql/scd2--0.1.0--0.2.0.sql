\echo Use "ALTER EXTENSION scd2 UPDATE" to load this file. \quit

CREATE FUNCTION scd2_sift(handle bigint, VARIADIC "any") RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION scd2_sift IS 'Internal: lets parallel workers pass over a load''s unchanged rows';

CREATE FUNCTION scd2_bundle(handle bigint, VARIADIC "any") RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION scd2_bundle IS 'Internal: lets parallel workers send a load many rows at once';
