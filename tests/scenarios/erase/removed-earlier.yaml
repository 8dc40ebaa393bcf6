title: Erasing a key that only the revisions hold
about: Undoing the load that removed it does not bring it back.
spec: |
  key: id
  missing: close
columns: {id: integer, v: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
      2  | secret
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
  - erase: {id: 2}
    counts: {removed: 0}
  - undo: true
    table: |
      id | v
      1  | a
