-- The owner and grants of each table, view and column, and of each function whose grants were changed.
SELECT oid::regclass::text, relowner::regrole, relacl FROM pg_class
WHERE relkind IN ('r', 'v') AND relnamespace::regnamespace::text IN ('public', 'mart', 'owned')
  -- A load can add these companions, and drops the journal.
  AND relname !~ '__scd2_(notes|journal|revisions|undo)$'
UNION ALL
SELECT attrelid::regclass || '.' || attname, NULL, attacl FROM pg_attribute WHERE attacl IS NOT NULL
UNION ALL
SELECT oid::regprocedure::text, proowner::regrole, proacl FROM pg_proc WHERE proname LIKE 'scd2%' AND proacl IS NOT NULL
ORDER BY 1;
