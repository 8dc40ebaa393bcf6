-- The types $1, and all that their values are made of.
WITH RECURSIVE described AS NOT MATERIALIZED (
    SELECT t.*, CASE
        WHEN typtype = 'd' THEN ARRAY[typbasetype]
        WHEN typsubscript = 'array_subscript_handler'::regproc AND typelem <> 0 THEN ARRAY[typelem]
        WHEN typtype IN ('r', 'm') THEN ARRAY(SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid))
        ELSE ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
    END AS parts
    FROM pg_type t
), reached (oid) AS (
    SELECT unnest($1::oid[])
    UNION SELECT unnest((SELECT parts FROM described WHERE oid = reached.oid)) FROM reached
)
SELECT json_build_object(
    'oid', t.oid::int8, 'class', typtype, 'parts', parts::int8[], 'typmod', typtypmod,
    'array', typarray::int8, 'collation', typcollation::int8, 'delimiter', typdelim,
    'is_system', typnamespace = 'pg_catalog'::regnamespace, 'is_string', typcategory = 'S',
    'input', (SELECT format('%s.%I', pronamespace::regnamespace, proname) FROM pg_proc WHERE oid = typinput AND pronargs = 3),
    'labels', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder),
    'casts', ARRAY(SELECT json_build_object('to', casttarget::int8, 'on_assignment', castcontext <> 'e')
                   FROM pg_cast WHERE castsource = t.oid),
    'operators', (
        SELECT (SELECT nspname FROM pg_amop JOIN pg_operator o ON o.oid = amopopr JOIN pg_namespace n ON n.oid = oprnamespace
                WHERE (amopfamily, amoplefttype, amoprighttype, amopstrategy) = (opcfamily, opcintype, opcintype, 1))
        FROM pg_opclass
        WHERE opcdefault AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
          AND opcintype = ANY (t.oid || ARRAY(
              SELECT casttarget FROM pg_cast WHERE castsource = t.oid AND castmethod = 'b' AND castcontext = 'i'))
        ORDER BY opcintype = t.oid DESC LIMIT 1))
FROM described t WHERE t.oid = ANY (ARRAY(TABLE reached))
