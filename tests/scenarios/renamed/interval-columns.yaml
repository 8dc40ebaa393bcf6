title: The start, the end and the tombstone flag stay with their columns
about: Another column would not say what the stored one says. Under `renamed` it is the same column.
spec: |
  key: id
  missing: tombstone
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
      2  | Lund
  - as_of: 2024-01-02
    rows: |
      id | city
      1  | Oslo
  - as_of: 2024-01-03
    spec: |
      key: id
      missing: tombstone
      layout: {is_deleted: gone}
    rows: |
      id | city
      1  | Oslo
    error: {code: spec_changed, mentions: [is_deleted, renamed]}
  - as_of: 2024-01-03
    spec: |
      key: id
      missing: tombstone
      layout: {valid_to: false}
    rows: |
      id | city
      1  | Oslo
    error: {code: spec_changed, mentions: [valid_to]}
  - as_of: 2024-01-03
    spec: |
      key: id
      missing: tombstone
      layout: {valid_from: valid_to, valid_to: valid_from}
    rows: |
      id | city
      1  | Oslo
    error: {code: spec_changed, mentions: [valid_from]}
  - as_of: 2024-01-03
    spec: |
      key: id
      missing: tombstone
      renamed: {since: valid_from, until: valid_to, gone: is_deleted}
      layout: {valid_from: since, valid_to: until, is_deleted: gone}
    rows: |
      id | city
      1  | Bergen
    table: |
      id | city   | since      | until      | gone
      1  | Oslo   | 2024-01-01 | 2024-01-03 | false
      1  | Bergen | 2024-01-03 |            | false
      2  | Lund   | 2024-01-01 | 2024-01-02 | false
      2  | Lund   | 2024-01-02 |            | true
