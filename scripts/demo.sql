CREATE EXTENSION scd2;
CREATE SCHEMA staging;
CREATE SCHEMA mart;
CREATE TABLE staging.employee (employee_id integer, name text, department text, title text, phone text);
INSERT INTO staging.employee VALUES
  (1, 'Amara', 'Sales',   'Manager', '555-0101'),
  (2, 'Bo',    'Support', 'Agent',   '555-0102'),
  (3, 'Chidi', 'Finance', 'Analyst', '555-0103');

\set dimension 'SELECT version_id, employee_id, name, department, title, phone, valid_from, valid_to, is_current FROM mart.dimemployee ORDER BY employee_id, valid_from;'

\echo
\echo '-- Day 1. Three employees are in staging. The first call creates the dimension.'
\set ECHO queries
TABLE staging.employee;
SELECT * FROM scd2_apply('mart.dimemployee', 'staging.employee', $$
  key: employee_id
  track: [department, title]   # a change opens a new version
  overwrite: [name, phone]     # a change is written to every version
  missing: close               # a key that left the source is closed
  readers: true                # keep dimemployee_current and dimemployee_as_of
  layout: {time_type: date}
$$, as_of => '2024-03-01');
\set ECHO none
\pset title 'mart.dimemployee after day 1'
:dimension
\pset title

\echo
\echo '-- Day 2. Bo moves to Sales, and Dana joins. The source and the spec are remembered.'
\set ECHO queries
UPDATE staging.employee SET department = 'Sales' WHERE employee_id = 2;
INSERT INTO staging.employee VALUES (4, 'Dana', 'Support', 'Agent', '555-0104');
SELECT * FROM scd2_apply('mart.dimemployee', as_of => '2024-03-02');
\set ECHO none
\pset title 'mart.dimemployee after day 2'
:dimension
\pset title

\echo
\echo '-- Day 3. Amara is promoted, Bo has a new phone, and Chidi leaves. Look first, then load.'
\set ECHO queries
UPDATE staging.employee SET title = 'Director' WHERE employee_id = 1;
UPDATE staging.employee SET phone = '555-0199' WHERE employee_id = 2;
DELETE FROM staging.employee WHERE employee_id = 3;
SELECT * FROM scd2_plan('mart.dimemployee', as_of => '2024-03-03');
SELECT * FROM scd2_apply('mart.dimemployee', as_of => '2024-03-03');
\set ECHO none
\pset title 'mart.dimemployee after day 3'
:dimension
\pset title

\echo
\echo '-- Each sale points at the version that held on its day. Bo was in Support for his first.'
\set ECHO queries
CREATE TABLE mart.fact_sale (employee_id, sold_on, amount) AS VALUES
  (1, date '2024-03-01', 900), (2, '2024-03-01', 150), (3, '2024-03-02', 60), (2, '2024-03-03', 400);
SELECT * FROM scd2_link('mart.fact_sale', 'mart.dimemployee', '{time: sold_on, column: employee_version}');
\set ECHO none

\echo 'To try your own data: psql "$(make -s db)", then CREATE EXTENSION scd2;'
\echo
\echo '-- What were sales by department, as it was at the time?'
\set ECHO queries
SELECT department, sum(amount) AS sales
FROM mart.fact_sale JOIN mart.dimemployee ON version_id = employee_version
GROUP BY department ORDER BY sales DESC;
