title: A change feed gains a column
about: Its first value holds from its own row's time, and a later splice leaves it so.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, v: text, at: integer}
steps:
  - rows: |
      id | v | at
      1  | a | 10
      1  | b | 20
  - columns: {id: integer, v: text, at: integer, extra: text}
    rows: |
      id | v | at | extra
      1  | b | 30 | x
    counts: {versioned: 1, updated: 0}
  - rows: |
      id | v | at | extra
      1  | z | 5  |
      1  | b | 40 | y
    table: |
      v | extra | valid_from | valid_to
      z |       | 5          | 10
      a |       | 10         | 20
      b |       | 20         | 30
      b | x     | 30         | 40
      b | y     | 40         |
