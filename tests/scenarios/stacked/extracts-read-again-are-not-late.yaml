title: Extracts that a lookback reads again are not late
about: They were loaded before, so they change nothing and close no key.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  watermark: day
  lookback: 15
  missing: close
columns: {id: integer, day: integer, grade: text}
steps:
  - rows: |
      id | day | grade
      1  | 10  | a
      2  | 10  | a
      1  | 20  | b
      2  | 20  | a
  - rows: |
      id | day | grade
      1  | 10  | a
      2  | 10  | a
      1  | 20  | b
      2  | 20  | a
      1  | 30  | b
    counts: {late: 0, closed: 1, versioned: 0}
  - rows: |
      id | day | grade
      1  | 10  | a
      2  | 10  | a
      1  | 20  | b
      2  | 20  | a
      1  | 30  | b
    counts: {late: 0, closed: 0, versioned: 0, updated: 0}
    table: |
      id | grade | valid_from | valid_to
      1  | a     | 10         | 20
      1  | b     | 20         |
      2  | a     | 10         | 30
