title: A prepared version that a watermark reads again does not take a correction back
about: One that has changed in the source does, even if only in its end and under the same mark.
spec: |
  key: id
  input: versions
  time: since
  watermark: batch
  ignore: batch
  layout: {valid_to: until}
columns: {id: integer, rent: integer, since: integer, until: integer, batch: integer}
steps:
  - rows: |
      id | rent | since | until | batch
      1  | 800  | 10    | 20    | 1
      1  | 810  | 20    |       | 1
  - correct: {key: {id: 1}, values: {rent: 750}}
  - rows: |
      id | rent | since | until | batch
      1  | 800  | 10    | 20    | 1
      1  | 810  | 20    |       | 1
    counts: {unchanged: 2}
  - rows: |
      id | rent | since | until | batch
      1  | 800  | 10    | 20    | 1
      1  | 810  | 20    | 30    | 1
    table: |
      rent | since | until
      750  | 10    | 20
      810  | 20    | 30
