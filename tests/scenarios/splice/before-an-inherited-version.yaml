title: A splice before a version that was taken over
about: >-
  They differ only in a column that changes in place. Each keeps its own value, so a repeat changes nothing.
spec: |
  key: id
  missing: close
  late: splice
  track: city
  overwrite_current: phone
columns: {id: integer, city: text, phone: text}
existing:
  columns: {version_id: bigint, id: integer, city: text, phone: text, valid_from: integer, valid_to: integer}
  rows: |
    version_id | id | city | phone | valid_from | valid_to
    1          | 1  | Oslo | new   | 20         | 30
steps:
  - as_of: 40
    rows: |
      id | city | phone
  - as_of: 5
    rows: |
      id | city | phone
      1  | Oslo | old
    table: |
      id | phone | valid_from | valid_to
      1  | old   | 5          | 20
      1  | new   | 20         | 30
  - as_of: 5
    rows: |
      id | city | phone
      1  | Oslo | old
    counts: {unchanged: 1}
    table: |
      id | phone | valid_from | valid_to
      1  | old   | 5          | 20
      1  | new   | 20         | 30
