title: A splice before a version that has no hash
about: The version starts earlier, and a repeat of the splice changes nothing.
spec: |
  key: id
  missing: close
  late: splice
  layout: {time_type: integer}
  detect: {hash: h}
columns: {id: integer, city: text, h: text}
existing:
  columns: {version_id: bigint, id: integer, city: text, valid_from: integer, valid_to: integer}
  rows: |
    version_id | id | city | valid_from | valid_to
    1          | 1  | Oslo | 20         |
steps:
  - as_of: 30
    rows: |
      id | city | h
      2  | Lund | h2
  - as_of: 5
    rows: |
      id | city | h
      1  | Oslo | h1
    table: |
      id | valid_from | valid_to
      1  | 5          | 30
      2  | 30         |
  - as_of: 5
    rows: |
      id | city | h
      1  | Oslo | h1
    counts: {updated: 0, unchanged: 1}
