-- After migrate.sql: undoes every load that 0.1.0 made and that can still be undone, newest first.
DO $$
DECLARE
  saved expected.before_load;
BEGIN
  FOR saved IN
    -- mart.expired had as many undoable loads as it may, so the new load pushed its oldest out.
    SELECT * FROM expected.before_load WHERE (target, load_id) <> ('mart.expired', 3) ORDER BY load_id DESC
  LOOP
    PERFORM scd2_undo(saved.target, saved.load_id);
    ASSERT expected.contents(saved.target) = saved.contents, format('%s before load %s', saved.target, saved.load_id);
  END LOOP;
  PERFORM scd2_audit();

  SET LOCAL ROLE loader;
  PERFORM scd2_undo('owned.dim', 2);
  SET LOCAL ROLE analyst;
  ASSERT (SELECT array_agg(city) FROM owned.dim) = '{Oslo}';
END $$;
