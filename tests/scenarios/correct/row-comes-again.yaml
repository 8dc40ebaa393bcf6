title: A row that comes again does not take a correction back
about: It differs in an untracked load stamp, and later in a column that was not corrected.
spec: |
  key: id
  input: changes
  time: at
  untracked: batch
columns: {id: integer, rent: integer, floor: integer, batch: integer, at: integer}
steps:
  - rows: |
      id | rent | floor | batch | at
      1  | 800  | 1     | 1     | 10
      1  | 8100 | 1     | 1     | 20
  - correct: {key: {id: 1}, values: {rent: 810}, from: 20}
  - rows: |
      id | rent | floor | batch | at
      1  | 800  | 1     | 2     | 10
      1  | 8100 | 1     | 2     | 20
    table: |
      rent | floor | valid_from
      800  | 1     | 10
      810  | 1     | 20
  - rows: |
      id | rent | floor | batch | at
      1  | 8100 | 2     | 3     | 20
    table: |
      rent | floor | valid_from
      800  | 1     | 10
      810  | 2     | 20
