title: A mistyped year does not become the mark
about: It would hide every later row.
spec: |
  key: id
  input: changes
  time: at
  watermark: landed
  ignore: landed
columns: {id: integer, at: integer, landed: date}
steps:
  - rows: |
      id | at | landed
      1  | 1  | 2024-06-01
      2  | 1  | 2924-06-01
  - rows: |
      id | at | landed
      1  | 1  | 2024-06-01
      2  | 1  | 2924-06-01
      3  | 1  | 2024-06-02
      4  | 1  | 2024-05-31
    counts: {source_rows: 3, added: 1}
    table: |
      id | valid_from
      1  | 1
      2  | 1
      3  | 1
