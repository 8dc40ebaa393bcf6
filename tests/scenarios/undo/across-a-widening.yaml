title: Undoing a load from before a column was widened
about: Both loads are taken back, and the column stays wide.
spec: |
  key: id
columns: {id: integer, zip: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id | zip
      1  | 100
  - as_of: 2024-01-02
    rows: |
      id | zip
      1  | 200
  - as_of: 2024-01-03
    columns: {id: integer, zip: text}
    rows: |
      id | zip
      1  | N1
  - undo: 2
    table: |
      zip | valid_from | valid_to
      100 | 2024-01-01 |
    check: [stale_hash]
  - as_of: 2024-01-02
    rows: |
      id | zip
      1  | 100
    counts: {versioned: 0}
