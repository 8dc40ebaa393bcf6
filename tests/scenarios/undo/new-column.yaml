title: Undoing the load that added a column
about: The next load may lack the column again, or bring it as new.
spec: |
  key: id
columns: {id: integer, v: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
  - as_of: 2024-01-02
    columns: {id: integer, v: text, extra: text}
    rows: |
      id | v | extra
      1  | a | x
  - undo: true
  - as_of: 2024-01-02
    columns: {id: integer, v: text}
    rows: |
      id | v
      1  | a
    counts: {unchanged: 1}
  - as_of: 2024-01-03
    columns: {id: integer, v: text, extra: text}
    rows: |
      id | v | extra
      1  | a | y
    table: |
      v | extra | valid_from | valid_to
      a |       | 2024-01-01 | 2024-01-03
      a | y     | 2024-01-03 |
