-- 0.1.0 did not read the rows at a watermark, and a load now does. Without them its results still stand.
DELETE FROM staging.suffixed WHERE arrival = 5;
DELETE FROM staging.web WHERE ldts = '2024-01-08';
DELETE FROM staging.shop WHERE ldts = '2024-01-03';
