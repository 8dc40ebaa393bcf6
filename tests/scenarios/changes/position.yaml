title: Rows follow their place in the source's log
about: A row that is dated before its predecessor takes that one's time, and so replaces it. Repeats change nothing.
spec: |
  key: id
  input: changes
  time: at
  position: [file, pos]
columns: {id: integer, stage: text, at: integer, file: text, pos: integer}
steps:
  - rows: |
      id | stage   | at | file  | pos
      1  | packed  | 28 | log.2 | 4
      1  | ordered | 10 | log.1 | 9
      1  | paid    | 30 | log.1 | 70
    table: |
      stage   | valid_from | valid_to
      ordered | 10         | 30
      packed  | 30         |
  - rows: |
      id | stage | at | file  | pos
      1  | sent  | 29 | log.2 | 11
    table: |
      stage   | valid_from | valid_to
      ordered | 10         | 30
      sent    | 30         |
  - rows: |
      id | stage  | at | file  | pos
      1  | paid   | 30 | log.1 | 70
      1  | packed | 28 | log.2 | 4
      1  | sent   | 29 | log.2 | 11
    counts: {unchanged: 3}
  - rows: |
      id | stage | at | file  | pos
      1  | lost  | 40 | log.2 |
    error: {code: null_time, mentions: [pos]}
  - override: "tie_break: pos"
    rows: |
      id | stage | at | file  | pos
      1  | lost  | 40 | log.2 | 12
    error: {code: invalid_spec, mentions: [position, tie_break]}
