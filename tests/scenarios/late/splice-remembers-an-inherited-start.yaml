title: A splice remembers a start that it merged away
about: >-
  The table was taken over, so only its versions say that the key was in Bergen at 30. A snapshot
  at 20 merges that start away, and a later one at 25 must still end there.
spec: |
  key: id
  missing: close
  late: splice
  layout: {time_type: integer}
columns: {id: integer, city: text}
existing:
  columns: {version_id: bigint, id: integer, city: text, valid_from: integer, valid_to: integer, is_current: boolean}
  rows: |
    version_id | id | city   | valid_from | valid_to | is_current
    1          | 1  | Oslo   | 10         | 30       | false
    2          | 1  | Bergen | 30         |          | true
steps:
  - as_of: 50
    rows: |
      id | city
      1  | Bergen
  - as_of: 20
    rows: |
      id | city
      1  | Bergen
  - as_of: 25
    rows: |
      id | city
      1  | Lima
    table: |
      city   | valid_from | valid_to
      Oslo   | 10         | 20
      Bergen | 20         | 25
      Lima   | 25         | 30
      Bergen | 30         |
