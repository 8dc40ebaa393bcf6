title: A fixed column may take a first value
about: Every version gets it, and none opens. After that, another value is an error, and so is NULL.
spec: |
  key: id
  fixed: born
  layout: {time_type: integer}
columns: {id: integer, city: text, born: date}
steps:
  - as_of: 1
    rows: |
      id  | city | born
      731 | Oslo |
  - as_of: 2
    rows: |
      id  | city | born
      731 | Lund |
  - as_of: 3
    rows: |
      id  | city | born
      731 | Lund | 1990-05-05
    counts: {versioned: 0, updated: 1}
    table: |
      city | born       | valid_from
      Oslo | 1990-05-05 | 1
      Lund | 1990-05-05 | 2
  - as_of: 4
    rows: |
      id  | city | born
      731 | Lund | 1991-05-05
    error: {code: fixed_changed, mentions: [born, "731"]}
  - as_of: 4
    rows: |
      id  | city | born
      731 | Lund |
    error: {code: fixed_changed, mentions: [born, "731"]}
