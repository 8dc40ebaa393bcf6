title: No watermark passes a rejected row
about: A feed's key waits with all its rows until the bad one is mended, and is then read again.
spec: "{key: id, input: changes, time: at, watermark: seq, ignore: seq, max_rejects: 2}"
columns: {id: integer, at: integer, seq: integer, city: text}
steps:
  - rows: |
      id | at | seq | city
      1  |    | 1   | Oslo
      1  | 20 | 2   | Lima
      2  | 30 | 3   | Rome
    counts: {added: 1, rejected: 2}
    rejects: |
      key       | code
      {"id": 1} | null_time
      {"id": 1} | same_key
  - rows: |
      id | at | seq | city
      1  | 10 | 1   | Oslo
      1  | 20 | 2   | Lima
      2  | 30 | 3   | Rome
    counts: {late: 0, rejected: 0}
    table: |
      id | city | valid_from | valid_to
      1  | Oslo | 10         | 20
      1  | Lima | 20         |
      2  | Rome | 30         |
