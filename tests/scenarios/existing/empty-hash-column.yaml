title: A table whose hash column is empty
about: The values decide, and the hash of an equal row is stored in place.
spec: |
  key: id
  detect: {hash: h}
  layout: {version_id: false}
columns: {id: integer, city: text, h: text}
existing:
  columns: {id: integer, city: text, h: text, valid_from: date, valid_to: date}
  rows: |
    id | city | h | valid_from | valid_to
    1  | Oslo |   | 2024-01-01 |
    2  | Lund |   | 2024-01-01 |
steps:
  - as_of: 2024-01-02
    rows: |
      id | city   | h
      1  | Bergen | h1
      2  | Lund   | h2
    counts: {versioned: 1}
    table: |
      id | city   | h  | valid_from
      1  | Oslo   |    | 2024-01-01
      1  | Bergen | h1 | 2024-01-02
      2  | Lund   | h2 | 2024-01-01
