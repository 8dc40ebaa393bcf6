-- The views that use the columns $2 (a JSON list) of table $1, directly or not, in order of creation.
-- For each: its name, the statement that drops it, and in five parts those that make it again as it was: what comes
-- before its query, the query, what follows, the triggers and indexes that hold expressions, and a refresh. The third
-- part is NULL if the caller does not own it, or it has rules, column defaults or security labels.
WITH RECURSIVE uses (view, used, attnum) AS NOT MATERIALIZED (
    SELECT ev_class, refobjid, refobjsubid
    FROM pg_rewrite JOIN pg_depend ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    WHERE refclassid = 'pg_class'::regclass AND rulename = '_RETURN' AND ev_class <> refobjid
), affected (view, depth) AS (
    SELECT view, 1
    FROM uses JOIN pg_attribute ON (attrelid, pg_attribute.attnum) = (used, uses.attnum)
    WHERE used = $1::oid AND $2::jsonb ? attname
    UNION
    SELECT uses.view, depth + 1 FROM affected JOIN uses ON used = affected.view WHERE depth < 100
)
SELECT name,
       format('DROP %s %s', kind, name),
       format('CREATE %s %s %s AS', kind, name, 'WITH (' || array_to_string(reloptions, ', ') || ')'),
       pg_get_viewdef(view),
       CASE WHEN pg_has_role(relowner, 'USAGE')
             AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = view AND rulename <> '_RETURN')
             AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = view)
             AND NOT EXISTS (SELECT FROM pg_seclabel WHERE (classoid, objoid) = (c.tableoid, view))
       THEN concat_ws(E';\n',
           CASE relkind WHEN 'm' THEN 'WITH NO DATA' ELSE '' END,
           format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole),
           -- Default privileges must not add to the grants that it had.
           (SELECT format('REVOKE ALL ON %s FROM %s', name, string_agg(DISTINCT holder, ', '))
            FROM pg_default_acl, aclexplode(defaclacl),
                 LATERAL (SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END) AS role (holder)
            WHERE grantee <> relowner HAVING count(*) > 0),
           (SELECT string_agg(format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, name,
                                     CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                                     CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), E';\n')
            FROM (SELECT NULL, relacl
                  UNION ALL
                  SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = view) AS acls (columns, acl),
                 aclexplode(acl)),
           (SELECT string_agg(CASE objsubid
                                  WHEN 0 THEN format('COMMENT ON %s %s IS %L', kind, name, description)
                                  ELSE format('COMMENT ON COLUMN %s.%I IS %L', name, attname, description) END, E';\n')
            FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
            WHERE (classoid, objoid) = (c.tableoid, view)),
           attached.plain)
       END,
       attached.with_expressions,
       CASE WHEN relkind = 'm' AND relispopulated THEN format('REFRESH MATERIALIZED VIEW %s', name) END
FROM (SELECT view, max(depth) AS depth FROM affected GROUP BY view) AS views
JOIN pg_class AS c ON c.oid = view,
LATERAL (SELECT view::regclass::text, CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END) AS words (name, kind),
LATERAL (SELECT string_agg(statement, E';\n') FILTER (WHERE is_plain), string_agg(statement, E';\n') FILTER (WHERE NOT is_plain)
         FROM (SELECT pg_get_triggerdef(oid), tgqual IS NULL FROM pg_trigger WHERE tgrelid = view
               UNION ALL
               SELECT pg_get_indexdef(indexrelid), indexprs IS NULL AND indpred IS NULL FROM pg_index WHERE indrelid = view
              ) AS statements (statement, is_plain)) AS attached (plain, with_expressions)
ORDER BY depth, view
