title: A correction that changes nothing is not kept
about: So it does not hide a late row in its span.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, rent: integer, at: integer}
steps:
  - rows: |
      id | rent | at
      1  | 800  | 10
  - correct: {key: {id: 1}, values: {rent: 800}, from: 20, to: 40}
  - rows: |
      id | rent | at
      1  | 900  | 30
    table: |
      rent | valid_from
      800  | 10
      900  | 30
