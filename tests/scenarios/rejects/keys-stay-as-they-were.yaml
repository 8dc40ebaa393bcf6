title: Bad rows are set aside
about: A key that comes twice, a row with no key and a changed fixed column do not hold up the other rows. Their keys are neither changed nor closed, and the mended extract completes the day.
gallery: Keeping a history
spec: |
  key: id
  missing: close
  fixed: born
  max_rejects: 4
columns: {id: integer, born: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | born | city
      1  | 1970 | Oslo
      2  | 1980 | Rome
      3  | 1990 | Bern
  - as_of: 2024-02-01
    rows: |
      id | born | city
      1  | 1970 | Lima
      1  | 1970 | Riga
      2  | 1981 | Pisa
      3  | 1990 | Graz
         | 2000 | Kiev
    counts: {source_rows: 5, versioned: 1, closed: 0, rejected: 4}
    warning: rejected 4 rows
    rejects: |
      key       | code
      {"id": 1} | duplicate_key
      {"id": 1} | duplicate_key
      {"id": 2} | fixed_changed
                | null_key
    table: |
      id | city | valid_from | valid_to
      1  | Oslo | 2024-01-01 |
      2  | Rome | 2024-01-01 |
      3  | Bern | 2024-01-01 | 2024-02-01
      3  | Graz | 2024-02-01 |
  - as_of: 2024-02-01
    rows: |
      id | born | city
      1  | 1970 | Riga
      2  | 1980 | Rome
      3  | 1990 | Graz
      4  | 2000 | Kiev
    counts: {added: 1, versioned: 1, rejected: 0}
    table: |
      id | city | valid_from | valid_to
      1  | Oslo | 2024-01-01 | 2024-02-01
      1  | Riga | 2024-02-01 |
      2  | Rome | 2024-01-01 |
      3  | Bern | 2024-01-01 | 2024-02-01
      3  | Graz | 2024-02-01 |
      4  | Kiev | 2024-02-01 |
