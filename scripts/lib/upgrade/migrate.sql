-- Commits one load of each dimension, which migrates its companions.
DO $$
DECLARE
  call expected.calls;
  statement text;
BEGIN
  FOR call IN SELECT * FROM expected.calls WHERE name = 'load' LOOP
    FOREACH statement IN ARRAY string_to_array(call.sql, '; ') LOOP
      EXECUTE statement;
    END LOOP;
    ASSERT expected.contents(call.target) = call.contents, format('%s left another table', call.sql);
  END LOOP;

  SET LOCAL ROLE loader;
  INSERT INTO owned.feed VALUES (1, 20, 'Molde');
  ASSERT (scd2_apply('owned.dim')).versioned = 1;
  ASSERT (SELECT format FROM owned.dim__scd2_ledger WHERE load_id = 0) = 3;
END $$;
