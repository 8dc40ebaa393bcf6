-- Each object of the extension, in full.
SELECT extversion, pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::text),
       pg_get_functiondef(pg_proc.oid), proacl, pg_get_viewdef(pg_class.oid), reloptions, relacl
FROM pg_extension JOIN pg_depend ON (refclassid, refobjid, deptype) = (pg_extension.tableoid, pg_extension.oid, 'e')
LEFT JOIN pg_proc ON (classid, objid) = (pg_proc.tableoid, pg_proc.oid)
LEFT JOIN pg_class ON (classid, objid) = (pg_class.tableoid, pg_class.oid)
WHERE extname = 'scd2' ORDER BY 2;
