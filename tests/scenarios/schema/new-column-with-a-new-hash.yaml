title: A hash that comes with a new column cannot vouch for it
about: No hash is stored to say that the row is unchanged, so the values decide, and the first one opens a version.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 10 | Oslo
  - spec: |
      key: id
      input: changes
      time: at
      detect: {hash: h}
    columns: {id: integer, at: integer, city: text, colour: text, h: text}
    rows: |
      id | at | city | colour | h
      1  | 10 | Oslo |        | h1
      1  | 20 | Oslo | red    | h1
    table: |
      city | colour | valid_from
      Oslo |        | 10
      Oslo | red    | 20
