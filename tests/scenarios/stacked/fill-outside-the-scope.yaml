title: A new column is filled in past an extract of another scope
about: The extract at 20 says nothing of key 2, so its row at 30 is the one that the unchanged hash vouches for.
spec: |
  key: id
  input: stacked_snapshots
  time: at
  missing: close
  scope: region
  detect: {hash: h}
columns: {id: integer, at: integer, region: text, h: text}
steps:
  - rows: |
      id | at | region | h
      2  | 10 | south  | x
  - columns: {id: integer, at: integer, region: text, h: text, size: integer}
    rows: |
      id | at | region | h | size
      1  | 20 | north  | y | 5
      2  | 30 | south  | x | 7
    table: |
      id | size | valid_from | valid_to
      1  | 5    | 20         |
      2  | 7    | 10         |
