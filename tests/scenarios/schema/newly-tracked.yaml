title: An untracked column becomes tracked
about: It is compared with what is stored, so a value that changed unseen holds from the load that sees it.
spec: |
  key: id
  untracked: u
columns: {id: integer, v: text, u: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v | u
      1  | a | u1
  - as_of: 2024-01-02
    spec: "key: id"
    rows: |
      id | v | u
      1  | a | u2
    counts: {versioned: 1, updated: 0}
  - as_of: 2024-01-03
    rows: |
      id | v | u
      1  | a | u3
    table: |
      u  | valid_from | valid_to
      u1 | 2024-01-01 | 2024-01-02
      u2 | 2024-01-02 | 2024-01-03
      u3 | 2024-01-03 |
