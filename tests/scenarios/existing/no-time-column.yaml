title: A dbt snapshot that lacks the time column
about: The values decide, so a change that was pending at the takeover opens its version.
import:
  tool: dbt
  config: |
    unique_key: id
    strategy: timestamp
    updated_at: changed
columns: {id: integer, city: text, changed: timestamp}
existing:
  columns: {id: integer, city: text, dbt_scd_id: text, dbt_updated_at: timestamp, dbt_valid_from: timestamp, dbt_valid_to: timestamp}
  rows: |
    id | city | dbt_scd_id | dbt_updated_at | dbt_valid_from | dbt_valid_to
    1  | Oslo | a          | 2024-01-01     | 2024-01-01     |
    2  | Lund | b          | 2024-01-01     | 2024-01-01     |
steps:
  - as_of: 2024-02-02
    rows: |
      id | city   | changed
      1  | Bergen | 2024-02-01
      2  | Lund   | 2024-01-01
    counts: {versioned: 1}
    table: |
      id | city   | changed    | dbt_valid_from
      1  | Oslo   |            | 2024-01-01
      1  | Bergen | 2024-02-01 | 2024-02-01
      2  | Lund   | 2024-01-01 | 2024-01-01
