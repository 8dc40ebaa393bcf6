title: A correction of a feed holds only the columns that it names
about: Key 1 gets its row before the correction and key 2 after it, and they have the same history.
spec: |
  key: id
  input: changes
  time: at
  overwrite: email
columns: {id: integer, rent: integer, floor: integer, email: text, at: integer}
steps:
  - rows: |
      id | rent | floor | email | at
      1  | 800  | 1     | old   | 10
      1  | 800  | 2     | new   | 20
      2  | 800  | 1     | old   | 10
  - correct: {key: {id: 1}, values: {rent: 750}, from: 30, to: 40}
  - correct: {key: {id: 2}, values: {rent: 750}, from: 30, to: 40}
  - rows: |
      id | rent | floor | email | at
      2  | 800  | 2     | new   | 20
    table: |
      id | rent | floor | email | valid_from
      1  | 800  | 1     | new   | 10
      1  | 800  | 2     | new   | 20
      1  | 750  | 2     | new   | 30
      1  | 800  | 2     | new   | 40
      2  | 800  | 1     | new   | 10
      2  | 800  | 2     | new   | 20
      2  | 750  | 2     | new   | 30
      2  | 800  | 2     | new   | 40
