title: Undo restores the watermark
about: The undone rows are read again.
spec: |
  key: id
  input: changes
  time: at
  watermark: at
columns: {id: integer, v: text, at: integer}
steps:
  - rows: |
      id | v | at
      1  | a | 10
  - rows: |
      id | v    | at
      1  | a    | 10
      1  | junk | 99
  - undo: true
  - rows: |
      id | v | at
      1  | a | 10
      1  | b | 20
    counts: {source_rows: 2, versioned: 1}
    table: |
      v | valid_from | valid_to
      a | 10         | 20
      b | 20         |
