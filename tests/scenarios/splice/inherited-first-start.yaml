title: A correction of a key that was taken over with a fixed first start
about: Its history from before the takeover stays, though its time column was only filled in later.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  late: splice
  layout: {first_valid_from: 0}
columns: {id: integer, day: integer, city: text}
existing:
  columns: {version_id: bigint, id: integer, city: text, valid_from: integer, valid_to: integer}
  rows: |
    version_id | id | city | valid_from | valid_to
    1          | 1  | Oslo | 0          |
steps:
  - rows: |
      id | day | city
      1  | 20  | Oslo
      1  | 30  | Oslo
  - rows: |
      id | day | city
      1  | 20  | Lund
    table: |
      city | valid_from | valid_to
      Oslo | 0          | 20
      Lund | 20         | 30
      Oslo | 30         |
