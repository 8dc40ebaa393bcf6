title: A key fills a new column and changes it in one load
about: >-
  The version that was filled keeps its surrogate key, though the next one looks more like the stored row.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 10 | Oslo
  - columns: {id: integer, at: integer, city: text, colour: text}
    rows: |
      id | at | city | colour
      2  | 15 | Lund | blue
  - rows: |
      id | at | city | colour
      1  | 20 | Oslo | red
      1  | 30 | Oslo |
    table: |
      version_id | id | colour | valid_from
      1          | 1  | red    | 10
      3          | 1  |        | 30
      2          | 2  | blue   | 15
