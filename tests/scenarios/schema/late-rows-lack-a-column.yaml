title: A feed's late rows lack a column that came after their time
about: The history is the same as if they had come first.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, grade: text}
steps:
  - rows: |
      id | at | grade
      1  | 10 | a
  - columns: {id: integer, at: integer, grade: text, bay: text}
    rows: |
      id | at | grade | bay
      1  | 30 | b     | north
  - columns: {id: integer, at: integer, grade: text}
    rows: |
      id | at | grade
      1  | 20 | b
    table: |
      grade | bay   | valid_from | valid_to
      a     |       | 10         | 20
      b     |       | 20         | 30
      b     | north | 30         |
