title: A fixed column's first value reaches every version, also from an old snapshot
about: The key had no value in it until the snapshot of 10 came late.
spec: "{key: id, fixed: born, missing: close, late: splice, layout: {time_type: integer}}"
columns: {id: integer, city: text, born: integer}
steps:
  - as_of: 30
    rows: |
      id | city | born
      1  | Oslo |
  - as_of: 10
    rows: |
      id | city | born
      1  | Lund | 1980
    table: |
      city | born | valid_from
      Lund | 1980 | 10
      Oslo | 1980 | 30
