-- A record-tracking satellite over two stages, as datavault4dbt builds it: import/README.md.
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA datavault_example;
SET search_path = datavault_example, public;

CREATE TABLE stg_web (hk_customer text, ldts timestamp, rsrc text);
CREATE TABLE stg_shop (hk_buyer text, ldts timestamp, rsrc text);
INSERT INTO stg_web VALUES
  ('a', '2024-01-01', 'web/f1'),
  ('a', '2024-01-03', 'web/f2'),
  ('ghost', '8888-12-31 23:59:59', 'ERROR');
INSERT INTO stg_shop VALUES ('a', '2024-01-01', 'shop');

SELECT added, versioned FROM scd2_apply('customer_rts', spec => scd2_import_spec('datavault', $$
  tracked_hashkey: hk_customer
  source_models:
    - {name: stg_web, rsrc_static: "web/%"}
    - {name: stg_shop, rsrc_static: shop, hk_column: hk_buyer}
$$));

-- Both stages get a row for 2 January. That is above the shop's mark, and below the web's.
INSERT INTO stg_web VALUES ('b', '2024-01-02', 'web/f3');
INSERT INTO stg_shop VALUES ('c', '2024-01-02', 'shop');
SELECT source_rows, added FROM scd2_apply('customer_rts');

-- One load without the marks picks up the straggler.
SELECT added, unchanged FROM scd2_apply('customer_rts', override => 'watermark: null');

SELECT * FROM customer_rts ORDER BY hk_customer, ldts, stg;
