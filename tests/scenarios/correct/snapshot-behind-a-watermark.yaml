title: A snapshot's row that a watermark reads again does not take a correction back
about: Key 1 stays as it was in the source. Key 2 changes there under the same mark, and key 3 gets a new mark.
spec: |
  key: id
  watermark: batch
  ignore: batch
  layout: {time_type: integer}
columns: {id: integer, rent: integer, batch: integer}
steps:
  - as_of: 10
    rows: |
      id | rent | batch
      1  | 800  | 1
      2  | 800  | 1
      3  | 800  | 1
  - correct: {key: {id: 1}, values: {rent: 700}}
  - correct: {key: {id: 1}, values: {rent: 750}}
  - correct: {key: {id: 2}, values: {rent: 750}}
  - correct: {key: {id: 3}, values: {rent: 750}}
  - as_of: 20
    rows: |
      id | rent | batch
      1  | 800  | 1
      2  | 800  | 1
      3  | 800  | 1
    counts: {unchanged: 3}
  - as_of: 30
    rows: |
      id | rent | batch
      1  | 800  | 1
      2  | 810  | 1
      3  | 800  | 1
    counts: {unchanged: 2, versioned: 1}
  - as_of: 40
    rows: |
      id | rent | batch
      1  | 800  | 1
      2  | 800  | 1
      3  | 800  | 2
    table: |
      id | rent | valid_from
      1  | 750  | 10
      2  | 750  | 10
      2  | 810  | 30
      2  | 800  | 40
      3  | 750  | 10
      3  | 800  | 40
