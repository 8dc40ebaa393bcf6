-- Prepared versions, as the metadata-driven dimension loader takes them: import/README.md.
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA dwlab_example;
SET search_path = dwlab_example, public;

CREATE TABLE postings (staff_no text, manager_no text, team text, start_date date, end_date date);
INSERT INTO postings VALUES
  ('S-10', NULL,   'Roastery', '2024-01-01', NULL),
  ('S-20', 'S-10', 'Roastery', '2024-02-01', NULL);

CREATE VIEW staff_prepared AS
SELECT *, CASE WHEN end_date IS NULL THEN 'Current' END AS status, scd2_row_hash(postings) AS row_hash
FROM postings;

SELECT added, versioned FROM scd2_apply('dim_staff', 'staff_prepared', scd2_import_spec('dwlab', $$
  surrogate_key: staff_key
  business_key: staff_no
  version_key: start_date
  parent_key: {column: manager_key, business_key: manager_no}
$$), run_id => 1);

-- The manager moves to another team. S-20 then points at the new version, and is not marked as changed.
UPDATE postings SET end_date = '2024-05-31' WHERE staff_no = 'S-10';
INSERT INTO postings VALUES ('S-10', NULL, 'Buying', '2024-06-01', NULL);
SELECT added, versioned, unchanged FROM scd2_apply('dim_staff', run_id => 2);

SELECT staff_key, manager_key, staff_no, team, status, dw_first_run_id, dw_last_run_id, dw_expired_run_id
FROM dim_staff ORDER BY staff_key;
