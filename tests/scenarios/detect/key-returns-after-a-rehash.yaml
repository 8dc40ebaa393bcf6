title: Keys that were absent from a rehash
about: Their stored hashes are of the old formula, so they neither open a version nor hide one.
spec: |
  key: id
  detect: {hash: h}
  layout: {time_type: date}
columns: {id: integer, city: text, h: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city   | h
      1  | Oslo   | old1
      2  | Bergen | old2
      3  | Lund   | old3
  - as_of: 2024-01-02
    override: 'rehash: true'
    rows: |
      id | city | h
      1  | Oslo | new1
    counts: {versioned: 0}
  - as_of: 2024-01-03
    rows: |
      id | city   | h
      2  | Bergen | new2
      3  | Paris  | old3
    table: |
      id | city   | h    | valid_from
      1  | Oslo   | new1 | 2024-01-01
      2  | Bergen | new2 | 2024-01-01
      3  | Lund   | old3 | 2024-01-01
      3  | Paris  | old3 | 2024-01-03
