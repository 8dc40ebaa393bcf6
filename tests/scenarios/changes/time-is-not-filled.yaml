title: A time column that is new to the target is not filled in
about: A row's time dates that row. The version that it confirms began earlier, so a later replacement still reaches through the marker.
spec: |
  key: id
  input: changes
  time: at
  unchanged_marker: 9
  new_columns: fill
existing:
  columns: {version_id: bigint, id: integer, v: integer, valid_from: integer, valid_to: integer, is_current: boolean}
  rows: |
    version_id | id | v | valid_from | valid_to | is_current
    1          | 1  | 0 | 10         |          | true
columns: {id: integer, at: integer, v: integer}
steps:
  - rows: |
      id | at | v
      1  | 20 | 9
    table: |
      id | at | v | valid_from | valid_to
      1  |    | 0 | 10         |
  - rows: |
      id | at | v
      1  | 10 | 5
    table: |
      id | at | v | valid_from | valid_to
      1  | 10 | 5 | 10         |
