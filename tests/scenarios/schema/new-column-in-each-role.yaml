title: New columns that are not tracked do what their roles always do
about: None of them opens a version.
spec: |
  key: id
  layout: {time_type: integer}
columns: {id: integer, grade: text}
steps:
  - as_of: 1
    rows: |
      id | grade
      1  | a
  - as_of: 2
    rows: |
      id | grade
      1  | b
  - as_of: 3
    spec: |
      key: id
      overwrite: phone
      overwrite_current: desk
      fixed: born
      untracked: memo
      layout: {time_type: integer}
    columns: {id: integer, grade: text, phone: text, desk: text, born: integer, memo: text}
    rows: |
      id | grade | phone | desk | born | memo
      1  | b     | 555   | 7C   | 1984 | hello
    counts: {versioned: 0, updated: 1}
    table: |
      grade | phone | desk | born | memo | valid_from
      a     | 555   |      | 1984 |      | 1
      b     | 555   | 7C   | 1984 |      | 2
