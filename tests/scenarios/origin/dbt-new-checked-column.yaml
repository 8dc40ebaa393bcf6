title: A new checked column
about: dbt opens a version for every key. Here only a key that has a value in the column gets one.
import:
  tool: dbt
  config: |
    unique_key: id
    strategy: check
    check_cols: all
columns: {id: integer, v: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
      2  | a
  - as_of: 2024-01-02
    columns: {id: integer, v: text, w: text}
    rows: |
      id | v | w
      1  | a | x
      2  | a |
    counts: {versioned: 1, unchanged: 1}
    table: |
      id | w | dbt_valid_from | dbt_valid_to
      1  |   | 2024-01-01     | 2024-01-02
      1  | x | 2024-01-02     |
      2  |   | 2024-01-01     |
