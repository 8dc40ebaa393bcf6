title: A new column is filled into the open versions on request
about: >-
  `new_columns: fill` leaves closed versions alone, and reaches no later load: key 3 was absent, and key 4 was NULL.
spec: |
  key: id
  new_columns: fill
  layout: {time_type: integer}
columns: {id: integer, grade: text}
steps:
  - as_of: 1
    rows: |
      id | grade
      1  | a
      2  | a
      3  | a
      4  | a
  - as_of: 2
    rows: |
      id | grade
      1  | b
  - as_of: 3
    columns: {id: integer, grade: text, bay: text}
    rows: |
      id | grade | bay
      1  | b     | north
      2  | c     | south
      4  | a     |
    counts: {updated: 1, versioned: 1, unchanged: 1}
  - as_of: 4
    rows: |
      id | grade | bay
      3  | a     | east
      4  | a     | west
    counts: {updated: 0, versioned: 2}
    table: |
      id | grade | bay   | valid_from
      1  | a     |       | 1
      1  | b     | north | 2
      2  | a     |       | 1
      2  | c     | south | 3
      3  | a     |       | 1
      3  | a     | east  | 4
      4  | a     |       | 1
      4  | a     | west  | 4
