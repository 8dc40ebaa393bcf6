title: Erasing a key of a dimension that was emptied and loaded again
about: The key had no part in the first load, which can still be undone.
spec: |
  key: id
  layout: {time_type: integer}
columns: {id: integer, v: text}
steps:
  - as_of: 10
    rows: |
      id | v
      1  | a
  - erase: {id: 1}
  - as_of: 20
    rows: |
      id | v
      2  | b
      3  | c
  - erase: {id: 2}
  - undo: 1
    table: |
      id | v
