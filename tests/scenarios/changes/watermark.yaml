title: A watermark on a growing landing table
about: Only rows at or above the greatest value so far are read, however old their own times.
spec: |
  key: id
  input: changes
  time: at
  watermark: batch
  ignore: batch
columns: {id: integer, v: text, at: integer, batch: integer}
steps:
  - rows: |
      id | v | at | batch
      1  | a | 10 | 1
      1  | c | 30 | 2
    counts: {source_rows: 2}
  - rows: |
      id | v      | at | batch
      1  | a      | 10 | 1
      1  | c      | 30 | 2
      1  | b      | 20 | 3
      2  | tied   | 10 | 2
    counts: {source_rows: 3, versioned: 1, added: 1, unchanged: 1}
  - rows: |
      id | v      | at | batch
      1  | a      | 10 | 1
      1  | c      | 30 | 2
      1  | b      | 20 | 3
      2  | tied   | 10 | 2
    counts: {source_rows: 1, unchanged: 1}
  - rows: |
      id | v      | at | batch
      1  | a      | 10 | 1
      1  | c      | 30 | 2
      1  | b      | 20 | 3
      2  | tied   | 10 | 2
      1  | d      | 40 | 4
    counts: {source_rows: 2, versioned: 1, unchanged: 1}
    table: |
      id | v    | valid_from | valid_to
      1  | a    | 10         | 20
      1  | b    | 20         | 30
      1  | c    | 30         | 40
      1  | d    | 40         |
      2  | tied | 10         |
