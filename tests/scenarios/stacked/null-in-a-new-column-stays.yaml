title: A NULL in a new column is not filled in by a later extract
about: Key 1 first comes with the new column in a corrected extract, where it is NULL. Its value of 30 holds from 30.
spec: |
  key: id
  input: stacked_snapshots
  time: at
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 10 | Oslo
  - columns: {id: integer, at: integer, city: text, tier: text}
    rows: |
      id | at | city | tier
      2  | 20 | Lund | gold
  - rows: |
      id | at | city | tier
      1  | 20 | Oslo |
      1  | 30 | Oslo | gold
    table: |
      id | tier | valid_from | valid_to
      1  |      | 10         | 30
      1  | gold | 30         |
      2  | gold | 20         |
