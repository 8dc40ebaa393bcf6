title: An old extract is corrected after a switch to a hash
about: It was loaded without a hash, so its values decide.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  late: splice
columns: {id: integer, day: integer, city: text}
steps:
  - rows: |
      id | day | city
      1  | 10  | Oslo
      2  | 10  | Lund
  - spec: |
      key: id
      input: stacked_snapshots
      time: day
      missing: close
      late: splice
      detect: {hash: h}
    columns: {id: integer, day: integer, city: text, h: text}
    rows: |
      id | day | city | h
      1  | 20  | Oslo | h1
      2  | 20  | Lund | h2
  - rows: |
      id | day | city   | h
      1  | 10  | Bergen | h3
      2  | 10  | Lund   | h2
      1  | 20  | Oslo   | h1
      2  | 20  | Lund   | h2
    table: |
      id | city   | valid_from | valid_to
      1  | Bergen | 10         | 20
      1  | Oslo   | 20         |
      2  | Lund   | 10         |
