title: A splice keeps a key's one fixed value
about: |
  The value outlasts the version that brought it. Two old extracts that give a key different first values
  are refused, as they would be in a load each.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  fixed: born
  missing: close
  max_missing_fraction: 1
  late: splice
columns: {id: integer, born: integer, day: integer}
steps:
  - rows: |
      id | born | day
      1  |      | 30
      2  | 1980 | 30
  - rows: |
      id | born | day
      1  | 1970 | 10
      1  | 1971 | 20
    error: {code: fixed_changed, mentions: [born]}
  - rows: |
      id | born | day
      2  |      | 20
      1  |      | 30
    table: |
      id | born | valid_from | valid_to
      1  |      | 30         |
      2  | 1980 | 20         | 30
