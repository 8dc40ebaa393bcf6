title: A new source column
about: >-
  It is NULL in all that is stored, so a value opens a version and a NULL opens none. The warning counts
  the versions that would not have opened without the column.
spec: |
  key: id
columns: {id: integer, v: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
      2  | a
      3  | a
  - as_of: 2024-01-02
    rows: |
      id | v
      1  | b
      2  | a
      3  | a
  - as_of: 2024-01-03
    columns: {id: integer, extra: text, v: text}
    rows: |
      id | extra | v
      1  | x     | b
      2  |       | a
      3  | x     | c
    counts: {versioned: 2, updated: 0, unchanged: 1}
    warning: '"extra" opened 1 version; to write its first values into the open versions instead, undo this load and set new_columns: fill'
    column_order: [version_id, id, v, valid_from, valid_to, is_current, row_hash, extra]
  - as_of: 2024-01-04
    rows: |
      id | extra | v
      1  | x     | b
      2  | y     | a
      3  | x     | c
    counts: {versioned: 1, updated: 0, unchanged: 2}
    table: |
      id | v | extra | valid_from | valid_to
      1  | a |       | 2024-01-01 | 2024-01-02
      1  | b |       | 2024-01-02 | 2024-01-03
      1  | b | x     | 2024-01-03 |
      2  | a |       | 2024-01-01 | 2024-01-04
      2  | a | y     | 2024-01-04 |
      3  | a |       | 2024-01-01 | 2024-01-03
      3  | c | x     | 2024-01-03 |
