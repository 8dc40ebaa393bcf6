title: A new column under detection by time
about: The load that adds it stores it in place where the row's time has not moved. No later load does.
spec: |
  key: id
  time: at
  detect: time
columns: {id: integer, at: integer, grade: text}
steps:
  - as_of: 10
    rows: |
      id | at | grade
      1  | 5  | a
      2  | 5  | a
      3  | 5  | a
  - as_of: 20
    columns: {id: integer, at: integer, grade: text, bay: text}
    rows: |
      id | at | grade | bay
      1  | 5  | a     | north
      2  | 15 | a     | south
    counts: {updated: 1, versioned: 1}
  - as_of: 30
    rows: |
      id | at | grade | bay
      1  | 5  | a     | west
      3  | 5  | a     | east
    counts: {unchanged: 2}
    table: |
      id | bay   | valid_from
      1  | north | 5
      2  |       | 5
      2  | south | 15
      3  |       | 5
