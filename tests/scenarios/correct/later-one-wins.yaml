title: Of two corrections of a feed, the later wins where they overlap
about: That still holds after a late row has the key's history worked out again.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, rent: integer, at: integer}
steps:
  - rows: |
      id | rent | at
      1  | 800  | 10
  - correct: {key: {id: 1}, values: {rent: 700}, from: 30, to: 50}
  - correct: {key: {id: 1}, values: {rent: 750}, from: 20, to: 40}
  - rows: |
      id | rent | at
      1  | 900  | 35
    table: |
      rent | valid_from
      800  | 10
      750  | 20
      700  | 40
      900  | 50
