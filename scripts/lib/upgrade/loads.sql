-- Repeats each call that the release recorded in the schema expected, where its rules and today's agree, and undoes each of its loads. All is rolled back.
DO $$
DECLARE
  rewind text := (SELECT string_agg(format('SELECT setval(''%I.%I'', %s)', schemaname, sequencename, last_value), ';')
                  FROM pg_sequences);
  call expected.calls;
  statement text;
  printed text[];
BEGIN
  ASSERT (SELECT count(DISTINCT target) FROM expected.calls) >= 18;
  FOR call IN
    SELECT * FROM expected.calls WHERE name IN ('plan', 'check', 'load', 'late', 'erase')
    UNION ALL
    SELECT target, 'undo', format('SELECT load_id FROM scd2_undo(%L, %s)', target, load_id),
           ARRAY['(' || load_id || ')'], contents
    FROM expected.before_load
  LOOP
    BEGIN
      -- Release 0.2.0 recorded its plans without the statement that stages their batch.
      IF call.name = 'plan' AND to_regproc('expected.stage') IS NOT NULL THEN
        PERFORM expected.stage(call.target, 'load');
      END IF;
      FOREACH statement IN ARRAY string_to_array(call.sql, '; ') LOOP
        EXECUTE format('SELECT ARRAY(SELECT line::text COLLATE "C" FROM (%s) line ORDER BY 1)', statement) INTO printed;
      END LOOP;
      ASSERT printed = call.result, format('%s gave %s, not %s', call.sql, printed, call.result);
      ASSERT expected.contents(call.target) = call.contents, format('%s left another table', call.sql);
      RAISE SQLSTATE 'ZZ000';
    EXCEPTION WHEN SQLSTATE 'ZZ000' THEN END;
    EXECUTE rewind;
  END LOOP;
END $$;
