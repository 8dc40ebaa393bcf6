title: Undoing a rename
about: The column gets its name back, and the loads before the rename can be undone too.
spec: |
  key: id
  layout: {time_type: date}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
  - as_of: 2024-01-02
    rows: |
      id | city
      1  | Bergen
  - as_of: 2024-01-03
    spec: |
      key: id
      renamed: {town: city}
      layout: {time_type: date}
    columns: {id: integer, town: text}
    rows: |
      id | town
      1  | Paris
  - undo: true
    column_order: [version_id, id, city, valid_from, valid_to, is_current, row_hash]
    table: |
      city   | valid_to
      Oslo   | 2024-01-02
      Bergen |
  - as_of: 2024-01-03
    spec: |
      key: id
      renamed: {town: city}
      layout: {time_type: date}
    rows: |
      id | town
      1  | Bergen
    counts: {unchanged: 1}
    column_order: [version_id, id, town, valid_from, valid_to, is_current, row_hash]
  - undo: 2
    table: |
      city | valid_to
      Oslo |
