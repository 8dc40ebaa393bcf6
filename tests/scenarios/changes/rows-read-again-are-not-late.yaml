title: Rows that a lookback reads again are not late
about: They change nothing, even where a later row has replaced them, so they are not refused.
spec: |
  key: id
  input: changes
  time: at
  watermark: seq
  lookback: 10
  ignore: seq
  late: error
columns: {id: integer, stage: text, at: integer, seq: integer}
steps:
  - rows: |
      id | stage   | at | seq
      1  | ordered | 10 | 1
      1  | piad    | 20 | 2
  - rows: |
      id | stage   | at | seq
      1  | ordered | 10 | 1
      1  | piad    | 20 | 2
      1  | paid    | 20 | 3
  - rows: |
      id | stage   | at | seq
      1  | ordered | 10 | 1
      1  | piad    | 20 | 2
      1  | paid    | 20 | 3
      1  | sent    | 30 | 4
    counts: {late: 0, versioned: 1, unchanged: 3}
  - rows: |
      id | stage   | at | seq
      1  | ordered | 10 | 1
      1  | piad    | 20 | 2
      1  | paid    | 20 | 3
      1  | sent    | 30 | 4
    counts: {late: 0, unchanged: 4}
    table: |
      stage   | valid_from
      ordered | 10
      paid    | 20
      sent    | 30
