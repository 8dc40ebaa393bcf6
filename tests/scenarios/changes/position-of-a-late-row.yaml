title: A row that comes late, from earlier in the log, moves its successor
about: The history is the same as if the rows had come in the log's order, and undo moves the successor back.
spec: |
  key: id
  input: changes
  time: at
  position: pos
columns: {id: integer, stage: text, at: integer, pos: integer}
steps:
  - rows: |
      id | stage   | at | pos
      1  | ordered | 10 | 1
      1  | packed  | 28 | 3
      1  | sent    | 50 | 4
  - rows: |
      id | stage | at | pos
      1  | paid  | 30 | 2
    table: |
      stage   | valid_from | valid_to
      ordered | 10         | 30
      packed  | 30         | 50
      sent    | 50         |
  - undo: true
    table: |
      stage   | valid_from | valid_to
      ordered | 10         | 28
      packed  | 28         | 50
      sent    | 50         |
