title: A correction with no end that starts after a feed's newest row
about: Only a row that is later than its start ends it.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, rent: integer, at: integer}
steps:
  - rows: |
      id | rent | at
      1  | 800  | 10
  - correct: {key: {id: 1}, values: {rent: 750}, from: 30}
  - rows: |
      id | rent | at
      1  | 810  | 20
      1  | 820  | 30
    table: |
      rent | valid_from
      800  | 10
      810  | 20
      750  | 30
  - rows: |
      id | rent | at
      1  | 820  | 31
    table: |
      rent | valid_from
      800  | 10
      810  | 20
      750  | 30
      820  | 31
