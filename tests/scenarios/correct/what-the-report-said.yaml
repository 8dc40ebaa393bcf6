title: What the report said at the time
about: A report on 15 March gave Ada's grade as 4, and a later correction made it 5. Type that date in the timeline, and choose Load 2 under "As known after" to see what the report saw.
gallery: Keeping a history
spec: |
  key: id
  keep_revisions: all
  layout:
    time_type: date
columns: {id: integer, name: text, grade: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id | name | grade
      1  | Ada  | 4
      2  | Ben  | 3
  - as_of: 2024-04-01
    rows: |
      id | name | grade
      1  | Ada  | 5
      2  | Ben  | 3
  - correct: {key: {id: 1}, values: {grade: 5}, from: 2024-03-01, to: 2024-04-01}
    table: |
      name | grade | valid_from | valid_to
      Ada  | 4     | 2024-01-01 | 2024-03-01
      Ada  | 5     | 2024-03-01 |
      Ben  | 3     | 2024-01-01 |
