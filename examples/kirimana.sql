-- Each key's latest row, as Kirimana's kiri_scd2_dim takes it: import/README.md.
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA kirimana_example;
SET search_path = kirimana_example, public;

CREATE TABLE silver_customer (customer_id integer, country text, batch text, _kiri_ingested_at date);
INSERT INTO silver_customer VALUES
  (1, 'DK', 'b1', '2024-01-01'),
  (1, 'SE', 'b1', '2024-01-02'),
  (2, 'NO', 'b1', '2024-01-02');

SELECT added, versioned FROM scd2_apply('dim_customer', 'silver_customer', scd2_import_spec('kirimana', $$
  business_keys: [customer_id]
  attributes: [country]
  key_column: customer_key
  surrogate_strategy: hash
$$));

-- The first customer moves. The second's row is older than its stored version, so it is skipped.
TRUNCATE silver_customer;
INSERT INTO silver_customer VALUES (1, 'FI', 'b2', '2024-03-01'), (2, 'IS', 'b2', '2023-12-01');
SELECT versioned, late FROM scd2_apply('dim_customer');

SELECT customer_key, customer_id, country, valid_from, valid_to, is_current
FROM dim_customer ORDER BY customer_id, valid_from;
