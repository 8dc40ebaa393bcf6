-- After migrate.sql: undoes every load that the release made and that can still be undone, newest first.
DO $$
DECLARE
  saved expected.before_load;
BEGIN
  FOR saved IN
    -- These had as many undoable loads as they may, so the new load pushed their oldest out.
    SELECT * FROM expected.before_load WHERE (target, load_id) NOT IN (
      SELECT target, min(load_id) FROM expected.before_load WHERE target IN ('mart.expired', 'mart.snapshot_roles') GROUP BY 1)
    ORDER BY load_id DESC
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
