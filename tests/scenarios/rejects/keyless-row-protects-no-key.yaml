title: A row with no key cannot protect one
about: The key that such a row belongs to is closed as missing. The load says so, and the mended extract opens it again.
spec: "{key: id, missing: close, max_rejects: 1}"
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: &clean |
      id | city
      1  | Oslo
      2  | Rome
      3  | Bern
  - as_of: 2024-02-01
    rows: &flawed |
      id | city
      1  | Oslo
         | Rome
      3  | Bern
    counts: {closed: 1, rejected: 1}
    warning: closed 1 missing key, but rejected 1 row with no readable key
  - as_of: 2024-02-01
    rows: *clean
    table: |
      id | valid_from | valid_to
      1  | 2024-01-01 |
      2  | 2024-01-01 |
      3  | 2024-01-01 |
