\echo Use "ALTER EXTENSION scd2 UPDATE" to load this file. \quit

CREATE FUNCTION scd2_diff(target text, from_time "any", to_time "any" DEFAULT NULL::text)
    RETURNS TABLE (key jsonb, action text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_diff IS 'Each key that differs between two times';

CREATE FUNCTION scd2_changes(target text, load_id bigint DEFAULT NULL)
    RETURNS TABLE (key jsonb, action text, valid_from text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_changes IS 'What a committed load did, row by row';

CREATE FUNCTION scd2_link(
    fact text, target text, spec text, rescan boolean DEFAULT false,
    OUT linked bigint, OUT relinked bigint, OUT unmatched bigint, OUT inferred bigint, OUT duration interval)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_link IS 'Points each fact at the version that held at its time';

CREATE FUNCTION scd2_correct(
    target text, key jsonb, new_values jsonb, valid_from "any" DEFAULT NULL::text, valid_to "any" DEFAULT NULL::text,
    run_id bigint DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS TABLE (key jsonb, action text, valid_from text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_correct IS 'Sets columns of one key over a span of time, as a load that can be undone';

CREATE FUNCTION scd2_prune(
    target text, before "any", versions boolean DEFAULT false, dry_run boolean DEFAULT false,
    OUT events bigint, OUT versions bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_prune IS 'Removes old logged rows, and old versions if asked, for good';

CREATE FUNCTION scd2_erase(target text, key jsonb, suppress boolean) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_erase(text, jsonb, boolean) IS 'Erases a key on the record, and bars it from later loads, or no longer';

CREATE FUNCTION scd2_sift(handle bigint, VARIADIC "any") RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION scd2_sift IS 'Internal: lets parallel workers pass over a load''s unchanged rows';

CREATE FUNCTION scd2_bundle(handle bigint, VARIADIC "any") RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE c PARALLEL SAFE;
COMMENT ON FUNCTION scd2_bundle IS 'Internal: lets parallel workers send a load many rows at once';
