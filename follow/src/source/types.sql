-- The type that the history is to have for each of a list of types and typmods.
-- One that the application has defined becomes text, or the history would keep it from being altered and dropped.
SELECT coalesce((
    WITH RECURSIVE step (oid, typmod, arrays, depth) AS (
        SELECT given.oid, given.typmod, 0, 0
        UNION ALL
        SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, CASE typtype WHEN 'd' THEN typtypmod ELSE typmod END,
               arrays + (typtype <> 'd')::int, depth + 1
        FROM step JOIN pg_type t USING (oid)
        WHERE typtype = 'd' OR EXISTS (SELECT FROM pg_type item WHERE item.oid = t.typelem AND item.typarray = t.oid))
    SELECT CASE
               WHEN arrays > 1 THEN 'text'
               WHEN typtype IN ('b', 'r', 'm') AND (
                   typnamespace = 'pg_catalog'::regnamespace AND typname !~ '^reg'
                   OR EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (t.tableoid, t.oid, 'e')))
               THEN format_type(oid, typmod) || repeat('[]', arrays)
               ELSE 'text' || repeat('[]', arrays)
           END
    FROM step JOIN pg_type t USING (oid) ORDER BY depth DESC LIMIT 1), 'text')
FROM unnest($1::oid[], $2::int[]) WITH ORDINALITY given (oid, typmod, place)
ORDER BY place
