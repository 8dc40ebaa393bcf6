title: A row that comes again with only a new hash leaves the filling to the next
about: The row at 10 has no size, so the one at 20 gives the open version its size.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, v: integer}
steps:
  - rows: |
      id | at | v
      1  | 10 | 0
  - spec: |
      key: id
      input: changes
      time: at
      new_columns: fill
      detect: {hash: h}
    columns: {id: integer, at: integer, v: integer, h: text, size: integer}
    rows: |
      id | at | v | h | size
      1  | 10 | 0 | x |
      1  | 20 | 0 | x | 7
    table: |
      id | size | valid_from | valid_to
      1  | 7    | 10         |
