title: A late extract lacks a column that came after its time
about: The column is NULL there. An extract from after it was first seen must have it.
spec: |
  key: id
  missing: close
  late: splice
  layout: {time_type: integer}
columns: {id: integer, grade: text}
steps:
  - as_of: 10
    rows: |
      id | grade
      1  | a
  - as_of: 30
    columns: {id: integer, grade: text, bay: text}
    rows: |
      id | grade | bay
      1  | b     | north
  - as_of: 20
    columns: {id: integer, grade: text}
    rows: |
      id | grade
      1  | b
    table: |
      grade | bay   | valid_from | valid_to
      a     |       | 10         | 20
      b     |       | 20         | 30
      b     | north | 30         |
  - as_of: 40
    rows: |
      id | grade
      1  | b
    error: {code: missing_column, mentions: [bay]}
