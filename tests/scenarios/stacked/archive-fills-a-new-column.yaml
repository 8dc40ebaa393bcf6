title: An archive is read again with a new column
about: Its newest extract fills the open versions, under a splice too, so the next value is a change.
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
    counts: {versioned: 0, updated: 1, unchanged: 1}
  - rows: |
      id | day | city | colour
      1  | 30  | Oslo | blue
    table: |
      colour | valid_from | valid_to
      red    | 10         | 30
      blue   | 30         |
