title: A renamed column, and a change in the same load
about: >-
  The column is still compared. Once the rename is done its entry does nothing, so it can stay in the spec.
spec: |
  key: id
  layout: {time_type: date}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
      2  | Lund
  - as_of: 2024-01-02
    columns: {id: integer, town: text}
    rows: |
      id | town
      1  | Bergen
      2  | Lund
    error: {code: missing_column, mentions: [city, renamed]}
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {town: city}
      layout: {time_type: date}
    rows: |
      id | town
      1  | Bergen
      2  | Lund
    counts: {versioned: 1, unchanged: 1}
    column_order: [version_id, id, town, valid_from, valid_to, is_current, row_hash]
  - as_of: 2024-01-03
    rows: |
      id | town
      1  | Bergen
      2  | Paris
    table: |
      id | town   | valid_from
      1  | Oslo   | 2024-01-01
      1  | Bergen | 2024-01-02
      2  | Lund   | 2024-01-01
      2  | Paris  | 2024-01-03
