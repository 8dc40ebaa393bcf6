\echo Use "ALTER EXTENSION scd2 UPDATE" to load this file. \quit

CREATE FUNCTION scd2_history(target text, key jsonb)
    RETURNS TABLE (
        load_id bigint, kind text, finished_at timestamptz, loaded_by text, note text,
        action text, valid_from text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_history IS 'What each load and undo did to one key';

CREATE FUNCTION scd2_rejects(target text, load_id bigint DEFAULT NULL)
    RETURNS TABLE (line bigint, key jsonb, code text, message text, "row" jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_rejects IS 'The source rows that a load set aside';

CREATE FUNCTION scd2_retract(
    target text, key jsonb, valid_from "any" DEFAULT NULL::text, valid_to "any" DEFAULT NULL::text,
    run_id bigint DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS TABLE (key jsonb, action text, valid_from text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_retract IS 'Says that one key did not exist over a span of time, as a load that can be undone';

CREATE FUNCTION scd2_reinstate(
    target text, key jsonb, valid_from "any" DEFAULT NULL::text, valid_to "any" DEFAULT NULL::text,
    run_id bigint DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS TABLE (key jsonb, action text, valid_from text, changes jsonb)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_reinstate IS 'Says that one key existed over a span of time, as a load that can be undone';

CREATE FUNCTION scd2_join(view text, spec text) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_join IS 'Creates or replaces a view that joins histories';

CREATE FUNCTION scd2_drop(target text) RETURNS TABLE (kind text, name text)
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION scd2_drop IS 'Drops a dimension with its readers and companions, or the companions of a dropped one';

-- The function scd2_loads keeps its columns, so the view gets its new ones from another.
CREATE FUNCTION scd2_load_rows()
    RETURNS TABLE (
        target text, load_id bigint, kind text, as_of text, run_id bigint,
        source_rows bigint, added bigint, versioned bigint, updated bigint, closed bigint,
        removed bigint, unchanged bigint, late bigint, duration interval,
        loaded_by text, started_at timestamptz, finished_at timestamptz,
        undoable boolean, undone_at timestamptz, source text, note text, rejected bigint)
    AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION scd2_load_rows IS 'The rows of the view scd2_loads';
COMMENT ON FUNCTION scd2_loads IS 'The rows of the view scd2_loads, less source, note and rejected';

CREATE OR REPLACE VIEW scd2_loads AS SELECT * FROM scd2_load_rows();
