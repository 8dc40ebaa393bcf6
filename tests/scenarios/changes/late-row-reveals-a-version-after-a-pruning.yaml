title: A version that a late row makes an older row open has that row's untracked values
about: After a pruning, the corrected versions stand as they are. The one at 60 is no part of them.
spec: |
  key: id
  input: changes
  time: at
  untracked: note
columns: {id: integer, at: integer, note: integer, rent: integer}
steps:
  - rows: |
      id | at | note | rent
      3  | 10 | 0    | 800
      3  | 20 | 1    | 800
  - correct: {key: {id: 3}, values: {rent: 750}, from: "13", to: "28"}
  - prune: {before: "25", versions: false}
  - rows: |
      id | at | note | rent
      3  | 60 | 1    | 800
  - rows: |
      id | at | note | rent
      3  | 45 | 2    | 900
    table: |
      id | note | rent | valid_from
      3  | 0    | 800  | 10
      3  | 0    | 750  | 13
      3  | 0    | 800  | 28
      3  | 2    | 900  | 45
      3  | 1    | 800  | 60
