-- An append-only table and a view of its intervals, as dataform-scd makes them: import/README.md.
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA dataform_example;
SET search_path = dataform_example, public;

CREATE TABLE users (user_id integer, plan text, updated_at date, plan_hash text GENERATED ALWAYS AS (md5(plan)) STORED);
INSERT INTO users VALUES (1, 'free', '2024-01-01'), (2, 'team', '2024-01-01');

SELECT added FROM scd2_apply('users_scd', 'users', scd2_import_spec('dataform', $${
  uniqueKey: "user_id",
  timestamp: "updated_at",
  hash: "plan_hash",
}$$));

-- Both rows are touched, but only the first one's hash changes.
UPDATE users SET plan = 'team', updated_at = '2024-02-01';
SELECT versioned, unchanged FROM scd2_apply('users_scd');

-- A plan that comes back is a version of its own.
UPDATE users SET plan = 'free', updated_at = '2024-03-01' WHERE user_id = 1;
SELECT versioned, unchanged FROM scd2_apply('users_scd');

SELECT user_id, plan, scd_valid_from, scd_valid_to FROM users_scd ORDER BY user_id, scd_valid_from;
SELECT * FROM users_scd_updates ORDER BY user_id, updated_at;
