title: The newest extract, read again by a watermark, does not take a correction back
about: Key 2's row is replaced in the archive. A later extract that disagrees ends key 1's correction, even when it is itself replaced.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  watermark: day
  missing: close
columns: {id: integer, rent: integer, day: integer}
steps:
  - rows: |
      id | rent | day
      1  | 800  | 10
      2  | 800  | 10
  - correct: {key: {id: 1}, values: {rent: 750}}
  - correct: {key: {id: 2}, values: {rent: 750}}
  - rows: |
      id | rent | day
      1  | 800  | 10
      2  | 800  | 10
    counts: {unchanged: 2}
  - rows: |
      id | rent | day
      1  | 800  | 10
      2  | 810  | 10
    table: |
      id | rent | valid_from | valid_to
      1  | 750  | 10         |
      2  | 810  | 10         |
  - rows: |
      id | rent | day
      1  | 800  | 10
      2  | 810  | 10
      1  | 900  | 20
      2  | 810  | 20
    counts: {unchanged: 3, versioned: 1}
  - rows: |
      id | rent | day
      1  | 800  | 20
      2  | 810  | 20
    table: |
      id | rent | valid_from | valid_to
      1  | 750  | 10         | 20
      1  | 800  | 20         |
      2  | 810  | 10         |
