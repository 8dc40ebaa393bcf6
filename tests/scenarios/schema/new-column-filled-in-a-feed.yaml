title: A feed's new column is filled on request
about: Only the load that adds it fills. The filled version outlasts a repeat and a late row.
spec: |
  key: id
  input: changes
  time: at
  new_columns: fill
columns: {id: integer, at: integer, grade: text}
steps:
  - rows: |
      id | at | grade
      1  | 10 | a
      1  | 20 | b
      2  | 10 | a
  - columns: {id: integer, at: integer, grade: text, bay: text}
    rows: |
      id | at | grade | bay
      1  | 30 | b     | north
    counts: {updated: 1, versioned: 0}
  - rows: |
      id | at | grade | bay
      1  | 5  | z     |
      1  | 20 | b     |
      1  | 30 | b     | north
      2  | 40 | a     | south
    table: |
      id | grade | bay   | valid_from
      1  | z     |       | 5
      1  | a     |       | 10
      1  | b     | north | 20
      2  | a     |       | 10
      2  | a     | south | 40
