title: A watermark with a lookback
about: Rows as far below the mark as the lookback are still read, and none below that.
spec: |
  key: id
  input: changes
  time: at
  watermark: seq
  lookback: 5
  ignore: seq
columns: {id: integer, at: integer, seq: integer}
steps:
  - rows: |
      id | at | seq
      1  | 1  | 20
  - rows: |
      id | at | seq
      1  | 1  | 20
      2  | 1  | 15
      3  | 1  | 14
    counts: {source_rows: 2, added: 1, unchanged: 1}
    table: |
      id | valid_from
      1  | 1
      2  | 1
  - override: "lookback: 2 hours"
    rows: |
      id | at | seq
      1  | 1  | 20
    error: {code: type_mismatch, mentions: [lookback, Give a number]}
