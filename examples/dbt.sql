-- A dbt snapshot that records deletions: import/README.md.
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA dbt_example;
SET search_path = dbt_example, public;

CREATE TABLE orders (order_id integer, status text);
INSERT INTO orders VALUES (1, 'pending'), (2, 'pending');

SELECT added FROM scd2_apply('orders_snapshot', 'orders', scd2_import_spec('dbt', $$
  unique_key: order_id
  strategy: check
  check_cols: [status]
  hard_deletes: new_record
$$), as_of => '2024-01-01');

-- One order ships, and the other is deleted.
UPDATE orders SET status = 'shipped' WHERE order_id = 1;
DELETE FROM orders WHERE order_id = 2;
SELECT versioned, closed FROM scd2_apply('orders_snapshot', as_of => '2024-01-02');

SELECT order_id, status, dbt_scd_id, dbt_valid_from, dbt_valid_to, dbt_is_deleted
FROM orders_snapshot ORDER BY order_id, dbt_valid_from;
