title: A correction that reaches past a pruning still holds
about: A late row within its span shows only in the other columns.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, rent: integer, floor: integer, at: integer}
steps:
  - rows: |
      id | rent | floor | at
      1  | 800  | 1     | 10
      1  | 810  | 1     | 20
      1  | 820  | 1     | 60
  - correct: {key: {id: 1}, values: {rent: 750}, from: 15, to: 50}
  - prune: {before: 30, versions: true}
  - rows: |
      id | rent | floor | at
      1  | 815  | 2     | 40
    table: |
      rent | floor | valid_from
      750  | 1     | 15
      750  | 2     | 40
      815  | 2     | 50
      820  | 1     | 60
