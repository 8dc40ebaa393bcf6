title: A late row leaves a version another hash
about: Its start and values are the same, so it keeps its surrogate key.
spec: |
  key: id
  input: changes
  time: at
  detect: {hash: h}
columns: {id: integer, at: integer, city: text, h: text}
existing:
  columns: {version_id: bigint, id: integer, city: text, valid_from: integer, valid_to: integer}
  rows: |
    version_id | id | city | valid_from | valid_to
    1          | 1  | Oslo | 10         |
steps:
  - rows: |
      id | at | city | h
      1  | 30 | Oslo | h2
  - rows: |
      id | at | city | h
      1  | 20 | Oslo | h1
    table: |
      version_id | h  | valid_from
      1          | h1 | 10
      2          | h2 | 30
