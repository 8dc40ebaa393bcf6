title: An archive is read again with a new column
about: A value holds from the first extract that has it.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  late: splice
columns: {id: integer, day: integer, city: text}
steps:
  - rows: |
      id | day | city
      1  | 10  | Oslo
      1  | 20  | Oslo
  - columns: {id: integer, day: integer, city: text, colour: text}
    rows: |
      id | day | city | colour
      1  | 10  | Oslo |
      1  | 20  | Oslo | red
    counts: {versioned: 1, updated: 0, unchanged: 1}
  - rows: |
      id | day | city | colour
      1  | 30  | Oslo | blue
    table: |
      colour | valid_from | valid_to
             | 10         | 20
      red    | 20         | 30
      blue   | 30         |
