title: A correction of a feed outlasts a replay
about: Rows that come again change nothing, and a late row shows only outside the span, until the correction is undone.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, city: text, at: integer}
steps:
  - rows: |
      id | city | at
      1  | Oslo | 10
      1  | Olso | 20
      1  | Olso | 40
  - correct: {key: {id: 1}, values: {city: Molde}, from: 15, to: 30}
    table: |
      city  | valid_from | valid_to
      Oslo  | 10         | 15
      Molde | 15         | 30
      Olso  | 30         |
  - rows: |
      id | city | at
      1  | Oslo | 10
      1  | Olso | 20
      1  | Olso | 40
    counts: {versioned: 0, updated: 0, removed: 0}
  - rows: |
      id | city | at
      1  | Lund | 25
    table: |
      city  | valid_from | valid_to
      Oslo  | 10         | 15
      Molde | 15         | 30
      Lund  | 30         | 40
      Olso  | 40         |
  - undo: 2
    table: |
      city | valid_from | valid_to
      Oslo | 10         | 20
      Olso | 20         |
  - rows: |
      id | city | at
      1  | Lund | 25
    table: |
      city | valid_from | valid_to
      Oslo | 10         | 20
      Olso | 20         | 25
      Lund | 25         | 40
      Olso | 40         |
