title: A tombstone was made while a column was ignored
about: A splice that changes nothing else leaves that column empty.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: tombstone
  late: splice
columns: {id: integer, day: integer, city: text}
steps:
  - rows: |
      id | day | city
      1  | 10  | Oslo
  - spec: |
      key: id
      input: stacked_snapshots
      time: day
      missing: tombstone
      late: splice
      ignore: city
    rows: |
      id | day | city
      2  | 20  | Lund
  - spec: |
      key: id
      input: stacked_snapshots
      time: day
      missing: tombstone
      late: splice
    rows: |
      id | day | city
      2  | 30  | Lund
      1  | 40  | Oslo
    table: |
      id | city | valid_from | is_deleted
      1  | Oslo | 10         | false
      1  |      | 20         | true
      1  | Oslo | 40         | false
      2  |      | 20         | false
      2  | Lund | 30         | false
      2  | Lund | 40         | true
  - rows: |
      id | day | city
      2  | 30  | Lund
      1  | 40  | Oslo
    counts: {updated: 0}
    table: |
      id | city | valid_from | is_deleted
      1  | Oslo | 10         | false
      1  |      | 20         | true
      1  | Oslo | 40         | false
      2  |      | 20         | false
      2  | Lund | 30         | false
      2  | Lund | 40         | true
