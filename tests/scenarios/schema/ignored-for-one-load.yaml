title: A column ignored for one load
about: The version that opened meanwhile is NULL there, so the value is a change when it is loaded again.
spec: |
  key: id
columns: {id: integer, v: text, w: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v | w
      1  | a | x
      2  | a | x
  - as_of: 2024-01-02
    override: "ignore: w"
    rows: |
      id | v | w
      1  | b | junk
      2  | a | junk
  - as_of: 2024-01-03
    rows: |
      id | v | w
      1  | b | x
      2  | a | x
    counts: {versioned: 1, updated: 0, unchanged: 1}
    table: |
      id | v | w | valid_from | valid_to
      1  | a | x | 2024-01-01 | 2024-01-02
      1  | b |   | 2024-01-02 | 2024-01-03
      1  | b | x | 2024-01-03 |
      2  | a | x | 2024-01-01 |
