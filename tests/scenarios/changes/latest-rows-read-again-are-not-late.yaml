title: Rows that were passed over for a later one are not late when they are read again
about: >-
  Under `per_load: latest` the row at 10 was never stored, and it ties with the mark.
spec: |
  key: id
  input: changes
  time: at
  watermark: batch
  ignore: batch
  per_load: latest
  late: error
columns: {id: integer, stage: text, at: integer, batch: integer}
steps:
  - rows: |
      id | stage   | at | batch
      1  | ordered | 10 | 1
      1  | paid    | 20 | 1
  - rows: |
      id | stage   | at | batch
      1  | ordered | 10 | 1
      1  | paid    | 20 | 1
    counts: {late: 0, versioned: 0, updated: 0}
    table: |
      stage | valid_from
      paid  | 20
