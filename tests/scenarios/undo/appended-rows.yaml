title: Undoing rows that followed on from a long history
about: They were loaded on the newest versions alone, and their undo leaves the older logged rows in place.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, v: text, at: integer}
steps:
  - rows: |
      id | v | at
      1  | a | 10
      1  | a | 20
      1  | b | 30
      1  | c | 40
      1  | d | 50
  - rows: |
      id | v | at
      1  | e | 60
      1  | e | 70
  - undo: true
  - rows: |
      id | v | at
      1  | z | 15
      1  | y | 65
    table: |
      v | valid_from
      a | 10
      z | 15
      a | 20
      b | 30
      c | 40
      d | 50
      y | 65
