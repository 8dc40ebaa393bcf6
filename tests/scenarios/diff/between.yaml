title: A diff compares two times, whatever lay between
about: A key that changed and changed back is not listed.
spec: |
  key: id
  missing: tombstone
  layout: {time_type: date, inclusive_end: true}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
      2  | Lund
      3  | Turku
  - as_of: 2024-02-01
    rows: |
      id | city
      1  | Bergen
      2  | Ystad
      4  | Riga
  - as_of: 2024-03-01
    rows: |
      id | city
      1  | Molde
      2  | Lund
      4  | Riga
  - diff: {from: 2024-01-31}
    plan: |
      key       | action  | changes
      {"id": 1} | changed | {"city": ["Oslo", "Molde"]}
      {"id": 3} | closed  | {}
      {"id": 4} | added   | {"city": [null, "Riga"]}
  - diff: {from: 2024-02-01, to: 2024-01-31}
    plan: |
      key       | action
      {"id": 1} | changed
      {"id": 2} | changed
      {"id": 3} | added
      {"id": 4} | closed
  - diff: {from: 2024-02-01, to: 2024-02-29}
    plan: |
      key
