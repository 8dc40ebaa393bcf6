title: A new fixed column, for keys that the load lacks
about: They get their value on every version when they next appear, closed or not, and are held to it from then on.
spec: |
  key: id
columns: {id: integer, v: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v
      1  | a
      2  | a
      3  | a
  - as_of: 2024-01-02
    override: "missing: close"
    rows: |
      id | v
      1  | a
      3  | a
  - as_of: 2024-01-03
    spec: |
      key: id
      fixed: born
    columns: {id: integer, v: text, born: integer}
    rows: |
      id | v | born
      1  | a | 1990
  - as_of: 2024-01-04
    rows: |
      id | v | born
      1  | a | 1990
      2  | a | 1985
      3  | a | 1970
    table: |
      id | born | valid_from | valid_to
      1  | 1990 | 2024-01-01 |
      2  | 1985 | 2024-01-01 | 2024-01-02
      2  | 1985 | 2024-01-04 |
      3  | 1970 | 2024-01-01 |
  - as_of: 2024-01-05
    rows: |
      id | v | born
      3  | a | 1971
    error: {code: fixed_changed}
