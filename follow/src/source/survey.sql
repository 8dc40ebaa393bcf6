-- All that a follower needs to know of its source, as JSON. It locks no table.
-- The arguments are the name of the slot and the publication, and the tables that are sought.
WITH argument (slot, sought) AS (VALUES ($1::name, $2::json)),
publication AS (
    SELECT oid::int8 FROM pg_publication, argument
    WHERE pubname = slot AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot AND NOT puballtables),
member AS (
    SELECT it.oid, prrelid FROM pg_publication_rel it JOIN publication ON publication.oid = prpubid),
named AS (
    SELECT place, (it ->> 'oid')::oid AS last_oid, (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = (it ->> 'schema')::name AND relname = (it ->> 'name')::name AND relkind IN ('r', 'p')) AS oid
    FROM argument, json_array_elements(sought) WITH ORDINALITY item (it, place)),
-- A table that has been renamed is followed still, until another takes its name.
found AS (
    SELECT place, coalesce(oid, (
        SELECT prrelid FROM member WHERE prrelid = last_oid AND NOT EXISTS (SELECT FROM named other WHERE other.oid = prrelid))) AS oid
    FROM named)
SELECT json_build_object(
    'position', (pg_current_wal_flush_lsn() - '0/0')::int8,
    'clock', (extract(epoch FROM clock_timestamp() - timestamptz '2000-01-01 00:00+00') * 1e6)::int8,
    'slot', (
        SELECT json_build_object(
            'confirmed', (confirmed_flush_lsn - '0/0')::int8,
            'wal_held', greatest(pg_current_wal_flush_lsn() - restart_lsn, 0)::int8,
            'is_invalid', wal_status = 'lost' OR to_json(it) ->> 'invalidation_reason' IS NOT NULL)
        FROM pg_replication_slots it WHERE slot_name = slot),
    'publication', (TABLE publication),
    'members', ARRAY(SELECT json_build_object('oid', prrelid::int8, 'name', prrelid::regclass::text) FROM member),
    'tables', ARRAY(
        SELECT (
            SELECT json_build_object(
                'oid', c.oid::int8,
                'name', format('%I.%I', nspname, relname),
                'is_partitioned', relkind = 'p',
                'is_owned', pg_has_role(relowner, 'USAGE'),
                'membership', (SELECT oid::int8 FROM member WHERE prrelid = c.oid),
                'ancestors', ARRAY(
                    WITH RECURSIVE up (oid) AS (
                        SELECT c.oid WHERE relispartition UNION ALL SELECT inhparent FROM pg_inherits JOIN up ON inhrelid = up.oid)
                    SELECT oid::int8 FROM up WHERE oid <> c.oid),
                'columns', ARRAY(
                    SELECT json_build_object(
                        'number', attnum, 'name', attname, 'type_oid', atttypid::int8, 'typmod', atttypmod,
                        'is_dropped', attisdropped,
                        'is_sent', attgenerated = '' OR attgenerated = 's' AND current_setting('server_version_num')::int >= 180000,
                        'is_virtual', attgenerated = 'v' AND NOT attisdropped,
                        'can_be_large', attlen = -1,
                        'labels', (
                            SELECT hashtext(string_agg(enumlabel, ',' ORDER BY e.oid)) FROM pg_type t, pg_enum e
                            WHERE t.oid = atttypid AND enumtypid IN (t.oid, typelem, typbasetype)),
                        'altered_by', a.xmin::text)
                    FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
                'keys', ARRAY(
                    SELECT array_to_json(array_agg(attname ORDER BY part.place))
                    FROM pg_index, unnest(indkey[:indnkeyatts - 1]) WITH ORDINALITY part (number, place)
                    LEFT JOIN pg_attribute ON (attrelid, attnum) = (c.oid, number)
                    WHERE indrelid = c.oid AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL
                    GROUP BY indexrelid, indisprimary, indisreplident HAVING every(attnotnull IS TRUE)
                    ORDER BY indisprimary DESC, indisreplident DESC, indexrelid),
                'has_default_key', EXISTS (
                    SELECT FROM pg_index WHERE indrelid = c.oid AND (indisprimary OR indisreplident) AND indimmediate AND indisvalid),
                'parts', ARRAY(
                    WITH RECURSIVE down (oid, attached_by) AS (
                        SELECT c.oid, NULL::text
                        UNION ALL SELECT inhrelid, i.xmin::text FROM pg_inherits i JOIN down ON inhparent = down.oid WHERE c.relkind = 'p')
                    SELECT json_build_object(
                        'name', p.oid::regclass::text, 'file', p.relfilenode::int8, 'attached_by', attached_by,
                        'is_logged', p.relpersistence = 'p' AND p.relkind IN ('r', 'p'),
                        'is_full', p.relreplident = 'f',
                        'identity', ARRAY(
                            SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[:indnkeyatts - 1])
                            WHERE indrelid = p.oid AND indimmediate AND indisvalid
                              AND CASE p.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END))
                    FROM down JOIN pg_class p USING (oid) ORDER BY p.oid <> c.oid, p.oid))
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = found.oid)
        FROM found ORDER BY place))
FROM argument
