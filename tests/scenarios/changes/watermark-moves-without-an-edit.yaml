title: A watermark moves past rows that changed nothing
about: Only the row at the mark is read again. A refused load does not move it.
spec: |
  key: id
  input: changes
  time: at
  watermark: at
columns: {id: integer, v: text, at: timestamptz}
steps:
  - rows: |
      id | v | at
      1  | a | 2024-01-01
  - rows: |
      id | v | at
      1  | a | 2024-01-01
      1  | a | 2024-01-02 00:00:00.000001+00
    counts: {source_rows: 2, unchanged: 2}
  - rows: |
      id | v | at
      1  | b | 2024-01-03
      1  | c | 2024-01-03
    error: {code: duplicate_key}
  - rows: |
      id | v | at
      1  | a | 2024-01-01
      1  | a | 2024-01-02 00:00:00.000001+00
      1  | b | 2024-01-03
    counts: {source_rows: 2, unchanged: 1, versioned: 1}
