title: A row with no value in the watermark's column is always read
about: It does not move the mark, and changes nothing when it is read again.
spec: |
  key: id
  input: changes
  time: at
  watermark: seq
  ignore: seq
columns: {id: integer, at: integer, seq: integer}
steps:
  - rows: |
      id | at | seq
      1  | 1  | 20
  - rows: |
      id | at | seq
      2  | 1  |
      3  | 1  | 19
    counts: {source_rows: 1, added: 1}
  - rows: |
      id | at | seq
      2  | 1  |
      3  | 1  | 19
    counts: {source_rows: 1, unchanged: 1}
    table: |
      id | valid_from
      1  | 1
      2  | 1
