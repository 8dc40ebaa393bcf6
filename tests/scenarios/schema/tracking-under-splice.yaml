title: Tracked columns change under a change feed
about: Each logged row is judged by the roles that it was loaded under, so old history is not redrawn.
spec: |
  key: id
  input: changes
  time: at
  track: a
columns: {id: integer, a: text, b: text, at: integer}
steps:
  - rows: |
      id | a | b  | at
      1  | a | b1 | 10
      1  | a | b2 | 20
  - spec: |
      key: id
      input: changes
      time: at
      track: [a, b]
    rows: |
      id | a | b  | at
      1  | a | b3 | 30
    counts: {versioned: 1}
  - rows: |
      id | a | b  | at
      1  | z | b0 | 5
    table: |
      a | b  | valid_from | valid_to
      z | b0 | 5          | 10
      a | b2 | 10         | 30
      a | b3 | 30         |
