title: A splice under a fixed first start
about: >-
  The oldest known values take over the fixed start, and those that had it start when they were first seen.
spec: |
  key: id
  missing: close
  layout: {time_type: date, first_valid_from: 1900-01-01}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-10
    rows: |
      id | city
      1  | Bergen
      2  | Lund
  - as_of: 2024-01-20
    rows: |
      id | city
      1  | Bergen
      2  | Lund
      3  | Paris
  - as_of: 2024-01-05
    override: 'late: splice'
    rows: |
      id | city
      1  | Oslo
      2  | Lund
      3  | Rome
    table: |
      id | city   | valid_from | valid_to
      1  | Oslo   | 1900-01-01 | 2024-01-10
      1  | Bergen | 2024-01-10 |
      2  | Lund   | 1900-01-01 |
      3  | Rome   | 1900-01-01 | 2024-01-10
      3  | Paris  | 2024-01-20 |
  - undo: true
    table: |
      id | city   | valid_from | valid_to
      1  | Bergen | 1900-01-01 |
      2  | Lund   | 1900-01-01 |
      3  | Paris  | 1900-01-01 |
  - as_of: 2024-01-15
    override: 'late: splice'
    rows: |
      id | city
      1  | Bergen
      2  | Lund
      3  | Rome
    table: |
      id | city   | valid_from | valid_to
      1  | Bergen | 1900-01-01 |
      2  | Lund   | 1900-01-01 |
      3  | Rome   | 1900-01-01 | 2024-01-20
      3  | Paris  | 2024-01-20 |
