title: A row comes again with a new hash, and NULL in a new column
about: It fills in the hash. The new column is still to be filled, by the first row that has a value.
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
      city | colour | h  | valid_from
      Oslo | red    | h1 | 10
