title: A feed gains a column, and an old row comes again
about: It is NULL in the new column, as it was taken to be, so it is a repeat.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 1  | Oslo
  - columns: {id: integer, at: integer, city: text, colour: text}
    rows: |
      id | at | city | colour
      1  | 5  | Oslo | red
    counts: {versioned: 1, updated: 0}
  - rows: |
      id | at | city | colour
      1  | 1  | Oslo |
      1  | 5  | Oslo | red
    counts: {unchanged: 2}
    table: |
      city | colour | valid_from | valid_to
      Oslo |        | 1          | 5
      Oslo | red    | 5          |
