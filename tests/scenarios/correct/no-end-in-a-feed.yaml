title: A correction of a feed with no end holds until news comes
about: The row at 30 was known, and the one at 25 is older than that. The first row after 30 ends it, even a late one.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, rent: integer, floor: integer, at: integer}
steps:
  - rows: |
      id | rent | floor | at
      1  | 800  | 1     | 10
      1  | 810  | 1     | 30
  - correct: {key: {id: 1}, values: {rent: 750}, from: 20}
  - rows: |
      id | rent | floor | at
      1  | 805  | 2     | 25
    table: |
      rent | floor | valid_from
      800  | 1     | 10
      750  | 1     | 20
      750  | 2     | 25
      750  | 1     | 30
  - rows: |
      id | rent | floor | at
      1  | 820  | 1     | 50
    table: |
      rent | floor | valid_from
      800  | 1     | 10
      750  | 1     | 20
      750  | 2     | 25
      750  | 1     | 30
      820  | 1     | 50
  - rows: |
      id | rent | floor | at
      1  | 810  | 1     | 40
    table: |
      rent | floor | valid_from
      800  | 1     | 10
      750  | 1     | 20
      750  | 2     | 25
      750  | 1     | 30
      810  | 1     | 40
      820  | 1     | 50
